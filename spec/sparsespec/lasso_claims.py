"""Claims about the Lasso, θ̂ ∈ argmin ‖y − Xθ‖²/n + 2τ‖θ‖₁, in the model y = Xθ* + ε."""

from typing import Any

import numpy as np

from sparsespec.array import Array, at_most, equal, exactly, max_norm, norm1
from sparsespec.claim import Claim
from sparsespec.comparison import Comparison
from sparsespec.exact_lasso import exact_minimizer
from sparsespec.real import Real, real


def y(X: Array, theta_star: Array, eps: Array) -> Any:
    """y = Xθ* + ε"""
    return X @ theta_star + eps


def theta_hat(X: Array, y: Array, tau: Real) -> Any:
    """A minimizer of the Lasso objective, exactly."""
    if not all(real(number).is_rational for number in (tau, *y.flat, *X.flat)):
        raise ValueError("theta_hat needs rational X, y and tau: draw tau, and derive what depends on it")
    return exactly(exact_minimizer(X.rationals(), y.rationals(), real(tau).value))


def error(theta_hat: Array, theta_star: Array) -> Any:
    """Δ = θ̂ − θ*"""
    return theta_hat - theta_star


def prediction_error(X: Array, error: Array) -> Any:
    """‖XΔ‖²/n"""
    fitted = X @ error
    return fitted @ fitted / len(X)


def S(theta_star: Array) -> Any:
    """The support of θ*, as a mask."""
    return theta_star != 0


# For the `definitions` of any claim whose cases have X, theta_star, eps and tau.
LASSO_MODEL = (y, theta_hat, error, prediction_error, S)


def positive_penalty(tau: Real) -> Comparison:
    """τ > 0"""
    return real(tau) > 0


def minimizer(X: Array, y: Array, tau: Real, theta_hat: Array) -> tuple[Comparison, ...]:
    """θ̂ is any minimizer of ‖y − Xθ‖²/n + 2τ‖θ‖₁

    The objective is convex, so this is the same as the subgradient condition below.
    """
    scores = X.T @ (y - X @ theta_hat) / len(X)
    return at_most(max_norm(scores), tau), equal(scores @ theta_hat, tau * norm1(theta_hat))


def contains_support(theta_star: Array, S: Any) -> bool:
    """S is the support of θ*, or any set that contains it"""
    return not np.count_nonzero(theta_star[~S])


def small_score(X: Array, eps: Array, tau: Real, score: Real) -> Comparison:
    """‖Xᵀε/n‖∞ ≤ score·τ"""
    return max_norm(X.T @ eps) / len(X) <= score * tau


def basic_inequality(prediction_error: Real, error: Array, S: Any, tau: Real, cone: Real) -> Comparison:
    """‖XΔ‖²/n + τ‖Δ_Sᶜ‖₁ ≤ cone·τ‖Δ_S‖₁"""
    return prediction_error + tau * norm1(error[~S]) <= cone * tau * norm1(error[S])


def cone_membership(error: Array, S: Any, cone: Real) -> Comparison:
    """‖Δ_Sᶜ‖₁ ≤ cone·‖Δ_S‖₁"""
    return norm1(error[~S]) <= cone * norm1(error[S])


BASIC_INEQUALITY = Claim(
    id="basic-inequality",
    title="The basic inequality and the cone",
    statement="If the penalty dominates the noise's score, the error Δ = θ̂ − θ* of every minimizer is "
    "mostly on the support S of θ*.",
    constants={"cone": 3, "score": "1/2"},
    definitions=LASSO_MODEL,
    premises=(positive_penalty, minimizer, contains_support, small_score),
    conclusions=(basic_inequality, cone_membership),
    formulas=(
        r"\|X^\top\varepsilon/n\|_\infty \leq \tau/2 \;\Rightarrow\; "
        r"\|X\Delta\|_2^2/n + \tau\|\Delta_{S^c}\|_1 \leq 3\tau\|\Delta_S\|_1",
    ),
    conventions=("If S is empty, the cone is {0}.",),
)
