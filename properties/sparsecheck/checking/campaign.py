"""Hand out a plan's cases to the processes, and decide when to stop early."""

import math
import statistics
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from sparsecheck.checking.bench import Bench
from sparsecheck.checking.causes import LOOSEST
from sparsecheck.checking.plan import SHARES, Plan
from sparsecheck.checking.scope import CaseId
from sparsecheck.checking.trials import Block, BlockReport, Trial, run_block
from sparsecheck.core.display import shape_text
from sparsecheck.runner import Run, Runner

# Without `--calls` or `--budget`, a run at normal effort is cut short, and so undecided, once the solver has
# used this many seconds in all. After a fifth of them, it is also cut if it is far behind.
SOLVER_SECONDS = 900.0
MOST_CRASHES = 12  # each costs a new process
# If this share of the first cases' calls are far wrong, the rest of the plan would only delay the report.
FIRST_LOOK, HOPELESS_SHARE = 600, 0.5
BLOCK_SECONDS = 0.5
MOST_BLOCK_CASES = 200


@dataclass
class Campaign:
    """The cases of a plan that have run so far."""

    runner: Runner
    run: Run
    benches: tuple[Bench, ...]
    plan: Plan
    deadline: float = math.inf  # that of `--budget`
    is_limited: bool = False  # by `--calls` or `--budget`, which replace the default limit
    has_baseline: bool = False  # then a failure may be a known one, and is not announced
    known_faults: Collection[str] = ()  # of "timeout" and "crash": those that do not end the run
    done: set[CaseId] = field(default_factory=set)
    cut: str = ""  # why the run stopped early, unless the user's budget ran out
    _trials: dict[int, list[Trial]] = field(default_factory=dict)
    _seconds: list[float] = field(default_factory=list)  # of each call
    _empty: int = 0  # cases that were out of scope, and have not been replaced
    _crashes: int = 0
    _has_failed: bool = False
    _block_cases: int = 1

    @property
    def is_complete(self) -> bool:
        return len(self.done) == len(self.plan.cases)

    def trials(self, side: int = -1, family: str | None = None) -> list[Trial]:
        """Those of one bench, in the order of the plan."""
        trials = self._trials.get(side % len(self.benches), ())
        chosen = (trial for trial in trials if family in (None, trial.case.family))
        places = {case: place for place, case in enumerate(self.plan.cases)}
        return sorted(chosen, key=lambda trial: places[trial.case])

    def notes(self) -> list[str]:
        if self.is_complete:
            return []
        why = self.cut or "the time that --budget allows ran out"
        return [
            f"Only {len(self.done):,} of the {len(self.plan.cases):,} cases planned were run, because {why}."
        ]

    def advance(self, families: Iterable[str]) -> None:
        """Run what is left of these families."""
        names = set(families)
        cases = [case for case in self.plan.cases if case.family in names]
        if len(cases) == len(self.plan.cases) > 2 * FIRST_LOOK and not self.has_baseline:
            self._run(cases[:FIRST_LOOK])
            self.cut = self.cut or self._why_hopeless(set(cases[:FIRST_LOOK]))
        while cases:
            self._run(cases)
            cases = self.plan.replace(self._empty) if self.is_complete and not self.cut else []
            self._empty = 0

    def _why_hopeless(self, cases: Collection[CaseId]) -> str:
        trials = [trial for trial in self.trials() if trial.case in cases]
        wrong = sum(any(f.error is None or f.error > LOOSEST for f in trial.failures) for trial in trials)
        is_hopeless = len(trials) > FIRST_LOOK / 2 and wrong > HOPELESS_SHARE * len(trials)
        return f"{wrong} of the first {len(trials)} calls were far wrong" if is_hopeless else ""

    def _run(self, cases: Iterable[CaseId]) -> None:
        waiting = deque(case for case in cases if case not in self.done)
        try:
            while waiting and not self.cut and time.time() < self.deadline:
                for batch in self.runner.stream(run_block, self._blocks(waiting)):
                    waiting.extendleft(reversed(batch.cases[batch.done :]))
                    self._take(batch)
                    if batch.interrupted:
                        raise KeyboardInterrupt
                    if self.cut == _HANGS:
                        break  # the other processes may each be waiting out a hang of their own
        except KeyboardInterrupt:
            self.runner.interrupted = True
            self.cut = "the run was interrupted"

    def _blocks(self, waiting: deque[CaseId]) -> Iterator[Block]:
        while waiting and not self.cut and time.time() < self.deadline:
            cases = [waiting.popleft() for _ in range(min(self._block_cases, len(waiting)))]
            yield Block(self.benches, cases, self.deadline)

    def _take(self, batch: BlockReport) -> None:
        self.done.update(batch.cases[: batch.done])
        for side, trials in enumerate(batch.trials):
            self._trials.setdefault(side, []).extend(trials)
        pace = BLOCK_SECONDS * batch.done / max(batch.seconds, 1e-3)
        self._block_cases = max(1, min(int(pace), 2 * self._block_cases, MOST_BLOCK_CASES))
        replies = [trial.reply for trials in batch.trials for trial in trials]
        self._seconds += [reply.seconds / len(self.benches) for reply in replies if reply.fault != "timeout"]
        self._empty += batch.empty
        # In a comparison, a hang or a crash that the old solver shares is known.
        shared = {(trial.case, trial.reply.fault) for trials in batch.trials[:-1] for trial in trials}
        faults = [t.reply.fault for t in batch.trials[-1] if (t.case, t.reply.fault) not in shared]
        faults = [fault for fault in faults if fault not in self.known_faults]
        self._crashes += faults.count("crash")
        self._tell(batch)
        if not (self.cut or self.is_complete):
            self.cut = self._why_stop(batch, hung="timeout" in faults)

    def _tell(self, batch: BlockReport) -> None:
        if self.run.progress:
            self.run.progress(len(self.done), len(self.plan.cases))
        first = next((failure for trial in batch.trials[-1] for failure in trial.failures), None)
        if first and self.run.announce and not (self._has_failed or self.has_baseline):
            self._has_failed = True
            where = f"{first.symptom.law}/{first.case.family}, at {shape_text(first.shape)}"
            self.run.announce(f"First failure: {where}: {first.symptom.text}")

    def _why_stop(self, batch: BlockReport, *, hung: bool) -> str:
        if batch.load_error:
            return f"the solver's process ended, and then: {batch.load_error}"
        if hung or self._crashes >= MOST_CRASHES:
            return _HANGS if hung else f"the solver keeps crashing. {_GO_ON}"
        limit = SOLVER_SECONDS * SHARES[self.run.effort]
        if not self.is_limited and self._is_too_slow(limit):
            return (
                f"the solver would need over {limit:.0f} seconds for all {len(self.plan.cases):,} cases. "
                "Say how many to run with --calls N, or for how long with --budget SECONDS"
            )
        return ""

    def _is_too_slow(self, limit: float) -> bool:
        if (spent := sum(self._seconds)) <= limit / 5:
            return False
        # A solver that compiles itself is slow only at first, so the median call sets the pace.
        pace = statistics.median(self._seconds) * len(self._seconds) / max(len(self.done), 1)
        return spent > limit or spent + pace * (len(self.plan.cases) - len(self.done)) > 1.5 * limit


_GO_ON = "To go on past that, record a baseline or leave out the inputs with --without"
_HANGS = f"the solver hangs. {_GO_ON}"
