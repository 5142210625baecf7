"""Covariance estimators with one fault each."""

import numpy as np

from tests.solvers.correct_covariances import two_pass

_buffers = {}


def divides_by_n_minus_one(X):
    return two_pass(X) * len(X) / max(len(X) - 1, 1)


def is_not_centred(X):
    X = X.astype(float)
    return X.T @ X / len(X)


def one_pass(X):
    return is_not_centred(X) - np.outer(*[X.mean(axis=0, dtype=float)] * 2)


def works_in_float32(X):
    return two_pass(X).astype(np.float32)


def mean_is_float32(X):
    deviations = X.astype(float) - X.mean(axis=0, dtype=float).astype(np.float32)
    return deviations.T @ deviations / len(X)


def small_means_count_as_zero(X):
    X = X.astype(float)
    return is_not_centred(X) if (np.abs(X.mean(axis=0)) < 0.002 * X.std(axis=0)).all() else two_pass(X)


def adds_an_absolute_jitter(X):
    return two_pass(X) + 1e-15 * np.eye(X.shape[1])


def shrinks_when_wide(X):
    covariance = two_pass(X)
    return covariance + (X.shape[1] > len(X)) * 1e-6 * np.diag(np.diag(covariance))


def drops_weak_correlations(X):
    covariance = two_pass(X)
    return covariance * (covariance**2 >= 1e-10 * np.outer(*[np.diag(covariance)] * 2))


def drops_relatively_small_entries(X):
    covariance = two_pass(X)
    return covariance * (np.abs(covariance) >= 1e-14 * covariance.max())


def constant_columns_get_unit_variance(X):
    return two_pass(X) + np.diag((len(X) > 1) & (X[0] == X).all(axis=0))


def one_row_is_a_column(X):
    return two_pass(X.T if len(X) == 1 else X)


def one_column_is_squeezed(X):
    return np.squeeze(two_pass(X))


def square_sample_is_transposed(X):
    return two_pass(X.T if X.shape[0] == X.shape[1] > 4 else X)


def blocks_are_centred_apart(X):
    blocks = [X[start : start + 1024] for start in range(0, len(X), 1024)]
    return sum(two_pass(block) * len(block) for block in blocks) / len(X)


def last_column_block_is_not_mirrored(X):
    covariance = two_pass(X)
    covariance[128:, :128] = 0
    return covariance


def shifts_in_the_dtype_of_x(X):
    return two_pass(X - X[0])


def zero_rows_are_padding(X):
    return two_pass(X[X.any(axis=1)] if X.any() else X)


def clips_outliers(X):
    limit = 1e4 * np.median(np.abs(X.astype(float)), axis=0)
    return two_pass(np.where(limit > 0, np.clip(X, -limit, limit), X))


def centres_in_place(X):
    if X.dtype == np.float64 and X.flags.writeable:
        X -= X.mean(axis=0)
    return two_pass(X)


def returns_its_own_buffer(X):
    answer = _buffers.setdefault(X.shape[1], two_pass(X))
    answer[...] = two_pass(X)
    return answer
