"""Floats, overflow, solvers and sampling refute no true claim, and hide no false one."""

import gc
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad
from scipy.linalg import eigvalsh, hilbert, inv, logm, solve
from scipy.optimize import linprog, minimize_scalar
from scipy.sparse.linalg import cg, eigsh

from sparsecheck.auditing.judging import Judge
from sparsespec import at_most, equal, exp
from tests.audit.toys import outcome, quickly, toy


def ruling(conclusion, **case):
    return Judge(toy(conclusion)).ruling(case)


def frequency(seed, t):
    return float((np.random.default_rng(seed).normal(size=2000) > float(t)).mean())


def least(x):
    return minimize_scalar(lambda t: (t - float(x)) ** 4, bounds=(0, 9), options={"xatol": 1e-2}).x


def stirlings_error(n):
    return math.lgamma(n + 1) - (n + 0.5) * math.log(n) + n - math.log(2 * math.pi) / 2


def mass(mean):
    return quad(lambda t: math.exp(-((t - float(mean)) ** 2)), 0, math.inf)[0] / math.sqrt(math.pi)


# Each solves the Lasso with a penalty of 1, at its default accuracy.
def cvxpy_lasso(X, y):
    import cvxpy as cp

    theta = cp.Variable(X.shape[1])
    cp.Problem(cp.Minimize(cp.sum_squares(y - X @ theta) / 2 + cp.norm1(theta))).solve()
    return theta.value


def sklearn_lasso(X, y):
    from sklearn.linear_model import Lasso

    return Lasso(1 / len(X), fit_intercept=False).fit(X, y).coef_


def ista(X, y):
    theta, step = np.zeros(X.shape[1]), 1 / np.linalg.norm(X, 2) ** 2
    for _ in range(100):
        moved = theta + step * X.T @ (y - X @ theta)
        theta = moved - np.clip(moved, -step, step)
    return theta


def fit(X, y, solve=ista):
    return solve(X.astype(float), y.astype(float))


def lasso_score(X, y, solve):
    """At a minimizer it is at most the penalty."""
    return abs(X.T @ (y - X @ fit(X, y, solve))).max()


def through_singles(X):
    single = X.astype(float).astype(np.float32)
    return single @ (inv(single.T @ single) @ single.T @ single)


