"""Awkward Lasso problems for the solver's tests, and the judge of its answers."""

import numpy as np
import scipy.sparse

from sparsespec.certificate import bound_excess
from sparsespec.problem import LassoProblem, Point


def _gaussian(rng, n, d):
    return rng.normal(size=(n, d))


def _integers(rng, n, d):
    return rng.integers(-2, 3, size=(n, d)).astype(float)


def _indicators(rng, n, d):
    return (rng.random((n, d)) < 0.2).astype(float)


def _low_rank(rng, n, d):
    rank = rng.integers(1, min(n, d) + 1)
    return rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d))


def _duplicates(rng, n, d):
    return _gaussian(rng, n, d)[:, rng.integers(0, d // 2 + 1, d) % d] * rng.choice([-1, 0, 1, 1, 2], d)


def _nearly_equal(rng, n, d):
    return _duplicates(rng, n, d) + 10.0 ** rng.uniform(-16, -3) * _gaussian(rng, n, d)


def _correlated(rng, n, d):
    return rng.normal(size=(n, 1)) + 10.0 ** rng.uniform(-5, 0) * _gaussian(rng, n, d).cumsum(axis=1)


def _powers(rng, n, d):
    return np.vander(rng.uniform(0, 2, n), d + 1, increasing=True)[:, np.arange(d) % 20]


def _scaled_columns(rng, n, d):
    return _gaussian(rng, n, d) * 10.0 ** rng.uniform(-8, 8, d)


def _large_means(rng, n, d):
    return _gaussian(rng, n, d) + 10.0 ** rng.uniform(0, 8, d) * (rng.random(d) < 0.7)


DESIGNS = {
    make.__name__.strip("_"): make
    for make in (
        _gaussian,
        _integers,
        _indicators,
        _low_rank,
        _duplicates,
        _nearly_equal,
        _correlated,
        _powers,
        _scaled_columns,
        _large_means,
    )
}


def tau_max(X, y, sample_weight=None, fit_intercept=False):
    shares = np.full(len(y), 1 / len(y)) if sample_weight is None else sample_weight / sample_weight.sum()
    if fit_intercept:
        X, y = X - shares @ X, y - shares @ y
    return np.abs((shares * y) @ X).max() or 1.0


def awkward_problem(design, seed, max_n=25, max_d=25):
    """One problem on the named kind of design, with a random scale, penalty, layout and set of features."""
    rng = np.random.default_rng([seed, max_n, max_d])
    n, d = rng.integers(1, max_n + 1), rng.integers(1, max_d + 1)
    X = DESIGNS[design](rng, n, d)
    signal = X @ (rng.integers(-2, 3, d) * (rng.random(d) < 0.3))
    y = [signal, signal + rng.normal(size=n), rng.integers(-2, 3, n) * 1.0, X[:, 0] - X[:, -1]][seed % 4]
    if rng.random() < 0.3:
        X, y = X * 10.0 ** rng.integers(-8, 9), y * 10.0 ** rng.integers(-8, 9)
    weights = [None, None, rng.integers(0, 4, n) + np.eye(n)[0], 10.0 ** rng.uniform(-4, 4, n)][
        rng.integers(4)
    ]
    intercept = bool(rng.random() < 0.4)
    ratio = rng.choice([10.0 ** rng.uniform(-6, 0), 10.0 ** rng.uniform(-2, 0), 1e-6, 0.5, 1.0, 1.5])
    tau = ratio * tau_max(X, y, weights, intercept)
    layout = [np.ascontiguousarray, np.asfortranarray, scipy.sparse.csc_array][rng.integers(3)]
    return LassoProblem(layout(X), y, tau, weights, intercept)


def options(problem):
    return {"sample_weight": problem.sample_weight, "fit_intercept": problem.fit_intercept}


def excess(problem, coef, intercept, tol):
    return bound_excess(problem, Point(coef, float(intercept)), tol=float(tol))
