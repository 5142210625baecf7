"""Sort the failures that share a symptom by cause, with one small exhibit for each.

Shrinking strips a failure of the features that it does not need. Those that remain are its triggers, and any
other failure that has them all is put down to the same cause.
"""

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sparsecheck.checking.bench import Bench, Sighting
from sparsecheck.checking.explaining import Answers, explanation
from sparsecheck.checking.reproduction import Exhibit, afresh, as_seen, reproduce
from sparsecheck.checking.shrinking import Guard, shrink
from sparsecheck.checking.trials import Failure, Trial
from sparsecheck.subjects import About

MOST_CAUSES = 5  # for one symptom
MOST_REPEATED = 3  # failures in a row that shrink to a cause already found
DIAGNOSIS_SECONDS = 30.0  # after which no further failure is shrunk
USUALLY = 0.5  # among families that fail at least this often, the plainest is shrunk first
SMALL_ENOUGH = 40  # entries: among such cases, the one with the fewest features is shrunk
EXPLAINED_SAMPLE = 24
LOOSEST = 1e-2  # the largest tol at which a solver is called merely loose
LOOSE_SPACING = 100  # calls for each failure, beyond which a solver is not called that
LOOSE_FAMILIES = 5  # the fewest over which the failures of a loose solver are spread


@dataclass(frozen=True)
class Inquiry:
    """The failures that share a symptom, and what else is known of the run."""

    bench: Bench
    about: About
    failures: Sequence[Failure]
    calls: Mapping[str, int]  # how many were made in each family
    right: Sequence[Trial] = ()  # some that were proved right, with their answers
    known: Sequence[frozenset[str]] = ()  # the triggers of the baseline's faults with this symptom
    guard: Guard = field(default_factory=Guard)

    def spacing(self, failures: Sequence[Failure]) -> int:
        """How many calls there were for each of these failures."""
        return math.ceil(sum(self.calls.values()) / len(failures))


@dataclass(eq=False)
class Cause:
    exhibit: Exhibit
    triggers: frozenset[str]
    failures: list[Failure] = field(default_factory=list)
    explanation: str = ""
    passing_tol: float | None = None  # if the failures are merely loose, a tol at which they all pass

    @property
    def is_steady(self) -> bool:
        return bool(self.exhibit.reproduced) and self.exhibit.sighting.witness.is_steady


def by_promise(failures: Sequence[Failure], calls: Mapping[str, int]) -> list[Failure]:
    """First the family that fails most often, which is the one aimed at the fault; in it, the smallest."""
    if failures[0].symptom.ends_the_process:
        # The run stopped early, so rates mean nothing, and each step of shrinking is slow.
        return sorted(failures, key=lambda failure: (failure.position, failure.size))
    counts = Counter(failure.case.family for failure in failures)
    order = {family: place for place, family in enumerate(calls)}
    opening = Counter(failure.case.family for failure in failures if failure.position == 0)

    def rank(failure: Failure) -> tuple[object, ...]:
        family = failure.case.family
        # Where the first call of a case hardly ever fails, its failures are leftovers of the case before.
        misleading = (failure.position == 0) != (5 * opening[family] >= counts[family])
        faint = failure.error is not None and failure.error < 1e-6
        bulk = failure.size // SMALL_ENOUGH, len(failure.features), failure.size
        return -min(counts[family] / calls[family], USUALLY), order[family], misleading, faint, bulk

    return sorted(failures, key=rank)


def unexamined(inquiry: Inquiry) -> list[Cause]:
    """One cause for them all, with no further call of the subject."""
    seen = as_seen(inquiry.bench, min(inquiry.failures, key=lambda failure: failure.size))
    return [Cause(Exhibit(seen, seen.witness.case[-1].shape, None), frozenset(), list(inquiry.failures))]


def diagnose(inquiry: Inquiry) -> list[Cause]:
    failures, known = inquiry.failures, inquiry.known
    # A failure that also sets off a known fault would shrink to that one.
    clean = [
        each for each in failures if not any(triggers <= each.features for triggers in known if triggers)
    ]
    if not (clean and all(known)):
        # Features cannot keep the two apart, so shrinking keeps all that the new failures have in common.
        shape = tuple(map(min, zip(*(failure.shape for failure in failures), strict=False)))
        inquiry = replace(
            inquiry, guard=replace(inquiry.guard, features=_shared(inquiry, failures), shape=shape)
        )
    causes = _causes(inquiry, by_promise(clean or failures, inquiry.calls))
    placed = {failure for cause in causes for failure in cause.failures}
    for failure in failures:
        if failure not in placed:
            nearest = min(
                causes, key=lambda c: (c.passing_tol is not None, len(c.triggers - failure.features))
            )
            nearest.failures.append(failure)
    return causes


