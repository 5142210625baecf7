"""Hard regressions of every kind, each built from a seed."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sparsecheck.core.calls import Call
from sparsecheck.problems.regression import posing
from sparsefit import penalised_regression
from sparsespec.problem import Point, Regression

KINDS = ("lasso", "net", "logistic", "poisson", "groups", "logistic-groups", "multi-task")


def design(rng, n, d):
    X = rng.normal(size=(n, d))
    j, k = rng.integers(d, size=2)
    match rng.integers(10):
        case 0:
            X = rng.integers(-2, 3, (n, d)).astype(float)
        case 1:
            X[:, j] = X[:, k] * rng.choice([1, -1])
        case 2:
            X[:, j] = 0
        case 3:
            X[:, j] = 3
        case 4:
            X += 5 * rng.normal(size=(n, 1))
        case 5:
            X *= 10.0 ** rng.uniform(-8, 8)
        case 6:
            X *= 10.0 ** rng.uniform(-4, 4, d)
        case 7:
            X *= rng.random((n, d)) < 0.3
    return X


def response(rng, kind, X):
    n, d = X.shape
    eta = X @ (rng.normal(size=(d, 3)) * (rng.random((d, 1)) < 0.4))
    eta = eta / (np.abs(eta).max() or 1) * 3 + rng.normal(size=(n, 3)) * rng.choice([0, 0.1, 1])
    if "logistic" in kind:
        return np.r_[0.0, 1.0, eta[2:, 0] > 0]
    if kind == "poisson":
        return rng.poisson(np.exp(eta[:, 0]) * rng.choice([1, 1, 1000])) + np.eye(n)[0]
    y = eta if kind == "multi-task" else eta[:, 0]
    return [y, y, np.round(y), y * 10.0 ** rng.uniform(-8, 8)][rng.integers(4)]


def options(rng, kind, X, y):
    n, d = X.shape
    chosen = {"fit_intercept": rng.random() < 0.5}
    if rng.random() < 0.3:
        chosen["sample_weight"] = np.r_[1.0, 2.0, rng.integers(0, 4, n - 2) * rng.uniform(0.1, 1, n - 2)]
    if "groups" in kind:
        chosen["groups"] = rng.integers(0, d // 2 + 1, d) * 3
    if kind not in ("net", "logistic", "poisson"):
        return chosen
    chosen["l1_ratio"] = rng.choice([1, 1, 0.5, 0.99, 0])
    chosen["standardize"] = rng.random() < 0.2
    if rng.random() < 0.4:
        chosen["penalty_factor"] = rng.uniform(0.1, 3, d) * (rng.random(d) < 0.8)
    unit = (np.abs(y).max() if kind == "net" else 0.3) / np.maximum(np.abs(X).max(axis=0), 1e-9)
    match rng.integers(6):
        case 0:
            chosen["positive"] = True
        case 1:
            lower = rng.choice([-np.inf, -0.3, 0, 0.1], d)
            chosen["lower"] = lower * (unit + 1e-30)
            chosen["upper"] = np.maximum(lower, rng.choice([np.inf, 0.3, 0, -0.1], d)) * (unit + 1e-30)
    return chosen


def tau_max(problem):
    given = {name: value for name, value in problem.keywords.items() if np.ndim(value) or value}
    X = problem.X.toarray() if sparse.issparse(problem.X) else problem.X
    return posing.tau_max(Call({"X": X, "y": problem.y, **given}), problem.loss)


def regression(kind, seed, most=20):
    rng = np.random.default_rng([KINDS.index(kind), seed])
    X = design(rng, rng.integers(2, most + 1), rng.integers(1, most + 1))
    y = response(rng, kind, X)
    chosen = options(rng, kind, X, y)
    loss = "logistic" if "logistic" in kind else "poisson" if kind == "poisson" else "squared"
    if chosen["fit_intercept"] and rng.random() < 0.15:
        offset = 10.0 ** rng.uniform(0, 7)
        X, y = X + offset * X.std(axis=0), y + offset * y.std() * (loss == "squared")
    problem = Regression(sparse.csr_array(X) if rng.random() < 0.1 else X, y, 1.0, loss, **chosen)
    share = rng.choice(
        [10.0 ** rng.uniform(-6, 0), rng.uniform(0.02, 1), rng.choice([0.999, 1, 2])], p=[0.45, 0.45, 0.1]
    )
    return replace(problem, tau=(tau_max(problem) or 1.0) * share)


def solved(problem, **more):
    fit = penalised_regression(problem.X, problem.y, problem.tau, **problem.keywords, **more)
    return Point(fit.coef, fit.intercept)
