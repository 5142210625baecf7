"""How far the Gram matrix G = XᵀX/n of a design is from the identity."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from sparsefit import validation
from sparsefit.validation import Array

# The incoherence condition at sparsity s is max |G − I| ≤ 1/(INCOHERENCE · s).
INCOHERENCE = 14

# The Gram matrix is visited in square tiles of this side (8 MB), so its size does not matter.
_TILE = 1024


@dataclass(frozen=True)
class Coherence:
    """The largest entry of |G − I|, and the columns j ≤ k where it is met.

    The two columns are the same when the fault is a column's length and not a correlation.
    """

    value: float
    pair: tuple[int, int]


def coherence(X: Any, *, normalize: bool = False) -> Coherence:
    """The largest entry of |XᵀX/n − I|, for a dense or sparse design.

    With `normalize`, columns are first scaled to length √n, which gives the largest absolute cosine
    between two columns. A zero column cannot be scaled, and counts as 1.
    """
    X = validation.design("X", X)
    n = X.shape[0]
    if normalize:
        X = _unit_columns(X)
    worst = Coherence(0.0, (0, 0))
    for top, left, tile in _deviations(X, 1 if normalize else n):
        j, k = np.unravel_index(tile.argmax(), tile.shape)
        value = float(tile[j, k]) / (1 if normalize else n)
        if value > worst.value:
            low, high = sorted((top + int(j), left + int(k)))
            worst = Coherence(value, (low, high))
    return worst


def is_incoherent(X: Any, s: int) -> bool:
    """Whether max |XᵀX/n − I| ≤ 1/(14s), decided exactly for the floats given, boundary included."""
    X = validation.design("X", X)
    n, d = X.shape
    limit = Fraction(n, INCOHERENCE * validation.integer("s", s, 1, d))
    # This bounds the rounding of each inner product when all squared lengths are below 2n. When one is
    # not, its own entry is far past the limit.
    margin = 4 * (n + 2) * n * np.finfo(float).eps
    entries = X.data if validation.is_sparse(X) else X
    integers = bool((entries == np.rint(entries)).all())
    for top, left, tile in _deviations(X, n):
        largest = float(tile.max())
        if largest > limit + (0 if integers else margin):
            return False
        if not integers and largest >= limit - margin:
            for j, k in np.argwhere(tile >= float(limit) - margin) + np.array([top, left]):
                if j <= k and abs(_exact_product(X, j, k) - (n if j == k else 0)) > limit:
                    return False
    return True


def _deviations(X: Any, diagonal: int) -> Iterator[tuple[int, int, Array]]:
    """The tiles of |XᵀX − diagonal·I| on and above the diagonal, each with its first row and column."""
    blocks = [(start, X[:, start : start + _TILE]) for start in range(0, X.shape[1], _TILE)]
    for index, (top, rows) in enumerate(blocks):
        for left, columns in blocks[index:]:
            with np.errstate(over="ignore", invalid="ignore"):
                tile = rows.T @ columns
            if validation.is_sparse(tile):
                if left != top and not tile.nnz:
                    continue
                tile = tile.toarray()
            if left == top:
                tile[np.diag_indices_from(tile)] -= diagonal
            np.abs(tile, out=tile)
            if math.isnan(tile.max()):  # Overflows of both signs met in one sum.
                tile[np.isnan(tile)] = math.inf
            yield top, left, tile


def _unit_columns(X: Any) -> Any:
    """X with each nonzero column of length 1. Dividing by the largest entry first avoids overflow."""
    if not validation.is_sparse(X):
        largest = np.abs(X).max(axis=0)
        X = X / np.where(largest > 0, largest, 1)
        X /= np.maximum(np.linalg.norm(X, axis=0), 1)
        return X
    X = X.copy()
    X.eliminate_zeros()
    owner = np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))
    X.data /= abs(X).max(axis=0).toarray().ravel()[owner]
    X.data /= np.sqrt(np.bincount(owner, X.data**2))[owner]
    return X


def _exact_product(X: Any, j: int, k: int) -> Fraction:
    pair = X[:, [j, k]]
    if validation.is_sparse(pair):
        pair = pair.toarray()
    return sum((Fraction(a) * Fraction(b) for a, b in pair[pair.all(axis=1)].tolist()), Fraction(0))
