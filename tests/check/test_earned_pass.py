"""The ways to a free pass are closed, and the command, the function and pytest agree."""

import time

import numpy as np
import pytest

from sparsecheck import InputError, check_solver, parametrize_with_checks
from sparsecheck.checking import campaign, plan
from sparsecheck.checking.scope import CheckScope
from sparsecheck.runner import Run
from tests.check.support import calls_of, check_on, counterexamples, statuses
from tests.solvers.parts import best

SOME = ("gaussian", "small-scale", "correlated")


def giving_up(value):
    def solve(X, y, tau):
        if np.abs(X).max() < 0.2 or np.abs(y).max() < 0.2:
            return {"coef": np.full(X.shape[1], value), "converged": False}
        return best(X, y, tau)

    return solve


def pytest_outcomes(solve, **options):
    outcomes = {}
    for each in parametrize_with_checks(solve, **options).args[1]:
        try:
            each.values[0]()
        except (pytest.fail.Exception, pytest.skip.Exception) as error:
            outcomes[each.id] = error
    return {name: str(error) for name, error in outcomes.items() if type(error) is pytest.fail.Exception}


def test_a_warning_does_not_excuse_divergence():
    report = check_on(giving_up(1e6), *SOME, effort="quick")
    assert [found.record["symptom"] for found in counterexamples(report)] == ["diverges"]


def test_a_family_without_proved_answers_is_undecided_until_it_is_left_out_or_recorded(tmp_path):
    solve, options = giving_up(0.0), {"only": SOME, "effort": "quick"}
    report = check_solver(solve, **options)
    assert (report.exit_code, statuses(report)["optimal/small-scale"]) == (3, "undecided")
    assert report.notes[-1] == "The solver passes with: --without small-scale"
    assert check_on(solve, "gaussian", "correlated", effort="quick", without="small-scale").ok
    assert check_solver(solve, **options, baseline=tmp_path, update_baseline=True).ok
    assert statuses(check_solver(solve, **options, baseline=tmp_path))["optimal/small-scale"] == "known"


@pytest.mark.parametrize("options", [{"effort": "quick"}, {"calls": 100, "only": SOME}])
def test_pytest_is_red_where_the_command_is_undecided(options):
    assert "solve-optimal-small-scale" in pytest_outcomes(giving_up(0.0), **options, without="large")


def never_in_float32(X, y, tau):
    return {"coef": np.zeros(X.shape[1]), "converged": False} if X.dtype == np.float32 else best(X, y, tau)


def never_from_a_start(X, y, tau, start=None):
    return best(X, y, tau) if start is None else {"coef": start, "converged": False}


@pytest.mark.parametrize(
    ("solve", "feature"), [(never_in_float32, "float32"), (never_from_a_start, "warm-start")]
)
def test_a_feature_that_is_never_solved_earns_no_pass(solve, feature, tmp_path):
    options = {"only": (feature, "gaussian", "small-integers"), "effort": "quick"}
    report = check_solver(solve, **options)
    assert (report.exit_code, report.notes[-1]) == (3, f"The solver passes with: --without {feature}")
    assert check_solver(solve, **options, baseline=tmp_path, update_baseline=True).ok
    assert check_solver(solve, **options, baseline=tmp_path).ok


