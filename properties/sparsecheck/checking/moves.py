"""Ways to make any call simpler, and the order that says what simpler means."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sparsecheck.checking.display import number
from sparsecheck.checking.kinds.kind import Kind, Move
from sparsecheck.families.calls import KEYWORDS, Call, Case
from sparsespec.problem import Floats

# Larger arrays are only cut down or rounded as a whole: nobody reads their entries.
READABLE_ENTRIES = 64
MOST_CHUNKS = 8  # tried of each length along an axis


def decade(values: Any) -> int:
    """The power of ten of the largest entry, or 0 where that is of an ordinary size."""
    peak = float(np.abs(values).max())
    return 0 if peak == 0 or 0.3 <= peak < 30 else round(math.log10(peak) - 0.3)


def complexity(case: Case) -> tuple[float, ...]:
    """Fewer entries first, then fewer options and forms, scales nearer to 1, and fewer digits."""
    arrays = [array for call in case for array in call.arrays.values()]
    return (
        sum(array.size for array in arrays),
        sum(len(call.values) + sum(map(len, call.forms.values())) + call.reuse for call in case),
        sum(abs(decade(call[name])) for call in case for name in list(call.arrays)[:2]),
        sum(_digits(np.ravel(value).astype(np.float64)) for call in case for value in call.values.values()),
    )


def _digits(values: Floats) -> float:
    if values.size > READABLE_ENTRIES:
        return 17.0 * np.count_nonzero(values != np.round(values))
    return sum(len(number(abs(v))) + 0.2 * (abs(v) != 1) + 0.1 * (v < 0) for v in values if v)


def plainer(kind: Kind, call: Call) -> Iterator[Move]:
    """Without an option, or a trait of an array's form."""
    yield lambda call: replace(call, forms={})
    for name in KEYWORDS:
        if name in call.values:
            yield partial(_without_option, name)
    for name, form in call.forms.items():
        for traits in (form, *({trait} for trait in sorted(form))):
            yield partial(_without_traits, name, frozenset(traits))
    yield lambda call: replace(call, reuse=False)


def _without_option(name: str, call: Call) -> Call:
    return call.changed(**{name: None})


def _without_traits(name: str, traits: frozenset[str], call: Call) -> Call:
    forms = {**call.forms, name: call.form(name) - traits}
    return replace(call, forms={name: form for name, form in forms.items() if form})


def smaller(kind: Kind, call: Call) -> Iterator[Move]:
    """Without a run of slices along one axis: halves first, then ever shorter runs."""
    lengths = {
        axis: length
        for name, array in call.arrays.items()
        for axis, length in zip(kind.axes[name], array.shape, strict=False)
    }
    for level in range(1, max(lengths.values(), default=1).bit_length() + 1):
        for axis, length in lengths.items():
            if length > 2 ** (level - 1):
                chunk = math.ceil(length / 2**level)
                starts = range(0, length, chunk)
                for start in starts[:: math.ceil(len(starts) / MOST_CHUNKS) if length > 24 else 1][::-1]:
                    yield partial(_without_slices, kind, axis, slice(start, start + chunk))


def _without_slices(kind: Kind, axis: str, dropped: slice, call: Call) -> Call:
    return call.changed(
        **{
            name: np.delete(array, dropped, kind.axes[name].index(axis))
            for name, array in call.arrays.items()
            if axis in kind.axes[name][: array.ndim]
        }
    )


def rounder(kind: Kind, call: Call) -> Iterator[Move]:
    """With a whole argument in small whole numbers, or in few digits."""
    for name, value in call.values.items():
        if isinstance(value, bool):
            continue
        if np.ndim(value):
            yield from (partial(_on_a_grid, name, steps) for steps in (1, 2, 3, 5, 9, 25))
        if np.size(value) <= READABLE_ENTRIES:
            yield from (partial(_to_digits, name, digits) for digits in (1, 2, 3, 5, 8))


def _on_a_grid(name: str, steps: int, call: Call) -> Call:
    """Whole numbers up to `steps`, times the array's own power of ten."""
    if name not in call.values or not call[name].any():
        return call
    whole, power = np.round(call[name] / np.abs(call[name]).max() * steps) + 0.0, decade(call[name])
    return call.changed(**{name: whole * 10.0**power if power >= 0 else whole / 10.0**-power})


def _to_digits(name: str, digits: int, call: Call) -> Call:
    if name not in call.values:
        return call
    rounded = np.array([float(f"{value:.{digits}g}") for value in np.ravel(call[name])])
    return call.changed(
        **{name: rounded.reshape(call[name].shape) if name in call.arrays else rounded.item()}
    )


def tidier(kind: Kind, call: Call) -> Iterator[Move]:
    """With one entry replaced by a simpler number."""
    for name, array in call.arrays.items():
        for place in np.ndindex(array.shape) if array.size <= READABLE_ENTRIES else ():
            value, unit = array[place], float(f"1e{decade(array)}")
            shorter = (float(f"{value:.{digits}g}") for digits in (1, 2, 4))
            for simpler in dict.fromkeys((0.0, unit, math.copysign(unit, value), np.round(value), *shorter)):
                if simpler != value:
                    yield partial(_with_entry, name, place, simpler)


def _with_entry(name: str, place: tuple[int, ...], value: float, call: Call) -> Call:
    if name not in call.values:
        return call
    array = call[name].copy()
    array[place] = value
    return call.changed(**{name: array})
