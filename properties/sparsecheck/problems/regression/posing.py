"""From a call to the regression that it poses, and our own solver's answer to that."""

import warnings
from typing import Any

import numpy as np

import sparsefit
from sparsecheck.core.calls import Call
from sparsespec import certificate
from sparsespec.problem import Floats, Point, Regression

# The smallest τ/τmax in any case.
LEAST_FRACTION = 1e-6
_MEAN_AT_ZERO = {"squared": 0.0, "logistic": 0.5, "poisson": 1.0}
_PLAIN = frozenset(("X", "y", "tau", "taus", "sample_weight", "fit_intercept", "start"))


def pose(call: Call, loss: str = "squared") -> Regression:
    """For a path, at its first penalty."""
    options = {name: value for name, value in call.values.items() if name not in ("start", "taus")}
    return Regression(**{"tau": penalties(call)[0], **options}, loss=loss)


def propose(posed: Regression, near: Point | None = None) -> Point:
    """Our own solver's answer, which nothing trusts. A point that is `near` saves it time."""
    # A start with more nonzeros than a minimizer needs would cost far more than it saves.
    is_sparse = near is not None and np.count_nonzero(near.coef) <= np.size(posed.y)
    try:
        with warnings.catch_warnings(action="ignore"):
            start = near.coef if near and is_sparse else None
            fit = sparsefit.penalised_regression(posed.X, posed.y, posed.tau, **posed.keywords, start=start)
    except (ValueError, MemoryError):  # the problem is beyond our solver's limits, so the judge gets no help
        return certificate.null_model(posed)
    return (
        propose(posed) if start is not None and not np.all(fit.converged) else Point(fit.coef, fit.intercept)
    )


def penalty_name(call: Call) -> str:
    return "taus" if "taus" in call.values else "tau"


def penalties(call: Call) -> Floats:
    return np.atleast_1d(call[penalty_name(call)])


def is_plain(call: Call, loss: str) -> bool:
    """Whether it is a Lasso with at most weights, an intercept and a start."""
    return loss == "squared" and call["y"].ndim == 1 and call.values.keys() <= _PLAIN


def counted_rows(call: Call, name: str) -> Any:
    """The rows of an array that have a positive weight."""
    return call[name][call["sample_weight"] > 0] if "sample_weight" in call.values else call[name]


def plain_data(call: Call) -> tuple[Floats, Floats]:
    """A and b for which the squared loss is ‖b − Aθ‖²: centred if there is an intercept, and weighted."""
    X, y = call["X"], call["y"]
    weights = call.values.get("sample_weight")
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    if "fit_intercept" in call.values:
        # Shifting by a row first leaves a constant column exactly zero.
        row = shares.argmax()
        X, y = X - X[row], y - y[row]
        X, y = X - shares @ X, y - shares @ y
    roots = np.sqrt(shares)
    return X * roots[:, None], (y.T * roots).T


def tau_max(call: Call, loss: str = "squared") -> float:
    """About the least τ at which zero is optimal. A score that is only rounding error counts as none.

    Bounds and unpenalised columns are ignored, and an `l1_ratio` of 0 is read as 1. The result may be 0.
    """
    if loss not in call.memo:
        call.memo[loss] = _largest_score(call, loss)
    return float(call.memo[loss])


def _largest_score(call: Call, loss: str) -> float:
    options, mean = call.values, _MEAN_AT_ZERO[loss]
    A, b = plain_data(call.changed(y=call["y"] - mean) if mean else call)
    scores = np.abs(b @ A) if b.ndim == 1 else np.linalg.norm(b.T @ A, axis=0)
    scores *= scores > 1e-10 * np.sqrt(np.einsum("ij,ij->j", A, A)) * np.sqrt(np.vdot(b, b))
    if "groups" in options:
        group = np.unique(options["groups"], return_inverse=True)[1]
        scores = np.sqrt(np.bincount(group, scores**2))[group]
    slopes = np.full(len(scores), options.get("l1_ratio") or 1.0) * options.get("penalty_factor", 1.0)
    if "standardize" in options:
        slopes *= np.linalg.norm(plain_data(call.changed(fit_intercept=True))[0], axis=0)
    return float((scores[slopes > 0] / slopes[slopes > 0]).max(initial=0.0))


def _with_penalty(call: Call, penalty: Any) -> Call:
    """τmax does not depend on τ, so it is remembered."""
    changed = call.changed(**{penalty_name(call): penalty})
    changed.memo.update(call.memo)
    return changed


def at_fraction(call: Call, fraction: float, loss: str = "squared") -> Call:
    """With τ = fraction·τmax, or with its own τ where τmax is 0."""
    largest = tau_max(call, loss)
    return _with_penalty(call, fraction * largest if largest else call["tau"])


def keeping_fraction(before: Call, after: Call, loss: str = "squared") -> Call:
    """`after`, with τ as far along its path as in `before`."""
    old, new, name = tau_max(before, loss), tau_max(after, loss), penalty_name(before)
    if not new:
        return after
    return _with_penalty(after, before[name] * (new / (old or 2 * float(np.max(before[name])))))


def at_row(call: Call, row: int) -> Call:
    """The single fit at one penalty of a path call."""
    return call.changed(taus=None, tau=float(call["taus"][row]))
