"""A whole check: open the subject, replay the baseline, run the plan, compare, diagnose and report."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sparsecheck.checking import statuses
from sparsecheck.checking.advice import passing_options
from sparsecheck.checking.baselines import drift
from sparsecheck.checking.baselines import file as baseline_file
from sparsecheck.checking.baselines.changes import Changes, changes_since
from sparsecheck.checking.baselines.file import Baseline
from sparsecheck.checking.baselines.replaying import Replayed, replay_entries
from sparsecheck.checking.baselines.updating import updated
from sparsecheck.checking.bench import Bench, describe
from sparsecheck.checking.campaign import Campaign
from sparsecheck.checking.investigation import Finding, investigate, show_give_ups, written_up
from sparsecheck.checking.plan import Plan, default_size, in_turn
from sparsecheck.checking.scope import CaseId, scope_for
from sparsecheck.checking.settings import Settings
from sparsecheck.checking.sufficiency import by_family, gives_up_often, is_starved
from sparsecheck.checking.trials import Trial, forget
from sparsecheck.core.results import Result
from sparsecheck.problems.registry import kind_of
from sparsecheck.reporting.report import Report
from sparsecheck.runner import Run, Runner, open_runner
from sparsecheck.subjects import Target


def run_check(target: Target, run: Run, settings: Settings) -> Report:
    """With one job the subject stays open for the next call, until `close_shared_subjects`."""
    with open_runner(run) as runner:
        try:
            check = Inspection(runner, target, run, settings)
        except KeyboardInterrupt:
            return Report("check", (), seed=run.seed, interrupted=True)
        try:
            return check.report()
        finally:
            forget(check.bench)


class Inspection:
    """One subject under one plan. Its families may be run one at a time, and none is run twice."""

    def __init__(self, runner: Runner, target: Target, run: Run, settings: Settings) -> None:
        deadline = time.time() + (settings.budget or math.inf)
        self._runner, self._run, self._settings = runner, run, settings
        kind, self._about = describe(
            runner, target, kind_of(target, settings.kind), guess=settings.kind is None
        )
        scope = scope_for(kind, self._about, settings)
        self.bench = Bench(target, scope, settings.tol)
        self._old = settings.baseline and baseline_file.load(
            settings.baseline, scope.problem, missing_ok=settings.update_baseline
        )
        self._replayed = replay_entries(runner, self.bench, self._old) if self._old else Replayed()
        # The recorded cases of a known hang would each be waited out, only to say what its witness has said.
        hanging = set() if settings.update_baseline else self._replayed.hanging_cases
        plan = Plan(scope, run, settings.calls)
        plan.cases = [case for case in plan.cases + self._recorded_cases() if case not in hanging]
        self._campaign = Campaign(
            *(runner, run, (self.bench,), plan, deadline),
            is_limited=bool(settings.limit),
            has_baseline=settings.baseline is not None,
            known_faults=("timeout", "crash")
            if settings.update_baseline
            else {
                entry.witness.symptom.text.partition(":")[0]
                for entry in (self._old.entries if self._old else ())
            },
        )

    def _recorded_cases(self) -> list[CaseId]:
        """Only on the baseline's own cases can a second fault be told from a known one."""
        old, scope = self._old, self.bench.scope
        if not (old and old.entries) or old.seed == self._run.seed or self._settings.limit:
            return []
        sizes = default_size(scope, "quick" if self._run.effort == "quick" else "normal")
        counts = {
            name: min(old.families[name].reached, size)
            for name, size in sizes.items()
            if name in old.families
        }
        return in_turn(scope, old.seed, counts)

    def alone(self, family: str) -> Report | None:
        """The report on one family, if it passes whatever the others show."""
        if self._settings.limit or self._settings.only or self._replayed.changed:
            return None
        self._campaign.advance([family])
        own = self._campaign.trials(family=family)
        trials = {family: own} if own else {}
        changes = self._changes(trials)
        if (
            self._campaign.cut
            or any(failure not in changes.known for trial in own for failure in trial.failures)
            or ((gives_up_often(own) or is_starved(own)) and family not in changes.giving_up)
            or any(map(drift.leans_worse, changes.pairings.values()))
        ):
            return None
        changes.fixed = [entry for entry in changes.fixed if entry.witness.family == family]
        standing = statuses.Standing(self.bench.scope, trials, {}, changes=changes)
        results = statuses.results(standing, [self.bench.scope.problem.family[family]])
        return self._report(results, self._baseline_notes(changes, recorded=False))

    def report(self) -> Report:
        campaign, scope = self._campaign, self.bench.scope
        campaign.advance(scope.problem.family)
        trials = by_family(everything := campaign.trials())
        changes = self._changes(trials)
        findings = investigate(self._runner, self.bench, self._about, everything, changes.known)
        seen = {failure.symptom for trial in everything for failure in trial.failures}
        changed = [
            each for each in self._replayed.changed if each.exhibit.sighting.witness.symptom not in seen
        ]
        findings += [written_up(self.bench, self._about, cause) for cause in changed]
        refusal = self._record(trials, changes, findings) if self._settings.update_baseline else None
        standing = statuses.standing_of(campaign, self._settings, changes, findings, recorded=refusal == "")
        results = statuses.results(standing, scope.problem.families)
        cells = {result.id for result in results}  # a witness may come from a family that no longer exists
        results += [
            Result(f.cell, "failed", 1, "", (f.counterexample,))
            for f in findings
            if f.cell not in cells and refusal != ""
        ]
        results += [Result("baseline", "undecided", 0, f"not recorded, because {refusal}")] if refusal else []
        notes = [
            *self._about.notes,
            *campaign.notes(),
            *self._baseline_notes(changes, recorded=refusal == ""),
        ]
        if campaign.is_complete and refusal is None and not changes.regressions:
            notes += self._advice(findings, standing)
        sections = [drift.summary(changes.pairings.values(), ("baseline", "now"))] if changes.pairings else []
        sections += [] if findings else show_give_ups(self._runner, self.bench, self._about, everything)
        return replace(self._report(results, notes), sections=tuple(sections))

    def _changes(self, trials: Mapping[str, Sequence[Trial]]) -> Changes:
        if not self._old:
            return Changes()
        changes = changes_since(self._old, self.bench, trials, self._replayed.passing)
        return replace(changes, hanging=self._replayed.hanging)

    def _record(
        self, trials: Mapping[str, Sequence[Trial]], changes: Changes, findings: Sequence[Finding]
    ) -> str:
        """Save the baseline, or say why not."""
        assert self._settings.baseline
        if self._runner.interrupted or not self._campaign.is_complete:
            return "the run is incomplete"
        if not any(trial.outcome for own in trials.values() for trial in own):
            return "the solver never answered"
        old, scope = self._old or Baseline(self._run.seed, (), {}), self.bench.scope
        new = updated(old, scope, self._run.seed, trials, changes.fixed, (each.cause for each in findings))
        baseline_file.save(self._settings.baseline, scope.problem, new)
        return ""

    def _advice(self, findings: Sequence[Finding], standing: statuses.Standing) -> list[str]:
        starved = [doubt.without for doubt in standing.doubts.values()]
        if not all(starved) or not (options := passing_options(self.bench.scope, findings, starved)):
            return []
        # A plan of calls fills the gaps that `--without` leaves with untried cases.
        return [f"{'These cases pass' if self._settings.calls else 'The solver passes'} with: {options}"]

    def _baseline_notes(self, changes: Changes, *, recorded: bool) -> list[str]:
        advice = "" if recorded else " Run with --update-baseline to drop it."
        notes = [
            f"Fixed since the baseline: {entry.name} ({entry.reason or entry.witness.symptom.text}).{advice}"
            for entry in changes.fixed
        ]
        if recorded:
            notes.append(f"Recorded the baseline in {self._settings.baseline}.")
        elif changes.stale and self._old and self._old.entries:
            notes.append(
                "The baseline recorded other cases, so a rare new fault may pass as a known one. "
                "Run with --update-baseline."
            )
        return notes

    def _report(self, results: Sequence[Result], notes: Sequence[str]) -> Report:
        return Report(
            "check",
            tuple(results),
            subject=self._about.label,
            seed=self._run.seed,
            settings=statuses.settings_record(self.bench, self._run, self._settings),
            versions=self._about.versions,
            notes=tuple(notes),
            interrupted=self._runner.interrupted,
        )
