"""Which cases a run makes, and in what order. Any prefix of a plan is a fair sample of the families."""

import heapq
import itertools
import math
from collections.abc import Iterator, Mapping

from sparsecheck.checking.scope import CaseId, CheckScope
from sparsecheck.problems.family import Family
from sparsecheck.runner import Effort, Run

SHARES: dict[Effort, float] = {"quick": 0.25, "normal": 1, "deep": 10}
# A plan of calls ends after this many cases in a row that are out of scope or too long for what is left.
_MOST_MISSES = 500


def default_size(scope: CheckScope, effort: Effort) -> dict[str, int]:
    """How many cases each family has. A greater effort runs the same cases, and then more."""
    return {family.name: math.ceil(family.count * SHARES[effort]) for family in scope.families}


def _turn(family: Family, number: int) -> float:
    """Each family has one case at once, then its other `opening` ones, and then the rest at an even pace."""
    if number < family.opening:
        return number / family.opening - 1
    return (number + 0.5) / family.count


def in_turn(scope: CheckScope, seed: int, counts: Mapping[str, int]) -> list[CaseId]:
    """The first `counts[name]` cases of each family."""
    cases = [CaseId(name, seed, number) for name, count in counts.items() for number in range(count)]
    families = scope.problem.family
    return sorted(cases, key=lambda case: _turn(families[case.family], case.number))


class Plan:
    """The cases of a run: those of its effort, or else the first that make `calls` calls together.

    Drawing a case may cost more than solving it, so only sequences are drawn here, to count their calls. Any
    other case counts as one call, and is replaced if it proves to be out of scope.
    """

    def __init__(self, scope: CheckScope, run: Run, calls: int | None = None) -> None:
        def endless(family: Family) -> Iterator[tuple[float, CaseId]]:
            return ((_turn(family, n), CaseId(family.name, run.seed, n)) for n in itertools.count())

        self._scope, self._misses = scope, 0
        self._spare = heapq.merge(*map(endless, scope.families if calls else ()), key=lambda entry: entry[0])
        self.cases = [] if calls else in_turn(scope, run.seed, default_size(scope, run.effort))
        self._latest = self._add(calls or 0)

    def replace(self, empty: int) -> list[CaseId]:
        """Add cases in place of so many of the latest, which made no call. Only a plan of calls has any."""
        self._misses = self._misses + empty if empty == len(self._latest) else 0
        self._latest = self._add(empty)
        return self._latest

    def _add(self, calls: int) -> list[CaseId]:
        added, misses = [], self._misses
        while calls and misses <= _MOST_MISSES and (entry := next(self._spare, None)):
            case = entry[1]
            length = len(self._scope.case(case)) if self._scope.problem.family[case.family].sequence else 1
            if 0 < length <= calls:
                added.append(case)
                calls, misses = calls - length, 0
            misses += 1
        self.cases += added
        return added
