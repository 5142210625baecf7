"""Centred sub-Gaussian noise whose proxy is known, with independent or dependent coordinates."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from sparsefit import validation
from sparsefit.validation import Array, Seed

LawName = Literal["gaussian", "rademacher", "uniform", "ternary", "spiky"]


@dataclass(frozen=True)
class _Law:
    """A symmetric scalar law with E exp(tξ) ≤ exp(t²/2)."""

    variance: float
    draw: Callable[[np.random.Generator, tuple[int, ...]], Array]


def _three_point(height: float, odds: int) -> _Law:
    """±height with probability 1/odds each, else 0."""
    faces = np.zeros(odds)
    faces[:2] = -height, height
    return _Law(2 * height**2 / odds, lambda rng, shape: faces[rng.integers(odds, size=shape)])


_ROOT_3 = math.sqrt(3)  # Rounds down, so the proxies below stay at most 1.
_LAWS: dict[LawName, _Law] = {
    "gaussian": _Law(1.0, lambda rng, shape: rng.standard_normal(shape)),
    "rademacher": _three_point(1.0, 2),
    "uniform": _Law(1.0, lambda rng, shape: rng.uniform(-_ROOT_3, _ROOT_3, shape)),
    "ternary": _three_point(_ROOT_3, 6),
    "spiky": _three_point(2.29, 15),
}
NOISE_LAWS: tuple[LawName, ...] = tuple(_LAWS)


@dataclass(frozen=True, eq=False)
class Noise:
    """The vector ε = σ·A·ξ, where ξ has independent coordinates of proxy 1 and A is `mixing`.

    Without `mixing` the coordinates are independent and the vector can have any length. The laws of ξ:

    - "gaussian", "rademacher" (±1), "uniform" (on ±√3) and "ternary" (±√3 with probability 1/6 each, else
      0) have variance 1;
    - "spiky" (±2.29 with probability 1/15 each, else 0) has variance 0.70 and a larger fourth moment than
      the Gaussian, which makes it the harder case for covariance estimates.
    """

    law: LawName = "gaussian"
    sigma: float = 1.0
    mixing: Array | None = None

    def __post_init__(self) -> None:
        if self.law not in NOISE_LAWS:
            raise ValueError(f"law must be one of {', '.join(NOISE_LAWS)}, got {self.law!r}")
        object.__setattr__(self, "sigma", validation.nonnegative("sigma", self.sigma))
        if self.mixing is not None:
            object.__setattr__(self, "mixing", validation.matrix("mixing", self.mixing).copy())

    @classmethod
    def along(cls, direction: ArrayLike, *, law: LawName = "gaussian", sigma: float = 1.0) -> "Noise":
        """One draw times a unit vector: proxy σ², and the worst case for the score of that direction."""
        direction = validation.vector("direction", direction)
        if not direction.any():
            raise ValueError("direction must not be zero")
        direction = direction / np.abs(direction).max()
        return cls(law, sigma, (direction / np.linalg.norm(direction))[:, None])

    @classmethod
    def autoregressive(cls, n: int, rho: float, *, law: LawName = "gaussian", sigma: float = 1.0) -> "Noise":
        """A series of length n with correlations rho^|i − j|, scaled so that the vector's proxy is σ²."""
        n, rho = validation.integer("n", n), validation.real("rho", rho)
        if abs(rho) > 1:
            raise ValueError(f"rho must be between -1 and 1, got {rho}")
        mixing = np.tril(rho ** np.abs(np.subtract.outer(np.arange(n), np.arange(n))))
        mixing[:, 1:] *= math.sqrt(1 - rho**2)
        return cls(law, sigma, mixing / np.linalg.norm(mixing, 2))

    @cached_property
    def proxy(self) -> float:
        """σ²‖A‖²: E exp⟨u, ε⟩ ≤ exp(proxy·‖u‖²/2) for every u. The theorems' σ is its square root."""
        scale = self.sigma * (1.0 if self.mixing is None else float(np.linalg.norm(self.mixing, 2)))
        return scale * scale

    def covariance(self, n: int) -> Array:
        """The n × n covariance matrix of ε."""
        n = self._length(n)
        factor = self.sigma * (np.eye(n) if self.mixing is None else self.mixing)
        return _LAWS[self.law].variance * (factor @ factor.T)

    def sample(self, n: int, size: int | None = None, *, seed: Seed = None) -> Array:
        """One vector of length n, or `size` independent ones as the columns of an n × size array."""
        n = self._length(n)
        copies = () if size is None else (validation.integer("size", size),)
        sources = n if self.mixing is None else self.mixing.shape[1]
        xi = _LAWS[self.law].draw(validation.generator(seed), (sources, *copies))
        return self.sigma * (xi if self.mixing is None else self.mixing @ xi)

    def _length(self, n: int) -> int:
        n = validation.integer("n", n)
        if self.mixing is not None and n != len(self.mixing):
            raise ValueError(f"this noise has length {len(self.mixing)} (the rows of mixing), not {n}")
        return n
