"""The generated cases from which climbing starts."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sparsecheck.search.evaluator import weight
from sparsecheck.search.space import quantity
from sparsespec.arithmetic.comparison import Comparison
from sparsespec.claim import Case

_MOST_STARTS = 16
# A start is worth taking only if the evaluations pay for this many gradients.
_FEWEST_GRADIENTS = 5
# It is cheap if they pay for this many, and large if it costs this share of the dearest start.
_MANY_GRADIENTS = 150
_LARGE = 2 / 3
# A ratio below this is a solver's way of saying 0.
_FLAT = 1e-6


def closest_starts(cases: Sequence[tuple[Case, Comparison]], evaluations: int) -> list[Case]:
    """The closest cases of three kinds in turn: any that can be afforded, the largest, and the cheap.

    The largest have the most room to be extreme, and the cheap can be climbed for longest.
    """
    costs = [(case, _cost(case)) for case in _closest_first(cases)]
    most = max((cost for _, cost in costs if cost * _FEWEST_GRADIENTS <= evaluations), default=0)
    kinds = (
        _varied([case for case, cost in costs if low < cost <= high])
        for low, high in ((0, most), (_LARGE * most, most), (0, evaluations / _MANY_GRADIENTS))
    )
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*kinds))
    return list({id(case): case for case in in_turn if case is not None}.values())[:_MOST_STARTS]


def small_starts(cases: Sequence[tuple[Case, Comparison]], rng: np.random.Generator) -> list[Case]:
    """One case of each shape before a second of any, the cheap first, however far from the bound they are.

    The closest cases often share one dull reason, such as a singular design, and all end on one plateau.
    """
    alive = [case for case, outcome in cases if (outcome.ratio or 0) > _FLAT] or _closest_first(cases)
    shuffled = [alive[index] for index in rng.permutation(len(alive))]
    return cheapest_first(shuffled)


def cheapest_first(cases: Sequence[Case]) -> list[Case]:
    return _varied(sorted(cases, key=_cost))[:_MOST_STARTS]


def shapes(case: Case) -> tuple[tuple[int, ...], ...]:
    return tuple(np.shape(value) for value in case.values() if quantity(value))


def _cost(case: Case) -> float:
    """The evaluations that one gradient takes."""
    return weight(case) * sum(int(np.size(value)) for value in case.values() if quantity(value))


def _varied(cases: Sequence[Case]) -> list[Case]:
    """The same order, except that one case of each shape comes before a second of any."""
    seen: Counter[object] = Counter()

    def repeats(case: Case) -> int:
        seen[shapes(case)] += 1
        return seen[shapes(case)]

    return sorted(cases, key=repeats)


def _closest_first(cases: Sequence[tuple[Case, Comparison]]) -> list[Case]:
    """By ratio, leaving out cases that have none. If none has, as in `0 <= x`, by the difference."""
    scored = [(verdict.ratio, case) for case, verdict in cases if verdict.ratio] or [
        (verdict.small - verdict.large, case)
        for case, verdict in cases
        if verdict.small is not None and verdict.large is not None
    ]
    return [case for _, case in sorted(scored, key=lambda pair: -pair[0])]
