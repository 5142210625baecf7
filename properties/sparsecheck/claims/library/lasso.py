"""`sparsefit.lasso` against the certificate and cvxpy, and `minimizer_set` against exact ranges.

A case's own problem is too small to repay compilation, so there the solver's kernels run as plain Python.
"""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

import sparsefit
from sparsecheck.auditing.answers import beside
from sparsecheck.auditing.assertions import JudgedCase
from sparsecheck.claims.library.calls import calling, one_of
from sparsecheck.problems.regression.oracle import cvxpy_lasso
from sparsespec.arithmetic.array import equal, floats, plain
from sparsespec.arithmetic.exact import nearest, rational
from sparsespec.certificate import bound_excess
from sparsespec.objectives.exact_lasso import RationalLasso, objective, rationals
from sparsespec.objectives.polytope import coefficient_ranges
from sparsespec.problem import Floats, LassoProblem, Point

# The gap that `sparsefit.lasso` promises by default. It is written again here, so that a change there shows.
PROMISED_GAP = 1e-12

# The solver may give up, and say so, where τ is this far below the scale of the scores.
_TINY_PENALTY = 1e-15

# How far a float may be from the exact end of a range, relative to the largest coefficient.
_RANGE_ERROR = 1e-8

# Rows, columns and the share of entries that are not 0. Between them they take every route of the solver.
_LARGER_SHAPES = [
    (100, 20, 1),
    (250, 220, 1),
    (30, 400, 1),
    (80, 300, 1),
    (40, 600, 0.1),
    (500, 500, 0.006),
    (400, 900, 0.01),
]


def problem_of(case: JudgedCase) -> LassoProblem:
    """The case's Lasso problem, rounded to floats."""
    X, y, tau = (floats(case.exact[name]) for name in ("X", "y", "tau"))
    return LassoProblem(X, y, float(tau))


def assert_as_promised(problem: LassoProblem, fit: sparsefit.LassoFit, tol: float = PROMISED_GAP) -> None:
    """The gap is within `tol`, and the certificate finds no better point than the gap allows."""
    assert fit.converged == (fit.gap <= tol), f"converged is {fit.converged} at a gap of {fit.gap:.3g}"
    tiny = problem.tau < _TINY_PENALTY * abs(problem.X).max() * abs(problem.y).max()
    assert fit.converged or tiny, f"the solver gave up at a gap of {fit.gap:.3g}"
    assert problem.fit_intercept or fit.intercept == 0, "an intercept was fitted unasked"
    if np.isfinite(fit.gap):
        excess = bound_excess(problem, Point(fit.coef, fit.intercept), tol=fit.gap)
        assert excess.within is not False, f"the excess is {excess.lower:.3g}, above the gap of {fit.gap:.3g}"


def cvxpy_coef(problem: LassoProblem) -> Floats:
    """cvxpy's answer, or zero where it has none. Nothing relies on its being right."""
    point = cvxpy_lasso(problem)
    return np.zeros(problem.X.shape[1]) if point is None else point.coef


def is_no_worse(problem: LassoProblem, ours: Floats, theirs: Floats) -> bool:
    """Q(ours) ≤ Q(theirs) + 1e-12·Q(0), in exact arithmetic."""
    mine, other, at_zero = (objective(problem, Point(coef)) for coef in (ours, theirs, 0 * ours))
    return bool(mine <= other + rational(PROMISED_GAP) * at_zero)


def minimizer_beside(coef: Floats, case: JudgedCase) -> Any:
    """The exact minimizer beside a solver's answer. A claim can be judged on it with no tolerance."""
    return plain(beside(coef, case.exact["X"], case.exact["y"], case.exact["tau"]))


def other_minimizers(case: JudgedCase, *answers: Floats) -> Iterator[Any]:
    """The minimizers beside these answers, less the one that the case has already been judged on."""
    found = (minimizer_beside(coef, case) for coef in answers)
    return (theta for theta in found if not equal(theta, case.exact["theta_hat"]).holds)


def assert_every_option_is_as_promised(problem: LassoProblem, rng: Generator) -> None:
    """The problem is put in another form, and solved from a start, along a path, or with other responses."""
    problem, route = in_another_form(problem, rng), rng.integers(4)
    X, y, tau, options = problem.X, problem.y, problem.tau, _options(problem)
    if rng.random() < 0.25:
        options["tol"] = one_of(rng, [1e-3, 1e-8])
    tol = options.get("tol", PROMISED_GAP)
    if route == 0 or rng.random() < 0.25:
        # The solver ignores a start that is plainly worse than 0, so most are near the answer for a larger τ.
        near = sparsefit.lasso(X, y, 2 * tau, **options).coef
        options["start"] = near * rng.uniform(0.5, 1.2, len(near)) * one_of(rng, [1, 1, 1, -1, 1e6])
    if route < 2:
        with calling(sparsefit.lasso, X, y, tau, **options) as fit:
            assert_as_promised(problem, fit, tol)
    elif route == 2:
        taus = tau * rng.permutation([1, 0.5, 3])
        with calling(sparsefit.lasso_path, X, y, taus, **options) as fits:
            for fit, each in zip(rows_of(fits), taus, strict=True):
                assert_as_promised(replace(problem, tau=each), fit, tol)
    else:
        Y = np.column_stack([y, rng.permutation(y), -2 * y])
        with calling(sparsefit.lasso, X, Y, tau, **options) as fits:
            for fit, each in zip(rows_of(fits), Y.T, strict=True):
                assert_as_promised(replace(problem, y=each), fit, tol)


