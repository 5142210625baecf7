"""Symmetric matrices with awkward spectra, and sparse covariance matrices on the edge of their class."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

from sparsecheck.strategies.matrices import symmetric_matrices
from sparsecheck.strategies.recipes import generator
from sparsespec.claim import Case


@st.composite
def awkward_spectra(draw: st.DrawFn) -> Case:
    """A symmetric A, at a scale where its square may overflow or vanish."""
    A = draw(symmetric_matrices() | _exact_ties())
    return {"A": A * draw(st.sampled_from([1.0, -1.0, 2.0**-600, 2.0**600]))}


@st.composite
def _exact_ties(draw: st.DrawFn) -> Any:
    """Integers whose extreme eigenvalue is exactly repeated, or exactly matched by one of the other sign."""
    p = draw(st.integers(2, 8))
    rng = generator(draw, p)
    v = rng.integers(1, 6, p)
    reflection = (v @ v) * np.eye(p) - 2 * np.outer(v, v)
    return (reflection * rng.choice([-5, -5, 5, 1, 0], p)) @ reflection


@st.composite
def sparse_covariances(draw: st.DrawFn) -> Case:
    """Σ in G_q(c) for the least c possible, with a τ at or above ‖Σ‖ and a point (v, t) of the tail."""
    p, root = draw(st.sampled_from([2, 3, 4, 5, 8])), draw(st.sampled_from([0, 2, 3, 4]))
    tight = draw(st.booleans()) and p in (2, 4, 8)
    rng = generator(draw, p, root)
    # The magnitudes are roots**root, so their q-th powers are integers.
    roots = _tight_roots(p, root, rng) if tight else _scattered_roots(p, rng)
    signs = rng.choice([-1, 1], p)
    Sigma = roots ** max(root, 1) * np.outer(signs, signs)
    Sigma += np.diag(np.abs(Sigma).sum(axis=0) + (0 if tight else rng.integers(0, 3, p)))
    ranked = -np.sort(-(roots if root else roots > 0).astype(int), axis=0)
    c = int((np.arange(1, p + 1)[:, None] * ranked).max())
    tau = int(2 * Sigma[0, 0] if tight else math.floor(np.linalg.norm(Sigma, 2) * (1 + 1e-9)) + 1)
    return {
        "Sigma": Sigma,
        "q": Fraction(1, root) if root else Fraction(0),
        "c": c if root else c + Fraction(int(rng.integers(4)), 4),
        "tau": tau,
        "v": signs if tight else signs * rng.integers(1, 5, p),
        "t": Fraction(math.isqrt(tau) + 1) * Fraction(2) ** int(rng.integers(-4, 8)),
    }


def _tight_roots(p: int, root: int, rng: Generator) -> Any:
    """Entry (i, j) depends on i xor j, so every column is the same up to order, and tight at every rank."""
    ranks = np.arange(1, p)
    by_rank = math.lcm(*ranks.tolist()) * rng.integers(1, 4) // ranks
    kept = by_rank if root else by_rank * (ranks <= rng.integers(1, p))
    return np.append(0, rng.permutation(kept))[np.arange(p)[:, None] ^ np.arange(p)]


def _scattered_roots(p: int, rng: Generator) -> Any:
    upper = np.triu(rng.integers(1, 9, (p, p)) * (rng.random((p, p)) < 0.6), 1)
    return upper + upper.T
