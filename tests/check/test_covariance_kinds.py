"""The kinds `covariance`, `ledoit-wolf` and `graphical-lasso` catch what is wrong and pass what is right."""

import warnings
from fractions import Fraction

import numpy as np
import pytest
from sklearn.covariance import EmpiricalCovariance, GraphicalLasso, LedoitWolf

from sparsecheck import check_solver
from sparsecheck.checking.conduct import judge_call
from sparsecheck.checking.scope import CaseId, scope_for
from sparsecheck.checking.settings import Settings
from sparsecheck.core.calls import Call, Reply
from sparsecheck.problems.graphical_lasso.oracle import cvxpy_graphical_lasso
from sparsecheck.problems.registry import find_problem
from sparsecheck.subjects import Target, open_subject
from sparsefit import graphical_lasso
from sparsespec import problem
from sparsespec.certificate import bound_excess
from sparsespec.objectives.closed_forms import covariance, ledoit_wolf
from tests.solvers import (
    PLANTED_MATRICES,
    correct_covariances,
    correct_precisions,
    correct_shrinkages,
    defined_in,
)


def verdicts(solver, kind, cases, **settings):
    """On the first cases of each family, with no shrinking."""
    posed = find_problem(kind)
    with open_subject(Target(function=solver), posed) as subject:
        scope = scope_for(kind, subject.about, Settings(**settings))
        for number in range(cases):
            for family in scope.families:
                if number < 2 or not {"large", "every-size"} & {family.name, *family.needs}:
                    for call in scope.case(CaseId(family.name, 0, number)):
                        reply = subject.call(call.arguments(), reuse=call.reuse)
                        yield from judge_call(posed, call, reply, 1e-8, easy=family.easy).values()


class FitsOnData:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X):
        self.precision_ = graphical_lasso(np.atleast_2d(np.cov(X.T, ddof=0)), self.alpha)


@pytest.mark.parametrize(
    ("kind", "solver", "cases", "settings"),
    [
        ("covariance", correct_covariances.pair_by_pair, 8, {"with_": ("missing", "fractional-weights")}),
        ("covariance", correct_covariances.repeats_rows_in_the_precision_of_x, 8, {}),
        ("covariance", EmpiricalCovariance(assume_centered=True), 4, {"without": ("integer", "large")}),
        *(("ledoit-wolf", solver, 8, {}) for solver in defined_in(correct_shrinkages).values()),
        ("ledoit-wolf", LedoitWolf(assume_centered=True), 4, {"without": ("large",)}),
        *(
            ("graphical-lasso", each, 2, {"without": ("large",)})
            for each in defined_in(correct_precisions).values()
        ),
        ("graphical-lasso", GraphicalLasso(tol=1e-10, enet_tol=1e-12), 20, {"only": ("gaussian",)}),
        ("graphical-lasso", FitsOnData(), 2, {"without": ("large",)}),
    ],
)
def test_a_right_solver_keeps_every_law(kind, solver, cases, settings):
    assert {each.outcome for each in verdicts(solver, kind, cases, **settings)} == {"held"}


@pytest.mark.parametrize(
    ("kind", "name", "family", "words"),
    [
        ("covariance", "ddof_is_a_flag", "ddof", "take any ddof for 1"),
        ("covariance", "missing_pairs_use_column_means", "missing", "not on those that a pair shares"),
        ("ledoit-wolf", "is_oas", "gaussian", "OAS"),
        ("graphical-lasso", "penalises_the_diagonal", "gaussian", "penalise the diagonal"),
        ("graphical-lasso", "returns_twice_one_triangle", "gaussian", "averaged with its transpose"),
    ],
)
def test_a_failure_is_small_explained_and_reproduced_by_its_snippet(kind, name, family, words):
    wanted = ["missing"] * (family == "missing")
    report = check_solver(PLANTED_MATRICES[name][0], kind=kind, only=[family], with_=wanted, calls=40)
    found = next(each for result in report.results for each in result.counterexamples)
    assert words in " ".join(found.evidence.split())
    assert np.size(next(iter(found.record["calls"][0]["arguments"].values()))) <= 10
    with pytest.raises(AssertionError):
        exec(found.snippet, {})


@pytest.mark.parametrize(("answer", "outcome"), [(-56, "broken"), (72, "held")])
def test_small_integers_about_a_known_mean_do_not_overflow(answer, outcome):
    call = Call({"X": np.array([[12.0], [0]]), "mean": np.zeros(1)}).formed("X", "int8")
    verdict = judge_call(find_problem("covariance"), call, Reply(np.array([[answer]], float)), 1e-8)
    assert verdict["accurate"].outcome == outcome


@pytest.mark.parametrize("seed", range(12))
def test_the_closed_forms_agree_with_their_definitions_in_fractions(seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(7, 3)) * 10.0 ** rng.integers(-9, 9, 3), rng.uniform(1, 3, 7)
    exact, mean = np.vectorize(Fraction, otypes=[object]), rng.normal(size=3) if seed % 2 else None
    Z = exact(X) - (exact(X).mean(axis=0) if mean is None else exact(mean))
    S = Z.T @ Z / 7
    step = np.eye(3, dtype=object) * S.trace() / 3 - S
    weight = min(sum(((np.outer(z, z) - S) ** 2).sum() for z in Z) / 49 / (step**2).sum(), 1)
    assert (ledoit_wolf(X, mean).matrix == (S + weight * step).astype(float)).all()
    X[[0, 1], [0, 1]] = np.nan if seed % 3 else 0
    found = covariance(X, weights, 2, mean).matrix
    for pair in map(list, np.ndindex(3, 3)):
        rows = ~np.isnan(X[:, pair]).any(axis=1)
        w, Z = exact(weights[rows]), exact(X[rows][:, pair])
        Z = Z - (w @ Z / w.sum() if mean is None else exact(mean[pair]))
        assert found[*pair] == float(w @ (Z[:, 0] * Z[:, 1]) / (w.sum() - 2))


def test_cvxpy_solves_a_badly_scaled_graphical_lasso():
    posed = problem.GraphicalLasso(np.array([[2.0, 1, 0], [1, 2, 1], [0, 1, 2]]) * 1e-9, 1e-10)
    with warnings.catch_warnings(action="error"):
        hint = problem.Point(graphical_lasso(posed.S, posed.tau))
    assert bound_excess(posed, cvxpy_graphical_lasso(posed), tol=1e-8, hints=[hint]).within
