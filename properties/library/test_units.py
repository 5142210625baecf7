"""Units and signs do not matter. Scaling by powers of four is exact, so not one bit of an answer may change.

A tolerance or a rounding allowance in the wrong units passes every test of accuracy, and fails these.
Signs are left alone where a QR factorisation may run, since it gives a pivot of 0 the same sign either way.
"""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import sparsefit
from properties.library.inputs import (
    LAYOUTS,
    counting,
    design,
    examples,
    generators,
    graphical_problems,
    lasso_problems,
    patched,
    regressions,
)
from properties.library.solving import LOW_LIMITS, ROUTES, TASKS, fits_of, minimizer, restated, solved
from sparsecheck.claims.library.calls import one_of
from sparsefit.restricted.meter import Meter
from sparsefit.solver import polish

UNITS = st.sampled_from([4.0**10, -(4.0**10), 4.0**-10, -(4.0**-10), 4.0**25, 4.0**-25])


def in_units(problem, x, y):
    return replace(problem, X=problem.X * x, y=problem.y * y, tau=problem.tau * abs(x * y))


@examples()
@given(
    problem=lasso_problems((5, 40), (1, 90), shares=(0.3, 0.05)),
    route=st.sampled_from(list(ROUTES)[:4]),
    task=TASKS,
    x=UNITS,
    y=UNITS,
    rng=generators(),
)
def test_the_lasso(problem, route, task, x, y, rng):
    tol, seed, y = one_of(rng, [1e-4, 1e-12, 1e-14]), rng.integers(99), abs(y)
    x = x if tol > 1e-14 else abs(x)
    start = minimizer(problem) * one_of(rng, [0.5, 3, 1e3])
    starts = one_of(rng, [[None, None], [start, start * y / x]])
    with patched(ROUTES[route]):
        first = fits_of(problem, task, np.random.default_rng(seed), tol=tol, start=starts[0])
        second = fits_of(in_units(problem, x, y), task, np.random.default_rng(seed), tol=tol, start=starts[1])
    for (_, fit), (_, scaled) in zip(first, second, strict=True):
        assert np.array_equal(scaled.coef, fit.coef * y / x)
        assert (scaled.intercept, scaled.gap) == (fit.intercept * y, fit.gap)


@examples()
@given(problem=lasso_problems((6, 12), (1, 4), shares=(0.3, 1e-6, 1e-20)), x=UNITS, y=UNITS, rng=generators())
def test_the_bounds_in_doubled_precision(problem, x, y, rng):
    """The weights have units too."""
    high = (
        rng.normal(size=problem.X.shape[1])
        if rng.random() < 0.2
        else minimizer(replace(problem, tau=max(problem.tau, 1e-300)))
    )
    low, w = high * rng.normal(size=len(high)) * one_of(rng, [0, 1e-17]), 1.0
    scaled = in_units(problem, x, y)
    if problem.sample_weight is not None:
        scaled, w = replace(scaled, sample_weight=problem.sample_weight * 4.0**8), 4.0**8
    with np.errstate(all="ignore"):
        first = polish._evaluate(*restated(problem), high, low, 0.0)
        second = polish._evaluate(*restated(scaled), high * y / x, low * y / x, 0.0)
    assert np.array_equal(second.errors, first.errors * abs(x * y * w))
    assert np.isclose(second.gap, first.gap, rtol=1e-9, atol=0)


@examples(0.4)
@given(problem=lasso_problems(columns=(2, 8), degenerate=True), x=UNITS, y=UNITS)
def test_the_set_of_minimizers(problem, x, y):
    first, second = (
        sparsefit.minimizer_set(p.X, p.y, p.tau, sample_weight=p.sample_weight, fit_intercept=p.fit_intercept)
        for p in (problem, in_units(problem, abs(x), abs(y)))
    )
    assert np.array_equal([second.lower, second.upper], np.array([first.lower, first.upper]) * abs(y / x))


@examples(0.5)
@given(
    problem=regressions(columns=(1, 25), shares=(0.5, 0.05), degenerate=False),
    x=UNITS,
    y=UNITS,
    rng=generators(),
)
def test_a_penalised_regression(problem, x, y, rng):
    """A ridge has other units than τ, and an intercept's column has none. So this has neither."""
    plain = {"l1_ratio": 1.0, "fit_intercept": False, "standardize": False, "lower": None, "upper": None}
    problem, y = replace(problem, positive=False, **plain), y if problem.loss == "squared" else 1.0
    x = x if problem.groups is None else abs(x)
    with patched(one_of(rng, [{}, LOW_LIMITS])):
        coef = solved(problem).coef
        assert np.array_equal(solved(in_units(problem, x, y)).coef, coef * y / x)
        start = coef * rng.uniform(0, 3, coef.shape)
        again = solved(in_units(problem, x, y), start=start * y / x).coef
        assert np.array_equal(again, solved(problem, start=start).coef * y / x)


@examples(0.2)
@given(problem=graphical_problems(), unit=UNITS.map(abs))
def test_the_graphical_lasso(problem, unit):
    scaled = sparsefit.graphical_lasso(problem.S * unit, problem.tau * unit)
    assert np.array_equal(scaled * unit, sparsefit.graphical_lasso(problem.S, problem.tau))


@examples(0.5)
@given(
    n=st.integers(3, 9),
    d=st.integers(3, 7),
    s=st.integers(1, 3),
    x=UNITS | st.just(-(4.0**200)),
    rng=generators(),
)
def test_the_restricted_eigenvalue_and_the_work_that_it_takes(n, d, s, x, rng):
    X, layout = design(rng, n, d), one_of(rng, LAYOUTS)
    X = one_of(rng, [X, abs(X)]) + np.eye(1, n).T * abs(X).max()
    options = {"cone": one_of(rng, [0.25, 1]), "budget": None, "work": one_of(rng, [3e5, 1e7])}
    with counting(Meter, "charge") as work:
        first = sparsefit.restricted_eigenvalue(layout(X), s, **options)
    with counting(Meter, "charge") as scaled_work:
        second = sparsefit.restricted_eigenvalue(layout(X * x), s, **options)
    assert np.allclose([second.lower, second.upper], [first.lower * x * x, first.upper * x * x], 1e-15, 0)
    assert np.array_equal(second.vector, first.vector) and scaled_work.call_count == work.call_count
