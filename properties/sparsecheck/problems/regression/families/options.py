"""The options of the penalty and the start: how each is crossed into a call, and the families about them."""

from collections.abc import Callable

import numpy as np

from sparsecheck.core.calls import Call
from sparsecheck.problems.dice import Dice
from sparsecheck.problems.family import Family
from sparsecheck.problems.regression.domain import MOST_PREDICTOR, in_domain
from sparsecheck.problems.regression.families.arguments import assorted, every_option
from sparsecheck.problems.regression.families.building import design, regression
from sparsecheck.problems.regression.families.scales import near_tau_max
from sparsecheck.problems.regression.families.structure import correlated, late_entry, small_integers
from sparsecheck.problems.regression.posing import at_fraction, keeping_fraction, plain_data, pose, propose
from sparsespec.problem import Floats

_SHARE = 0.12  # of the cases of other families that get each option
_COMBINED = ("combined-options", "ridge")  # the families whose cases get most options
# Larger problems get no options at random, since judging them would take most of a run's time.
_MOST_ENTRIES = 20_000
# A Newton step is cubic in the active columns, so wider problems have only small groups.
_MOST_IN_A_GROUP = 600


def _elastic(dice: Dice, call: Call, loss: str) -> Call:
    if "l1_ratio" in call.values:
        return call
    ratio = dice.pick(
        0.5, 0.5, 0.25, 0.9, dice.rng.random(), dice.magnitude(1e-4, 0.05), 1 - dice.magnitude(1e-4, 0.05)
    )
    if dice.allows("ridge") and dice.chance(0.12):
        ratio = 0.0
    mixed = call.changed(l1_ratio=float(ratio))
    return keeping_fraction(call, mixed, loss) if dice.chance(0.6) else mixed


def _with_factors(dice: Dice, call: Call, loss: str) -> Call:
    d = call.shape[1]
    factors = dice.pick(
        dice.rng.uniform(0.2, 3, d),
        dice.rng.integers(1, 5, d).astype(np.float64),
        np.exp(dice.pick(1, 3, 5) * dice.normal(d)),  # as in the adaptive Lasso
        np.where(dice.rng.random(d) < 0.3, dice.pick(0.01, 0.5, 1e4), 1.0),
        np.full(d, dice.pick(1.0, 0.5, 2.0)),
    )
    if dice.allows("zero-factors") and dice.chance(0.4):
        count = d if dice.allows("no-penalty") and dice.chance(0.08) else dice.pick(1, 1, 2, 3)
        factors[dice.places(count, d)] = 0.0
    weighted = call.changed(penalty_factor=factors)
    return keeping_fraction(call, weighted, loss) if dice.chance(0.4) else weighted


def _reaches(call: Call, loss: str) -> Floats:
    """For each column, about the size of a coefficient with which it alone would explain the response."""
    A, b = plain_data(call if loss == "squared" else call.changed(fit_intercept=None))
    norms = np.linalg.norm(A, axis=0)
    size = (float(np.linalg.norm(b)) or 1.0) if loss == "squared" else 1.0
    return np.asarray(size / np.where(norms > 0, norms, norms.max() or 1.0))


def _bounded(dice: Dice, call: Call, loss: str, side: str) -> Call:
    """Each bound is absent, zero, binding or loose, or else excludes zero, or meets the other bound."""
    d, sign = call.shape[1], -1.0 if side == "lower" else 1.0
    sizes = _reaches(call, loss) * dice.pick(0.03, 0.3, 1.0) * dice.rng.uniform(0.1, 1, d)
    sizes = np.full(d, np.median(sizes)) if dice.chance(0.2) else sizes
    roll, (absent, zero) = (
        dice.rng.random(d),
        dice.pick((0.3, 0.5), (0.0, 0.0), (0.0, 1.0), (0.6, 0.7), (0.0, 0.3)),
    )
    bounds = sign * np.where(roll < absent, np.inf, np.where(roll < zero, 0.0, sizes)) + 0.0
    if dice.allows("bounds-exclude-zero") and dice.chance(0.35):
        beyond = dice.places(dice.pick(1, 1, 2, 4), d)
        bounds[beyond] = -sign * sizes[beyond]
    if side == "upper":
        bounds = np.maximum(bounds, pose(call, loss).box[0])
    return call.changed(**{side: bounds})


