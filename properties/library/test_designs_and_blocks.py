"""The rarer constructions of designs and laws, and the functions that take a huge matrix in blocks."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import sparsefit
from properties.library.inputs import LAYOUTS, design, examples, generators, patched
from properties.library.references import assert_close
from sparsecheck.claims.library.calls import one_of
from sparsefit import designs, incoherence, noise, validation

SEEDS = st.integers(0, 1000)


def deviations(X):
    return abs(X.T @ X / len(X) - np.eye(X.shape[1]))


@examples(0.3)
@given(n=st.integers(196, 230), extra=st.integers(30, 196), seed=SEEDS)
def test_two_bases_side_by_side_are_incoherent_from_the_stated_height(n, extra, seed):
    """Where no Hadamard matrix exists, the second basis has entries up to √2, and needs twice the rows."""
    n *= 1 if n in (196, 200, 204, 212, 216, 220, 224, 228) else 2
    for d in (n + extra, 2 * n):
        X = sparsefit.incoherent_design(n, d, 1, seed=seed)
        assert X.shape == (n, d) and deviations(X).max() <= 1 / 14 + 1e-12


@examples(0.3)
@given(d=st.integers(8, 60), s=st.integers(1, 2), seed=SEEDS)
def test_a_random_design_depends_on_its_seed_and_is_far_from_orthogonal(d, s, seed):
    for n in (d, 64):
        X, other = (sparsefit.incoherent_design(n, d, s, seed=each) for each in (seed, seed + 1))
        G = X.T @ X / n - np.eye(d)
        assert -G.min() > 0.2 / (14 * s) < G.max() and abs(G).max() <= 1 / (14 * s)
        assert not np.array_equal(X, other)
    signs = np.array([sparsefit.orthogonal_design(64, 1, seed=seed + k)[0, 0] for k in range(40)])
    assert set(signs) == {-1, 1}


@examples(0.2)
@given(n=st.integers(2, 60), s=st.integers(1, 2))
def test_the_welch_bound_is_blamed_exactly_where_it_rules_a_design_out(n, s):
    for d in range(n + 1, n + 30, 3):
        try:
            assert deviations(sparsefit.incoherent_design(n, d, s, seed=0)).max() <= 1 / (14 * s) + 1e-12
        except ValueError as error:
            assert ("Welch" in str(error)) == (Fraction(d - n, n * (d - 1)) > Fraction(1, 14 * s) ** 2)


@examples(0.1)
@given(limit=st.integers(2, 5), seed=SEEDS)
def test_random_signs_are_the_last_candidate_for_a_wide_design(limit, seed):
    *_, X = designs._wide_candidates(40, 100, limit, np.random.default_rng(seed))
    assert X.shape == (40, 100) and set(X.flat) == {-1, 1} and abs(X.mean()) < 0.2


@examples(0.3)
@given(order=st.integers(1, 130))
@example(order=2)
def test_a_hadamard_matrix_is_built_wherever_the_constructions_reach(order):
    primes = [q for q in range(3, 130) if all(q % k for k in range(2, q))]
    cores = [1, *(q + 1 if q % 4 == 3 else 2 * (q + 1) for q in primes)]
    for each in (order, 4 * (order // 4 + 1)):
        if each in {core << k for core in cores for k in range(8)} | {132}:
            H = sparsefit.hadamard(each)
            assert H.dtype == np.float64 and np.array_equal(H.T @ H, each * np.eye(each))
        else:
            with pytest.raises(ValueError, match="order"):
                sparsefit.hadamard(each)


@examples(0.6)
@given(n=st.integers(1, 9), d=st.integers(1, 14), tile=st.integers(1, 5), rng=generators())
def test_coherence_is_the_same_in_pieces_of_any_size(n, d, tile, rng):
    X = design(rng, n, d, degenerate=True)
    X = X / (abs(X).max() or 1) * one_of(rng, [1, 3])
    given = one_of(rng, LAYOUTS)(X)
    with patched({"incoherence._TILE": tile}):
        found = sparsefit.coherence(given)
        sizes = [piece.values.size for piece in incoherence._deviations(validation.design("X", given), n)]
    assert_close(np.array([found.value, deviations(X)[found.pair]]), np.full(2, deviations(X).max()), scale=9)
    assert max(sizes, default=0) <= max(tile**2, d) + d and len(sizes) <= (d / tile + 1) ** 2
    huge = one_of(rng, LAYOUTS)(1e200 * np.array([[1, 1], [1, -1]]))
    assert sparsefit.coherence(huge).value == math.inf and not sparsefit.is_incoherent(huge, 1)
    assert sparsefit.coherence(one_of(rng, LAYOUTS)(np.ones((n, 1)))) == sparsefit.Coherence(0.0, (0, 0))


@examples(0.4)
@given(n=st.integers(1, 20), p=st.integers(1, 4), rows=st.integers(1, 8), rng=generators())
def test_a_covariance_is_the_same_in_blocks_of_any_size(n, p, rows, rng):
    X = rng.integers(-9, 10, (n, p))
    with patched({"covariance._MIN_BLOCK_ROWS": rows, "covariance._BLOCK_ENTRIES": 4}):
        assert_close(sparsefit.sample_covariance(X + 1e9), np.cov(X.T, bias=True).reshape(p, p), scale=1)
        with pytest.raises(ValueError, match=r"\bX\b"):
            sparsefit.sample_covariance(np.r_[X, -X, [[1e308] * p], [[-1e308] * p]][::-1])


@examples(0.2)
@given(height=st.floats(1, 3), odds=st.integers(2, 15), rng=generators())
def test_a_three_point_law_has_its_atoms_and_its_variance(height, odds, rng):
    law = noise._three_point(height, odds)
    draws = law.draw(rng, (20_000,))
    assert set(draws) == {-height, height} | ({0} if odds > 2 else set())
    assert_close(law.variance, (draws**2).mean(), 0.15)


@examples(0.2)
@given(k=st.integers(1, 4), m=st.integers(1, 4), n=st.integers(1, 3), rng=generators())
def test_a_family_with_one_target_or_none_has_no_risk(k, m, n, rng):
    laws, target = rng.dirichlet(np.ones(k), m), rng.normal(size=(2, 2))
    found = sparsefit.minimax_risk(laws, [target] * m, n=n)
    assert found.lower == found.upper == 0 and len(found.counts) == math.comb(n + k - 1, n)
    assert np.array_equal(found.estimator, [target] * len(found.counts))
    assert found.prior.shape == (m,) and math.isclose(found.prior.sum(), 1)
    empty = sparsefit.minimax_risk([], [], n=n)
    assert (empty.counts.ndim, empty.estimator.ndim, empty.prior.ndim) == (2, 3, 1)
    assert not (len(empty.counts) or len(empty.estimator) or len(empty.prior))


@examples(0.2)
@given(p=st.integers(1, 4), count=st.integers(1, 12), rng=generators())
def test_directions_in_one_hemisphere_get_the_trivial_radius(p, count, rng):
    directions = rng.normal(size=(count, p))
    directions[:, 0] = abs(directions[:, 0])
    assert sparsefit.covering_radius(directions) == 2
