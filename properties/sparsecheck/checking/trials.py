"""Make the calls of some cases, and record how each was judged. This runs in any process."""

import math
import re
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sparsecheck.checking.bench import Bench
from sparsecheck.checking.conduct import judge_call
from sparsecheck.checking.scope import CaseId
from sparsecheck.checking.slowness import is_merely_slow
from sparsecheck.checking.witnesses import Symptom, Witness
from sparsecheck.core.calls import Case, Reply
from sparsecheck.core.results import LawDetails
from sparsecheck.core.verdict import HELD, Outcome, Verdict
from sparsecheck.errors import InputError
from sparsecheck.problems.problem import Problem

# The first few failures of each symptom in a family are tried again, to see whether the fault is steady.
RETRIED_FAILURES, RETRIES = 3, 3
HISTORY = 100  # cases that are remembered, for a failure that depends on what an earlier call left behind
# A right answer to a larger call is not kept, and a wrong one is not searched for incidental features.
MODEST_ENTRIES = 5000
DEMANDING_SECONDS = 4.0  # for a call of a demanding family
_OUT_OF_MEMORY = re.compile("memory|alloc|SIGKILL", re.IGNORECASE)


@dataclass(frozen=True)
class Failure:
    """Where a symptom showed. The calls are not kept, since their id makes them again."""

    symptom: Symptom
    case: CaseId
    position: int  # of the call in its case
    size: int
    shape: tuple[int, ...]  # of the call
    features: frozenset[str]  # of the call, the incidental ones too
    reply: Reply = field(compare=False)
    error: float | None
    erratic: bool  # the same calls did not fail in the same way again
    history: tuple[CaseId, ...] = field(compare=False)  # the cases that the process ran before


@dataclass(frozen=True, eq=False)
class Trial:
    """One call, and how it was judged."""

    case: CaseId
    position: int
    shape: tuple[int, ...]
    reply: Reply
    outcomes: Mapping[str, Outcome]  # by law
    outcome: Outcome | None  # under the main law, if the answer was valid
    error: float | None  # likewise, and only in the precision that the family is about
    has_zeros: bool = False  # whether the answer has an exact zero, where answers are meant to be sparse
    is_trivial: bool = False  # whether the answer is right, but took no solving
    switches: frozenset[str] = frozenset()  # the call's keywords and its first array's forms, as features
    failures: tuple[Failure, ...] = ()
    warned: tuple[Failure, ...] = ()  # a give-up that is excused but worth showing


def trial_of(
    problem: Problem, which: CaseId, calls: Case, reply: Reply, verdicts: Mapping[str, Verdict]
) -> Trial:
    """For the last of `calls`, without its failures."""
    call = calls[-1]
    main, family = verdicts.get(problem.main_law), problem.family.get(which.family)
    # Errors in single precision would drown the others, so each family measures one precision.
    measured = (call.roundoff > 1e-10) == bool(family and "float32" in family.needs)
    return Trial(
        *(which, len(calls) - 1, call.shape),
        reply if call.size <= MODEST_ENTRIES else replace(reply, value=None),
        {law: verdict.outcome for law, verdict in verdicts.items()},
        main.outcome if main else None,
        main.error if main and (main.outcome == "broken" or (main.outcome == "held" and measured)) else None,
        has_zeros=bool(main and problem.signature.outputs[0].sparse and not np.all(reply.value)),
        is_trivial=bool(main and main.outcome == "held" and problem.takes_no_solving(call, reply.value)),
        switches=problem.switches_of(call),
    )


def counted(trials: Iterable[Trial], law: str) -> Counter[Outcome]:
    return Counter(trial.outcomes[law] for trial in trials if law in trial.outcomes)


def law_details(trials: Sequence[Trial], law: str, family: str, *, is_main: bool) -> tuple[int, LawDetails]:
    """How many of the calls were judged under this law, and how."""
    counts = counted(trials, law)
    worst = max((trial.error for trial in trials if is_main and trial.error is not None), default=None)
    details = LawDetails(law, family, counts["broken"], counts["gave-up"], counts["undecided"], worst)
    return counts.total() - counts["undecided"], details


@dataclass(frozen=True)
class Block:
    """Cases for one process. Each bench gets every case, and they take turns to go first."""

    benches: tuple[Bench, ...]
    cases: Sequence[CaseId]
    deadline: float = math.inf  # on the clock of `time.time`


@dataclass
class BlockReport:
    """What a block gave. It ends early at its deadline, and after a hang or a crash."""

    cases: Sequence[CaseId]
    trials: list[list[Trial]]  # for each bench
    done: int = 0  # cases
    empty: int = 0  # of those, the ones that were out of scope
    seconds: float = 0.0
    load_error: str = ""  # why a subject whose process had ended could not be started again
    interrupted: bool = False


