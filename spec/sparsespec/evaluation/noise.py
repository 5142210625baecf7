"""Whether a failure is more than rounding, a solver's inaccuracy or sampling error could explain.

Nothing bounds the error of foreign code, so these are margins and not proofs. A verdict that rests on them
is labelled numerical.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sparsespec.arithmetic.comparison import Comparison, Doubts, Truth
from sparsespec.arithmetic.machine_numbers import FIRST_COARSE_SEED
from sparsespec.evaluation.margins import (
    SOLVER_MARGINS,
    TAME_SPREAD,
    Margin,
    beyond,
    has_arrays,
    is_threshold,
    of_floats,
    of_intermediates,
    of_solver,
)
from sparsespec.evaluation.own_loops import Stops
from sparsespec.evaluation.reruns import Rerun, attempt, tied, unknown, widest
from sparsespec.evaluation.sampling_error import across_seeds, is_simulation
from sparsespec.evaluation.tightening import Tightening, tightened
from sparsespec.evaluation.watching import Watch, reseeding, tracing

_CONVERGED = 1e-9  # the share by which a gap may move when a loop of the author's runs on
_PAST_TOLERANCE = 1e-5  # a tolerance on a square leaves its square root
_MOST_RERUNS = 3  # each may call functions of the author's that the one before did not

_LARGE_INT = 30_000  # its square still fits a C int
_CLIFF = 0.5  # as a share of the larger side

_JITTERS = 12
_ROUNDS_FOR_COUNTS = 4
_STEADY = 1.1  # a real gap moves by a sliver of itself under jitter; one made of rounding, by about itself

_READ_OFF = "a count or a yes-or-no was read off floats; keep the numbers exact, or compare two sides"
_JUMPS = "it jumps when the floats move in their 12th digit; keep the numbers exact up to the comparison"


def holds_firmly(rerun: Rerun) -> bool:
    reruns = _jittered(rerun)
    return bool(reruns) and all(run is None or run.holds for run in reruns)


def runs_solver(rerun: Rerun) -> bool:
    watch = Watch()
    with tracing(watch):
        outcome = attempt(rerun, None)
    return watch.solver and outcome is not None


def confirmed(
    failure: Comparison, doubts: Doubts, rerun: Rerun | None, case: Mapping[str, Any]
) -> Comparison:
    """The failure, or a tie or an unknown in its place. Without `rerun`, only the margin is applied."""
    numerical = doubts.floated or doubts.inexact
    if numerical and (failure := beyond(failure, doubts, of_floats(doubts, case))).truth is not Truth.FAILS:
        return failure
    if rerun is None:
        return failure
    watch = Watch()
    with reseeding(watch, 0), tracing(watch):
        repeated = attempt(rerun, None)
    # A generator that was never seeded shows only in that the answer changes.
    unseeded = not watch.streams and (_sides(repeated) != _sides(attempt(rerun, None)) or _passes(repeated))
    if unseeded or is_simulation(failure, watch):
        return across_seeds(failure, rerun)
    unmovable = not numerical or all(type(value) is int for value in case.values())
    if unmovable and watch.has_floats and (failure.small is None or doubts.counted):
        # The floats came from ints, which jitter cannot move. Those that come from a seed are generic.
        if watch.has_dust or not watch.streams:
            return replace(unknown(failure), rounded=True, suspicion=_READ_OFF)
        return replace(failure, rounded=True)
    if not numerical:
        return _past_own_tolerance(failure, rerun, case) if watch.may_stop_early else failure
    failure = beyond(failure, doubts, of_floats(doubts, case, with_ints=not watch.streams))
    if watch.ill_conditioned:
        return unknown(failure)
    if has_arrays(case):
        failure = beyond(failure, doubts, of_intermediates(watch.rounding))
    if watch.solver and has_arrays(case):  # Most of a solver's failures end here, which saves tightening it.
        failure = beyond(failure, doubts, of_solver(doubts, converged=True))
    if failure.truth is not Truth.FAILS:
        return failure
    if not (has_arrays(case) or watch.streams) and _is_past_a_cliff(rerun, case):
        return unknown(failure)
    failure, margin = _when_tightened(failure, doubts, rerun, watch, case)
    return _under_jitter(failure, doubts, rerun, margin, watch) if failure.truth is Truth.FAILS else failure


def _is_past_a_cliff(rerun: Rerun, case: Mapping[str, Any]) -> bool:
    """Whether the failure sets in all at once at a large int, as it does when a library's C int overflows.

    A false bound is crossed gradually, since one more in so large an int changes little.
    """

    def gap_at(name: str, value: int) -> float:
        run = attempt(rerun, None, **{name: value})
        return 0.0 if run is None or run.truth is not Truth.FAILS else run.gap / run.size if run.size else 1.0

    for name, high in case.items():
        if type(high) is int and high > _LARGE_INT and not gap_at(name, low := _LARGE_INT):
            while high - low > 1 + high // 10**12:
                middle = max(low + 1, math.isqrt(low * high))
                low, high = (low, middle) if gap_at(name, middle) else (middle, high)
            if gap_at(name, high) > _CLIFF:
                return True
    return False


def _tightened(failure: Comparison, rerun: Rerun, case: Mapping[str, Any]) -> tuple[float, Tightening]:
    """The gap with more accurate solvers, and what was done to them."""
    with tightened(case) as tightening:
        try:
            again = rerun(None)[0]
            for _ in range(_MOST_RERUNS):
                if tightening.is_due:
                    tightening.is_due, again = False, rerun(None)[0]
        except Exception:
            again, tightening = failure, Tightening(Stops(case), gave_up=tightening.own_loops.has_tolerance)
    return widest(again, failure), tightening


def _past_own_tolerance(failure: Comparison, rerun: Rerun, case: Mapping[str, Any]) -> Comparison:
    """A loop that stops at a tolerance is inexact even in exact numbers."""
    gap, tightening = _tightened(failure, rerun, case)
    if not (tightening.own_loops.has_tolerance or tightening.gave_up):
        return failure
    converged = not (tightening.gave_up or tightening.own_loops.ran_out)
    stands = converged and gap > _PAST_TOLERANCE * max(1, failure.size)
    return replace(failure if stands else tied(failure), rounded=True)


def _when_tightened(
    failure: Comparison, doubts: Doubts, rerun: Rerun, watch: Watch, case: Mapping[str, Any]
) -> tuple[Comparison, Margin]:
    """What is left of a failure once the solvers are more accurate, and the margin that it has to keep."""
    margin = of_floats(doubts, case)
    first, (second, tightening) = widest(failure, failure), _tightened(failure, rerun, case)
    if tightening.gave_up:
        return unknown(failure), margin
    # A loop that is far from converging changes little, so it must change next to nothing.
    ran_out = tightening.own_loops.ran_out and not watch.streams
    if ran_out and not math.isclose(first, second, rel_tol=_CONVERGED):
        return tied(failure), margin
    own_loop = ran_out or tightening.own_loops.has_tolerance
    # A rounded 0 is counted as nonzero in every rerun, unless the author has a threshold for it.
    if doubts.counted and watch.has_dust and not (tightening.solver or any(map(is_threshold, doubts.guards))):
        return replace(unknown(failure), suspicion=_READ_OFF), margin
    if not (watch.solver or own_loop):
        return failure, margin
    converged = (tightening.solver or tightening.integral or own_loop) and _is_steady([first, second])
    if converged and not (tightening.solver or has_arrays(case)):
        # An integral's error goes with its own size, whatever the size of an n inside it.
        margin = of_solver(Doubts(), converged=True)
    elif doubts.greatest > TAME_SPREAD * doubts.least:
        return unknown(failure), margin
    else:
        margin = of_solver(doubts, converged=converged)
    return (beyond(failure, doubts, margin) if second > margin(failure) else tied(failure)), margin


def _is_steady(gaps: list[float]) -> bool:
    return max(gaps) <= _STEADY * min(gaps)


def _under_jitter(
    failure: Comparison, doubts: Doubts, rerun: Rerun, margin: Margin, watch: Watch
) -> Comparison:
    # Rounding moves a count by a whole unit, and may well do so 12 times running.
    is_count = doubts.counted and (watch.has_dust or not watch.solver)
    first_seed = FIRST_COARSE_SEED if watch.single_precision else 1
    first, gaps = widest(failure, failure), []
    for start in range(first_seed, first_seed + _JITTERS * (_ROUNDS_FOR_COUNTS if is_count else 1), _JITTERS):
        if not (reruns := _jittered(rerun, start)):
            return unknown(failure)
        gaps += [widest(run, failure) for run in reruns]
        if not (
            _is_steady([first, *gaps]) or (watch.solver and not is_count and min(gaps) > margin(failure))
        ):
            break
    else:
        return failure
    # A gap that is either there or gone, as that of a rank is, may be real.
    jumps = all(gap == 0 or math.isclose(gap, first, rel_tol=1e-6) for gap in gaps)
    if jumps and first > SOLVER_MARGINS[0] * failure.size and first > SOLVER_MARGINS[1]:
        return replace(failure, truth=Truth.UNKNOWN, ratio=None, suspicion=_JUMPS)
    return tied(failure)


def _jittered(rerun: Rerun, first_seed: int = 1) -> list[Comparison | None]:
    """Empty if the case is so near the edge of the formula's domain that a rerun leaves it."""
    try:
        return [rerun(seed)[0] for seed in range(first_seed, first_seed + _JITTERS)]
    except Exception:
        return []


def _passes(run: Comparison | None) -> bool:
    return run is not None and run.truth is Truth.HOLDS


def _sides(run: Comparison | None) -> str:
    return "" if run is None else repr([(leaf.truth, leaf.small, leaf.large) for leaf in run.leaves])
