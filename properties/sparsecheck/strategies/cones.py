"""Vectors in the Lasso cone, many of them exactly on its boundary."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from sparsecheck.errors import InputError
from sparsecheck.strategies import recipes
from sparsefit.validation import Array


class ConeVector(NamedTuple):
    """‖v[~S]‖₁ ≤ cone·‖v[S]‖₁ holds exactly. S is a boolean mask, and v is not zero."""

    v: Array
    S: NDArray[np.bool_]


def cone_vectors(
    *,
    min_size: int = 1,
    max_size: int = 20,
    min_sparsity: int = 1,
    max_sparsity: int = 3,
    cone: float | Fraction = 3,
) -> st.SearchStrategy[ConeVector]:
    """Vectors of whole numbers, each with a set S of `min_sparsity` to `max_sparsity` coordinates.

    The mass off S is all that the cone allows, a part of that, or none; on one coordinate or spread out.
    """
    lengths = recipes.sizes("size", min_size, max_size, largest=1_000_000)
    sparsities = recipes.sizes("sparsity", min_sparsity, max_sparsity, largest=1_000_000)
    if min_sparsity > max_size:
        raise InputError(f"min_sparsity={min_sparsity} needs as many entries; raise max_size")
    recipes.number("cone", cone, 0, 1000)
    return _vectors(lengths, sparsities, Fraction(cone))


@st.composite
def _vectors(
    draw: st.DrawFn, lengths: tuple[int, int], sparsities: tuple[int, int], cone: Fraction
) -> ConeVector:
    d = draw(st.integers(max(lengths[0], sparsities[0]), lengths[1]))
    s = draw(st.integers(sparsities[0], min(sparsities[1], d)))
    halves = draw(st.sampled_from([2, 2, 1, 0]))
    rng = recipes.generator(draw, d, s, halves)
    S = rng.permutation(d) < s
    v = np.zeros(d)
    # Multiples of the cone's denominator leave a whole number to share out.
    v[S] = rng.integers(1, 10, s) * cone.limit_denominator(1000).denominator
    if s < d:
        weights = rng.dirichlet(np.full(d - s, rng.choice([0.1, 1, 100])))
        v[~S] = rng.multinomial(math.floor(halves * cone * int(v.sum()) / 2), weights)
    return ConeVector(v * rng.choice([-1, 1], d) + 0.0, S)
