"""The Lasso problem: minimise Q(θ) = ‖y − Xθ‖²/n + 2τ‖θ‖₁."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class LassoProblem:
    """Finite float64 data, read as the exact rationals that they are, and a penalty τ > 0.

    `X` is a 2-d array or a SciPy sparse array. With weights w ≥ 0 the loss is Σ wᵢrᵢ² / Σ wᵢ. With an
    intercept b, which is not penalised, the residual is r = y − Xθ − b, and Q(0) is taken at the best b.
    """

    X: Any
    y: Floats
    tau: float
    sample_weight: Floats | None = None
    fit_intercept: bool = False

    def checked(self) -> "LassoProblem":
        """The same problem in float64, or a ValueError that says what is wrong with it."""
        X = (
            self.X.astype(np.float64, copy=False)
            if hasattr(self.X, "tocsc")
            else np.asarray(self.X, np.float64)
        )
        y = np.asarray(self.y, np.float64)
        if X.ndim != 2 or 0 in X.shape or y.shape != X.shape[:1]:
            raise ValueError(
                f"X must be n x d and y of length n, with n, d >= 1, not {X.shape} and {y.shape}"
            )
        if not 0 < self.tau < math.inf:
            raise ValueError(f"tau must be positive and finite, not {self.tau}")
        weights = None if self.sample_weight is None else np.asarray(self.sample_weight, np.float64)
        if weights is not None and not (weights.shape == y.shape and weights.min() >= 0 and weights.any()):
            raise ValueError("sample_weight must hold one weight >= 0 for each row, not all of them 0")
        return LassoProblem(X, y, float(self.tau), weights, self.fit_intercept)

    def columns(self, chosen: NDArray[np.intp]) -> Floats:
        """A dense copy of some columns of X."""
        part = self.X[:, chosen] if isinstance(self.X, np.ndarray) else self.X.tocsc()[:, chosen].toarray()
        return np.asarray(part, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Point:
    """Candidate coefficients. The intercept counts only in a problem that has one."""

    coef: Floats
    intercept: float = 0.0

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.coef).all()) and math.isfinite(self.intercept)

    def checked(self, problem: LassoProblem) -> "Point":
        """The same point in float64, or a ValueError if it is no point of this problem."""
        coef = np.asarray(self.coef, np.float64)
        if coef.shape != np.shape(problem.X)[1:] or not self.is_finite():
            raise ValueError(
                f"coef must hold {np.shape(problem.X)[1]} finite numbers; its shape is {coef.shape}"
            )
        return Point(coef, float(self.intercept))