def _shared(inquiry: Inquiry, failures: Sequence[Failure]) -> frozenset[str]:
    """The telling features that all these failures have."""
    telling = frozenset(each.name for each in inquiry.bench.scope.problem.all_features if not each.incidental)
    return telling.intersection(*(failure.features for failure in failures))


def _causes(inquiry: Inquiry, remaining: list[Failure]) -> list[Cause]:
    """Stops when shrinking finds nothing new, and may leave failures without a cause."""
    deadline = time.monotonic() + DIAGNOSIS_SECONDS
    if words := _explanation(inquiry, remaining):
        return [replace(_one_cause(inquiry, remaining), explanation=words)]
    loose = []
    slight = [each for each in remaining if each.error is not None and 1.1 * each.error < LOOSEST]
    if tol := _passing_tol(inquiry, slight, len(remaining)):
        loose = [
            replace(_one_cause(inquiry, slight), explanation=_loose_words(inquiry, tol), passing_tol=tol)
        ]
        remaining = [each for each in remaining if each.error is None or 1.1 * each.error >= LOOSEST]
    causes: list[Cause] = []
    repeated, turn, suspects = 0, False, _suspect_families(inquiry)
    while remaining and len(causes) < MOST_CAUSES and repeated < MOST_REPEATED:
        # Every second turn goes to an option, whose own fault a commoner one would otherwise hide.
        suspect = next((each for each in remaining if each.case.family in suspects), None) if turn else None
        first, turn = suspect or remaining[0], not turn
        cause = _cause_of(inquiry, first, causes)
        repeated = repeated + (not suspect) if cause in causes else 0
        causes += [] if cause in causes else [cause]
        cause.failures += [each for each in remaining if goes_with(each, first, cause.triggers)]
        remaining = [each for each in remaining if not goes_with(each, first, cause.triggers)]
        if time.monotonic() > deadline or first.symptom.text == "timeout":
            break
    for cause in causes if len(causes) + len(loose) > 1 else ():
        cause.explanation = _explanation(inquiry, cause.failures)
    return causes + loose


def _suspect_families(inquiry: Inquiry) -> set[str]:
    """Those about a keyword that fail repeatedly, and far more often than the run as a whole."""
    problem, counts = inquiry.bench.scope.problem, Counter(each.case.family for each in inquiry.failures)
    keywords = {each.name for each in problem.all_features if each.keyword}
    return {
        name
        for name, count in counts.items()
        if keywords.intersection(problem.family[name].needs)
        and count >= max(2, 1.5 * inquiry.calls[name] / inquiry.spacing(inquiry.failures))
    }


def _one_cause(inquiry: Inquiry, failures: list[Failure]) -> Cause:
    """For failures that are known to belong together. The plainest makes the best start."""
    first = min(failures, key=lambda each: (each.erratic, each.position, len(each.features), each.size))
    return Cause(_cause_of(inquiry, first, []).exhibit, _shared(inquiry, failures), failures)


def goes_with(failure: Failure, first: Failure, triggers: frozenset[str]) -> bool:
    """Whether a failure is put down to the same cause as `first`, which shrank to these triggers."""
    if failure.erratic or first.erratic:
        return failure.erratic == first.erratic
    return failure.case.family == first.case.family or bool(triggers and triggers <= failure.features)


