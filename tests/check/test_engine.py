"""Whole runs: statuses, budgets, grouping, shrinking and explanations."""

import itertools
import time
import warnings

import numpy as np
import pytest

from sparsecheck import InputError, check_solver
from sparsecheck.checking.bench import Bench
from sparsecheck.checking.scope import CaseId, CheckScope
from sparsecheck.checking.trials import Block, forget, run_block
from sparsecheck.core.calls import Reply
from sparsecheck.subjects import Target
from tests.check.support import calls_of, check_on, counterexamples, problem, statuses
from tests.solvers import FAULTY
from tests.solvers.parts import best, floats, tau_max

BROAD = ("gaussian", "correlated", "one-signed", "late-entry", "square", "mostly-zeros")


def test_a_correct_solver_passes_every_family_of_every_law():
    report = check_solver(lambda X, y, tau: best(X, y, tau), effort="quick")
    assert report.ok
    assert report.cases > 1200
    assert statuses(report)["optimal/ties"] == "passed"
    assert statuses(report)["optimal/sparse"] == statuses(report)["optimal/weights"] == "skipped"


def two_faults(X, y, tau):
    scores = np.sort(np.abs(np.asarray(y, float) @ X))
    tied = len(scores) > 1 and scores[-1] == scores[-2]
    return np.zeros(X.shape[1]) if tied or tau < 1e-9 else best(X, y, tau)


def test_two_faults_with_one_symptom_get_a_small_counterexample_each():
    report = check_on(two_faults, "ties", "small-scale", "small-integers", "gaussian", "duplicate-columns")
    calls = [calls_of(found)[0] for found in counterexamples(report)]
    assert len(calls) <= 4
    assert {call["tau"] < 1e-9 for call in calls} == {True, False}
    assert max(max(call.shape) for call in calls) <= 2


def _standardised(X, y, tau):
    X, y = floats(X, y)
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return best(X / spread, y, tau) / spread


def _non_negative(X, y, tau):
    from scipy.optimize import nnls

    X, y = floats(X, y)
    return nnls(X, y - np.linalg.lstsq(X.T, np.full(X.shape[1], len(y) * tau))[0])[0]


@pytest.mark.parametrize(
    ("solve", "words", "families"),
    [
        (lambda X, y, tau: best(X, y, 2 * tau), "optimal for 2τ.", BROAD),
        (lambda X, y, tau: best(X, y, 0.999 * tau), "optimal for 0.999τ.", BROAD),
        (lambda X, y, tau: best(X, y, tau / len(y)), "optimal for τ/n.", BROAD),
        (lambda X, y, tau: best(X, y, tau * len(y)), "optimal for nτ.", ("small-tau", "full-support")),
        (
            lambda X, y, tau: best(X, y, tau, fit_intercept=True),
            "an intercept that was fitted and dropped",
            BROAD,
        ),
        (_standardised, "for standardised data", BROAD),
        (_non_negative, "non-negative", ("gaussian", "orthogonal")),
        (
            lambda X, y, tau: 0.995 * best(X, y, tau),
            "Merely loose: these answers all pass at --tol 1e-4",
            BROAD,
        ),
    ],
)
def test_one_explanation_fits_all_the_answers(solve, words, families):
    (found,) = counterexamples(check_on(solve, *families, effort="quick"))
    assert words in " ".join(found.evidence.split())
    assert max(calls_of(found)[0].shape) <= 3


def test_no_explanation_is_invented():
    report = check_on(FAULTY["strong_rule_without_recheck"], "late-entry")
    assert counterexamples(report)
    assert "examined" not in str(report)


def test_shrinking_keeps_the_symptom_and_stays_in_scope():
    def solve(X, y, tau):
        if X.shape[1] < 3:
            raise ValueError("too few columns")
        return best(X, y, 2 * tau)

    report = check_on(solve, "gaussian", effort="quick", without="one-row,one-column")
    shapes = {found.record["law"]: calls_of(found)[0].shape for found in counterexamples(report)}
    assert shapes["valid-answer"] == (2, 2)
    assert shapes["optimal"][1] == 3


def test_a_rare_fault_is_reported_with_the_repeats_that_it_takes():
    calls = itertools.count(1)
    report = check_on(lambda X, y, tau: best(X, y, tau) + (next(calls) % 70 == 0), "gaussian", "orthogonal")
    (found,) = counterexamples(report)
    assert found.record["repeat"] >= 70
    assert "does not always fail" in found.evidence


