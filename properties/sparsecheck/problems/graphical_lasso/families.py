"""Families of covariance matrices and penalties for the graphical Lasso."""

from dataclasses import replace

import numpy as np

from sparsecheck.core.calls import Call, Case
from sparsecheck.problems.dice import Dice
from sparsecheck.problems.family import Family
from sparsecheck.problems.graphical_lasso.features import largest_covariance
from sparsecheck.problems.single_array import in_forms, layout_families
from sparsespec.problem import Floats


def _order(dice: Dice, least: int = 2) -> int:
    return dice.between(least, dice.pick(5, 5, 8, 12))


def _covariance(X: Floats) -> Floats:
    S = X.T @ X / len(X)
    return (S + S.T) / 2


def _sample(dice: Dice, p: int | None = None, n: int | None = None) -> Floats:
    """The covariance of correlated columns with different spreads."""
    p = p or _order(dice)
    n = n or p * dice.between(3, 8)
    X = dice.normal(n, p) + dice.normal(n, 1) * dice.normal(p) * dice.pick(0.3, 1.0)
    return _covariance(X * dice.rng.uniform(0.7, 1.5, p))


def _posed(dice: Dice, S: Floats, least: float = 0.03, most: float = 0.95) -> Call:
    """With τ at a share of the least penalty that leaves no edge."""
    return Call({"S": S, "tau": (largest_covariance(S) or float(S.max())) * dice.magnitude(least, most)})


def _shuffled(dice: Dice, S: Floats) -> Floats:
    """Half of the time, with the variables in another order and of other signs."""
    order, signs = dice.rng.permutation(len(S)), dice.signs(len(S))
    return S[np.ix_(order, order)] * np.outer(signs, signs) + 0.0 if dice.chance(0.5) else S


def _banded(dice: Dice, p: int) -> Floats:
    """A chain of variables, each linked to the next by a correlation of its own."""
    decay = np.cumsum(np.log(dice.rng.uniform(0.45, 0.7, p)))
    spreads = dice.rng.uniform(0.9, 1.1, p)
    return np.asarray(np.exp(-np.abs(decay - decay[:, None])) * np.outer(spreads, spreads))


def gaussian(dice: Dice) -> Call:
    if dice.index % 8 == 1:  # large, and weakly enough correlated to be easy
        p = dice.between(13, 30)
        return _posed(dice, _covariance(dice.normal(12 * p, p)), least=0.3)
    return _posed(dice, _sample(dice))


def correlations(dice: Dice) -> Call:
    """A unit diagonal, exactly or nearly."""
    S = _sample(dice)
    spreads = np.sqrt(S.diagonal())
    S = S / np.outer(spreads, spreads)
    np.fill_diagonal(S, 1 + dice.pick(0.0, 0.0, 1e-3, 1e-2) * dice.rng.random(len(S)))
    return _posed(dice, S)


def small_integers(dice: Dice) -> Call:
    p = dice.between(2, 5)
    X = dice.integers(dice.pick(1, 2), dice.between(1, 2 * p), p)
    S = X.T @ X + np.diag(~X.any(axis=0) | dice.chance(0.5)) + 0.0
    return Call({"S": S, "tau": dice.pick(0.125, 0.25, 0.5, 1.0, 1.0, 2.0)})


def ties(dice: Dice) -> Call:
    """Equal covariances, or a penalty equal to one of them."""
    p = _order(dice, 3)
    if dice.chance(0.5):
        return _posed(dice, _shuffled(dice, np.eye(p) + dice.pick(0.25, 1.0, 4.0, -0.5 / p)))
    S = _sample(dice, p)
    return Call({"S": S, "tau": abs(float(S[0, dice.between(1, p - 1)]))})


def one_signed(dice: Dice) -> Call:
    links = np.triu(dice.rng.random((_order(dice),) * 2), 1)
    links += links.T
    return _posed(dice, np.diag(links.sum(axis=0) * dice.pick(1.2, 2.0)) + dice.cycle([-1, -1, 1]) * links)


def chain(dice: Dice) -> Call:
    return _posed(dice, _shuffled(dice, _banded(dice, dice.between(3, 20))), 0.05)


