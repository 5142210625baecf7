"""Solvers that minimise slightly the wrong objective, or take a shortcut that is slightly wrong."""

import numpy as np

from tests.solvers.parts import best, column_norms, floats, scores, tau_max, with_ridge


def penalty_off_by_a_thousandth(X, y, tau):
    return best(X, y, 1.001 * tau)


def tall_path_divides_by_n_minus_one(X, y, tau):
    n, d = X.shape
    return best(X, y, tau * (n - 1) / n if n > 10 * d else tau)


def penalty_has_an_absolute_floor(X, y, tau):
    return best(X, y, max(tau, 1e-10))


def path_ends_at_a_ten_thousandth(X, y, tau):
    return best(X, y, max(tau, 1e-4 * tau_max(X, y)))


def penalty_printed_with_ten_decimals(X, y, tau):
    return best(X, y, float(f"{tau:.10f}") or tau)


def gram_gets_an_absolute_jitter(X, y, tau):
    return with_ridge(X, y, tau, 1e-12)


def ridge_added_when_wide(X, y, tau):
    n, d = X.shape
    return with_ridge(X, y, tau, 1e-4 * column_norms(X) ** 2 / n) if d > n else best(X, y, tau)


def tau_max_forgets_the_absolute_value(X, y, tau):
    if X.shape[1] > 8 and tau >= scores(X, y).max():
        return np.zeros(X.shape[1])
    return best(X, y, tau)


def zero_just_below_tau_max(X, y, tau):
    return np.zeros(X.shape[1]) if tau >= 0.998 * tau_max(X, y) else best(X, y, tau)


def homotopy_runs_backwards_above_tau_max(X, y, tau):
    """The first variable is entered before τ is compared with τmax."""
    score, coef = scores(X, y), best(X, y, tau)
    first = np.abs(score).argmax()
    if 0 < abs(score[first]) < tau:
        coef[first] = (score[first] - tau * np.sign(score[first])) * len(y) / column_norms(X)[first] ** 2
    return coef


def least_squares_when_tau_is_small(X, y, tau):
    X, y = floats(X, y)
    if X.shape[0] > X.shape[1] and tau < 2e-4 * tau_max(X, y):
        return np.linalg.lstsq(X, y)[0]
    return best(X, y, tau)


def centres_columns_with_large_means(X, y, tau):
    X, y = floats(X, y)
    far = (X.std(axis=0) > 0) & (np.abs(X.mean(axis=0)) > 100 * X.std(axis=0))
    return best(X - far * X.mean(axis=0), y, tau)


def preconditioner_leaks_into_the_penalty(X, y, tau):
    norms = column_norms(X)
    if not norms.all() or norms.max() < 1e5 * norms.min():
        return best(X, y, tau)
    scale = norms / norms.max()
    return best(X / scale, y, tau) / scale
