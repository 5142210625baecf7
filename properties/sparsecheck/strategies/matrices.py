"""Symmetric matrices, with the spectra that entry-by-entry drawing almost never gives."""

from collections.abc import Callable

import numpy as np
from hypothesis import strategies as st

from sparsecheck.strategies import recipes
from sparsefit.validation import Array

# Each draws p eigenvalues.
_SPECTRA: tuple[Callable[[int, np.random.Generator], Array], ...] = (
    lambda p, rng: rng.standard_normal(p),
    lambda p, rng: rng.choice([-1.0, 1.0], p),  # repeated, and tied in magnitude
    lambda p, rng: rng.standard_normal(p) * (np.arange(p) <= rng.integers(p) // 2),  # low rank
    lambda p, rng: rng.choice([-1.0, 1.0]) * np.logspace(0, -12, p),  # definite and ill-conditioned
    lambda p, rng: rng.choice([-1.0, 1.0], p) * (1 + 1e-9 * rng.random(p)),  # nearly tied
)


def symmetric_matrices(*, min_size: int = 1, max_size: int = 8) -> st.SearchStrategy[Array]:
    """Exactly symmetric float matrices: of small whole numbers, or with a chosen spectrum and scale.

    The spectra are generic, repeated, nearly tied, of low rank or ill-conditioned, each up to rounding.
    """
    return _matrices(*recipes.sizes("size", min_size, max_size, largest=2000))


@st.composite
def _matrices(draw: st.DrawFn, low: int, high: int) -> Array:
    p = draw(st.integers(low, high))
    kind = draw(st.integers(0, len(_SPECTRA) + 1))
    rng = recipes.generator(draw, p, kind)
    if kind < 2:
        A = rng.integers(-9, 10, (p, p)).astype(float)
    else:
        basis = np.linalg.qr(rng.standard_normal((p, p))).Q
        A = (basis * _SPECTRA[kind - 2](p, rng)) @ basis.T * rng.choice([1, 1, 1, 1e-8, 1e8])
    return np.asarray(np.triu(A) + np.triu(A, 1).T, float)