def test_pytest_prints_one_fault_once(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    failed = pytest_outcomes(lambda X, y, tau: best(X, y, 2 * tau), only=SOME, effort="quick")
    assert len(failed) == 3
    assert sum("better" in text for text in failed.values()) == 1


def test_a_penalty_off_by_a_hundredth_fails_in_single_precision():
    def solve(X, y, tau):
        return best(X, y, tau * (1.01 if X.dtype == np.float32 else 1))

    report = check_on(solve, "float32", "gaussian", effort="quick")
    assert report.exit_code == 1
    assert report.notes[-1] == "The solver passes with: --without float32"
    assert check_on(solve, "gaussian", effort="quick", without="float32").ok


def test_a_loose_solver_is_told_the_tolerance_at_which_it_passes():
    def solve(X, y, tau):
        return 0.995 * best(X, y, tau)

    report = check_on(solve, *SOME, effort="quick")
    assert report.notes[-1] == "The solver passes with: --tol 1e-4"
    assert max(each.law.worst or 0 for each in report.results) > 1e-6
    assert check_on(solve, *SOME, effort="quick", tol=1e-4).ok


def test_a_mistake_that_right_answers_contradict_is_not_offered():
    def solve(X, y, tau):
        return best(X, y, tau * (len(y) if len(y) % 7 == 0 else 1))

    report = check_on(solve, "gaussian", "small-tau", "full-support")
    assert report.exit_code == 1
    assert "examined" not in str(report)


def test_a_default_run_that_is_cut_short_is_undecided_and_a_chosen_limit_passes(monkeypatch):
    monkeypatch.setattr(campaign, "SOLVER_SECONDS", 1e-3)
    cut = check_solver(lambda X, y, tau: best(X, y, tau))
    assert cut.exit_code == 3
    assert "--calls N" in cut.notes[0] and "--budget" in cut.notes[0]
    made = []
    assert check_solver(lambda X, y, tau: made.append(0) or best(X, y, tau), calls=100, without="large").ok
    assert len(made) == 100


def test_cases_that_are_out_of_scope_are_replaced_until_the_calls_are_made():
    made = []
    check_solver(lambda X, y, tau: made.append(0) or best(X, y, tau), calls=80, without="large,ties,fortran")
    assert len(made) == 80
    assert check_on(best, "tall", calls=5, without="large").exit_code == 3


def test_a_few_slow_calls_do_not_set_the_pace():
    def cut_after(seconds):
        cases = plan.Plan(CheckScope("lasso"), Run())
        run = campaign.Campaign(None, Run(), (), cases, done=set(cases.cases[:100]), _seconds=seconds)
        return run._is_too_slow(900)

    assert not cut_after([10.0] * 20 + [0.001] * 80)
    assert cut_after([2.0] * 100)


def test_a_handful_of_calls_earns_no_pass():
    assert check_solver(lambda X, y, tau: best(X, y, tau), calls=10).exit_code == 3


def test_a_budget_ends_the_run_and_no_baseline_is_recorded_from_it(tmp_path):
    def solve(X, y, tau):
        time.sleep(0.01)
        return best(X, y, tau)

    report = check_solver(solve, budget=0.2, baseline=tmp_path, update_baseline=True)
    assert statuses(report)["baseline"] == "undecided"
    assert list(tmp_path.iterdir()) == []


def test_every_prefix_of_a_plan_is_spread_over_the_families():
    scope = CheckScope("lasso")
    cases = plan.Plan(scope, Run()).cases
    assert {case.family for case in cases[: len(scope.families)]} == set(scope.problem.family)
    half = [case.family for case in cases[: len(cases) // 2]]
    assert all(half.count(family.name) >= 0.4 * family.count for family in scope.families)


@pytest.mark.parametrize(
    "options", [{"calls": 0}, {"calls": 1.5}, {"budget": 0}, {"only": ""}, {"only": "fortran,sparse-coo"}]
)
def test_a_bad_limit_is_refused(options):
    with pytest.raises(InputError):
        check_solver(best, **options)


def test_a_fault_is_not_shrunk_into_that_of_one_column():
    def solve(X, y, tau):
        return best(X, y, tau) * (1 + (X.shape[1] == 1 or (X.shape[1] > 1 and len(y) == 9 and X.any())))

    shapes = [
        calls_of(found)[0].shape
        for found in counterexamples(check_on(solve, "one-column", "square", "correlated"))
    ]
    assert (9, 2) in shapes


def write_solver(tmp_path, body):
    text = "import os\nimport numpy as np\n\ndef solve(z, tau):\n" + body
    (tmp_path / "mine.py").write_text(text + "\n    return np.sign(z) * np.maximum(np.abs(z) - tau, 0)\n")
    return f"{tmp_path}/mine.py:solve"


def test_a_known_crash_does_not_hide_the_rest_of_its_family(tmp_path, monkeypatch):
    monkeypatch.setattr("sparsecheck.checking.shrinking.SHRINK_CALLS", 0)
    options = {"kind": "soft-threshold", "only": "gaussian", "calls": 40, "baseline": tmp_path / "known"}
    crash = "    if len(z) == 1: os._exit(3)\n"
    assert check_solver(write_solver(tmp_path, crash), **options, update_baseline=True).ok
    report = check_solver(write_solver(tmp_path, crash + "    if len(z) > 9: return z\n"), **options)
    assert (statuses(report)["valid-answer/gaussian"], statuses(report)["accurate/gaussian"]) == (
        "known",
        "failed",
    )


def test_a_worker_that_cannot_be_loaded_again_loses_no_finding(tmp_path):
    target = write_solver(tmp_path, "    if len(z) > 9: os.remove(__file__), os._exit(3)\n    return z\n")
    report = check_solver(target, kind="soft-threshold", only="gaussian")
    assert {found.record["law"] for found in counterexamples(report)} == {"accurate", "valid-answer"}
    assert "cannot load" in report.notes[0]


def test_fixed_means_that_the_witness_passes(tmp_path):
    def solver(on_one_row):
        return lambda X, y, tau: on_one_row(X) if len(y) == 1 else best(X, y, tau)

    options = {"effort": "quick", "baseline": tmp_path}
    check_on(solver(lambda X: np.zeros(X.shape[1])), "one-row", **options, update_baseline=True)
    warns = check_on(
        solver(lambda X: {"coef": np.zeros(X.shape[1]), "converged": False}), "gaussian", **options
    )
    raises = check_on(solver(lambda X: 1 / 0), "gaussian", **options)
    assert "Fixed" not in str(warns) + str(raises)
    assert raises.exit_code == 1
