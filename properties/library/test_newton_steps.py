"""Each part of a Newton step is exact by itself. The next step would make up for one that was not."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from properties.library.inputs import LAYOUTS, counting, design, examples, generators, patched
from properties.library.references import assert_close, group_violations, violations
from sparsecheck.claims.library.calls import one_of
from sparsefit.newton import active_set, curvature, groups
from sparsefit.newton.active_set import minimise_model
from sparsefit.newton.losses import LOSSES
from sparsefit.newton.penalty import Penalty

SIZES = st.integers(1, 20)


def some_of(rng, values):
    """The values, of which none, half or all are made 0."""
    return values * (rng.random(len(values)) < one_of(rng, [1, 0.5, 0]))


def boxed_penalty(rng, d):
    lower = rng.choice([-np.inf, -np.inf, -0.5, 0, 0.2], d)
    upper = np.maximum(lower, rng.choice([np.inf, np.inf, 0.5, 0, -0.2], d))
    return Penalty(rng.uniform(0.1, 2, d) * (rng.random(d) < 0.8), rng.random(d), lower, upper, None)


def grouped_penalty(rng, d):
    labels = np.unique(rng.integers(0, d, d), return_inverse=True)[1]
    a = rng.uniform(0.1, 4, d) * (rng.random(d) < 0.8)
    return Penalty(a[labels], rng.random(d), np.full(d, -np.inf), np.full(d, np.inf), labels)


@examples()
@given(n=SIZES, d=SIZES, rng=generators())
def test_every_form_of_the_curvature_is_the_same_matrix(n, d, rng):
    A, weights = design(rng, n, d), rng.uniform(0.2, 2, n)
    ridge = (
        (abs(A).max() or 1) ** 2 * rng.uniform(0.1, 1, d) * (rng.permutation(d) >= rng.integers(n // 3 + 1))
    )
    matrix, step = A.T * weights @ A + np.diag(ridge), rng.normal(size=d)
    free = np.flatnonzero(step >= one_of(rng, [step.min(), np.median(step)]))
    part, given = matrix[np.ix_(free, free)], one_of(rng, LAYOUTS)(A)
    limits = {"newton.curvature._ALWAYS_FACTORED": 0, "newton.curvature._BLOCK_ENTRIES": 30}
    for iterating in (False, True):
        with patched(limits | ({"newton.curvature.MAX_FACTORED": 0} if iterating else {})):
            for form in (
                curvature.curvature_of(given, weights, ridge),
                curvature.Factored(given, weights, ridge),
            ):
                assert_close(form.diagonal, matrix.diagonal())
                assert_close(form.times(step), matrix @ step)
                assert np.linalg.matrix_rank(matrix) <= form.rank <= n + d
                if part.diagonal().all():
                    right = part @ step[free]
                    assert_close(part @ form.solve(free, right), right, 1e-4 if iterating else 1e-9)


@examples(0.5)
@given(n=SIZES, d=SIZES, rng=generators(), error=st.sampled_from([0, 1e-13, 1e-10, 1e-6]))
def test_a_singular_system_is_solved_as_well_as_its_rounding_allows(n, d, rng, error):
    A = design(rng, n, d, degenerate=True)
    matrix = A.T @ A
    right = matrix @ rng.normal(size=d)
    solution = curvature.solve_definite(matrix - error * np.diag(matrix.diagonal()), right)
    assert_close(matrix @ solution, right, 1e-10 + 1e4 * error)
    # A direction without curvature still gets a step, and a matrix that is far from definite gets none.
    assert curvature.solve_definite(np.zeros((1, 1)), np.ones(1))[0] > 0
    assert_close(curvature.solve_definite(np.array([[1.0, 9], [9, 1]]), np.ones(2)), np.zeros(2))


@examples()
@given(n=SIZES, d=st.integers(1, 40), rng=generators())
def test_the_active_set_method_minimises_its_model(n, d, rng):
    A, penalty = rng.normal(size=(n, d)) + rng.normal(size=(n, 1)), boxed_penalty(rng, d)
    A *= rng.choice([1, 1, 1, 10, 0.1, 0], d)
    start = np.clip(some_of(rng, rng.normal(size=d)) * A.any(axis=0), penalty.lower, penalty.upper)
    hessian, gradient = A.T @ A, A.T @ (A @ start - 3 * rng.normal(size=n))
    with counting(curvature.WeightedGram, "solve") as solves:
        coef = minimise_model(curvature.WeightedGram(hessian, n), gradient, start, penalty, np.full(d, 1e-11))
    assert (penalty.lower <= coef).all() and (coef <= penalty.upper).all()
    slopes = gradient + hessian @ (coef - start)
    assert violations(coef, slopes, penalty.a, penalty.lower, penalty.upper).max() <= 1e-7
    assert solves.call_count <= 20 + 4 * d


@examples(0.3)
@given(d=st.integers(100, 200), rng=generators())
def test_coefficients_enter_and_leave_in_batches(d, rng):
    """On orthogonal columns the answer is a soft threshold, and no coefficient has to wait for another."""
    diagonal, z, free = rng.uniform(0.5, 2, d), 3 * rng.normal(size=d), np.full(d, np.inf)
    start, penalty = some_of(rng, rng.normal(size=d)), Penalty(np.ones(d), np.zeros(d), -free, free, None)
    hessian = curvature.WeightedGram(np.diag(diagonal), d)
    with counting(curvature.WeightedGram, "solve") as solves:
        coef = minimise_model(hessian, diagonal * start - z, start, penalty, np.full(d, 1e-11))
    assert_close(coef, (z - z.clip(-1, 1)) / diagonal)
    assert solves.call_count <= 15


@examples()
@given(d=st.integers(1, 10), tasks=st.integers(1, 3), rng=generators())
def test_the_grouped_method_minimises_its_model(d, tasks, rng):
    A, penalty = rng.normal(size=(d + 3, d)), grouped_penalty(rng, d)
    start = rng.normal(size=(d, tasks)) * some_of(rng, np.ones(d))[penalty.groups, None]
    hessian, gradient = A.T @ A, A.T @ (A @ start - rng.normal(size=(d + 3, tasks)))
    with counting(groups, "_ridge") as fits:
        coef = groups.minimise_grouped_model(hessian, gradient, start, penalty, np.full(d, 1e-11))
    slopes = gradient + hessian @ (coef - start)
    assert group_violations(coef, slopes, penalty.a, penalty.groups).max() <= 1e-9
    assert fits.call_count <= 25


@examples(0.3)
@given(d=st.integers(1, 5), rng=generators())
def test_one_group_of_orthonormal_columns_takes_one_step(d, rng):
    z, a, free = rng.normal(size=(d, 2)), rng.uniform(0.1, 3), np.full(d, np.inf)
    penalty = Penalty(np.full(d, a), np.zeros(d), -free, free, np.zeros(d, int))
    with counting(groups, "_ridge") as fits:
        coef = groups.minimise_grouped_model(np.eye(d), -z, 0 * z, penalty, np.full(d, 1e-11))
    assert_close(coef, z * max(1 - a / np.linalg.norm(z), 0), scale=1)
    assert fits.call_count <= 2


@examples(0.5)
@given(d=st.integers(1, 8), rng=generators())
def test_the_ridge_fit_of_the_grouped_method_is_as_described(d, rng):
    A, penalty, gamma = (
        rng.normal(size=(d + 3, d)),
        grouped_penalty(rng, d),
        some_of(rng, rng.uniform(0.1, 3, d)),
    )
    gamma *= penalty.a > 0
    hessian, (gradient, start) = A.T @ A, rng.normal(size=(2, d, 2))
    used = (gamma > 0) | (penalty.a == 0)
    stiffness, inverse = np.diag(1 / np.where(gamma > 0, gamma, np.inf)), np.zeros((d, d))
    inverse[np.ix_(used, used)] = np.linalg.inv((hessian + stiffness)[np.ix_(used, used)])
    coef = inverse @ (hessian @ start - gradient)
    step = coef - start

    fit = groups._ridge(hessian, gradient, start, penalty, gamma, 7.0)
    assert_close(fit.coef, coef, scale=100)
    assert_close(fit.scores, -gradient - hessian @ step, scale=100)
    assert_close(fit.response, hessian - hessian @ inverse @ hessian, scale=100)
    value = np.vdot(gradient + hessian @ step / 2, step) + np.vdot(coef, stiffness @ coef) / 2 + 7
    assert_close(fit.value, value, scale=100)
    assert 0 < fit.rounding < 1e-8


@examples(0.5)
@given(d=st.integers(1, 8), rng=generators())
def test_a_penalty_has_the_value_and_the_slopes_of_its_formula(d, rng):
    boxed, grouped, (coef, gradient) = (
        boxed_penalty(rng, d),
        grouped_penalty(rng, d),
        rng.normal(size=(2, d, 2)),
    )
    single = np.clip(some_of(rng, coef[:, 0]), boxed.lower, boxed.upper)
    assert_close(boxed.value(single[:, None]), boxed.a @ abs(single) + boxed.c @ single**2 / 2)
    expected = violations(single, gradient[:, 0], boxed.a, boxed.lower, boxed.upper)
    assert_close(boxed.pull(single[:, None], gradient[:, :1]), expected, scale=1)

    labels = grouped.groups
    coef *= some_of(rng, np.ones(d))[labels, None]
    norms = sum(grouped.a[labels == g][0] * np.linalg.norm(coef[labels == g]) for g in set(labels))
    assert_close(grouped.value(coef), norms + (grouped.c @ coef**2).sum() / 2)
    assert_close(grouped.pull(coef, gradient), group_violations(coef, gradient, grouped.a, labels), scale=1)


@examples(0.3)
@given(name=st.sampled_from(list(LOSSES)), y=st.sampled_from([0.0, 1.0]), eta=st.floats(-5, 5))
def test_the_derivatives_of_a_loss_are_its_finite_differences(name, y, eta):
    h, loss = 1e-3, LOSSES[name]
    below, at, above = loss.value(y, eta + np.array([-h, 0, h]))
    first, second = loss.derivatives(np.array([[y]]), np.array([[eta]]))
    assert_close(first.item(), (above - below) / (2 * h), 1e-6, scale=1 + abs(at))
    assert_close(second.item(), (above - 2 * at + below) / h**2, 1e-6, scale=1 + abs(at))


@examples()
@given(d=st.integers(1, 8), rng=generators())
def test_a_step_gains_at_least_what_it_would_by_stopping_at_the_first_bound(d, rng):
    A, slope = rng.normal(size=(d + 1, d)), rng.normal(size=d) * one_of(rng, [0.1, 1, 10])
    hessian, here, (below, above) = A.T @ A, rng.normal(size=d), rng.uniform(0.01, 1, (2, d))
    least, most, step = here - below, here + above, -np.linalg.solve(hessian, slope)
    reach = min((np.where(step > 0, above, below) / abs(step)).min(), 1)
    moved, whole = active_set._step(
        curvature.WeightedGram(hessian, d), np.arange(d), here, slope, least, most
    )
    assert whole == (reach == 1) and (least <= moved).all() and (moved <= most).all()
    assert whole or (moved == least).any() or (moved == most).any()

    def change(step):
        return slope @ step + step @ hessian @ step / 2

    assert change(moved - here) <= change(reach * step) * (1 - 1e-9)
    cut_back = np.clip(step, -below, above)
    if (cut_back != step).sum() > 1:
        assert change(moved - here) <= change(cut_back) + 1e-9 or change(cut_back) >= change(reach * step)


@examples(0.5)
@given(n=SIZES, d=SIZES, most=SIZES, rng=generators())
def test_no_matrix_past_the_limit_is_factored_and_none_within_it_is_iterated_on(n, d, most, rng):
    A, ridge = rng.normal(size=(n, d)), np.ones(d)
    limits = {"MAX_FACTORED": most, "_ALWAYS_FACTORED": 0, "_BLOCK_ENTRIES": 40}
    with patched({f"newton.curvature.{name}": value for name, value in limits.items()}):
        with counting(curvature, "solve_definite") as factored:
            curvature.curvature_of(A, np.ones(n), ridge).solve(np.arange(d), np.ones(d))
        sizes = [block.size for _, block in curvature.row_blocks(A)]
    assert factored.called == (min(n, d) <= most)
    assert all(len(call.args[0]) <= most for call in factored.call_args_list)
    assert sum(sizes) == A.size and max(sizes) <= 40 and min(sizes[:-1], default=40) > 20
