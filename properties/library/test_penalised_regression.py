"""`penalised_regression` runs until rounding stops it, for every loss and option, or says that it did not."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from properties.library.inputs import (
    counting,
    dense,
    examples,
    generators,
    options_of,
    patched,
    regressions,
    tau_max,
)
from properties.library.references import assert_close, weights_of
from properties.library.solving import LOW_LIMITS, solved
from sparsecheck.claims.library.calls import one_of
from sparsecheck.problems.regression.oracle import cvxpy_regression
from sparsefit import ConvergenceWarning, penalised_regression
from sparsefit.newton import descent
from sparsespec.certificate import bound_excess, objective_value
from sparsespec.problem import Point, Regression


def assert_is_minimizer(problem, point):
    """The certificate proves an excess of at most 1e-12."""
    assert bound_excess(problem, point, tol=1e-12).within


@examples(1.5)
@given(problem=regressions())
def test_the_fit_is_a_minimizer(problem):
    before = dense(problem.X).copy()
    assert_is_minimizer(problem, solved(problem))
    assert np.array_equal(dense(problem.X), before)


@examples(0.15)
@given(problem=regressions(degenerate=False))
def test_cvxpy_finds_nothing_better(problem):
    ours, theirs = solved(problem), cvxpy_regression(problem)
    if theirs is not None:
        best = objective_value(problem, theirs)
        assert objective_value(problem, ours) <= best + 1e-8 * abs(best)


@examples()
@given(problem=regressions(columns=(3, 40), shares=(0.5, 0.1, 0.01)))
def test_the_routes_for_huge_problems_reach_a_minimizer(problem):
    with patched(LOW_LIMITS):
        assert_is_minimizer(problem, solved(problem))


@examples(0.3)
@given(problem=regressions(rows=(10, 30), columns=(150, 500), shares=(0.5, 0.2), degenerate=False))
def test_a_wide_problem_takes_a_few_rounds_on_a_few_columns(problem):
    with counting(descent, "_working_set") as rounds:
        point = solved(problem)
    assert_is_minimizer(problem, point)
    assert rounds.call_count <= 16
    if problem.groups is None and problem.l1_ratio == 1:
        largest = max(len(call.args[1]) for call in rounds.call_args_list)
        assert largest <= 100 + 2 * np.count_nonzero(point.coef)


@examples()
@given(problem=regressions(rows=(14, 20), shares=(0.5, 0.1), degenerate=False))
def test_newton_needs_a_few_steps_and_hardly_any_from_the_answer(problem):
    """The model of the squared loss is the loss itself, so further steps only remove rounding."""
    problem = replace(problem, l1_ratio=1.0, standardize=False)  # Otherwise the penalty may be next to none.
    method = "minimise_model" if problem.groups is None and problem.y.ndim == 1 else "minimise_grouped_model"
    with counting(descent, method) as cold:
        point = solved(problem)
    with counting(descent, method) as warm:
        assert_is_minimizer(problem, solved(problem, start=point.coef))
    assert cold.call_count <= (4 if problem.loss == "squared" else 25)
    assert problem.fit_intercept or warm.call_count <= 3


@examples(0.6)
@given(problem=regressions(), size=st.sampled_from([1e-12, 0.1, 3, 1e3, 1e30]), rng=generators())
def test_any_start_leads_to_a_minimizer(problem, size, rng):
    best = solved(problem).coef
    start = best + size * (abs(best).max() or 1) * rng.normal(size=best.shape)
    kept = start.copy()
    with patched(one_of(rng, [{}, LOW_LIMITS])):
        assert_is_minimizer(problem, solved(problem, start=start))
    assert np.array_equal(start, kept)


@examples(0.6)
@given(problem=regressions(rows=(30, 40), columns=(1, 4), degenerate=False), share=st.floats(0.1, 0.9))
def test_a_start_that_is_one_of_many_minimizers_is_kept(problem, share):
    """Each column comes twice, so any split of its coefficient will do."""
    plain = {"l1_ratio": 1.0, "penalty_factor": None, "groups": None, "lower": None, "upper": None}
    problem = replace(problem, **plain)
    coef = solved(problem).coef
    start, twice = np.r_[share * coef, (1 - share) * coef], replace(problem, X=np.tile(dense(problem.X), 2))
    if not problem.fit_intercept:
        assert_close(solved(twice, start=start).coef, start, 0.05)


@examples(0.5)
@given(problem=regressions(degenerate=False), rng=generators())
def test_the_origin_and_the_type_of_the_data_do_not_matter(problem, rng):
    X = dense(problem.X).astype(np.float32)
    assert_is_minimizer(replace(problem, X=X), solved(replace(problem, X=X)))
    if problem.fit_intercept:
        y = problem.y + 1e5 * problem.y.std() * (problem.loss == "squared")
        moved = replace(problem, X=X + 1e5 * abs(X).max() * rng.normal(size=X.shape[1]), y=y)
        assert_is_minimizer(moved, solved(moved))


@examples(0.5)
@given(problem=regressions())
def test_the_model_holds_the_moments_of_the_columns(problem):
    with patched(LOW_LIMITS), counting(descent, "descend") as calls:
        solved(problem)
    model, weights = calls.call_args.args[0], weights_of(problem)
    X = dense(problem.X)
    means = np.average(X, axis=0, weights=weights) * problem.fit_intercept
    spreads = np.sqrt(np.average((X - means) ** 2, axis=0, weights=weights))
    assert_close(model.means, means, scale=abs(X).max())
    assert_close(model.spreads, spreads, scale=abs(X).max())
    if problem.fit_intercept:
        assert not model.spreads[np.ptp(X[weights > 0], axis=0) == 0].any()


@examples(0.1)
@given(rng=generators(), layout=st.sampled_from([np.array, sparse.csr_array]))
def test_labels_that_a_free_column_separates_give_a_warning(rng, layout):
    x = rng.uniform(1, 2, 6) * [1, -1, 1, -1, 1, -1]
    with pytest.warns(ConvergenceWarning, match="penalised_regression"):
        fit = penalised_regression(layout(x[:, None]), x > 0, 1.0, loss="logistic", penalty_factor=0)
    assert fit.converged is False


@examples(0.6)
@given(
    problem=regressions(columns=(3, 12), shares=(0.3, 0.01)),
    rounds=st.integers(1, 4),
    steps=st.integers(1, 6),
)
def test_a_fit_that_is_cut_short_is_not_called_converged(problem, rounds, steps):
    limits = {"newton.descent._MAX_ROUNDS": rounds, "newton.descent._MAX_NEWTON_STEPS": steps}
    with (
        patched(LOW_LIMITS | limits),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always", ConvergenceWarning)
        fit = penalised_regression(problem.X, problem.y, problem.tau, **options_of(problem))
    assert fit.converged is (not caught)
    if fit.converged:
        assert_is_minimizer(problem, Point(fit.coef, fit.intercept))


@examples(0.6)
@given(problem=regressions(rows=(4, 8), columns=(10, 30), shares=(0.3,), degenerate=False), rng=generators())
def test_a_huge_problem_is_never_copied_or_factored_whole(problem, rng):
    if single := isinstance(problem.X, np.ndarray) and rng.random() < 0.5:
        problem = replace(problem, X=problem.X.astype(np.float32), sample_weight=None)
    with patched(LOW_LIMITS), counting(descent, "_newton") as calls:
        solved(problem)
    for model, A, penalty, _ in (call.args for call in calls.call_args_list):
        assert not single or model.X is problem.X
        if penalty.groups is not None:  # A group needs no more columns than there are rows.
            assert np.bincount(penalty.groups).max(initial=0) <= max(A.shape[0], 2)
        elif A.shape[1] > model.fit_intercept:
            assert sparse.issparse(A) == sparse.issparse(problem.X)


@examples(0.6)
@given(problem=regressions(rows=(6, 8), columns=(70, 90), shares=(0.3,), degenerate=False), rng=generators())
def test_a_start_loses_its_dust_and_is_dropped_if_it_is_far_worse_than_zero(problem, rng):
    """An interior-point solver leaves such dust, which would put every column into the working set."""
    problem = Regression(problem.X, problem.y, problem.tau, problem.loss)
    problem = replace(problem, tau=tau_max(problem) / 3)
    best = solved(problem).coef
    dust = abs(best).max() * rng.uniform(1, 2, best.shape)
    for start in (
        best + 1e-13 * dust,
        1e3 * dust,
        *[best + 1e-7 * dust] * (best.ndim == 1),
    ):
        with counting(descent, "_working_set") as rounds:
            solved(problem, start=start)
        first, support = set(rounds.call_args_list[0].args[1]), set(best.nonzero()[0])
        if abs(start - best).max() > abs(best).max():
            assert not first
        else:
            assert support <= first and len(first) <= max(len(support), len(problem.y))
