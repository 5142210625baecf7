"""The shrinker of arrays: ways to make any call simpler, and the order that says what simpler means."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sparsecheck.core.calls import Call, Case
from sparsecheck.core.display import number
from sparsecheck.core.signature import Signature

# A way to make a call simpler. For a sequence it is applied to each call of the same shape.
Move = Callable[[Call], Call]

# Larger arrays are only cut down or rounded as a whole: nobody reads their entries.
READABLE_ENTRIES = 64
MOST_CHUNKS = 8  # tried of each length along an axis


def _peak(values: Any) -> float:
    return float(np.abs(values).max(where=np.isfinite(values), initial=0))


def decade(values: Any) -> int:
    """The power of ten of the largest finite entry, or 0 where that is of an ordinary size."""
    peak = _peak(values)
    return 0 if peak == 0 or 0.3 <= peak < 30 else round(math.log10(peak) - 0.3)


def complexity(case: Case) -> tuple[float, ...]:
    """Fewer entries first, then fewer options and forms, scales nearer to 1, and fewer digits."""
    return (
        sum(call.size for call in case),
        sum(len(call.values) + sum(map(len, call.forms.values())) + call.reuse for call in case),
        sum(abs(decade(call[name])) for call in case for name in list(call.arrays)[:2]),
        sum(_digits(np.ravel(value).astype(np.float64)) for call in case for value in call.values.values()),
    )


def _digits(values: Any) -> float:
    values = values[~np.isinf(values)]  # an infinite bound is as plain as a zero
    if values.size > READABLE_ENTRIES:
        return 17.0 * np.count_nonzero(values != np.round(values))
    return sum(len(number(abs(v))) + 0.2 * (abs(v) != 1) + 0.1 * (v < 0) for v in values if v)


def plainer(signature: Signature, call: Call) -> Iterator[Move]:
    """Without an option, or a trait of an array's form."""
    yield lambda call: replace(call, forms={})
    yield from (partial(_without_option, name) for name in signature.keywords if name in call.values)
    for name, form in call.forms.items():
        for traits in (form, *({trait} for trait in sorted(form))):
            yield partial(_without_traits, name, frozenset(traits))
    yield lambda call: replace(call, reuse=False)


def _without_option(name: str, call: Call) -> Call:
    return call.changed(**{name: None})


def _without_traits(name: str, traits: frozenset[str], call: Call) -> Call:
    forms = {**call.forms, name: call.form(name) - traits}
    return replace(call, forms={name: form for name, form in forms.items() if form})


def smaller(signature: Signature, call: Call) -> Iterator[Move]:
    """Without a run of slices along one axis: halves first, then ever shorter runs."""
    lengths = dict(signature.sizes(call.values))
    for level in range(1, max(lengths.values(), default=1).bit_length() + 1):
        for axis, length in lengths.items():
            if length > 2 ** (level - 1):
                chunk = math.ceil(length / 2**level)
                starts = range(0, length, chunk)
                for start in starts[:: math.ceil(len(starts) / MOST_CHUNKS) if length > 24 else 1][::-1]:
                    yield partial(_without_slices, signature, axis, slice(start, start + chunk))


def halves(signature: Signature, call: Call) -> Iterator[Call]:
    """The call with either half of its longest axis."""
    axis, length = max(signature.sizes(call.values), key=lambda item: item[1])
    for dropped in (slice(length // 2, None), slice(length // 2)):
        yield _without_slices(signature, axis, dropped, call)


def _without_slices(signature: Signature, axis: str, dropped: slice, call: Call) -> Call:
    arrays = dict(call.arrays)
    for name, array in call.arrays.items():
        for place, its_axis in enumerate(signature.by_name[name].axes[: array.ndim]):
            if its_axis == axis:
                arrays[name] = np.delete(arrays[name], dropped, place)
    return call.changed(**arrays)


def rounder(signature: Signature, call: Call) -> Iterator[Move]:
    """With a whole argument in small whole numbers, or in few digits."""
    for name, value in call.values.items():
        if signature.by_name[name].type == "real" and np.ndim(value):
            yield from (partial(_on_a_grid, name, steps) for steps in (1, 2, 3, 5, 9, 25))
        if signature.by_name[name].type == "real" and np.size(value) <= READABLE_ENTRIES:
            yield from (partial(_to_digits, name, digits) for digits in (1, 2, 3, 5, 8))


def _on_a_grid(name: str, steps: int, call: Call) -> Call:
    """Whole numbers up to `steps`, times the array's own power of ten."""
    if name not in call.values or not _peak(call[name]):
        return call
    whole, power = np.round(call[name] / _peak(call[name]) * steps) + 0.0, decade(call[name])
    return call.changed(**{name: whole * 10.0**power if power >= 0 else whole / 10.0**-power})


def _to_digits(name: str, digits: int, call: Call) -> Call:
    if name not in call.values:
        return call
    rounded = np.array([float(f"{value:.{digits}g}") for value in np.ravel(call[name])])
    return call.changed(
        **{name: rounded.reshape(call[name].shape) if name in call.arrays else rounded.item()}
    )


def tidier(signature: Signature, call: Call) -> Iterator[Move]:
    """With one entry replaced by a simpler number. A symmetric matrix on one axis stays symmetric."""
    for name, array in call.arrays.items():
        argument = signature.by_name[name]
        mirrored = len(set(argument.axes)) < len(argument.axes)
        for place in np.ndindex(array.shape) if array.size <= READABLE_ENTRIES else ():
            value, unit = array[place], float(f"1e{decade(array)}")
            shorter = (float(f"{value:.{digits}g}") for digits in (1, 2, 4))
            options = (*map(float, argument.special), 0.0, unit, math.copysign(unit, value), np.round(value))
            for simpler in dict.fromkeys((*options, *shorter)):
                if simpler != value:
                    yield partial(_with_entry, name, {place, place[::-1] if mirrored else place}, simpler)


def _with_entry(name: str, places: set[tuple[int, ...]], value: float, call: Call) -> Call:
    if name not in call.values:
        return call
    array = call[name].copy()
    for place in places:
        array[place] = value
    return call.changed(**{name: array})
