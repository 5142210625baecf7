"""Read what a subject returned, and whether it said that it had not converged."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

VALUE_NAMES = ("coef", "coef_", "covariance", "covariance_", "value")
MAX_ENTRIES = 2**24

_GAVE_UP_CATEGORY = re.compile(r"converg|iteration_?limit|max_?iter", re.IGNORECASE)
_LIMIT = (
    r"(max(imum|imal)?[ _.-]*(number of |allowed )?(iter|epoch|pass|sweep|step)\w*|iteration (limit|cap))"
)
_GAVE_UP_MESSAGE = re.compile(
    "|".join(
        [
            r"(\bnot|n't|\bcannot|\bnever|\bno|\bwithout|\bbefore|\bfail\w* to|\bunable to|\black of)[ _]"
            r"((yet|fully|have|reach\w*|achiev\w+|attain\w*) )*converg(e|ed|es|ing|ence)\b"
            r"(?! (check|test|criteri|warning|problem|issue|history))",
            r"\b(non-?|un)converge",
            r"\bconvergence\b.{0,40}\b(not (been )?(reached|achieved|attained|met)|fail(ed|ure))",
            rf"\b{_LIMIT}(\W+(of )?\d+\W*)? ((was|is|has been) )?(reached|exceeded|exhausted|hit)\b",
            rf"(?<!not )\b(reached|exceeded|exhausted|hit|stopped at) (the |its )?{_LIMIT}",
            r"\btol(erance)?\b.{0,20}\bnot (been )?(reached|achieved|attained|met)",
            r"(\bnot|n't|\bfailed to) (reach|achieve|attain|meet) (the )?(\w+ )?(tol|accuracy|precision)",
            r"\bran out of (iterations|epochs)|\bsolution may be inaccurate",
        ]
    ),
    re.IGNORECASE,
)


class MalformedError(Exception):
    """The subject returned something that is no answer."""


def admits_defeat(category: type, message: str) -> bool:
    """Whether a warning says that this call did not converge."""
    if issubclass(category, (DeprecationWarning, PendingDeprecationWarning, FutureWarning)):
        return False
    named = any(_GAVE_UP_CATEGORY.search(base.__name__) for base in category.__mro__)
    return named or bool(_GAVE_UP_MESSAGE.search(message))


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
    if parts.get("gap") is not None and np.size(parts["gap"]) == 1:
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
