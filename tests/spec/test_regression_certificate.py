"""The certificate of a regression, held against its objective written out plainly in 120-digit decimals."""

import math
import warnings
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse

from sparsefit import ConvergenceWarning
from sparsespec.arithmetic.exact import fraction
from sparsespec.certificate import bound_excess, has_minimizer, null_model, objective_value
from sparsespec.objectives import products, regression_objective
from sparsespec.objectives.regression import without_idle_rows
from sparsespec.objectives.stages import attempt
from sparsespec.problem import LassoProblem, Point, Regression
from tests.spec.regressions import KINDS, regression, solved, tau_max

decimals = np.vectorize(lambda value: Decimal(float(value)), otypes=[object])
LOSSES = {
    "squared": lambda y, eta: (y - eta) ** 2 / 2,
    "logistic": lambda y, eta: (1 + ((1 - 2 * y) * eta).exp()).ln(),
    "poisson": lambda y, eta: eta.exp() - y * eta,
}
HAIR = Fraction(1, 10**90)


def plainly(problem, point):
    with localcontext(prec=120, Emax=10**17, Emin=-(10**17)):
        X = decimals(problem.X.toarray() if sparse.issparse(problem.X) else problem.X)
        n, d = X.shape
        y, coef = decimals(problem.y).reshape(n, -1), decimals(point.coef).reshape(d, -1)
        w = decimals(np.ones(n) if problem.sample_weight is None else problem.sample_weight)
        X, y, w = X[w > 0], y[w > 0], w[w > 0] / w.sum()
        eta = X @ coef + decimals(point.intercept) * int(problem.fit_intercept)
        total = (w @ np.vectorize(LOSSES[problem.loss], otypes=[object])(y, eta)).sum()
        if problem.standardize:
            coef = coef * np.sqrt(w @ (X - w @ X) ** 2)[:, None]
        labels = np.arange(d) if problem.groups is None else problem.groups
        factors = decimals(np.ones(d) if problem.penalty_factor is None else problem.penalty_factor)
        rho = Decimal(float(problem.l1_ratio))
        for label in set(labels):
            size = (coef[labels == label] ** 2).sum().sqrt()
            total += Decimal(problem.tau) * factors[labels == label][0] * (rho + (1 - rho) * size / 2) * size
        return Fraction(total)


def exactly(end):
    return end if isinstance(end, float) else fraction(end.fmpq()) if end.is_finite() else float(end)


def quietly_solved(problem):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return solved(problem)


def perturbed(problem, point, size, seed):
    rng = np.random.default_rng(seed)
    coef = point.coef * (1 + size * rng.normal(size=point.coef.shape))
    coef += (
        size * np.abs(coef).min(where=coef != 0, initial=1e-8) * rng.integers(-1, 2, coef.shape) * (seed % 2)
    )
    return Point(np.clip(coef.T, *problem.box).T, point.intercept + size * rng.normal())


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(KINDS), st.integers(0, 10**6), st.sampled_from([0, 1e-15, 1e-9, 1e-4, 0.3]), st.booleans()
)
def test_every_bound_holds(kind, seed, size, precise):
    problem = regression(kind, seed, most=7).checked()
    best = quietly_solved(problem)
    point = perturbed(problem, best, size, seed).checked(problem)
    objective = attempt(regression_objective.RegressionObjective, without_idle_rows(problem), precise)
    value = attempt(objective.value, point)
    assume(value.upper < 1e100)
    true, least = plainly(problem, point), plainly(problem, best)
    assert exactly(value.lower) - HAIR <= true <= exactly(value.upper) + HAIR
    steps = attempt(list, objective.refinements(point)) or []
    floors = [attempt(floor) for floor in (partial(objective.floor, point), *(step[0] for step in steps))]
    assert all(exactly(floor) <= least + HAIR for floor in (objective.least, *floors) if floor is not None)


