"""Real numbers for stating claims: exact where that is possible, and enclosed in a ball where not."""

import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any, ClassVar, TypeVar

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from sparsespec.arithmetic.comparison import Comparison, Truth, current_doubts, order_of_balls
from sparsespec.arithmetic.exact import fraction
from sparsespec.arithmetic.machine_numbers import from_float, note_overflow, to_float

Outcome = TypeVar("Outcome")

PRECISION = 256


def working_precision() -> Any:
    """A context with at least PRECISION bits. An enclosing one may ask for more."""
    return ctx.workprec(max(PRECISION, ctx.prec))


class Real:
    """A rational, the signed square root of a rational, or a ball. Mixes with ints, floats and Fractions.

    `a <= b` gives a `Comparison`, which is usable as a bool and also keeps both sides.
    """

    __slots__ = ("_square", "value")

    value: Any  # fmpq or arb
    _square: Any  # value × |value| as an fmpq, if the value is an irrational root; else None

    def __init__(self, value: Any, square: Any = None) -> None:
        """For an fmpq or an arb. `real` takes any number."""
        self.value = value
        self._square = square

    @property
    def is_rational(self) -> bool:
        return type(self.value) is fmpq

    @property
    def is_finite(self) -> bool:
        return self.is_rational or bool(self.value.is_finite())

    @property
    def ball(self) -> Any:
        with working_precision():
            return arb(self.value)

    def below(self, bits: int = 30) -> Fraction:
        """The number itself if it is rational, else a fraction of this many bits that is smaller."""
        if self.is_rational:
            return fraction(self.value)
        with ctx.workprec(bits):
            return Real(self.value.lower().fmpq()).below()

    def above(self, bits: int = 30) -> Fraction:
        """The number itself if it is rational, else a fraction of this many bits that is larger."""
        return -(-self).below(bits)

    def sqrt(self) -> "Real":
        if (self < 0).truth is Truth.HOLDS:
            raise ValueError(f"square root of the negative number {self}")
        if self.is_rational:
            return _root(self.value)
        return _on_balls(lambda x: x.nonnegative_part().sqrt(), self)

    def log(self) -> "Real":
        if (self <= 0).truth is Truth.HOLDS:
            raise ValueError(f"logarithm of {self}, which is not positive")
        return _on_balls(arb.log, self)

    def exp(self) -> "Real":
        return _on_balls(arb.exp, self)

    def conjugate(self) -> "Real":
        return self

    def _signed_square(self) -> Any:
        return self.value * abs(self.value) if self.is_rational else self._square

    def __add__(self, other: Any) -> "Real":
        if type(other) is not Real:
            return _mixed(Real.__add__, self, other)
        if type(self.value) is fmpq and type(other.value) is fmpq:
            return Real(self.value + other.value)
        mine, theirs = self._signed_square(), other._signed_square()
        if mine == 0 or theirs == 0:
            return other if mine == 0 else self
        if mine is not None and theirs is not None and (quotient := _root(mine / theirs)).is_rational:
            return other * (quotient + 1)
        return _on_balls(operator.add, self, other)

    def __mul__(self, other: Any) -> "Real":
        if type(other) is not Real:
            return _mixed(Real.__mul__, self, other)
        if type(self.value) is fmpq and type(other.value) is fmpq:
            return Real(self.value * other.value)
        mine, theirs = self._signed_square(), other._signed_square()
        if mine is not None and theirs is not None:
            return _root(mine * theirs)
        if mine == 1 or theirs == 1:
            return other if mine == 1 else self
        return _on_balls(operator.mul, self, other)

    def __neg__(self) -> "Real":
        if self.is_rational:
            return Real(-self.value)
        return Real(self.value.neg(exact=True), None if self._square is None else -self._square)

    def __abs__(self) -> "Real":
        if self.is_rational:
            return Real(abs(self.value))
        if self.value >= 0:
            return self
        return _on_balls(abs, self) if self._square is None else _root(abs(self._square))

    def _reciprocal(self) -> "Real":
        if self.is_rational:
            return Real(1 / self.value)
        return _on_balls(lambda x: 1 / x, self) if self._square is None else _root(1 / self._square)

    def __pow__(self, other: Any) -> "Real":
        if type(other) is not Real:
            return _mixed(Real.__pow__, self, other)
        if other.is_rational and other.value.q <= 2 and abs(other.value) <= PRECISION:
            base, power = (self if other.value.q == 1 else self.sqrt()), int(other.value.p)
            if base.is_rational:
                return Real(base.value**power)
            product = math.prod([base] * abs(power), start=Real(fmpq(1)))
            return product if power > 0 else product._reciprocal()
        return _on_balls(operator.pow, self, other)

    def __pos__(self) -> "Real":
        return self

    def __sub__(self, other: Any) -> "Real":
        return _mixed(lambda a, b: real(0) if _same(a, b) else a + -b, self, other)

    def __truediv__(self, other: Any) -> "Real":
        return _mixed(_quotient, self, other)

    def __floordiv__(self, other: Any) -> "Real":
        return _mixed(lambda a, b: real(math.floor(a / b)), self, other)

    def __mod__(self, other: Any) -> "Real":
        return _mixed(lambda a, b: a - b * (a // b), self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: Any) -> "Real":
        return _mixed(lambda a, b: b - a, self, other)

    def __rtruediv__(self, other: Any) -> "Real":
        return _mixed(lambda a, b: b / a, self, other)

    def __rfloordiv__(self, other: Any) -> "Real":
        return real(other) // self

    def __rpow__(self, other: Any) -> "Real":
        return real(other) ** self

    def __le__(self, other: Any) -> Comparison:
        return _signed(_mixed(_ordered, self, other), other)

    def __lt__(self, other: Any) -> Comparison:
        return _mixed(lambda a, b: _ordered(a, b, strict=True), self, other)

    def __ge__(self, other: Any) -> Comparison:
        return _signed(_mixed(lambda a, b: _ordered(b, a), self, other), other)

    def __gt__(self, other: Any) -> Comparison:
        return _mixed(lambda a, b: _ordered(b, a, strict=True), self, other)

    def __eq__(self, other: object) -> bool:
        return _mixed(lambda a, b: bool(a.equals(b)), self, other)

    def equals(self, other: "Real") -> Comparison:
        if self.is_rational and other.is_rational:
            truth = Truth.HOLDS if self.value == other.value else Truth.FAILS
        else:
            truth = min(_compare(self, other).truth, _compare(other, self).truth)
        return Comparison(truth, self.nearest_float(), other.nearest_float(), residual=self - other)

    def __hash__(self) -> int:
        return hash(self.below())

    def __bool__(self) -> bool:
        return bool(self.value) if self.is_rational else self != 0

    def nearest_float(self) -> float:
        """For display, and for proposals that are verified afterwards."""
        try:
            return float(self.value)
        except OverflowError:
            return math.inf if self.value > 0 else -math.inf

    def __float__(self) -> float:
        return to_float(self.value, self.nearest_float())

    def __floor__(self) -> int:
        nearest = round(self.below(PRECISION))
        return nearest if self >= nearest else nearest - 1

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __round__(self, digits: int | None = None) -> Any:
        rounded = round(self.below(PRECISION), digits)
        return rounded if digits is None else real(rounded)

    def __index__(self) -> int:
        """A whole number can count and index, as in `range(k)`."""
        if not (self.is_rational and self.value.q == 1):
            raise TypeError(f"{self} is not a whole number")
        return int(self.value.p)

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    # A ufunc may broadcast a Real into an array, so the `array` module sets this.
    __array_ufunc__: ClassVar[Callable[..., Any]]

    def __format__(self, spec: str) -> str:
        return format(self.nearest_float(), spec) if spec else repr(self)

    def __repr__(self) -> str:
        return str(self.value) if self.is_rational else f"{self.nearest_float():.10g}"


def real(number: Any) -> Real:
    """Any number as a Real. A float is read as the simple fraction that it stands for, or else as rounded."""
    if type(number) is Real:
        return number
    if isinstance(number, (fmpq, arb)):
        return Real(number)
    if isinstance(number, (numbers.Integral, fmpz, np.bool_)):
        if isinstance(number, np.integer):
            note_overflow(number)
        return Real(fmpq(int(number)))
    if isinstance(number, Fraction):
        return Real(fmpq(number.numerator, number.denominator))
    if not isinstance(number, (float, np.floating)):
        raise TypeError(f"expected a real number, not {type(number).__name__}")
    return Real(from_float(float(number)))


def _same(first: Real, second: Real) -> bool:
    """One object stands for one number, however wide its ball is."""
    return first is second and first.is_finite


def _quotient(top: Real, bottom: Real) -> Real:
    return real(1) if _same(top, bottom) and top.value != 0 else top * bottom._reciprocal()


def _signed(outcome: Comparison, other: Any) -> Comparison:
    return replace(outcome, about_sign=True) if type(other) in (int, float) and not other else outcome


def _mixed(operation: Callable[[Real, Real], Outcome], mine: Real, other: object) -> Outcome:
    """`operation` with another kind of number."""
    try:
        theirs = real(other)
    except TypeError:
        return NotImplemented  # type: ignore[no-any-return]
    return operation(mine, theirs)


def _root(signed_square: Any) -> Real:
    sign, size = (-1 if signed_square < 0 else 1), abs(signed_square)
    if size.p.is_square() and size.q.is_square():
        return Real(fmpq(sign * size.p.isqrt(), size.q.isqrt()))
    with working_precision():
        return Real(sign * arb(size).sqrt(), signed_square)


def _on_balls(function: Callable[..., Any], *arguments: Real) -> Real:
    with working_precision():
        result = function(*(arb(argument.value) for argument in arguments))
    return Real(fmpq(0) if result.is_zero() else result)


def _ordered(small: Real, large: Real, *, strict: bool = False) -> Comparison:
    """Two floats that overflowed are in no known order, although one may say that something equals ∞."""
    outcome = _compare(small, large, strict=strict)
    if small.is_finite or large.is_finite or outcome.small != outcome.large or not current_doubts().met_float:
        return outcome
    current_doubts().inexact = True
    return replace(outcome, truth=Truth.UNKNOWN, ratio=None)


def _compare(small: Real, large: Real, *, strict: bool = False) -> Comparison:
    order = operator.lt if strict else operator.le
    if small.is_rational and large.is_rational:
        sides = small.value, large.value
    elif _same(small, large):
        sides = 0, 0
    else:
        sides = small._signed_square(), large._signed_square()
    if sides[0] is not None and sides[1] is not None:
        truth = Truth.HOLDS if order(*sides) else Truth.FAILS
    else:
        truth = order_of_balls(small.ball, large.ball, strict)
    ratio = _ratio(small, large)
    if ratio is not None and truth >= Truth.TIED:
        ratio = min(ratio, 1.0)
    return Comparison(truth, small.nearest_float(), large.nearest_float(), ratio, strict=strict)


def _ratio(small: Real, large: Real) -> float | None:
    if large.value > 0:
        ratio = Real(small.value / large.value).nearest_float()
    elif small.value < 0 and large.value < 0:
        ratio = Real(large.value / small.value).nearest_float()
    else:
        return math.inf if small.value > large.value else None
    return None if math.isnan(ratio) else ratio
