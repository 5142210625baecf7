"""Each stage of the Lasso solver does its own job. The stage after it would make up for one that did not."""

from dataclasses import replace

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from properties.library.inputs import (
    counting,
    dense,
    examples,
    generators,
    lasso_problems,
    patched,
)
from properties.library.references import (
    assert_close,
    duality_gap,
    lasso_value,
    plain_lasso,
    violations,
    weights_of,
)
from properties.library.solving import loss_of, minimizer, restated
from sparsecheck.claims.library.calls import one_of
from sparsefit.solver import descent
from sparsefit.solver.problem import in_range
from sparsefit.solver.small import solve_small
from sparsefit.solver.working_set import WorkingSet
from sparsespec.certificate import bound_excess
from sparsespec.problem import Point


@examples()
@given(problem=lasso_problems(degenerate=True), count=st.sampled_from([1, 2, 11]), rng=generators())
def test_the_restated_problem_is_centred_and_weighted(problem, count, rng):
    (A, _, level), weights = plain_lasso(problem), weights_of(problem)
    Y = one_of(rng, [np.array, np.asfortranarray])(rng.normal(3, 1, (count, len(A))))
    B = np.array([plain_lasso(replace(problem, y=y))[1] for y in Y])
    with patched({"solver.problem.NARROW": one_of(rng, [0, 64]), "solver.problem._BAND_ROWS": 5}):
        design, batch = restated(problem, Y)
    scale, unit = abs(problem.X).max() * np.sqrt(weights.sum()), np.sqrt(weights.sum())
    which, vectors = rng.permutation(A.shape[1])[:5], rng.normal(size=Y.shape)
    assert in_range(design, batch)
    assert_close(design.gather(which, np.full((len(which), len(A)), np.nan)), A.T[which], scale=scale)
    assert_close(design.scores(vectors), vectors @ A, scale=scale)
    assert_close(design.squares, (A * A).sum(axis=0), scale=scale**2)
    assert_close(
        design.means, weights @ dense(problem.X) / weights.sum() * problem.fit_intercept, scale=scale / unit
    )
    assert_close(batch.values, B)
    assert_close(batch.moments, B @ A, scale=scale * unit)
    assert_close(batch.norms, np.linalg.norm(B, axis=1))
    assert_close(batch.levels, np.full(count, level))
    # A size bounds a norm. A large mean does not inflate it, so rounding stays in proportion to the spread.
    for sizes, norms in ((design.sizes, np.linalg.norm(A, axis=0)), (batch.sizes, batch.norms)):
        assert (norms <= sizes * (1 + 1e-9) + 1e-13 * scale).all() and (sizes <= 5 * norms).all()
    assert len(A) * 2.0**-53 <= design.rounding <= 20 * len(A) * 2.0**-53


@examples()
@given(problem=lasso_problems((10, 30), (8, 40), shares=(0.7, 0.3)), rng=generators())
def test_a_working_set_stays_right_as_columns_come_and_go(problem, rng):
    (A, b, level), (design, batch) = plain_lasso(problem), restated(problem)
    work, coef = WorkingSet(design, np.zeros(0, np.int64)), np.zeros(0)
    for _ in range(5):
        outside = np.setdiff1d(np.arange(A.shape[1]), work.members)
        work.add(rng.permutation(outside)[: rng.integers(1, 9)])
        coefs, part = np.pad(coef, (0, len(work.members) - len(coef)))[None], A[:, work.members]
        if rng.random() < 0.8:
            with patched({"solver.working_set._BLAS_COLUMNS": one_of(rng, [1, 80])}):
                scores = work.solve((b @ part)[None], batch.norms, batch.levels, 1e-12, coefs, False)
            assert_close(work.gram()[: len(part.T), : len(part.T)], part.T @ part)
            assert_close(scores[0], (b - part @ coefs[0]) @ part, scale=level)
            assert duality_gap(part, b, level, coefs[0]) <= 1e-11
        several = coefs * rng.normal(size=(one_of(rng, [1, 3]), 1))
        assert_close(work.residuals(batch.take(np.zeros(len(several), int)), several), b - several @ part.T)

        members, wanted = work.members, (coefs[0] != 0) | (rng.random(len(part.T)) < one_of(rng, [0, 0.5]))
        known = work.known
        places = work.prune(wanted)
        assert np.array_equal(work.members, members[places]) and set(places) >= set(np.flatnonzero(wanted))
        assert wanted[places[places >= known]].all()
        coef = coefs[0, places]


