"""Make calls and judge them. Campaigns, shrinking, replay and baselines all go through here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sparsecheck.checking.kinds.kind import Kind
from sparsecheck.checking.scope import Scope
from sparsecheck.families.calls import Call, Case
from sparsecheck.laws.conduct import ANSWERS_UNCHANGED, VALID_ANSWER, judge_conduct
from sparsecheck.laws.verdict import Verdict
from sparsecheck.subjects import Reply, Subject, Target, shared_subject

# Once a subject is known to hang, this is long enough to tell that it is doing so again.
BRIEF_TIMEOUT = 2.0


def judge_call(kind: Kind, call: Call, reply: Reply, tol: float, *, easy: bool = False) -> dict[str, Verdict]:
    """The verdict of each law that applies to this reply."""
    verdicts = judge_conduct(call, reply, kind.answer_shape(call))
    if verdicts[VALID_ANSWER].outcome == "held":
        verdicts.update(kind.judge(call, reply, tol, easy))
    return verdicts


@dataclass(frozen=True)
class Symptom:
    """The identity of a failure, whatever the input."""

    law: str
    text: str

    def __str__(self) -> str:
        return f"{self.law}: {self.text}"

    @property
    def ends_the_process(self) -> bool:
        return self.text.partition(":")[0] in ("crash", "timeout")


@dataclass(frozen=True, eq=False)
class Witness:
    """Calls of which the last shows a symptom."""

    case: Case
    symptom: Symptom
    family: str
    tol: float
    easy: bool = False
    repeat: int = 1  # how many times to make the calls before concluding that they pass

    @property
    def is_steady(self) -> bool:
        return self.repeat == 1 and len(self.case) == 1


@dataclass(frozen=True, eq=False)
class Sighting:
    """A witness with the reply and the verdict that it got."""

    witness: Witness
    reply: Reply
    verdict: Verdict


@dataclass(frozen=True)
class Bench:
    """A subject and what it is held to. It travels to other processes, each of which opens the subject."""

    target: Target
    scope: Scope
    tol: float

    @property
    def subject(self) -> Subject:
        return shared_subject(self.target)

    @property
    def can_restart(self) -> bool:
        return self.target.function is None

    @property
    def brief_timeout(self) -> float:
        return min(BRIEF_TIMEOUT, self.target.timeout or BRIEF_TIMEOUT)

    def call(self, call: Call, timeout: float | None = None) -> Reply:
        return self.subject.call(call.arguments(), reuse=call.reuse, timeout=timeout)

    def attempts(
        self, witness: Witness, timeout: float | None = None
    ) -> Iterator[tuple[Reply, Mapping[str, Verdict]]]:
        """The last call's reply and verdicts, for each of the witness's repeats."""
        *earlier, last = witness.case
        for attempt in range(witness.repeat):
            for call in earlier:
                self.call(call, timeout)
            reply = self.call(last, timeout)
            verdicts = judge_call(self.scope.kind, last, reply, witness.tol, easy=witness.easy)
            if reply.changed_earlier > attempt * len(witness.case) + len(earlier):
                # That answer came before these calls, so they alone do not show it.
                del verdicts[ANSWERS_UNCHANGED]
            yield reply, verdicts

    def sight(self, witness: Witness, timeout: float | None = None) -> Sighting | None:
        """Make the calls, and return the evidence if the symptom shows."""
        for reply, verdicts in self.attempts(witness, timeout):
            verdict = verdicts.get(witness.symptom.law)
            if verdict is not None and verdict.symptom == witness.symptom.text:
                return Sighting(witness, reply, verdict)
        return None
