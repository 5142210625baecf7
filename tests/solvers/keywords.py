"""Solvers that are right on the plain problem, and wrong with weights, an intercept or a warm start."""

import numpy as np

import sparsefit
from tests.solvers.parts import best, best_on, floats, scores


def _fit(X, y, tau, weights=None):
    fit = sparsefit.lasso(X, y, tau, tol=1e-12, sample_weight=weights, fit_intercept=True)
    return fit.coef, fit.intercept


def weights_are_not_normalised(X, y, tau, sample_weight=None):
    return best(
        X, y, tau if sample_weight is None else tau / sample_weight.mean(), sample_weight=sample_weight
    )


def zero_weights_get_a_floor(X, y, tau, sample_weight=None):
    if sample_weight is not None:
        sample_weight = np.where(sample_weight > 0, sample_weight, 1e-3 * sample_weight.max())
    return best(X, y, tau, sample_weight=sample_weight)


def weights_are_normalised_in_place(X, y, tau, sample_weight=None):
    if sample_weight is not None and sample_weight.flags.writeable and sample_weight.dtype.kind == "f":
        sample_weight /= sample_weight.mean()
    return best(X, y, tau, sample_weight=sample_weight)


def centring_ignores_the_weights(X, y, tau, sample_weight=None, fit_intercept=False):
    if not fit_intercept:
        return best(X, y, tau, sample_weight=sample_weight)
    X, y = floats(X, y)
    coef = _fit(X, y, tau, sample_weight)[0]
    return coef, np.mean(y - X @ coef)


def intercept_is_lightly_penalised(X, y, tau, fit_intercept=False):
    if not fit_intercept:
        return best(X, y, tau)
    height = 100 * (float(np.abs(X).max()) or 1.0)
    coef = best(np.column_stack([X, np.full(len(y), height)]), y, tau)
    return coef[:-1], height * coef[-1]


def empty_model_forgets_its_intercept(X, y, tau, fit_intercept=False):
    if not fit_intercept:
        return best(X, y, tau)
    coef, intercept = _fit(X, y, tau)
    return coef, intercept if coef.any() else 0.0


def tau_max_is_taken_before_centring(X, y, tau, fit_intercept=False):
    if not fit_intercept:
        return best(X, y, tau)
    if tau >= np.abs(scores(X, y)).max():
        return np.zeros(X.shape[1]), np.mean(y, dtype=float)
    return _fit(X, y, tau)


def warm_start_is_updated_in_place(X, y, tau, start=None):
    coef = best(X, y, tau)
    if start is not None and start.flags.writeable:
        start[:] = coef
    return coef


def warm_start_survives_above_tau_max(X, y, tau, start=None):
    if start is not None and tau >= np.abs(scores(X, y)).max():
        return start.copy()
    return best(X, y, tau)


def warm_start_fixes_the_working_set(X, y, tau, start=None):
    if start is None or not start.any():
        return best(X, y, tau)
    return best_on((start != 0) | (np.abs(scores(X, y, start)) > tau), X, y, tau)


def warm_start_on_a_zero_column_is_kept(X, y, tau, start=None):
    coef = best(X, y, tau)
    return coef if start is None else np.where(X.any(axis=0), coef, start)


def small_weights_count_as_zero(X, y, tau, sample_weight=None):
    if sample_weight is not None:
        sample_weight = np.where(sample_weight < 1e-6 * sample_weight.max(), 0, sample_weight)
    return best(X, y, tau, sample_weight=sample_weight)
