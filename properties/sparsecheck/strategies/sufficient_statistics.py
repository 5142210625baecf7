"""Samples of any size, simulated through their mean and scatter, so that n = 10⁹ costs what n = 10 does."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

from sparsecheck.frequencies import quantile_bracket, replicates_for
from sparsecheck.strategies.recipes import generator
from sparsecheck.strategies.scalar_laws import UNIT_LAWS
from sparsespec.claim import Case
from sparsespec.problem import Floats

# Past this the multinomial counts are no longer exact in floats.
_MAX_ROWS = 10**15

# The first has variance and proxy 1, and stays unscaled, so that the proxy of the vector is ‖Σ‖.
_FINITE = (UNIT_LAWS["rademacher"], UNIT_LAWS["spiky"], UNIT_LAWS["spiky"], UNIT_LAWS["ternary"])


@st.composite
def covariance_experiments(draw: st.DrawFn, *, C: float) -> Case:
    """Independent coordinates, and mostly enough rows for C·L(√r + r) to be below L.

    Where δ is large enough to simulate, the case brings a bracket for the quantile of each estimator's error.
    """
    normal = not draw(st.booleans())
    p = draw(st.integers(1, 10 if normal else 4))
    log_inverse_delta = draw(st.sampled_from([1, 1, 1, 2, 2, 2, 3, 30, 10**4]))
    few = draw(st.integers(0, 7)) == 7
    rng = generator(draw, p)
    enough = max(2 * C, 2) ** 2 * (p + 2 + log_inverse_delta)
    n = int(rng.integers(1, 40) if few else min(enough * 10 ** rng.uniform(0, 2), _MAX_ROWS))
    laws = ["gaussian"] * p if normal else [_FINITE[0], *(_FINITE[j] for j in rng.integers(4, size=p - 1))]
    scales = np.append(4, rng.choice([4, 4, 4, 3, 1, 0], p - 1)) * Fraction(int(rng.integers(1, 9)), 4)
    order = rng.permutation(p)
    case = {"n": n, "laws": tuple(laws[j] for j in order), "scales": scales[order]}
    case |= {"log_inverse_delta": log_inverse_delta}
    if log_inverse_delta > 3:
        return case
    delta = math.exp(-log_inverse_delta)
    means, moments, Sigma = simulate(case["laws"], case["scales"], n, replicates_for(delta), rng)
    estimates = {"known_mean": moments, "sample_centered": moments - means[:, :, None] * means[:, None, :]}
    for name, estimate in estimates.items():
        case[f"{name}_quantile"] = quantile_bracket(
            np.abs(np.linalg.eigvalsh(estimate - Sigma)).max(axis=1), delta
        )
    return case


def simulate(
    laws: Sequence[Any], scales: Any, n: int, size: int, rng: Generator
) -> tuple[Floats, Floats, Floats]:
    """`size` draws of the mean and the second moment of n rows, and their true covariance.

    The coordinates are all normal, or all finite and centered.
    """
    scales = np.asarray(scales, float)
    means, moments, variances = (_normal if isinstance(laws[0], str) else _finite)(laws, n, size, rng)
    return means * scales, moments * np.outer(scales, scales), np.diag(variances * scales**2)


def stand_in_rows(laws: Sequence[Any], scales: Any, n: int, rng: Generator) -> tuple[Floats, Floats]:
    """2p rows with the mean and the second moment of a simulated sample of n, and the true covariance."""
    (mean,), (moment,), Sigma = simulate(laws, scales, n, 1, rng)
    variances, axes = np.linalg.eigh(moment - np.outer(mean, mean))
    spokes = (axes * np.sqrt(len(laws) * np.maximum(variances, 0))).T
    return mean + np.vstack([spokes, -spokes]), Sigma


def _normal(laws: Sequence[Any], n: int, size: int, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """The scatter about the mean is Wishart with n − 1 degrees, drawn by Bartlett's triangular factor."""
    p = len(laws)
    rank = min(p, n - 1)
    factor = np.tril(rng.standard_normal((size, p, rank)), -1)
    factor[:, range(rank), range(rank)] = np.sqrt(rng.chisquare(n - 1 - np.arange(rank), (size, rank)))
    factor = np.concatenate([factor, rng.standard_normal((size, p, 1))], axis=2) / math.sqrt(n)
    return factor[:, :, -1], factor @ factor.transpose(0, 2, 1), np.ones(p)


def _finite(laws: Sequence[Any], n: int, size: int, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """How often each possible row occurs is multinomial."""
    outcomes = np.array(list(itertools.product(*(np.asarray(law, float) for law in laws))))
    rows, chances = outcomes[:, :, 0], outcomes[:, :, 1].prod(axis=1)
    chances /= chances.sum()
    shares = rng.multinomial(n, chances, size) / n
    return shares @ rows, (shares[:, None, :] * rows.T) @ rows, chances @ rows**2
