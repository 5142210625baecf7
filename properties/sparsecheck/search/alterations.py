"""Random changes to a case: to an entry, a line, a scale, an int or a size. Numbers stay exact and short."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from sparsecheck.search.habits import Habits
from sparsecheck.search.motions import Exact, fractions, motions
from sparsecheck.search.relations import Axis, relations_in
from sparsecheck.search.space import quantity, survey
from sparsespec.claim import Case, Claim

# How far past its generated magnitudes a number may go, and how many times longer an axis may get.
_REACH = 10**4
_GROWTH = 4
# In a case with no arrays, an int may go this far. A constant beside log n shows only out there.
_LARGEST_COUNT = 10**12
_MOST_ENTRIES = 600
_GROWING = 0.06  # the share of changes that lengthen an axis
_LEAPING = 0.25  # the share of a number's changes that cross orders of magnitude
_LEVELLED_STARTS = 0.15
_ATTEMPTS = 20


class Alterations:
    """What may change in the cases of one claim. A `free` field keeps none of its habits."""

    def __init__(self, claim: Claim, cases: Sequence[Case], free: frozenset[str]) -> None:
        self._free, self._relations = free, relations_in(cases)
        self._habits = survey(claim, cases, free)
        self._mentioned = {name for premise in claim.premises for name in claim.names_used(premise)}
        self._generated = {name: [case[name] for case in cases if name in case] for name in cases[0]}
        self._peaks = {name: max(map(_peak, self._generated.get(name, [1]))) for name in self._habits}
        self._has_arrays = any(isinstance(value, (np.ndarray, list, tuple)) for value in cases[0].values())

    def movable(self, case: Case) -> list[str]:
        return [name for name, value in case.items() if self._can_move(name, value)]

    def altered(self, case: Case, rng: Generator) -> Case | None:
        """A neighbour that keeps the habits and relations; None if none was found."""
        names = self.movable(case)
        weights = np.array([_weight(case[name]) for name in names])
        for _ in range(_ATTEMPTS):
            if self._relations.axes and rng.random() < _GROWING:
                changes = self._grown(
                    case, *self._relations.axes[int(rng.integers(len(self._relations.axes)))], rng
                )
            else:
                chosen: Any = (
                    rng.choice(names, 1 + (rng.random() < 0.25), p=weights / weights.sum()) if names else []
                )
                changes = {name: self._changed(name, case[name], rng) for name in map(str, chosen)}
            if changes and self.allows(case, changes):
                return {**case, **changes}
        return None

    def far_from(self, case: Case, rng: Generator) -> Case | None:
        """The case with some of the numbers that premises speak of moved by orders of magnitude.

        Or, now and then, with an array levelled.
        """
        if free := [name for name in self.movable(case) if name in self._free]:
            name = free[rng.integers(len(free))]
            return {**case, name: _wild(case[name], rng)}
        arrays = [name for name in self.movable(case) if isinstance(case[name], np.ndarray)]
        if arrays and rng.random() < _LEVELLED_STARTS:
            name = arrays[rng.integers(len(arrays))]
            changed = {name: _levelled(fractions(case[name]), rng)}
            return {**case, **changed} if self.allows(case, changed) else None
        names = [
            name for name in self.movable(case) if name in self._mentioned and not _is_sequence(case[name])
        ]
        if (
            self._has_arrays and rng.random() < 0.8
        ):  # Such cases are dear, and mostly the same at every scale.
            return None
        for _ in range(_ATTEMPTS if names else 0):
            changes: dict[str, Any] = {}
            for name in (name for name in names if rng.random() < 0.6 and not isinstance(case[name], bool)):
                if type(case[name]) is int:
                    decades = 2.5 if self._has_arrays or rng.random() < 0.8 else math.log10(_LARGEST_COUNT)
                    changes[name] = self._changed_int(name, case[name], rng, 10 ** rng.uniform(-1, decades))
                else:
                    changes[name] = short(case[name] * 10 ** rng.uniform(-4 * (rng.random() < 0.5), 2.5))
            if changes and self.allows(case, changes):
                return {**case, **changes}
        return None

    def rescaled(self, case: Case, rng: Generator) -> Case | None:
        """The case with one field a few times larger or smaller, as when noise comes to drown a signal."""
        names = [name for name in self.movable(case) if quantity(case[name])]
        if not names:
            return None
        name, factor = names[rng.integers(len(names))], short(10 ** rng.uniform(-1.5, 1.5), 2)
        value = fractions(case[name]) * factor
        changes = {name: type(case[name])(value) if isinstance(case[name], (list, tuple)) else value}
        return {**case, **changes} if self.allows(case, changes) else None

    def enlarged(self, case: Case, factor: float, rng: Generator) -> Iterator[Case]:
        """For each group of axes that may grow, the case with this many times their greatest length.

        It comes padded with zeros, which keep most ratios as they are, and then with lines repeated.
        """
        for axes, longest in self._relations.axes:
            repeated = self._grown(case, axes, longest, rng, to=math.ceil(factor * longest))
            padded = {name: _padded(case[name], value.shape) for name, value in repeated.items()}
            allowed = [changes for changes in (padded, repeated) if changes and self.allows(case, changes)]
            yield from ({**case, **changes} for changes in allowed)

    def int_below(self, name: str, limit: int) -> int:
        """The greatest value up to `limit` that an int may take, or else its least."""
        low, _, step = self._ints(name)
        return max(low, limit - (limit - low) % step)

    def allows(self, case: Case, changes: Case) -> bool:
        if not all(self._habitual(name, value) for name, value in changes.items()):
            return False
        return self._relations.kept_by({**case, **changes}, self._free)

    def _can_move(self, name: str, value: Any) -> bool:
        if name in self._free:
            return isinstance(value, (int, float, Fraction)) or (_is_sequence(value) and len(value) > 0)
        if type(value) is int:
            # Beside arrays, an int that no premise speaks of probably describes them.
            spoken_of = name in self._mentioned or not self._has_arrays
            varies = len({each for each in self._generated.get(name, ()) if type(each) is int}) > 2
            return spoken_of and varies and name not in self._relations.dependent
        return name in self._habits and quantity(value) and not self._holds_indices(name, value)

    def _holds_indices(self, name: str, value: Any) -> bool:
        return name in self._habits and self._habits[name].natural and np.ndim(value) == 1

    def _habitual(self, name: str, value: Any) -> bool:
        if name not in self._habits or not quantity(value):
            return True
        peak, habits = _peak(value), self._habits[name]
        in_reach = not peak or 1 / _REACH**2 < peak / (self._peaks[name] or 1) < _REACH
        return in_reach and habits.shaped(np.asarray(value)) and habits.slacks(np.asarray(value))[1]

    def _changed(self, name: str, value: Any, rng: Generator) -> Any:
        free = name in self._free
        if type(value) is int:
            return self._changed_int(name, value, rng, _factor(rng))
        if isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_:
            return np.logical_xor(value, rng.random(np.shape(value)) < 0.4) if np.ndim(value) else not value
        if not quantity(value):  # a list, of which a free field may lose items
            return type(value)(item for item in value if rng.random() < 0.7) if _is_sequence(value) else value
        if not np.ndim(value):
            if free and rng.random() < 0.1:
                return Fraction(value) * int(rng.choice([0, -1]))
            if rng.random() < _LEAPING:
                return short(value * 10 ** rng.uniform(-3, 3))
            return _moved(Fraction(value), _peak(value) or self._peaks.get(name) or 1, rng)
        entries = _changed_array(fractions(value), self._habits.get(name, Habits()), rng, free=free)
        return entries if isinstance(value, np.ndarray) else type(value)(entries)

    def _changed_int(self, name: str, value: int, rng: Generator, factor: float) -> int:
        low, high, step = self._ints(name)
        steps = round(value * Fraction(factor) - value) // step
        return min(max(value + step * (steps or int(rng.choice([-2, -1, -1, 1, 1, 2]))), low), high)

    def _ints(self, name: str) -> tuple[int, int, int]:
        """The least and the greatest value that an int may take, and the step between its values."""
        seen = [each for each in self._generated.get(name, ()) if type(each) is int] or [0]
        low, high, step = min(seen), max(seen), math.gcd(*(each - seen[0] for each in seen)) or 1
        if name in self._free:
            return -_REACH * max(1, -low), _REACH * max(1, high), 1
        if name in self._mentioned:
            farthest = max(high * _REACH, 0 if self._has_arrays else _LARGEST_COUNT)
            low -= step * (low * (1 - _REACH) // step) if low < 0 else 0
            high += step * ((farthest - high) // step) if high > 0 else 0
        return low, high, step

    def _grown(self, case: Case, axes: Sequence[Axis], longest: int, rng: Generator, to: int = 0) -> Case:
        """Repeat some indices of the axes that share a length, which keeps symmetry and most else."""
        arrays = {name: case[name] for name, _ in axes}
        if not arrays.keys() & (self._mentioned | self._free):
            return {}
        if not all(isinstance(v, np.ndarray) and not self._holds_indices(k, v) for k, v in arrays.items()):
            return {}
        length = arrays[axes[0][0]].shape[axes[0][1]]
        if not 0 < length < _GROWTH * longest:
            return {}
        more = max(0, to - length) if to else rng.choice([1, 1, 2, length])
        order = np.sort(np.r_[np.arange(length), rng.integers(length, size=more)])
        for name, axis in axes:
            arrays[name] = np.take(arrays[name], order[: _GROWTH * longest], axis)
        return arrays if sum(array.size for array in arrays.values()) <= _MOST_ENTRIES else {}


def short(number: Any, digits: int = 4) -> Fraction:
    return Fraction(f"{float(number):.{digits}g}")


def _padded(value: Exact, shape: Sequence[int]) -> Exact:
    padded = np.zeros(shape, value.dtype)
    padded[tuple(map(slice, value.shape))] = value
    return padded


def _is_sequence(value: Any) -> bool:
    return isinstance(value, (np.ndarray, list, tuple))


def _peak(value: Any) -> float:
    return float(np.abs(np.ravel(value)).max(initial=0)) if quantity(value) else 0.0


def _weight(value: Any) -> float:
    return math.sqrt(value.size) if isinstance(value, np.ndarray) else 1.5


def _wild(value: Any, rng: Generator) -> Any:
    """For a free field: zero, negated or far larger, a fuller or emptier mask, or a few of a list's items."""
    if isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_:
        return rng.random(np.shape(value)) < rng.random() if np.ndim(value) else not value
    if isinstance(value, (list, tuple)):
        return type(value)(value[index] for index in rng.permutation(len(value))[: rng.integers(1, 4)])
    factor = int(rng.choice([0, -1, 3, 30, 1000]))
    if not np.ndim(value):
        return value * factor
    entries = fractions(value)
    return entries * factor if rng.random() < 0.5 else entries + factor * (abs(entries).max() or 1)


