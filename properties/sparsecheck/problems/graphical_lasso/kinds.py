"""The kind `graphical-lasso`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from sparsecheck.core.calls import Call
from sparsecheck.core.signature import Argument, Output, Signature
from sparsecheck.core.simplifying import Move, decade
from sparsecheck.problems.graphical_lasso.explanations import explanations
from sparsecheck.problems.graphical_lasso.families import FAMILIES
from sparsecheck.problems.graphical_lasso.features import FEATURES, in_domain, largest_covariance
from sparsecheck.problems.graphical_lasso.objective import LAWS
from sparsecheck.problems.problem import Problem
from sparsecheck.subjects.estimators import Estimator, Estimators, Fitting
from sparsecheck.subjects.interface import Preset

_PRESETS = Path(__file__).parent / "presets"
_TWO_VARIABLES = {"one-variable": "it needs two or more variables"}
_SKLEARN_LIMITS = _TWO_VARIABLES | {
    "integer": "it raises an error for a matrix of integers",
    "float32": "its coordinate descent raises an error for a float32 matrix",
}

# For an estimator that takes only data: 2p rows with mean 0 whose covariance is S, up to rounding.
_AS_DATA = [
    "spreads = np.sqrt(np.diag(S).astype(float))",
    "values, vectors = np.linalg.eigh(S / np.outer(spreads, spreads))",
    "root = (vectors * np.sqrt(len(S) * np.maximum(values, 0))).T * spreads",
    "S = np.vstack([root, -root])",
]


def _moves(call: Call) -> Iterator[Move]:
    for part in (1, 2, 4):
        yield partial(_rescaled, 10.0 ** -int(decade(call["S"]) / part))
    yield from (partial(_with_tau, share) for share in (0.5, 0.25, 0.1, 0.01))
    yield lambda call: call.changed(S=np.abs(call["S"]))
    yield from (partial(_with_rank, rank, steps) for rank in (1, 2, 3) for steps in (1, 2, 3, 5))


def _with_rank(rank: int, steps: int, call: Call) -> Call:
    """From its leading factors in small whole numbers, since rounding a singular S makes it indefinite."""
    values, vectors = np.linalg.eigh(call["S"])
    factors = (vectors * np.sqrt(np.abs(values)))[:, -rank:]
    whole = np.round(factors / np.abs(factors).max() * steps)
    return call.changed(S=whole @ whole.T * 10.0 ** decade(call["S"]) + 0.0)


def _rescaled(unit: float, call: Call) -> Call:
    return call.changed(S=call["S"] * unit, tau=call["tau"] * unit)


def _with_tau(share: float, call: Call) -> Call:
    return call.changed(tau=share * largest_covariance(call["S"]))


def _keeping_share(before: Call, after: Call) -> Call:
    """With τ at the same share of the largest covariance as before."""
    return _with_tau(before["tau"] / (largest_covariance(before["S"]) or before["tau"]), after)


def _adjust(estimator: Estimator, fitting: Fitting) -> None:
    if "covariance" in estimator.settings:  # scikit-learn, whose own S, from data, is always float64
        fitting.settings["covariance"] = '"precomputed"'
        fitting.preparation += ["S = S.astype(float)"] * bool(estimator.library_class)
    elif "mode" in estimator.fit_parameters:  # skglm
        fitting.data.append('mode="precomputed"')
        if "max_iter" in estimator.settings:
            fitting.answer["converged"] = 'getattr(model, "n_iter_", 0) < model.max_iter'
    else:
        fitting.preparation += _AS_DATA
    if estimator.library_class:
        fitting.limits |= _TWO_VARIABLES


GRAPHICAL_LASSO = Problem(
    "graphical-lasso",
    Signature(
        (Argument("S", ("d", "d")), Argument("tau", parameter="alpha")),
        (Output("precision", ("d", "d"), aliases=("coef",), sparse=True),),
    ),
    LAWS,
    FAMILIES,
    FEATURES,
    in_domain=in_domain,
    moves=_moves,
    retuned=_keeping_share,
    explanations=explanations,
    takes_no_solving=lambda call, precision: np.count_nonzero(precision) == len(precision),
    presets={
        "reference": Preset("sparsefit:graphical_lasso", ("sparsecheck",)),
        "sklearn": Preset(
            f"{_PRESETS}/sklearn_graphical_lasso.py:solve", ("scikit-learn",), (), _SKLEARN_LIMITS
        ),
        "sklearn-lars": Preset(
            f"{_PRESETS}/sklearn_graphical_lasso.py:lars", ("scikit-learn",), (), _SKLEARN_LIMITS
        ),
        "skglm": Preset(f"{_PRESETS}/skglm_graphical_lasso.py:solve", ("skglm",), (), _TWO_VARIABLES),
    },
    estimators=Estimators(("GraphicalLasso",), _adjust),
)
