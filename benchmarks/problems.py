"""The data that the solvers are timed on, and the gap that they must reach."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import scipy.sparse

from sparsespec.certificate import bound_excess
from sparsespec.problem import Floats, LassoProblem, Point

GAP = 1e-8
Data = tuple[Any, Floats]


@dataclass(frozen=True)
class Workload:
    """A data set, the values of τ/τmax to solve it at, and where its path ends, if it has one."""

    name: str
    make: Callable[[], Data]
    ratios: tuple[float, ...]
    path_end: float | None = None


def tau_max(X: Any, y: Floats) -> float:
    """The least penalty at which zero is a solution."""
    return float(np.abs(X.T @ y).max() / len(y))


def plain_gap(X: Any, y: Floats, tau: float, coef: Floats) -> float:
    """The duality gap at the rescaled residual, relative to Q(0), in floats with no error bound."""
    residual = y - X @ coef
    scores, penalty = X.T @ residual, len(y) * tau
    shrink = penalty / max(penalty, np.abs(scores).max())
    gap = (1 - shrink) ** 2 * (residual @ residual) + 2 * (
        penalty * np.abs(coef).sum() - shrink * coef @ scores
    )
    return float(gap / (y @ y))


def confirm(name: str, X: Any, y: Floats, tau: float, coef: Floats) -> None:
    """Stop the benchmark unless the certificate proves an answer as accurate as it was timed for."""
    if not bound_excess(LassoProblem(X, y, float(tau)), Point(np.array(coef)), tol=1.01 * GAP).within:
        raise RuntimeError(f"the certificate does not confirm the answer of {name} at tau={tau}")


def _response(rng: np.random.Generator, X: Any, signals: int) -> Floats:
    """A sparse signal at three times the size of the noise."""
    coef = np.zeros(X.shape[1])
    coef[rng.choice(len(coef), signals, replace=False)] = rng.normal(size=signals)
    signal: Floats = X @ coef
    return signal + rng.normal(scale=signal.std() / 3, size=len(signal))


def autoregressive(n: int, d: int, rho: float, signals: int, order: Literal["C", "F"]) -> Data:
    """Gaussian columns with correlation ρ^|i−j|."""
    rng = np.random.default_rng([n, d])
    columns = rng.normal(size=(d, n))
    for j in range(1, d):
        columns[j] = rho * columns[j - 1] + np.sqrt(1 - rho**2) * columns[j]
    return np.asarray(columns.T, order=order), _response(rng, columns.T, signals)


def _factors(n: int, d: int) -> Data:
    """Every column loads on the same five factors."""
    rng = np.random.default_rng([n, d])
    X = rng.normal(size=(n, 5)) @ rng.normal(size=(5, d)) + rng.normal(size=(n, d))
    return np.asfortranarray(X), _response(rng, X, 30)


def _sparse(n: int, d: int, density: float, signals: int) -> Data:
    rng = np.random.default_rng([n, d])
    X = scipy.sparse.random_array((n, d), density=density, format="csc", rng=rng, data_sampler=rng.normal)
    return X, _response(rng, X, signals)


def _word_counts(n: int, d: int) -> Data:
    """Rows of 60 words each, drawn from Zipf's law and weighted by inverse frequency."""
    rng = np.random.default_rng([n, d])
    shares = 1 / np.arange(10, d + 10)
    words = rng.choice(d, size=60 * n, p=shares / shares.sum()).astype(np.int32)
    rows = np.arange(n, dtype=np.int32).repeat(60)
    X = scipy.sparse.csc_array((np.log(words + 10.0), (rows, words)), shape=(n, d))
    return X, np.sign(_response(rng, X, d // 10))


def _real(name: str, degree: int) -> Data:
    """A data set that ships with scikit-learn, with products of its columns, standardised."""
    from sklearn import datasets, preprocessing

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X = preprocessing.PolynomialFeatures(degree, include_bias=False).fit_transform(preprocessing.scale(X))
    return np.ascontiguousarray(preprocessing.scale(X[:, X.std(axis=0) > 1e-9])), y - y.mean()


def _digit_coding() -> Data:
    """One image of a digit as a combination of all the others."""
    from sklearn.datasets import load_digits

    images = load_digits().data
    return (images[1:] / np.linalg.norm(images[1:], axis=1, keepdims=True)).T, images[0].copy()


def _autoregressive(
    n: int,
    d: int,
    rho: float,
    signals: int,
    order: Literal["C", "F"],
    *ratios: float,
    path_end: float | None = None,
) -> Workload:
    make = partial(autoregressive, n, d, rho, signals, order)
    return Workload(f"{n}x{d}, ρ={rho}, order {order}", make, ratios, path_end)


_SIMULATED = (
    _autoregressive(10, 5, 0.3, 2, "C", 0.5, 0.001),
    _autoregressive(20, 40, 0.5, 4, "F", 0.1, 0.01, path_end=0.01),
    _autoregressive(200, 200, 0.0, 20, "F", 0.5, 0.05, 0.001, path_end=0.001),
    _autoregressive(100, 5000, 0.6, 10, "F", 0.5, 0.1, 0.01, 0.001, path_end=0.01),
    _autoregressive(300, 20000, 0.0, 20, "C", 0.5, 0.05),
    _autoregressive(1000, 2000, 0.6, 50, "F", 0.5, 0.1, 0.01, path_end=0.01),
    _autoregressive(500, 5000, 0.95, 50, "C", 0.1, 0.01, path_end=0.01),
    _autoregressive(5000, 500, 0.9, 50, "F", 0.1, 0.01, 0.001, path_end=0.001),
    _autoregressive(10000, 1000, 0.0, 100, "F", 0.5, 0.05, 0.001),
    _autoregressive(100000, 50, 0.5, 10, "C", 0.1, 0.001, path_end=0.001),
    Workload("400x3000, five factors", partial(_factors, 400, 3000), (0.1, 0.005)),
    Workload("sparse 2000x10000, 1%", partial(_sparse, 2000, 10000, 0.01, 100), (0.5, 0.1, 0.01), 0.05),
    Workload("sparse 50000x3000, 0.3%", partial(_sparse, 50000, 3000, 0.003, 300), (0.1, 0.001)),
    Workload("sparse word counts 10000x30000", partial(_word_counts, 10000, 30000), (0.1, 0.01), 0.02),
)
_REAL = (
    Workload("diabetes 442x10", partial(_real, "diabetes", 1), (0.1, 0.001), 0.001),
    Workload("breast cancer, products 569x495", partial(_real, "breast_cancer", 2), (0.1, 0.001), 0.001),
    Workload("digits 1797x61", partial(_real, "digits", 1), (0.5, 0.01)),
    Workload("digits as a dictionary 64x1796", _digit_coding, (0.1, 0.001)),
)


def available() -> tuple[Workload, ...]:
    """Every workload, but for the real data if scikit-learn is not there to supply it."""
    return _SIMULATED + (_REAL if importlib.util.find_spec("sklearn") else ())
