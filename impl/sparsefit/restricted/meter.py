"""The limits on one computation: seconds on the clock, units of work, or both."""

import math
import time

# A unit of work is about a nanosecond: one multiply-add that waits on memory.
UNITS_PER_SECOND = 1e9
# What one small call into NumPy or LAPACK costs, whatever its size.
CALL = 5e3
# Products of dense matrices run this many times faster than their count of multiply-adds.
BLOCKED_SPEEDUP = 16


class Meter:
    """Counts work done. Without `seconds` the clock has no say, so every decision is repeatable."""

    def __init__(self, seconds: float | None, work: float | None) -> None:
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._work = math.inf if work is None else work

    def charge(self, units: float) -> None:
        self._work -= units

    @property
    def remaining(self) -> float:
        return min(self._work, (self._deadline - time.monotonic()) * UNITS_PER_SECOND)

    @property
    def exhausted(self) -> bool:
        return self.remaining <= 0

    def reserve(self, units: float) -> bool:
        """Charge for a step that is useless unless finished, if it leaves something for later steps."""
        if units > 0.75 * self.remaining:
            return False
        self.charge(units)
        return True
