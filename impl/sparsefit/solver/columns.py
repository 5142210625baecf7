"""Kernels that walk the columns of a design, dense or sparse.

Column j is `data[starts[j]:stops[j]]`, in the rows `rows[starts[j]:stops[j]]`. A column with all n
entries needs no row numbers, so one kernel serves both kinds of matrix.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparsefit.solver.jit import (
    Indices,
    Matrix,
    OutMatrix,
    OutVector,
    Rows,
    Vector,
    helper,
    kernel,
    reordering_helper,
)

NO_ROWS = np.empty(0, np.uint32)
_TILE = 16
_LANES = 16
BAND = 8  # Vectors that `correlate_band` takes at once.
_unsigned = np.uint64  # Spares each access the test for a negative index.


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


def _add_lanes(builder: Any, lanes: Any) -> Any:
    """Emit the sum of a vector's lanes, by halves."""
    index = ir.IntType(32)
    while half := lanes.type.count // 2:
        masks = (ir.VectorType(index, half)(list(range(first, first + half))) for first in (0, half))
        lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, mask) for mask in masks))
    return builder.extract_element(lanes, index(0))


@intrinsic  # type: ignore[untyped-decorator]
def _in_lanes(_context: Any, data: Any, start: Any, vector: Any, rounds: Any) -> Any:
    """(x'vector, x'x) for the `rounds * _LANES` entries x of `data` from `start`, one running sum a lane.

    A compiler may not vectorise a sum without fast-math, and a call to BLAS costs more than a short column.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(ir.DoubleType(), _LANES)
        left, right = (context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2))
        firsts = builder.gep(left.data, [arguments[1]]), right.data
        pointers = [builder.bitcast(first, lanes.as_pointer()) for first in firsts]
        sums = [cgutils.alloca_once_value(builder, lanes([0.0] * _LANES)) for _ in range(2)]
        with cgutils.for_range(builder, arguments[3]) as loop:
            x, v = (builder.load(builder.gep(pointer, [loop.index]), align=8) for pointer in pointers)
            for total, product in zip(sums, (builder.fmul(x, v), builder.fmul(x, x)), strict=True):
                builder.store(builder.fadd(builder.load(total), product), total)
        results = [_add_lanes(builder, builder.load(total)) for total in sums]
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.float64, 2)(data, start, vector, rounds), generate


@helper
def _products(data: Vector, rows: Rows, start: int, stop: int, vector: Vector) -> tuple[float, float]:
    """A column's inner product with `vector`, and with itself."""
    n = len(vector)
    total = square = 0.0
    if stop - start == n:
        total, square = _in_lanes(data, start, vector, n // _LANES)
        for i in range(n - n % _LANES, n):
            total += data[_unsigned(start + i)] * vector[_unsigned(i)]
            square += data[_unsigned(start + i)] ** 2
    else:
        for k in range(_unsigned(start), _unsigned(stop)):
            total += data[k] * vector[rows[k]]
            square += data[k] ** 2
    return total, square


@helper
def _subtract(data: Vector, rows: Rows, start: int, stop: int, multiple: float, vector: OutVector) -> None:
    if stop - start == len(vector):
        for i in range(len(vector)):
            vector[i] -= multiple * data[_unsigned(start + i)]
    else:
        for k in range(_unsigned(start), _unsigned(stop)):
            vector[rows[k]] -= multiple * data[k]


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
        out[j], square = _products(data, rows, starts[j], stops[j], vector)
        if len(squares):
            squares[j] = square


@kernel
def correlate_band(
    data: Vector, rows: Rows, starts: Indices, stops: Indices, band: Matrix, out: OutMatrix
) -> None:
    """Set the rows of `out` to X'band: for a sparse X, `BAND` vectors cost little more than one."""
    for j in range(len(starts)):
        a = b = c = d = e = f = g = h = 0.0
        for k in range(_unsigned(starts[j]), _unsigned(stops[j])):
            x, i = data[k], rows[k]
            a, b, c, d = a + x * band[i, 0], b + x * band[i, 1], c + x * band[i, 2], d + x * band[i, 3]
            e, f, g, h = e + x * band[i, 4], f + x * band[i, 5], g + x * band[i, 6], h + x * band[i, 7]
        sums = (a, b, c, d, e, f, g, h)
        for row in range(len(out)):
            out[row, j] = sums[row]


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
            _subtract(data, rows, starts[j], stops[j], coef[j], out)


@kernel
def extend_sparse_gram(
    data: Vector, rows: Rows, starts: Indices, stops: Indices, known: int, band: OutMatrix, gram: OutMatrix
) -> None:
    """Fill the Gram matrix beyond its first `known` rows and columns. `band` is n × `BAND` zeros."""
    for first in range(known, len(starts), BAND):
        last = min(first + BAND, len(starts))
        for j in range(first, last):
            for k in range(starts[j], stops[j]):
                band[rows[k], j - first] = data[k]
        correlate_band(data, rows, starts[:last], stops, band, gram[first:last])
        for i in range(first):
            for j in range(first, last):
                gram[i, j] = gram[j, i]
        for j in range(first, last):
            for k in range(starts[j], stops[j]):
                band[rows[k], j - first] = 0.0


@reordering_helper
def _subtract_and_correlate(
    data: Vector, start: int, multiple: float, next_start: int, vector: OutVector
) -> float:
    """Update with one full column while the next is still arriving from memory, and return its score."""
    total = 0.0
    for i in range(len(vector)):
        value = vector[i] - multiple * data[_unsigned(start + i)]
        total += value * data[_unsigned(next_start + i)]
        vector[i] = value
    return total


@kernel
def sweep(
    data: Vector,
    rows: Rows,
    starts: Indices,
    stops: Indices,
    squares: Vector,
    offsets: Vector,
    penalties: Vector,
    coef: OutVector,
    residual: OutVector,
) -> float:
    """One pass of coordinate descent. Returns the largest KKT violation met, relative to the penalty.

    The columns' components `offsets` along one unit vector are ignored, which centres sparse columns
    without filling them in. The residual must start with no such component, and ends with one.
    """
    worst = residual_offset = score = 0.0
    scored = -1
    for j in range(len(starts)):
        if scored != j:
            score = _products(data, rows, starts[j], stops[j], residual)[0]
        pull = score - offsets[j] * residual_offset + squares[j] * coef[j]
        new = (pull - min(max(pull, -penalties[j]), penalties[j])) / squares[j] if squares[j] > 0 else 0.0
        change = new - coef[j]
        if change == 0:
            continue
        if len(rows) == 0 and j + 1 < len(starts):
            score, scored = _subtract_and_correlate(data, starts[j], change, starts[j + 1], residual), j + 1
        else:
            _subtract(data, rows, starts[j], stops[j], change, residual)
        residual_offset -= change * offsets[j]
        coef[j] = new
        worst = max(worst, abs(change) * squares[j] / penalties[j])
    return worst
