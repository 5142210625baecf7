"""Make a failing case small and readable, within a fixed number of attempts."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from sparsecheck.auditing.cases import entry_count, size
from sparsecheck.auditing.drawing import Drawer, simpler
from sparsecheck.auditing.judging import Judge, Verdict
from sparsespec.claim import Case

ATTEMPTS = 300

# An attempt on a case with this many numbers counts twice, so that large cases do not take long.
_ENTRIES_PER_ATTEMPT = 400

Fails = Callable[[Verdict], bool]


def shrink(judge: Judge, verdict: Verdict, fails: Fails, drawer: Drawer, recipe: bytes | None) -> Verdict:
    """Shrink the recipe, which keeps what the strategy builds in, and then the data itself."""

    def from_recipe(_: Case, recipe: bytes | None) -> Iterator[tuple[Any, bytes | None]]:
        return filter(None, map(drawer.draw, simpler(recipe or b"")))

    def from_data(case: Case, _: bytes | None) -> Iterator[tuple[Any, bytes | None]]:
        return ((smaller, None) for smaller in _smaller_cases(case))

    verdict = _descend(judge, verdict, fails, from_recipe, recipe)
    return _descend(judge, verdict, fails, from_data, None) if judge.property.search else verdict


def _descend(
    judge: Judge,
    best: Verdict,
    fails: Fails,
    candidates: Callable[[Case, bytes | None], Iterable[tuple[Any, bytes | None]]],
    recipe: bytes | None,
) -> Verdict:
    budget, best_size = float(ATTEMPTS), size(best.case)
    while budget > 0:
        for candidate, its_recipe in candidates(best.case, recipe):
            verdict = judge.attempt(candidate)
            budget -= 1 + entry_count((verdict or best).case) / _ENTRIES_PER_ATTEMPT
            if verdict and fails(verdict) and size(verdict.case) < best_size:
                best, best_size, recipe = verdict, size(verdict.case), its_recipe
                break
            if budget <= 0:
                break
        else:
            break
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
