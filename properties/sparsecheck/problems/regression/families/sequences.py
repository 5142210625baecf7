"""Families of several related calls, aimed at whatever a solver keeps between them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sparsecheck.core.calls import Call, Case
from sparsecheck.problems.dice import Dice
from sparsecheck.problems.family import Family
from sparsecheck.problems.regression.families.building import ordinary, regression, response
from sparsecheck.problems.regression.families.crossing import sparse_stored, weighted, with_intercept
from sparsecheck.problems.regression.families.scales import rescaled
from sparsecheck.problems.regression.posing import at_fraction


def _finished(dice: Dice, calls: list[Call], *, reuse: bool) -> Case:
    """The calls, with the same form for X."""
    forms = {}
    if dice.allows("sparse") and dice.chance(0.2):
        forms = dict(sparse_stored(dice, calls[0]).forms)
    elif dice.allows("fortran") and dice.chance(0.3):
        forms = dict(calls[0].formed("X", "fortran").forms)
    return tuple(replace(call, forms=forms, reuse=reuse and i > 0) for i, call in enumerate(calls))


def same_data(dice: Dice) -> Case:
    """One X and y at several τ: down the path, up it, to and fro, or barely moving."""
    call = ordinary(dice)
    if dice.chance(0.3):
        call = rescaled(call, *[10.0 ** -dice.between(1, 5)] * 2)
    low, high = dice.magnitude(0.02, 0.15), dice.rng.uniform(0.4, 0.9)
    nudge = 1 + dice.magnitude(1e-3, 3e-2)
    fractions = dice.cycle(
        [
            (high, (low + high) / 2, low),
            (low, high, 1.5),
            (low, high, low),
            (1.5, low, low),
            (high, high * nudge, high / nudge),
        ]
    )
    return _finished(dice, [at_fraction(call, each) for each in fractions], reuse=dice.chance(0.6))


def _one_entry(dice: Dice, call: Call) -> Call:
    """Away from the corners, which are all that a cheap fingerprint or a printed array shows."""
    name = dice.pick("X", "X", "y")
    array = call[name].copy()
    place = tuple(dice.between(size // 3, 2 * size // 3) for size in array.shape)
    array[place] += dice.pick(3.0, -3.0) * np.abs(array).max()
    return call.changed(**{name: array})


def _reordered(dice: Dice, call: Call) -> Call:
    """The same entries, and so the same sums and norms."""
    n, d = call.shape
    rows, columns = np.roll(np.arange(n), 1), np.roll(np.arange(d), 1)
    return call.changed(
        **dice.pick({"X": call["X"][rows]}, {"X": call["X"][:, columns]}, {"y": call["y"][rows]})
    )


def _second_half(dice: Dice, call: Call) -> Call:
    X, y = call["X"].copy(), call["y"].copy()
    half = len(y) // 2
    X[half:] = dice.normal(*X[half:].shape)
    y[half:] += dice.pick(0.0, 1.0) * dice.normal(len(y) - half)
    return call.changed(X=X, y=y)


_EDITS: tuple[Callable[[Dice, Call], Call], ...] = (
    lambda dice, call: call.changed(y=response(dice, call["X"])),
    lambda dice, call: call.changed(X=dice.normal(*call.shape)),
    lambda dice, call: regression(dice, dice.normal(*call.shape)),
    lambda dice, call: call.changed(X=call["X"] * dice.pick(-1.0, 2.0, 0.5, 1.01)),
    lambda dice, call: call.changed(y=call["y"] * dice.pick(-1.0, 2.0, 1.01)),
    _one_entry,
    _one_entry,
    _reordered,
    _second_half,
)


def _edited(dice: Dice) -> list[Call]:
    X = dice.normal(dice.between(60, 120), dice.between(18, 24)) if dice.chance(0.2) else None
    first = ordinary(dice) if X is None else regression(dice, X)
    second = dice.cycle(_EDITS)(dice, first)
    return [first, second, dice.pick(*_EDITS)(dice, second)]


def same_shape(dice: Dice) -> Case:
    calls = _edited(dice)
    if dice.chance(0.15):
        n, d = calls[1].shape
        calls[2] = regression(dice, calls[1]["X"].reshape(d, n))
    return _finished(dice, calls, reuse=False)


def edited_in_place(dice: Dice) -> Case:
    return _finished(dice, _edited(dice), reuse=True)


def changing_options(dice: Dice) -> Case:
    """The same data with an option, without it, and with another value of it."""
    call = ordinary(dice)
    steps = [
        step for name, step in (("weights", weighted), ("intercept", with_intercept)) if dice.allows(name)
    ]
    if not steps:
        return _finished(dice, [call, call], reuse=True)
    first, *others = [dice.pick(*steps)(dice, call).changed(y=call["y"], tau=call["tau"]) for _ in range(3)]
    return _finished(dice, [first, call, *others], reuse=dice.chance(0.5))


FAMILIES = (
    Family("same-data", "a hidden warm start; a cache that ignores τ", same_data, 60, sequence=True),
    Family(
        "same-shape",
        "a cache keyed by shape or a partial hash; a shared buffer",
        same_shape,
        72,
        sequence=True,
    ),
    Family("edited-in-place", "a cache keyed by identity", edited_in_place, 54, sequence=True),
    Family("changing-options", "an option that outlives its call", changing_options, 30, sequence=True),
)
