"""scikit-learn's logistic and Poisson regressions. Each warns when it runs out of iterations."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, PoissonRegressor


def logistic(X: Any, y: Any, tau: float, weights: Any, start: Any, l1_ratio: float, **settings: Any) -> Any:
    total = len(y) if weights is None else np.sum(weights, dtype=float)
    model = LogisticRegression(C=1 / (tau * total), l1_ratio=l1_ratio, random_state=0, **settings)
    if getattr(model, "penalty", None) == "l2":  # older releases need the penalty's name too
        model.penalty = {0: "l2", 1: "l1"}.get(l1_ratio, "elasticnet")  # type: ignore[call-overload]
    if start is not None:
        model.warm_start, model.coef_, model.intercept_ = True, np.array([start], dtype=float), np.zeros(1)
    model.fit(X, y, sample_weight=weights)
    return (model.coef_[0], model.intercept_[0]) if model.fit_intercept else model.coef_[0]


def saga(
    X: Any, y: Any, tau: float, sample_weight: Any = None, start: Any = None, fit_intercept: bool = False,
    l1_ratio: float = 1.0,
) -> Any:  # fmt: skip
    """It stops when an epoch changes the coefficients by less than tol, relative to the largest."""
    settings = {"solver": "saga", "tol": 1e-12, "max_iter": 5000, "fit_intercept": fit_intercept}
    return logistic(X, y, tau, sample_weight, start, l1_ratio, **settings)


def liblinear(X: Any, y: Any, tau: float, sample_weight: Any = None) -> Any:
    """It penalises an intercept, as its documentation says, so it is given none."""
    settings = {"solver": "liblinear", "tol": 1e-10, "max_iter": 100, "fit_intercept": False}
    return logistic(X, y, tau, sample_weight, None, 1.0, **settings)


def poisson(
    X: Any, y: Any, tau: float, sample_weight: Any = None, start: Any = None, fit_intercept: bool = False,
    l1_ratio: float = 0.0,
) -> Any:  # fmt: skip
    """It has only the ridge penalty. Its tolerance bounds the gradient and the Newton decrement."""
    model = PoissonRegressor(alpha=tau, fit_intercept=fit_intercept, solver="newton-cholesky", tol=1e-12)
    if start is not None:
        model.warm_start, model.coef_, model.intercept_ = True, np.array(start, dtype=float), 0.0
    model.fit(X, y, sample_weight=sample_weight)
    return (model.coef_, model.intercept_) if fit_intercept else model.coef_