def _factor(rng: Generator) -> float:
    """For an int. It is 1 where only the next ints are to be tried."""
    return float(rng.choice([1, 2 ** rng.uniform(-3, 3), rng.uniform(0.8, 1.25)]))


def _moved(number: Fraction, size: float, rng: Generator) -> Fraction:
    """A step whose length is anywhere from a hundredth of `size` to several times it."""
    step = rng.standard_normal() * 10 ** rng.uniform(-2, 0.3)
    return short(number * math.exp(step) if number and rng.random() < 0.5 else number + size * step)


def _changed_array(value: Exact, habits: Habits, rng: Generator, *, free: bool) -> Exact:
    symmetric = _is_symmetric(value)
    if habits.identities and rng.random() < (0.2 if symmetric and len(habits.identities) == 1 else 0.6):
        return _along_a_motion(value, rng)
    changed = _CHANGES[int(rng.integers(len(_CHANGES)))](value.copy(), _peak(value) or 1.0, rng)
    if symmetric and (rng.random() < 0.5 if free else bool(habits.identities)):
        return np.where(changed != value, changed, changed.T) if rng.random() < 0.9 else _spiked(value, rng)
    return changed


def _along_a_motion(value: Exact, rng: Generator) -> Exact:
    available = list(motions(value))
    motion = available[rng.integers(len(available))]
    if not motion.start.size:
        return value
    try:
        return motion.build(_entry(motion.start.copy(), _peak(motion.start) or 1.0, rng))
    except ZeroDivisionError:
        return value


