"""What the cases have shown so far."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.search.evaluator import entry_count
from sparsecheck.search.nearness import are_measured, distance
from sparsecheck.search.ranges import Ranges
from sparsecheck.search.starts import shapes
from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.claim import Case

Origin = Literal["generated", "searched", "constructed"]

_CANDIDATES = 5


@dataclass(frozen=True)
class LoggedCase:
    ruling: Ruling
    origin: Origin
    # Neighbours of an extreme case, and variants of one that is counted, are no substitute for a spread.
    counts: bool = False
    shrunk: Ruling | None = None  # what Hypothesis made of a failure


class CaseLog:
    """Counts each distinct case once, and keeps those that matter."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._seen: set[bytes] = set()
        self.drawn = 0
        self.held: Counter[str] = Counter()  # by premise, of the cases drawn
        self.judged = 0
        self.outside = 0  # cases that missed a premise
        self.counted: list[Case] = []  # the non-trivial ones
        self.tied = 0  # cases that showed nothing but ties
        self.undecided = 0
        self.suspects: list[Ruling] = []
        self.errors: list[str] = []  # from cases beyond the reach of floats
        self.evidence: set[str] = set()  # the kinds on which the decided cases rested
        self.tested: Counter[str] = Counter()  # by conclusion
        self.ranges = Ranges()
        self.admitted: list[tuple[Case, dict[str, Comparison]]] = []  # with the outcome of each conclusion
        self.closest: dict[str, LoggedCase] = {}  # by conclusion
        self.best: dict[tuple[str, Origin], float] = {}
        self.refutation: LoggedCase | None = None  # the one with the fewest numbers
        self.needed: dict[str, list[Case]] = {}  # by premise: only it fails, and a conclusion seems to
        # Of those, for each premise and shape, the case that misses the premise by least, and by how much.
        self.near_misses: dict[Hashable, tuple[float, Case]] = {}

    @property
    def nontrivial(self) -> int:
        return len(self.counted)

    def is_new(self, case_fingerprint: bytes) -> bool:
        new = case_fingerprint not in self._seen
        self._seen.add(case_fingerprint)
        return new

    def add_error(self, message: str) -> None:
        self.errors.append(message)
        self.drawn += 1

    def add(self, trial: LoggedCase) -> None:
        ruling = trial.ruling
        if trial.counts and trial.origin == "generated":
            self.drawn += 1
            self.held.update(name for name, premise in ruling.premises.items() if premise.holds)
        if not ruling.applies:
            self.outside += 1
            self._note_necessity(ruling)
            return
        outcomes = {name: replace(each, parts=(), branches=()) for name, each in ruling.conclusions.items()}
        self.admitted.append((ruling.case, outcomes))
        if not ruling.decided:
            # A search runs to the edge of what can be decided, which says nothing against the claim.
            self.undecided += trial.counts and ruling.evidence != "simulated"
            self.suspects += [ruling] * (trial.counts and ruling.suspect)
            return
        self.judged += 1
        self.tied += ruling.is_tied
        self.counted += [ruling.case] * (trial.counts and self._judge.nontrivial(ruling))
        self.evidence.add(ruling.evidence)
        self.tested.update(ruling.conclusions.keys())
        self.ranges.add(ruling.case)
        self._compare(trial)

    def _compare(self, trial: LoggedCase) -> None:
        """Keep a decided case that meets the premises, if it is the closest or refutes the claim."""
        ruling = trial.ruling
        if ruling.refutes and (self.refutation is None or _shorter(ruling, self.refutation)):
            self.refutation = trial
        for name in ruling.conclusions:
            if (ratio := ruling.ratio(name)) is not None:
                self.best[name, trial.origin] = max(ratio, self.best.get((name, trial.origin), ratio))
                leader = self.closest.setdefault(name, trial)
                lead = leader.ruling.ratio(name) or 0.0
                if ratio > lead or (ratio == lead and _shorter(ruling, leader)):
                    self.closest[name] = trial

    def _note_necessity(self, ruling: Ruling) -> None:
        unproved = [name for name, premise in ruling.premises.items() if premise.truth is not Truth.HOLDS]
        if len(unproved) == 1 and ruling.premises[unproved[0]].truth is Truth.FAILS and ruling.broken:
            known = [*self.needed.get(unproved[0], ()), ruling.case]
            self.needed[unproved[0]] = sorted(known, key=entry_count)[:_CANDIDATES]
            missed = [leaf for leaf in ruling.premises[unproved[0]].leaves if not leaf.holds]
            if are_measured(missed):
                kind, miss = (unproved[0], shapes(ruling.case)), sum(map(distance, missed))
                if miss < self.near_misses.get(kind, (math.inf,))[0]:
                    self.near_misses[kind] = miss, ruling.case


def _shorter(ruling: Ruling, other: LoggedCase) -> bool:
    return entry_count(ruling.case) < entry_count((other.shrunk or other.ruling).case)
