"""Families of whole paths: each Lasso family, with a grid of penalties that passes through its own τ."""

from dataclasses import replace
from functools import partial

import numpy as np

from sparsecheck.core.calls import Call, Case
from sparsecheck.problems.dice import Dice
from sparsecheck.problems.family import Family, Feature
from sparsecheck.problems.regression.posing import tau_max
from sparsespec.problem import Floats

UNSORTED = Feature(
    "unsorted-taus",
    "penalties that do not strictly decrease",
    lambda call: bool((np.diff(call["taus"]) >= 0).any()),
    default=False,
)


def along(call: Call, taus: Floats) -> Call:
    """The path call with the data and options of a Lasso call."""
    values = {"X": call["X"], "y": call["y"], "taus": taus}
    options = {name: value for name, value in call.values.items() if name not in (*values, "tau")}
    return replace(call, values=values | options, optimum=None)


def _grid(dice: Dice, call: Call) -> Floats:
    """Fine or coarse, since screening along a path is safe only in small steps."""
    top = max(tau_max(call) * dice.pick(1.0, 1.0, 0.9, 0.6, 1.5), 1.25 * call["tau"])
    count = dice.pick(1, 2, 3, 3, 5, 8) if call["X"].size > 400 or dice.chance(0.95) else dice.pick(30, 110)
    rising = (
        np.geomspace(call["tau"], top, count) if dice.chance(0.5) else np.linspace(call["tau"], top, count)
    )
    if dice.chance(0.15):
        # Neighbours this close invite a solver to reuse a row.
        rising = np.unique(np.append(rising, rising * (1 + dice.magnitude(2e-4, 1e-2))))
    taus: Floats = rising[::-1].copy()
    if dice.allows(UNSORTED.name) and dice.chance(0.4):
        return dice.pick(taus[::-1].copy(), dice.rng.choice(taus, count + 1))
    return taus


def _draw_path(family: Family, dice: Dice) -> Case:
    case = family.case(dice)
    grid = _grid(dice, case[0])
    return tuple(along(call, grid * (call["tau"] / case[0]["tau"])) for call in case)


def as_paths(family: Family) -> Family:
    """With a third of the cases, since each has several fits."""
    count = max(family.count // 3, 4 if family.demanding else 16)
    return replace(family, draw=partial(_draw_path, family), count=count)