@pytest.mark.parametrize("kind", KINDS)
def test_answers_on_either_side_of_the_tolerance_are_told_apart(kind):
    decided = 0
    for seed in range(25):
        problem = regression(kind, seed, most=10)
        best = quietly_solved(problem)
        if not has_minimizer(problem, [best]):
            continue
        assert bound_excess(problem, best, tol=1e-11).within
        point = perturbed(problem, best, 1e-3, seed)
        scale = bound_excess(problem, best, tol=1e-11).at_zero.upper
        if objective_value(problem, point) > 1e100:
            continue
        if scale > 0 and (excess := float(plainly(problem, point) - plainly(problem, best)) / scale) > 1e-10:
            assert bound_excess(problem, point, tol=1.1 * excess, hints=[best]).within is True
            refuted = bound_excess(problem, point, tol=0.9 * excess, hints=[best])
            assert refuted.within is False and plainly(problem, refuted.better) < plainly(problem, point)
            decided += 1
    assert decided >= 12


def problem_of(X, y, tau, **options):
    return Regression(np.array(X, float), np.array(y, float), tau, **options)


LOG2 = math.log(2)
# Answers that released libraries gave, beside the right ones.
FAULTS = {
    "saga's intercept": (
        problem_of([[1], [0], [0]], [0, 1, 1], 1, loss="logistic", fit_intercept=True),
        Point([0], 1.171),
        Point([0], LOG2),
    ),
    "saga's zero": (
        problem_of([[1], [0], [0]], [1, 1, 0], 1 / 8, loss="logistic"),
        Point([0]),
        Point([math.log(5 / 3)]),
    ),
    "multi-task intercepts": (
        problem_of([[1], [-1]], [[1, 2], [3, 2]], 2, fit_intercept=True),
        Point([[0, 0]], [0, 0]),
        Point([[0, 0]], [2, 2]),
    ),
    "a small group": (problem_of([[1e-4], [0], [0]], [1, 0, 0], 1e-5, groups=[0]), Point([0]), Point([7000])),
    "a group of zeros": (
        problem_of([[1, 0], [0, 0]], [2, 0], 0.5, groups=[0, 1]),
        Point([1, 1]),
        Point([1, 0]),
    ),
    "an unpenalised group": (
        problem_of([[0, 1], [0, 0]], [2, 2], 1, groups=[0, 0], penalty_factor=[0, 0]),
        Point([0, 0]),
        Point([0, 2]),
    ),
    "ridge factors": (
        problem_of([[1, 1]], [3], 1, l1_ratio=0, penalty_factor=[1, 2]),
        Point([6 / 7, 6 / 7]),
        Point([1.2, 0.6]),
    ),
    "a constant column": (
        problem_of([[1, 0], [1, 0], [1, 0], [1, 1]], [1, 1, 1, 0], 1 / 8, loss="logistic"),
        Point([0, 0]),
        Point([LOG2, -LOG2]),
    ),
    "a zero factor": (
        problem_of([[1, 0], [0, 1], [1, 1]], [3, 1, 2], 0.5, penalty_factor=[0, 1]),
        Point([0, 0.75]),
        Point([2.5, 0]),
    ),
    "a weak group": (
        problem_of(2 * np.eye(4), [6, 8, 0.6, 0.8], 1, groups=[0, 0, 1, 1]),
        Point([2.4, 3.2, 0.3, 0.4]),
        Point([2.4, 3.2, 0, 0]),
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_released_faults_are_refuted_and_the_right_answers_proved(name):
    problem, wrong, right = FAULTS[name]
    ours = solved(problem)
    assert bound_excess(problem, wrong, tol=1e-8, hints=[ours]).within is False
    assert bound_excess(problem, right, tol=1e-14).within is True
    np.testing.assert_allclose(ours.coef, right.coef, rtol=1e-9, atol=1e-12)


def test_a_plain_lasso_is_half_of_q():
    lasso = LassoProblem(np.ones((1, 1)), np.array([4.0]), 2.0)
    for problem in (lasso.as_regression(), replace(lasso.as_regression(), penalty_factor=1.0)):
        excess = bound_excess(problem, Point([4]), tol=0.2, slack=0.39, hints=[Point([2])])
        assert excess.within is False and bound_excess(problem, Point([4]), tol=0.2, slack=0.41).within
        assert (excess.lower, excess.absolute.lower, *excess.at_zero) == pytest.approx((0.25, 2, 8, 8))
    assert objective_value(lasso, Point([4])) == pytest.approx(16)


def test_a_point_outside_its_bounds_is_refuted_with_a_better_one():
    problem = problem_of([[1]], [-4], 1, positive=True)
    excess = bound_excess(problem, Point([-3]), tol=1.0, hints=[Point([-1]), Point([0])])
    assert (excess.within, excess.lower, excess.better.coef) == (False, math.inf, [0])
    assert objective_value(problem, Point([-1e-300])) == math.inf


def test_a_far_box_does_not_inflate_the_scale():
    # At the corner (30, 0) of the box the loss is e³⁰, while the minimum is about 1.
    problem = problem_of([[1, 1], [0, 0]], [2, 1], 1e-3, loss="poisson", lower=[30, -np.inf])
    assert null_model(problem).coef.tolist() == [30, 0]
    excess = bound_excess(problem, Point([30, -29.3]), tol=1e-8, hints=[solved(problem)])
    assert excess.within is False and excess.at_zero.upper < 1


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("size", [1e4, 1e300, -1e300])
def test_a_wild_answer_is_refuted(loss, size):
    problem = problem_of([[1e20], [1], [0]], [1, 0, 1], 0.1, loss=loss, l1_ratio=0.5)
    excess = bound_excess(problem, Point([size]), tol=1e-8, hints=[null_model(problem)])
    assert excess.within is False and excess.better is not None


@pytest.mark.parametrize(
    ("X", "y", "options"),
    [
        ([[1], [2]], [1, 1], {"loss": "logistic", "fit_intercept": True}),
        ([[1], [2]], [0, 0], {"loss": "poisson", "fit_intercept": True}),
        ([[1], [-1]], [1, 0], {"loss": "logistic", "penalty_factor": [0]}),
        ([[1], [0], [0]], [1, 0, 1], {"loss": "logistic", "penalty_factor": [0]}),
        ([[1], [0]], [0, 3], {"loss": "poisson", "penalty_factor": [0]}),
    ],
)
def test_no_minimizer_is_claimed_where_there_is_none(X, y, options):
    problem = problem_of(X, y, 0.1, **options)
    assert not has_minimizer(problem, [Point([size], size) for size in (-800, -40, -1, 1, 40, 800)])
    if not problem.fit_intercept:
        for held in (replace(problem, penalty_factor=[1]), replace(problem, lower=-5, upper=5)):
            assert has_minimizer(held, [solved(held)])


def test_floats_alone_prove_a_fit_on_float32_blocks(monkeypatch):
    monkeypatch.setattr(regression_objective, "MAX_PRECISE_ENTRIES", 0)
    monkeypatch.setattr(products, "_BLOCK_ENTRIES", 1)
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(100, 6)) + 2000).astype(np.float32)
    X[:, 0] = 1
    y = rng.integers(0, 2, 100)
    problem = Regression(
        X, y, 0.01, "logistic", fit_intercept=True, standardize=True, penalty_factor=[1, 0, 1, 1, 1, 1]
    )
    best = solved(problem)
    assert problem.checked().X is X and bound_excess(problem, best, tol=1e-8).within
    assert objective_value(problem, best) == pytest.approx(float(plainly(problem, best)), rel=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_the_null_model_is_optimal_from_tau_max_on(kind):
    free = {"penalty_factor": None, "lower": None, "upper": None, "positive": False, "l1_ratio": 1.0}
    problem = replace(regression(kind, 3), **free, standardize=False)
    for share, within in [(1.001, True), (0.9, False)]:
        problem = replace(problem, tau=share * tau_max(problem))
        assert bound_excess(problem, null_model(problem), tol=1e-9, hints=[solved(problem)]).within is within


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "huber"}, "loss must be one of"),
        ({"loss": "logistic"}, "0s and 1s"),
        ({"l1_ratio": 2}, "l1_ratio"),
        ({"penalty_factor": [1, -1]}, "penalty_factor"),
        ({"lower": [1, 2, 3]}, "lower must"),
        ({"upper": -1, "positive": True}, "no finite value"),
        ({"groups": [0, 0], "positive": True}, "cannot be combined"),
        ({"groups": [0, 0], "penalty_factor": [1, 2]}, "throughout each group"),
        ({"groups": [0]}, "groups must"),
    ],
)
def test_judge_and_solver_name_a_bad_argument(options, message):
    problem = problem_of(np.eye(2), [1, 2], 1, **options)
    for use in (Regression.checked, solved):
        with pytest.raises(ValueError, match=message):
            use(problem)