@dataclass
class _Memory:
    """What one subject has done in this process."""

    has_hung: bool = False
    slowest: float = 0.0  # among the calls that returned
    history: deque[CaseId] = field(default_factory=lambda: deque(maxlen=HISTORY))
    erratic: dict[tuple[Symptom, str], list[bool]] = field(default_factory=lambda: defaultdict(list))


_MEMORIES: dict[str, _Memory] = defaultdict(_Memory)


def forget(bench: Bench) -> None:
    _MEMORIES.pop(bench.target.token, None)


def run_block(block: Block) -> BlockReport:
    batch, began = BlockReport(block.cases, [[] for _ in block.benches]), time.monotonic()
    for which in block.cases:
        if time.time() > block.deadline:
            break
        case, made = block.benches[0].scope.case(which), []
        try:
            for side, bench in list(enumerate(block.benches))[:: 1 if which.number % 2 else -1]:
                for trial in _run_case(bench, which, case):
                    batch.trials[side].append(trial)
                    made.append(trial)
        except InputError as error:
            batch.load_error = str(error)
            break
        except KeyboardInterrupt:  # only in the user's own process: the others ignore Ctrl-C
            batch.interrupted = True
            break
        batch.done += 1
        batch.empty += not case
        if any(trial.reply.fault in ("timeout", "crash") for trial in made):
            break
    batch.seconds = time.monotonic() - began
    return batch


def _run_case(bench: Bench, which: CaseId, case: Case) -> list[Trial]:
    problem, memory = bench.scope.problem, _MEMORIES[bench.target.token]
    family, judged = problem.family[which.family], []
    for position, call in enumerate(case):
        # After one hang, the others are not waited out in full.
        timeout = bench.brief_timeout(memory.slowest) if memory.has_hung else None
        reply = bench.call(call, bench.target.timeout or DEMANDING_SECONDS if family.demanding else timeout)
        if family.demanding and (reply.fault == "timeout" or _OUT_OF_MEMORY.search(reply.error)):
            return []
        if reply.fault == "timeout" and is_merely_slow(bench, call, reply.seconds):
            gave_up = Reply(gave_up=True, seconds=reply.seconds)
            judged.append((case[: position + 1], gave_up, {problem.main_law: Verdict("gave-up")}))
            break
        judged.append(
            (case[: position + 1], reply, judge_call(problem, call, reply, bench.tol, easy=family.easy))
        )
        memory.has_hung |= reply.fault == "timeout"
        if reply.fault in ("timeout", "crash"):
            break
        memory.slowest = max(memory.slowest, 0.0 if family.demanding else reply.seconds)
    trials = []
    for calls, reply, verdicts in judged:
        trial = trial_of(problem, which, calls, reply, verdicts)
        for law, verdict in verdicts.items():
            if verdict.symptom:
                witness = Witness(calls, Symptom(law, verdict.symptom), which.family, bench.tol, family.easy)
                failure = _failure(bench, which, witness, reply, verdict, memory)
                if verdict.outcome == "broken":
                    trial = replace(trial, failures=(*trial.failures, failure))
                else:
                    trial = replace(trial, warned=(failure,))
        trials.append(trial)
    memory.history.append(which)
    return trials


def _failure(
    bench: Bench, which: CaseId, witness: Witness, reply: Reply, verdict: Verdict, memory: _Memory
) -> Failure:
    last = witness.case[-1]
    return Failure(
        *(witness.symptom, which, len(witness.case) - 1, sum(call.size for call in witness.case), last.shape),
        features=bench.scope.problem.features_of([last], incidental=last.size <= MODEST_ENTRIES),
        reply=reply,
        error=verdict.error,
        erratic=verdict.outcome == "broken" and _is_erratic(bench, witness, reply, verdict, memory),
        history=tuple(memory.history),
    )


def _is_erratic(bench: Bench, witness: Witness, reply: Reply, verdict: Verdict, memory: _Memory) -> bool:
    if witness.symptom.ends_the_process:
        return False
    tried = memory.erratic[witness.symptom, witness.family]
    if len(tried) >= RETRIED_FAILURES:
        return 2 * sum(tried) > len(tried)

    def differs() -> bool:
        *_, again = map(bench.call, witness.case)
        if _content(again) == _content(reply):  # the same reply would get the same verdict
            return False
        law, problem = witness.symptom.law, bench.scope.problem
        other = judge_call(problem, witness.case[-1], again, bench.tol, easy=witness.easy).get(law, HELD)
        return other.symptom != verdict.symptom or not math.isclose(
            other.error or 0, verdict.error or 0, rel_tol=0.1
        )

    try:
        tried.append(any(differs() for _ in range(RETRIES)))
    except InputError:  # the subject ended and cannot be loaded again, which the next case will report
        return True
    return tried[-1]


def _content(reply: Reply) -> tuple[object, ...]:
    arrays = [np.asarray(part).tolist() for part in (reply.value, *reply.others.values())]
    return arrays, reply.gap, reply.error, reply.gave_up, reply.changed_inputs, reply.changed_earlier
