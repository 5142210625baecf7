"""Designs that meet the incoherence condition by construction. Random matrices almost never do."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from sparsefit import validation
from sparsefit.incoherence import INCOHERENCE, is_incoherent
from sparsefit.validation import Array, Seed

# The most entries of a matrix built here: 2 GB of float64.
MAX_ENTRIES = 2**28


def hadamard(order: int) -> Array:
    """A matrix H of ±1 with HᵀH = order·I, by doubling and by Paley's two constructions over primes."""
    order = validation.integer("order", order)
    _check_size(order, order)
    if not _has_hadamard(order):
        following = next(filter(_has_hadamard, itertools.count(order)))
        raise ValueError(f"no Hadamard matrix of order {order} is built here; the next order is {following}")
    if order == 1:
        return np.ones((1, 1))
    doubling = np.array([[1.0, 1.0], [1.0, -1.0]])
    if order % 2 == 0 and _has_hadamard(order // 2):
        return np.kron(doubling, hadamard(order // 2)).astype(np.float64, copy=False)
    if _is_prime(order - 1):
        return _conference(order - 1) + np.eye(order)
    half = order // 2
    H: Array = np.kron(_conference(half - 1), doubling) + np.kron(np.eye(half), [[1, -1], [-1, -1]])
    return H


def orthogonal_design(n: int, d: int, *, seed: Seed = None) -> Array:
    """A random n × d design with XᵀX/n = I: exactly, with entries ±1, when `hadamard(n)` exists."""
    n = validation.integer("n", n)
    d = validation.integer("d", d, 1, n)
    _check_size(n, d)
    rng = validation.generator(seed)
    if not _has_hadamard(n):
        return math.sqrt(n) * np.linalg.qr(rng.standard_normal((n, d))).Q.astype(np.float64, copy=False)
    # Columns of a doubled matrix are Kronecker products, so the n × n matrix is never formed.
    core = n
    while core % 2 == 0 and _has_hadamard(core // 2):
        core //= 2
    outer, inner = np.divmod(rng.choice(n, d, replace=False), core)
    signs = 1.0 - 2.0 * (np.bitwise_count(np.arange(n // core)[:, None] & outer) & 1)
    X: Array = (signs[:, None, :] * hadamard(core)[:, inner]).reshape(n, d)
    X *= rng.choice([-1.0, 1.0], (n, 1))
    return X


def boundary_design(pattern: ArrayLike, s: int, *, constant: int | Fraction = INCOHERENCE) -> Array:
    """An integer design with XᵀX/n = I + pattern/(constant·s) exactly. It chooses n itself.

    `pattern` is symmetric with entries −1, 0 or 1, and the Gram matrix must be diagonally dominant,
    which it is whenever d ≤ constant·s. All −1 with d = 14s is the worst design for the restricted
    eigenvalue.
    """
    E = validation.square("pattern", pattern)
    if not (np.isin(E, (-1, 0, 1)).all() and np.array_equal(E, E.T)):
        raise ValueError("pattern must be symmetric, with entries -1, 0 or 1")
    validation.positive("constant", constant)
    step, unit = (1 / (Fraction(constant) * validation.integer("s", s))).as_integer_ratio()
    d = len(E)
    _check_size(max(unit, step), d)
    spare = unit + step * (np.diag(E) + np.abs(np.diag(E)) - np.abs(E).sum(axis=0))
    if spare.min() < 0:
        raise ValueError(
            f"column {spare.argmin()} of pattern has too many nonzero entries; keep at most {unit // step}"
        )
    # A row r·(e_j ± e_k) adds ±r² to one pair of entries, and a row r·e_j completes the diagonal.
    rows = [(j, k, r, r * E[j, k]) for j, k in np.argwhere(np.triu(E, 1)) for r in _square_roots(step)]
    rows += [(j, j, r, r) for j in range(d) for r in _square_roots(int(spare[j]))]
    scale = max(1, math.ceil(math.sqrt(len(rows) / unit)))
    _check_size(unit * scale**2, d)
    X = np.zeros((unit * scale**2, d))
    for i, (j, k, first, second) in enumerate(rows):
        X[i, j], X[i, k] = scale * first, scale * second
    return X


def wide_boundary_design(s: int) -> Array:
    """A design of ±1 with more columns than rows and coherence exactly 1/(14s); 56 × 60 for s = 1.

    It is a Hadamard matrix of order r(14s + 1) less r rows on which two of its columns agree.
    """
    rows_kept = INCOHERENCE * validation.integer("s", s)
    dropped = 0
    while True:
        dropped += 4
        order = dropped * (rows_kept + 1)
        _check_size(order, order)
        if _has_hadamard(order):
            H = hadamard(order)
            if np.unique(H[:dropped] * H[0], axis=1).shape[1] < order:
                return H[dropped:]


def incoherent_design(n: int, d: int, s: int, *, seed: Seed = None) -> Array:
    """A random n × d design that is incoherent at sparsity s, verified before it is returned.

    Any d ≤ n is possible. For d > n it tries a Hadamard matrix less a few rows, two orthogonal bases side
    by side (d ≤ 2n, n ≥ 196s²) and random signs, and raises ValueError if none is incoherent.
    """
    n, d = validation.integer("n", n), validation.integer("d", d)
    s = validation.integer("s", s, 1, d)
    _check_size(n, d)
    rng = validation.generator(seed)
    limit = INCOHERENCE * s
    if d > n and (d - n) * limit**2 > n * (d - 1):
        raise ValueError(f"no {n} x {d} design is incoherent at s={s} (Welch bound); raise n or lower d or s")
    for X in _wide_candidates(n, d, limit, rng) if d > n else [_perturbed_orthogonal(n, d, limit, rng)]:
        if is_incoherent(X, s):
            return X
    raise ValueError(f"found no {n} x {d} design that is incoherent at s={s}; raise n or lower d or s")


def _perturbed_orthogonal(n: int, d: int, limit: int, rng: np.random.Generator) -> Array:
    E = np.triu(rng.uniform(-0.999, 0.999, (d, d))) / limit
    E += np.triu(E, 1).T
    if d > limit:  # No longer diagonally dominant: shrink E until I + E is safely definite.
        E /= max(1.0, -1.1 * np.linalg.eigvalsh(E)[0])
    return orthogonal_design(n, d, seed=rng) @ np.linalg.cholesky(np.eye(d) + E).T


def _wide_candidates(n: int, d: int, limit: int, rng: np.random.Generator) -> Iterator[Array]:
    order = next(filter(_has_hadamard, itertools.count(d)))
    if (order - n) * limit <= 4 * n:  # The dropped rows partly cancel, so more than n/limit may go.
        yield orthogonal_design(order, d, seed=rng)[:n]
    if d <= 2 * n and n >= limit**2:
        angles = 2 * np.pi / n * np.outer(np.arange(n), np.arange(d - n))
        flat = orthogonal_design(n, d - n, seed=rng) if _has_hadamard(n) else np.cos(angles) + np.sin(angles)
        yield np.hstack([math.sqrt(n) * np.eye(n), flat])[:, rng.permutation(d)]
    yield rng.choice([-1.0, 1.0], (n, d))


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise ValueError(f"a {rows} x {columns} matrix is past the limit of {MAX_ENTRIES} entries")


def _square_roots(total: int) -> Iterator[int]:
    """A few positive integers whose squares add up to `total`."""
    while total:
        root = math.isqrt(total)
        yield root
        total -= root**2


def _is_prime(q: int) -> bool:
    return q > 1 and all(q % factor for factor in range(2, math.isqrt(q) + 1))


@lru_cache(maxsize=1024)
def _has_hadamard(order: int) -> bool:
    if order % 4:
        return order <= 2
    return _has_hadamard(order // 2) or _is_prime(order - 1) or (order % 8 == 4 and _is_prime(order // 2 - 1))


def _conference(q: int) -> Array:
    """Paley's conference matrix of order q + 1 for an odd prime q: skew if q ≡ 3 mod 4, else symmetric."""
    residues = np.arange(q)
    character = -np.ones(q)
    character[residues**2 % q] = 1
    character[0] = 0
    C = np.zeros((q + 1, q + 1))
    C[0, 1:], C[1:, 0] = 1, character[-1]
    C[1:, 1:] = character[(residues[:, None] - residues) % q]
    return C
