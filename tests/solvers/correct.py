"""Solvers that are right, however odd. None of them may be accused."""

import sys
import warnings
from collections import namedtuple

import numpy as np

import sparsefit
from tests.solvers.parts import best, column_norms, floats, relative_gap, shrink

_Fit = namedtuple("_Fit", "coef gap converged")
_memo = {}


class _NoConvergence(UserWarning):
    pass


def spreads_weight_over_equal_columns(X, y, tau):
    coef = best(X, y, tau)
    places = np.unique(X, axis=1, return_inverse=True)[1].ravel()
    return (np.bincount(places, coef) / np.bincount(places))[places]


def averages_two_minimizers(X, y, tau):
    return (best(X, y, tau) + best(X[:, ::-1], y, tau)[::-1]) / 2


def shuffles_the_columns(X, y, tau):
    order = np.random.default_rng().permutation(X.shape[1])  # unseeded on purpose: every order is right
    return best(X[:, order], y, tau)[np.argsort(order)]


def prints(X, y, tau):
    print('{"coef": [1, 2, 3]}', X.shape)
    print("iteration 1: did not converge yet", file=sys.stderr)
    return best(X, y, tau)


def returns_a_list(X, y, tau):
    return best(X, y, tau).tolist()


def returns_a_read_only_strided_view(X, y, tau):
    coef = np.repeat(best(X, y, tau), 2)[::2]
    coef.flags.writeable = False
    return coef


def returns_a_named_tuple_with_a_wide_gap(X, y, tau):
    fit = sparsefit.lasso(X, y, tau, tol=1e-12)
    return _Fit(fit.coef, (fit.gap + 1e-3) * np.mean(np.square(y, dtype=float)), fit.converged)


def warns_of_other_things(X, y, tau):
    warnings.warn("`normalize` is deprecated", DeprecationWarning, stacklevel=2)
    warnings.warn("overflow encountered in a discarded step", RuntimeWarning, stacklevel=2)
    return best(X, y, tau)


def warns_though_it_is_right(X, y, tau):
    warnings.warn("did not converge to machine precision", _NoConvergence, stacklevel=2)
    return best(X, y, tau)


def keeps_float32(X, y, tau):
    if X.dtype != np.float32:
        return best(X, y, tau)
    return best(X, y.astype(np.float32), float(np.float32(tau))).astype(np.float32)


def leaves_no_exact_zero(X, y, tau):
    """As an interior-point method does."""
    size = np.linalg.norm(np.asarray(y, dtype=float))
    dust = 1e-13 * size / (column_norms(X) + len(y) * tau / (size or 1)) / X.shape[1]
    coef = best(X, y, tau)
    return np.where(coef == 0, dust, coef)


def uses_most_of_the_tolerance(X, y, tau):
    """Shrinking a minimizer by a share e costs e²‖Xθ‖²/n, which is at most e²·Q(0)."""
    return best(X, y, tau) * (1 - 7e-5)


def remembers_answers_rightly(X, y, tau):
    key = (X.shape, X.dtype, X.tobytes(), y.dtype, y.tobytes(), tau)
    if key not in _memo:
        _memo.clear()
        _memo[key] = best(X, y, tau)
    return _memo[key]


def always_returns_a_pair(X, y, tau, sample_weight=None, start=None, fit_intercept=True):
    fit = sparsefit.lasso(X, y, tau, sample_weight=sample_weight, start=start, fit_intercept=fit_intercept)
    return fit.coef, fit.intercept


def swallows_any_keyword(X, y, tau, **options):
    return best(X, y, tau)


def fista_with_an_honest_warning(X, y, tau):
    X, y = floats(X, y)
    norms = np.where(X.any(axis=0), column_norms(X), 1)
    steps = 1 / ((np.linalg.norm(X / norms, 2) or 1) * norms) ** 2
    coef = ahead = np.zeros(X.shape[1])
    age = 0
    for iteration in range(1500):
        if iteration % 10 == 0 and relative_gap(X, y, tau, coef) <= 1e-9:
            return coef
        new = shrink(ahead + steps * (X.T @ (y - X @ ahead)), steps * len(y) * tau)
        age = 0 if (ahead - new) @ ((new - coef) / steps) > 0 else age + 1
        coef, ahead = new, new + age / (age + 3) * (new - coef)
    warnings.warn("FISTA reached the maximum number of iterations", RuntimeWarning, stacklevel=2)
    return coef


def coordinate_descent_with_an_honest_flag(X, y, tau):
    X, y = floats(X, y)
    gram, score, coef, level = X.T @ X, X.T @ y, np.zeros(X.shape[1]), len(y) * tau
    for _ in range(300):
        if relative_gap(X, y, tau, coef) <= 1e-9:
            return {"coef": coef, "converged": True}
        for j in np.flatnonzero((coef != 0) | (np.abs(score) > level)):
            target = score[j] + gram[j, j] * coef[j]
            new = (target - max(-level, min(level, target))) / gram[j, j]
            score -= gram[j] * (new - coef[j])
            coef[j] = new
    return {"coef": coef, "converged": False}
