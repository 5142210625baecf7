"""The gap that rounding or a solver's inaccuracy could open between the two sides of a comparison."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sparsespec.arithmetic.comparison import Comparison, Doubts, Truth, conjunction

Margin = Callable[[Comparison], float]

# Margins, each as a share of the larger side and as a share of the largest number that became a float.
_FLOAT_MARGINS = (1e-7, 1e-6)  # the square root of a rounding error is 1e-8
SOLVER_MARGINS = (1e-2, 1e-3)  # cvxpy's and scikit-learn's default tolerances reach 1e-4
_CONVERGED_MARGINS = (1e-3, 1e-4)  # where a far smaller tolerance gives the same gap
# Cancellation magnifies a rounding error by up to the spread of the magnitudes. This is 50 such errors.
_CANCELLATION = 1e-14
ROUNDINGS = 1000  # an eigenvalue of a 30 × 30 matrix can be off by about this many of its entries' roundings
# Past this spread a side may have cancelled to exactly 0, and a solver's tolerance means nothing.
TAME_SPREAD = 1e6
# A formula in scalars may compare tail probabilities. `1 - cdf` is off by 1e-16, and its square by 1e-32, so
# a gap between these two proves nothing, while a far smaller one was never added to anything large.
NOISY_GAPS = (1e-34, 1e-12)
_UNDERFLOW = 1e-290

_BARE = "it is a bare False from floats; return the two sides, as in at_most(a, b)"


def has_arrays(case: Mapping[str, Any]) -> bool:
    return any(isinstance(value, (np.ndarray, list, tuple)) for value in case.values())


def of_floats(doubts: Doubts, case: Mapping[str, Any], *, with_ints: bool = False) -> Margin:
    """`with_ints` allows for the case's ints too, which is right unless one of them is a seed."""
    relative, absolute = _FLOAT_MARGINS
    spread = doubts.greatest / doubts.least
    share = (relative + _CANCELLATION * spread) if doubts.floated else 0.0
    hidden = _of_ints(case) if with_ints else 0.0

    def margin(leaf: Comparison) -> float:
        if not (leaf.small and leaf.large) and spread > TAME_SPREAD**2:
            return math.inf
        if has_arrays(case) or not (leaf.small and leaf.large):
            return share * leaf.size + absolute * doubts.greatest + hidden
        floor = NOISY_GAPS[1] + hidden if leaf.gap > NOISY_GAPS[0] else _UNDERFLOW
        return (share + hidden) * leaf.size + floor

    return margin


def of_intermediates(rounding: float) -> Margin:
    """Powers and inverses make numbers far larger than the data, and their rounding with them."""
    return lambda leaf: ROUNDINGS * rounding


def _of_ints(case: Mapping[str, Any]) -> float:
    """An int n can become a float unseen, and terms of the size of n log n may then cancel."""
    return _CANCELLATION * max((min(abs(n), 10**300) for n in case.values() if type(n) is int), default=0)


def of_solver(doubts: Doubts, *, converged: bool) -> Margin:
    relative, absolute = _CONVERGED_MARGINS if converged else SOLVER_MARGINS
    return lambda leaf: relative * leaf.size + absolute * doubts.greatest


def beyond(failure: Comparison, doubts: Doubts, margin: Margin) -> Comparison:
    """Each failing part that lies within the margin becomes a tie."""

    def judged(leaf: Comparison) -> Comparison:
        if leaf.truth is not Truth.FAILS:
            return leaf
        if leaf.small is None:
            last = doubts.branches[-1] if doubts.branches else None
            if last is None or last.truth is not Truth.FAILS:
                return replace(leaf, truth=Truth.UNKNOWN, suspicion=_BARE)
            leaf = replace(last, parts=())
        if not math.isfinite(leaf.gap):
            return replace(leaf, truth=Truth.UNKNOWN, ratio=None)
        return leaf if leaf.gap > margin(leaf) else replace(leaf, truth=Truth.TIED, ratio=None)

    leaves = list(map(judged, failure.leaves))
    suspicion = max(leaf.suspicion for leaf in leaves)
    outcome = replace(conjunction(leaves), suspicion=suspicion, rounded=True)
    if outcome.truth is Truth.FAILS and any(_is_shaky(each, margin) for each in doubts.guards):
        return replace(outcome, truth=Truth.UNKNOWN, ratio=None)
    return outcome


def is_threshold(guard: Comparison) -> bool:
    """Whether it compared floats with a number far above or below them, as `abs(b) > 1e-6` does."""
    low, high = sorted((abs(guard.small or 0), abs(guard.large or 0)))
    return guard.rounded and not guard.about_sign and low < high / 10


def _is_shaky(guard: Comparison, margin: Margin) -> bool:
    """Whether noise could have turned it."""
    return 0 < guard.gap <= margin(guard) and not is_threshold(guard)


def against_solver_noise(outcome: Comparison, case: Mapping[str, Any]) -> Comparison:
    """An inequality with the solver's margin added to its large side, for a search to climb.

    Its ratio passes 1 only where a failure could count, and is near 0 where both sides are mere noise.
    """
    margin = of_solver(Doubts(greatest=outcome.scale if has_arrays(case) else 1.0), converged=True)

    def widened(leaf: Comparison) -> Comparison:
        if leaf.small is None or leaf.large is None or leaf.residual is not None or not leaf.large > 0:
            return leaf
        large = leaf.large + margin(leaf)
        truth = Truth.HOLDS if leaf.small <= large else leaf.truth
        return replace(leaf, truth=truth, large=large, ratio=leaf.small / large, parts=())

    if outcome.truth is Truth.UNKNOWN:
        return outcome
    return replace(conjunction(list(map(widened, outcome.leaves))), rounded=True)


def is_doubtful(outcome: Comparison) -> bool:
    """Whether floats had a part in a failure, or left a strict inequality tied."""
    tied = any(leaf.strict and leaf.truth is Truth.TIED for leaf in outcome.leaves)
    return outcome.rounded and (tied or not outcome.holds)


def is_past_floats(outcome: Comparison, case: Mapping[str, Any]) -> bool:
    """Whether floats did not show that it holds, or may have overflowed, underflowed or cancelled."""

    def is_lost(leaf: Comparison) -> bool:
        low, high = sorted((abs(leaf.small or 0), abs(leaf.large or 0)))
        if high < NOISY_GAPS[1]:
            return leaf.small is not None and low < _UNDERFLOW
        return high == math.inf or leaf.gap < _of_ints(case)

    if not outcome.rounded or outcome.simulated:
        return False
    return outcome.truth is not Truth.HOLDS or any(map(is_lost, outcome.leaves))


def is_settled(outcome: Comparison, *, has_floats: bool) -> bool:
    """Whether enclosures decided it. A strategy may have rounded a float, which excuses a hair's failure."""
    if outcome.rounded or outcome.truth in (Truth.UNKNOWN, Truth.TIED):
        return False
    wide = outcome.gap > NOISY_GAPS[1] or 1 + NOISY_GAPS[1] < (outcome.ratio or 0) < math.inf
    return outcome.holds or not has_floats or (wide and not 0 < outcome.gap < NOISY_GAPS[1] * outcome.size)
