"""How far the Gram matrix G = XᵀX/n of a design is from the identity."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparsefit import validation
from sparsefit.validation import Array

# The incoherence condition at sparsity s is max |G − I| ≤ 1/(INCOHERENCE · s).
INCOHERENCE = 14

# The Gram matrix is visited in pieces the size of a square of this side (8 MB), and never held whole.
_TILE = 1024


@dataclass(frozen=True)
class Coherence:
    """The largest entry of |G − I|, and the columns j ≤ k where it is met.

    The two columns are the same when the fault is a column's length and not a correlation.
    """

    value: float
    pair: tuple[int, int]


@dataclass(frozen=True)
class _Piece:
    """Entries of consecutive rows of a matrix, from row `top` on. `columns` repeats if it is shorter."""

    values: Array
    top: int
    row_starts: NDArray[np.intp]
    columns: NDArray[np.intp]

    def pair(self, index: int) -> tuple[int, int]:
        j = self.top + int(np.searchsorted(self.row_starts, index, side="right")) - 1
        k = int(self.columns[index % len(self.columns)])
        return min(j, k), max(j, k)


def coherence(X: Any, *, normalize: bool = False) -> Coherence:
    """The largest entry of |XᵀX/n − I|, for a dense or sparse design.

    With `normalize`, columns are first scaled to length √n, which gives the largest absolute cosine
    between two columns. A zero column cannot be scaled, and counts as 1.
    """
    X = validation.design("X", X)
    X, length = (_unit_columns(X), 1) if normalize else (X, X.shape[0])
    worst = Coherence(0.0, (0, 0))
    for piece in _deviations(X, length):
        index = int(piece.values.argmax())
        if piece.values[index] / length > worst.value:
            worst = Coherence(float(piece.values[index]) / length, piece.pair(index))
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
    for piece in _deviations(X, n):
        largest = float(piece.values.max())
        if largest > limit + (0 if integers else margin):
            return False
        if not integers and largest >= limit - margin:
            for j, k in set(map(piece.pair, np.flatnonzero(piece.values >= float(limit) - margin).tolist())):
                if abs(_exact_product(X, j, k) - (n if j == k else 0)) > limit:
                    return False
    return True


def _deviations(X: Any, diagonal: int) -> Iterator[_Piece]:
    """Pieces of |XᵀX − diagonal·I| that together hold every nonzero entry on or above the diagonal."""
    for piece in (_sparse_strips if validation.is_sparse(X) else _dense_tiles)(X, diagonal):
        if piece.values.size:
            np.abs(piece.values, out=piece.values)
            if math.isnan(piece.values.max()):  # Overflows of both signs met in one sum.
                piece.values[np.isnan(piece.values)] = math.inf
            yield piece


def _dense_tiles(X: Array, diagonal: int) -> Iterator[_Piece]:
    for top, left in itertools.combinations_with_replacement(range(0, X.shape[1], _TILE), 2):
        with np.errstate(over="ignore", invalid="ignore"):
            tile = X[:, top : top + _TILE].T @ X[:, left : left + _TILE]
        if left == top:
            tile[np.diag_indices_from(tile)] -= diagonal
        columns = np.arange(left, left + tile.shape[1])
        yield _Piece(tile.ravel(), top, np.arange(0, tile.size, len(columns)), columns)


def _sparse_strips(X: Any, diagonal: int) -> Iterator[_Piece]:
    import scipy.sparse

    d = X.shape[1]
    by_row = X.tocsr()
    # Each entry of a column meets every entry of its row, which bounds the size of a row of XᵀX.
    meetings = np.append(0, np.cumsum(np.diff(by_row.indptr)[X.indices]))
    sizes = np.minimum(np.diff(meetings[X.indptr]), d) + 1
    starts = np.unique(np.cumsum(sizes) // max(_TILE**2, d), return_index=True)[1].tolist()
    for top, end in itertools.pairwise([*starts, d]):
        identity = scipy.sparse.eye_array(end - top, d, k=top, format="csr")
        strip = X[:, top:end].T @ by_row - diagonal * identity
        yield _Piece(strip.data, top, strip.indptr, strip.indices)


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
