import math
from fractions import Fraction

import numpy as np
import pytest

import sparsefit
from sparsefit import FiniteLaw, GaussianLaw


@pytest.mark.parametrize("n", [1, 2, 50, 70_001])
@pytest.mark.parametrize("offset", [0, 1e9, -1e13])
def test_covariances_do_not_depend_on_the_origin(n, offset):
    rng = np.random.default_rng(n)
    Z = (rng.integers(-999, 999, (n, 3)) + np.arange(n)[:, None] // 50) / 64  # A trend, so blocks differ.
    np.testing.assert_allclose(sparsefit.sample_covariance(Z + offset), np.cov(Z.T, bias=True), atol=1e-10)
    known = sparsefit.sample_covariance(Z + offset, mean=[offset] * 3)
    np.testing.assert_allclose(known, Z.T @ Z / n, rtol=1e-13)


def test_a_constant_column_gives_exact_zeros():
    X = np.c_[np.full(70_001, 1e300 / 3), np.random.default_rng(0).normal(size=70_001)]
    estimate = sparsefit.sample_covariance(X)
    assert not estimate[0].any()
    assert sparsefit.is_covariance(estimate)


def test_operator_norm_and_loss():
    assert sparsefit.operator_norm([[0, 0], [3, 0]]) == sparsefit.operator_norm(np.diag([2, -3])) == 3
    assert sparsefit.operator_norm([[3e-300, 4e-300]]) == pytest.approx(5e-300, rel=1e-12, abs=0)
    assert sparsefit.operator_norm(np.zeros((0, 0))) == 0
    assert sparsefit.operator_loss(np.diag([1, 5]), np.eye(2)) == 16


def test_is_covariance_allows_rounding_and_no_more():
    X = np.random.default_rng(0).normal(size=(3, 30)) * np.logspace(-9, 9, 30)
    assert sparsefit.is_covariance(np.cov(X.T))
    assert sparsefit.is_covariance(np.corrcoef(X.T))
    assert not sparsefit.is_covariance([[1e30, 0, 0], [0, 1, 1.001], [0, 1.001, 1]])
    assert not sparsefit.is_covariance([[1, 0.5], [0, 1]])
    assert not sparsefit.is_covariance([[0, 1e-30], [1e-30, 1]])
    assert not sparsefit.is_covariance(1.6 * np.eye(3) - 0.6)


@pytest.mark.parametrize(("q", "power"), [(0.5, 2), (Fraction(1, 3), 3)])
def test_the_class_includes_its_boundary(q, power):
    a = np.array([0] + [(420 // k) ** power for k in range(1, 8)], dtype=float)
    a[0] = a.sum()
    Sigma = a[np.arange(8)[:, None] ^ np.arange(8)]
    assert sparsefit.sparsity_radius(Sigma, q) == pytest.approx(420)
    assert sparsefit.in_sparse_class(Sigma, q, 420)
    assert not sparsefit.in_sparse_class(Sigma, q, np.nextafter(420, 0))


def test_an_irrational_boundary_falls_between_two_floats():
    Sigma = [[2, 2], [2, 2]]
    verdicts = [sparsefit.in_sparse_class(Sigma, 0.3, 2**0.3 + k * 2**-52) for k in (-1, 1)]
    assert verdicts == [False, True]


def test_q_zero_counts_nonzero_entries():
    Sigma = [[1, 1e-300, 0], [1e-300, 1, 0.5], [0, 0.5, 1]]
    assert [sparsefit.in_sparse_class(Sigma, 0, c) for c in (0, 1.9, 2)] == [False, False, True]
    assert sparsefit.in_sparse_class(np.eye(3), 0, 0)
    assert not sparsefit.in_sparse_class([[1, 2], [2, 1]], 0, 5)


def test_membership_of_the_class_of_laws():
    gaussian = GaussianLaw([[2, 1], [1, 2]])
    assert [sparsefit.in_law_class(gaussian, 0, c, t) for c, t in [(1, 3), (0, 3), (1, 2.9)]] == [1, 0, 0]
    assert FiniteLaw([[1, 1], [1, -1], [-1, 1], [-1, -1]], [0.25] * 4).tail_constant == math.inf
    assert FiniteLaw([[4, 4]], [1]).tail_constant == 0
    # The worst direction is an axis for rare atoms, and a diagonal for common ones.
    cross = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [0, 0]]) + 0.1
    assert FiniteLaw(cross, [0.05] * 4 + [0.8]).tail_constant == pytest.approx(-0.5 / math.log(0.1))
    assert FiniteLaw(cross, [0.2] * 5).tail_constant == pytest.approx(-0.25 / math.log(0.8))
