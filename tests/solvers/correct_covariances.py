"""Stable ways to compute a covariance. None of them may be accused."""

import numpy as np


def two_pass(X):
    deviations = X.astype(float) - X.mean(axis=0, dtype=float)
    return deviations.T @ deviations / len(X)


def two_pass_in_the_precision_of_x(X):
    deviations = X - X.mean(axis=0)
    return (deviations.T @ deviations / len(X)).tolist()


def welford(X):
    dtype = np.result_type(X, np.float32)
    mean, scatter = np.zeros(X.shape[1], dtype), np.zeros((X.shape[1],) * 2, dtype)
    for count, row in enumerate(X, start=1):
        step = row - mean
        mean += step / count
        scatter += np.outer(step, row - mean)
    return scatter / len(X)


def merges_two_halves(X):
    if len(X) < 2:
        return two_pass(X)
    first, second = np.array_split(X.astype(float), 2)
    step, share = first.mean(axis=0) - second.mean(axis=0), len(first) / len(X)
    return share * two_pass(first) + (1 - share) * (two_pass(second) + share * np.outer(step, step))


def centres_one_side_only_after_a_shift(X):
    shifted = X.astype(float) - X[0]
    return shifted.T @ (shifted - shifted.mean(axis=0)) / len(X)


def through_a_qr_factor(X):
    triangle = np.linalg.qr(X.astype(float) - X.mean(axis=0, dtype=float), mode="r")
    return triangle.T @ triangle / len(X)
