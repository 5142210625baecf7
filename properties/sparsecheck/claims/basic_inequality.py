"""The basic inequality, on cases with error off the support."""

from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from sparsecheck.auditing.property import Property, Sharp, Without
from sparsespec import lasso_claims as spec
from sparsespec.array import Array, exactly, max_norm, norm1
from sparsespec.claim import Case, Constants
from sparsespec.comparison import Comparison


@st.composite
def cases(draw: st.DrawFn) -> Case:
    n, d = draw(st.integers(1, 5)), draw(st.integers(2, 5))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    theta_star = rng.integers(-40, 41, d) * (np.arange(d) < rng.integers(1, d))
    return {"X": rng.integers(-4, 5, (n, d)), "theta_star": theta_star, "eps": rng.integers(-3, 4, n)}


def on_the_boundary(case: Case, constants: Constants) -> Case:
    """The smallest penalty that the premise allows."""
    largest = max_norm(exactly(case["X"]).T @ exactly(case["eps"])) / len(case["X"])
    return {**case, "tau": (largest / constants["score"]).above() or Fraction(1)}


def error_off_support(error: Array, S: Any) -> Comparison:
    return norm1(error[~S]) > 0


def near_the_cone(constants: Constants) -> Case:
    """The ratio ‖Δ_Sᶜ‖₁/‖Δ_S‖₁ is 3 − 1/a."""
    a = 1000
    X = np.array([[3, 1], [3 * a - 1, a]])
    return {"X": X, "theta_star": np.array([a + 1, 0]), "eps": np.array([1 - 4 * a, 4]), "tau": 1}


BASIC_INEQUALITY = Property(
    spec.BASIC_INEQUALITY,
    cases(),
    derive=on_the_boundary,
    nontrivial=error_off_support,
    sharp=[Sharp("cone", spec.cone_membership, valid="3", invalid="2.99", witness=near_the_cone)],
    necessity=[
        Without(
            spec.small_score,
            "Needed: noise alone can move the estimate.",
            {"X": np.ones((2, 1)), "theta_star": np.zeros(1), "eps": np.array([26, 26]), "tau": 1},
        )
    ],
)
