"""NumPy arrays of `Real`, so that a claim is written in ordinary arithmetic and evaluated exactly."""

import inspect
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from functools import cache, reduce
from typing import Any

import numpy as np
from flint import fmpq_mat

from sparsespec.arithmetic.comparison import Comparison, conjunction, current_doubts, guard
from sparsespec.arithmetic.exact import rational
from sparsespec.arithmetic.machine_numbers import note_overflow
from sparsespec.arithmetic.real import Real, real

_COMPARISONS: dict[Any, Callable[[Any, Any], Any]] = {
    np.less_equal: operator.le,
    np.less: operator.lt,
    np.greater_equal: operator.ge,
    np.greater: operator.gt,
}

# Stand-ins for NumPy's functions, and for its ufuncs by name. `sparsespec.vocabulary.numpy_calls` fills both.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}
ELEMENTWISE: dict[str, Callable[[Real], Real]] = {}

_signature = cache(inspect.signature)


class Array(np.ndarray[Any, Any]):
    """An array of Reals. What NumPy cannot do exactly, such as `interp`, it does in floats."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        return apply_ufunc(ufunc, method, inputs, keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function in (np.zeros_like, np.empty_like) and len(arguments) == 1 and not keywords:
            return self * 0
        if (result := _stand_in(function, arguments, keywords)) is not NotImplemented:
            return result
        try:
            return _wrapped(super().__array_function__(function, types, arguments, keywords))
        except (TypeError, AttributeError):
            return function(*map(to_floats, arguments), **{key: to_floats(v) for key, v in keywords.items()})

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(tuple(map(_index, key)) if isinstance(key, tuple) else _index(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(
            tuple(map(_index, key)) if isinstance(key, tuple) else _index(key), _operand(value)[()]
        )

    def astype(self, *arguments: Any, **keywords: Any) -> Any:
        if arguments and arguments[0] is real:  # It stands in for `float`.
            return self.copy()
        return _wrapped(self.view(np.ndarray).astype(*arguments, **keywords))

    def rationals(self) -> Any:
        """The entries as an fmpq_mat; a vector gives a column."""
        entries = [real(entry).value for entry in self.ravel().tolist()]
        return fmpq_mat(len(self), math.prod(self.shape[1:]), entries)


def exactly(data: Any) -> Any:
    """A number as a Real, or an array, nested list or fmpq_mat as an Array. A float is the rational it is."""
    if isinstance(data, fmpq_mat):
        return _array([Real(entry) for entry in data.entries()], (data.nrows(), data.ncols()))
    if not isinstance(data, (np.ndarray, list, tuple)):
        return Real(rational(data)) if isinstance(data, (float, np.floating)) else real(data)
    return _each(exactly, data if isinstance(data, np.ndarray) else np.array(data, object))


def plain(value: Any) -> Any:
    """The inverse of `exactly`, for rational numbers: a Fraction, or an array of them."""
    if isinstance(value, np.ndarray):
        return np.array([plain(entry) for entry in value.ravel().tolist()], object).reshape(value.shape)
    if not real(value).is_rational:
        raise ValueError(f"{value} is not known to be rational")
    return real(value).below()


def floats(value: Any) -> Any:
    """The nearest floats, for a proposal that is verified afterwards."""
    entries = _operand(value)
    return np.array([entry.nearest_float() for entry in entries.ravel().tolist()]).reshape(entries.shape)[()]


def at_most(small: Any, large: Any) -> Comparison:
    """small ≤ large, for any kind of number, or for every entry of arrays."""
    if any(type(side) in (int, float) and not side for side in (small, large)):
        return entrywise(lambda a, b: replace(a <= b, about_sign=True), small, large)
    return entrywise(operator.le, small, large)


def equal(left: Any, right: Any) -> Comparison:
    """left = right, for any kind of number, or for every entry of arrays."""
    return entrywise(Real.equals, left, right)


def sqrt(x: Any) -> Real:
    return real(x).sqrt()


def log(x: Any) -> Real:
    return real(x).log()


def exp(x: Any) -> Real:
    return real(x).exp()


def larger(a: Any, b: Any) -> Real:
    """max(a, b), with no need to decide which of two overlapping balls it is."""
    first, second = real(a), real(b)
    if first.is_rational and second.is_rational:
        return first if first >= second else second
    if first is second or first.ball >= second.ball:
        return first
    if second.ball >= first.ball:
        return second
    return (first + second + abs(first - second)) / 2


def norm1(v: Any) -> Real:
    """The sum of the entries' magnitudes."""
    return sum(map(abs, _operand(v).ravel().tolist()), real(0))


