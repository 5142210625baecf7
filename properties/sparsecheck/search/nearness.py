"""How near a case is to a counterexample, for a conclusion of any form. 1 is the boundary."""

import math
import statistics
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from sparsecheck.search.evaluator import Outcome
from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.claim import Condition

# Of a case that meets the premises and says nothing of which way to go.
PLATEAU = -50.0

_MOST_FLIPS = 4
_TYPICAL = 40
_SMALL = 0.1  # a share of the typical gap
_NOISE = 1e-5
_FAR = 5.0


def nearness(outcome: Outcome, *, avoid_ties: bool, by_exponents: bool = False) -> float:
    """By the nearest part of the conclusion: its ratio, or its gap if one side is 0."""
    leaves = [
        leaf for leaf in outcome.conclusion.leaves if leaf.small is not None and leaf.truth is Truth.HOLDS
    ]
    measured = [leaf for leaf in leaves if leaf.residual is None and (leaf.gap or not avoid_ties)]
    scores = filter(None, map(exponent_ratio, measured)) if by_exponents else map(_of_inequality, measured)
    return max(scores, default=PLATEAU)


def exponent_ratio(leaf: Comparison) -> float | None:
    """For two sides that could be probabilities, the ratio of their logarithms.

    A tail bound with too large an exponent is loose by a factor until far out, where the exponent wins. The
    ratio of the sides falls on the way there, and this one rises.
    """
    if leaf.small is None or leaf.large is None or not 0 < leaf.small < leaf.large < 1:
        return None
    return math.log(leaf.large) / math.log(leaf.small)


def _of_inequality(leaf: Comparison) -> float:
    if leaf.ratio and leaf.ratio > 0:
        return leaf.ratio
    if not leaf.size:
        return PLATEAU
    # As in 0 ≤ λmin. The gap has no natural unit, so each factor of e counts alike.
    return max(-math.log1p(leaf.gap / 1e-6) / 10, PLATEAU / 2)


class NearMisses:
    """Scores cases that would be counterexamples if a guard or a premise had gone the other way.

    An implication is often tight in a dull limit, as a screening rule is when τ nears τmax. There the guard
    is barely missed, but the statement is barely false too. So the miss is measured against the room left in
    the premises, and against how false the statement is.
    """

    def __init__(self, *, shuns_boundaries: bool = False) -> None:
        """Only the room in strict premises counts, unless it `shuns_boundaries`, such as λ = λ₀."""
        self._shuns_boundaries = shuns_boundaries
        self._gaps: list[float] = []  # by how much the statement was false, on the first cases

    def of_guards(self, outcome: Outcome, conclusion: Condition) -> float:
        """For `if guard: statement`."""
        with suppress(Exception):  # A guard often protects a formula from where it is undefined.
            guards = outcome.scope.guards[conclusion]
            for index in sorted(range(len(guards)), key=lambda index: distance(guards[index]))[:_MOST_FLIPS]:
                if gap := falseness(outcome.scope.evaluate(conclusion, flipped=index)[0]):
                    return self.of([guards[index]], outcome, gap)
        return PLATEAU

    def as_ratio(self, outcome: Outcome, conclusion: Condition) -> Outcome | None:
        """The outcome with its score in place of the conclusion, so that it can be climbed."""
        if falseness(outcome.conclusion):
            return replace(outcome, conclusion=Comparison(Truth.FAILS, 2.0, 1.0, 2.0))
        score = self.of_guards(outcome, conclusion)
        return replace(outcome, conclusion=Comparison(Truth.HOLDS, score, 1.0, score)) if score > 0 else None

    def of(self, missed: Iterable[Comparison], outcome: Outcome, gap: float) -> float:
        self._gaps += [gap] * (len(self._gaps) < _TYPICAL)
        leaves = [leaf for premise in outcome.premises for leaf in premise.leaves]
        limits = [
            leaf for leaf in leaves if leaf.strict or (self._shuns_boundaries and leaf.residual is None)
        ]
        rooms = [distance(leaf) for leaf in limits if leaf.holds and leaf.small and leaf.large]
        room = min([1, *rooms]) * gap / (gap + _SMALL * statistics.median(self._gaps))
        return room / (room + sum(map(distance, missed)))


def from_outside(outcome: Outcome, conclusion: Condition) -> Outcome:
    """The roles swapped: the conclusion has to stay false, while the premises are climbed towards.

    That gives a slope where the conclusion has none, as "the support is recovered" has none. Equalities
    stay premises.
    """
    leaves = [leaf for premise in outcome.premises for leaf in premise.leaves]
    equalities = [leaf for leaf in leaves if leaf.residual is not None]
    failing = [leaf for leaf in leaves if leaf.residual is None and not leaf.holds]
    kept = Comparison(Truth.HOLDS if falseness(outcome.conclusion) and are_measured(failing) else Truth.FAILS)
    score = 1 / (1 + sum(map(distance, failing))) if failing else 2.0
    swapped = Comparison(Truth.HOLDS if failing else Truth.FAILS, score, 1.0, score)
    return replace(outcome, premises=[kept, *equalities], conclusion=swapped)


def are_measured(failing: Iterable[Comparison]) -> bool:
    """Whether each is an inequality, and so says how far outside the premises a case is."""
    return all(leaf.small is not None and leaf.residual is None for leaf in failing)


def falseness(outcome: Comparison | None) -> float:
    """The widest gap by which it fails; 0 if it holds, or fails by no more than noise."""
    failing = [leaf for leaf in (() if outcome is None else outcome.leaves) if leaf.truth is Truth.FAILS]
    gap = max((1.0 if leaf.small is None else leaf.gap for leaf in failing), default=0.0)
    return gap if gap > _NOISE else 0.0


def distance(comparison: Comparison) -> float:
    """The logarithm of the ratio of the sides. Sides of opposite signs are far apart."""
    share = comparison.gap / comparison.size if comparison.size else 0.0
    # An exact tie is often the most that can be had, as when a screening rule meets its own boundary.
    return _FAR if share < 1e-9 else min(-math.log1p(-share), _FAR) if share < 1 else _FAR * share