def _is_symmetric(value: Exact) -> bool:
    return value.ndim == 2 and len(value) == value.shape[1] and bool((value == value.T).all())


def _levelled(value: Exact, rng: Generator) -> Exact:
    """Entries of one size. Flat vectors and equal correlations are the extreme cases of many inequalities."""
    keeps_diagonal = _is_symmetric(value) and len(value) > 1
    movable = ~np.eye(len(value), dtype=bool) if keeps_diagonal else np.ones(value.shape, bool)
    if keeps_diagonal and rng.random() < 0.3:  # Just short of a regular simplex, which is singular.
        return np.where(movable, -value.diagonal().min() * Fraction(99, 100 * (len(value) - 1)), value)
    level = short((_peak(value[movable]) or 1.0) * rng.choice([1, rng.uniform(0.3, 3)]), 2)
    signs: Any = [np.sign(value), 1, -1][rng.integers(3)]
    return np.where(movable, signs * level, value)


def _spiked(value: Exact, rng: Generator) -> Exact:
    v = rng.integers(-2, 3, len(value)).astype(object)
    return np.asarray(value + _moved(Fraction(0), (_peak(value) or 1.0) / 4, rng) * np.outer(v, v))


def _entry(value: Exact, size: float, rng: Generator) -> Exact:
    place = rng.integers(value.size)
    value.flat[place] = _moved(value.flat[place], size, rng)
    return value


