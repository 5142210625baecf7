"""A claim as an optimiser sees it: one number to raise, and the room left in each premise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsecheck.search.evaluator import Outcome
from sparsecheck.search.habits import Floats
from sparsespec.arithmetic.comparison import Comparison, Truth

_HAIR = 1e-9


@dataclass(frozen=True)
class Reading:
    gain: float  # the conclusion's ratio: above 1 means false
    slacks: Floats  # must not be negative
    residuals: Sequence[Any]  # Reals that must be zero
    misses: Floats  # the same, as scaled floats


class Gauge:
    """Reads outcomes near a starting one, with constraints in a fixed order and in the start's units."""

    def __init__(self, start: Outcome, *, rounded: bool) -> None:
        self._rounded = rounded
        self._rows = [_comparisons(premise) for premise in start.premises]
        self._units = [_units(rows) for rows in self._rows]
        self.has_equalities = any(row.residual is not None for rows in self._rows for row in rows)
        self._has_ratio = bool(start.conclusion.ratio)
        self._unit = _units([start.conclusion])[0]

    def gain(self, conclusion: Comparison) -> float | None:
        if self._has_ratio:
            return conclusion.ratio
        # One side is zero, as in `0 <= discriminant`. The difference takes the ratio's place.
        if conclusion.small is None or conclusion.large is None:
            return None
        gain = 1 + (conclusion.small - conclusion.large) / self._unit
        return min(gain, 1.0) if conclusion.holds else gain  # A tie may be on the wrong side.

    def owed_to_rounding(self, outcome: Outcome) -> bool:
        """A unit vector in floats is a hair too long, which is enough to break a sharp bound by a hair."""
        return self._rounded and outcome.refutes and (self.gain(outcome.conclusion) or 0) < 1 + _HAIR

    def read(self, outcome: Outcome) -> Reading | None:
        """None at a wall: a premise fails, and none of its comparisons says by how much."""
        gain = self.gain(outcome.conclusion)
        slacks: list[float] = []
        residuals: dict[int, tuple[Any, float]] = {}
        for premise, before, units in zip(outcome.premises, self._rows, self._units, strict=True):
            now = _comparisons(premise)
            explained = premise.holds
            # `a and b` skips b once a fails. What was skipped is taken to be as it was.
            for old, new, unit in zip(before, [*now, *before[len(now) :]], units, strict=False):
                explained |= old.holds != new.holds
                if old.residual is not None:
                    if old.holds:
                        residuals[len(residuals)] = (old if new.residual is None else new).residual, unit
                else:
                    small, large = _sides(old if new.residual is not None else new)
                    # The second never fails. Its linear model keeps a step from passing -t in |x| <= t.
                    slacks += [
                        (large - small) / (unit if old.holds else -unit),
                        (abs(large) + abs(small)) / unit,
                    ]
            if not explained:
                return None
        misses = np.array([residual.nearest_float() / unit for residual, unit in residuals.values()])
        if gain is None or not np.isfinite([gain, *slacks, *misses]).all():
            return None
        return Reading(gain, np.array(slacks), [residual for residual, _ in residuals.values()], misses)


def _comparisons(premise: Comparison) -> list[Comparison]:
    """The comparisons that decide a premise. If it returned a bare bool, those it made on the way."""
    parts = premise.parts or (premise,)
    measured = [part for part in parts if _is_measured(part)]
    if len(measured) < len(parts):
        return measured + [branch for branch in premise.branches if _is_measured(branch)]
    inequalities = [part for part in measured if part.residual is None]
    return measured + (_behind_a_maximum(inequalities[0], premise.branches) if len(inequalities) == 1 else [])


def _behind_a_maximum(bound: Comparison, branches: Sequence[Comparison]) -> list[Comparison]:
    """max(z) <= t has a kink at every optimum, so each z_j that was compared gets an inequality of its own.

    They are scaled so that `bound` implies them, which makes them harmless if no maximum was being taken.
    """
    sides = [abs(side) for branch in branches if branch.residual is None for side in _sides(branch)]
    (small, large), largest = _sides(bound), max(sides, default=0.0) or 1.0
    shares = [small * side / largest if small > 0 else small for side in sides]
    return [Comparison(Truth.HOLDS, share, large) for share in shares]


def _is_measured(part: Comparison) -> bool:
    return part.residual is not None or (part.small is not None and part.large is not None)


def _sides(part: Comparison) -> tuple[float, float]:
    return part.small or 0.0, part.large or 0.0


def _units(rows: Sequence[Comparison]) -> list[float]:
    sizes = [max(map(abs, _sides(row))) for row in rows]
    largest = max(sizes, default=0.0) or 1.0
    # Against zero, as in `x >= 0`, a row's own size says nothing of its scale.
    return [size if row.small and row.large else largest for row, size in zip(rows, sizes, strict=True)]
