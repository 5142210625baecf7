"""Hunt for a counterexample: among generated cases, then searched ones, then known constructions."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import target
from numpy.random import Generator

from sparsecheck.auditing.answers import Answers, solved_cases
from sparsecheck.auditing.assertions import defect_in, run_test
from sparsecheck.auditing.blame import blaming, is_beyond_floats
from sparsecheck.auditing.case_log import CaseLog, LoggedCase, Origin
from sparsecheck.auditing.cases import NotFinite, as_case, fingerprint, show, size
from sparsecheck.auditing.generation import Enough, generate
from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.auditing.property import SEARCH
from sparsecheck.checking.bench import Bench
from sparsecheck.core.time_limits import OutOfTime, time_limit
from sparsecheck.errors import InputError
from sparsecheck.runner import Effort
from sparsecheck.search import Quest, extremes
from sparsecheck.search.alterations import Alterations
from sparsecheck.search.evaluator import entry_count
from sparsespec.claim import Case, Condition

EFFORT_SCALE: dict[Effort, float] = {"quick": 0.2, "normal": 1, "deep": 10}

# Generation gives up after this many draws for each non-trivial case that is required.
_DRAWS_PER_CASE = 25

# Conclusions are evaluated outside the premises, to learn which are needed, until this many cases were.
_MOST_OUTSIDE = 300

# With this many non-trivial cases drawn, the rest may be variations, each this many changes from the last.
_FEWEST_TO_VARY = 20
_CHANGES = 2

# The share of its search that a claim gets at its stated constants, if its extreme cases are constructed.
_WHERE_KNOWN = 0.25

# Hypothesis has no limit of its own on shrinking. A case counts once more for each 400 numbers in it.
_SHRINK_CALLS = 1500

# CPU seconds, at normal effort, after which a slow claim's stage of search or shrinking is cut short.
_STAGE_SECONDS = 15
# CPU seconds that Hypothesis's `target` may take to bring its next case.
_PATIENCE = 2


@dataclass(frozen=True)
class Defect:
    """A check of the implementation that failed."""

    check: Condition
    trial: LoggedCase
    how: str


class Hunt:
    """The cases that one claim has met at one setting of its constants, and what they showed."""

    def __init__(
        self,
        judge: Judge,
        rng: Generator,
        effort: Effort,
        *,
        bench: Bench | None = None,
        timeout: float | None = None,
        inquiry: bool = False,
    ) -> None:
        """`bench` is the solver whose answers are judged too. `timeout` limits one case.

        An `inquiry` into another constant, or into a dropped premise, leaves the implementation alone.
        """
        self.judge, self.effort, self.bench = judge, effort, bench
        self._rng, self._timeout = rng, timeout
        self._inquiry = inquiry or bool(judge.dropped)
        self._scale = EFFORT_SCALE[effort]
        self.log, self.answers = CaseLog(judge), Answers()
        self.required = max(1, round(judge.property.required * min(1, self._scale)))
        self.defect: Defect | None = None
        self.exhausted = False  # the strategy has no more cases
        self.hung = ""  # the case that ran out of time
        self.searched: dict[str, int] = {}  # by conclusion, the cases that guided search tried
        self.cut_short = False
        self.varied = 0  # the non-trivial cases that are variations of generated ones

    def again(self, judge: Judge, rng: Generator) -> "Hunt":
        """A hunt like this one at other constants, of the claim alone."""
        return Hunt(judge, rng, self.effort, timeout=self._timeout, inquiry=True)

    def run(self, *, constructions: bool, leads: Iterable[Case] = ()) -> None:
        """`leads` are tried first. They refuted the claim at other constants."""
        with suppress(OutOfTime):  # `hung` has the case.
            for case in leads:
                self._offer(case)
            if not self.log.refutation:
                self._generate()
                self._vary()
            if self.judge.property.search and not self.log.refutation:
                as_stated = not (self.judge.changes or self._inquiry)
                known = as_stated and constructions and self.judge.property.sharp
                self._search(self._scale * (_WHERE_KNOWN if known else 1))
            for case in self._constructions() if constructions else ():
                self._try(case, "constructed")

    def _generate(self) -> None:
        wanted = max(1, round(self.judge.property.required * self._scale))
        for _ in range(3):  # A run ends at a defect, or with a strategy that seems to have no more cases.
            before = self.log.drawn
            ended = self._draw(_DRAWS_PER_CASE * wanted, lambda: self.log.nontrivial >= wanted, "generated")
            self.exhausted = ended and self.log.drawn == before
            if self.log.refutation or self.log.nontrivial >= wanted or self.exhausted:
                return
            if self.log.drawn - before > wanted * 2:
                return

    def _vary(self) -> None:
        """Make up the required number from variations, if the strategy seldom meets the premises."""
        log = self.log
        if log.refutation or self.exhausted or not self.judge.property.search:
            return
        if not _FEWEST_TO_VARY <= log.nontrivial < self.required:
            return
        lines = list(log.counted)
        alterations = Alterations(self.judge.claim, [case for case, _ in log.admitted], frozenset())
        for turn in range(_DRAWS_PER_CASE * self.required):
            if log.refutation or log.nontrivial >= self.required:
                return
            case: Case | None = lines[turn % len(lines)]
            for _ in range(_CHANGES):
                case = case and alterations.altered(case, self._rng)
            ruling = case and self.judge.attempt(case, inside_only=True)
            if ruling and ruling.applies and ruling.decided and log.is_new(fingerprint(ruling.case)):
                before = log.nontrivial
                log.add(LoggedCase(ruling, "searched", counts=True))
                if log.nontrivial > before:
                    lines[turn % len(lines)], self.varied = ruling.case, self.varied + 1

    def _search(self, scale: float) -> None:
        """First with Hypothesis's own `target`, within the strategy, and then on the numbers themselves."""
        # A property may keep its routine audit short, but a question about it deserves a whole search.
        least = SEARCH if self._inquiry else 0
        evaluations = max(1, round(max(self.judge.property.search, least) * scale))
        # An evolution takes a thousand evaluations, which a shortened search cannot pay for.
        persist = evaluations >= SEARCH and not self._inquiry
        seconds = _STAGE_SECONDS * max(1, self._scale)
        deadline = time.process_time() + seconds
        if not self.exhausted:
            self.cut_short |= not self._draw(evaluations, lambda: time.process_time() > deadline, "searched")
        outside = [case for _, case in self.log.near_misses.values()]
        for conclusion in self.judge.claim.conclusions:
            if self.log.refutation or not self.log.admitted:
                return
            quest = Quest(
                self.judge.claim,
                conclusion,
                derive=self.judge.complete if self.judge.property.derive else None,
                dropped=self.judge.dropped,
                refutes=self._refutes,
            )
            name, seed = conclusion.__name__, int(self._rng.integers(2**32))
            cases = [(case, outcomes.get(name)) for case, outcomes in self.log.admitted]
            # A changed case costs a fraction of a drawn one.
            found = extremes(
                quest,
                cases,
                seed=seed,
                evaluations=8 * evaluations,
                seconds=seconds,
                persist=persist,
                outside=outside,
            )
            self.searched[name], self.cut_short = found.evaluations, self.cut_short or found.cut_short
            self.log.ranges.merge(found.ranges)
            for case in found.cases:
                self._offer(case)

    def _refutes(self, case: Case) -> bool:
        ruling = self.judge.attempt(case)
        return ruling is not None and ruling.refutes

    def _offer(self, case: Case) -> None:
        """Log a case that the strategy did not make, unless the claim's code cannot handle it."""
        if (ruling := self.judge.attempt(case)) and self.log.is_new(fingerprint(ruling.case)):
            self.log.add(LoggedCase(ruling, "searched"))

    def _constructions(self) -> list[Case]:
        property, constants = self.judge.property, self.judge.constants
        with blaming(f"{self.judge.label}, in a construction", property.constructions):
            built = [*(property.constructions(constants) if property.constructions else ())]
            built += [sharp.witness(constants) for sharp in property.sharp]
            witnesses = [each.case() for each in property.necessity if each.premise in self.judge.dropped]
            return list(map(as_case, [*built, *filter(None, witnesses)]))

    def _draw(self, examples: int, done: Callable[[], bool], stage: Origin) -> bool:
        """One run of Hypothesis, which shrinks the first failure. Whether it ended by itself."""
        shrinking: _SmallestFailure | None = None

        def fails(drawn: Any) -> bool:
            nonlocal shrinking
            try:
                case = self.judge.complete(drawn)
            except NotFinite:
                return False
            if shrinking:
                return shrinking.fails(case)
            defect = self.defect
            ruling = self._try(case, "generated", counts=stage == "generated")
            if ruling and ruling.refutes:
                shrinking = _SmallestFailure(self.judge, ruling, lambda each: each.refutes)
            elif ruling and self.defect and not defect:
                shrinking = _SmallestFailure(self.judge, ruling, self.fails_alike)
            elif self.log.refutation or done():
                raise Enough
            elif ruling and ruling.applies and stage == "searched":
                aim(ruling)
            return shrinking is not None

        with blaming(f"{self.judge.label}, while generating cases", self.judge.property.cases):
            strategy = self.judge.property.strategy(self.judge.constants)
            seed, patience = int(self._rng.integers(2**32)), _PATIENCE if stage == "searched" else None
            ended = generate(strategy, fails, seed=seed, examples=examples, patience=patience)
        if shrinking is not None:
            small = shrinking.last if ended else shrinking.smallest
            if self.log.refutation and small.refutes:
                self.log.refutation = replace(self.log.refutation, shrunk=small)
            elif self.defect:
                self.defect = replace(self.defect, trial=replace(self.defect.trial, shrunk=small))
        return ended or shrinking is not None or self.log.refutation is not None

    def fails_alike(self, ruling: Ruling) -> bool:
        """Whether the implementation fails on this case as it did on the first."""
        assert self.defect
        return defect_in(self.judge, ruling, self.defect.check).split(":")[0] == self.defect.how.split(":")[0]

    def _try(self, case: Case, origin: Origin, *, counts: bool = True) -> Ruling | None:
        """Judge and log a case. Only one that `counts` is evidence, and is given to the implementation."""
        if not self.log.is_new(fingerprint(case)):
            return None
        try:
            with time_limit(self._timeout):
                enough_outside = origin == "generated" and self.log.outside >= _MOST_OUTSIDE
                trial = LoggedCase(self.judge.ruling(case, inside_only=enough_outside), origin, counts)
                before = self.log.nontrivial
                self.log.add(trial)
                if counts and trial.ruling.applies and not self._inquiry:
                    self._check_implementation(trial, solve=self.log.nontrivial > before)
        except OutOfTime:
            self.hung = show(case)
            raise
        except InputError as error:
            if not is_beyond_floats(error, case):
                raise InputError(f"{error}\n\nThe case was\n{show(case)}") from error
            self.log.add_error(f"{error}\n\nThe case was\n{show(case)}")
            return None
        return trial.ruling

    def _check_implementation(self, trial: LoggedCase, *, solve: bool) -> None:
        variants: list[Ruling] = []
        # Only generated cases: the extreme ones are too ill-conditioned to be a fair test of a solver.
        if self.bench and solve and trial.origin == "generated":
            with blaming(f"{self.judge.label}, while solving a case"):
                variants += map(self.judge.ruling, solved_cases(trial.ruling, self.bench, self.answers))
        if self.defect is None and (test := self.judge.property.test):
            how, asserted = run_test(self.judge, trial.ruling)
            variants += asserted
            self.defect = Defect(test, trial, how) if how else None
        for check in self.judge.property.implementation:
            if self.defect is None and (how := defect_in(self.judge, trial.ruling, check)):
                self.defect = Defect(check, trial, how)
        for variant in variants:
            self.log.add(LoggedCase(variant, trial.origin, counts=False))


def aim(ruling: Ruling) -> None:
    """Tell Hypothesis how near each conclusion came to failing."""
    for name, outcome in ruling.conclusions.items():
        if outcome.ratio is not None and math.isfinite(outcome.ratio):
            target(outcome.ratio, label=name)


class _SmallestFailure:
    """Answers Hypothesis while it shrinks, and keeps the result in case it has to be stopped."""

    def __init__(self, judge: Judge, first: Ruling, is_failure: Callable[[Ruling], bool]) -> None:
        self._judge, self._is_failure = judge, is_failure
        self.last = self.smallest = first
        self._calls, self._deadline = 0.0, time.process_time() + _STAGE_SECONDS

    def fails(self, case: Case) -> bool:
        self._calls += 1 + entry_count(case) / 400
        if self._calls > _SHRINK_CALLS or time.process_time() > self._deadline:
            raise Enough
        ruling = self._judge.attempt(case, complete=False)
        if ruling is None or not self._is_failure(ruling):
            return False
        self.last, self.smallest = ruling, min(ruling, self.smallest, key=lambda each: size(each.case))
        return True
