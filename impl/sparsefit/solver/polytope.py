"""The extreme points of a bounded polytope {x ≥ 0 : Ax = Ax₀}, coordinate by coordinate.

A general LP solver would start each of these programmes afresh, and stop at an error near 1e-7. Here
one simplex dictionary serves them all, a few pivots apart, and is accurate to rounding.
"""

import numpy as np
import scipy.linalg

from sparsefit.validation import Array

_DEPENDENT = 2.0**-44  # Unit columns this close to a span count as lying in it.
_NEGLIGIBLE = 2.0**-40  # A dictionary's entry below this is a rounded zero.


def extreme_points(A: Array, start: Array) -> dict[int, tuple[Array, Array]]:
    """For each coordinate that Ax leaves open, the points where it is least and greatest.

    The columns of A have unit norm.
    """
    triangle, order = scipy.linalg.qr(A, mode="r", pivoting=True)
    pivots = np.abs(np.diag(triangle))
    rank = int(np.count_nonzero(pivots > _DEPENDENT))
    if rank == len(start):
        return {}
    slopes = scipy.linalg.solve_triangular(triangle[:rank, :rank], triangle[:rank, rank:])
    # The errors in the slopes grow with the condition number, for which the last pivot stands in.
    negligible = min(max(_NEGLIGIBLE, _DEPENDENT / pivots[rank - 1]), 1e-6)
    slopes[np.abs(slopes) < negligible] = 0.0
    moving = slopes.any(axis=1)
    simplex = _Dictionary(slopes[moving], order[:rank][moving], order[rank:], start.copy(), negligible)
    for column in range(len(simplex.outside)):
        simplex.move(column, -1.0)  # To a vertex.
    coordinates = sorted([*simplex.basis, *simplex.outside])
    return {int(j): (simplex.optimise(j, -1.0), simplex.optimise(j, 1.0)) for j in coordinates}


class _Dictionary:
    """A point, and how it may move: raising x[outside[k]] by 1 lowers x[basis] by slopes[:, k]."""

    def __init__(
        self, slopes: Array, basis: np.ndarray, outside: np.ndarray, point: Array, negligible: float
    ) -> None:
        self.slopes, self.basis, self.outside, self.point = slopes, basis, outside, point
        self.negligible = negligible

    def optimise(self, coordinate: int, direction: float) -> Array:
        """Maximise direction · x[coordinate]. Bland's rule of least indices rules out cycling."""
        while True:
            rows = np.flatnonzero(self.basis == coordinate)
            gains = -self.slopes[rows[0]] if len(rows) else self.outside == coordinate
            improving = np.flatnonzero(direction * gains > 0)
            if not len(improving):
                return self.point.copy()
            self.move(int(improving[self.outside[improving].argmin()]), 1.0)

    def move(self, column: int, direction: float) -> None:
        """Move x[outside[column]] up or down until a coordinate reaches zero."""
        point, entering, rates = self.point, self.outside[column], direction * self.slopes[:, column]
        falling = np.flatnonzero(rates > 0)
        lengths = point[self.basis[falling]] / rates[falling]
        free_length = point[entering] if direction < 0 else np.inf
        length = min(lengths.min(initial=np.inf), free_length)
        if length == np.inf:
            raise ValueError("the tied columns are too nearly dependent for floating point to resolve")
        before = point[self.basis]
        after = before - length * rates
        point[self.basis] = np.where(after > self.negligible * before, after, 0.0)
        point[entering] += direction * length
        if length < free_length:
            blocking = falling[point[self.basis[falling]] == 0]
            self._pivot(int(blocking[self.basis[blocking].argmin()]), column)

    def _pivot(self, row: int, column: int) -> None:
        slopes, old = self.slopes, self.slopes[:, column].copy()
        slopes[:, column] = 0.0
        slopes[row, column] = 1.0
        slopes[row] /= old[row]
        old[row] = 0.0
        others = old.nonzero()[0]
        change = np.outer(old[others], slopes[row])
        updated = slopes[others] - change
        slopes[others] = np.where(np.abs(updated) > self.negligible * (1 + np.abs(change)), updated, 0.0)
        self.basis[row], self.outside[column] = self.outside[column], self.basis[row]