def hub(dice: Dice) -> Call:
    """One variable that is linked to all the others."""
    X = dice.normal(200, dice.between(4, 24))
    centre = dice.places(1, X.shape[1])
    X[:, centre] = X @ dice.signs(X.shape[1], 1) / 2 + X[:, centre] / 4
    return _posed(dice, _covariance(X), 0.03, 0.5)


def blocks(dice: Dice) -> Call:
    """Several components, of which some are single variables, and at times one link that barely joins two."""
    p = dice.between(4, 14)
    labels = np.sort(dice.rng.integers(0, dice.between(2, 5), p))
    apart = labels != labels[:, None]
    call = _posed(dice, (_sample(dice, p) + np.eye(p) / 2) * ~apart, 0.05, 0.5)
    S = call["S"] + apart * call["tau"] * dice.pick(0.0, 0.0, 0.05)
    if apart[0, -1] and dice.chance(0.6):
        S[0, -1] = S[-1, 0] = call["tau"] * dice.pick(1.0, 1.003, 1.03, 1.3)
    return call.changed(S=_shuffled(dice, S))


def late_entry(dice: Dice) -> Call:
    """Causes of one effect, which have an edge though their covariance is below τ or has the other sign."""
    p = _order(dice, 3)
    S = np.eye(p) + dice.pick(0.0, 0.0, 0.02, 0.1) * (1 - np.eye(p))
    effect = np.eye(p)
    effect[-1] = np.r_[dice.rng.uniform(0.7, 1.3, p - 1), dice.pick(0.3, 0.7)]
    S = effect @ S @ effect.T
    return _posed(dice, _shuffled(dice, (S + S.T) / 2), 0.01, 0.2)


def weak_edges(dice: Dice) -> Call:
    """A planted precision matrix, some of whose entries are small."""
    p, tau = _order(dice, 3), dice.magnitude(0.003, 0.03)
    sizes = np.where(dice.rng.random((p, p)) < 0.5, dice.magnitude(3e-4, 1e-2), 0.5 / np.sqrt(p))
    edges = np.triu(dice.signs(p, p) * sizes * (dice.rng.random((p, p)) < 0.6), 1)
    slopes = np.triu(np.where(edges != 0, np.sign(edges), dice.rng.uniform(-1, 1, (p, p))), 1)
    W = np.linalg.inv(np.eye(p) + edges + edges.T)
    return Call({"S": (W + W.T) / 2 - tau * (slopes + slopes.T), "tau": tau})


def no_edges(dice: Dice) -> Call:
    """A diagonal S, or a penalty near the least one that leaves no edge."""
    S = _sample(dice)
    share = dice.cycle([0.0, 0.9, 0.97, 0.99, 0.997, 1.0, 1.001, 1.5, 100.0])
    return _posed(dice, S, share, share) if share else _posed(dice, np.diag(S.diagonal()))


def small_tau(dice: Dice) -> Call:
    return _posed(dice, _sample(dice), 1e-6, 1e-2)


def singular(dice: Dice) -> Call:
    """Fewer observations than variables, down to one."""
    p = _order(dice, 3)
    n = dice.pick(1, p - 1, dice.between(1, p - 1))
    return _posed(dice, _covariance(dice.signs(n, p) * dice.rng.uniform(0.5, 2, (n, p))), 0.004)


def duplicates(dice: Dice) -> Call:
    S = _sample(dice, _order(dice, 3))
    (first, second), order = dice.places(2, len(S)), np.arange(len(S))
    order[second] = first
    return _posed(dice, _shuffled(dice, S[np.ix_(order, order)]))


def strong_factor(dice: Dice) -> Call:
    p = _order(dice, 3)
    return _posed(
        dice, _covariance(dice.normal(5 * p, p) + dice.magnitude(2, 10) * dice.normal(5 * p, 1)), 0.01
    )


def scales(dice: Dice) -> Call:
    return _posed(dice, _sample(dice, dice.between(2, 5)) * 10.0 ** dice.cycle([*range(-10, 11), -16, 16]))


