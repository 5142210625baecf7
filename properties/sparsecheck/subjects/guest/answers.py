"""Read what a subject returned."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

VALUE_NAMES = ("coef", "coef_", "covariance", "covariance_", "value")
MAX_ENTRIES = 2**24


class MalformedError(Exception):
    """The subject returned something that is no answer."""


def split_answer(answer: Any, may_pair: bool) -> dict[str, Any]:
    """The subject's own objects for `value` and, where it gave them, `intercept`, `gap` and `converged`."""
    if isinstance(answer, np.ndarray):
        return {"value": answer}
    value = _field(answer, *VALUE_NAMES)
    if value is not None:
        return {
            "value": value,
            "intercept": _field(answer, "intercept", "intercept_"),
            "gap": _field(answer, "gap"),
            "converged": _field(answer, "converged"),
        }
    if isinstance(answer, (tuple, list)) and len(answer) == 2 and np.shape(answer[0]) != ():
        coef, second = answer
        if may_pair and (
            np.ndim(coef) > np.ndim(second) or (isinstance(answer, tuple) and np.size(second) == 1)
        ):
            return {"value": coef, "intercept": second}
    return {"value": answer}


def read_answer(parts: Mapping[str, Any], with_intercept: bool) -> dict[str, Any]:
    """Copies of the parts, as the fields of a reply."""
    value = _floats(parts["value"])
    fields: dict[str, Any] = {"value": value}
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


def _field(answer: Any, *names: str) -> Any:
    for name in names:
        found = answer.get(name) if isinstance(answer, Mapping) else getattr(answer, name, None)
        if found is not None:
            return found
    return None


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
