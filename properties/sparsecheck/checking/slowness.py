"""Tell a solver that is slow on a large call from one that hangs on it."""

from sparsecheck.checking.bench import Bench
from sparsecheck.core.calls import Call
from sparsecheck.core.simplifying import halves
from sparsecheck.problems.features import LARGE

# An honest cost grows at most by this factor when an axis doubles, as the fifth power does.
STEEPEST_GROWTH = 32


def is_merely_slow(bench: Bench, call: Call, waited: float) -> bool:
    """Whether the call's size explains why it had no answer after `waited` seconds.

    The call is halved until it is answered. A hang vanishes at once, whereas a slow solver still takes long.
    A limit that the user chose is held to, whatever the reason.
    """
    while max(call.shape) > 2 * LARGE and not bench.target.timeout:
        half = next(filter(bench.scope.problem.poses, halves(bench.scope.problem.signature, call)), None)
        if half is None:
            return False
        reply = bench.call(half, bench.brief_timeout())
        if reply.fault != "timeout":
            return reply.fault is None and STEEPEST_GROWTH * reply.seconds >= waited
        call, waited = half, reply.seconds
    return False