def variable_scales(dice: Dice) -> Call:
    """τ is near one of the covariances, which may be far below the largest."""
    S = _sample(dice, dice.between(2, 6))
    units = 10.0 ** dice.integers(dice.cycle([1, 1, 2, 4]), len(S))
    S = S * np.outer(units, units)
    return Call({"S": S, "tau": abs(float(S[0, 1])) * dice.magnitude(0.1, 0.9)})


def one_variable(dice: Dice) -> Call:
    return _posed(dice, np.array([[dice.magnitude(0.1, 10)]]), 0.1, 10)


def every_size(dice: Dice) -> Call:
    return _posed(dice, _sample(dice, dice.cycle(range(9, 41))), 0.15, 0.6)


def large(dice: Dice) -> Call:
    """Few edges for the order, so that a loop in plain Python ends in seconds."""
    p = dice.cycle((65, 129, 101, 51, 64, 128, 100, 50))
    return _posed(dice, _shuffled(dice, _banded(dice, p)), 0.35, 0.6)


def whole_numbers(dice: Dice) -> Call:
    S = _sample(dice)
    S = np.round(S / S.max() * dice.cycle([20, 100, 1e5, 2e9])) + len(S) * np.eye(len(S))
    return _posed(dice, S)


def related_calls(dice: Dice) -> Case:
    first = gaussian(dice)
    S, tau = first["S"], first["tau"]
    nudged = S + np.diag(np.arange(len(S)) == len(S) // 2) * S.max()
    edits = [{"S": other} for other in (_sample(dice, len(S)), nudged, np.flip(S).copy(), 2 * S)]
    edits += [{"S": (S + np.diag(S.diagonal())) / 2}, *({"tau": tau * share} for share in (0.2, 3.0, 1.01))]
    reuse = dice.chance(0.5)
    return first, *(
        replace(first.changed(**edit), reuse=reuse) for edit in (dice.cycle(edits), dice.pick(*edits))
    )


_FAMILIES = (
    Family("gaussian", "a wrong objective; a penalised diagonal; a loose stop", gaussian, 250, easy=True),
    Family("correlations", "a shortcut for a unit diagonal", correlations, easy=True),
    Family("small-integers", "exact zeros and coincidences", small_integers, 200),
    Family("ties", "edges that enter together or sit on the boundary", ties),
    Family("one-signed", "a missing absolute value", one_signed, 90),
    Family("chain", "a cap on sweeps; components found in one pass", chain, 80),
    Family("hub", "a cap on the edges of one variable", hub, 40),
    Family("blocks", "components split too eagerly, or put back in the wrong order", blocks, 150),
    Family("late-entry", "screening of single entries; signs taken from S", late_entry),
    Family("weak-edges", "small entries rounded to zero", weak_edges),
    Family("no-edges", "returning the diagonal too early, or a wrong one", no_edges, 135),
    Family("small-tau", "a floor on τ; the inverse of S instead", small_tau, 80, ("small-tau",)),
    Family("singular", "a start from the inverse of S; jitter", singular, 120, ("singular",), delicate=True),
    Family("duplicates", "a singular block", duplicates, 50, ("singular",), delicate=True),
    Family(
        "strong-factor", "stopping on slow progress; clipped eigenvalues", strong_factor, 60, delicate=True
    ),
    Family("scales", "an absolute tolerance, floor or jitter", scales, 138),
    Family(
        "variable-scales",
        "τ applied to correlations; a relative floor",
        variable_scales,
        100,
        ("variable-scales",),
    ),
    Family("one-variable", "an empty block", one_variable, 12, ("one-variable",)),
    Family("every-size", "a fault at one order, or at one remainder of it", every_size, 32),
    Family("large", "a branch for large problems", large, 8, ("large",), opening=1),
    Family("integer", "work done in the input's dtype", whole_numbers, 40, ("integer",)),
    Family("fortran", "a copy that is skipped for one order", gaussian, 30, ("fortran",)),
    *layout_families(gaussian),
)
FAMILIES = (
    *in_forms(_FAMILIES, ("int64", "int32", "int8")),
    Family("related-calls", "a stale cache or warm start; a shared buffer", related_calls, 48, sequence=True),
)
