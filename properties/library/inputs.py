"""The inputs of these properties. Hypothesis draws a recipe, and NumPy builds the arrays from it."""

from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from unittest import mock

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from scipy import sparse

from sparsecheck.claims.library.calls import one_of
from sparsecheck.strategies.recipes import generator
from sparsespec.problem import GraphicalLasso, LassoProblem, Regression

LAYOUTS = (np.ascontiguousarray, np.asfortranarray, sparse.csc_array)


def examples(share=1.0):
    """Settings with no deadline, and this share of the profile's examples."""
    count = max(round(share * settings().max_examples), 1)
    return settings(max_examples=count, deadline=None, suppress_health_check=[HealthCheck.too_slow])


def generators():
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


@contextmanager
def patched(replacements):
    """Replaces names of `sparsefit`. With lower limits, a small input takes the route of a huge one."""
    with ExitStack() as stack:
        for name, value in replacements.items():
            stack.enter_context(mock.patch(f"sparsefit.{name}", value))
        yield


def counting(owner, name):
    """Counts the calls of a function or method, which is a measure of effort that no load disturbs."""
    original = getattr(owner, name)
    counter = mock.Mock()

    def counted(*arguments, **keywords):
        counter(*arguments, **keywords)
        return original(*arguments, **keywords)

    @contextmanager
    def context():
        with mock.patch.object(owner, name, counted):
            yield counter

    return context()


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X, float)


def options_of(problem):
    """The keywords that differ from their defaults, so that the defaults are tested too."""
    values = {field: getattr(problem, field.name) for field in fields(problem)[3:]}
    return {f.name: value for f, value in values.items() if np.ndim(value) or value != f.default}


def tau_max(problem):
    """About the least τ at which 0 is optimal, or 1 where every score is 0 up to rounding."""
    X, y, weights = dense(problem.X), problem.y.reshape(len(problem.y), -1), problem.sample_weight
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    mean = {"squared": 0, "logistic": 0.5, "poisson": 1}[getattr(problem, "loss", "squared")]
    scores = np.linalg.norm(X.T * shares @ (y - (shares @ y if problem.fit_intercept else mean)), axis=1)
    return float(scores.max()) if scores.max() > 1e-10 * abs(X).max() * abs(y).max() else 1.0


def design(rng, n, d, *, degenerate=False):
    """Columns of unequal means and lengths, which may be correlated or mostly zero."""
    X = rng.normal(size=(n, d)) + one_of(rng, [0, 0, 1]) * rng.normal(size=(n, 1))
    X = (X + one_of(rng, [0, 1]) * rng.normal(size=d)) * rng.uniform(0.5, 2, d)
    X *= rng.random((n, d)) < one_of(rng, [1, 1, 0.5])
    if degenerate and d > 1:
        j, k = rng.choice(d, 2, replace=False)
        X[:, j] = one_of(rng, [X[:, j], X[:, k], -X[:, k], 0, 3, X[:, j] + 100])
    return X * one_of(rng, [1, 1, 2.0**-20, 2.0**20])


def _sizes(draw, rows, columns):
    n, d = draw(st.integers(*rows)), draw(st.integers(*columns))
    return n, d, generator(draw, n, d)


def _signal(rng, X, tasks):
    n, d = X.shape
    eta = X @ (rng.normal(size=(d, tasks)) * (rng.permutation(d) < 5)[:, None])
    return 2 * eta / (abs(eta).max() or 1) + rng.normal(size=(n, tasks)) / 2


def _weights(rng, n, *, zeros):
    weights = rng.uniform(0.2, 2, n) * one_of(rng, [1, 1e6, 1e-6])
    weights[3:] *= rng.random(len(weights[3:])) >= 0.2 * zeros
    return one_of(rng, [None, weights])


@st.composite
def lasso_problems(draw, rows=(3, 12), columns=(1, 12), shares=(0.5, 0.1, 0.02), degenerate=False):
    """τ is one of `shares` of the least penalty at which 0 is optimal. Every weight is positive."""
    n, d, rng = _sizes(draw, rows, columns)
    X, intercept = design(rng, n, d, degenerate=degenerate), bool(rng.integers(2))
    y = (_signal(rng, X, 1)[:, 0] + 5 * intercept) * one_of(rng, [1, 1, 2.0**-20, 2.0**20])
    problem = LassoProblem(one_of(rng, LAYOUTS)(X), y, 1.0, _weights(rng, n, zeros=False), intercept)
    return replace(problem, tau=one_of(rng, shares) * tau_max(problem))


@st.composite
def regressions(draw, rows=(4, 12), columns=(1, 10), shares=(1.5, 0.5, 0.1, 0.01, 1e-4), degenerate=True):
    """Every loss with every option that it takes. A minimizer always exists."""
    n, d, rng = _sizes(draw, rows, columns)
    X, loss = design(rng, n, d, degenerate=degenerate), one_of(rng, ["squared", "logistic", "poisson"])
    shape = one_of(rng, ["single", "single", "groups", "tasks" if loss == "squared" else "single"])
    eta, unit = _signal(rng, X, 2), one_of(rng, [1, 2.0**-20, 2.0**20]) if loss == "squared" else 1
    options = {
        "fit_intercept": bool(rng.integers(2)),
        "sample_weight": _weights(rng, n, zeros=True),
        "l1_ratio": one_of(rng, [1.0, 1.0, 0.7, 0.0]),
    }
    y = {
        "squared": unit * ((eta if shape == "tasks" else eta[:, 0]) + 5 * options["fit_intercept"]),
        "logistic": np.r_[0.0, 1.0, eta[2:, 0] > 0],
        "poisson": rng.poisson(np.exp(eta[:, 0]) * one_of(rng, [1, 100])) + np.eye(n)[0],
    }[loss]
    labels = np.arange(d)
    if shape == "groups":
        labels = rng.integers(0, one_of(rng, [2, d]), d)
        options["groups"] = 3 * labels - 4
    elif options["fit_intercept"]:
        options["standardize"] = rng.random() < 0.3
    if rng.random() < 0.4:  # Only the squared loss is sure to have a minimizer with a column unpenalised.
        factors = rng.uniform(0.3, 3, d + 1)
        factors[0] *= loss != "squared" or shape == "groups"
        options["penalty_factor"] = factors[labels]
    if shape == "single":
        options |= _bounds(rng, d, unit / (abs(X).max() or 1) / np.sqrt(d))
    problem = Regression(one_of(rng, LAYOUTS)(X), y, 1.0, loss, **options)
    return replace(problem, tau=one_of(rng, shares) * tau_max(problem))


def _bounds(rng, d, unit):
    lower = unit * rng.choice([-np.inf, -0.3, 0, 0.1], d)
    upper = np.maximum(lower, unit * rng.choice([np.inf, 0.3, 0, -0.1], d))
    above = {"positive": True, "lower": lower, "upper": np.maximum(upper, 0)}
    return one_of(rng, [{}, {}, {"positive": True}, {"lower": lower, "upper": upper}, {"upper": unit}, above])


@st.composite
def graphical_problems(draw, size=(1, 8)):
    """S is the covariance of a few rows, so it may be singular, and its variances are unequal."""
    n, p, rng = _sizes(draw, (2, 20), size)
    X = rng.normal(size=(n, p)) + one_of(rng, [0, 1]) * rng.normal(size=(n, 1))
    X *= rng.uniform(0.5, 2, p) * one_of(rng, [1, 2.0**-20, 2.0**20])
    S = X.T @ X / n
    return GraphicalLasso(S, one_of(rng, [2, 0.3, 0.1, 0.01]) * float(S.diagonal().mean()))
