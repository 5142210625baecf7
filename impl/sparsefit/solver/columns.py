"""Kernels that walk the columns of a design, dense or sparse.

Column j is `data[starts[j]:stops[j]]`, in the rows `rows[starts[j]:stops[j]]`. A column with all n
entries needs no row numbers, so one kernel serves both kinds of matrix.
"""

from typing import Any, NamedTuple

import numpy as np

from sparsefit.solver.jit import Indices, Matrix, OutMatrix, OutVector, Rows, Vector, helper, kernel

NO_ROWS = np.empty(0, np.uint32)
_TILE = 16


class Columns(NamedTuple):
    """Columns that share one buffer. Kernels take the four fields as their first arguments."""

    data: Vector
    rows: Rows
    starts: Indices
    stops: Indices

    @classmethod
    def dense(cls, transposed: Matrix) -> "Columns":
        """The rows of a C-contiguous array, without a copy."""
        bounds = np.arange(0, transposed.size + 1, transposed.shape[1], dtype=np.int64)
        return cls(transposed.reshape(-1), NO_ROWS, bounds[:-1], bounds[1:])

    @classmethod
    def sparse(cls, X: Any) -> "Columns":
        """The columns of a canonical CSC matrix."""
        bounds, rows = X.indptr.astype(np.int64), X.indices[: X.nnz]
        rows = rows.view(np.uint32) if rows.dtype == np.int32 else rows.astype(np.uint32)
        return cls(np.ascontiguousarray(X.data[: X.nnz]), np.ascontiguousarray(rows), bounds[:-1], bounds[1:])

    def select(self, which: Indices) -> "Columns":
        """Some of the columns, without a copy of their entries."""
        return Columns(self.data, self.rows, self.starts[which], self.stops[which])


@helper
def _dot(values: Vector, rows: Rows, vector: Vector) -> float:
    if len(values) == len(vector):
        return np.dot(values, vector)  # type: ignore[no-any-return]
    total = 0.0
    for i in range(len(values)):
        total += values[i] * vector[rows[i]]
    return total


@helper
def _subtract(values: Vector, rows: Rows, multiple: float, vector: OutVector) -> None:
    if len(values) == len(vector):
        for i in range(len(values)):
            vector[i] -= multiple * values[i]
    else:
        for i in range(len(values)):
            vector[rows[i]] -= multiple * values[i]


@kernel
def correlate(
    data: Vector,
    rows: Rows,
    starts: Indices,
    stops: Indices,
    vector: Vector,
    out: OutVector,
    squares: OutVector,
) -> None:
    """Set `out` to X'vector and, in the same pass, `squares` to the squared norms unless it is empty."""
    for j in range(len(starts)):
        values = data[starts[j] : stops[j]]
        if len(squares) and len(values) < len(vector):
            where = rows[starts[j] : stops[j]]
            total = square = 0.0
            for i in range(len(values)):
                total += values[i] * vector[where[i]]
                square += values[i] * values[i]
            out[j], squares[j] = total, square
            continue
        out[j] = _dot(values, rows[starts[j] : stops[j]], vector)
        if len(squares):
            squares[j] = _dot(values, rows, values)


@kernel
def correlate_by_rows(X: Matrix, vector: Vector, out: OutVector, squares: OutVector) -> None:
    """As `correlate`, for a matrix in C order. Both outputs must start at zero."""
    n, d = X.shape
    for i in range(0, n - 3, 4):
        va, vb, vc, vd = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        for j in range(d):
            xa, xb, xc, xd = X[i, j], X[i + 1, j], X[i + 2, j], X[i + 3, j]
            out[j] += (xa * va + xb * vb) + (xc * vc + xd * vd)
            squares[j] += (xa * xa + xb * xb) + (xc * xc + xd * xd)
    for i in range(n - n % 4, n):
        for j in range(d):
            out[j] += X[i, j] * vector[i]
            squares[j] += X[i, j] * X[i, j]


@kernel
def gather(X: Matrix, which: Indices, out: OutMatrix) -> None:
    """Copy columns of a matrix in C order into rows of `out`, a band at a time to stay in cache."""
    for top in range(0, len(X), _TILE):
        band = X[top : top + _TILE]
        for k in range(len(which)):
            column, target = which[k], out[k, top : top + _TILE]
            for i in range(len(band)):
                target[i] = band[i, column]


@kernel
def subtract_fit(
    data: Vector, rows: Rows, starts: Indices, stops: Indices, coef: Vector, out: OutVector
) -> None:
    """Subtract X coef from `out`."""
    for j in range(len(starts)):
        if coef[j] != 0:
            _subtract(data[starts[j] : stops[j]], rows[starts[j] : stops[j]], coef[j], out)


@kernel
def extend_sparse_gram(
    data: Vector, rows: Rows, starts: Indices, stops: Indices, known: int, tile: OutMatrix, gram: OutMatrix
) -> None:
    """Fill the Gram matrix beyond its first `known` rows and columns.

    A few columns at a time are spread into `tile`, which has n rows, is zero, and is left zero.
    """
    width = tile.shape[1]
    for first in range(known, len(starts), width):
        last = min(first + width, len(starts))
        for j in range(first, last):
            for i in range(starts[j], stops[j]):
                tile[rows[i], j - first] = data[i]
        for j in range(last):
            products = gram[j, first:last]
            for k in range(len(products)):
                products[k] = 0.0
            for i in range(starts[j], stops[j]):
                value, row = data[i], rows[i]
                for k in range(len(products)):
                    products[k] += value * tile[row, k]
            for k in range(len(products)):
                gram[first + k, j] = products[k]
        for j in range(first, last):
            for i in range(starts[j], stops[j]):
                tile[rows[i], j - first] = 0.0


@kernel
def sweep(
    data: Vector,
    rows: Rows,
    starts: Indices,
    stops: Indices,
    squares: Vector,
    offsets: Vector,
    penalties: Vector,
    residual_offset: float,
    coef: OutVector,
    residual: OutVector,
) -> float:
    """One pass of coordinate descent. Returns the largest KKT violation met, relative to the penalty.

    Columns and residual may carry known components along one unit vector, `offsets` and
    `residual_offset`, which are ignored: that centres sparse columns without filling them in.
    """
    worst = 0.0
    for j in range(len(starts)):
        values, where = data[starts[j] : stops[j]], rows[starts[j] : stops[j]]
        pull = _dot(values, where, residual) - offsets[j] * residual_offset + squares[j] * coef[j]
        new = (pull - min(max(pull, -penalties[j]), penalties[j])) / squares[j]
        change = new - coef[j]
        if change != 0:
            _subtract(values, where, change, residual)
            residual_offset -= change * offsets[j]
            coef[j] = new
            worst = max(worst, abs(change) * squares[j] / penalties[j])
    return worst