def _cause_of(inquiry: Inquiry, failure: Failure, causes: Sequence[Cause]) -> Cause:
    """One of `causes` if this failure turns out to be like it, or else a new one."""
    bench = inquiry.bench
    seen, features_of = as_seen(bench, failure), bench.scope.problem.features_of

    def identity(sighting: Sighting) -> object:
        """A short axis that has a fault of its own tells causes apart, as a feature does."""
        case = sighting.witness.case
        return features_of(case), inquiry.guard.avoided.intersection(enumerate(case[-1].shape))

    steady = {identity(cause.exhibit.sighting): cause for cause in causes if cause.is_steady}
    unsteady = [cause for cause in causes if not cause.is_steady]
    if failure.symptom.text == "timeout":  # confirming a hang would take as long again
        small = shrink(bench, seen, inquiry.guard)
        return Cause(Exhibit(small, failure.shape, True), features_of(small.witness.case))
    if failure.position == 0 and not failure.erratic:
        small = shrink(bench, seen, inquiry.guard)
        if identity(small) in steady:
            return steady[identity(small)]
        # A new process is slow to start, so only a new cause gets one.
        if confirmed := afresh(bench, small.witness):
            return Cause(Exhibit(confirmed, failure.shape, True), features_of(small.witness.case))
    if reproduced := [cause for cause in unsteady if cause.exhibit.reproduced]:
        return reproduced[0]
    cause = Cause(reproduce(bench, failure, seen, inquiry.spacing(inquiry.failures)), frozenset())
    if cause.is_steady:
        cause.triggers = features_of(cause.exhibit.sighting.witness.case)
        return steady.get(identity(cause.exhibit.sighting), cause)
    if unsteady and cause.exhibit.reproduced:
        unsteady[0].exhibit = cause.exhibit
    return unsteady[0] if unsteady else cause


def _explanation(inquiry: Inquiry, failures: Sequence[Failure]) -> str:
    """A mistake that fits these failures, and right answers to calls with the features that they share."""
    scope = inquiry.bench.scope
    if failures[0].symptom.law != scope.problem.main_law:
        return ""
    modest = [failure for failure in failures if "large" not in failure.features]
    sample = modest[:: math.ceil(len(modest) / EXPLAINED_SAMPLE) or 1]
    wrong = [(scope.case(failure.case)[failure.position], failure.reply) for failure in sample]
    if not explanation(scope.problem, wrong, (), inquiry.bench.tol):
        return ""
    shared = _shared(inquiry, failures)
    right = _right_answers(inquiry, shared)
    if shared and len(right) < EXPLAINED_SAMPLE and len(failures) < EXPLAINED_SAMPLE:
        right = _right_answers(inquiry, frozenset())  # so few failures may share a feature by chance
    return explanation(scope.problem, wrong, right, inquiry.bench.tol)


def _right_answers(inquiry: Inquiry, features: frozenset[str]) -> Answers:
    scope, found = inquiry.bench.scope, []
    tests = [each.holds for each in scope.problem.all_features if each.name in features]
    for trial in inquiry.right:
        call = scope.case(trial.case)[trial.position]
        if all(holds(call) for holds in tests):
            found.append((call, trial.reply))
        if len(found) == EXPLAINED_SAMPLE:
            break
    return found


def _passing_tol(inquiry: Inquiry, slight: Sequence[Failure], out_of: int) -> float | None:
    """Small errors that are common and widespread are a tolerance. Rare ones are a fault of their own."""
    bench = inquiry.bench
    families = {failure.case.family for failure in slight}
    if len(slight) < 0.9 * out_of or slight[0].symptom.law != bench.scope.problem.main_law:
        return None
    if inquiry.spacing(slight) > LOOSE_SPACING or len(families) < min(LOOSE_FAMILIES, len(inquiry.calls)):
        return None
    if _shared(inquiry, slight) - bench.scope.universal_features():  # a feature, and not the tolerance
        return None
    worst = sorted(slight, key=lambda failure: -(failure.error or 0.0))[:EXPLAINED_SAMPLE]
    # An error is a lower bound, so the worst answers are judged again at the tolerance that is to be named.
    least = math.ceil(math.log10(max(worst[0].error or 0.0, bench.tol, 1e-16) * 1.01))
    for tol in (float(f"1e{power}") for power in range(least, round(math.log10(LOOSEST)) + 1)):
        if all(as_seen(replace(bench, tol=tol), each).verdict.outcome == "held" for each in worst):
            return tol
    return None


def _loose_words(inquiry: Inquiry, tol: float) -> str:
    words = f"Merely loose: these answers all pass at --tol {tol:.0e}.".replace("e-0", "e-")
    own = [
        f"{name}={value:g}" for name, value in inquiry.about.tolerances.items() if value > inquiry.bench.tol
    ]
    return f"{words} The estimator's own {', '.join(own)} is looser than ours." if own else words
