"""`compare`: run two solvers on the same cases, and say what is significantly worse or better in the new one.

The old solver's trials become a baseline, so the logic is that of baselines. Both solvers are at hand here,
so a difference on one case counts only if it shows again each time that the case is repeated.
"""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sparsecheck.checking import statuses
from sparsecheck.checking.baselines import drift
from sparsecheck.checking.baselines.changes import Changes, changes_since
from sparsecheck.checking.baselines.file import Baseline, Entry
from sparsecheck.checking.baselines.pairing import is_increase
from sparsecheck.checking.baselines.recording import record_family
from sparsecheck.checking.bench import Bench, describe
from sparsecheck.checking.campaign import Campaign
from sparsecheck.checking.investigation import investigate
from sparsecheck.checking.plan import Plan
from sparsecheck.checking.reproduction import as_seen
from sparsecheck.checking.scope import scope_for
from sparsecheck.checking.settings import Settings
from sparsecheck.checking.sufficiency import by_family
from sparsecheck.checking.timing import time_result
from sparsecheck.checking.trials import Failure, Trial, forget
from sparsecheck.checking.witnesses import Symptom
from sparsecheck.core.results import Section
from sparsecheck.errors import InputError
from sparsecheck.problems.registry import kind_of
from sparsecheck.reporting.report import Report
from sparsecheck.runner import Run, Runner, open_runner
from sparsecheck.subjects import About, Target

# Two copies of a random solver tell a case apart this many times in a row with a chance below 4⁻¹².
CONFIRMATIONS = 12
MOST_CANDIDATES = 6  # of one symptom, that are repeated
# What it means for NEW that OLD is significantly worse than it in some way.
_GAINS = {
    drift.MORE_GIVE_UPS: "gives up less often",
    drift.LOST_ACCURACY: "is more accurate",
    drift.LOST_ZEROS: "has more exact zeros",
}


def run_compare(
    old: Target, new: Target, run: Run, settings: Settings, slower: float | None = None
) -> Report:
    if slower is not None and not 1 <= slower < math.inf:
        raise InputError(f"slower must be a factor of 1 or more, not {slower}")
    deadline = time.time() + (settings.budget or math.inf)
    with open_runner(run) as runner:
        kind, new_about = describe(runner, new, kind_of(new, settings.kind), guess=settings.kind is None)
        kind, old_about = describe(runner, old, kind_of(old, kind))
        scope = scope_for(kind, _common(old_about, new_about), settings)
        benches = Bench(old, scope, settings.tol), Bench(new, scope, settings.tol)
        plan = Plan(scope, run, settings.calls)
        campaign = Campaign(
            runner, run, benches, plan, deadline, is_limited=bool(settings.limit), has_baseline=True
        )
        try:
            campaign.advance(scope.problem.family)
            return _report(campaign, settings, (old_about, new_about), slower)
        finally:
            for bench in benches:
                forget(bench)


def _common(old: About, new: About) -> About:
    """What both solvers can be asked."""
    for one, other in ((old, new), (new, old)):
        for name, value in one.fixed.items():
            if name not in other.keywords or other.fixed.get(name, value) != value:
                raise InputError(f"{one.name} takes only {name}={value}, and {other.name} does not take that")
    return replace(
        new,
        keywords=old.keywords & new.keywords,
        required=old.required | new.required,
        supports=old.supports & new.supports,
        limits={**old.limits, **new.limits},
        fixed={**old.fixed, **new.fixed},
    )


