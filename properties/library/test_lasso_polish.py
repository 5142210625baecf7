"""The Lasso solver's last resort, in doubled precision, against exact arithmetic."""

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
    plain_lasso,
    weights_of,
)
from properties.library.solving import minimizer, restated
from sparsecheck.claims.library.calls import one_of
from sparsefit.solver import polish
from sparsespec.arithmetic.exact import rational
from sparsespec.certificate import bound_excess
from sparsespec.objectives.exact_lasso import rationals, restricted
from sparsespec.problem import Point


def polished(problem, coef, tol):
    with np.errstate(all="ignore"):
        intercept, gap = polish.polish(*restated(problem), coef, tol)
    assert bound_excess(problem, Point(coef, intercept), tol=gap).within is not False
    return gap


@examples()
@given(problem=lasso_problems(degenerate=True, shares=(2, 0.3, 0.01, 1e-6)), rng=generators())
def test_polishing_solves_a_problem_from_any_point(problem, rng):
    best = minimizer(problem)
    start = one_of(rng, [0, 1, -1]) * best + one_of(rng, [0, 1]) * abs(best).max() * rng.normal(
        size=len(best)
    )
    start *= restated(problem)[0].sizes > 0
    with patched({"solver.polish._GRAM_STEPS": one_of(rng, [0, 2])}), counting(polish, "_step") as steps:
        assert polished(problem, start, 1e-14) <= 1e-14
    assert steps.call_count <= 10 + 4 * len(best)


@examples(0.5)
@given(
    problem=lasso_problems((8, 12), (2, 4), shares=(1e-12, 1e-18, 1e-40)),
    power=st.integers(0, 30),
    rng=generators(),
)
def test_polishing_resolves_tiny_penalties_and_nearly_equal_columns(problem, power, rng):
    X = dense(problem.X) + (abs(problem.X).max() or 1) * rng.normal(size=problem.X.shape)
    X[:, 1] = X[:, 0] + np.ldexp(X[:, 1], -power)
    assert polished(replace(problem, X=X), np.zeros(X.shape[1]), 1e-12) <= 1e-12


@examples()
@given(problem=lasso_problems(degenerate=True), error=st.sampled_from([0, 1e-9, 0.1]), rng=generators())
def test_doubled_precision_gives_scores_and_gaps_that_exact_arithmetic_confirms(problem, error, rng):
    (A, b, level), (design, batch), best = plain_lasso(problem), restated(problem), minimizer(problem)
    high = best * (1 + error * rng.normal(size=len(best)))
    low = high * rng.normal(size=len(best)) * one_of(rng, [0, 1e-17, 1e-17, 1e-3])
    found = polish._evaluate(design, batch, high, low, np.inf)

    exact, total = restricted(problem, np.arange(len(best))), sum(map(rational, weights_of(problem)))
    scores = total * exact.scores(exact.centred(exact.residual(rationals(high) + rationals(low))))
    # The errors are those of the computed residual's scores, and `low` is added to it in plain floats.
    peak, weight = abs(problem.X).max(), weights_of(problem).sum()
    slack = 1e-28 * weight * peak * (abs(problem.y).max() + peak * abs(high).sum())
    slack += 1e-15 * weight * peak**2 * abs(low).sum()
    assert (abs(rationals(found.scores) - scores) <= rationals(found.errors + slack)).all()
    assert (found.errors <= 1e-12 * design.sizes * batch.norms[0] + 1e-25 * level).all()
    assert (found.errors <= 1e-15 * (level + abs(found.scores)))[high != 0].all()
    best_intercept = float(exact.best_intercept(exact.residual(rationals(high))))
    assert_close(
        found.intercept, best_intercept, 1e-15, scale=abs(best_intercept) + abs(design.means) @ abs(low)
    )
    assert bound_excess(problem, Point(high, found.intercept), tol=found.gap).within is not False
    if abs(low).max() <= 1e-15 * abs(high).max():
        assert_close(found.gap, duality_gap(A, b, level, high), 1e-5, scale=found.gap + 1e-7)


