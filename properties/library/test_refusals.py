"""A bad argument, or a size past a limit, gives a ValueError that names it. The limit itself is accepted."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sparsefit
from properties.library.inputs import examples, generators, patched
from sparsecheck.claims.library.domains import assert_refuses

SIZES = st.integers(2, 6)


def refusal(name):
    return pytest.raises(ValueError, match=rf"\b{name}\b")


@examples(0.05)
@given(n=SIZES, d=SIZES, rng=generators())
def test_the_domain_of_a_penalised_regression(n, d, rng):
    X, y, ones = rng.normal(size=(n, d)).tolist(), [0, *[1] * (n - 1)], [1] * d
    fit = sparsefit.penalised_regression
    assert_refuses(
        fit,
        X=[
            X,
            y,
            [[]],
            np.full((n, d), np.nan, np.float32),
            np.ones(n, np.float32),
            np.ones((n, 0), np.float32),
        ],
        y=[y, y[1:], np.ones((n, 0)), np.ones((n, 1, 1)), 1],
        tau=[1, 0, np.inf],
        loss=["squared"],
        sample_weight=[y, [0] * n, [-0.5, *y[1:]], y[1:]],
        l1_ratio=[0, -0.1, 1.1],
        start=[ones, ones[1:], [ones]],
    )
    for name, keywords in [
        *(("penalty_factor", {"penalty_factor": f}) for f in (-0.5, np.inf, np.nan, [1, *ones], [ones])),
        *((name, {name: bound}) for name in ("lower", "upper") for bound in (np.nan, [1, *ones])),
        ("lower", {"lower": np.inf}),
        ("upper", {"upper": -np.inf}),
        ("lower", {"lower": 1, "upper": 0.5}),
        ("positive", {"positive": True, "upper": -0.5}),
        ("groups", {"groups": ones[1:]}),
        ("lower", {"groups": ones, "lower": 0}),
        ("standardize", {"groups": ones, "standardize": True}),
        ("penalty_factor", {"groups": ones, "penalty_factor": range(d)}),
    ]:
        with refusal(name):
            fit(X, y, 1.0, **keywords)
    twice = np.c_[y, y]
    for loss, wrong in [
        ("logistic", np.add(y, 1)),
        ("poisson", np.subtract(y, 0.5)),
        ("logistic", twice),
        ("poisson", twice),
    ]:
        with refusal("y"):
            fit(X, wrong, 1.0, loss=loss)
    for loss, value in [("logistic", 0), ("logistic", 1), ("poisson", 0)]:
        with refusal("y"):
            fit(X[:1], [value], 1.0, loss=loss, fit_intercept=True)
    assert_refuses(sparsefit.graphical_lasso, S=[[[0.5]], [[0]], [[1, 0]], [[1, 0], [0, -1]]], tau=[1, 0])


@examples(0.1)
@given(value=st.integers(1, 9), d=SIZES)
def test_a_number_or_an_array_is_taken_in_any_real_form(value, d):
    for tau in (value, np.array(value), np.float32(value), Fraction(value), np.int8(value)):
        assert sparsefit.soft_threshold(10, tau) == 10 - value
        assert sparsefit.Noise(sigma=tau).sample(d).dtype == np.float64
    for tau in (True, np.array([value]), 10**400, -(10**400), None, 1j):
        with refusal("tau"):
            sparsefit.soft_threshold(10, tau)
    for z in ([True], np.ones(1, np.uint8), [Fraction(1)], np.ma.masked_array([1.0])):
        assert sparsefit.soft_threshold(z, 0) == [1]
    for z in (sparse.eye_array(d), np.ma.masked_equal([1, 2], 2), [[1], [1, 2]], [10**400], ["1"], np.inf):
        with refusal("z"):
            sparsefit.soft_threshold(z, 0)
    with pytest.raises(ValueError, match=rf"\[{d - 1}\]"):  # It says where the entry is.
        sparsefit.soft_threshold([*[1] * (d - 1), np.nan], 0)
    for kind in (bool, np.uint8, int, np.float32):
        assert sparsefit.coherence(sparse.csr_array(np.ones((d, 1), kind))).value == 0
    for X in (
        sparse.eye_array(d) * 1j,
        sparse.eye_array(d) * np.nan,
        sparse.csr_array((0, d)),
        sparse.coo_array([1]),
    ):
        with refusal("X"):
            sparsefit.coherence(X)
    with refusal("order"):
        sparsefit.hadamard(True)


def assert_limit(name, size, call):
    """The call is accepted with the limit at `size`, and below that refused with the limit in its message."""
    with patched({name: size}):
        call()
    with patched({name: size - 1}), refusal(size - 1):
        call()


@examples(0.1)
@given(n=SIZES, d=SIZES, rng=generators())
def test_each_limit_of_size_is_exact(n, d, rng):
    X, y, ties = rng.normal(size=(n, d)), rng.normal(size=n), (np.ones((n, d)), np.ones(n), 0.5)
    assert_limit("solver.api.MAX_ROWS", n, lambda: sparsefit.lasso(X, y, 1.0))
    assert_limit("solver.minimizers.MAX_TIED_COLUMNS", d, lambda: sparsefit.minimizer_set(*ties))
    assert_limit("solver.minimizers.MAX_TIED_ENTRIES", n * d, lambda: sparsefit.minimizer_set(*ties))
    assert_limit("newton.descent.MAX_GROUPED", d, lambda: sparsefit.penalised_regression(X, np.c_[y, y], 1.0))
    assert_limit("restricted.bracket._LARGEST_CONE", d, lambda: sparsefit.restricted_eigenvalue(X, 1, cone=d))
    assert_limit(
        "restricted.bracket._LARGEST_SPARSITY", 2, lambda: sparsefit.restricted_eigenvalue(np.eye(d), 2)
    )
    assert_limit("nets.MAX_HULL_DIMENSION", d, lambda: sparsefit.covering_radius(np.eye(d)))

    assert_limit("designs.MAX_ENTRIES", 16 * d * d, lambda: sparsefit.hadamard(4 * d))
    assert_limit("designs.MAX_ENTRIES", 7 * d, lambda: sparsefit.orthogonal_design(7, d))
    assert_limit("designs.MAX_ENTRIES", 15 * 16 + 16, lambda: sparsefit.incoherent_design(15, 16, 1))
    assert_limit("designs.MAX_ENTRIES", 60 * 60, lambda: sparsefit.wide_boundary_design(1))
    pattern = np.ones((d, d))
    assert_limit(
        "designs.MAX_ENTRIES",
        sparsefit.boundary_design(pattern, 1).size,
        lambda: sparsefit.boundary_design(pattern, 1),
    )

    # Atoms count up to sign, and the one at the mean does not count.
    half = np.c_[np.arange(n) % 2, np.arange(1, n + 1)]
    atoms, chances = np.r_[half, -half, [[0, 0]]], np.full(2 * n + 1, 1 / (2 * n + 1))
    assert_limit(
        "covariance_classes.MAX_ATOM_PAIRS", n, lambda: sparsefit.FiniteLaw(atoms, chances).tail_constant
    )

    laws, targets = rng.dirichlet(np.ones(n), 2), np.ones((2, d, d))
    estimator, samples = np.ones((n, d, d)), n * (n + 1) // 2
    assert_limit(
        "experiments.MAX_RISK_ENTRIES", 2 * n * d * d, lambda: sparsefit.risk(laws, targets, estimator)
    )
    for name, size in {"MINIMAX_ENTRIES": 2 * samples * d * d, "MINIMAX_DIMENSION": d, "OUTCOMES": n}.items():
        assert_limit(f"experiments.MAX_{name}", size, lambda: sparsefit.minimax_risk(laws, targets, n=2))


@examples(0.1)
@given(p=st.integers(2, 4), radius=st.floats(0.3, 1))
def test_a_net_that_is_too_large_to_list_is_refused(p, radius):
    size = len(sparsefit.sphere_net(p, radius).points)
    with patched({"nets.MAX_NET_POINTS": size + 0.5}):
        sparsefit.sphere_net(p, radius)
    with patched({"nets.MAX_NET_POINTS": size - 0.5}), refusal("LatticeNet"):
        sparsefit.sphere_net(p, radius)


@examples(0.1)
@given(d=SIZES, power=st.sampled_from([200, -200]))
def test_arguments_that_do_not_go_together_are_refused(d, power):
    X, bracket = np.eye(d), sparsefit.restricted_eigenvalue
    for support in ([0], [0, 0], [0, d], [-1, 0], [0, 0.5]):
        with refusal("support"):
            bracket(X, 2, support=support)
    with refusal("budget"):
        bracket(X, 1, budget=None)
    with refusal("mixing"):
        sparsefit.Noise(mixing=X).sample(d + 1)
    with refusal("minimizer_set"):
        sparsefit.minimizer_set(np.ldexp(X, power), np.ones(d), np.ldexp(0.01, power))
    with refusal("tau"):
        sparsefit.minimizer_set(np.ones((d, 2)), np.ones(d), 1e-14)
    for laws in ([[0.5, 0.5 + 1e-4]], [[1.5, -0.5]]):
        with refusal("laws"):
            sparsefit.minimax_risk(laws, [[[1]]])
    with refusal("probabilities"):
        sparsefit.FiniteLaw(X, np.ones(d))
    with refusal(4 * d):  # It names the next order that there is.
        sparsefit.hadamard(4 * d - 1)
