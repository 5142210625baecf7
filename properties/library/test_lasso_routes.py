"""The Lasso solver avoids needless work. Effort is counted in calls, and only where the choice is plain."""

from dataclasses import replace
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sparsefit
from properties.library.inputs import (
    counting,
    examples,
    generators,
    lasso_problems,
    options_of,
    patched,
    tau_max,
)
from properties.library.references import assert_close, plain_lasso
from properties.library.solving import ROUTES, WORKING_SETS, fits_of, minimizer, restated
from sparsecheck.claims.library.calls import one_of
from sparsefit.solver import costs, descent, driver, search
from sparsefit.solver.working_set import WorkingSet
from sparsespec.problem import LassoProblem

# Rows, columns, their common part, τ as a share of its largest, the penalties or responses; then the route.
PLAIN_CHOICES = [
    (3000, 30, 0, 0.5, "one", 1, True),
    (60, 100, 0, 0.5, "one", 1, True),
    (50, 1500, 0, 0.1, "one", 1, False),
    (50, 1500, 0, 0.1, "path", 100, False),
    (100, 300, 0, 0.5, "responses", 100, True),
    (100, 1500, 0, 0.5, "responses", 3, False),
    (800, 150, 0, 0.5, "one", 1, False),
    (800, 150, 0, 1e-3, "one", 1, True),
    (800, 150, 0, 1e-3, "path", 3, True),
    (500, 300, 0, 0.5, "one", 1, False),
    (500, 300, 1, 0.5, "one", 1, False),
    (500, 300, 0, 0.5, "path", 3, False),
    (500, 300, 0, 0.5, "path", 100, True),
    (500, 300, 0, 1e-5, "path", 3, True),
    (500, 300, 1, 1e-5, "one", 1, True),
    (2000, 300, 0, 1e-5, "one", 1, False),
]


def planted(rng, n, d, share, common=0):
    X = (rng.normal(size=(n, d)) + common * rng.normal(size=(n, 1))) * one_of(rng, [1e-3, 1, 1e3])
    problem = LassoProblem(
        X, (X[:, :3].sum(axis=1) + X.std() * rng.normal(size=n)) * one_of(rng, [1e-3, 1e3]), 1.0
    )
    return replace(problem, tau=share * tau_max(problem))


@examples(0.03)
@given(rng=generators())
def test_the_whole_gram_matrix_is_formed_where_most_of_it_is_used(rng):
    for n, d, common, share, task, count, expected in PLAIN_CHOICES:
        design, batch = restated(planted(rng, n, d, share, common))
        batch = batch.take(np.zeros(count, int))
        if task == "path":
            batch = batch._replace(levels=batch.levels * np.geomspace(1 / share, 1, count))
        assert costs.whole_gram_pays(design, batch, chained=task == "path") == expected, (n, d, share, task)


@examples(0.3)
@given(problem=lasso_problems((20, 60), (1, 150)))
def test_a_small_dense_problem_needs_no_python_loop_and_a_tall_one_is_read_once(problem):
    with counting(driver, "restate") as restating:
        fits_of(problem, "one", None, tol=1e-9)
    assert restating.called == sparse.issparse(problem.X)
    if 3 * problem.X.shape[1] <= len(problem.y):
        with counting(WorkingSet, "residuals") as passes, counting(driver, "polish") as polished:
            sparsefit.lasso_path(
                problem.X,
                problem.y,
                problem.tau * np.array([2, 1e-3, 1e-6]),
                tol=1e-10,
                **options_of(problem),
            )
        assert not passes.called and not polished.called


