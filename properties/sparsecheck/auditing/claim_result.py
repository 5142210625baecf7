"""Audit one claim from start to finish, and say which of the outcomes it has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from sparsecheck.auditing import evidence
from sparsecheck.auditing.answers import Answers
from sparsecheck.auditing.assertions import defect_in
from sparsecheck.auditing.best_constant import bracket_best
from sparsecheck.auditing.blame import blaming, is_from_sparsefit
from sparsecheck.auditing.case_log import LoggedCase
from sparsecheck.auditing.declarations import Declarations
from sparsecheck.auditing.hunting import Hunt
from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.auditing.property import Property
from sparsecheck.auditing.rates import contradicts, too_wide
from sparsecheck.auditing.shortfalls import caveats, shortfall
from sparsecheck.auditing.shrinking import Fails, shrink
from sparsecheck.checking.bench import Bench
from sparsecheck.core.results import ClaimDetails, Counterexample, Rate, Result, Status
from sparsecheck.errors import InputError
from sparsecheck.runner import Effort
from sparsecheck.search.evaluator import entry_count

Finding = Literal["held", "refuted", "wrong-implementation", "wrong-remark", "undecided"]

_STATUSES: dict[Finding, Status] = {"held": "passed", "undecided": "undecided"}

_ORIGINS = {
    "generated": "generated",
    "searched": "found by search",
    "constructed": "built from a known construction",
}


@dataclass(frozen=True)
class Brief:
    """How one claim is to be audited."""

    seed: int = 0
    effort: Effort = "normal"
    changes: Mapping[str, str] = field(default_factory=dict)
    constructions: bool = True
    replay_arguments: tuple[str, ...] = ()
    bench: Bench | None = None
    best: str | None = None
    dropped: tuple[str, ...] = ()
    timeout: float | None = None


def examine(property: Property, brief: Brief) -> tuple[Result, Answers]:
    judge = Judge(property, brief.changes, brief.dropped)
    # Seeded by the id, so that a claim's cases do not depend on which others run.
    for_cases, rng = np.random.default_rng([brief.seed, *judge.claim.id.encode()]).spawn(2)
    hunt = Hunt(judge, for_cases, brief.effort, bench=brief.bench, timeout=brief.timeout)
    try:
        hunt.run(constructions=brief.constructions)
        return _result(hunt, brief, rng), hunt.answers
    except InputError as error:
        # A user's claim, or a changed constant, may give sparsefit what it rightly refuses.
        ours = any(each.__module__.startswith("sparsespec.") for each in judge.claim.conclusions)
        if judge.changes or not (ours and is_from_sparsefit(error)):
            raise
        message = f"the implementation fails: {str(error).splitlines()[0]}"
        return Result(
            judge.claim.id, "failed", 0, message, figures={"outcome": "wrong-implementation"}
        ), hunt.answers


def _result(hunt: Hunt, brief: Brief, rng: Generator) -> Result:
    judge, log, claim, declarations = hunt.judge, hunt.log, hunt.judge.claim, Declarations(hunt)
    for_remarks, for_rates, for_best = rng.spawn(3)
    whole, simulate = not (judge.dropped or hunt.hung), judge.property.rates
    with blaming(f"{judge.label}, while simulating rates", simulate):
        rates = tuple(simulate(for_rates, judge.constants)) if simulate and whole else ()
    figures: dict[str, Any] = {}
    best = None
    if brief.best in claim.constants and not hunt.hung:
        best = bracket_best(hunt, brief.best or "", for_best, constructions=brief.constructions)
        figures["best"] = {brief.best: best.figures()}
    details = ClaimDetails(
        title=claim.title or claim.id,
        statement=claim.statement,
        nontrivial=log.nontrivial,
        formulas=tuple(claim.formulas),
        conventions=tuple(claim.conventions),
        constants={name: str(value) for name, value in claim.constants.items()},
        premises=declarations.premises(),
        bounds=declarations.bounds(),
        rates=rates,
        remarks=(*declarations.remarks(for_remarks), *declarations.agreement()) if whole else (),
        tried=log.ranges.described(),
        caveats=tuple(caveats(hunt)),
        best=best.sentences() if best else (),
        best_witness=best.shown if best else "",
    )
    finding, message = _finding(hunt, declarations.mistakes, rates)
    kinds = {log.refutation.ruling.evidence} if log.refutation else log.evidence
    figures |= {"generated": log.drawn, "undecided": log.undecided + len(log.errors), "tied": log.tied}
    figures["evidence"] = next((kind for kind in ("simulated", "numerical") if kind in kinds), "exact")
    return Result(
        claim.id,
        _STATUSES.get(finding, "failed"),
        log.judged,
        message,
        _counterexamples(hunt, brief.replay_arguments),
        claim=details,
        figures={"outcome": finding, **figures},
    )


def _finding(hunt: Hunt, mistakes: list[str], rates: tuple[Rate, ...]) -> tuple[Finding, str]:
    if hunt.log.refutation:
        return "refuted", f"{hunt.judge.label} is refuted"
    if hunt.defect:
        return "wrong-implementation", f"the implementation fails {hunt.defect.check.__name__}"
    for rate in filter(contradicts, rates):
        return "wrong-implementation", (
            f"the simulated {rate.quantity} has exponent {rate.exponent:.2f} in {rate.variable}, "
            f"not {rate.expected:g}"
        )
    if mistakes:
        return "wrong-remark", "; ".join(mistakes)
    for rate in filter(too_wide, rates):
        return "undecided", f"too few replicates to fit the exponent of {rate.quantity} in {rate.variable}"
    why = shortfall(hunt)
    return "undecided" if why else "held", why


def _counterexamples(hunt: Hunt, arguments: tuple[str, ...]) -> tuple[Counterexample, ...]:
    judge, found = hunt.judge, []
    if trial := hunt.log.refutation:
        # A proof is not traded for a smaller case that is only numerical.
        first = trial.shrunk or trial.ruling
        small = _shrunk(hunt, trial, lambda each: each.refutes and each.evidence in ("exact", first.evidence))
        before, after = entry_count(trial.ruling.case), entry_count(small.case)
        headline = _ORIGINS[trial.origin] + (f", shrunk from {before} numbers to {after}" * (after < before))
        found.append(evidence.refutation(judge, small, headline, arguments))
    if defect := hunt.defect:
        small = _shrunk(hunt, defect.trial, hunt.fails_alike)
        how = defect_in(judge, small, defect.check)
        found.append(evidence.defect(judge, small, defect.check, how, arguments))
    return tuple(found)


def _shrunk(hunt: Hunt, trial: LoggedCase, fails: Fails) -> Ruling:
    """Hypothesis has lowered the ints of a case that it made. Those of any other are lowered here."""
    start, floors = trial.shrunk or trial.ruling, {}
    for name, value in start.case.items() if trial.origin == "searched" else ():
        seen = [case[name] for case, _ in hunt.log.admitted if type(case.get(name)) is int]
        if type(value) is int and seen and entry_count(start.case) == len(start.case):
            floors[name] = min(seen, key=abs)
    with blaming(f"{hunt.judge.label}, while shrinking"):
        return shrink(hunt.judge, start, fails, floors)
