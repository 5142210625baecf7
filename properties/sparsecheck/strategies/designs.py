"""Designs that are incoherent by construction, many of them exactly on the boundary."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import sparsefit
from sparsecheck.errors import InputError
from sparsecheck.strategies import recipes
from sparsefit.validation import Array

# A design on the boundary has at least as many rows as the numerator of coherence·s.
_LARGEST_NUMERATOR = 1024


class IncoherentDesign(NamedTuple):
    """max |XᵀX/n − I| ≤ 1/(coherence·s) holds exactly."""

    X: Array
    s: int


def incoherent_designs(
    *,
    min_columns: int = 1,
    max_columns: int = 64,
    min_sparsity: int = 1,
    max_sparsity: int = 3,
    coherence: float | Fraction = 14,
) -> st.SearchStrategy[IncoherentDesign]:
    """Designs X with a sparsity s at which they are incoherent. The number of rows follows from the rest.

    They are orthogonal, strictly inside the condition, exactly on its boundary, or wider than tall. A wide
    one needs more than coherence·s columns, and is on the boundary too from 4(coherence·s + 1) columns on.
    """
    columns = recipes.sizes("columns", min_columns, max_columns, largest=512)
    sparsities = recipes.sizes("sparsity", min_sparsity, max_sparsity, largest=512)
    if min_sparsity > max_columns:
        raise InputError(f"min_sparsity={min_sparsity} needs as many columns; raise max_columns")
    recipes.number("coherence", coherence, 1, 1e9)
    return _designs(columns, sparsities, Fraction(coherence))


@st.composite
def _designs(
    draw: st.DrawFn, columns: tuple[int, int], sparsities: tuple[int, int], coherence: Fraction
) -> IncoherentDesign:
    s = draw(st.integers(sparsities[0], min(sparsities[1], columns[1])))
    d = draw(st.integers(max(columns[0], s), columns[1]))
    kind = draw(st.integers(0, len(_KINDS) - 1))
    rng = recipes.generator(draw, s, d, kind)
    X = _KINDS[kind](d, coherence * s, rng)
    if kind == len(_KINDS) - 1:
        wide = _wide(max(columns[0], s), columns[1], coherence * s, rng)
        X = X if wide is None else wide
    return IncoherentDesign(X, s)


def sign_pattern(d: int, rng: np.random.Generator) -> Array:
    """A random symmetric matrix of −1, 0 and 1. Half of them have no zeros."""
    upper = np.triu(rng.choice([-1.0, 1.0], (d, d)) * (rng.random((d, d)) < 2 * rng.random()))
    return np.asarray(upper + np.triu(upper, 1).T)


def _on_the_boundary(d: int, limit: Fraction, rng: np.random.Generator) -> Array:
    if limit.numerator > _LARGEST_NUMERATOR:
        limit = Fraction(math.ceil(4 * limit), 4)
    if limit.numerator > _LARGEST_NUMERATOR:
        return _inside(d, limit, rng)
    # Columns are correlated within groups small enough to keep the Gram matrix diagonally dominant.
    groups = rng.permutation(d) // math.floor(limit)
    pattern = sign_pattern(d, rng) * (groups[:, None] == groups)
    pattern[0, 0] = pattern[0, 0] or 1
    return sparsefit.boundary_design(pattern, 1, constant=limit)


def _orthogonal(d: int, limit: Fraction, rng: np.random.Generator) -> Array:
    return sparsefit.orthogonal_design(2 ** (d - 1).bit_length() << int(rng.integers(2)), d, seed=rng)


def _inside(d: int, limit: Fraction, rng: np.random.Generator) -> Array:
    upper = np.triu(rng.uniform(-0.99, 0.99, (d, d))) / float(limit)
    E = upper + np.triu(upper, 1).T
    E /= max(1.0, -1.1 * np.linalg.eigvalsh(E)[0])
    return _orthogonal(d, limit, rng) @ np.linalg.cholesky(np.eye(d) + E).T


def _wide(low: int, high: int, limit: Fraction, rng: np.random.Generator) -> Array | None:
    """A Hadamard matrix less r of its rows has coherence at most r/n."""
    choices = [
        (order, dropped)
        for dropped in (1, 4)
        for order in range(4 * math.ceil(low / 4), high + 1, 4)
        if dropped * limit <= order - dropped < dropped * limit + 4
    ]
    for choice in rng.permutation(len(choices)):
        order, dropped = choices[choice]
        X = sparsefit.orthogonal_design(order, order, seed=rng)
        if (np.abs(X) == 1).all():  # Otherwise no Hadamard matrix of this order is at hand.
            return rng.permutation(X)[dropped:]
    return None


# The last kind gives way to a wide design where the bounds allow one.
_KINDS: tuple[Callable[[int, Fraction, np.random.Generator], Array], ...] = (
    _on_the_boundary,
    _orthogonal,
    _inside,
    _on_the_boundary,
)
