"""How these properties call the solvers, and the routes that they send them down."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import sparsefit
from properties.library.inputs import options_of
from properties.library.references import assert_close, duality_gap, plain_lasso
from sparsecheck.claims.library.calls import one_of
from sparsecheck.claims.library.lasso import rows_of
from sparsefit.solver.problem import SquaredLoss, restate
from sparsespec.problem import Point

NOT_IN_ONE_CALL = {"solver.costs.one_call_pays": lambda *_: False}
WORKING_SETS = {**NOT_IN_ONE_CALL, "solver.costs.whole_gram_pays": lambda *_, **__: False}
ROUTES = {
    "its own choice": {},
    "whole Gram matrix": {
        **NOT_IN_ONE_CALL,
        "solver.driver._CHUNK_ENTRIES": 1,
        "solver.problem._BAND_ROWS": 7,
    },
    "working sets": {**WORKING_SETS, "solver.problem.NARROW": 0, "solver.working_set._BLAS_COLUMNS": 4},
    "sweeps first": {
        **WORKING_SETS,
        "solver.costs.gram_in_sweeps": lambda work: min(300.0 * len(work.members), 300.0),
    },
    "sweeps only": {**WORKING_SETS, "solver.search.MAX_GRAM_COLUMNS": 0},
}


def fits_of(problem, task, rng, **options):
    """Each problem of a task, with its fit: one problem, a path in any order, or several responses."""
    X, y, tau, options = problem.X, problem.y, problem.tau, options_of(problem) | options
    if task == "one":
        return [(problem, sparsefit.lasso(X, y, tau, **options))]
    if task == "path":
        taus = one_of(rng, [np.array, rng.permutation])(tau * np.geomspace(4, 1, one_of(rng, [2, 5, 12])))
        problems, fits = [replace(problem, tau=t) for t in taus], sparsefit.lasso_path(X, y, taus, **options)
    else:
        Y = np.column_stack([y + y.std() * rng.normal(size=len(y)) for _ in range(one_of(rng, [1, 2, 10]))])
        problems, fits = [replace(problem, y=each) for each in Y.T], sparsefit.lasso(X, Y, tau, **options)
    return list(zip(problems, rows_of(fits), strict=True))


TASKS = st.sampled_from(["one", "path", "responses"])


def assert_solved(problem, fit, tol=1e-12):
    """For a well-conditioned problem, whose duality gap floats can confirm."""
    assert fit.converged and 0 <= fit.gap <= tol
    assert duality_gap(*plain_lasso(problem), fit.coef) <= tol + 1e-12
    residual = problem.y - problem.X @ fit.coef
    best = np.average(residual, weights=problem.sample_weight) * problem.fit_intercept
    assert_close(fit.intercept, best, scale=abs(problem.y).max())


def loss_of(problem):
    return SquaredLoss.of(len(problem.y), problem.sample_weight, problem.fit_intercept)


def restated(problem, responses=None):
    return restate(
        problem.X, problem.y[None] if responses is None else responses, problem.tau, loss_of(problem)
    )


def minimizer(problem):
    return sparsefit.lasso(problem.X, problem.y, problem.tau, **options_of(problem)).coef


# With these limits, a small problem is treated as a huge one is.
LOW_LIMITS = {
    "newton.descent._FIRST_WORKING_SET": 2,
    "newton.descent._MAX_DENSE_ENTRIES": 0,
    "newton.curvature._ALWAYS_FACTORED": 0,
    "newton.curvature._BLOCK_ENTRIES": 30,
    "newton.regression._BLOCK_ENTRIES": 30,
}


def solved(problem, **more):
    fit = sparsefit.penalised_regression(problem.X, problem.y, problem.tau, **options_of(problem), **more)
    assert fit.converged is True and np.shape(fit.intercept) == problem.y.shape[1:]
    assert problem.fit_intercept or not np.any(fit.intercept)
    return Point(fit.coef, fit.intercept)
