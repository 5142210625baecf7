"""Read what a subject returned."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

VALUE_NAMES = ("coef", "coef_", "covariance", "covariance_", "value")
MAX_ENTRIES = 2**24
_PART_NAMES = {
    "value": VALUE_NAMES,
    "intercept": ("intercept", "intercept_"),
    "gap": ("gap",),
    "converged": ("converged", "converged_"),
}


class MalformedError(Exception):
    """The subject returned something that is no answer."""


def split_answer(answer: Any, may_pair: bool) -> dict[str, Any]:
    """The subject's own objects for `value` and, where it gave them, `intercept`, `gap` and `converged`.

    `unwrap` is a line of Python that takes `answer` apart in the same way.
    """
    if isinstance(answer, np.ndarray):
        return {"value": answer}
    parts, expressions = {}, {}
    for part, names in _PART_NAMES.items():
        for name in names:
            found = answer.get(name) if isinstance(answer, Mapping) else getattr(answer, name, None)
            if found is not None and part not in parts:
                parts[part] = found
                expressions[part] = f'answer["{name}"]' if isinstance(answer, Mapping) else f"answer.{name}"
    if "value" in parts:
        expressions.pop("converged", None)
        variables = ", ".join(expressions).replace("value", "answer")
        return {**parts, "unwrap": f"{variables} = {', '.join(expressions.values())}"}
    if may_pair and _is_pair(answer):
        return {"value": answer[0], "intercept": answer[1], "unwrap": "answer, intercept = answer"}
    return {"value": answer}


def _is_pair(answer: Any) -> bool:
    """Whether it is (coef, intercept), rather than two coefficients or a path of two rows."""
    if not isinstance(answer, (tuple, list)) or len(answer) != 2 or np.ndim(answer[0]) == 0:
        return False
    return np.ndim(answer[0]) > np.ndim(answer[1]) or (isinstance(answer, tuple) and np.size(answer[1]) == 1)


def read_answer(parts: Mapping[str, Any], with_intercept: bool) -> dict[str, Any]:
    """Copies of the parts, as the fields of a reply."""
    value = _floats(parts["value"])
    fields: dict[str, Any] = {"value": value, "unwrap": parts.get("unwrap", "")}
    intercept = None if parts.get("intercept") is None else _floats(parts["intercept"])
    if with_intercept:
        if intercept is None:
            raise MalformedError("returned no intercept with fit_intercept=True; expected (coef, intercept)")
        fields["intercept"] = intercept.reshape(()) if value.ndim == 1 and intercept.size == 1 else intercept
    elif intercept is not None and intercept.any():
        raise MalformedError("returned an intercept that is not zero, though none was asked for")
    if parts.get("gap") is not None and np.size(parts["gap"]) == 1 and value.ndim == 1:
        fields["gap"] = _floats(parts["gap"]).item()
    if parts.get("converged") is not None:
        fields["gave_up"] = not _floats(parts["converged"]).all()
    return fields


def _floats(value: Any) -> Any:
    what = "None" if value is None else f"a {type(value).__name__}"
    try:
        array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
        if array.size > MAX_ENTRIES:
            raise MalformedError(f"returned an array of shape {array.shape}")
        if value is None or array.dtype.kind not in "fiubO":
            raise TypeError
        floats = array.astype(np.float32 if array.dtype == np.float32 else np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        if isinstance(value, np.ndarray):
            what = f"an array of {value.dtype}"
        raise MalformedError(f"returned {what} where real numbers were expected") from None
    if hasattr(value, "mask") and np.ma.isMaskedArray(value):
        floats[np.ma.getmaskarray(value)] = np.nan
    return floats
