"""The graphical Lasso's certificate and solver, held against exact determinants."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from sparsefit import ConvergenceWarning, graphical_lasso
from sparsefit.newton import precision
from sparsespec.arithmetic.exact import matrix, rational
from sparsespec.certificate import bound_excess, has_minimizer, null_model, objective_value
from sparsespec.objectives import graphical
from sparsespec.objectives.stages import attempt
from sparsespec.problem import GraphicalLasso, Point


def covariance(seed, most=8):
    rng = np.random.default_rng(seed)
    p, n = rng.integers(1, most + 1), rng.integers(1, 3 * most)
    X = rng.normal(size=(n, p)) + rng.choice([0, 1, 10]) * rng.normal(size=(n, 1))
    X = [X, np.round(X) + 0.5, X * 10.0 ** rng.uniform(-8, 8), X * 10.0 ** rng.uniform(-1, 1, p)][seed % 4]
    S = X.T @ X / n
    return GraphicalLasso(S, (np.abs(np.triu(S, 1)).max() or 1) * 10.0 ** rng.uniform(-5, 0.3))


def solved(problem):
    return Point(graphical_lasso(problem.S, problem.tau))


def plainly(problem, coef):
    """The objective as a ball, by Sylvester's criterion and a rational determinant."""
    minors = [matrix(coef[:k, :k]).det() for k in range(1, len(coef) + 1)]
    if min(minors) <= 0:
        return arb(math.inf)
    linear = sum(
        Fraction(problem.S[i, j]) * Fraction(coef[i, j])
        + (i != j) * Fraction(problem.tau) * abs(Fraction(coef[i, j]))
        for i, j in np.ndindex(coef.shape)
    )
    with ctx.workprec(600):
        return rational(linear) - arb(minors[-1]).log()


def perturbed(point, size, seed):
    noise = np.random.default_rng(seed).normal(size=point.coef.shape)
    return Point(point.coef * (1 + size * (noise + noise.T)))


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10**6), st.sampled_from([0, 1e-14, 1e-7, 1e-3, 0.3]), st.sampled_from([None, 0, 40]))
def test_every_bound_holds(seed, size, exact_order):
    problem = covariance(seed, most=6)
    best = solved(problem)
    point = perturbed(best, size, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graphical, "MAX_EXACT_ORDER", exact_order)
        objective = attempt(graphical.GraphicalObjective, problem, exact_order is not None)
        value, true = attempt(objective.value, point), plainly(problem, point.coef)
        floors = attempt(objective.floor, point), attempt(next(objective.refinements(point))[0])
    assert not (true < value.lower or true > value.upper)
    assert not any(floor > plainly(problem, best.coef) for floor in floors if floor is not None)


@pytest.mark.parametrize("seed", range(30))
def test_answers_on_either_side_of_the_tolerance_are_told_apart(seed):
    problem = covariance(seed)
    best = solved(problem)
    assert has_minimizer(problem, [best]) and bound_excess(problem, best, tol=1e-11).within
    point = Point(best.coef * 1.001)
    excess = float(plainly(problem, point.coef) - plainly(problem, best.coef)) / len(point.coef)
    verdicts = [
        bound_excess(problem, point, tol=share * excess, hints=[best]).within for share in (0.99, 1.01)
    ]
    assert verdicts == [False, True]


PAIR = np.array([[2.0, 1.0], [1.0, 2.0]])


@pytest.mark.parametrize(
    ("S", "tau", "place", "wrong", "right"),
    [
        (PAIR * 1e-7, 5e-8, (0, 1), 0, -1.333e6),
        (PAIR * 1e-9, 5e-10, (0, 0), 9.1e7, 5.33e8),
        ([[4, 1], [1, 2]], 0.25, (1, 1), 0.259, 0.5378),
    ],
)
def test_released_faults_are_refuted_and_the_right_answers_proved(S, tau, place, wrong, right):
    problem = GraphicalLasso(S, tau)
    best = solved(problem)
    assert (
        best.coef[place] == pytest.approx(right, rel=1e-3) and bound_excess(problem, best, tol=1e-13).within
    )
    coef = best.coef.copy()
    coef[place] = coef[place[::-1]] = wrong
    assert bound_excess(problem, Point(coef), tol=1e-8, hints=[best]).within is False


@pytest.mark.parametrize("coef", [[[1, 1], [1, 1]], [[1, 2], [2, 1]], [[-1, 0], [0, -1]], [[1, 4], [0, 1]]])
def test_a_matrix_that_is_not_positive_definite_is_refuted(coef):
    problem = GraphicalLasso(PAIR, 0.5)
    excess = bound_excess(problem, Point(coef), tol=1e9, hints=[null_model(problem)])
    assert (excess.within, excess.lower, excess.better.coef[0, 0]) == (False, math.inf, 0.5)
    assert objective_value(problem, Point(coef)) == math.inf


def test_a_singular_s_has_a_minimizer_and_one_far_from_definite_has_none():
    singular = GraphicalLasso(np.outer([1, 1, 2], [1, 1, 2]), 0.01)
    assert has_minimizer(singular, [solved(singular)])
    with pytest.warns(ConvergenceWarning):
        indefinite = GraphicalLasso([[1, 2], [2, 1]], 1.0)
        assert not has_minimizer(indefinite, [solved(indefinite)])
    for use in (GraphicalLasso.checked, solved):
        with pytest.raises(ValueError, match="diagonal of S must be positive"):
            use(GraphicalLasso(np.diag([1, 0]), 1.0))


def test_conjugate_gradients_solve_a_dense_graph(monkeypatch):
    monkeypatch.setattr(precision, "_MAX_FACTORED", 0)
    problem = GraphicalLasso(np.cov(np.random.default_rng(0).normal(size=(8, 20))), 0.01)
    assert bound_excess(problem, solved(problem), tol=1e-12).within
