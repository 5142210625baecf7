"""Evaluate one conclusion and all the premises on altered cases, within a budget."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from sparsecheck.core.time_limits import OutOfTime, time_limit
from sparsecheck.search.ranges import Ranges
from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.claim import Case, Claim, Condition
from sparsespec.evaluation.margins import against_solver_noise
from sparsespec.evaluation.scope import Scope

# Recomputes the fields of a case that depend on the others.
Derive: TypeAlias = Callable[[Case], Case]

# From the parts of premises that fail, to whether the conclusion is still of interest.
Outside: TypeAlias = Callable[[Sequence[Comparison]], bool]

# An evaluation counts once, and once more for each this many entries of its case.
_ENTRIES_PER_EVALUATION = 40

# CPU seconds for one altered case, on which a claim's code may never return.
ALTERED_SECONDS = 3
# Confirming a failure counts as this many evaluations.
_CONFIRMING = 10
# The share of an evaluation that is saved by skipping the conclusion.
_SAVED = 0.7
# The cases that are traced to learn whether a solver runs.
_TRACED = 3

_SILENT = Comparison(Truth.HOLDS)


class Spent(Exception):
    """Ends one stage of the search: its evaluations have run out, or it has nothing left to gain."""


@dataclass(frozen=True)
class Quest:
    """What is searched: one conclusion, inside a claim's premises."""

    claim: Claim
    conclusion: Condition
    derive: Derive | None = None
    dropped: Sequence[Condition] = ()  # premises that were taken out. A counterexample must break one
    refutes: Callable[[Case], bool] | None = None  # the last word on a case that seems to refute the claim

    def free(self, case: Case) -> frozenset[str]:
        """The fields that a dropped premise speaks of. They need not stay as the strategy makes them."""
        names = frozenset(name for premise in self.dropped for name in self.claim.names_used(premise))
        return names.union(case) if "case" in names else names


@dataclass(frozen=True)
class Outcome:
    case: Case
    premises: Sequence[Comparison]
    conclusion: Comparison
    scope: Scope

    @property
    def admissible(self) -> bool:
        return all(premise.holds for premise in self.premises)

    @property
    def refutes(self) -> bool:
        return self.admissible and self.conclusion.truth is Truth.FAILS


def weight(case: Case) -> float:
    """How many evaluations one of this case counts as."""
    return 1 + entry_count(case) / _ENTRIES_PER_EVALUATION


def entry_count(value: Any) -> int:
    if isinstance(value, (Mapping, list, tuple)):
        return sum(map(entry_count, value.values() if isinstance(value, Mapping) else value))
    return int(value.size) if isinstance(value, np.ndarray) else 1


