"""What a rewritten condition calls in place of `<=`, `and`, `all`, `not any` and `allclose`."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from typing import Any

import numpy as np

from sparsespec.arithmetic.array import at_most, entrywise, equal, to_floats
from sparsespec.arithmetic.comparison import Comparison, Truth, current_doubts, guard, guarded, is_truth
from sparsespec.arithmetic.real import Real

_NUMBERS = (Real, int, float, Fraction, np.integer, np.floating)

# Of two arrays of floats with more entries than this, only the worst pair is compared.
_MOST_PAIRS = 64
# Two floats that are this near may be equal but for rounding.
_DUST = 1e-6


def _is_numeric(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biuf" or all(isinstance(entry, _NUMBERS) for entry in value.flat)
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def _none(values: Any) -> Any:
    if isinstance(values, np.ndarray) and (values.dtype == bool or _is_numeric(values)):
        return _compare(int(values.sum()) if values.dtype == bool else values, "eq", 0)
    return not any(np.ravel(values) if hasattr(values, "ndim") else values)


def _misplaced(left: Any, name: str, right: Any) -> int | None:
    """For sets, such as supports, or lists of ints, such as signs: how many items spoil the comparison."""
    if isinstance(left, (set, frozenset)) and isinstance(right, (set, frozenset)):
        wrong = {"eq": left ^ right, "le": left - right, "ge": right - left}.get(name)
        return None if wrong is None else len(wrong)
    lists = name == "eq" and type(left) is type(right) and isinstance(left, (list, tuple))
    if lists and all(isinstance(item, (int, np.integer)) for item in (*left, *right)):
        return sum(a != b for a, b in zip_longest(left, right))
    return None


def _compare(left: Any, name: str, right: Any) -> Any:
    if hasattr(left, "to_numpy") or hasattr(right, "to_numpy"):
        getattr(operator, name)(left, right)  # pandas refuses labels that differ.
        left, right = (side.to_numpy() if hasattr(side, "to_numpy") else side for side in (left, right))
    if name == "eq" and is_truth(left) and is_truth(right):  # "if and only if"
        return equal(int(guarded(left) != guarded(right)), 0)
    if name == "eq" and any(
        isinstance(side, (complex, np.ndarray)) and np.iscomplexobj(side) for side in (left, right)
    ):
        left, right = np.broadcast_arrays(to_floats(left), to_floats(right))
        return equal([left.real, left.imag], [right.real, right.imag])
    if (count := _misplaced(left, name, right)) is not None:
        return equal(count, 0)
    if not (_is_numeric(left) and _is_numeric(right)):
        return getattr(operator, name)(left, right)
    small, large = (right, left) if name in ("ge", "gt") else (left, right)
    if (
        all(getattr(side, "dtype", None) == np.float64 for side in (small, large))
        and small.size > _MOST_PAIRS
    ):
        small, large = np.broadcast_arrays(small, large)
        worst = np.argmax(abs(small - large) if name == "eq" else small - large)
        small, large = small.flat[worst], large.flat[worst]
    if name in ("lt", "gt"):
        return entrywise(operator.lt, small, large)
    return equal(small, large) if name == "eq" else at_most(small, large)


def _test(left: Any, name: str, right: Any) -> Any:
    scalars = isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS)
    if not scalars or (isinstance(left, int) and isinstance(right, int)):
        return getattr(operator, name)(left, right)
    outcome = _compare(left, name, right)
    return guard(replace(outcome, parts=())) if isinstance(outcome, Comparison) else outcome


def _mask(left: Any, name: str, right: Any) -> Any:
    """A comparison of floats, with each entry kept as a guard, as those of exact arrays are."""
    answer, doubts = getattr(operator, name)(left, right), current_doubts()
    if not _are_floats(left, right) or np.size(answer) > _MOST_PAIRS:
        return answer
    # An equality gives a search no slope, and is kept only where it may be false by rounding.
    if name == "eq" and (np.ndim(answer) or not 0 < abs(left - right) < _DUST * max(1, abs(left))):
        return answer
    mask, about_sign = np.array(answer), any(not np.ndim(side) and side == 0 for side in (left, right))
    pairs = np.broadcast(right, left) if name in ("ge", "gt") else np.broadcast(left, right)
    for place, (small, large) in enumerate(pairs):
        truth = Truth.HOLDS if mask.flat[place] else Truth.FAILS
        doubts.guards.append(
            Comparison(truth, float(small), float(large), rounded=True, about_sign=about_sign)
        )
        mask.flat[place] ^= doubts.flipped == len(doubts.guards) - 1
    return mask if mask.ndim else type(answer)(mask)


def _are_floats(*sides: Any) -> bool:
    plain = all(type(side) in (np.ndarray, np.float64, float, int) and _is_numeric(side) for side in sides)
    return plain and any(getattr(side, "dtype", type(side)) in (np.float64, float) for side in sides)


def _both(*thunks: Callable[[], Any]) -> list[Any]:
    """The operands of `and`, or the items of `all`, as far as the first that is false."""

    def operands() -> Iterator[Any]:
        for thunk in thunks:
            value = thunk()
            yield from value if len(thunks) == 1 and isinstance(value, (list, Iterator)) else [value]

    found: list[Any] = [True]
    for value in operands():
        if hasattr(value, "to_numpy"):  # a mask of pandas
            value = value.to_numpy()
        known = isinstance(value, (Comparison, np.ndarray, list, tuple))
        found.append(value if known or (value is None and len(thunks) > 1) else bool(value))
        if not (value.holds if isinstance(value, Comparison) else np.all(value) if not known else True):
            break
    return found[1:] or found


def _close(function: Any, left: Any, right: Any, *arguments: Any, **keywords: Any) -> Any:
    """`allclose` and its kin. If it is false, the two sides say by how much."""
    answer = function(left, right, *arguments, **keywords)
    if (
        np.all(answer)
        or not (_is_numeric(left) and _is_numeric(right))
        or np.shape(right) not in ((), np.shape(left))
    ):
        return answer
    return _compare(left, "eq", right)


CALLS = {
    "compare": _compare,
    "both": _both,
    "test": _test,
    "close": _close,
    "none": _none,
    "mask": _mask,
    "guarded": guarded,
}
