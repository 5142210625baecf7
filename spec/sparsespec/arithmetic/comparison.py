"""What it means for an inequality to hold, when its sides may be known only to within a ball."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np

_NARROW = 1e-7

# Overlapping balls count as equal only if they are this narrow: relative to the sides, or against an exact 0.
_TIE_RADIUS = 2.0**-24
_ZERO_TIE_RADIUS = 2.0**-128


class Truth(IntEnum):
    """Ordered so that the truth of a conjunction is the minimum. Only the two ends are proved."""

    FAILS = 0
    UNKNOWN = 1  # the balls overlap and are too wide to say more
    TIED = 2  # the two sides agree to the precision at which they are known
    HOLDS = 3


@dataclass
class Doubts:
    """What happened during one evaluation that keeps it from being a proof."""

    guessed: bool = False  # a comparison that was not proved was used as a plain bool
    floated: bool = False  # an exact number was turned into a float
    met_float: bool = False  # a float entered the exact arithmetic, if only 0.5
    inexact: bool = False  # that float stood for no simple fraction
    wrapped: bool = False  # a NumPy integer was so large that it may have overflowed
    simulated: bool = False  # a statistical test had a part
    counted: bool = False  # a side of a comparison was a count or an index
    least: float = 1.0  # the extremes of 1 and of the nonzero magnitudes that were turned into floats
    greatest: float = 1.0
    branches: list["Comparison"] = field(default_factory=list)  # each comparison used as a plain bool
    guards: list["Comparison"] = field(default_factory=list)  # those that an `if` or a mask used
    # How a repeated evaluation differs from the first.
    jitter: int | None = None  # floats are taken at face value, and moved a little unless this is 0
    flipped: int | None = None  # the guard with this index gives the opposite answer

    def inherit(self, other: "Doubts") -> None:
        """Take on the doubts about a definition that is being used."""
        for name in ("guessed", "floated", "met_float", "inexact", "wrapped", "simulated"):
            setattr(self, name, getattr(self, name) or getattr(other, name))
        self.least, self.greatest = min(self.least, other.least), max(self.greatest, other.greatest)


_DOUBTS: ContextVar[Doubts | None] = ContextVar("doubts", default=None)


def current_doubts() -> Doubts:
    return _DOUBTS.get() or Doubts()


@contextmanager
def recording(doubts: Doubts) -> Iterator[Doubts]:
    token = _DOUBTS.set(doubts)
    try:
        yield doubts
    finally:
        _DOUBTS.reset(token)


@dataclass(frozen=True, eq=False)
class Comparison:
    """A decided statement. An inequality also has its sides, rounded for display, and their ratio.

    The ratio is the small side over the large one, so above 1 means false. It is None for 0 ≤ 0 and the like.
    """

    truth: Truth
    small: float | None = None
    large: float | None = None
    ratio: float | None = None
    rounded: bool = False  # floats had a part in it
    simulated: bool = False  # so had random numbers
    strict: bool = False
    about_sign: bool = False  # one side is a literal 0, so 0 ≤ 0 says something
    suspicion: str = ""  # why a wide failure was not confirmed
    scale: float = 1.0  # the largest number that became a float on the way
    # What it was made of: an equality's exact difference, a conjunction's parts, and the comparisons that the
    # condition used as plain bools on its way.
    residual: Any = field(default=None, repr=False)
    parts: tuple["Comparison", ...] = field(default=(), repr=False)
    branches: tuple["Comparison", ...] = field(default=(), repr=False)

    @property
    def leaves(self) -> tuple["Comparison", ...]:
        return self.parts or (self,)

    @property
    def gap(self) -> float:
        """The distance between the sides; 0 if they are not known."""
        return 0.0 if self.small is None or self.large is None else abs(self.small - self.large)

    @property
    def size(self) -> float:
        """The larger magnitude of the two sides."""
        return max(abs(self.small or 0.0), abs(self.large or 0.0))

    @property
    def holds(self) -> bool:
        """Proved, or an equality to working precision."""
        return self.truth >= Truth.TIED

    @property
    def is_narrow(self) -> bool:
        """Whether the sides are so close that an error of rounding in the data could account for the gap."""
        return self.small is not None and math.isclose(self.small, self.large or 0.0, rel_tol=_NARROW)

    def __eq__(self, other: object) -> bool:
        """Inside a claim it equals what a bool would, so `(a <= b) == (c <= d)` says "if and only if"."""
        if _DOUBTS.get() is not None:
            return bool(self) == (bool(other) if isinstance(other, Comparison) else other)
        return isinstance(other, Comparison) and self._outline == other._outline

    def __hash__(self) -> int:
        return hash(self._outline if _DOUBTS.get() is None else bool(self))

    @property
    def _outline(self) -> tuple[Any, ...]:
        return self.truth, self.small, self.large, self.ratio, self.rounded, self.simulated

    def __bool__(self) -> bool:
        if doubts := _DOUBTS.get():
            doubts.guessed |= self.truth in (Truth.UNKNOWN, Truth.TIED)
            doubts.branches.append(self)
        return self.holds


def _as_a_bool(operation: Callable[..., Any], *, reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        values = list(map(guarded, operands))
        return operation(*(values[::-1] if reflected else values))

    return method


# An author may count comparisons, multiply by one or combine them, as with any bool.
for _name in ("add", "sub", "mul", "truediv", "and", "or", "xor"):
    setattr(Comparison, f"__{_name}__", _as_a_bool(getattr(operator, f"__{_name}__")))
    setattr(Comparison, f"__r{_name}__", _as_a_bool(getattr(operator, f"__{_name}__"), reflected=True))
for _name in ("lt", "le", "gt", "ge", "neg"):
    setattr(Comparison, f"__{_name}__", _as_a_bool(getattr(operator, _name)))
_CONVERSIONS: dict[str, Callable[..., Any]] = {
    "invert": operator.not_,
    "int": int,
    "index": int,
    "float": float,
}
for _name, _conversion in _CONVERSIONS.items():
    setattr(Comparison, f"__{_name}__", _as_a_bool(_conversion))


def is_truth(value: Any) -> bool:
    return isinstance(value, (bool, np.bool_, Comparison))


def guard(comparison: Comparison) -> bool:
    """The comparison as a bool that decides whether, or to which entries, a statement applies."""
    doubts = current_doubts()
    doubts.guards.append(comparison)
    return bool(comparison) != (doubts.flipped == len(doubts.guards) - 1)


def guarded(value: Any) -> Any:
    """A comparison as its `guard`, and anything else as it is."""
    return guard(value) if isinstance(value, Comparison) else value


def conjunction(parts: list[Comparison]) -> Comparison:
    """All of `parts`, with the sides of the one that comes nearest to failing."""
    if not parts:
        return Comparison(Truth.HOLDS)
    truth = min(part.truth for part in parts)
    nearest = max(
        parts,
        key=lambda part: (part.truth is Truth.FAILS, part.ratio is not None, part.ratio or 0.0),
    )
    return replace(nearest, truth=truth, parts=tuple(leaf for part in parts for leaf in part.leaves))


def order_of_balls(small: Any, large: Any, strict: bool) -> Truth:
    if small < large if strict else small <= large:
        return Truth.HOLDS
    if small >= large if strict else small > large:
        return Truth.FAILS
    # A tie is no evidence for a strict inequality.
    if strict or not (small.is_finite() and large.is_finite()):
        return Truth.UNKNOWN
    against_zero = small.is_zero() or large.is_zero()
    allowed = _ZERO_TIE_RADIUS if against_zero else _TIE_RADIUS * abs(large.mid())
    return Truth.TIED if small.rad() + large.rad() < allowed else Truth.UNKNOWN
