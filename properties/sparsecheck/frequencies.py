"""Conclusions from simulation, each wrong with a probability that the binomial law bounds exactly."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from sparsespec.problem import Floats

# The chance that one call below misleads. An audit makes fewer than 10⁵ of them, even at deep effort.
FALSE_ALARM = 1e-12

FALSE_ALARM_NOTE = (
    f"Each use of simulation errs with probability at most {FALSE_ALARM:g}, by the binomial law. A whole "
    "audit raises a false alarm from them with probability below 1e-7."
)


def plausible(counts: ArrayLike, trials: int, chances: ArrayLike) -> bool:
    """Whether each count could be the successes in `trials` independent tries at its chance."""
    from scipy.special import bdtr

    counts, chances = np.broadcast_arrays(counts, chances)
    tails = np.minimum(bdtr(counts, trials, chances), bdtr(trials - counts, trials, 1 - chances))
    return bool(tails.min() > FALSE_ALARM / (2 * counts.size))


def replicates_for(delta: float) -> int:
    """Twice as many as it takes for the sample's extremes to bracket the (1 − δ)-quantile."""
    return 2 * math.ceil(math.log(FALSE_ALARM / 2) / math.log(max(delta, 1 - delta)))


def quantile_bracket(draws: Floats, delta: float) -> Floats:
    """Two of the independent draws between which the (1 − δ)-quantile of their law lies."""
    return np.sort(draws)[list(_ranks(len(draws), delta))]


@lru_cache
def _ranks(size: int, delta: float) -> tuple[int, int]:
    from scipy.special import bdtr

    # The draw of rank k is above the quantile only if at most k draws are not, and likewise from the top.
    ranks = np.arange(size)
    low, high = (
        np.count_nonzero(bdtr(ranks, size, chance) <= FALSE_ALARM / 2) for chance in (1 - delta, delta)
    )
    if not (low and high):
        raise ValueError(f"{size} draws are too few to bracket the quantile for delta={delta}")
    return int(low) - 1, size - int(high)
