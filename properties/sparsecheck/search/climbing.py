"""Raising the ratio inside the premises: quasi-Newton steps that stay inside, and hops to corners.

Just outside its premises a claim's ratio is often unbounded, and general optimisers such as SLSQP run off
there. So each trial step here is pulled back inside before it is compared.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparsecheck.search.evaluator import Spent
from sparsecheck.search.habits import Floats
from sparsecheck.search.model import Metric, independent, steepness
from sparsecheck.search.motions import Exact
from sparsecheck.search.space import Space, Visit

# Lengths, in coordinates in which each field starts at about 1.
_DIFFERENCE = 2.0**-26
_FIRST_STEP = 0.2
_MARGIN = 4e-6  # kept to each inequality, since rounding needs room
_NEAR = 1e-6  # to an equality, which rounding will restore
_FARTHEST = 1e4

_CORRECTIONS = 5
_STRETCH = 3.0
_MOST_STRETCHES = 7
# A step is idle if it raises the ratio by less than the first share, and brisk if by more than the second.
_PROGRESS = 3e-4
_BRISK = 0.02
# A ratio this far past 1 survives coarse rounding, and nothing is learnt by raising it further.
REFUTING = 1.01
# A ratio past 1 by less than this may be owed to an equality that is only nearly met.
PAST_ONE = 1 + 100 * _NEAR


@dataclass(frozen=True)
class _Point:
    z: Floats
    values: Floats  # the loss, the slacks, the misses
    inside: bool

    @property
    def loss(self) -> float:
        return float(self.values[0]) if self.inside else math.inf


class Climb:
    """Local optimisation in one space. `best` is the highest point met that is inside the premises."""

    def __init__(self, space: Space, start: Visit) -> None:
        self.space, self.best = space, start
        self._rise = 0.0  # in the last step, if the climb was cut short
        self._unit = abs(self.best.reading.gain) / 4 or 1.0
        self._split = 1 + len(self.best.reading.slacks)
        self._slopes = np.zeros((self._split + len(self.best.reading.misses), len(space.start)))

    @property
    def promise(self) -> float:
        """Where one more step would lead."""
        return self.best.reading.gain + self._rise

    @property
    def rising(self) -> bool:
        """Whether the climb was cut short in the middle of real progress."""
        return self._rise > _BRISK * abs(self.best.reading.gain)

    @property
    def equality_slopes(self) -> Floats:
        """The last Jacobian of the equalities, with rows scaled to about 1."""
        slopes = self._slopes[self._split :]
        return slopes / steepness(slopes)[:, None]

    def optimise(self, starts: Sequence[Floats], patience: int) -> None:
        """Climb from the first of `starts` that can be read, until `patience` steps in a row are idle."""
        here = next(filter(None, map(self._at, starts)), None)
        if here is None:
            return
        self._differentiate(here)
        metric = Metric(self._slopes[0], _FIRST_STEP)
        record, idle, reached = math.inf, 0, self.best.reading.gain
        while True:
            if (found := self._line_search(here, metric)) is None:
                # A metric can collapse onto a kink, and then proposes nothing that can be read.
                metric = Metric(self._slopes[0], _FIRST_STEP / 100)
                if (found := self._line_search(here, metric)) is None:
                    break
            there, multipliers = found
            idle = 0 if there.loss < record - _PROGRESS else idle + 1
            record = min(record, there.loss)
            self._rise, reached = self.best.reading.gain - reached, self.best.reading.gain
            if idle == patience:
                break
            before = self._slopes
            self._differentiate(there)
            change = self._slopes - before
            metric.learn(there.z - here.z, change[0] - multipliers @ change)
            here = there
        self._rise = 0.0

    def fitness(self, z: Floats) -> tuple[int, float]:
        """For an evolution: any point inside the premises is fitter than any outside."""
        visit = self.space.visit_inside(self.space.parameters(np.round(z / _DIFFERENCE) * _DIFFERENCE))
        if not isinstance(visit, Visit):
            return 0, -visit
        self._note(visit)
        return 1, visit.reading.gain

    def _note(self, inside: Visit) -> None:
        if inside.reading.gain > self.best.reading.gain:
            self.best = inside
        if self.best.reading.gain >= REFUTING:
            raise Spent

    def hop(self) -> None:
        """Try jumps that no slope points to. Extremes often have entries that are zero, or equal in size."""
        before = -math.inf
        while self.best.reading.gain - before > _PROGRESS * self._unit:
            before = self.best.reading.gain
            for part in self.space.slices:
                for values in self._corners(part):
                    parameters = self.best.parameters.copy()
                    parameters[part] = values
                    if (parameters != self.best.parameters).any():
                        self._visit(parameters)

    def _corners(self, part: slice) -> Iterator[Exact]:
        """Each is made from the best point at the time."""
        values = self.best.parameters[part]
        largest = np.abs(values).max()
        for share in (0, 0.5):
            yield np.sign(values) * largest * (np.abs(values) > share * largest)
        for j in range(len(values)):
            for factor, size in ((-1, 0), (0, 0), (0, largest)):
                values = self.best.parameters[part].copy()
                values[j] = factor * values[j] + (size if values[j] >= 0 else -size)
                yield values

    def _line_search(self, here: _Point, metric: Metric) -> tuple[_Point, Floats] | None:
        """Lengthen a step while that helps, or shorten it until it does.

        Failing both, a short step is taken anyway: it crosses the kink in the way, and the metric learns it.
        """
        best, fallback = None, None
        loss, stretch, factor = here.loss, 1.0, _STRETCH
        for attempt in range(_MOST_STRETCHES):
            found = self._trial(here, metric, stretch)
            if found is not None and found[0].loss < loss - 1e-9:
                best, loss = found, found[0].loss
                if factor < 1:
                    break
            elif best is not None:
                break
            else:
                factor = 1 / _STRETCH
                if found is not None and (fallback is None or attempt < 3):
                    fallback = found
            stretch *= factor
        return best or fallback

    def _trial(self, here: _Point, metric: Metric, stretch: float) -> tuple[_Point, Floats] | None:
        """A step that ends inside the premises, with its multipliers. Each miss corrects the linear model."""
        units = steepness(self._slopes)
        # A row that nothing moves may be tight for ever. An equality is a pair of inequalities.
        inequalities = 1 + np.flatnonzero(np.isfinite(units[1 : self._split]))
        equalities = self._split + independent(self.equality_slopes.T)
        rows = np.concatenate([inequalities, equalities, equalities])
        scales = np.repeat([1, -1], [len(rows) - len(equalities), len(equalities)]) / units[rows]
        slopes, exact = self._slopes[rows] * scales[:, None], rows >= self._split
        margins = np.where(exact, -_NEAR / 100, _MARGIN)
        levels = here.values[rows] * scales
        gradient = stretch * self._slopes[0]
        found = None
        for _ in range(_CORRECTIONS):
            solved = metric.step(gradient, slopes, margins - levels)
            solved = solved or metric.step(gradient, slopes, np.minimum(margins, -_NEAR / 100) - levels)
            there = None if solved is None else self._at(here.z + solved[0])
            if solved is None or there is None:
                break
            (step, multipliers), reached = solved, there.values[rows] * scales
            if there.loss < (math.inf if found is None else found[0].loss):
                found = there, np.bincount(rows, multipliers * scales / stretch, len(units)).astype(float)
            # Where the boundary curves away, the room left unused can cost more than the step gained.
            if there.inside and multipliers @ (reached - margins) <= abs(gradient @ step) / 10:
                break
            # Aiming a little past a boundary that was crossed ends inside it sooner.
            corrected = np.where(exact | (reached > 0), reached, 1.1 * reached) - slopes @ step
            levels = np.where(exact | (reached < 0) | (multipliers > 0), corrected, levels)
        return found

    def _differentiate(self, here: _Point) -> None:
        self.space.evaluator.expect(self.space.origin, len(here.z) + _MOST_STRETCHES)
        slopes = np.zeros_like(self._slopes)
        origin = self.space.parameters(here.z)
        for j in range(len(here.z)):
            for step in (_DIFFERENCE, -_DIFFERENCE):
                if (there := self._visit(self.space.nudged(origin, j, step))) is not None:
                    slopes[:, j] = (there[0] - here.values) / step
                    break
        self._slopes = slopes

    def _at(self, z: Floats) -> _Point | None:
        measured = self._visit(self.space.parameters(z)) if np.abs(z).max() < _FARTHEST else None
        return None if measured is None else _Point(z, *measured)

    def _visit(self, parameters: Exact) -> tuple[Floats, bool] | None:
        visit = self.space.visit(parameters)
        if visit is None:
            return None
        gain, slacks, misses = visit.reading.gain, visit.reading.slacks, visit.reading.misses
        reach = _NEAR * np.abs(self._slopes[self._split :]).max(axis=1)
        correctable = misses.any() and (np.abs(misses) <= reach).all() and (slacks > -_NEAR).all()
        inside = visit.admissible or bool(correctable)
        if inside:
            self._note(visit)
        # Logarithmic for the usual ratio, so that a loose bound is climbed like a tight one.
        return np.concatenate([[-math.asinh(gain / self._unit)], slacks, misses]), inside
