"""The local model behind each step: linear constraints, and a quasi-Newton metric."""

import numpy as np
from numpy.typing import NDArray

from sparsecheck.search.habits import Floats

# A slope below this is the error of a difference quotient.
FLAT = 1e-6


class Metric:
    """An estimate of the inverse Hessian, kept as `root @ root.T` so that it stays positive definite."""

    def __init__(self, gradient: Floats, first_step: float) -> None:
        self.root = np.eye(len(gradient)) * np.sqrt(first_step / max(float(np.abs(gradient).max()), FLAT))

    def learn(self, step: Floats, change: Floats) -> None:
        """The BFGS update, after `step` made this change to the gradient of the Lagrangian."""
        curvature = step @ change
        if curvature > 1e-8 * np.linalg.norm(step) * np.linalg.norm(change):
            turned = self.root - np.outer(step, change @ self.root) / curvature
            self.root = np.linalg.qr(np.vstack([turned.T, step / np.sqrt(curvature)])).R.T.astype(float)

    def step(self, gradient: Floats, slopes: Floats, needed: Floats) -> tuple[Floats, Floats] | None:
        """The Newton step projected onto `slopes @ step >= needed`, with its multipliers, if there is one.

        This is least-distance programming (Lawson and Hanson, Solving Least Squares Problems, chapter 23).
        """
        from scipy.optimize import nnls

        free = -self.root @ (gradient @ self.root)
        rows = slopes @ self.root
        lengths = np.maximum(np.linalg.norm(rows, axis=1), np.finfo(float).tiny)
        missing = (needed - slopes @ free) / lengths
        unit = missing.max(initial=0)
        if unit <= 0:
            return free, np.zeros(len(needed))
        system = np.vstack([rows.T / lengths, missing / unit])
        try:
            weights = nnls(system, np.eye(len(system))[-1], maxiter=20 * len(needed))[0]
        except (RuntimeError, ValueError):
            return None
        shortfall = 1 - system[-1] @ weights
        if shortfall < 1e-10:
            return None
        multipliers = weights * unit / (shortfall * lengths)
        return free + self.root @ (multipliers @ rows), multipliers


def steepness(slopes: Floats) -> Floats:
    """The largest slope in each row; infinite for a flat row, so that dividing by it clears the row."""
    largest = np.abs(slopes).max(axis=1)
    return np.where(largest > FLAT, largest, np.inf)


def independent(matrix: Floats) -> NDArray[np.intp]:
    """A largest set of columns that are independent beyond the error of a difference quotient."""
    from scipy.linalg import qr

    if not matrix.size:
        return np.empty(0, np.intp)
    triangle, order = qr(matrix, mode="r", pivoting=True)
    return np.asarray(order[: np.count_nonzero(np.abs(np.diag(triangle)) > 10 * FLAT)], np.intp)