def _grouped(dice: Dice, call: Call, loss: str) -> Call:
    """Blocks of one size or of many, in order or scattered, under labels that need not count from zero."""
    d = call.shape[1]
    size = dice.pick(2, 2, 3, 4, dice.between(1, d), max(d // 2, 1), d)
    size = size if d <= _MOST_IN_A_GROUP else min(size, _MOST_IN_A_GROUP // 20)
    labels = (
        np.arange(d) // size
        if dice.chance(0.5)
        else np.sort(dice.rng.integers(max(d // size, 1) + 1, size=d))
    )
    labels = dice.rng.permutation(labels) if dice.chance(0.5) else labels
    count = labels.max() + 1
    names = dice.pick(
        *[np.arange(count)] * 2,
        np.arange(count) + dice.pick(1, 1, -1),
        np.arange(count) * dice.pick(-1, 256, 2**16, 2**32),
        dice.rng.permutation(count),
        7 * dice.rng.permutation(count + 300) - 10,
    )
    return keeping_fraction(call, call.changed(groups=names[labels].astype(np.int64)), loss)


def _warm_started(dice: Dice, call: Call, loss: str) -> Call:
    """From the solution at another τ or on fewer columns, or from somewhere less helpful."""
    if not in_domain(loss, call):
        return call
    posed = pose(call.changed(tau=call["tau"] * dice.pick(0.1, 0.1, 0.5, 0.97, 1.0, 1.03, 2.0, 5.0)), loss)
    if dice.chance(0.2):  # optimal at this very τ, before some columns were added
        posed = pose(call.changed(X=call["X"] * (dice.rng.random(call.shape[1]) < 0.6)), loss)
    start = propose(posed).coef.T  # so that the last axis is that of the columns
    unit = (np.abs(start).max() or float(np.median(_reaches(call, loss)))) or 1.0
    scattered = unit * dice.normal(*start.shape) * (dice.rng.random(call.shape[1]) < 20 / call.shape[1])
    start = dice.pick(start, start, start, start, -start, 3 * start, scattered, 0 * start)
    # A loop that skips zero columns leaves behind whatever they started with.
    start = np.where(call["X"].any(axis=0), start, dice.pick(0.0, unit, unit))
    if loss != "squared":
        start *= min(1.0, MOST_PREDICTOR / 3 / (np.abs(call["X"] @ start).max() or 1.0))
    started = call.changed(start=np.ascontiguousarray(np.clip(start, *posed.box).T))
    return (
        started.formed("start", "float32")
        if "float32" in call.form("X") and not posed.is_bounded
        else started
    )


# By feature, in the order in which they apply.
OPTIONS: dict[str, Callable[[Dice, Call, str], Call]] = {
    "groups": _grouped,
    "standardize": lambda dice, call, loss: keeping_fraction(call, call.changed(standardize=True), loss),
    "l1-ratio": _elastic,
    "penalty-factor": _with_factors,
    "positive": lambda dice, call, loss: call.changed(positive=True),
    "lower": lambda dice, call, loss: _bounded(dice, call, loss, "lower"),
    "upper": lambda dice, call, loss: _bounded(dice, call, loss, "upper"),
    "warm-start": _warm_started,
}


def with_options(dice: Dice, call: Call, loss: str, family: Family) -> Call:
    """The call with the options that its family or the subject needs, and with others at random."""
    always = {*family.needs, *dice.required}
    offered = [feature for feature in OPTIONS if dice.allows(feature)]
    # A solver with few options meets each of them more often, and a family about one meets the others.
    share = max(_SHARE, 0.3 / max(len(offered), 1)) * (2 if OPTIONS.keys() & always else 1)
    share = 0.6 if family.name in _COMBINED else share * (call["X"].size <= _MOST_ENTRIES)
    for feature in offered:
        if feature == "groups" and always & OPTIONS.keys() - {"groups", "warm-start"}:
            continue
        if "groups" in call.values and feature != "warm-start":
            continue
        if feature in always or dice.chance(min(share, 0.25) if feature == "groups" else share):
            call = OPTIONS[feature](dice, call, loss)
    return call


def _varied(dice: Dice) -> Call:
    """Problems in which an option changes which columns enter, and when."""
    return dice.pick(assorted, assorted, assorted, correlated, late_entry, near_tau_max, small_integers)(dice)


def _ridge(dice: Dice) -> Call:
    """Mostly wide, where direct solvers turn to the dual or to a thin SVD."""
    X = design(dice)
    return regression(dice, X if dice.is_mild or len(X) < X.shape[1] else X.T.copy()).changed(l1_ratio=0.0)


def _unequal_columns(dice: Dice) -> Call:
    X = design(dice, least_rows=3, least_columns=1)
    X = (X + dice.pick(0.0, 1.0, 30.0) * dice.normal(X.shape[1])) * 10.0 ** dice.integers(
        dice.pick(1, 3, 7), X.shape[1]
    )
    return regression(dice, X) if dice.chance(0.5) else _varied(dice)


def _large_groups(dice: Dice) -> Call:
    """Many columns that are each too weak to enter alone."""
    X = dice.normal(dice.size(8), dice.pick(dice.size(4), dice.size(20), 70, 300, 600))
    X += dice.pick(0.0, 0.0, 2.0) * dice.normal(len(X), 1)
    return at_fraction(regression(dice, X), dice.pick(dice.magnitude(0.05, 0.9), 0.95))


def _factors(dice: Dice) -> Call:
    """One group of indicators for each categorical variable, with every level kept."""
    n, sizes = dice.size(10), dice.rng.integers(1, 6, dice.between(1, 4))
    X = np.hstack([np.eye(size)[dice.rng.integers(size, size=n)] for size in sizes])
    grouped = regression(dice, X).changed(groups=np.repeat(np.arange(len(sizes)), sizes))
    return at_fraction(grouped, dice.magnitude(0.02, 0.6))


FAMILIES = (
    Family(
        "l1-ratio", "a ridge term halved, swapped or left out of the screening", _varied, 250, ("l1-ratio",)
    ),
    Family("ridge", "a separate solver that lacks an option", _ridge, 60, ("l1-ratio", "ridge"), opening=10),
    Family(
        "penalty-factor",
        "factors rescaled or floored; τmax that ignores them",
        _varied,
        250,
        ("penalty-factor",),
    ),
    Family("positive", "clipping after the fit; a bounded intercept", _varied, 150, ("positive",)),
    Family("lower", "a bound ignored for zeros, or after a shortcut", _varied, 150, ("lower",)),
    Family("upper", "the same for upper bounds", _varied, 150, ("upper",)),
    Family(
        "standardize",
        "a wrong divisor or weights; results left scaled",
        _unequal_columns,
        200,
        ("standardize",),
        delicate=True,
    ),
    Family("groups", "labels assumed sorted or consecutive; weights by size", _varied, 300, ("groups",)),
    Family(
        "large-groups", "screening by single columns; a step that is too long", _large_groups, 80, ("groups",)
    ),
    Family("factors", "a reference level dropped; a singular block", _factors, 60, ("groups",), opening=5),
    Family("warm-start", "a start that is trusted, or a stale residual", assorted, 200, ("warm-start",)),
    Family("combined-options", "options that work only one at a time", every_option, 300),
)