def _report(
    campaign: Campaign, settings: Settings, abouts: tuple[About, About], slower: float | None
) -> Report:
    runner, (old, new) = campaign.runner, campaign.benches
    before, after = campaign.trials(0), campaign.trials(1)
    changes = _changes(campaign, (old, before), (new, after))
    findings = investigate(runner, new, abouts[1], after, changes.known, rival=old)
    gains = _changes(campaign, (new, after), (old, before))
    fixed = investigate(runner, old, abouts[0], before, gains.known, rival=new)
    standing = statuses.standing_of(campaign, settings, changes, findings)
    notes = [*dict.fromkeys([*abouts[0].notes, *abouts[1].notes]), *campaign.notes()]
    if lost := sorted(abouts[0].keywords - abouts[1].keywords):
        notes.append(f"Only OLD names {', '.join(lost)}, so the two were not compared on that.")
    gained = " ".join(gains.regressions.values())
    notes += [f"NEW {words}." for loss, words in _GAINS.items() if loss in gained]
    sections = [drift.summary(changes.pairings.values(), ("OLD", "NEW"))]
    for each in fixed:
        found = each.counterexample
        title = f"Fixed in NEW: {each.cell}   {found.headline}"
        sections.append(Section(title, ("OLD gave this answer.",), preformatted=found.evidence))
    return Report(
        "compare",
        (*statuses.results(standing, new.scope.problem.families), time_result(before, after, slower)),
        subject=f"OLD {abouts[0].label}, NEW {abouts[1].label}",
        seed=campaign.run.seed,
        settings={**statuses.settings_record(new, campaign.run, settings), "slower": slower},
        versions={
            f"{name} ({side})": v
            for side, about in zip(("OLD", "NEW"), abouts, strict=True)
            for name, v in about.versions.items()
        },
        notes=tuple(notes),
        sections=tuple(sections),
        interrupted=runner.interrupted,
    )


def _changes(
    campaign: Campaign, first: tuple[Bench, Sequence[Trial]], second: tuple[Bench, Sequence[Trial]]
) -> Changes:
    """How the second solver differs from the first. Its failures that are no worse are `known`."""
    (rival, before), (bench, after) = first, second
    theirs = _by_symptom(before)
    entries = [
        _entry(rival, min(each, key=lambda f: f.size), "shared with the other solver")
        for each in theirs.values()
    ]
    families = {name: record_family(trials) for name, trials in by_family(before).items()}
    changes = changes_since(Baseline(campaign.run.seed, tuple(entries), families), bench, by_family(after))
    suspects = [
        unknown
        for symptom, failures in _by_symptom(after).items()
        if (unknown := [each for each in failures if each not in changes.known])
        and not is_increase(len(failures), len(after), len(theirs.get(symptom, ())), len(before))
    ]
    for failures, confirmed in zip(
        suspects, _confirm_all(campaign.runner, rival, bench, suspects), strict=True
    ):
        if confirmed is False:
            entry = _entry(bench, failures[0], "no worse than in the other solver when repeated")
            changes.known.update(dict.fromkeys(failures, entry))
    return changes


def _by_symptom(trials: Sequence[Trial]) -> Mapping[Symptom, list[Failure]]:
    groups = defaultdict(list)
    for failure in (each for trial in trials for each in trial.failures):
        groups[failure.symptom].append(failure)
    return groups


def _entry(bench: Bench, failure: Failure, source: str) -> Entry:
    return Entry(as_seen(bench, failure).witness, frozenset(), source=source)


def _confirm_all(
    runner: Runner, rival: Bench, bench: Bench, suspects: Sequence[Sequence[Failure]]
) -> list[bool | None]:
    ranked = [
        sorted(each, key=lambda f: (f.erratic, -(f.error or 0.0)))[:MOST_CANDIDATES] for each in suspects
    ]
    return runner.map(_is_confirmed, [(rival, bench, failures) for failures in ranked])


def _is_confirmed(job: tuple[Bench, Bench, Sequence[Failure]]) -> bool:
    """Whether on one of these cases the solver is, every time, over twice as wrong as its rival."""
    rival, bench, failures = job

    def is_always_worse(failure: Failure) -> bool:
        witness, least, most = as_seen(bench, failure).witness, math.inf, 0.0
        for _ in range(1 if failure.symptom.ends_the_process else CONFIRMATIONS):
            ours, theirs = (
                found and (found.verdict.error or 1.0)
                for found in (bench.sight(witness), rival.sight(witness))
            )
            least, most = min(least, ours or 0.0), max(most, theirs or 0.0)
            if least <= 2 * most:
                return False
        return True

    try:
        return any(map(is_always_worse, failures))
    except InputError:  # a solver cannot be loaded again, so the failures stand as they were seen
        return True
