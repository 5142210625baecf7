"""Textbook formulas on dense arrays, which share no code with `sparsefit`."""

import numpy as np

from properties.library.inputs import dense


def assert_close(found, expected, tol=1e-10, scale=None):
    """Equal in shape, and in value to within `tol` of `scale`, by default the largest entry expected."""
    assert np.shape(found) == np.shape(expected)
    scale = np.max(np.abs(expected), initial=0) if scale is None else scale
    assert np.all(np.abs(found - expected) <= tol * scale)


def weights_of(problem):
    return np.ones(len(problem.y)) if problem.sample_weight is None else problem.sample_weight


def plain_lasso(problem):
    """A, b and λ such that the Lasso minimises ‖b − Aθ‖² + 2λ‖θ‖₁, with no weights and no intercept."""
    data, weights = np.column_stack([dense(problem.X), problem.y]), weights_of(problem)
    if problem.fit_intercept:
        data = data - np.average(data, axis=0, weights=weights)
    data = data * np.sqrt(weights)[:, None]
    return data[:, :-1], data[:, -1], weights.sum() * problem.tau


def lasso_value(A, b, level, coef):
    return ((b - A @ coef) ** 2).sum() + 2 * level * abs(coef).sum()


def duality_gap(A, b, level, coef):
    """Relative to ‖b‖², at the residual shrunk until it is dual feasible."""
    residual = b - A @ coef
    dual = residual * level / max(level, abs(residual @ A).max())
    return (lasso_value(A, b, level, coef) - dual @ (2 * b - dual)) / (b @ b)


def violations(coef, gradient, a, lower=-np.inf, upper=np.inf):
    """How far each coefficient is from optimal, for a smooth part with this gradient plus Σ aⱼ|θⱼ|."""
    least = np.where(coef == lower, -np.inf, gradient + np.where(coef > 0, a, -a))
    most = np.where(coef == upper, np.inf, gradient + np.where(coef < 0, -a, a))
    return np.maximum(np.maximum(least, -most), 0)


def group_violations(coef, gradient, a, labels):
    """The same for Σ a_g‖θ_g‖, given for each row."""
    found = np.zeros(len(coef))
    for label in set(labels):
        rows = labels == label
        size, weight = np.linalg.norm(coef[rows]), a[rows][0]
        if size:
            found[rows] = np.linalg.norm(gradient[rows] + weight * coef[rows] / size)
        else:
            found[rows] = max(np.linalg.norm(gradient[rows]) - weight, 0)
    return found
