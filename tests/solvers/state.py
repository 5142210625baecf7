"""Solvers whose answer depends on earlier calls, or spoils earlier answers."""

import itertools
from types import SimpleNamespace

import numpy as np

from tests.solvers.parts import best, best_on

_calls = itertools.count(1)
_chance = np.random.default_rng(0)
_buffers = {}
_last = SimpleNamespace(identity=None, sums=None, design=None, memo=None, screened=None, close=None)


def _key(*arrays):
    return [(array.shape, array.tobytes()) for array in arrays]


def one_bad_call_in_four_hundred(X, y, tau):
    return best(X, y, 1.2 * tau if next(_calls) % 400 == 0 else tau)


def rare_race_loses_an_update(X, y, tau):
    coef = best(X, y, tau)
    if _chance.random() < 0.005:
        coef[np.abs(coef).argmax()] = 0
    return coef


def returns_its_own_buffer(X, y, tau):
    coef = _buffers.setdefault(X.shape[1], np.empty(X.shape[1]))
    coef[:] = best(X, y, tau)
    return coef


def design_is_cached_by_identity(X, y, tau):
    if _last.identity is None or _last.identity[0] is not X:
        _last.identity = X, X.copy()
    return best(_last.identity[1], y, tau)


def design_is_cached_by_shape_and_first_row(X, y, tau):
    key = X.shape, X[0].tobytes()
    if _last.sums is None or _last.sums[0] != key:
        _last.sums = key, X.copy()
    return best(_last.sums[1], y, tau)


def scores_are_cached_with_the_design(X, y, tau):
    if _last.design is None or _last.design[0] != _key(X):
        _last.design = _key(X), y.copy()
    return best(X, _last.design[1], tau)


def memo_forgets_tau(X, y, tau):
    if _last.memo is None or _last.memo[0] != _key(X, y):
        _last.memo = _key(X, y), best(X, y, tau)
    return _last.memo[1].copy()


def memo_matches_tau_loosely(X, y, tau):
    if _last.close is None or _last.close[0] != _key(X, y) or not np.isclose(tau, _last.close[1], rtol=0.02):
        _last.close = _key(X, y), tau, best(X, y, tau)
    return _last.close[2].copy()


def screened_columns_stay_out_for_the_next_tau(X, y, tau):
    same = _last.screened is not None and _last.screened[0] == _key(X, y)
    coef = best_on(_last.screened[1], X, y, tau) if same else best(X, y, tau)
    _last.screened = _key(X, y), coef != 0
    return coef
