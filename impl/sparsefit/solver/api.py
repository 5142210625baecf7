"""The public functions that solve the Lasso."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class ConvergenceWarning(UserWarning):
    """The solver returned without reaching the duality gap asked for."""


@dataclass(frozen=True, eq=False)
class LassoFit:
    """A solution. With m responses or penalties, every field gains a leading axis of length m."""

    coef: Floats
    intercept: Any
    gap: Any
    converged: Any


def _active_set(X: Floats, y: Floats, penalty: Floats) -> Floats:
    coef, signs = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for _ in range(20 * X.shape[1] + 50):
        score = X.T @ (y - X @ coef)
        violation = np.where(coef == 0, np.abs(score) - penalty, -1.0)
        entering = int(np.argmax(violation))
        if violation[entering] <= 1e-15 * (1 + np.abs(coef).sum()):
            break
        signs[entering] = np.sign(score[entering])
        while signs.any():
            support = np.flatnonzero(signs)
            columns = X[:, support]
            _, values, basis = np.linalg.svd(columns, full_matrices=len(support) > len(y))
            slope = columns.T @ (y - columns @ coef[support]) - penalty[support] * signs[support]
            if len(values) < len(support) or values[-1] < 1e-13:
                step, length = basis[-1] * np.copysign(1, basis[-1] @ slope), np.inf
            else:
                step, length = basis.T @ (basis @ slope / values**2), 1.0
            falling = step * signs[support] < 0
            reach = np.where(falling, -coef[support] / np.where(falling, step, 1), np.inf)
            first = int(np.argmin(reach))
            if reach[first] >= length:
                coef[support] += step * (length == 1)
                break
            coef[support] += reach[first] * step
            coef[support[first]] = signs[support[first]] = 0
    return coef


def lasso(
    X: Any,
    y: ArrayLike,
    tau: float,
    *,
    tol: float = 1e-12,
    start: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    fit_intercept: bool = False,
) -> LassoFit:
    """Minimise Q(θ) = ‖y − Xθ‖²/n + 2τ‖θ‖₁."""
    X = np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=float)
    y = np.asarray(y, dtype=float)
    if y.ndim == 2:
        fits = [
            lasso(X, v, tau, tol=tol, sample_weight=sample_weight, fit_intercept=fit_intercept) for v in y.T
        ]
        return LassoFit(*(np.array([getattr(f, k) for f in fits]) for k in LassoFit.__annotations__))
    weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    weights = weights / weights.sum()
    means, mean = weights @ X * fit_intercept, weights @ y * fit_intercept
    X, y = (X - means) * np.sqrt(weights)[:, None], (y - mean) * np.sqrt(weights)
    norms, size = np.linalg.norm(X, axis=0), np.linalg.norm(y) or 1.0
    norms[norms == 0] = 1
    X, y, penalty = X / norms, y / size, tau / norms / size
    coef = _active_set(X, y, penalty)
    residual = y - X @ coef
    score = X.T @ residual
    shrink = 1 / max(1.0, np.max(np.abs(score) / penalty))
    gap = abs(
        (1 - shrink) ** 2 * residual @ residual + 2 * np.sum(penalty * abs(coef) - shrink * coef * score)
    )
    if not gap <= max(tol, 1e-9):
        warnings.warn(f"The Lasso stopped at a gap of {gap:.3g}.", ConvergenceWarning, stacklevel=2)
    coef = coef * size / norms
    return LassoFit(coef, float(mean - means @ coef), float(gap), bool(gap <= max(tol, 1e-9)))


def lasso_path(X: Any, y: ArrayLike, taus: ArrayLike, **options: Any) -> LassoFit:
    """Solve the Lasso at each penalty in `taus`."""
    fits = [lasso(X, y, tau, **options) for tau in np.asarray(taus, dtype=float)]
    return LassoFit(*(np.array([getattr(f, k) for f in fits]) for k in LassoFit.__annotations__))
