"""scikit-learn style estimators as subjects."""

from __future__ import annotations

import copy
import inspect
import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np

from .loading import Loaded, SetupError, load_function

_FITTED = ("coef_", "intercept_", "converged_")
_LASSO_ADAPTER = """\
def solve(X, y, tau, start=None, fit_intercept=False, **fit):
    model = copy.deepcopy(estimator)
    model.alpha = tau
    model.fit_intercept = fit_intercept
    if start is not None:
        model.fit(X, y, **fit).coef_[...] = start
    model.fit(X, y, **fit)
    return model
"""
_ADAPTERS = {
    "lasso": _LASSO_ADAPTER,
    "covariance": "def solve(X):\n    return copy.deepcopy(estimator).fit(X).covariance_\n",
}


def load(subject: Any, kind: str) -> Loaded:
    """A function, an estimator or an estimator's class, ready to be called."""
    if not callable(getattr(subject, "fit", None)):
        return load_function(subject, kind)
    estimator = subject() if isinstance(subject, type) else subject
    adapter = "import copy\n\n" + _ADAPTERS.get(kind, "")
    if kind == "covariance":
        return Loaded(lambda X: _fit(_clone(estimator), X).covariance_, adapter=adapter)
    if kind != "lasso":
        raise SetupError(f"an estimator can be checked as a lasso or a covariance, not as a {kind}")
    settings = _settings(estimator)
    if "alpha" not in settings:
        raise SetupError(
            f"{type(estimator).__name__} has no parameter `alpha` to set to tau. Wrap it in a function "
            "solve(X, y, tau), or give --kind covariance if it estimates a covariance"
        )
    offered = {
        "sample_weight": "sample_weight" in inspect.signature(estimator.fit).parameters,
        "start": settings.get("warm_start"),
        "fit_intercept": settings.get("fit_intercept"),
    }

    def solve(X: Any, y: Any, tau: float, start: Any = None, fit_intercept: bool = False, **fit: Any) -> Any:
        changes = {"alpha": tau, "fit_intercept": fit_intercept}
        model = _clone(estimator, **{name: value for name, value in changes.items() if name in settings})
        if start is not None:
            # Only a fit sets up all that a warm start reads. Its warnings are not about the answer.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                _fit(model, X, y, **fit)
            model.coef_ = np.array(start, dtype=np.asarray(model.coef_).dtype)
        _fit(model, X, y, **fit)
        # Not the model itself, whose `gap`, if it has one, is in units of its own.
        return SimpleNamespace(**{name: getattr(model, name, None) for name in _FITTED})

    keywords = tuple(name for name, offer in offered.items() if offer)
    return Loaded(solve, keywords, caveat=_caveat(estimator, settings), adapter=adapter)


def _settings(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params(deep=False) if hasattr(estimator, "get_params") else vars(estimator))


def _clone(estimator: Any, **changes: Any) -> Any:
    if hasattr(estimator, "get_params"):
        return type(estimator)(**{**copy.deepcopy(_settings(estimator)), **changes})
    clone = copy.deepcopy(estimator)
    vars(clone).update(changes)
    return clone


def _fit(model: Any, *data: Any, **keywords: Any) -> Any:
    model.fit(*data, **keywords)
    return model


def _caveat(estimator: Any, settings: dict[str, Any]) -> str:
    stopping = {name: value for name, value in settings.items() if name.endswith("tol") and value is not None}
    if not stopping:
        return ""
    shown = ", ".join(f"{name}={value!r}" for name, value in stopping.items())
    return (
        f"{type(estimator).__name__} ran with its own {shown}. It may stop as early as that allows: "
        "if its answers are merely loose, tighten it or raise --tol."
    )
