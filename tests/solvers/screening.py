"""Solvers that lose a variable to a screening rule, a working set or a homotopy step."""

import numpy as np

from tests.solvers.parts import best, best_on, column_norms, floats, scores, tau_max


def strong_rule_without_recheck(X, y, tau):
    return best_on(np.abs(scores(X, y)) >= 2 * tau - tau_max(X, y), X, y, tau)


def sequential_strong_rule_without_recheck(X, y, tau):
    before = 1.25 * tau
    return best_on(np.abs(scores(X, y, best(X, y, before))) >= 2 * tau - before, X, y, tau)


def safe_rule_assumes_unit_columns(X, y, tau):
    """The SAFE test of El Ghaoui et al. with every column's norm taken to be √n."""
    top = max(tau_max(X, y), tau)
    radius = np.sqrt(np.mean(np.square(y, dtype=float))) * (top - tau) / top
    return best_on(np.abs(scores(X, y)) >= tau - radius, X, y, tau)


def keeps_the_best_correlated_columns(X, y, tau):
    return best_on(np.argsort(-np.abs(scores(X, y)))[: max(2 * len(y), 50)], X, y, tau)


def drops_columns_orthogonal_to_y(X, y, tau):
    return best_on(scores(X, y) != 0, X, y, tau)


def rechecks_only_twice(X, y, tau):
    working = np.abs(scores(X, y)) > tau
    for _ in range(2):
        working |= np.abs(scores(X, y, best_on(working, X, y, tau))) > tau
    return best_on(working, X, y, tau)


def recheck_sees_only_positive_violations(X, y, tau):
    working = np.abs(scores(X, y)) > tau
    while True:
        coef = best_on(working, X, y, tau)
        violators = ~working & (scores(X, y, coef) > tau)
        if not violators.any():
            return coef
        working |= violators


def recheck_has_two_percent_of_slack(X, y, tau):
    working = np.abs(scores(X, y)) > tau
    while True:
        coef = best_on(working, X, y, tau)
        violators = ~working & (np.abs(scores(X, y, coef)) > 1.02 * tau)
        if not violators.any():
            return coef
        working |= violators


def active_set_holds_at_most_a_hundred(X, y, tau):
    coef = best(X, y, tau)
    return coef if np.count_nonzero(coef) <= 100 else best_on(np.argsort(-np.abs(coef))[:100], X, y, tau)


def support_stops_one_short_of_n(X, y, tau):
    n, coef = len(y), best(X, y, tau)
    if n < 5 or np.count_nonzero(coef) < n:
        return coef
    return best_on(np.argsort(-np.abs(coef) * column_norms(X))[: n - 1], X, y, tau)


def homotopy_never_drops_a_variable(X, y, tau):
    """Least angle regression without the Lasso's modification."""
    X, y = floats(X, y)
    coef, earlier = best(X, y, tau), best(X, y, 1.5 * tau)
    signs = np.sign(np.where(coef != 0, coef, earlier))
    active = signs != 0
    if np.array_equal(active, coef != 0) or np.linalg.matrix_rank(X[:, active]) < active.sum():
        return coef
    A = X[:, active]
    coef[active] = np.linalg.lstsq(A.T @ A, A.T @ y - len(y) * tau * signs[active])[0]
    return coef


def dropped_variable_never_returns(X, y, tau):
    path = np.array([best(X, y, factor * tau) for factor in (64, 16, 4, 2)]) != 0
    return best_on(~(path[:-1] & ~path[1:]).any(axis=0), X, y, tau)


def second_of_a_tie_never_enters(X, y, tau):
    size = np.abs(scores(X, y))
    return best_on((size < size.max()) | (np.arange(len(size)) == size.argmax()), X, y, tau)
