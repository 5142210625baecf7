"""What all the generated values of one field have in common.

Authors leave things to their generators: a penalty that is always positive, a matrix that is always
symmetric. A search that broke these would "refute" a claim that nobody meant, so it keeps them as it keeps
the premises. Nothing here is part of a proof, so floats will do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparsespec.arithmetic import exact
from sparsespec.vocabulary.spectra import is_semidefinite

Floats: TypeAlias = NDArray[np.float64]
# Maps a value to numbers that must be zero, or must not be negative; None if it does not apply to the shape.
Measure: TypeAlias = Callable[[Floats], Any]

_TOLERANCE = 1e-11


def _for_square(measure: Measure) -> Measure:
    return lambda x: measure(x) if x.ndim == 2 and len(x) == x.shape[1] else None


def _for_ndim(ndim: int, measure: Measure) -> Measure:
    return lambda x: measure(x) if x.ndim == ndim else None


def _size(x: Floats) -> float:
    return float(np.abs(x).max()) or 1.0


def _least_eigenvalue(x: Floats) -> float:
    return float(np.linalg.eigvalsh((x + x.T) / 2)[0])


_IDENTITIES: tuple[Measure, ...] = (
    _for_square(lambda x: (x - x.T) / _size(x)),
    _for_square(lambda x: (x + x.T) / _size(x)),
    _for_square(lambda x: np.triu(x, 1) / _size(x)),
    _for_square(lambda x: np.tril(x, -1) / _size(x)),
    _for_square(lambda x: np.diag(x) / _size(x)),
    _for_square(lambda x: np.diag(x) - 1),
    _for_square(lambda x: np.trace(x) - 1),
    _for_ndim(2, lambda x: x.T @ x - np.eye(x.shape[1])),
    _for_ndim(2, lambda x: x.T @ x / len(x) - np.eye(x.shape[1])),
    _for_ndim(2, lambda x: (x * x).mean(axis=0) - 1),
    _for_ndim(2, lambda x: (x * x).sum(axis=0) - 1),
    _for_ndim(2, lambda x: x.sum(axis=0) / _size(x)),
    _for_ndim(2, lambda x: x.sum(axis=0) - 1),
    lambda x: (x * x).sum(axis=-1) - 1,
    lambda x: x.sum(axis=-1) / _size(x),
    lambda x: x.sum(axis=-1) - 1,
)
_SEMIDEFINITE = _for_square(lambda x: _least_eigenvalue(x) if np.allclose(x, x.T, atol=0) else None)
_INEQUALITIES: tuple[Measure, ...] = (
    lambda x: x,
    lambda x: -x,
    lambda x: 1 - np.abs(x),
    _for_ndim(1, np.diff),
    _for_ndim(1, lambda x: -np.diff(x)),
    _SEMIDEFINITE,
)


@dataclass(frozen=True)
class Habits:
    identities: tuple[Measure, ...] = ()
    inequalities: tuple[tuple[Measure, bool], ...] = ()  # each with whether it was always strict
    natural: bool = False  # whole numbers from 0 up, as indices are
    rounded: bool = False  # some identity held only up to rounding

    def shaped(self, value: NDArray[Any]) -> bool:
        """Whether `value` has the identities."""
        x = np.atleast_1d(value).astype(float)
        gaps = (measure(x) for measure in self.identities)
        return all(gap is not None and np.abs(gap).max() <= _TOLERANCE for gap in gaps)

    def slacks(self, value: NDArray[Any]) -> tuple[Floats, bool]:
        """The room left in the inequalities, and whether they all hold."""
        x = np.atleast_1d(value).astype(float)
        found, kept = [np.empty(0)], True
        for measure, strict in self.inequalities:
            # A symmetric matrix is the only one that can be semidefinite.
            room = np.array([-1.0]) if (measured := measure(x)) is None else np.ravel(measured)
            found.append(room)
            if measure is _SEMIDEFINITE and abs(room[0]) <= _TOLERANCE * _size(x):
                kept &= not strict and is_semidefinite(exact.matrix(np.asarray(value, object) + value.T))
            else:
                kept &= bool((room > 0 if strict else room >= 0).all())
        return np.concatenate(found), kept


def habits_of(values: Sequence[Floats], *, in_premises: bool = False) -> Habits | None:
    """None if the field is not a quantity to vary: it never changes, or it only takes two values."""
    entries = np.unique(np.concatenate([x.ravel() for x in values]))
    if len(entries) <= 2:
        return None
    if len(values) > 1 and all(np.array_equal(x, values[0]) for x in values):
        return None
    # Where no premise speaks of a number, its generator's range is all that says where it belongs.
    low, high = float(entries[0]), float(entries[-1])
    if not (values[0].ndim or in_premises or _stands_for_the_line(low, high)):
        return Habits(inequalities=((lambda x: np.array([x - low, high - x]), False),))
    values = [np.atleast_1d(x) for x in values]
    identities = tuple(
        measure
        for measure in _IDENTITIES
        if all((gap := measure(x)) is not None and np.abs(gap).max() <= _TOLERANCE for x in values)
    )
    inequalities = tuple(
        (measure, room > _TOLERANCE)
        for measure in _INEQUALITIES
        if (room := _least_room(measure, values)) >= -_TOLERANCE
    )
    return Habits(
        identities,
        inequalities,
        natural=bool(((entries >= 0) & (entries % 1 == 0)).all()),
        rounded=any(np.any(measure(x)) for measure in identities for x in values),
    )


def _stands_for_the_line(low: float, high: float) -> bool:
    """A strategy needs some limits. ±1 and ±π may mean something, while ±3 or ±10 stand for any number."""
    turns = max(-low, high) / np.pi
    return min(-low, high) > 2 and not (round(turns) <= 2 and abs(turns - round(turns)) < 0.02)


def _least_room(measure: Measure, values: Sequence[Floats]) -> float:
    """The least relative slack over `values`, or a negative number as soon as one is met."""
    least = np.inf
    for x in values:
        room = measure(x)
        least = -np.inf if room is None else min(least, float(np.min(room, initial=np.inf)) / _size(x))
        if least < -_TOLERANCE:
            break
    return float(least)
