"""The two observation models, and the soft threshold that estimates in the first."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsefit import validation
from sparsefit.noise import Noise
from sparsefit.validation import Array, Seed


def soft_threshold(z: ArrayLike, tau: float) -> Array:
    """Move each entry of z towards 0 by τ, stopping at 0. The result is correctly rounded."""
    z, tau = validation.array("z", z), validation.nonnegative("tau", tau)
    shrunk: Array = z - np.clip(z, -tau, tau)
    return shrunk


def is_sparse_vector(theta: ArrayLike, s: int) -> bool:
    """Whether at most s entries of θ are nonzero, for 0 ≤ s ≤ d."""
    theta = validation.vector("theta", theta)
    return int(np.count_nonzero(theta)) <= validation.integer("s", s, 0, len(theta))


def sequence_model(
    theta: ArrayLike, n: int, sigma: float, *, size: int | None = None, seed: Seed = None
) -> Array:
    """Y = θ + (σ/√n)Z with Z standard normal: one vector, or `size` of them as columns."""
    theta = validation.vector("theta", theta)
    noise = Noise("gaussian", validation.nonnegative("sigma", sigma) / math.sqrt(validation.integer("n", n)))
    return _observe(theta, noise, size, seed)


def regression_model(
    X: Any, theta: ArrayLike, noise: Noise | float = 1.0, *, size: int | None = None, seed: Seed = None
) -> Array:
    """Y = Xθ + ε: one response, or `size` of them as columns, which is how `lasso` takes them.

    X may be sparse. A number for `noise` is the σ of independent Gaussian noise.
    """
    X = validation.design("X", X)
    if not isinstance(noise, Noise):
        noise = Noise("gaussian", validation.nonnegative("noise", noise))
    return _observe(X @ validation.vector("theta", theta, X.shape[1]), noise, size, seed)


def _observe(mean: Array, noise: Noise, size: int | None, seed: Seed) -> Array:
    observed = noise.sample(len(mean), size, seed=seed)
    observed += mean if size is None else mean[:, None]
    return observed
