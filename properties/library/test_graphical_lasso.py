"""`graphical_lasso` runs until rounding stops it, or says that it found no minimizer."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from properties.library.inputs import counting, examples, generators, graphical_problems, patched
from properties.library.references import assert_close, violations
from sparsefit import ConvergenceWarning, graphical_lasso
from sparsefit.newton import precision
from sparsespec.certificate import bound_excess, null_model, objective_value
from sparsespec.problem import Point

BY_FACTORS_OR_ITERATION = st.sampled_from([{}, {"newton.precision._MAX_FACTORED": 0}])


@examples(0.5)
@given(problem=graphical_problems(), route=BY_FACTORS_OR_ITERATION)
def test_the_precision_matrix_is_the_minimizer(problem, route):
    with patched(route), counting(precision, "minimise_model") as steps:
        Theta = graphical_lasso(problem.S, problem.tau)
    assert np.array_equal(Theta, Theta.T) and steps.call_count <= 25
    assert bound_excess(problem, Point(Theta), tol=1e-12).within
    penalties = problem.tau * (1 - np.eye(len(Theta)))
    assert violations(Theta, problem.S - np.linalg.inv(Theta), penalties).max() <= 1e-10 * problem.S.max()


@examples(0.3)
@given(problem=graphical_problems(), rng=generators())
def test_only_the_symmetric_part_counts_and_a_huge_penalty_leaves_no_edge(problem, rng):
    S, skew = problem.S, np.triu(rng.normal(size=problem.S.shape)) * problem.S.diagonal().min()
    assert_close(graphical_lasso(S + skew - skew.T, problem.tau), graphical_lasso(S, problem.tau), 1e-8)
    assert_close(graphical_lasso(S, 1e308), np.diag(1 / S.diagonal()))


@examples(0.05)
@given(correlation=st.floats(1.5, 10), tau=st.floats(0.01, 0.4))
def test_a_matrix_that_is_far_from_any_covariance_gives_a_warning(correlation, tau):
    with pytest.warns(ConvergenceWarning, match="graphical_lasso"):
        graphical_lasso([[1, correlation], [correlation, 1]], tau)


@examples(0.4)
@given(problem=graphical_problems(), route=BY_FACTORS_OR_ITERATION, rng=generators())
def test_the_curvature_is_the_hessian_of_the_log_determinant(problem, route, rng):
    """Its entry for two symmetric directions D and E is tr(WDWE)."""
    p = len(problem.S)
    W = problem.S / problem.S.max() + np.eye(p) / 10
    units = [np.outer(np.eye(p)[i], np.eye(p)[j]) for i, j in zip(*np.triu_indices(p), strict=True)]
    directions = W @ np.array([np.maximum(unit, unit.T) for unit in units])
    hessian = np.einsum("aij,bji->ab", directions, directions)

    curvature = precision._Kronecker(precision._Triangle(p), np.linalg.inv(W), W)
    step = rng.normal(size=len(hessian))
    assert_close(curvature.diagonal, hessian.diagonal())
    assert_close(curvature.times(step), hessian @ step)
    for free in (np.arange(len(step)), np.flatnonzero(step >= np.median(step))):
        with patched(route), counting(precision._Triangle, "matrix") as products:
            solution = curvature.solve(free, step[free])
        assert_close(hessian[np.ix_(free, free)] @ solution, step[free], 1e-5)
        # With every entry free, the preconditioner is the inverse.
        assert len(free) < len(step) or products.call_count <= 4


@examples(0.3)
@given(problem=graphical_problems(), steps=st.integers(1, 6))
def test_a_fit_that_is_cut_short_warns_and_has_only_gone_down(problem, steps):
    with patched({"newton.precision._MAX_STEPS": steps}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        point = Point(graphical_lasso(problem.S, problem.tau))
    assert caught or bound_excess(problem, point, tol=1e-9).within
    assert objective_value(problem, point) <= objective_value(problem, null_model(problem)) + 1e-6
