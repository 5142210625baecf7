"""Solvers that go wrong only at certain sizes."""

import warnings

import numpy as np

from tests.solvers.parts import best, best_on


def unrolled_loop_misses_its_tail(X, y, tau):
    d = X.shape[1]
    return best_on(slice(d - d % 4 if d > 64 else d), X, y, tau)


def last_block_of_one_column_is_lost(X, y, tau):
    d = X.shape[1]
    return best_on(slice(d - 1 if d > 32 and d % 32 == 1 else d), X, y, tau)


def full_last_block_is_lost(X, y, tau):
    d = X.shape[1]
    return best_on(slice(d - 64 if d % 64 == 0 and d > 64 else d), X, y, tau)


def column_index_is_one_byte(X, y, tau):
    return best_on(slice(256), X, y, tau)


def row_blocks_miss_the_last_row(X, y, tau):
    n = len(y)
    return best(X[:-1], y[:-1], tau * n / (n - 1)) if n > 256 and n % 2 else best(X, y, tau)


def square_design_is_transposed(X, y, tau):
    return best(X.T if X.shape[0] == X.shape[1] > 8 else X, y, tau)


def one_column_is_squeezed(X, y, tau):
    return np.squeeze(best(X, y, tau))


def one_row_picks_the_largest_signed_entry(X, y, tau):
    return best_on([X[0].argmax()], X, y, tau) if len(y) == 1 else best(X, y, tau)


def very_wide_path_scales_by_d(X, y, tau):
    n, d = X.shape
    return best(X, y, tau * (d + 1) / d if d > 20 * n else tau)


def tile_of_48_columns_loses_a_lone_one(X, y, tau):
    d = X.shape[1]
    return best_on(slice(d - 1 if d > 1 and d % 48 == 1 else d), X, y, tau)


def large_problems_are_subsampled(X, y, tau):
    return best(X[:2000], y[:2000], tau) if X.shape[1] >= 20 else best(X, y, tau)


def tall_problems_give_up_at_once(X, y, tau):
    if len(y) <= 200:
        return best(X, y, tau)
    warnings.warn("did not converge", stacklevel=1)
    return np.zeros(X.shape[1])
