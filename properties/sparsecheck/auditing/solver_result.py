"""The solver's own result in an audit, kept apart from every claim's."""

from collections.abc import Sequence

from sparsecheck.auditing.answers import MIN_CERTIFIED, Answers
from sparsecheck.reporting.results import Result
from sparsecheck.subjects import Subject


def solver_result(subject: Subject, fared: Sequence[Answers]) -> Result:
    asked, certified, gave_up = (
        sum(getattr(answers, count) for answers in fared) for count in ("asked", "certified", "gave_up")
    )
    figures = {"certified": certified, "gave_up": gave_up}
    wrong = [answers.wrong for answers in fared if answers.wrong]
    if wrong:
        message = f"{subject.about.label} is a wrong solver; this refutes no claim"
        return Result("solver", "failed", asked, message, figures={"outcome": "wrong-solver", **figures})
    message = (
        f"{certified} of {asked} answers were certified optimal"
        + f", and it gave up on {gave_up}" * bool(gave_up)
    )
    enough = certified >= max(1, MIN_CERTIFIED * asked)
    figures = {"outcome": "held" if enough else "undecided", **figures}
    return Result("solver", "passed" if enough else "undecided", asked, message, figures=figures)
