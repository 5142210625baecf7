"""The two sample covariances, and the operator norm in which their error is measured."""

import numpy as np
from numpy.typing import ArrayLike

from sparsefit import validation
from sparsefit.validation import Array

# Rows are centred in blocks that stay in cache, and the data are never copied whole.
_BLOCK_ENTRIES = 2**16
_MIN_BLOCK_ROWS = 2048


def sample_covariance(X: ArrayLike, *, mean: ArrayLike | None = None) -> Array:
    """The covariance of the rows of X with divisor n, about their own mean or about a known `mean`.

    Accuracy does not depend on how far the data are from the origin, and a constant column gives exact
    zeros.
    """
    X = validation.matrix("X", X)
    n, p = X.shape
    origin = X[0] if mean is None else validation.vector("mean", mean, p)
    step = max(_MIN_BLOCK_ROWS, _BLOCK_ENTRIES // p)
    scatter = np.zeros((p, p))
    centres, counts = [], []
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, n, step):
            block = X[start : start + step] - origin
            if mean is None:
                counts.append(len(block))
                centres.append(np.ones(len(block)) @ block / len(block))
                block -= centres[-1]
            scatter += block.T @ block
        if len(centres) > 1:  # Add the scatter between blocks to the scatter within them.
            between = np.sqrt(counts)[:, None] * (centres - np.average(centres, axis=0, weights=counts))
            scatter += between.T @ between
    if not np.isfinite(scatter).all():
        raise ValueError("the sums of squares of X overflow float64; rescale X")
    scatter /= n
    return scatter


def operator_norm(A: ArrayLike) -> float:
    """The largest ‖Av‖₂ over unit vectors v, for any matrix. It is 0 for a matrix with no entries."""
    A = validation.array("A", A)
    if A.ndim == 2 and not A.size:
        return 0.0
    A = validation.matrix("A", A)
    if np.array_equal(A, A.T):  # Eigenvalues cost a fraction of singular values.
        return float(np.abs(np.linalg.eigvalsh(A)).max())
    return float(np.linalg.norm(A, 2))


def operator_loss(estimate: ArrayLike, Sigma: ArrayLike) -> float:
    """The squared operator norm of `estimate` − Σ."""
    estimate, Sigma = validation.square("estimate", estimate), validation.square("Sigma", Sigma)
    if estimate.shape != Sigma.shape:
        raise ValueError(f"estimate must have the shape of Sigma, {Sigma.shape}, got {estimate.shape}")
    norm = operator_norm(estimate - Sigma)
    return norm * norm


def is_covariance(Sigma: ArrayLike) -> bool:
    """Whether Σ is symmetric and positive semidefinite, up to the rounding of its correlations."""
    Sigma = validation.square("Sigma", Sigma)
    variances = np.diag(Sigma)
    constant = variances == 0
    if variances.min() < 0 or Sigma[constant].any() or Sigma[:, constant].any():
        return False
    scale = np.sqrt(np.where(constant, 1, variances))
    with np.errstate(over="ignore"):
        correlation = Sigma / scale / scale[:, None]
    tolerance = 16 * len(Sigma) * np.finfo(float).eps
    if np.abs(correlation).max() > 1 + tolerance or np.abs(correlation - correlation.T).max() > tolerance:
        return False
    eigenvalues = np.linalg.eigvalsh(correlation)
    return bool(eigenvalues[0] >= -tolerance * eigenvalues[-1])
