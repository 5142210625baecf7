"""Small samples far from the origin, and small statistical experiments."""

import numpy as np
from hypothesis import strategies as st

from sparsecheck.strategies.recipes import generator
from sparsespec.claim import Case


@st.composite
def offset_samples(draw: st.DrawFn) -> Case:
    """Rows X about a mean `mu` that can dwarf their spread; sometimes a small population to draw from."""
    n, p = draw(st.integers(1, 12)), draw(st.integers(1, 4))
    offset = draw(st.sampled_from([0, 1e3, 1e9, -1e9, 1e13]))
    draws = draw(st.sampled_from([0, 0, 0, 1, 2, 2, 3]))
    rng = generator(draw, n, p)
    mu = offset * rng.integers(1, 4, p) + rng.integers(-3, 4, p)
    spread = rng.choice([1, 1, 1, 0.1, 1e4, 0], p)
    case = {"X": mu + spread * rng.integers(-9, 10, (n, p)), "mu": mu}
    if draws:
        case |= {"population": rng.integers(-9, 10, (5 - max(draws, 2), min(p, 2))), "draws": draws}
    return case


@st.composite
def finite_experiments(draw: st.DrawFn) -> Case:
    """Up to three laws, which may coincide or not overlap, their targets, and an estimator."""
    m, p = draw(st.sampled_from([0, 1] + [2] * 8 + [3] * 6)), draw(st.integers(1, 3))
    k, n = draw(st.sampled_from([(1, 1), (2, 1), (3, 1), (2, 2)]))
    rng = generator(draw, n, p)
    weights = rng.integers(0, 5, (m, k))
    weights[np.arange(m), rng.integers(k, size=m)] += 1
    targets = rng.integers(-5, 6, (m, p, p))
    if draw(st.booleans()):
        targets = targets @ targets.transpose(0, 2, 1)
    # Estimates between two targets are the competitive ones.
    shares = rng.integers(0, 5, (k,) * n + (1, 1)) / 4
    estimator = shares * targets[0] + (1 - shares) * targets[-1] if m else shares * np.eye(p)
    return {"weights": weights, "targets": targets, "n": n, "estimator": estimator}
