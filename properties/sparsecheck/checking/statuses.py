"""Turn what was found into one result for each law and family. A pass has to be earned."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sparsecheck.checking.baselines.changes import Changes
from sparsecheck.checking.bench import Bench
from sparsecheck.checking.campaign import Campaign
from sparsecheck.checking.conduct import laws_of
from sparsecheck.checking.investigation import Finding
from sparsecheck.checking.plan import default_size
from sparsecheck.checking.scope import CheckScope
from sparsecheck.checking.settings import Settings
from sparsecheck.checking.sufficiency import Doubt, by_family, doubts, is_starved
from sparsecheck.checking.trials import Trial, law_details
from sparsecheck.core.results import Result, Status
from sparsecheck.core.storage import Record
from sparsecheck.problems.family import Family
from sparsecheck.runner import Run

MOST_UNDECIDED = 0.1  # of a family's calls


@dataclass(frozen=True)
class Standing:
    """Everything that decides the statuses."""

    scope: CheckScope
    trials: Mapping[str, Sequence[Trial]]  # by family
    doubts: Mapping[str, Doubt]
    findings: Sequence[Finding] = ()
    changes: Changes = field(default_factory=Changes)
    recorded: bool = False  # whether the run has just become the baseline
    unfinished: Collection[str] = ()  # families with cases that did not run
    cut: str = ""  # why they did not, unless the user's budget ran out
    limit: str = ""  # the option by which the user limited the run


def standing_of(
    campaign: Campaign,
    settings: Settings,
    changes: Changes,
    findings: Sequence[Finding],
    *,
    recorded: bool = False,
) -> Standing:
    scope, trials = campaign.benches[-1].scope, by_family(campaign.trials())
    planned = sum(default_size(scope, campaign.run.effort).values())
    unfinished = {case.family for case in campaign.plan.cases if case not in campaign.done}
    short = doubts(scope.problem, trials, changes.giving_up, planned)
    return Standing(
        scope, trials, short, findings, changes, recorded, unfinished, campaign.cut, settings.limit
    )


def settings_record(bench: Bench, run: Run, settings: Settings) -> Record:
    """What a report says of the options that affect its results."""
    scope = bench.scope
    chosen = {"only": sorted(scope.only), "calls": settings.calls, "budget": settings.budget}
    record = {
        "kind": scope.problem.name,
        "tol": bench.tol,
        "effort": run.effort,
        "without": sorted(scope.excluded),
    }
    return record | {name: value for name, value in chosen.items() if value}


def results(standing: Standing, families: Sequence[Family]) -> list[Result]:
    problem = standing.scope.problem
    homes = {failure: each for each in standing.findings for failure in each.cause.failures}
    applied = {law for trials in standing.trials.values() for trial in trials for law in trial.outcomes}
    applied |= {finding.cell.partition("/")[0] for finding in standing.findings}
    idle = set(problem.laws.names[1:]) - applied  # such as `true-gap`, for a solver that reports none
    made = []
    for family in families:
        trials = standing.trials.get(family.name, ())
        for law in (law for law in laws_of(problem) if law not in idle):
            judged, details = law_details(trials, law, family.name, is_main=law == problem.main_law)
            result = Result(f"{law}/{family.name}", "passed", judged, law=details)
            failures = [each for trial in trials for each in trial.failures if each.symptom.law == law]
            new = [homes[failure] for failure in failures if failure in homes]
            shown = tuple(each.counterexample for each in standing.findings if each.cell == result.id)
            drift = standing.changes.regressions.get(family.name) if law == problem.main_law else None
            status: Status = "known" if standing.recorded else "failed"
            if shown:
                message = f"{len(new)} of {judged} cases fail" if new else "a known failure has changed"
            elif new or drift:
                message = f"same cause as {new[0].cell}" if new else str(drift)
            elif known := [standing.changes.known[each] for each in failures] or standing.changes.unrun(
                result.id
            ):
                status, message = "known", known[0].excuse
            else:
                status, message = _without_failures(standing, law, family, judged, details.undecided)
            figures = {"cause": new[0].cell} if new and not shown else {}
            made.append(
                replace(result, status=status, message=message, counterexamples=shown, figures=figures)
            )
    return made


def _without_failures(
    standing: Standing, law: str, family: Family, judged: int, undecided: int
) -> tuple[Status, str]:
    trials = standing.trials.get(family.name, ())
    if why := standing.scope.why_skipped(family):
        return "skipped", why
    if law == standing.scope.problem.main_law:
        if standing.cut and family.name in standing.unfinished:
            return "undecided", "the run was cut short"
        if is_starved(trials) and (standing.recorded or family.name in standing.changes.giving_up):
            return "known", "next to no answer was proved right, as before"
        if family.name in standing.doubts:
            return "known" if standing.recorded else "undecided", standing.doubts[family.name].why
        if is_starved(trials):
            return "skipped", "no answer was proved right, of too few to tell"
    if undecided > max(MOST_UNDECIDED * (judged + undecided), 1):
        return "undecided", f"neither bound decided {undecided} cases"
    if judged:
        return "passed", ""
    if trials:
        return "skipped", "no answer of the solver's came under this law"
    if family.demanding and not (standing.limit or standing.cut):
        return "skipped", "the solver ran out of time or memory on these, which is no failure"
    if standing.limit or standing.cut:
        return "skipped", f"not reached within {standing.limit}" if standing.limit else "not reached"
    return "skipped", "every case has a feature that is left out"