@examples()
@given(
    problem=lasso_problems((12, 20), (1, 6), degenerate=True),
    error=st.sampled_from([1e-6, 1e-3, 0.3]),
    rng=generators(),
)
def test_the_gap_of_any_point_is_at_least_its_excess_and_no_more_than_the_textbook_bounds(
    problem, error, rng
):
    (A, b, level), (design, batch), best = plain_lasso(problem), restated(problem), minimizer(problem)
    coef = best * (1 + error * rng.normal(size=len(best)))
    work, coefs, scores = WorkingSet.complete(design), coef[None], ((b - A @ coef) @ A)[None]
    excess = (lasso_value(A, b, level, coef) - lasso_value(A, b, level, best)) / (b @ b)
    by_residual = work.check(batch, coefs, work.residuals(batch, coefs))[1][0]
    assert_close(by_residual, duality_gap(A, b, level, coef), 1e-5, scale=by_residual + 1e-5)
    by_gram, curved = (work.check_on_gram(batch, coefs, scores, curved=each)[0] for each in (False, True))
    assert excess - 1e-13 <= curved <= by_gram and by_residual <= by_gram + 1e-10

    # On columns of least curvature μ, a point whose least subgradient is 2g has an excess of at most ‖g‖²/μ.
    used = design.sizes > 0
    unit = A[:, used] / design.sizes[used]
    if used.any() and (least := min(np.linalg.eigvalsh(unit.T @ unit)[0], 1)) > 1e-6:
        slopes = violations(coef, -scores[0], level)[used] / design.sizes[used]
        assert curved <= 2.01 * (slopes @ slopes) / least / (b @ b) + 1e-20


@examples(0.5)
@given(problem=lasso_problems((20, 60), (1, 150)))
def test_a_small_dense_problem_is_solved_in_one_call(problem):
    X = problem.X if isinstance(problem.X, np.ndarray) else problem.X.toarray()
    coef, intercept, gap = solve_small(X, problem.y[None], problem.tau, loss_of(problem), 1e-10)
    assert 0 < gap <= 1e-10
    assert_close(duality_gap(*plain_lasso(problem), coef), gap, scale=1e-1)
    assert bound_excess(problem, Point(coef, intercept), tol=1e-10).within


def swept(problem, accuracy, budget):
    """Whether sweeps from 0 reached the accuracy, their point, and their cost in sweeps of every column."""
    (A, b, level), (design, _) = plain_lasso(problem), restated(problem)
    work, coef, residual = WorkingSet(design, np.arange(A.shape[1])), np.zeros(A.shape[1]), b.copy()
    with counting(descent._Sweeper, "__call__") as sweeps:
        reached = descent.descend(work, level, accuracy, budget, coef, residual)
    assert_close(residual, b - A @ coef, 1e-8, scale=abs(b).max())
    return reached, coef, sum(len(call.args[1]) for call in sweeps.call_args_list) / len(coef)


@examples()
@given(
    problem=lasso_problems((40, 60), (2, 20), shares=(0.5, 0.1, 0.001)),
    accuracy=st.sampled_from([1e-3, 1e-8, 0]),
)
def test_sweeps_reach_their_accuracy_given_the_budget(problem, accuracy):
    A, b, level = plain_lasso(problem)
    reached, coef, cost = swept(problem, accuracy, 1e5)
    assert reached and cost <= 1000
    assert violations(coef, (A @ coef - b) @ A, level).max() <= (100 * accuracy + 1e-9) * level


@examples()
@given(problem=lasso_problems((10, 30), (5, 30), shares=(0.3, 0.001)), budget=st.integers(1, 40))
def test_sweeps_keep_to_their_budget_and_only_go_down(problem, budget):
    A, b, level = plain_lasso(problem)
    reached, coef, cost = swept(problem, 1e-6, budget)
    assert cost <= budget + 1e-9 and lasso_value(A, b, level, coef) < b @ b
    assert not reached or violations(coef, (A @ coef - b) @ A, level).max() <= 1e-4 * level


@examples(0.5)
@given(problem=lasso_problems((20, 30), (3, 3), shares=(0.01,)), rng=generators())
def test_extrapolation_is_exact_on_a_few_columns_whose_signs_have_settled(problem, rng):
    """Sweeps are then a linear map, and six of them span the whole space."""
    (A, b, level), (design, _), best = plain_lasso(problem), restated(problem), minimizer(problem)
    assume(best.all())
    start = best + 1e-2 * abs(best).min() * rng.normal(size=3)
    coef, residual = start.copy(), b - A @ start
    descent._cycle(
        descent._Sweeper(WorkingSet(design, np.arange(3)), np.arange(3), level), 0, 6, coef, residual
    )
    assert np.linalg.norm(A @ (coef - best)) <= 1e-4 * np.linalg.norm(A @ (start - best))


@examples(0.6)
@given(
    problem=lasso_problems((5, 12), (4, 12), shares=(0.3, 0.03)), sweeps=st.integers(2, 6), rng=generators()
)
def test_extrapolation_is_never_worse_than_the_sweeps_alone(problem, sweeps, rng):
    (A, b, level), (design, _), everything = (
        plain_lasso(problem),
        restated(problem),
        np.arange(problem.X.shape[1]),
    )
    sweep = descent._Sweeper(WorkingSet(design, everything), everything, level)
    plain = abs(minimizer(problem)).max() * rng.normal(size=len(everything))
    coef, residual = plain.copy(), b - A @ plain
    descent._cycle(sweep, 1e-9, sweeps, coef, residual.copy())
    for _ in range(sweeps):
        sweep(plain, residual)
    assert lasso_value(A, b, level, coef) <= lasso_value(A, b, level, plain) + 1e-7 * (b @ b)