def residuals(X, y):
    """All are 0 in theory."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    return y - X @ linprog(np.zeros(len(y)), A_eq=X, b_eq=y, bounds=(None, None)).x


def negative_residuals(X, y):
    return np.sum(residuals(X, y) < 0)


rank = np.linalg.matrix_rank

NEARLY_SINGULAR = {"A": np.array([[0, 1], [1e-8, 1]])}
INTERPOLATED = {"X": np.random.default_rng(0).integers(1, 30, (20, 20)), "y": np.arange(20.0)}
ORTHOGONAL = {"X": np.eye(2), "y": np.array([3, 0.5])}
COLLINEAR = {"X": np.array([[18, 21], [-41, -47]]), "y": np.array([-38, -21])}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("conclusion", "case"),
    [
        (lambda n: math.log(n + 1) - math.log(n) <= 1 / n, {"n": 94_906_267}),
        (lambda n: equal(math.sqrt(n) ** 2 - n, 0), {"n": 2}),
        (lambda n: n * (math.log(n + 1) - math.log(n)) >= 0.5, {"n": 10**17}),
        (lambda n: np.power(n, 9) >= 0, {"n": 132}),
        (lambda x: (math.exp(x) - 1) / float(x) >= 1, {"x": 1e-20}),
        (lambda x: exp(-x) <= math.exp(-x), {"x": 1000.0}),
        (lambda x: equal(least(x), x), {"x": 2.5}),
        (lambda n: stirlings_error(int(n)) <= 1 / (12 * n), {"n": 10**9, "unused": []}),
        (lambda X, y: lasso_score(X, y, cvxpy_lasso) <= 1, COLLINEAR),
        (lambda X, y: lasso_score(X, y, sklearn_lasso) <= 1, COLLINEAR),
        (lambda X, y: lasso_score(X, y, ista) <= 1, COLLINEAR),
        (lambda V: np.linalg.eigvalsh(V.astype(float) ** 212)[0] >= 0, {"V": np.full((3, 3), 9)}),
        (lambda V: eigvalsh(V.astype(float) ** 212)[0] >= 0, {"V": np.full((3, 3), 9)}),
        (lambda A: rank(A.astype(float).T @ A.astype(float)) == rank(A.astype(float)), NEARLY_SINGULAR),
        (lambda A: rank(np.asarray(A.T @ A, float)) == rank(np.asarray(A, float)), NEARLY_SINGULAR),
        (lambda X, y: np.sum(residuals(X, y) < 0) <= 0, INTERPOLATED),
        (lambda X, y: negative_residuals(X, y) <= 0, INTERPOLATED),
        (lambda X: equal(through_singles(X), X), {"X": COLLINEAR["X"]}),
        (lambda mean: mass(mean) >= 0.5, {"mean": 300.0}),
        (lambda seed, t: frequency(seed, t) <= math.erfc(t / 2**0.5) / 2, {"seed": 0, "t": 0.5}),
        (lambda seed, t: frequency(seed, t) >= math.erfc(t / 2**0.5) / 2, {"seed": 0, "t": 0.5}),
        (lambda seed, t: frequency(seed, t) >= 1e-9, {"seed": 0, "t": 5.0}),
    ],
)
def test_noise_refutes_nothing(conclusion, case):
    assert not ruling(conclusion, **case).refutes


@pytest.mark.parametrize(
    ("conclusion", "case", "evidence"),
    [
        (lambda x: 1 + exp(-x) <= 1, {"x": Fraction(2000)}, "exact"),
        (lambda x: x + 1e7 * math.pi + 1e-5 <= x + 1e7 * math.pi, {"x": Fraction(1)}, "numerical"),
        (lambda x: math.exp(-x) <= math.exp(-1.01 * x), {"x": 200.0}, "numerical"),
        (lambda x: least(x) <= 0.9 * x, {"x": 2.5}, "numerical"),
        (lambda x: stats.norm.sf(float(x)) <= math.exp(-0.51 * x * x), {"x": 50.0}, "numerical"),
        (lambda n: stirlings_error(n) <= 1 / (12 * n + 1), {"n": 10**6}, "numerical"),
        (lambda n: sum(1 / k for k in range(1, n)) <= 0.999 * (math.log(n) + 0.58), {"n": 5000}, "numerical"),
        (lambda X, y: lasso_score(X, y, cvxpy_lasso) <= 0.995, ORTHOGONAL, "numerical"),
        (lambda X, y: lasso_score(X, y, sklearn_lasso) <= 0.995, ORTHOGONAL, "numerical"),
        (lambda X, y: lasso_score(X, y, ista) <= 0.995, ORTHOGONAL, "numerical"),
        (lambda n: mass(math.log(n) / 7) <= 0.99, {"n": 10**9}, "numerical"),
        (lambda X, y: set(np.flatnonzero(fit(X, y))) == {0, 1}, ORTHOGONAL, "numerical"),
        (lambda X, y: set(np.flatnonzero(fit(X, y))).issubset([1]), ORTHOGONAL, "numerical"),
        (lambda X, y: np.flatnonzero(fit(X, y)).tolist() == [1], ORTHOGONAL, "numerical"),
        (lambda X, y: ((fit(X, y) != 0) == (y != 0)).all(), ORTHOGONAL, "numerical"),
        (lambda X, y: not fit(X, y).any(), ORTHOGONAL, "numerical"),
        (lambda X, y: not any(entry > 1 for entry in fit(X, y)), ORTHOGONAL, "numerical"),
        (lambda X: equal(through_singles(X), 1.01 * X), ORTHOGONAL, "numerical"),
        (lambda X: eigvalsh(X.astype(float) * 1e200)[0] <= 0, ORTHOGONAL, "numerical"),
        (lambda X: rank(np.asarray(X, float)) <= 1, ORTHOGONAL, "numerical"),
        (lambda X, y: np.sum(fit(X, y) > 0) <= 0, ORTHOGONAL, "numerical"),
        (lambda X, y: np.sum(abs(fit(X, y, cvxpy_lasso)) > 1e-6) <= 0, ORTHOGONAL, "numerical"),
        (lambda v: np.allclose(v.astype(float), 0), {"v": np.ones(2)}, "numerical"),
        (lambda seed, t: frequency(seed, t) <= 0.25, {"seed": 0, "t": 0.5}, "simulated"),
        (lambda t: frequency(None, t) <= 0.25, {"t": 0.5}, "simulated"),
        # A few random numbers are data, and one bad draw is a counterexample.
        (lambda seed: np.random.default_rng(seed).normal(size=3).max() <= 2, {"seed": 3}, "numerical"),
    ],
)
def test_a_real_failure_stands_and_is_labelled(conclusion, case, evidence):
    found = ruling(conclusion, **case)
    assert (found.refutes, found.evidence) == (True, evidence)


def test_a_failure_that_exact_numbers_remove_counts_as_a_case_that_held():
    found = ruling(lambda A: rank(A.astype(float).T @ A.astype(float)) == 2, **NEARLY_SINGULAR)
    assert (found.decided, found.refutes, found.evidence) == (True, False, "numerical")


def test_an_iteration_whose_fractions_explode_is_not_finished_in_exact_numbers(monkeypatch):
    def root(v):
        x = v = v.astype(float)
        for _ in range(40):
            x = (x + v / x) / 2
        return x

    monkeypatch.setattr("sparsespec.evaluation.watching._EXACT_SECONDS", 0.05)
    assert ruling(lambda v: root(v) <= 1, v=np.array([2, 3])).refutes


def test_an_answer_that_scipy_warns_of_is_left_out(recwarn):
    found = ruling(lambda A: solve(A.astype(float), np.ones(14)).sum() <= 0, A=hilbert(14))
    assert not (found.decided or found.suspect or recwarn)


@pytest.mark.parametrize(
    ("compute", "iterates"),
    [
        (logm, False),
        (lambda A: cg(A, A[0])[0], True),
        (lambda A: eigsh(A, 1)[0], True),
        (pd.DataFrame, False),
    ],
)
def test_only_an_iterative_method_is_taken_for_a_solver(compute, iterates):
    def positive(A):
        return np.asarray(compute(A.astype(float))).max() >= 0

    assert ruling(positive, A=hilbert(3) + np.eye(3)).scope.runs_solver(positive) == iterates


def test_a_garbage_collection_is_not_taken_for_a_solver():
    quickly(toy(lambda v: True, search=0))  # Hypothesis has now installed its callback.
    before = gc.get_threshold()
    gc.set_threshold(1)
    try:
        assert ruling(lambda x: float(x) * 1.001 <= x, x=2.5).refutes
    finally:
        gc.set_threshold(*before)


def test_ties_are_counted_and_are_never_the_closest_case():
    def step(n):
        return at_most(math.log(n + 1) - math.log(n), 1 / n)

    # The list keeps the formula in floats.
    cases = st.builds(dict, n=st.integers(1, 100) | st.integers(10**9, 10**10), unused=st.just([]))
    result = quickly(toy(step, cases=cases))
    assert result.status == "passed" and result.figures["tied"] > 0
    assert result.claim.bounds[0].closest <= 1 and any("tied" in caveat for caveat in result.claim.caveats)


def test_a_bound_that_is_sharper_than_floats_passes():
    cases = st.builds(dict, n=st.integers(1000, 10**6))
    result = quickly(toy(lambda n: stirlings_error(n) <= 1 / (12 * n), cases=cases, search=0))
    assert (result.status, result.figures["tied"], result.figures["evidence"]) == ("passed", 0, "numerical")
    assert math.__name__ == "math" and "float" not in globals()


def test_a_case_that_overflows_floats_is_left_out():
    cases = st.builds(dict, x=st.integers(0, 900).map(float))
    assert outcome(toy(lambda x: 1 + x <= math.exp(x), cases=cases)) == "held"
