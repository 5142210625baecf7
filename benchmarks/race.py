"""Find the peer that reaches the gap soonest, and its loosest setting that does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measure import best_time
from benchmarks.peers import TOLERANCES, Peer
from benchmarks.problems import GAP, confirm, plain_gap
from sparsespec.problem import Floats


class Winner(NamedTuple):
    """A peer's time for one call."""

    seconds: float
    name: str


NOBODY = Winner(math.inf, "none")


@dataclass
class _Climb:
    """A peer's progress: the last rung that missed the gap, its time, and the first known to reach it."""

    peer: Peer
    missed: int = -1
    at_least: float = 0.0
    stride: int = 1
    reached: int | None = None
    seconds: float = math.inf
    coefs: Floats | None = None

    def next_rung(self) -> int | None:
        top = len(self.peer.ladder) if self.reached is None else self.reached
        if self.missed + 1 == top:
            return None
        return min(self.missed + self.stride, top - 1) if self.reached is None else (self.missed + top) // 2


def fastest(peers: Sequence[Peer], X: Any, y: Floats, taus: Floats, to_beat: Winner = NOBODY) -> Winner:
    """The quickest to reach the gap, among `peers` and an earlier winner.

    The peer that has cost least so far always goes next, and one that is already slower than a finished
    peer goes no further. So the slow ones, which can need minutes, are never run to the end.
    """
    climbs = [_Climb(peer) for peer in peers if peer.suits(X, taus)]

    def in_reach(seconds: float) -> bool:  # With a margin, since one run is a noisy estimate.
        return seconds < 1.2 * min([to_beat.seconds, *(climb.seconds for climb in climbs)]) + 0.002

    while contenders := [c for c in climbs if c.next_rung() is not None and in_reach(c.at_least)]:
        _try_next(min(contenders, key=lambda climb: climb.at_least), X, y, taus)
    finishers = [Winner(_final_time(c, X, y, taus), c.peer.name) for c in climbs if in_reach(c.seconds)]
    return min([to_beat, *finishers])


def _try_next(climb: _Climb, X: Any, y: Floats, taus: Floats) -> None:
    rung = climb.next_rung()
    assert rung is not None
    seconds, coefs = climb.peer.run(X, y, taus, climb.peer.ladder[rung], 1)
    # From the hardest penalty up, so that a miss is usually seen at once.
    gaps = (plain_gap(X, y, tau, coef) for tau, coef in zip(taus[::-1], coefs[::-1], strict=True))
    miss = next((gap for gap in gaps if not gap <= GAP), None)
    if miss is None:
        climb.reached, climb.seconds, climb.coefs = rung, seconds, coefs
        return
    climb.missed, climb.at_least = rung, seconds
    if len(climb.peer.ladder) == len(TOLERANCES):  # Two rungs gain a digit: go about half of the way.
        climb.stride = int(np.clip(np.nan_to_num(np.log10(miss / GAP)) + 1, 1, 4))


def _final_time(climb: _Climb, X: Any, y: Floats, taus: Floats) -> float:
    assert climb.reached is not None and climb.coefs is not None
    confirm(climb.peer.name, X, y, taus[-1], climb.coefs[-1])
    setting = climb.peer.ladder[climb.reached]
    return best_time(lambda repeats: climb.peer.run(X, y, taus, setting, repeats)[0], climb.seconds)
