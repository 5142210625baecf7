"""Where floats and NumPy's integers enter or leave the exact arithmetic. Each crossing leaves a doubt."""

import math
from fractions import Fraction
from random import Random
from typing import Any

from flint import arb, fmpq

from sparsespec.arithmetic.comparison import current_doubts
from sparsespec.arithmetic.exact import rational

# A float that enters a formula was rounded on its way there. This relative radius covers thousands of
# operations without cancellation; `sparsespec.evaluation.noise` deals with cancellation.
FLOAT_RADIUS = 2.0**-40

# Jitter with this seed or a later one is so wide that single precision feels it.
FIRST_COARSE_SEED = 1000
_COARSE_RADIUS = 2.0**-17

# A float such as 0.1 or 1/14 is read as the fraction that was meant, if its two terms multiply to less.
_SIMPLE = 2**24

# A NumPy integer that has overflowed is almost always larger than this.
_WRAPPED = 2**56


def from_float(number: float) -> Any:
    """The simple fraction that a float stands for, as an fmpq, or else a ball around it."""
    doubts = current_doubts()
    doubts.met_float = True
    if not math.isfinite(number):
        return arb(number)
    simple = Fraction(number).limit_denominator(_SIMPLE)
    if float(simple) == number and abs(simple.numerator) * simple.denominator <= _SIMPLE:
        return rational(simple)
    doubts.inexact = True
    if doubts.jitter is None:
        return arb(number, max(abs(number) * FLOAT_RADIUS, math.ulp(0.0)))
    return rational(number) * rational(_jitter(abs(number), -doubts.jitter))


def to_float(value: Any, nearest: float) -> float:
    """The float that a claim's code is given for an fmpq or an arb."""
    doubts = current_doubts()
    doubts.floated = True
    doubts.greatest = max(doubts.greatest, abs(nearest))
    # A tiny number that came from floats, as a solver's 1e-20 for 0 does, says nothing of the data's spread.
    if nearest and (type(value) is fmpq or not doubts.inexact):
        doubts.least = min(doubts.least, abs(nearest))
    if not doubts.jitter:
        return nearest
    # Two long fractions may round to one float, and their difference must then be seen to be noise.
    return nearest * _jitter(hash(abs(value)) if type(value) is fmpq else abs(nearest), doubts.jitter)


def note_overflow(*integers: Any) -> None:
    """Cast doubt on the evaluation if one of these NumPy integers may have overflowed."""
    current_doubts().wrapped |= any(abs(int(each)) > _WRAPPED for each in integers)


def _jitter(magnitude: Any, seed: int) -> float:
    """A factor near 1. It depends on the magnitude alone, so that ties and symmetries survive it."""
    radius = FLOAT_RADIUS if abs(seed) < FIRST_COARSE_SEED else _COARSE_RADIUS
    return 1 + Random(f"{seed} {magnitude}").uniform(-radius, radius) if seed else 1.0
