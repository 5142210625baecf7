"""Solvers with an absolute tolerance, too little precision, or a false account of their accuracy."""

import warnings

import numpy as np

from tests.solvers.parts import best, best_on, column_norms, floats, relative_gap, shrink


def _descend(X, y, tau, steps):
    """Proximal gradient steps from a nearby answer."""
    X, y = floats(X, y)
    coef, step = best(X, y, 1.05 * tau), 1 / (np.linalg.norm(X, 2) ** 2 or 1)
    for _ in range(steps):
        coef = shrink(coef + step * X.T @ (y - X @ coef), step * len(y) * tau)
    return coef


def _stalls(X, y, tau):
    """The right answer, or an early iterate if the active columns are ill-conditioned."""
    coef = best(X, y, tau)
    active = np.asarray(X, dtype=float)[:, coef != 0]
    slow = active.size and np.linalg.cond(active / column_norms(active)) > 300
    return (_descend(X, y, tau, 20), True) if slow else (coef, False)


def tiny_coefficients_are_zeroed(X, y, tau):
    coef = best(X, y, tau)
    return np.where(np.abs(coef) < 1e-10, 0, coef)


def relatively_small_coefficients_are_zeroed(X, y, tau):
    coef = best(X, y, tau)
    return np.where(np.abs(coef) < 1e-6 * np.abs(coef).max(), 0, coef)


def huge_coefficients_are_clipped(X, y, tau):
    return np.clip(best(X, y, tau), -1e9, 1e9)


def short_columns_count_as_zero(X, y, tau):
    return best_on(column_norms(X) ** 2 > 1e-12, X, y, tau)


def rank_test_drops_relatively_short_columns(X, y, tau):
    return best_on(column_norms(X) > 1e-5 * column_norms(X).max(), X, y, tau)


def gap_tolerance_is_absolute(X, y, tau):
    X, y = floats(X, y)
    zero = np.zeros(X.shape[1])
    return zero if relative_gap(X, y, tau, zero) * np.mean(y**2) < 1e-12 else best(X, y, tau)


def gram_matrix_is_float32(X, y, tau):
    """The stationarity equations on the right support, solved through a float32 Gram matrix."""
    coef = best(X, y, tau)
    active = coef != 0
    A = X[:, active].astype(np.float32)
    right = A.T @ y.astype(np.float32) - np.float32(len(y) * tau) * np.sign(coef[active])
    coef[active] = np.linalg.lstsq((A.T @ A).astype(float), right, rcond=1e-30)[0]
    return coef


def iteration_limit_is_silent(X, y, tau):
    return _stalls(X, y, tau)[0]


def stall_hides_behind_another_warning(X, y, tau):
    warnings.warn("the default convergence tolerance and max_iter will change", FutureWarning, stacklevel=2)
    warnings.warn("X was converted to float64", UserWarning, stacklevel=2)
    return _stalls(X, y, tau)[0]


def stall_is_reported_as_converged(X, y, tau):
    return {"coef": _stalls(X, y, tau)[0], "converged": True}


def always_warns_and_stops_early(X, y, tau):
    warnings.warn("the solver did not converge", RuntimeWarning, stacklevel=2)
    return _descend(X, y, tau, 5)


def reported_gap_is_too_small(X, y, tau):
    """Honest about giving up, but not about how far off it is."""
    coef, stalled = _stalls(X, y, tau)
    X, y = floats(X, y)
    return {"coef": coef, "converged": not stalled, "gap": 1e-12 * np.mean(y**2)}


def everything_is_cast_to_float32(X, y, tau):
    return best(X.astype(np.float32), y.astype(np.float32), tau).astype(np.float32)
