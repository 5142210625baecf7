"""An evolution strategy, for ratios with kinks, plateaus or a solver's noise, where slopes mislead.

It is CMA-ES with its usual constants (Hansen, The CMA Evolution Strategy: A Tutorial, arXiv:1604.00772).
"""

import math
from collections.abc import Callable

import numpy as np

from sparsecheck.search.habits import Floats

_POPULATION = 12
_FIRST_SPREAD = 0.15  # in coordinates in which each field starts at about 1
_SPREADS = (1e-7, 1e3)

_WEIGHTS = math.log((_POPULATION + 1) / 2) - np.log(np.arange(1, _POPULATION // 2 + 1))
_WEIGHTS /= _WEIGHTS.sum()
_PARENTS = 1 / float(_WEIGHTS @ _WEIGHTS)  # their effective number


class Evolution:
    """A normal law of points, which each generation moves and shapes towards its fittest half."""

    def __init__(self, start: Floats, rng: np.random.Generator) -> None:
        self._mean, self._spread, self._rng = start, _FIRST_SPREAD, rng
        self._shape = np.eye(len(start))
        self._drift = self._whitened_drift = np.zeros(len(start))

    def run(self, fitness: Callable[[Floats], tuple[int, float]]) -> None:
        """Until the law has collapsed or run off, or `fitness` raises. Another call goes on from there."""
        while _SPREADS[0] < self._spread * math.sqrt(self._shape.diagonal().max()) < _SPREADS[1]:
            values, vectors = np.linalg.eigh(self._shape)
            whitened = self._rng.standard_normal((_POPULATION, len(values)))
            steps = whitened @ (vectors * np.sqrt(np.abs(values))) @ vectors.T
            scores = [fitness(self._mean + self._spread * step) for step in steps]
            fittest = sorted(range(_POPULATION), key=scores.__getitem__, reverse=True)[: len(_WEIGHTS)]
            self._learn(steps[fittest], whitened[fittest])

    def _learn(self, steps: Floats, whitened: Floats) -> None:
        n, step = len(self._mean), _WEIGHTS @ steps
        self._mean = self._mean + self._spread * step

        self._drift = _faded(self._drift, step, 4 / (n + 4))
        of_drift = 2 / ((n + 1.3) ** 2 + _PARENTS)
        of_steps = 2 * (_PARENTS - 2 + 1 / _PARENTS) / ((n + 2) ** 2 + _PARENTS)
        learnt = of_drift * np.outer(self._drift, self._drift) + of_steps * (steps.T * _WEIGHTS) @ steps
        self._shape = (1 - of_drift - of_steps) * self._shape + learnt

        # Steps that add up to more than a random walk's would have been better taken as longer ones.
        rate = (_PARENTS + 2) / (n + _PARENTS + 5)
        self._whitened_drift = _faded(self._whitened_drift, _WEIGHTS @ whitened, rate)
        by_chance = math.sqrt(n) * (1 - 1 / (4 * n))
        self._spread *= math.exp(rate / (1 + rate) * (np.linalg.norm(self._whitened_drift) / by_chance - 1))


def _faded(drift: Floats, step: Floats, rate: float) -> Floats:
    return (1 - rate) * drift + math.sqrt(rate * (2 - rate) * _PARENTS) * step
