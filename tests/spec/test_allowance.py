"""The allowance covers a solver that is exact for rounded data, and little else."""

from dataclasses import replace

import numpy as np
import pytest

from sparsespec.certificate import bound_excess
from sparsespec.objectives.allowance import DOUBLE, clip_to_bounds, rounding_allowance
from sparsespec.problem import LassoProblem, Point, Regression
from tests.spec.regressions import KINDS, regression, solved, tau_max

SINGLE = 2.0**-24


def within(problem, point, roundoff):
    hints = [solved(problem)]
    slack = rounding_allowance(problem, point, roundoff=roundoff, tol=1e-8, hints=hints).answer
    return bound_excess(problem, point, tol=1e-8, slack=slack, hints=hints).within


@pytest.mark.parametrize("kind", KINDS)
def test_a_fit_to_data_rounded_to_single_precision_passes(kind):
    for seed in range(12):
        problem = replace(regression(kind, seed, most=8), penalty_factor=None, standardize=False)
        rounded = solved(replace(problem, X=problem.X.astype(np.float32), y=problem.y.astype(np.float32)))
        point = Point(rounded.coef.astype(np.float32), np.float32(rounded.intercept))
        assert within(problem, clip_to_bounds(problem, point, roundoff=SINGLE), SINGLE)


def test_a_penalty_off_by_a_hundredth_fails_in_single_precision():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 5))
    problem = Regression(X, X[:, 0] + X[:, 1], 1.0)
    problem = replace(problem, tau=tau_max(problem) / 2)
    assert within(problem, solved(replace(problem, tau=1.01 * problem.tau)), SINGLE) is False


@pytest.mark.parametrize("factor", [0.0, 1.0])
def test_a_wild_answer_does_not_widen_its_allowance(factor):
    problem = Regression(np.ones((2, 2)), np.array([1.0, 3.0]), 0.1, penalty_factor=factor)
    wild = Point(np.array([1e15, -1e15]))
    assert (
        rounding_allowance(problem, wild, roundoff=DOUBLE, tol=1e-8, hints=[solved(problem)]).answer < 1e-12
    )
    assert within(problem, wild, DOUBLE) is False


def test_the_lasso_has_the_documented_allowance_in_the_units_of_q():
    problem = LassoProblem(np.ones((2, 2)), np.array([3.0, 3.0]), 0.1)
    shift = 6 * DOUBLE * 4  # The terms are |y| + |X||θ| = 4.
    allowed = rounding_allowance(problem, Point([1, 0]), roundoff=DOUBLE, tol=1e-8)
    assert allowed.answer == pytest.approx(4 * shift * 3, rel=1e-9, abs=0)
    assert allowed.gap == pytest.approx(allowed.answer + 4 * shift * 4, rel=1e-9, abs=0)


def test_a_constant_response_allows_an_interior_point_answer_and_no_more():
    problem = Regression(
        np.array([[1.0], [3.0]]), np.array([5.0, 5.0]), 0.5, fit_intercept=True, l1_ratio=0.5
    )
    assert [within(problem, Point([coef], 5.0), DOUBLE) for coef in (1e-12, 1e-6)] == [True, False]


def test_only_an_overstep_of_the_size_of_rounding_is_clipped():
    X = np.diag([1.0, 1.0, 1.0, 1e6, 0.0])
    problem = Regression(X, np.ones(5), 0.1, lower=[0, 0, 2, 0, 1e-12])
    point = Point(np.array([-1e-17, -1e-6, 2 - 1e-15, -1e-10, 0]))
    assert clip_to_bounds(problem, point, roundoff=DOUBLE).coef.tolist() == [0, -1e-6, 2, -1e-10, 0]