def larger_problem(rng: Generator) -> LassoProblem:
    """Large enough for the solver's working sets and sweeps, with correlated or nearly equal columns."""
    n, d, density = one_of(rng, _LARGER_SHAPES)
    X: Any = rng.integers(-9, 10, (n, d)) + one_of(rng, [0, 0, 10]) * rng.integers(-2, 3, (n, 1))
    X = X * (rng.random((n, d)) < density) + 0.0
    X[:, 1] = X[:, 0] + one_of(rng, [1, 2.0**-30]) * X[:, 1]
    y = X[:, :5] @ rng.integers(-9, 10, 5) + rng.integers(-30, 31, n)
    share = one_of(rng, [0.3, 0.03, 0.003]) if n < 200 else 0.1 if density == 1 else 0.01
    return LassoProblem(X, y.astype(float), share * float(abs(X.T @ y).max()) / n)


def with_other_ties(problem: LassoProblem, rng: Generator) -> LassoProblem:
    """Half of the time, the problem itself. Otherwise τ is changed, or a column just misses its tie."""
    X, tau = problem.X.copy(), problem.tau * one_of(rng, [1, 1, 1, 1, 0.25, 1000])
    X[:, rng.integers(X.shape[1])] *= one_of(rng, [1, 1, 1, 1 - 2.0**-16])
    return replace(problem, X=X, tau=tau)


def in_another_form(problem: LassoProblem, rng: Generator, *, largest_power: int = 400) -> LassoProblem:
    """The same ties between columns, with some of: weights, an intercept, another scale, another layout."""
    from scipy.sparse import csc_array, csr_array

    X, y, tau, weights = problem.X, problem.y, problem.tau, np.ones(len(problem.y))
    if intercept := bool(rng.integers(2)):  # The data and their mirror image have mean 0, before the shift.
        shift = rng.integers(-9, 10, X.shape[1])
        X, y, weights = np.r_[X, -X] + shift, np.r_[y, -y] + 7, np.r_[weights, weights]
    if weighted := bool(rng.integers(2)):  # Each row is split in two, and one more row has no weight.
        shares = rng.integers(0, 5, len(y))
        X, y = np.r_[X, X, X[:1] + 5], np.r_[y, y, 11]
        weights = np.r_[shares, 4 - shares, 0] * one_of(rng, [1, 0.75, 2.0**40])
    power = one_of(rng, [0, 0, 0, 20, -20, largest_power, -largest_power])
    X, y, tau = np.ldexp(X, power), np.ldexp(y, power // 2), float(np.ldexp(tau, power + power // 2))
    layout = one_of(rng, [np.ascontiguousarray, np.asfortranarray, csc_array, csr_array])
    return LassoProblem(layout(X), y, tau, weights if weighted else None, intercept)


@sparsefit.uncompiled()
def assert_a_missed_tolerance_is_reported(problem: LassoProblem) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = sparsefit.lasso(problem.X, problem.y, problem.tau, tol=1e-300)
    warned = any(
        each.category is sparsefit.ConvergenceWarning and "gap" in str(each.message) for each in caught
    )
    assert fit.converged == (fit.gap <= 1e-300) != warned, "the warning, the gap and `converged` disagree"


@sparsefit.uncompiled()
def assert_minimizer_set_is_exact(problem: LassoProblem) -> None:
    """The ranges are those of the exact polytope, and each end is reached by a minimizer."""
    d = problem.X.shape[1]
    exact = RationalLasso(
        problem.columns(np.arange(d)), problem.y, problem.tau, problem.sample_weight, problem.fit_intercept
    )
    *_, minimizer = exact.descend(rationals(np.zeros(d)))
    ends = coefficient_ranges(exact, minimizer)
    lower, upper = np.vectorize(nearest)(np.array(ends, object)).T
    slack = _RANGE_ERROR * np.abs([lower, upper]).max()
    with calling(sparsefit.minimizer_set, problem.X, problem.y, problem.tau, **_options(problem)) as found:
        assert found.unique == all(low == high for low, high in ends), f"unique is {found.unique}"
        assert abs(found.lower - lower).max() <= slack, f"lower is {found.lower}, not {lower}"
        assert abs(found.upper - upper).max() <= slack, f"upper is {found.upper}, not {upper}"
        points = {found.coef.tobytes(): found.coef}
        for j in range(d):
            lowest, highest = found.extremes(j)
            assert (lowest[j], highest[j]) == (found.lower[j], found.upper[j])
            points |= {lowest.tobytes(): lowest, highest.tobytes(): highest}
        least, at_zero = _best_value(exact, minimizer), _best_value(exact, 0 * minimizer)
        for point in points.values():
            excess = _best_value(exact, rationals(point)) - least
            assert excess <= rational(10 * PROMISED_GAP) * at_zero, f"{point} is no minimizer"


def _best_value(lasso: RationalLasso, coef: Any) -> Any:
    """Q at these coefficients, with the best intercept if there is one."""
    return lasso.value(coef, lasso.centred(lasso.residual(coef)))


def _options(problem: LassoProblem) -> dict[str, Any]:
    """Only the options that differ from their defaults, so that the defaults are tested too."""
    options = {"sample_weight": problem.sample_weight, "fit_intercept": problem.fit_intercept or None}
    return {name: value for name, value in options.items() if value is not None}


def rows_of(fits: sparsefit.LassoFit) -> Iterator[sparsefit.LassoFit]:
    return (
        sparsefit.LassoFit(*row)
        for row in zip(fits.coef, fits.intercept, fits.gap, fits.converged, strict=True)
    )
