"""Make a failing case smaller and rounder than its strategy can, within a fixed number of attempts."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from sparsecheck.auditing.cases import size
from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.search.evaluator import entry_count
from sparsespec.claim import Case

ATTEMPTS = 300

# An attempt on a case with this many numbers counts twice, so that large cases do not take long.
_ENTRIES_PER_ATTEMPT = 400

Fails = Callable[[Ruling], bool]


def shrink(judge: Judge, best: Ruling, fails: Fails, floors: dict[str, int]) -> Ruling:
    """`floors` holds the ints that may be lowered, each with how far."""
    if not judge.property.search:
        return best
    budget, improved = float(ATTEMPTS), True
    while improved and budget > 0:
        improved = False
        for candidate in _smaller_cases(best.case):
            ruling = judge.attempt(candidate)
            budget -= 1 + entry_count((ruling or best).case) / _ENTRIES_PER_ATTEMPT
            if ruling and fails(ruling) and size(ruling.case) < size(best.case):
                best, improved = ruling, True
            if improved or budget <= 0:
                break
    for name, floor in floors.items():
        best = _bisected(judge, best, fails, name, floor)
    return best


def _bisected(judge: Judge, best: Ruling, fails: Fails, name: str, floor: int) -> Ruling:
    trial, passing, failing = floor, floor, best.case[name]
    while trial != failing:
        ruling = judge.attempt({**best.case, name: trial})
        if ruling and fails(ruling):
            best, failing = ruling, trial
        else:
            passing = trial
        trial = (passing + failing) // 2 if abs(failing - passing) > 1 else failing
    return best


def _smaller_cases(case: Case) -> Iterator[Case]:
    arrays = {name: value for name, value in case.items() if isinstance(value, np.ndarray)}
    # Axes of one length are taken to index the same thing, such as the rows of X and the entries of y.
    for length in sorted({length for array in arrays.values() for length in array.shape}, reverse=True):
        for pieces in dict.fromkeys([2, length] if length > 1 else []):
            for dropped in np.array_split(np.arange(length), pieces)[::-1]:
                yield {**case, **{name: _without(array, length, dropped) for name, array in arrays.items()}}
    for digits in (0, 1, 2, 4):
        rounded = {name: _rounded(value, digits) for name, value in case.items()}
        changed = [name for name in case if size({"": rounded[name]}) < size({"": case[name]})]
        yield from [rounded] * (len(changed) > 1)
        yield from ({**case, name: rounded[name]} for name in changed)


def _without(array: Any, length: int, dropped: Any) -> Any:
    for axis in np.flatnonzero(np.array(array.shape) == length):
        array = np.delete(array, dropped, axis)
    return array


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "fO":
        return np.array([round(entry, digits) for entry in value.ravel().tolist()], value.dtype).reshape(
            value.shape
        )
    # A scalar is never rounded to 0, where a claim that forgot to say τ > 0 fails for a duller reason.
    return (round(value, digits) or value) if isinstance(value, (float, Fraction)) else value
