"""The Lasso problem: minimise Q(θ) = ‖y − Xθ‖²/n + 2τ‖θ‖₁."""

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


@dataclass(frozen=True, eq=False)
class Point:
    """Candidate coefficients. The intercept counts only in a problem that has one."""

    coef: Floats
    intercept: float = 0.0