class Evaluator:
    """Evaluates one conclusion and all the premises, exactly as the audit does, and keeps count."""

    def __init__(self, quest: Quest, seconds: float) -> None:
        """Each stage ends after this many CPU seconds, even if it has evaluations left."""
        self.claim, self.conclusion, self._quest = quest.claim, quest.conclusion, quest
        self._constants = quest.claim.values()
        self.calls = 0
        self.spent = 0.0
        self.ranges = Ranges()  # of the cases that met the premises and were decided
        self.cut_short = False
        # Gives a ratio to a conclusion that has none.
        self.stand_in: Callable[[Outcome, Condition], Outcome | None] | None = None
        self.looks_outside = False  # The stand-in reads cases that are outside the premises.
        self.has_solver = False  # Ratios then allow for its noise.
        self._confirmed = False
        self._limit = math.inf
        self._seconds = seconds
        self.begin_stage()

    def look_for_solver(self, cases: Sequence[tuple[Case, Comparison]]) -> None:
        """A solver has a part if it has in most of a few cases. A long loop may run in one by chance."""
        found = [
            Scope(self.claim, self._constants, case).runs_solver(self.conclusion)
            for case, outcome in cases[:: len(cases) // _TRACED + 1]
            if outcome.rounded and not outcome.simulated
        ]
        self.has_solver = 2 * sum(found) > len(found)

    def as_climbed(self, case: Case, conclusion: Comparison) -> Comparison:
        return against_solver_noise(conclusion, case) if self.has_solver else conclusion

    def begin_stage(self, length: float = 1) -> None:
        self._deadline = time.process_time() + length * self._seconds

    @property
    def is_late(self) -> bool:
        return time.process_time() > self._deadline

    @contextmanager
    def allowing(self, evaluations: float) -> Iterator[None]:
        """Leave the block quietly once it has spent this many."""
        self._limit = self.spent + evaluations
        with suppress(Spent):
            yield
        self._limit = math.inf

    def expect(self, case: Case, count: int) -> None:
        """Stop now if `count` evaluations of such a case, of use only together, cannot be paid for."""
        if self.spent + count * weight(case) > self._limit:
            raise Spent

    def charge(self, case: Case) -> None:
        """Pay for a case that was turned down before its conclusion."""
        if self.spent >= self._limit:
            raise Spent
        self.spent += (1 - _SAVED) * weight(case)

    def __call__(self, case: Case, *, inside_only: bool = False) -> Outcome | None:
        """None if the claim says nothing about `case`. Outside the premises, `inside_only` asks no more."""
        inside_only &= not self.looks_outside
        outcome = self.judged(case, outside=lambda failing: not inside_only)
        if inside_only and outcome is not None and not outcome.admissible:
            return outcome
        if outcome is not None and self.stand_in:
            return self.stand_in(outcome, self.conclusion)
        return None if outcome is None or outcome.conclusion is _SILENT else outcome

    def judged(self, case: Case, *, outside: Outside) -> Outcome | None:
        """None if it cannot be decided. Outside the premises, the conclusion may be skipped."""
        self.cut_short |= (late := self.is_late)
        if self.spent >= self._limit or (late and math.isfinite(self._limit)):
            raise Spent
        if late:
            return None
        self.calls += 1
        self.spent += weight(case)
        try:
            with time_limit(ALTERED_SECONDS, cpu=True):
                outcome = self._evaluated(case, outside)
        except (
            Exception,
            OutOfTime,
        ):  # The claim's code was written for its strategy, and this case is ours.
            return None
        if outcome.conclusion.truth is Truth.UNKNOWN:
            return None
        if outcome.admissible and outcome.conclusion.truth is Truth.FAILS and not self._stands(outcome):
            return None
        if outcome.admissible:
            self.ranges.add(outcome.case)
        return outcome

    def seconds_for(self, case: Case, *, outside: Outside) -> float:
        """The CPU time that the claim takes on a case. Nothing is counted or kept."""
        began, spent = time.process_time(), self.spent
        with suppress(Exception, OutOfTime), time_limit(ALTERED_SECONDS, cpu=True):
            self._evaluated(case, outside)
        self.spent = spent
        return time.process_time() - began

    def _evaluated(self, case: Case, outside: Outside) -> Outcome:
        case = self._quest.derive(case) if self._quest.derive else case
        scope = Scope(self.claim, self._constants, case)
        decided = [scope.decide(premise, thorough=False) for premise in self.claim.premises]
        premises = [Comparison(Truth.HOLDS) if premise is None else premise for premise in decided]
        failing = [leaf for premise in premises for leaf in premise.leaves if not leaf.holds]
        wanted = outside(failing) if failing else True
        self.spent -= _SAVED * weight(case) * (not wanted)
        conclusion = scope.decide(self.conclusion, thorough=False) if wanted else None
        return Outcome(
            case, premises, _SILENT if conclusion is None else self.as_climbed(case, conclusion), scope
        )

    def _stands(self, outcome: Outcome) -> bool:
        """Whether a failure counts. Nothing is learnt from one that breaks a habit and no dropped premise."""
        if self._quest.dropped and not self.breaks_dropped(outcome):
            return False
        doubtful = any(
            each.rounded or each.truth is Truth.TIED for each in (*outcome.premises, outcome.conclusion)
        )
        if self._quest.refutes is None or (self._confirmed and not doubtful):
            return True
        self.spent += _CONFIRMING * weight(outcome.case)
        self._confirmed = self._quest.refutes(outcome.case)
        return self._confirmed

    def breaks_dropped(self, outcome: Outcome) -> bool:
        with suppress(Exception):
            found = [outcome.scope.decide(p, thorough=False) for p in self._quest.dropped]
            return any(each is not None and each.truth is Truth.FAILS for each in found)
        return False
