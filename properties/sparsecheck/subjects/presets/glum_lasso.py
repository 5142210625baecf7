"""glum's coordinate descent. It standardises the columns inside, so its tolerance is in the units of y."""

from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor

SETTINGS = {"family": "normal", "l1_ratio": 1.0, "max_iter": 20, "max_inner_iter": 2000}


def tolerance(y: Any, weights: Any, centred: bool) -> float:
    y = y - np.average(y, weights=weights) if centred else y.astype(float)
    return 1e-10 * (float(np.sqrt(np.average(y**2, weights=weights))) or 1.0)


def solve(
    X: Any, y: Any, tau: float, sample_weight: Any = None, start: Any = None, fit_intercept: bool = False
) -> Any:
    model = GeneralizedLinearRegressor(
        alpha=tau,
        fit_intercept=fit_intercept,
        gradient_tol=tolerance(y, sample_weight, fit_intercept),
        start_params=None if start is None else np.concatenate([[0.0] * fit_intercept, start]),
        **SETTINGS,
    ).fit(X, y, sample_weight=sample_weight)
    return (model.coef_, model.intercept_) if fit_intercept else model.coef_


def path(X: Any, y: Any, taus: Any) -> Any:
    model = GeneralizedLinearRegressor(
        alpha=[float(tau) for tau in taus],
        alpha_search=True,
        fit_intercept=False,
        gradient_tol=tolerance(y, None, False),
        **SETTINGS,
    )
    return model.fit(X, y).coef_path_