def test_a_fault_that_never_recurs_is_still_reported(monkeypatch):
    monkeypatch.setattr("sparsecheck.checking.reproduction.MOST_REPEATS", 50)
    calls = itertools.count()
    report = check_on(lambda X, y, tau: best(X, y, tau) + (next(calls) == 9), "gaussian", effort="quick")
    (found,) = counterexamples(report)
    assert report.exit_code == 1
    assert "did not happen again" in found.evidence
    assert "better" in found.evidence


def test_giving_up_on_most_cases_is_no_pass():
    def solve(X, y, tau):
        warnings.warn("did not converge", stacklevel=1)
        return np.zeros(X.shape[1])

    assert check_on(solve, "slow-convergence", effort="quick").exit_code == 3
    assert statuses(check_on(solve, "gaussian", effort="quick"))["optimal/gaussian"] == "failed"


def test_a_warned_wrong_answer_is_shown_and_does_not_fail():
    def solve(X, y, tau, start=None):
        if start is not None and start.any() and tau >= tau_max(X, y) > 0:
            return {"coef": start, "converged": False}
        return best(X, y, tau)

    report = check_on(solve, "warm-start", "gaussian", "one-row", "one-column")
    assert report.ok
    assert not counterexamples(report)
    assert "start = [" in report.sections[0].preformatted


def test_a_hang_ends_the_run(monkeypatch):
    monkeypatch.setattr("sparsecheck.subjects.clock.FIRST_CALL_SECONDS", 0.0)
    monkeypatch.setattr("sparsecheck.checking.shrinking.SHRINK_CALLS", 2)

    def solve(X, y, tau):
        time.sleep(0 if X.any(axis=0).all() else 60)
        return np.zeros(X.shape[1])

    report = check_on(solve, "zero-columns", timeout=0.1)
    assert [found.record["symptom"] for found in counterexamples(report)] == ["timeout"]
    assert "hangs" in report.notes[0]


@pytest.mark.parametrize(
    ("at_half", "timeout", "is_slow"), [(2.5, None, True), (0.01, None, False), (2.5, 20, False)]
)
def test_a_large_call_that_is_slow_is_told_from_a_hang(monkeypatch, at_half, timeout, is_slow):
    def reply(self, call, timeout=None):
        if call.shape[1] > 500:
            return Reply(fault="timeout", error="gave no answer", seconds=20.0)
        return Reply(value=np.zeros(call.shape[1]), seconds=at_half)

    monkeypatch.setattr(Bench, "call", reply)
    bench = Bench(Target(function=best, timeout=timeout), CheckScope("lasso"), 1e-8)
    wide = problem(np.ones((2, 1000)), [1, 2], 0.5)
    monkeypatch.setattr(CheckScope, "case", lambda self, which: (wide,))
    ((trial,),) = run_block(Block((bench,), [CaseId("wide", 0, 0)])).trials
    forget(bench)
    assert (trial.outcome == "gave-up", not trial.failures) == (is_slow, is_slow)


def test_an_interrupted_run_keeps_what_it_found():
    calls = itertools.count()

    def solve(X, y, tau):
        if next(calls) == 60:
            raise KeyboardInterrupt
        return best(X, y, 2 * tau)

    report = check_on(solve, "gaussian", "orthogonal")
    assert report.interrupted
    assert statuses(report)["optimal/gaussian"] == "failed"
    assert statuses(report)["optimal/orthogonal"] == "failed"
    assert counterexamples(report)


def test_one_family_alone_has_the_cases_of_a_full_run():
    both, alone = (check_on(two_faults, "ties", *others, seed=3) for others in (["gaussian"], []))
    assert (
        len(
            {
                result.law
                for report in (both, alone)
                for result in report.results
                if result.id == "optimal/ties"
            }
        )
        == 1
    )


def test_the_report_does_not_depend_on_the_number_of_jobs():
    one, two = (check_on(two_faults, "ties", "small-scale", "gaussian", jobs=jobs, seed=1) for jobs in (1, 2))
    assert one.exit_code == 1
    assert one.results == two.results


@pytest.mark.parametrize(
    "options", [{"tol": -1}, {"tol": float("nan")}, {"tol": 1}, {"update_baseline": True}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        check_solver(two_faults, **options)


def test_a_solver_that_is_far_wrong_on_most_cases_is_not_run_to_the_end():
    report = check_solver(lambda z, tau: z, kind="soft-threshold")
    assert report.exit_code == 1
    assert report.cases < 700
    assert "far wrong" in report.notes[0]
