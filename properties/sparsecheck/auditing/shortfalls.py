"""Why a claim that was not refuted has not earned a pass, and what limits one that has."""

from collections.abc import Iterator

from sparsecheck.auditing.answers import MIN_CERTIFIED
from sparsecheck.auditing.evidence import EVIDENCE_NOTES
from sparsecheck.auditing.hunting import Hunt
from sparsecheck.errors import InputError

# More than this share of cases that arithmetic could not decide leaves the claim undecided.
_MAX_UNDECIDED = 0.1
# More than this share on which floats or a solver broke down is a fault in the claim's code.
_MAX_ERRORS = 0.5

# A strategy with too few cases in all can still earn a pass, if it has this many and each was tried.
_FEWEST_IN_ALL = 20

_ADVICE = "keep the numbers exact, or give floats to at_most(a, b)"


def shortfall(hunt: Hunt) -> str:
    """Empty if the cases are enough for a pass."""
    log, claim = hunt.log, hunt.judge.claim
    if hunt.hung:
        return f"a case ran out of time; raise --timeout, or mend the claim's code. It was {_flat(hunt.hung)}"
    if len(log.errors) > _MAX_ERRORS * log.drawn:
        raise InputError(log.errors[0])
    if not log.drawn:
        return "the strategy gave no case with finite numbers"
    if never := [premise.__name__ for premise in claim.premises if not log.held[premise.__name__]]:
        return f"vacuous: the premise `{never[0]}` held on none of {log.drawn} cases"
    if log.suspects:
        first = log.suspects[0]
        reasons = [each.suspicion for each in (*first.conclusions.values(), *first.premises.values())]
        advice = max(reasons) or _ADVICE
        return f"a conclusion is false on {len(log.suspects)} cases, perhaps by rounding: {advice}"
    if log.undecided > _MAX_UNDECIDED * (log.judged + log.undecided):
        return f"rounding left {log.undecided} cases undecided; {_ADVICE}"
    if not log.admitted:
        return f"vacuous: the premises held together on none of {log.drawn} cases"
    if hunt.bench and hunt.answers.oracle_certified < MIN_CERTIFIED * hunt.answers.problems:
        return f"cvxpy's answer was certified on only {hunt.answers.oracle_certified} cases"
    if log.nontrivial < (min(_FEWEST_IN_ALL, hunt.required) if hunt.exhausted else hunt.required):
        ties = f"; {log.tied} were tied, so state an identity with equal(a, b), or {_ADVICE}" * bool(log.tied)
        return f"only {log.nontrivial} distinct non-trivial cases, and {hunt.required} are required{ties}"
    if idle := [
        conclusion.__name__ for conclusion in claim.conclusions if not log.tested[conclusion.__name__]
    ]:
        return f"the conclusion {idle[0]} applied to no case"
    return ""


def caveats(hunt: Hunt) -> Iterator[str]:
    """Each starts with a few words and a colon, and a table shows only those words."""
    log = hunt.log
    if log.refutation:
        return
    for kind in sorted(log.evidence & EVIDENCE_NOTES.keys()):
        yield EVIDENCE_NOTES[kind].removeprefix("The verdict is ").capitalize()
    if log.tied:
        yield f"{log.tied:,} tied: the sides of these cases could not be told apart, and they do not count."
    if log.undecided:
        yield f"{log.undecided:,} undecided: the arithmetic left these cases open."
    if log.errors:
        yield f"{len(log.errors):,} beyond floats: the first was {_flat(log.errors[0])}"
    if hunt.varied:
        yield f"{hunt.varied:,} varied: too few drawn cases counted, so these are variations of them."
    if hunt.exhausted:
        yield "All cases drawn: the strategy gave no more."
    unsearched = [
        each.__name__ for each in hunt.judge.claim.conclusions if not hunt.searched.get(each.__name__)
    ]
    if not hunt.judge.property.search:
        yield "No search: it is turned off, so nothing outside the strategy's range was tried."
    elif unsearched:
        yield f"No search on {', '.join(unsearched)}: no field could vary, so only drawn cases were tried."
    if hunt.cut_short:
        yield "Search cut short: the claim is slow to evaluate. --effort deep allows more time."


def _flat(text: str) -> str:
    return " ".join(text.replace("\n", "; ").split())
