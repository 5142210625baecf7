"""Checking the numbers that users give, and printing bounds so that they stay bounds."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

from sparsecheck.errors import InputError


def number(name: str, value: Any) -> float:
    """A finite float from a scalar, or from an array of one entry such as scikit-learn's `intercept_`."""
    try:
        result = float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be one number, not {value!r}") from error
    if not math.isfinite(result):
        raise InputError(f"{name} must be finite, not {result}")
    return result


def positive(name: str, value: Any) -> float:
    if (result := number(name, value)) <= 0:
        raise InputError(f"{name} must be positive, not {result:g}")
    return result


def at_most(upper: float, digits: int = 3) -> str:
    return _rounded(upper, digits, ROUND_CEILING)


def at_least(lower: float, digits: int = 3) -> str:
    return _rounded(lower, digits, ROUND_FLOOR)


def _rounded(value: float, digits: int, rounding: str) -> str:
    return f"{float(Context(prec=digits, rounding=rounding).plus(Decimal(repr(float(value))))):.{digits}g}"


def passing_tol(upper: float) -> str:
    """A round tolerance that an excess of at most `upper` meets with room to spare."""
    return at_most(1.1 * upper, 1)


def json_number(value: float) -> float | None:
    """JSON has no infinity."""
    return float(value) if math.isfinite(value) else None
