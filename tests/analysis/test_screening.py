"""Facts about every minimizer, against linear programs over the minimizer set."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from sparsespec import screening
from sparsespec.exact_lasso import rationals, restricted
from sparsespec.problem import LassoProblem, Point
from sparsespec.screening import describe_minimizers


def minimizer(problem):
    d = problem.X.shape[1]
    exact = restricted(problem, np.arange(d))
    *_, coef = exact.descend(rationals([0] * d))
    return Point(
        np.array([float(value) for value in coef]), float(exact.best_intercept(exact.residual(coef)))
    )


def ranges(problem, coef):
    """Minimizers are the points with the same fitted values and no larger an ℓ1 norm."""
    X, d = problem.X, len(coef)
    if problem.sample_weight is not None:
        X = X[problem.sample_weight > 0]
    if problem.fit_intercept:
        X = X - X[0]
    constraints = np.ones((1, 2 * d)), [np.abs(coef).sum()], np.hstack([X, -X]), X @ coef
    axes = np.hstack([np.eye(d), -np.eye(d)])
    return np.array([[sense * linprog(sense * axis, *constraints).fun for sense in (1, -1)] for axis in axes])


@st.composite
def tied_problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, d = rng.integers(1, 6), rng.integers(1, 4)
    X = rng.integers(-1, 2, (n, d)).astype(float)
    pairs = rng.integers(0, d, (2, rng.integers(0, 4)))
    X = np.hstack([X, (X[:, pairs[0]] + X[:, pairs[1]]) / 2 * rng.choice([-1, 1], pairs.shape[1])])
    weights = np.append(rng.integers(0, 3, n - 1), 1.0) if draw(st.booleans()) else None
    y = rng.integers(-4, 5, n).astype(float)
    return LassoProblem(X, y, draw(st.sampled_from([0.25, 0.5, 1.0])), weights, draw(st.booleans()))


@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(tied_problems(), st.sampled_from([0, 1e-3, 1.0]))
def test_every_fact_is_true_however_poor_the_hint(problem, error):
    best = minimizer(problem)
    low, high = ranges(problem, best.coef).T
    near = Point(best.coef + error * np.cos(np.arange(len(low))), best.intercept)
    found = describe_minimizers(problem, near)
    assert found.unique == bool((high - low < 1e-7).all())
    assert found.zero.tolist() == np.flatnonzero(np.abs(low) + np.abs(high) < 1e-7).tolist()
    assert found.nonzero.tolist() == np.flatnonzero((low > 1e-7) | (high < -1e-7)).tolist()
    for j, extent in found.ranges.items():
        assert extent == pytest.approx((low[j], high[j]), abs=1e-7)


def test_equal_columns_share_a_coefficient():
    found = describe_minimizers(LassoProblem(np.array([[1.0, 1, 0.5]]), np.ones(1), 0.5), Point(np.zeros(3)))
    assert (found.unique, found.optional.tolist(), found.zero.tolist()) == (False, [0, 1], [2])
    assert found.ranges == {0: (0, 0.5), 1: (0, 0.5)}


def test_columns_one_rounding_apart_have_one_minimizer():
    problem = LassoProblem(np.array([[1.0, np.nextafter(1, 2)]]), np.ones(1), 0.5)
    found = describe_minimizers(problem, Point(np.array([0.5, 0])))
    assert (found.unique, found.nonzero.tolist(), found.zero.tolist()) == (True, [1], [0])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_floats_alone_decide_an_ordinary_problem_and_abstain_on_a_tie(monkeypatch, form):
    monkeypatch.setattr(screening, "MAX_EXACT_COLUMNS", 0)
    rng = np.random.default_rng(1)
    X, weights = rng.normal(size=(20, 30)) + 5, rng.uniform(0, 2, 20)
    y = X[:, :3] @ [3, -2, 1] + rng.normal(size=20)
    best = minimizer(LassoProblem(X, y, 0.3, weights, True))
    support = np.flatnonzero(best.coef)
    found = describe_minimizers(LassoProblem(form(X), y, 0.3, weights, True), best)
    assert (found.unique, found.nonzero.tolist(), len(found.zero)) == (
        True,
        support.tolist(),
        30 - len(support),
    )
    # Beside an intercept, a shifted copy is the same column.
    tied = LassoProblem(form(np.column_stack([X, X[:, support[0]] - 4])), y, 0.3, weights, True)
    found = describe_minimizers(tied, Point(np.append(best.coef, 0), best.intercept))
    assert found.unique is None
    assert not {support[0], 30} & {*found.zero, *found.nonzero}
