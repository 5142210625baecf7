"""A ruling as text for people, and as a record that replays."""

from collections.abc import Sequence

from sparsecheck.auditing.cases import encode, float_fields, show
from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.core.results import THIS_FILE, Counterexample
from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.claim import Condition, statement_of
from sparsespec.vocabulary.simulation import FALSE_ALARM_NOTE

_WORDS = {Truth.FAILS: "FALSE", Truth.UNKNOWN: "undecided", Truth.TIED: "tied", Truth.HOLDS: "holds"}

EVIDENCE_NOTES = {
    "numerical": "The verdict is numerical: floats or other code had a part, so a failure counts only by a "
    "margin that their noise cannot explain.",
    "simulated": "The verdict is simulated: a failure counts only if fresh random numbers repeat it. "
    + FALSE_ALARM_NOTE.replace("A simulated bound", "A bound from with_probability or in_expectation"),
}


def explain(judge: Judge, ruling: Ruling) -> str:
    """The case, then each premise and conclusion with its two sides."""
    outcomes = {**ruling.premises, **ruling.conclusions}
    lines = [
        f"{role:<10} {_WORDS[outcome.truth]:<5}  {statement_of(condition)}{_sides(outcome)}"
        for role, conditions in (("premise", judge.claim.premises), ("conclusion", judge.claim.conclusions))
        for condition in conditions
        if (outcome := outcomes.get(condition.__name__)) is not None
    ]
    return "\n".join([show(ruling.case), "", *lines])


def _sides(outcome: Comparison) -> str:
    if outcome.small is None or outcome.large is None:
        return ""
    if outcome.truth is Truth.FAILS and not outcome.size and outcome.ratio:
        return f"   (both below 1e-308, in the ratio {outcome.ratio:.10g})"
    relation = "=" if outcome.small == outcome.large else "<" if outcome.small < outcome.large else ">"
    return f"   ({outcome.small:.10g} {relation} {outcome.large:.10g})"


def refutation(judge: Judge, ruling: Ruling, headline: str, arguments: Sequence[str]) -> Counterexample:
    constants = ", ".join(f"{name} = {value}" for name, value in judge.claim.constants.items())
    text = (f"with {constants}\n" if constants else "") + explain(judge, ruling)
    text += "".join(f"\ndropped           {statement_of(premise)}" for premise in judge.dropped)
    if ruling.evidence != "exact":
        headline, text = f"{headline}, {ruling.evidence}", f"{text}\n\n{EVIDENCE_NOTES[ruling.evidence]}"
    elif float_fields(ruling.case) and all(ruling.conclusions[name].is_narrow for name in ruling.broken):
        text += "\n\nIt fails by a hair. Is a premise missing, or one met only up to rounding?"
    return _counterexample(judge, ruling, None, headline, text, arguments)


def defect(
    judge: Judge, ruling: Ruling, check: Condition, how: str, arguments: Sequence[str]
) -> Counterexample:
    text = f"{show(ruling.case)}\n\n{statement_of(check)}\n  {how}"
    return _counterexample(judge, ruling, check, f"{check.__name__} fails", text, arguments)


def _counterexample(
    judge: Judge,
    ruling: Ruling,
    check: Condition | None,
    headline: str,
    text: str,
    arguments: Sequence[str],
) -> Counterexample:
    record = {
        "about": "claim",
        "claim": judge.claim.id,
        "constants": {name: str(value) for name, value in judge.claim.constants.items()},
        **({"check": check.__name__} if check else {"false": ruling.broken}),
        **({"dropped": [premise.__name__ for premise in judge.dropped]} if judge.dropped else {}),
        "case": encode(ruling.case),
    }
    name = judge.claim.id + ("-implementation" if check else "")
    return Counterexample(
        name, headline, text, record, replay=("replay", judge.claim.id, THIS_FILE, *arguments)
    )
