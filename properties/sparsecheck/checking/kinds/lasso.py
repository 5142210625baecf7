"""The kinds `lasso` and `path`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sparsecheck.checking.kinds.kind import Kind, Move
from sparsecheck.checking.kinds.lasso_explanations import explain
from sparsecheck.checking.kinds.lasso_proof import prove
from sparsecheck.checking.moves import decade
from sparsecheck.families import LASSO_FAMILIES
from sparsecheck.families.calls import Call
from sparsecheck.families.features import LASSO_FEATURES
from sparsecheck.families.paths import UNSORTED, as_paths
from sparsecheck.families.problems import LEAST_FRACTION, keeping_fraction, penalty_name, tau_max
from sparsecheck.families.scales import rescaled
from sparsecheck.laws.optimality import OPTIMAL, TRUE_GAP, judge_lasso, judge_path


def _in_domain(call: Call) -> bool:
    weights, taus = call.values.get("sample_weight"), np.atleast_1d(call[penalty_name(call)])
    if weights is not None and (weights.min() < 0 or not weights.any()):
        return False
    return bool(taus.min() > 0 and taus.min() >= LEAST_FRACTION / 100 * tau_max(call))


def _fewest_rows(call: Call) -> Call:
    """A square design with the same X'X/n and X'y/n, and so the same minimizers."""
    n, d = call.shape
    basis, triangle = np.linalg.qr(call["X"])
    scale = np.sqrt(min(n, d) / n)
    return call.changed(X=triangle * scale, y=call["y"] @ basis * scale, sample_weight=None)


def _with_tau(fraction: float, call: Call) -> Call:
    return call.changed(tau=fraction * tau_max(call))


def _moves(call: Call) -> Iterator[Move]:
    x, y = decade(call["X"]), decade(call["y"])
    for part in (1, 2, 4):
        x_unit, y_unit = 10.0 ** -int(x / part), 10.0 ** -int(y / part)
        for units in ((x_unit, y_unit), (x_unit, 1.0), (1.0, y_unit), (x_unit, x_unit)):
            yield partial(rescaled, x_unit=units[0], y_unit=units[1])
    if call.shape[0] > max(call.shape[1], 4):
        yield _fewest_rows
    if "tau" in call.values:
        yield from (partial(_with_tau, fraction) for fraction in (0.5, 0.25, 0.125, 0.75, 1.0))


_DATA = {"X": ("row", "column"), "y": ("row",)}
_OPTIONS = {"sample_weight": ("row",), "fit_intercept": (), "start": ("column",)}

LASSO = Kind(
    name="lasso",
    families=LASSO_FAMILIES,
    features=LASSO_FEATURES,
    axes={**_DATA, "tau": (), **_OPTIONS},
    answer_shape=lambda call: call.shape[1:],
    own_laws=(OPTIMAL, TRUE_GAP),
    judge=judge_lasso,
    prove=prove,
    in_domain=_in_domain,
    moves=_moves,
    retuned=keeping_fraction,
    explain=explain,
)

PATH = replace(
    LASSO,
    name="path",
    families=tuple(as_paths(family) for family in LASSO_FAMILIES),
    features=(*LASSO_FEATURES, UNSORTED),
    axes={**_DATA, "taus": ("penalty",), **_OPTIONS},
    answer_shape=lambda call: (len(call["taus"]), call.shape[1]),
    own_laws=(OPTIMAL,),
    judge=judge_path,
)