@examples(0.5)
@given(problem=lasso_problems((8, 12), (2, 5)), rng=generators())
def test_a_repaired_dual_point_exists_within_the_distance_that_is_claimed(problem, rng):
    """Most scores are near their penalties, on either side, and their errors leave the side in doubt."""
    (A, _, level), design, d = plain_lasso(problem), restated(problem)[0], problem.X.shape[1]
    assume(np.linalg.cond(A) < 1e3)
    design.factors, signs = rng.uniform(0.5, 2, d), rng.choice([-1, 1], d)
    penalties, coef = level * design.factors, signs * (rng.random(d) < 0.5)
    shares = np.where((coef == 0) & (rng.random(d) < 0.5), 0.5, 1 + 1e-4 * rng.normal(size=d))
    true, errors = signs * penalties * shares, penalties * 10 ** rng.uniform(-6, -3, d)
    rounded = true + errors * rng.choice([-1, 1], d)
    assume((abs(rounded) + errors > penalties).any())

    scores, bounds, distance = polish._repair(design, rounded, errors, level, coef)
    pinned = bounds == 0
    move = np.linalg.lstsq(A.T[pinned], (scores - true)[pinned])[0]
    least = np.linalg.svd(A[:, pinned] / design.sizes[pinned], compute_uv=False)[-1]
    miss = np.linalg.norm(((abs(scores - rounded) + errors) / design.sizes)[pinned])
    assert np.linalg.norm(move) <= distance and miss / least <= distance <= 2.1 * miss / least
    assert (abs(true + move @ A - scores) <= bounds + 1e-12 * level).all()
    assert (bounds <= errors + 1.01 * distance * design.sizes).all()
    assert np.array_equal(scores[coef != 0], (penalties * signs)[coef != 0])
    assert (abs(scores) <= penalties).all() and np.array_equal(
        pinned, (coef != 0) | (abs(rounded) + errors > penalties)
    )
    # Scores that floats resolve need no repair, and dependent columns allow none.
    assert polish._repair(design, rounded, 1e-17 * penalties, level, coef) is None
    twice = restated(replace(problem, X=np.tile(dense(problem.X), 2)))[0]
    assert polish._repair(twice, np.full(2 * d, level), np.tile(errors, 2), level, np.ones(2 * d)) is None


@examples(0.4)
@given(problem=lasso_problems((8, 12), (1, 4), shares=(0.3, 0.01)))
def test_polishing_stops_when_it_gains_nothing_or_would_cost_too_much(problem):
    best = minimizer(problem)
    assume(best.any())
    for limits, tol, most in [
        ({}, 1e-6, 0),
        ({}, 1e-300, 12),
        ({"solver.polish._MAX_WORK": len(problem.y) / 2}, 1e-300, 0),
        ({"solver.polish._MAX_WORK": 2.5 * len(problem.y) * np.count_nonzero(best) ** 2}, 1e-300, 2),
        ({"solver.polish.MAX_GRAM_COLUMNS": np.count_nonzero(best)}, 1e-300, 0),
    ]:
        with patched(limits), counting(polish, "_step") as steps, np.errstate(all="ignore"):
            assert polish.polish(*restated(problem), best.copy(), tol)[1] <= 1e-9
        assert min(most, 1) <= steps.call_count <= most


@examples(0.4)
@given(problem=lasso_problems((8, 12), (1, 4), shares=(0.3, 0.01)), use_gram=st.booleans(), rng=generators())
def test_one_step_on_the_right_signs_lands_on_the_minimizer(problem, use_gram, rng):
    (A, b, level), best = plain_lasso(problem), minimizer(problem)
    assume(np.linalg.cond(A) < 1e3)
    high, low, signs = best * rng.uniform(0.5, 2, len(best)), np.zeros(len(best)), np.sign(best)
    polish._step(
        restated(problem)[0], (b - A @ high) @ A - level * signs, signs, high, low, use_gram=use_gram
    )
    assert_close(high, best, 1e-6)
    assert (abs(low) <= np.spacing(abs(high))).all()
