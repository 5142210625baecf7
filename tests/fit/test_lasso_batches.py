"""Paths and many responses, and real data."""

import dataclasses

import numpy as np
import pytest
import scipy.sparse

import sparsefit
from sparsespec.problem import LassoProblem
from tests.fit.lasso_cases import DESIGNS, awkward_problem, excess, options, tau_max

pytestmark = pytest.mark.filterwarnings("error::sparsefit.ConvergenceWarning")


def assert_path_is_solved(problem, taus):
    fits = sparsefit.lasso_path(problem.X, problem.y, taus, **options(problem))
    assert fits.coef.shape == (len(taus), problem.X.shape[1])
    assert fits.converged.all()
    for tau, coef, intercept in zip(taus, fits.coef, fits.intercept, strict=True):
        assert excess(dataclasses.replace(problem, tau=tau), coef, intercept, 1e-9).within
    return fits


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("d", [12, 600])
def test_paths_in_any_order_with_repeats(design, d):
    for seed in range(2):
        problem = awkward_problem(design, seed, 30, d)
        taus = problem.tau * np.geomspace(1, 100, 12)
        assert_path_is_solved(problem, np.random.default_rng(seed).choice(taus, 15))


def test_a_path_by_sweeps_of_a_sparse_design():
    rng = np.random.default_rng(0)
    X = scipy.sparse.random_array((1500, 4000), density=0.005, format="csc", rng=rng)
    y = rng.normal(size=1500)
    problem = LassoProblem(X, y, 1.0, fit_intercept=True)
    fits = assert_path_is_solved(problem, np.abs((y - y.mean()) @ X).max() / 1500 * np.geomspace(1, 0.15, 25))
    assert np.count_nonzero(fits.coef[-1]) > 500


@pytest.mark.parametrize(("n", "d", "m"), [(30, 8, 20), (20, 90, 20), (20, 900, 3), (3000, 20, 5), (5, 3, 1)])
@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_array])
def test_many_responses_are_solved_separately(n, d, m, layout):
    rng = np.random.default_rng(d)
    X, Y = rng.normal(size=(n, d)), rng.normal(size=(n, m)) * 10.0 ** rng.integers(-2, 3, m) + 5
    Y[:, 0] = 0
    problem = LassoProblem(layout(X), Y[:, 0], 0.02, rng.integers(0, 3, n) + np.eye(n)[0], True)
    fits = sparsefit.lasso(problem.X, Y, problem.tau, start=rng.normal(size=(m, d)), **options(problem))
    assert (fits.coef.shape, fits.intercept.shape, fits.gap.shape) == ((m, d), (m,), (m,))
    for y, coef, intercept in zip(Y.T, fits.coef, fits.intercept, strict=True):
        assert excess(dataclasses.replace(problem, y=y.copy()), coef, intercept, 1e-9).within


def test_responses_and_penalties_of_very_different_sizes():
    fits = sparsefit.lasso([[1.0]], [[3.0, 1e200, 1e-200]], 1.0)
    assert fits.coef.tolist() == [[2.0], [1e200], [0.0]]
    assert sparsefit.lasso_path([[1.0]], [3.0], [1e-200, 1.0, 1e200]).coef.tolist() == [[3.0], [2.0], [0.0]]


def test_the_published_diabetes_path():
    """Efron, Hastie, Johnstone and Tibshirani (2004). scikit-learn's copy agrees to about 2e-4."""
    X, y = pytest.importorskip("sklearn.datasets").load_diabetes(return_X_y=True)
    knots = [949.435, 889.316, 452.901, 316.074, 130.131, 88.782, 68.965, 19.981, 5.477, 5.089, 2.182, 1.310]
    problem = LassoProblem(X, y - y.mean(), 1.0)
    fits = assert_path_is_solved(problem, np.append(np.outer(knots, [1.001, 0.999]), 1e-6) / len(y))
    active = (fits.coef[:-1] != 0).astype(int)
    assert np.array_equal(active[1:-1:2], active[2::2])
    moves = active[1::2] - active[::2]
    assert np.count_nonzero(moves, axis=1).tolist() == [1] * 12
    assert (moves @ np.arange(1, 11)).tolist() == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, -7, 7]
    assert np.abs(fits.coef[-1]).sum() == pytest.approx(3460.0, abs=0.05)


@pytest.mark.parametrize("fit_intercept", [False, True])
def test_longley_is_certified_down_to_least_squares(fit_intercept):
    data = pytest.importorskip("statsmodels.datasets.longley").load()
    X, y = np.array(data.exog, float), np.array(data.endog, float)
    for tau in tau_max(X, y, None, fit_intercept) * np.geomspace(1, 1e-24, 13):
        fit = sparsefit.lasso(X, y, tau, fit_intercept=fit_intercept)
        assert excess(LassoProblem(X, y, tau, None, fit_intercept), fit.coef, fit.intercept, 1e-12).within
    if fit_intercept:  # NIST's certified values for the least-squares fit.
        assert fit.intercept == pytest.approx(-3482258.63459582, rel=1e-6)
        assert fit.coef[0] == pytest.approx(15.0618722713733, rel=1e-5)
