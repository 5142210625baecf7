from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import sparsefit
from sparsefit import incoherence

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def exact_coherence(X):
    n, d = X.shape
    rows = np.array([[Fraction(x) for x in row] for row in X.tolist()])
    return np.abs(rows.T @ rows - n * np.eye(d, dtype=int)).max() / n


@pytest.mark.parametrize("order", [1, 2, 4, 12, 28, 36, 56, 60, 196])
def test_hadamard_matrices_and_their_columns_are_orthogonal(order):
    for H in sparsefit.hadamard(order), sparsefit.orthogonal_design(order, order, seed=order):
        assert set(H.ravel()) <= {-1, 1}
        assert np.array_equal(H.T @ H, order * np.eye(order))


def test_orthogonal_designs_of_other_heights():
    X = sparsefit.orthogonal_design(37, 9, seed=0)
    np.testing.assert_allclose(X.T @ X / 37, np.eye(9), atol=1e-14)
    assert sparsefit.coherence(sparsefit.orthogonal_design(2**17, 3, seed=0)).value == 0


@seeded
@given(st.integers(1, 12), st.integers(1, 3), st.sampled_from([14, 13, Fraction(25, 2)]), st.integers(0, 999))
def test_a_boundary_design_has_the_gram_matrix_asked_for(d, s, constant, seed):
    upper = np.triu(np.random.default_rng(seed).integers(-1, 2, (d, d)))
    pattern = upper + np.triu(upper, 1).T
    X = sparsefit.boundary_design(pattern, s, constant=constant)
    assert np.array_equal(X, np.rint(X))
    excess = (X.T @ X - len(X) * np.eye(d)).astype(int).astype(object)
    assert np.array_equal(excess * constant * s, len(X) * pattern)


@pytest.mark.parametrize("s", [1, 2, 3])
def test_wide_designs_lie_on_the_boundary(s):
    X = sparsefit.wide_boundary_design(s)
    n, d = X.shape
    assert d > n
    assert 14 * s * np.abs(X.T @ X - n * np.eye(d)).max() == n
    assert sparsefit.is_incoherent(X, s)
    assert not sparsefit.is_incoherent(X, s + 1)


@pytest.mark.parametrize(
    ("n", "d", "s"), [(1, 1, 1), (100, 10, 3), (301, 300, 1), (31, 32, 2), (196, 392, 1), (401, 700, 1)]
)
def test_random_designs_are_incoherent(n, d, s):
    X = sparsefit.incoherent_design(n, d, s, seed=3)
    assert X.shape == (n, d)
    assert 14 * s * np.abs(X.T @ X - n * np.eye(d)).max() <= n
    assert np.array_equal(X, sparsefit.incoherent_design(n, d, s, seed=3))


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
def test_incoherence_is_decided_to_the_last_bit(form):
    X = sparsefit.boundary_design(np.ones((3, 3)), 1)
    verdicts = set()
    for i, j in np.argwhere(X):
        for towards in (0, np.inf):
            moved = X.copy()
            moved[i, j] = np.nextafter(X[i, j], towards)
            verdict = sparsefit.is_incoherent(form(moved), 1)
            assert verdict == (exact_coherence(moved) <= Fraction(1, 14))
            verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.coo_array])
@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_coherence_is_the_same_across_tiles(monkeypatch, form, normalize, seed):
    monkeypatch.setattr(incoherence, "_TILE", 4)
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, 11)) * (rng.random((30, 11)) < 0.4)
    scaled = X / np.sqrt((X**2).mean(axis=0)) if normalize else X
    deviations = np.abs(scaled.T @ scaled / 30 - np.eye(11))
    found = sparsefit.coherence(form(X), normalize=normalize)
    assert found.value == pytest.approx(deviations.max())
    assert deviations[found.pair] == pytest.approx(found.value)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csc_array])
def test_coherence_at_extreme_scales_and_with_a_zero_column(form):
    X = np.array([[3e200, 1e-200], [4e200, 0]])
    assert sparsefit.coherence(form(X), normalize=True).value == pytest.approx(0.6)
    assert sparsefit.coherence(form(X)).value == np.inf
    assert not sparsefit.is_incoherent(form(X), 1)
    assert sparsefit.coherence(form([[1.0, 0], [1, 0]]), normalize=True) == sparsefit.Coherence(1, (1, 1))