def _corner(value: Exact, size: float, rng: Generator) -> Exact:
    place, other = rng.integers(value.size, size=2)
    options = [Fraction(0), -value.flat[place], value.flat[other], -value.flat[other], abs(value).max()]
    value.flat[place] = options[rng.integers(len(options))]
    return value


def _noise(value: Exact, size: float, rng: Generator) -> Exact:
    steps = size * 10 ** rng.uniform(-2, 0) * rng.standard_normal(value.shape)
    moved = np.vectorize(short, [object])(value + steps)
    return np.asarray(np.where(value == 0, value, moved) if rng.random() < 0.5 else moved)


def _scale(value: Exact, size: float, rng: Generator) -> Exact:
    return np.asarray(value * short(math.exp(rng.standard_normal() * rng.choice([0.1, 1])), 2))


def _rounded(value: Exact, size: float, rng: Generator) -> Exact:
    unit = short(size / rng.choice([1, 4, 16]), 1)
    return np.asarray(np.vectorize(lambda entry: round(entry / unit) * unit, [object])(value))


def _line(value: Exact, size: float, rng: Generator) -> Exact:
    """Negate, scale or shuffle a row or a column, or move it towards another."""
    lines = np.moveaxis(np.atleast_2d(value), rng.integers(-2, 0), 0)
    one, other = rng.integers(len(lines), size=2)
    match rng.integers(4):
        case 0:
            lines[one] = -lines[one]
        case 1:
            lines[one] = _scale(lines[one], size, rng)
        case 2:
            lines[one] = rng.permutation(lines[one])
        case _:
            lines[one] = lines[other] if rng.random() < 0.3 else (lines[one] + lines[other]) / 2
    return value


_CHANGES: Sequence[Callable[[Exact, float, Generator], Exact]] = (
    *(_entry, _entry, _entry, _entry, _corner, _corner),
    *(_noise, _noise, _scale, _rounded, _line, _line),
)
