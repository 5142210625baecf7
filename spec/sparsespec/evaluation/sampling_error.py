"""Whether a failure in an author's own simulation is more than sampling error."""

import math
import statistics
from dataclasses import replace
from fractions import Fraction

from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.evaluation.margins import NOISY_GAPS
from sparsespec.evaluation.reruns import Rerun, attempt, tied
from sparsespec.evaluation.watching import Watch, reseeding

_RESEEDINGS = 24
_STANDARD_ERRORS = 8  # Student's t with 23 degrees of freedom exceeds this with probability 2e-8
_UNSEEN_FREQUENCY = 0.01  # an event this likely would have shown in one of the reseeded simulations
_SIMULATION_DRAWS = 500  # fewer random numbers than this are data, unless a side is a frequency


def is_simulation(failure: Comparison, watch: Watch) -> bool:
    draws = int(min(watch.draws, _SIMULATION_DRAWS))
    sides = [side for side in (failure.small, failure.large) if side is not None and 0 <= side <= 1]
    frequency = any(math.isclose(Fraction(side).limit_denominator(max(draws, 1)), side) for side in sides)
    return draws == _SIMULATION_DRAWS or (frequency and draws >= 1 / _UNSEEN_FREQUENCY / 2)


def across_seeds(failure: Comparison, rerun: Rerun) -> Comparison:
    """A simulated failure stands if fresh simulations repeat it, by many standard errors."""
    gaps: list[float] = []
    for salt in range(1, _RESEEDINGS + 1):
        with reseeding(Watch(), salt):
            run = attempt(rerun, None)
        if run is None or run.truth is Truth.UNKNOWN:
            return replace(failure, truth=Truth.UNKNOWN, ratio=None, simulated=True)
        gaps.append((1.0 if run.small is None else run.gap) * (-1 if run.holds else 1))
        if sum(gap <= 0 for gap in gaps) > max(1, len(gaps) // 4):
            break
    error = statistics.stdev(gaps) / math.sqrt(len(gaps))
    needed = _STANDARD_ERRORS * error if error > NOISY_GAPS[1] else _UNSEEN_FREQUENCY
    stands = len(gaps) == _RESEEDINGS and statistics.fmean(gaps) > needed
    return replace(failure if stands else tied(failure), rounded=True, simulated=True)
