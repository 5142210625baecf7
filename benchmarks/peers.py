"""The Lasso solvers that run in this process, with every input check that can be turned off, off.

Each takes X, y, falling penalties and one setting from its ladder, and returns one row a penalty.
"""

import importlib.util
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks.measure import timed
from sparsespec.problem import Floats

Solve = Callable[[Any, Floats, Floats, float], Floats]
TOLERANCES = tuple(10.0 ** (-half / 2) for half in range(4, 29))
MAX_GRAM_COLUMNS = 2000  # Wider designs are not offered to the settings that form a Gram matrix.
_UNLIMITED = 10**6


@dataclass(frozen=True)
class Peer:
    """A solver at one choice of settings.

    `run(X, y, taus, setting, repeats)` gives the seconds a call and the answer. The `ladder` goes from
    the cheapest setting to the most accurate. A `bare` peer is a path function of scikit-learn's, which
    for one penalty does its estimator's work without the estimator's overhead.
    """

    name: str
    run: Callable[[Any, Floats, Floats, float, int], tuple[float, Floats]]
    ladder: Sequence[float] = TOLERANCES
    suits: Callable[[Any, Floats], bool] = lambda X, taus: True
    bare: bool = False


def _by_columns(X: Any) -> Any:
    return np.asfortranarray(X) if isinstance(X, np.ndarray) else X


def _sklearn_estimator(X: Any, y: Floats, taus: Floats, tol: float, *, gram: bool) -> Floats:
    import sklearn.linear_model

    model = sklearn.linear_model.Lasso(
        taus[0], fit_intercept=False, precompute=gram, tol=tol, max_iter=_UNLIMITED, copy_X=False
    )
    return np.atleast_2d(model.fit(X if gram else _by_columns(X), y, check_input=False).coef_)


def _lars_estimator(X: Any, y: Floats, taus: Floats, steps: float, *, gram: bool) -> Floats:
    import sklearn.linear_model

    model = sklearn.linear_model.LassoLars(
        taus[0], fit_intercept=False, precompute=gram, max_iter=int(steps), fit_path=False
    )
    return np.atleast_2d(model.fit(X, y).coef_)


def _sklearn(X: Any, y: Floats, taus: Floats, tol: float, *, gram: bool) -> Floats:
    import sklearn.linear_model

    settings = {"precompute": X.T @ X, "Xy": X.T @ y} if gram else {"precompute": False}
    path = sklearn.linear_model.enet_path(
        X if gram else _by_columns(X), y, l1_ratio=1.0, alphas=taus, tol=tol, max_iter=_UNLIMITED,
        copy_X=False, check_input=False, **settings,
    )  # fmt: skip
    return np.asarray(path[1].T)


def _lars(X: Any, y: Floats, taus: Floats, steps: float, *, gram: bool) -> Floats:
    import sklearn.linear_model

    knots, _, coefs = sklearn.linear_model.lars_path(
        X, y, Gram=X.T @ X if gram else None, copy_Gram=False, alpha_min=taus[-1], method="lasso",
        max_iter=int(steps), return_path=len(taus) > 1,
    )  # fmt: skip
    if len(taus) == 1:
        return np.asarray(coefs[None])
    places = np.interp(-taus, -knots, np.arange(len(knots)))
    before, share = places.astype(int), places % 1
    return np.asarray((coefs[:, before] * (1 - share) + coefs[:, np.ceil(places).astype(int)] * share).T)


def _celer(X: Any, y: Floats, taus: Floats, tol: float) -> Floats:
    import celer

    return np.asarray(celer.celer_path(X, y, "lasso", alphas=taus, tol=tol, prune=1, max_iter=200)[1].T)


def _skglm(X: Any, y: Floats, taus: Floats, tol: float) -> Floats:
    import skglm

    # Its tolerance is an absolute KKT violation.
    model = skglm.Lasso(taus[0], tol=tol * taus[-1], fit_intercept=False, max_iter=200)
    return np.asarray(model.fit(X, y).coef_[None] if len(taus) == 1 else model.path(X, y, taus)[1].T)


def _here(solve: Solve) -> Callable[[Any, Floats, Floats, float, int], tuple[float, Floats]]:
    def run(X: Any, y: Floats, taus: Floats, setting: float, repeats: int) -> tuple[float, Floats]:
        import sklearn

        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return timed(lambda: solve(X, y, taus, setting), repeats)

    return run


def _suits(X: Any, taus: Floats, *, gram: bool, sparse: bool, paths: bool) -> bool:
    fits = X.shape[1] <= MAX_GRAM_COLUMNS or not gram if isinstance(X, np.ndarray) else sparse and not gram
    return fits and (paths or len(taus) == 1)


def _scikit_learn() -> Iterator[Peer]:
    for name, solve, is_lars, is_function in (
        ("Lasso", _sklearn_estimator, False, False),
        ("LassoLars", _lars_estimator, True, False),
        ("enet_path", _sklearn, False, True),
        ("lars_path", _lars, True, True),
    ):
        for gram in (False, True):
            yield Peer(
                name + ", Gram" * gram,
                _here(partial(solve, gram=gram)),
                [25 * 2**k for k in range(10)] if is_lars else TOLERANCES,
                partial(_suits, gram=gram, sparse=not is_lars, paths=is_function),
                bare=is_function,
            )


def python_peers() -> tuple[list[Peer], list[str]]:
    """The peers that are installed, and the names of those that are not."""
    by_package = {
        "sklearn": list(_scikit_learn()),
        "celer": [Peer("celer", _here(_celer))],
        "skglm": [Peer("skglm", _here(_skglm))],
    }
    missing = [package for package in by_package if importlib.util.find_spec(package) is None]
    return [peer for package in by_package if package not in missing for peer in by_package[package]], missing