def norm2(v: Any) -> Real:
    """The Euclidean norm of the entries. Its square is exact."""
    return sum((entry * entry for entry in _operand(v).ravel().tolist()), real(0)).sqrt()


def max_norm(v: Any) -> Real:
    """The largest magnitude of an entry; 0 if there is none."""
    return reduce(larger, map(abs, _operand(v).ravel().tolist()), real(0))


def apply_ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A NumPy ufunc on Reals: exactly if NumPy can run it on objects, else in floats."""
    operands = [_operand(value) for value in inputs]
    if method == "__call__" and not keywords:
        if ufunc is np.matmul and (product := _rational_product(*operands)) is not None:
            return product
        if ufunc.__name__ in ELEMENTWISE:
            return _each(ELEMENTWISE[ufunc.__name__], operands[0])[()]
        if ufunc in _COMPARISONS:
            pairs = np.broadcast(*operands)
            compared = [_COMPARISONS[ufunc](left, right) for left, right in pairs]
            return (
                np.array(list(map(guard, compared)), bool).reshape(pairs.shape) if pairs.ndim else compared[0]
            )
    if "out" in keywords:
        keywords = {**keywords, "out": tuple(out.view(np.ndarray) for out in keywords["out"])}
    try:
        result = _wrapped(getattr(ufunc, method)(*operands, **keywords))
    except (TypeError, AttributeError):
        return getattr(ufunc, method)(*(operand.astype(float) for operand in operands), **keywords)
    return real(result) if type(result) is int else result


Real.__array_ufunc__ = Array.__array_ufunc__


def _stand_in(function: Any, arguments: Any, keywords: Any) -> Any:
    """What the stand-in gives, or NotImplemented if there is none that takes these arguments."""
    try:
        _signature(FUNCTIONS[function]).bind(*arguments, **keywords)
    except (KeyError, TypeError):
        return NotImplemented
    return FUNCTIONS[function](*arguments, **keywords)


def _rational_product(left: Any, right: Any) -> Any:
    """left @ right in FLINT, or None if that does not apply."""
    if not (left.ndim in (1, 2) and right.ndim in (1, 2) and left.shape[-1] == len(right)):
        return None
    try:
        product = np.atleast_2d(left).view(Array).rationals() * right.view(Array).rationals()
    except TypeError:
        return None
    return exactly(product).reshape(left.shape[:-1] + right.shape[1:])[()]


def entrywise(relation: Callable[[Real, Real], Comparison], left: Any, right: Any) -> Comparison:
    if _has_a_count(left, right):
        current_doubts().counted = True
    return conjunction([relation(*pair) for pair in np.broadcast(_operand(left), _operand(right))])


def _has_a_count(*sides: Any) -> bool:
    """A Python int beside a Real or a float is taken for a constant, unless that float is whole too."""
    if any(isinstance(side, np.integer) for side in sides):
        return True
    is_int = [not isinstance(side, Real) and np.asarray(side).dtype.kind == "i" for side in sides]
    is_whole = [isinstance(side, float) and side.is_integer() and 0 < abs(side) < 2**53 for side in sides]
    return any(is_int) and all(map(operator.or_, is_int, is_whole))


def _array(entries: list[Any], shape: tuple[int, ...]) -> Array:
    return np.fromiter(entries, object, len(entries)).reshape(shape).view(Array)


def _each(convert: Callable[[Any], Real], data: Any) -> Any:
    if data.dtype == object or data.size < 64:
        return _array([convert(entry) for entry in data.ravel().tolist()], data.shape)
    # Structured designs hold few distinct values.
    distinct, places = np.unique(data, return_inverse=True)
    return _array(list(map(convert, distinct.tolist())), distinct.shape)[places.reshape(data.shape)]


def _operand(value: Any) -> Any:
    """A base-class array of Reals, so that NumPy does not call back into `Array`."""
    if isinstance(value, (np.ndarray, np.integer)) and value.dtype.kind in "iu" and value.size:
        note_overflow(value.min(), value.max())
    converted = (
        value if isinstance(value, Array) and value.dtype == object else _each(real, np.asarray(value))
    )
    return converted.view(np.ndarray)


def _wrapped(result: Any) -> Any:
    if not isinstance(result, np.ndarray):
        return result
    return _each(real, result.view(np.ndarray)) if result.dtype == object else result.view(np.ndarray)


def to_floats(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)(map(to_floats, value))
    if isinstance(value, Array):
        return value.view(np.ndarray).astype(float)
    return float(value) if isinstance(value, Real) else value


def _index(key: Any) -> Any:
    if isinstance(key, Array) and key.dtype == object:
        return key.view(np.ndarray).astype(int)
    return int(key) if isinstance(key, Real) else key
