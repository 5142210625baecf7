"""Every allowance for rounding errs on the safe side.

The allowances are too small for a test to meet the errors that they guard against. So these properties
enlarge one at a time, or make the linear algebra as inaccurate as a bound claims to withstand.
"""

import itertools
from dataclasses import replace
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import lapack

import sparsefit
from properties.library.inputs import counting, examples, generators, lasso_problems, patched
from properties.library.references import plain_lasso
from properties.library.solving import minimizer, restated
from sparsecheck.claims.library.calls import one_of
from sparsefit.restricted import bounds, bracket, descent, gram, sector
from sparsefit.restricted.meter import Meter
from sparsefit.solver import polish
from sparsefit.solver.working_set import WorkingSet


def upper_bounds(X, v):
    """Every bound that the bracket is made of, for one vector. A lower bound is given with a minus sign."""
    K, columns, support = gram.Gram(X, Meter(None, 1e15)), np.arange(len(v)), np.array([[0, 1]])
    point, (g, error) = sector.ConePoint(columns, v), K.times(columns, v)
    certificate, inverse = sector._certify(K, point, 2, g, error, 0.01), bounds.verified_inverse(K)
    outside = abs(descent.Incumbent(K, 2, 0.01, 1e-6).offer(point)[0].values[2:]).sum()
    above = [*K.norms, *K.off_diagonal, error, K.image_norm_above(columns, v), *certificate.error]
    above += [certificate.outside, certificate.energy]
    below = [*bounds.coherence_bounds(K, 2, 0.01, support), certificate.bound(np.eye(2)), outside]
    below += [*inverse.bounds(support), inverse.overall_bound(K, 1), inverse.overall_bound(K, 2)]
    return np.array([*above, *np.negative(below)])


def ends_of_the_bracket(X):
    """With no search for a vector, and too many supports to list."""
    unsearched = {"restricted.bracket.starts": lambda *_: [], "restricted.branching._MOST_SUPPORT_ENTRIES": 0}
    with patched(unsearched | {"restricted.bracket.verified_inverse": lambda _: None}):
        found = sparsefit.restricted_eigenvalue(X, 2, cone=0.5, budget=None, work=1e9)
    return np.array([-found.lower, found.upper])


def enlarged(module, call):
    """`rounding` in this module, with one of its calls far larger."""
    calls, rounding = itertools.count(), gram.rounding
    return mock.patch.object(
        module, "rounding", lambda terms: rounding(terms) * (1e9 if next(calls) == call else 1)
    )


@examples(0.1)
@given(d=st.integers(3, 5), rng=generators())
def test_a_larger_allowance_never_narrows_the_bracket(d, rng):
    X = np.eye(d + 1, d) + rng.normal(size=(d + 1, d)) / 20
    v = np.r_[1, 1, rng.uniform(0.1, 0.3, d - 2)]
    stages = dict.fromkeys((gram, bounds, sector, descent), lambda: upper_bounds(X, v))
    for module, measure in (stages | {bracket: lambda: ends_of_the_bracket(X + 0.4)}).items():
        with counting(module, "rounding") as calls:
            usual = measure()
        changes = [enlarged(module, call) for call in range(calls.call_count)]
        factors = {"UP": 1.001, "DOWN": 0.999}
        changes += [
            mock.patch.object(module, name, factors[name]) for name in factors if hasattr(module, name)
        ]
        for change in changes:
            with change:
                assert (measure() >= usual - 1e-13 * abs(usual)).all()


@examples(0.5)
@given(d=st.integers(2, 5), error=st.sampled_from([1e-3, 0.03, 0.3]), rng=generators())
def test_the_inverse_gives_valid_bounds_however_inaccurate_lapack_is(d, error, rng):
    X, eigh, dtrtri = rng.normal(size=(3 * d, d)), np.linalg.eigh, lapack.dtrtri

    def off(array):
        return array * (1 + error * one_of(rng, [0, -1, 1, rng.normal(size=array.shape)]))

    blocks = np.array([X.T @ X, 1e6 * np.eye(d)])
    values, vectors = eigh(blocks)
    stretch = one_of(rng, [1, 1 + error])  # Longer vectors with smaller values leave no residual.
    values[0], vectors[0] = off(values[0]) / stretch**2, off(vectors[0]) * stretch
    with mock.patch.object(
        np.linalg, "eigh", lambda A: (values * (A[:, 0, 0] / blocks[:, 0, 0])[:, None], vectors)
    ):
        tops = bounds._top_eigenvalues_above(blocks)
    assert (tops >= eigh(blocks)[0][:, -1]).all() and tops[1] <= 1e6 * (1 + 1e-12)

    with mock.patch.object(lapack, "dtrtri", lambda *given, **how: (off(dtrtri(*given, **how)[0]), 0)):
        inverse = bounds.verified_inverse(gram.Gram(X, Meter(None, 1e15)))
    if inverse is not None:
        assert (inverse.bounds(np.arange(d)[:, None]) > 0).all()
        assert (inverse.bounds(np.arange(d)[:, None]) <= 1 / np.linalg.inv(X.T @ X).diagonal()).all()


@examples(0.6)
@given(problem=lasso_problems((10, 14), (1, 4), shares=(0.3, 1e-18)), rng=generators())
def test_a_larger_allowance_never_lowers_the_gap_of_the_lasso(problem, rng):
    (design, batch), high = restated(problem), minimizer(problem)
    low, rougher = (
        high * rng.normal(size=len(high)) * one_of(rng, [0, 1e-17, 1e-3]),
        replace(design, rounding=1e-5),
    )
    with np.errstate(all="ignore"):
        usual = polish._evaluate(design, batch, high, low, np.inf)
        assert polish._evaluate(rougher, batch, high, low, np.inf).gap >= usual.gap * (1 - 1e-9) - 1e-15
        with patched({"solver.polish.UNIT_ROUNDOFF": 1e-6}):
            found = polish._evaluate(design, batch, high, low, np.inf)
    assert found.gap >= usual.gap and (found.errors >= usual.errors).all()

    used = design.sizes > 0
    unit = plain_lasso(problem)[0][:, used] / design.sizes[used]
    least = np.linalg.eigvalsh(unit.T @ unit).min(initial=1) if used.any() else 1
    curvature = WorkingSet.complete(design)._least_curvature()
    assert WorkingSet.complete(rougher)._least_curvature() <= curvature - 1e-5 and curvature <= least
