"""Sub-Gaussian noise with a known proxy, with independent or dependent coordinates."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import sparsefit
from sparsecheck.strategies import recipes
from sparsefit.noise import NOISE_LAWS
from sparsefit.validation import Array


class NoiseVector(NamedTuple):
    """One draw `eps` from the law `noise`, whose proxy is `noise.proxy`."""

    eps: Array
    noise: sparsefit.Noise


def noise_vectors(
    *, min_size: int = 1, max_size: int = 50, sigma: float = 1.0
) -> st.SearchStrategy[NoiseVector]:
    """Noise of proxy σ², up to rounding: independent, autoregressive, or all along one direction.

    Examples are not independent samples. To estimate a probability, call `noise.sample` in the test.
    """
    low, high = recipes.sizes("size", min_size, max_size, largest=2000)
    recipes.number("sigma", sigma, 0, 1e150)
    return _vectors(low, high, float(sigma))


@st.composite
def _vectors(draw: st.DrawFn, low: int, high: int, sigma: float) -> NoiseVector:
    n, law, kind = draw(st.integers(low, high)), draw(st.sampled_from(NOISE_LAWS)), draw(st.integers(0, 2))
    rng = recipes.generator(draw, n, NOISE_LAWS.index(law), kind)
    if kind == 0:
        noise = sparsefit.Noise(law, sigma)
    elif kind == 1:
        noise = sparsefit.Noise.autoregressive(n, float(rng.choice([-0.9, 0.5, 0.9])), law=law, sigma=sigma)
    else:
        direction = np.ones(n) if rng.random() < 0.5 else rng.standard_normal(n)
        noise = sparsefit.Noise.along(direction, law=law, sigma=sigma)
    return NoiseVector(noise.sample(n, seed=rng), noise)
