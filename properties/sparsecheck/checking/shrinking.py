"""Shrink a failure greedily, keeping its symptom and staying within the run's scope."""

import math
import operator
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from sparsecheck.checking.bench import Bench, Sighting
from sparsecheck.checking.scope import CaseId
from sparsecheck.checking.witnesses import Witness
from sparsecheck.core.calls import Call, Case, fingerprint
from sparsecheck.core.signature import Signature
from sparsecheck.core.simplifying import Move, complexity, plainer, rounder, smaller, tidier

# The count is the budget. The clock only stops a subject that is slow, crashes or hangs.
SHRINK_CALLS = 700
SHRINK_SECONDS = 12.0
# A solver may compile itself for each form of call. So much of those first calls is not counted.
COMPILING_SECONDS = 48.0
HANG_SECONDS = 24.0  # for waiting out a hang and shrinking it, together
ERRATIC_SHRINK_CALLS = 6000  # where each candidate has to be tried many times
ISOLATED_SHRINK_CALLS = 60

# An error is not allowed to shrink below this, or a tenth of the original, so that it stays convincing.
CONVINCING_ERROR = 1e-3

Pass = Callable[[Signature, Call], Iterable[Move]]


@dataclass(frozen=True)
class Guard:
    """What keeps a failure from shrinking into another fault with the same symptom."""

    features: frozenset[str] = frozenset()  # the last call keeps these
    shape: tuple[int, ...] = ()  # and at least this shape
    avoided: frozenset[tuple[int, int]] = frozenset()  # axes, each with a length that it must not shrink to
    rival: Bench | None = None  # a solver that must not come to show the symptom too

    def allows(self, shape: tuple[int, ...], features: frozenset[str]) -> bool:
        is_large_enough = all(map(operator.le, self.shape, shape))
        return self.features <= features and is_large_enough and self.avoided.isdisjoint(enumerate(shape))


def shrink(
    bench: Bench, found: Sighting, guard: Guard | None = None, *, effort: float = 1.0, isolated: bool = False
) -> Sighting:
    """`effort` is the share of the usual budget to spend. `isolated` gives each candidate a new process."""
    witness, guard = found.witness, guard or Guard()
    calls = effort * (SHRINK_CALLS if witness.repeat == 1 else ERRATIC_SHRINK_CALLS)
    calls = min(calls, ISOLATED_SHRINK_CALLS) if isolated else calls
    floor = min((found.verdict.error or 0.0) / 10, CONVINCING_ERROR)
    seconds, grace = effort * SHRINK_SECONDS, effort * COMPILING_SECONDS
    if witness.symptom.ends_the_process:
        grace = 0.0
    if witness.symptom.text == "timeout":
        seconds = min(seconds, HANG_SECONDS - found.reply.seconds)
    guard = replace(guard, avoided=guard.avoided - set(enumerate(witness.case[-1].shape)))
    if guard.rival and not witness.symptom.ends_the_process and guard.rival.sight(witness):
        guard = replace(guard, rival=None)
    search = _Shrinking(bench, found, floor, calls, time.monotonic() + seconds, grace, isolated, guard)
    while True:
        before = search.best
        for moves in (plainer, smaller, lambda _, call: bench.scope.problem.moves(call), rounder, tidier):
            while search.improve(moves):
                pass
        if search.best is before:
            return before


def _storable(call: Call) -> Call:
    """Rounded to single precision wherever that is its form."""
    for name, form in call.forms.items():
        call = call.formed(name) if "float32" in form else call
    return call


@dataclass
class _Shrinking:
    bench: Bench
    best: Sighting
    floor: float
    calls_left: float
    deadline: float
    grace: float  # what is left of the seconds for compiling
    isolated: bool
    guard: Guard
    tried: set[str] = field(default_factory=set)
    forms: set[tuple[object, ...]] = field(default_factory=set)

    def improve(self, moves: Pass) -> bool:
        """Take the first move that gives a simpler case with the same symptom."""
        witness = self.best.witness
        features_of = self.bench.scope.problem.features_of
        current, features = complexity(witness.case), features_of(witness.case)
        for case in self._candidates(moves):
            if self.calls_left <= 0 or time.monotonic() > self.deadline:
                return False
            if (key := fingerprint(case)) in self.tried:
                continue
            self.tried.add(key)
            if not all(map(self.bench.scope.admits, case)) or complexity(case) >= current:
                continue
            # Gaining a feature, such as a tie, could swap this fault for another with the same symptom.
            if not ((left := features_of(case)) <= features and self.guard.allows(case[-1].shape, left)):
                continue
            began = time.monotonic()
            found = self.sight(replace(witness, case=case))
            self._excuse_compiling(case[-1], time.monotonic() - began)
            # A repeat count is ten times the tries that a failure takes on average.
            self.calls_left -= len(case) * (math.ceil(witness.repeat / 10) if found else witness.repeat)
            if found is not None and (found.verdict.error or 0.0) >= self.floor:
                if self.guard.rival and self.guard.rival.sight(found.witness):
                    continue
                self.best = found
                return True
        return False

    def _excuse_compiling(self, call: Call, seconds: float) -> None:
        # An array with one row or column is in both C and Fortran order, and so has a type of its own.
        form = (*call.values, *call.forms.items(), 1 in call.shape)
        excused = 0.0 if form in self.forms else min(seconds, self.grace)
        self.forms.add(form)
        self.deadline, self.grace = self.deadline + excused, self.grace - excused

    def sight(self, witness: Witness) -> Sighting | None:
        bench = self.bench
        if self.isolated:
            bench.subject.restart()
        elif len(witness.case) > 1:
            # An unrelated call displaces what the last candidate left in a cache of one entry.
            for call in bench.scope.case(CaseId(bench.scope.families[0].name, 0, 0)):
                bench.call(call)
        return bench.sight(witness, bench.brief_timeout() / 4 if witness.symptom.text == "timeout" else None)

    def _candidates(self, moves: Pass) -> Iterator[Case]:
        problem, case = self.bench.scope.problem, self.best.witness.case
        for model in {call.shape: call for call in reversed(case)}.values():
            for move in moves(problem.signature, model):
                moved = tuple(_storable(move(call)) if call.shape == model.shape else call for call in case)
                yield moved
                if problem.retuned and all(map(problem.poses, moved)):
                    yield tuple(map(problem.retuned, case, moved))
