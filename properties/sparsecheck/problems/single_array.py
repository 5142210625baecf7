"""What the kinds whose data is one array have in common: its forms, and sequences of calls."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from sparsecheck.core.calls import Call, Case
from sparsecheck.core.forms import holds_exactly
from sparsecheck.problems.dice import Dice
from sparsecheck.problems.family import Family, Feature
from sparsecheck.problems.features import FAR_FROM_ONE

Draw = Callable[[Dice], Call]

_LAYOUTS = {
    "fortran": ("fortran",),
    "strided": ("strided", "sliced", "backwards"),
    "read-only": ("read_only",),
}
_SHARE = 0.12  # of cases that get each form unasked


def _formed(family: Family, integers: tuple[str, ...], dice: Dice) -> Call:
    (call,) = family.case(dice)
    ((name, array),) = call.arrays.items()

    def wanted(feature: str) -> bool:
        return dice.allows(feature) and (feature in family.needs or dice.chance(_SHARE))

    sizes = np.abs(array[array != 0])
    fitting = [dtype for dtype in integers if holds_exactly(dtype, array)]
    if fitting and "float32" not in family.needs and wanted("integer"):
        call = call.formed(name, dice.pick(*fitting))
    elif not family.delicate and ((sizes > 1e-12) & (sizes < 1e12)).all() and wanted("float32"):
        call = call.formed(name, "float32")  # within that range, no square underflows or overflows
    for feature, traits in _LAYOUTS.items():
        if (array.ndim > 1 or feature != "fortran") and wanted(feature):
            call = call.formed(name, dice.pick(*traits))
    return call


def in_forms(families: Iterable[Family], integers: tuple[str, ...]) -> tuple[Family, ...]:
    """Each family, with the forms that it needs and others at random. `integers` are the dtypes to use."""
    return tuple(replace(family, draw=partial(_formed, family, integers)) for family in families)


def layout_families(draw: Draw) -> tuple[Family, ...]:
    return (
        Family("strided", "memory read as if it were contiguous", draw, count=50, needs=("strided",)),
        Family("read-only", "work done in the caller's array", draw, count=30, needs=("read-only",)),
        Family("float32", "a constant meant for double precision", draw, count=60, needs=("float32",)),
    )


def _related(draw: Draw, dice: Dice) -> Case:
    calls = [draw(dice)]
    ((name, array),) = calls[0].arrays.items()
    nudged = array.copy()
    nudged[tuple(size // 2 for size in array.shape)] += 3 * (np.abs(array).max() or 1.0)
    edits = [{name: other} for other in (dice.normal(*array.shape), nudged, np.flip(array).copy(), 2 * array)]
    edits += [{"tau": calls[0]["tau"] * factor} for factor in (0.5, 1.001) if "tau" in calls[0].values]
    reuse = dice.chance(0.5)
    calls += [
        replace(calls[0].changed(**edit), reuse=reuse) for edit in (dice.cycle(edits), dice.pick(*edits))
    ]
    return tuple(calls)


def related_calls(draw: Draw) -> Family:
    return Family(
        "related-calls", "a stale cache; a shared buffer", partial(_related, draw), 72, sequence=True
    )


def _peak(call: Call) -> float:
    return float(np.abs(next(iter(call.arrays.values()))).max()) or 1.0


SCALE_FEATURES = (
    Feature(
        "small-scale", f"data wholly below 1/{FAR_FROM_ONE:g}", lambda call: _peak(call) < 1 / FAR_FROM_ONE
    ),
    Feature("large-scale", f"an entry above {FAR_FROM_ONE:g}", lambda call: _peak(call) > FAR_FROM_ONE),
)
