"""A random walk towards a counterexample, for where slopes do not help.

Climbing needs a smooth ratio in real numbers. The walk also takes ints, sizes, signs, zeros, implications and
noisy answers. It makes short runs from many starts, and then longer ones from the best points so far.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from sparsecheck.search.alterations import Alterations, short
from sparsecheck.search.evaluator import ALTERED_SECONDS, Evaluator, Outcome
from sparsecheck.search.nearness import PLATEAU, NearMisses, are_measured, falseness, nearness
from sparsespec.arithmetic.comparison import Comparison
from sparsespec.claim import Case

_SURVEYED = 150  # starts that are scored before any run
_FAR = 3  # far-off cases for each of those
_RUN_LENGTHS = (15, 40, 15, 120)
_FOR_FRESH_STARTS = 0.6
_BLIND = 0.2  # the share of those evaluations that is spent if no case gives any lead, as for an identity
_LEADERS = 4
# A step that lowers the score by this share is taken about one time in three.
_TEMPERATURE = 0.01
# A changed case that takes this many CPU seconds has outgrown the claim's code, and is not walked on from.
_SLOW = 0.25
_REPAIRS = 3  # in a row, since `a and b` shows one missed limit at a time
# Ints may rise to this size, or by this factor, without a look at what that costs.
_SMALL_SIZE = 100
_SAFE_GROWTH = 2


@dataclass(frozen=True)
class _Step:
    score: float
    case: Case
    admissible: bool


class _Refuted(Exception):
    pass


class Walk:
    """`best` is the highest case met that is inside the premises, and refutes the claim if any did."""

    def __init__(
        self,
        evaluator: Evaluator,
        alterations: Alterations,
        rng: np.random.Generator,
        *,
        has_ratio: bool,
        by_exponents: bool = False,
    ) -> None:
        self._evaluator, self._alterations, self._rng = evaluator, alterations, rng
        self._has_ratio, self._by_exponents = has_ratio, by_exponents
        self._best: _Step | None = None
        self._usual_seconds = 0.0
        self._near_misses = NearMisses()

    def run(self, starts: Sequence[Case], evaluations: float) -> Case | None:
        """`starts` come best first."""
        try:
            with self._evaluator.allowing(evaluations):
                self._restart(starts, self._evaluator.spent + _FOR_FRESH_STARTS * evaluations)
        except _Refuted:
            pass
        return self._best.case if self._best else None

    def _restart(self, starts: Sequence[Case], fresh_until: float) -> None:
        began = time.process_time()
        surveyed = starts[: min(_SURVEYED, 1 + int((fresh_until - self._evaluator.spent) / 8))]
        scored = [step for case in surveyed if (step := self._scored(case, avoid_ties=True))]
        self._usual_seconds = (time.process_time() - began) / len(surveyed)
        # A bound that is loose all through the strategy's range may still cross far outside it.
        for index in self._rng.integers(len(starts), size=_FAR * len(surveyed)):
            if far := self._alterations.far_from(starts[index], self._rng):
                scored += filter(None, [self._scored(far, avoid_ties=True, origin=starts[index])])
        scored.sort(key=lambda step: -step.score)
        ends: list[_Step] = []
        idle = 0
        blind_until = self._evaluator.spent + _BLIND * (fresh_until - self._evaluator.spent)
        while scored and idle < _SURVEYED:
            spent = self._evaluator.spent
            if spent > blind_until and max(step.score for step in (*scored[:1], *ends)) == PLATEAU:
                return
            if spent < fresh_until or not ends:
                # Mostly from near the top, and now and then from anywhere.
                start = scored[int(len(scored) * self._rng.random() ** 3)]
            else:
                start = ends[int(len(ends) * self._rng.random() ** 2)]
            length = int(self._rng.choice(_RUN_LENGTHS))
            end = self._wander(start, length, avoid_ties=self._rng.random() < 0.7)
            ends = sorted([end, *(each for each in ends if each is not start)], key=lambda step: -step.score)
            del ends[_LEADERS:]
            idle = idle + 1 if self._evaluator.spent == spent else 0

    def _wander(self, here: _Step, patience: int, *, avoid_ties: bool) -> _Step:
        """Walk until `patience` steps have brought no real gain. The highest point, if it is no tie."""
        top, idle = here, 0
        while idle < patience:
            idle += 1
            case = self._alterations.altered(here.case, self._rng)
            if case is None:
                break
            there = self._scored(case, avoid_ties=avoid_ties, origin=here.case)
            if there is None:
                continue
            room = _TEMPERATURE * min(abs(here.score), abs(1 - here.score), 1) * self._rng.exponential()
            here = there if there.score >= here.score - room else here
            if top.score < here.score < 1:
                real_gain = here.score - top.score > 0.1 * min(abs(top.score), max(1 - top.score, 0.01))
                top, idle = here, 0 if real_gain else idle
        return top

    def _is_slow(self, seconds: float) -> bool:
        return seconds > _SLOW + 10 * self._usual_seconds

    def _is_affordable(self, here: Case, there: Case) -> bool:
        """Time the claim on the way to larger ints. They may be sizes, and NumPy cannot be interrupted."""
        grown = {
            name: math.log(value) - math.log(max(here[name], 1))
            for name, value in there.items()
            if type(value) is int and value > max(here[name], _SMALL_SIZE)
        }
        distance, way = sum(grown.values()), 0.0
        while way < 1 and distance > math.log(_SAFE_GROWTH):
            sizes = {
                name: round(there[name] * Fraction(math.exp((way - 1) * step)))
                for name, step in grown.items()
            }
            seconds = self._evaluator.seconds_for({**there, **sizes}, outside=self._could_be_near)
            if self._is_slow(seconds * _SAFE_GROWTH):
                return False
            # The cost is taken to be at most cubic.
            way += math.log(max(_SAFE_GROWTH, (ALTERED_SECONDS / max(seconds, 1e-4)) ** (1 / 3))) / distance
        return True

    def _scored(
        self, case: Case, *, avoid_ties: bool, origin: Case | None = None, repairs: int = _REPAIRS
    ) -> _Step | None:
        """`origin` is the case of which this one is an alteration, if it is one."""
        if origin and not self._is_affordable(origin, case):
            return None
        began = time.process_time()
        outcome = self._evaluator.judged(case, outside=self._could_be_near)
        if outcome is not None and outcome.refutes:
            self._best = _Step(math.inf, outcome.case, True)
            raise _Refuted
        if outcome is None or (origin and self._is_slow(time.process_time() - began)):
            return None
        if outcome.admissible:
            step = _Step(self._inside(outcome, avoid_ties), outcome.case, True)
            if step.score < 1 and (self._best is None or step.score > self._best.score):
                self._best = step
            return step
        failing = [leaf for premise in outcome.premises for leaf in premise.leaves if not leaf.holds]
        if not are_measured(failing):
            return None
        if gap := falseness(outcome.conclusion):  # The implication is written with a premise.
            return _Step(self._near_misses.of(failing, outcome, gap), outcome.case, False)
        if not (origin and repairs):
            return None
        if clamped := self._clamped(case, failing):
            return self._scored(clamped, avoid_ties=avoid_ties, origin=origin, repairs=repairs - 1)
        for repaired in self._repairs(case, failing[0].ratio):
            if inside := self._scored(repaired, avoid_ties=avoid_ties, origin=origin, repairs=0):
                return inside
        return None

    def _could_be_near(self, failing: Sequence[Comparison]) -> bool:
        return not self._has_ratio and are_measured(failing)

    def _inside(self, outcome: Outcome, avoid_ties: bool) -> float:
        score = nearness(outcome, avoid_ties=avoid_ties, by_exponents=self._by_exponents)
        return score if score > PLATEAU else self._near_misses.of_guards(outcome, self._evaluator.conclusion)

    def _clamped(self, case: Case, failing: Sequence[Comparison]) -> Case | None:
        """An int that has passed a limit, as in `n <= 80`, is put on it. Extremes often lie there."""
        changes: dict[str, int] = {}
        for name in (name for name in self._alterations.movable(case) if type(case[name]) is int):
            for leaf in (leaf for leaf in failing if math.isfinite(leaf.gap)):
                if case[name] == leaf.small and leaf.large is not None:
                    limit = math.ceil(leaf.large) - 1 if leaf.strict else math.floor(leaf.large)
                    changes[name] = self._alterations.int_below(name, limit)
        return {**case, **changes} if changes and self._alterations.allows(case, changes) else None

    def _repairs(self, case: Case, ratio: float | None) -> Iterator[Case]:
        """Cases often lie on a premise's boundary. Scaling one number may bring a step back inside."""
        names = [
            name for name in self._alterations.movable(case) if isinstance(case[name], (float, Fraction))
        ]
        if names and ratio and 1 < ratio < 100:
            name, factor = names[self._rng.integers(len(names))], 1.001 * ratio
            for value in (short(case[name] * factor), short(case[name] / factor)):
                if self._alterations.allows(case, {name: value}):
                    yield {**case, name: value}
