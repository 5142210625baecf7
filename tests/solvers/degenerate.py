"""Solvers that mishandle zero, constant or repeated rows and columns."""

import numpy as np

from tests.solvers.parts import best, best_on, column_norms, floats


def _merged(X, y, tau):
    """The answer on the distinct columns, and for each column its place among them."""
    distinct, places = np.unique(X, axis=1, return_inverse=True)
    return best(distinct, y, tau), places.ravel()


def each_duplicate_gets_the_whole_weight(X, y, tau):
    coef, places = _merged(X, y, tau)
    return coef[places]


def three_copies_share_as_if_two(X, y, tau):
    coef, places = _merged(X, y, tau)
    return (coef / np.minimum(np.bincount(places), 2))[places]


def negated_copy_keeps_the_sign(X, y, tau):
    X, y = floats(X, y)
    signs = np.sign(X[(X != 0).argmax(axis=0), np.arange(X.shape[1])])
    coef, places = _merged(X * signs + 0.0, y, tau)
    first = np.unique(places, return_index=True)[1]
    return (coef * signs[first] / np.bincount(places))[places]


def nearly_equal_columns_are_merged(X, y, tau):
    norms = column_norms(X)
    unit = X / np.where(norms > 0, norms, 1)
    alike = (unit.T @ unit > 1 - 1e-6) & np.isclose(norms[:, None], norms, rtol=1e-3, atol=0)
    return best_on(~np.tril(alike, -1).any(axis=1), X, y, tau)


def constant_columns_are_dropped(X, y, tau):
    return best(X, y, tau) if len(y) < 4 else best_on((X[0] != X).any(axis=0), X, y, tau)


def zero_column_divides_by_zero(X, y, tau):
    return np.where(X.any(axis=0), best(X, y, tau), np.nan)


def zero_column_shifts_the_rest(X, y, tau):
    coef = best(X, y, tau)[X.any(axis=0)]
    return np.pad(coef, (0, X.shape[1] - len(coef)))


def zero_rows_do_not_count(X, y, tau):
    kept = X.any(axis=1)
    return best(X[kept], y[kept], tau) if kept.any() else np.zeros(X.shape[1])


def repeated_rows_count_once(X, y, tau):
    rows = np.unique(np.column_stack([X, y]), axis=0)
    return best(rows[:, :-1], rows[:, -1], tau)


def zero_response_is_normalised(X, y, tau):
    return best(X, y, tau) if y.any() else np.full(X.shape[1], np.nan)


def constant_response_is_nothing_to_fit(X, y, tau):
    return np.zeros(X.shape[1]) if len(y) > 3 and (y == y[0]).all() else best(X, y, tau)