@examples(0.1)
@given(width=st.integers(300, 600), layout=st.sampled_from([np.array, sparse.csc_array]), rng=generators())
def test_the_cost_of_a_gram_matrix_is_in_proportion_to_its_products(width, layout, rng):
    """A sweep has one product for each entry, and the matrix about `width` times as many, though faster."""
    X = rng.normal(size=(1000, 600)) * (rng.random((1000, 600)) < 0.5)
    design = restated(LassoProblem(layout(X), X[:, 0], 1.0))[0]
    work, half = WorkingSet(design, np.arange(width)), WorkingSet(design, np.arange(width // 2))
    found = []
    for work.known in (0, width // 2, width - 1, width):
        found.append(costs.gram_in_sweeps(work))
    assert width / 30 <= found[0] <= width / 2 and found[0] > 1.5 * costs.gram_in_sweeps(half)
    assert 0.5 * found[0] < found[1] < 0.95 * found[0] and 0.2 * found[0] > found[2] > found[3] > 0


@examples()
@given(
    problem=lasso_problems((20, 60), (20, 300), shares=(0.3, 0.03)),
    route=st.sampled_from(list(ROUTES)[2:4]),
    rng=generators(),
)
def test_each_round_knows_its_residual_and_takes_in_the_columns_under_most_pressure(problem, route, rng):
    (A, b, _), (design, batch) = plain_lasso(problem), restated(problem)
    start, choose = minimizer(problem) * one_of(rng, [0, 0, 0.5]), search._Search._choose_members

    def checked_choice(state, level, support):
        before, coef = state.work.members, state.coef
        residual = b - A[:, before] @ coef
        pressures, scale = abs(residual @ A), abs(b @ A).max()
        outside = np.where(np.isin(np.arange(len(pressures)), before), 0, pressures)
        assert_close(state.residual, residual, 1e-8, scale=abs(b).max())
        assert_close(state.inside, pressures[before], 1e-8, scale)
        assert_close(state.outside, outside, 1e-8, scale)
        assert support == np.count_nonzero(coef) and 0 <= state.hits <= 1

        cutoff = choose(state, level, support)
        after = state.work.members
        new, left = np.setdiff1d(after, before), np.delete(outside, after).max(initial=0)
        assert len(set(after)) == len(after) and set(before[coef != 0]) <= set(after)
        assert (pressures[new] >= max(left, level / 2) - 1e-8 * scale).all()
        assert_close(max(cutoff, level), max(left, level), 1e-8, scale)
        assert (pressures[np.setdiff1d(before, after)] < max(cutoff, level)).all()
        return cutoff

    with (
        patched(ROUTES[route]),
        mock.patch.object(search._Search, "_choose_members", checked_choice),
        np.errstate(all="ignore"),
    ):
        assert search.search(design, batch, start[None], 1e-9)[0] <= 1e-9


@examples(0.3)
@given(d=st.integers(20, 60), share=st.sampled_from([0.1, 0.2]), rng=generators())
def test_where_sweeps_are_cheap_they_sketch_from_afar_and_finish_without_a_gram_matrix(d, share, rng):
    problem = planted(rng, 10 * d, d, share)
    best = minimizer(problem)
    for start, is_far in ((None, True), (best * 1e-3, True), (best * 1.01, False)):
        with (
            patched(ROUTES["sweeps first"]),
            counting(search._Search, "_sketch") as sketches,
            counting(WorkingSet, "gram") as grams,
            counting(descent._Sweeper, "__call__") as sweeps,
        ):
            fits_of(problem, "one", None, start=start, tol=1e-9)
        assert sketches.called == is_far and sketches.call_count <= 4
        assert not grams.called and sweeps.call_count <= 60


@examples(0.3)
@given(
    count=st.integers(10, 30),
    route=st.sampled_from(list(ROUTES)[3:]),
    at_once=st.sampled_from([1, 4]),
    rng=generators(),
)
def test_along_a_straight_piece_of_the_path_each_level_starts_at_its_answer(count, route, at_once, rng):
    """The penalties are so small that every coefficient keeps its sign."""
    X = rng.normal(size=(40, 4)) + rng.normal(size=(40, 1))
    y, moves = X @ rng.choice([-1, 1], 4), {}

    def descend(work, level, accuracy, budget, coef, residual):
        before = coef.copy()
        reached = descent.descend(work, level, accuracy, budget, coef, residual)
        moves.setdefault(level, abs(coef - before).max())
        return reached

    batches = {"solver.costs.levels_at_once": lambda _, levels, __: min(at_once, len(levels))}
    with patched(ROUTES[route] | batches | {"solver.search.descend": descend}):
        path = sparsefit.lasso_path(X, y, np.geomspace(0.02, 0.01, count))
    steps = abs(np.diff(path.coef, axis=0)).max(axis=1)
    assert max(list(moves.values())[-count + 2 :]) <= 1e-2 * steps.min()


@examples(0.2)
@given(layout=st.sampled_from([np.array, sparse.csc_array]), rng=generators())
def test_close_penalties_share_their_passes_over_the_design(layout, rng):
    problem = planted(rng, 100, 300, 0.5)
    problem = replace(problem, X=layout(problem.X))
    with patched(WORKING_SETS), counting(WorkingSet, "check") as passes:
        sparsefit.lasso_path(problem.X, problem.y, problem.tau * np.geomspace(1, 0.7, 60))
    assert passes.call_count <= 20
    # Far apart, each needs columns that the one before did not.
    work = WorkingSet(restated(problem)[0], np.arange(3))
    assert costs.levels_at_once(work, problem.tau * 0.2 ** np.arange(9), 3) == 1
