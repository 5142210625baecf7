"""`lasso` and `lasso_path` reach their gap on every route and at every scale, and the gap is honest."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sparsefit
from properties.library.inputs import (
    LAYOUTS,
    counting,
    dense,
    examples,
    generators,
    lasso_problems,
    options_of,
    patched,
)
from properties.library.references import assert_close
from properties.library.solving import NOT_IN_ONE_CALL, ROUTES, TASKS, assert_solved, fits_of
from sparsecheck.claims.library.calls import one_of
from sparsecheck.claims.library.lasso import assert_as_promised
from sparsefit.solver import driver, search
from sparsefit.solver.working_set import WorkingSet
from sparsespec.problem import LassoProblem


@pytest.mark.parametrize("route", ROUTES)
@examples(0.4)
@given(problem=lasso_problems((30, 60), (1, 120), shares=(0.5, 0.2, 0.05)), task=TASKS, rng=generators())
def test_each_route_reaches_the_gap_without_the_last_resort(route, problem, task, rng):
    with patched(ROUTES[route]), counting(driver, "polish") as polished:
        fits = fits_of(problem, task, rng, tol=1e-9)
    for each, fit in fits:
        assert_solved(each, fit, 1e-9)
    assert not polished.called


@pytest.mark.parametrize("shape", [((300, 400), (120, 280)), ((60, 150), (400, 900))])
@examples(0.25)
@given(data=st.data(), task=TASKS, rng=generators())
def test_a_large_problem_is_solved_in_a_few_rounds(shape, data, task, rng):
    problem = data.draw(lasso_problems(*shape, shares=(0.3, 0.03, 0.003)))
    with patched(one_of(rng, [{}, NOT_IN_ONE_CALL])), counting(search._Search, "advance") as rounds:
        fits = fits_of(problem, task, rng)
    for each, fit in fits[:3]:
        assert_solved(each, fit)
    assert rounds.call_count <= 25 + len(fits) * (3 if task == "path" else 25)


@examples(0.3)
@given(problem=lasso_problems((50, 80), (400, 600), shares=(0.5,)), route=st.sampled_from(list(ROUTES)[2:]))
def test_a_sparse_answer_needs_a_small_working_set(problem, route):
    with patched(ROUTES[route]), counting(WorkingSet, "check") as checks:
        [(_, fit)] = fits_of(problem, "one", None)
    assert len(checks.call_args.args[0].members) <= 100 + 2 * np.count_nonzero(fit.coef)
    with patched(ROUTES[route]), counting(search._Search, "advance") as rounds:
        [(_, again)] = fits_of(problem, "one", None, start=fit.coef, tol=1e-9)
    assert_solved(problem, again, 1e-9)
    assert rounds.call_count == 1


@examples()
@given(
    problem=lasso_problems(degenerate=True, shares=(2, 0.5, 0.02, 1e-6)),
    route=st.sampled_from(list(ROUTES)[:4]),
    task=TASKS,
    tol=st.sampled_from([1e-2, 1e-12, 1e-14]),
    rng=generators(),
)
def test_the_gap_is_honest_on_degenerate_problems(problem, route, task, tol, rng):
    with patched(ROUTES[route]):
        fits = fits_of(problem, task, rng, tol=tol)
    for each, fit in fits[:2]:
        assert_as_promised(each, fit, tol)


@examples(0.5)
@given(problem=lasso_problems((20, 30), (1, 5)), route=st.sampled_from(list(ROUTES)), rng=generators())
def test_a_start_is_kept_if_it_is_a_minimizer_and_does_no_harm_if_it_is_wild(problem, route, rng):
    """Each column comes twice, so any split of its coefficient will do."""
    [(_, fit)], share = fits_of(problem, "one", rng), rng.uniform(0.1, 0.9)
    power = one_of(rng, [0, 0, 400])
    X, tau = np.ldexp(np.tile(dense(problem.X), 2), power), np.ldexp(problem.tau, power)
    twice = replace(problem, X=one_of(rng, LAYOUTS)(X), tau=tau)
    start = np.ldexp(np.r_[share * fit.coef, (1 - share) * fit.coef], -power)
    with patched(ROUTES[route]):
        assert_close(fits_of(twice, "one", rng, start=start, tol=1e-6)[0][1].coef, start, 1e-3)
        both = sparsefit.lasso(
            twice.X, np.outer(twice.y, [1, -1]), tau, start=[start, -start], tol=1e-6, **options_of(twice)
        )
        assert_close(both.coef, np.array([start, -start]), 1e-3)
        with counting(driver, "polish") as polished:
            assert_solved(*fits_of(problem, "one", rng, start=1e30 * (fit.coef + 1), tol=1e-9)[0], 1e-9)
    assert not polished.called


POWERS = st.sampled_from([0, 100, -100, 170, -170, 480, -480])


@examples()
@given(problem=lasso_problems((8, 12), (1, 4)), x=POWERS, y=POWERS, task=TASKS, seed=st.integers(0, 99))
def test_scaling_the_data_by_powers_of_two_scales_the_answer(problem, x, y, task, seed):
    scaled = replace(
        problem, X=problem.X * 2.0**x, y=np.ldexp(problem.y, y), tau=np.ldexp(problem.tau, x + y)
    )
    plain, found = (fits_of(each, task, np.random.default_rng(seed)) for each in (problem, scaled))
    for (each, _), (_, fit) in zip(plain, found, strict=True):
        assert_solved(
            each, replace(fit, coef=np.ldexp(fit.coef, x - y), intercept=np.ldexp(fit.intercept, -y)), 1e-10
        )


@examples(0.4)
@given(
    problem=lasso_problems((8, 12), (2, 4)), power=st.sampled_from([-900, -500, 60, 200]), rng=generators()
)
def test_one_column_may_have_a_scale_of_its_own(problem, power, rng):
    X = dense(problem.X).copy()
    X[:, 0] = np.ldexp(X[:, 0], power)
    assert_as_promised(*fits_of(replace(problem, X=one_of(rng, LAYOUTS)(X)), "one", rng)[0])


@examples(0.2)
@given(x=st.floats(1, 2), y=st.floats(1.1, 2), layout=st.sampled_from(LAYOUTS))
def test_an_answer_that_no_float_holds_is_refused_or_reported(x, y, layout):
    with pytest.raises(ValueError, match="rescale X or y"):
        sparsefit.lasso(layout([[x * 1e-300]]), [y * 1e300], 0.5)
    problem = LassoProblem(layout([[x * 1e300]]), np.array([y * 1e-300]), 0.5)
    with pytest.warns(sparsefit.ConvergenceWarning):
        fit = sparsefit.lasso(problem.X, problem.y, problem.tau)
    # The coefficient underflows to 0, whose excess is (1 − τ/xy)².
    assert not fit.converged
    assert (1 - 0.5 / x / y) ** 2 * (1 - 1e-12) <= fit.gap <= 1.01
    with pytest.warns(sparsefit.ConvergenceWarning, match="1 of 2"):
        fits = sparsefit.lasso(problem.X, [[problem.y[0], 0]], problem.tau)
    assert fits.converged.tolist() == [False, True]


@examples(0.4)
@given(problem=lasso_problems(), task=TASKS, bad=st.sampled_from([np.nan, np.inf]), rng=generators())
def test_an_entry_that_is_not_finite_is_found_wherever_it_is(problem, task, bad, rng):
    """The solver takes float64 arrays unread, and an entry counts even where its row has no weight."""
    X, y, row = dense(problem.X).copy(), problem.y.copy(), rng.integers(len(problem.y))
    X[row, rng.integers(X.shape[1])] = y[row] = bad
    options = options_of(problem) | one_of(rng, [{}, {"sample_weight": np.arange(len(y)) != row}])
    with pytest.raises(ValueError, match=r"^X "):
        sparsefit.lasso(one_of(rng, LAYOUTS)(X), problem.y, problem.tau, **options)
    with pytest.raises(ValueError, match=r"^y "):
        sparsefit.lasso(problem.X, y if task == "one" else np.c_[problem.y, y], problem.tau, **options)


@examples(0.3)
@given(problem=lasso_problems((8, 12), (1, 4)), rng=generators())
def test_every_way_of_storing_a_design_gives_the_same_fit(problem, rng):
    X = np.rint(8 * dense(problem.X) / (abs(problem.X).max() or 1))
    problem, halves = replace(problem, X=X, tau=problem.y.std()), sparse.csc_array(X / 2)
    repeated = sparse.csc_array((halves.data.repeat(2), halves.indices.repeat(2), 2 * halves.indptr), X.shape)
    long = sparse.csc_array(X)
    long.indices, long.indptr = long.indices.astype(np.int64), long.indptr.astype(np.int64)
    strided = X.repeat(2, axis=1)[:, ::2]
    for form in (
        repeated,
        long,
        strided,
        sparse.coo_matrix(X.astype(int)),
        X.astype(np.float32),
        X.astype(object),
    ):
        assert_solved(problem, fits_of(replace(problem, X=form), "one", rng)[0][1], 1e-10)
    assert repeated.nnz == 2 * halves.nnz and np.array_equal(repeated.toarray(), X)
