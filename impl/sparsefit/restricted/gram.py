"""K = X'X for a dense or sparse design of any width, with bounds on the rounding error.

Every bound rests on one fact (Higham, Accuracy and Stability of Numerical Algorithms, section 3.1):
a floating-point inner product of length k, summed in any order, is within about k 2^-53 |x|'|y| of
the true one. Cauchy-Schwarz turns that into `rounding(k)` times the product of the two norms.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparsefit.restricted.meter import BLOCKED_SPEEDUP, CALL, Meter
from sparsefit.validation import Array, is_sparse

Indices: TypeAlias = NDArray[np.intp]

# Factors that outweigh the relative error of up to 16 floating-point operations.
UP = 1 + 2.0**-48
DOWN = 1 - 2.0**-48
# Column norms are raised to this, which makes every error bound far larger than any underflow.
_SMALLEST_NORM = 2.0**-300
# K is stored up to this order (32 MB). Above it, X is multiplied twice.
_LARGEST_STORED = 2000
_BLOCK_ENTRIES = 4_000_000
_SPARSE_SLOWDOWN = 25


def rounding(terms: int) -> float:
    """Twice the relative error of a sum of `terms` products: the spare half pays for evaluating the bound."""
    return (terms + 16) * 2.0**-52


class Gram:
    """Products with K, for X rescaled by a power of two. X'X/n is K times `unit`."""

    def __init__(self, X: Any, meter: Meter) -> None:
        self.n, self.d = X.shape
        self.meter = meter
        self._sparse = is_sparse(X)
        exponent = int(np.frexp(max(X.max(), -X.min()))[1])
        if abs(exponent) < 64:  # Nothing can overflow, so the copy is spared.
            exponent = 0
        elif self._sparse:
            X = X.copy()
            X.data = np.ldexp(X.data, -exponent)
        else:
            X = np.ldexp(X, -exponent)
        self.X = X
        self.unit = Fraction(4) ** exponent / self.n
        self.diagonal: Array = X.power(2).sum(axis=0) if self._sparse else np.einsum("ij,ij->j", X, X)
        # Upper bounds on the norms of the columns.
        self.norms: Array = np.maximum(np.sqrt(self.diagonal) * (1 + rounding(self.n)), _SMALLEST_NORM)
        self.stored: Array | None = None
        if self.d <= _LARGEST_STORED and meter.reserve(self._cost_of_product()):
            self.stored = self._product(X)

    def _product(self, columns: Any) -> Array:
        product = columns.T @ columns
        return np.asarray(product.toarray() if self._sparse else product)

    @cached_property
    def _fill(self) -> Array:
        """For each column of a sparse X, the multiply-adds in its column of K."""
        row_counts = np.bincount(self.X.indices, minlength=self.n)
        running = np.concatenate([[0.0], np.cumsum(row_counts[self.X.indices], dtype=float)])
        return np.asarray(np.diff(running[self.X.indptr]))

    def _cost_of_product(self) -> float:
        if self._sparse:
            return float(self._fill.sum()) * _SPARSE_SLOWDOWN
        return float(self.d**2 * (self.n / BLOCKED_SPEEDUP + 1))

    def block(self, columns: Indices) -> Array:
        """K restricted to `columns`."""
        if self.stored is not None:
            self.meter.charge(CALL + 5 * len(columns) ** 2)
            return self.stored[columns[:, None], columns]
        height = self.X.size / self.d
        self.meter.charge(50 * CALL + height * len(columns) * (10 + len(columns) / BLOCKED_SPEEDUP))
        return self._product(self.X[:, columns])

    def times(self, columns: Indices, values: Array) -> tuple[Array, float]:
        """K v for the v that has `values` at `columns`, and e such that entry j is within e norms[j]."""
        if self.stored is not None:
            self.meter.charge(CALL + self.d * len(columns))
            product = values @ self.stored[columns]
        else:
            self.meter.charge(50 * CALL + self.X.size * (5 if self._sparse else 1) + 30 * self.d)
            product = self.X.T @ (self.X[:, columns] @ values)
        return product, rounding(self.n + len(columns)) * float(np.abs(values) @ self.norms[columns])

    def image_norm_above(self, columns: Indices, values: Array) -> float:
        """An upper bound on |Xv|. Unlike v'Kv, it keeps its accuracy when Xv nearly vanishes."""
        image = self.X[:, columns] @ values
        error = rounding(len(columns)) * float(np.abs(values) @ self.norms[columns])
        return (float(np.sqrt(image @ image)) * (1 + rounding(self.n)) + error) * UP

    @cached_property
    def off_diagonal(self) -> Array:
        """For each column j, an upper bound on |K_jk| over k != j."""
        cauchy_schwarz: Array = self.norms * self.norms.max() * UP
        if self.stored is None and not self.meter.reserve(self._cost_of_product()):
            return cauchy_schwarz
        found = cauchy_schwarz.copy()
        for start, largest in self._scan():
            found[start : start + len(largest)] = largest
            if self.meter.exhausted:
                break
        return (found + rounding(self.n) * cauchy_schwarz) * UP

    def _scan(self) -> Iterator[tuple[int, Array]]:
        """The largest off-diagonal magnitudes, a block of rows of K at a time."""
        sparse = self._sparse and self.stored is None
        right = self.X.tocsr() if sparse else self.X
        entries = np.cumsum(np.minimum(self._fill, self.d) if sparse else np.full(self.d, self.d))
        starts = np.unique(entries // _BLOCK_ENTRIES, return_index=True)[1].tolist()
        for start, stop in zip(starts, [*starts[1:], self.d], strict=True):
            rows: Any = self.X[:, start:stop].T @ right if self.stored is None else self.stored[start:stop]
            own = np.arange(start, stop)
            if sparse:
                off = rows.indices != np.repeat(own, np.diff(rows.indptr))
                largest = np.zeros(stop - start)
                filled = np.flatnonzero(np.diff(rows.indptr))
                largest[filled] = np.maximum.reduceat(np.abs(rows.data) * off, rows.indptr[filled])
            else:
                magnitudes = np.abs(rows)
                magnitudes[own - start, own] = 0
                largest = magnitudes.max(axis=1)
            yield start, largest
