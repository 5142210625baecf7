"""Membership of the sparse covariance class G_q(c), and of the class of laws P_q(τ, c) built on it."""

import decimal
import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sparsefit import validation
from sparsefit.covariance import is_covariance, operator_norm, sample_covariance
from sparsefit.validation import Array

# A finite law's tail constant takes (3^m − 1)/2 least-squares problems for m atoms, up to sign.
MAX_ATOM_PAIRS = 10

# Relative differences below this may be due to rounding.
_CLOSE = 1e-12


def sparsity_radius(Sigma: ArrayLike, q: float | Fraction) -> float:
    """The least c with Σ in G_q(c), rounded.

    That is the largest k·|σ|₍ₖ₎^q, where |σ|₍ₖ₎ is the k-th largest off-diagonal magnitude of a column. For
    q = 0 it is the largest number of nonzero off-diagonal entries in a column.
    """
    return float(_weak_norm_terms(_ranked_magnitudes(Sigma), q).max())


def in_sparse_class(Sigma: ArrayLike, q: float | Fraction, c: float | Fraction) -> bool:
    """Whether Σ is a covariance matrix in G_q(c). The comparison with c is exact, boundary included."""
    magnitudes = _ranked_magnitudes(Sigma)
    terms, limit = _weak_norm_terms(magnitudes, q), validation.nonnegative("c", c)
    close = np.isclose(terms, limit, rtol=_CLOSE, atol=np.finfo(float).tiny) & (magnitudes > 0)
    if (terms[~close] > limit).any():
        return False
    return is_covariance(Sigma) and all(
        _power_at_most(float(magnitudes[k]), _fraction(q), _fraction(c) / (k + 1))
        for k in np.flatnonzero(close).tolist()
    )


@dataclass(frozen=True, eq=False)
class GaussianLaw:
    """A normal law, with any mean."""

    covariance: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "covariance", validation.square("covariance", self.covariance).copy())
        if not is_covariance(self.covariance):
            raise ValueError("covariance must be symmetric and positive semidefinite")

    @cached_property
    def tail_constant(self) -> float:
        """The least τ with P(|vᵀ(X − EX)| > t) ≤ exp(−t²/2τ) for all unit v and t > 0."""
        return operator_norm(self.covariance)


@dataclass(frozen=True, eq=False)
class FiniteLaw:
    """The law that takes row i of `atoms` with probability `probabilities[i]`."""

    atoms: Array
    probabilities: Array

    def __post_init__(self) -> None:
        atoms = validation.matrix("atoms", self.atoms)
        weights = validation.vector("probabilities", self.probabilities, len(atoms))
        weights = validation.distributions("probabilities", weights)
        object.__setattr__(self, "atoms", atoms[weights > 0])
        object.__setattr__(self, "probabilities", weights[weights > 0])

    @cached_property
    def _centred(self) -> Array:
        shifted = self.atoms - self.atoms[self.probabilities.argmax()]
        mean = self.probabilities @ shifted
        centred: Array = shifted - mean
        # Whether an atom sits at the mean decides if any τ will do, so rounding must not move it off.
        centred[np.abs(centred) <= _CLOSE * (self.probabilities @ np.abs(shifted))] = 0
        return centred

    @cached_property
    def covariance(self) -> Array:
        weighted = np.sqrt(len(self.atoms) * self.probabilities)[:, None] * self._centred
        return sample_covariance(weighted, mean=np.zeros(weighted.shape[1]))

    @cached_property
    def tail_constant(self) -> float:
        """The least τ with P(|vᵀ(X − EX)| > t) ≤ exp(−t²/2τ) for all unit v and t > 0.

        The bound is below 1 at every t, so this is infinite unless an atom sits at the mean.
        """
        from scipy.optimize import nnls

        moved = self._centred.any(axis=1)
        if moved.all() or not moved.any():
            return math.inf if moved.all() else 0.0
        scale = float(np.abs(self._centred).max())
        rows = self._centred[moved] / scale
        leading = rows[np.arange(len(rows)), (rows != 0).argmax(axis=1)]
        rows *= np.sign(leading)[:, None]
        # The mean is rounded, so an atom and its mirror image may differ in their last digits.
        _, first, owner = np.unique(np.rint(rows / _CLOSE), axis=0, return_index=True, return_inverse=True)
        rows = rows[first]
        if len(rows) > MAX_ATOM_PAIRS:
            raise ValueError(f"atoms may have {MAX_ATOM_PAIRS} distinct rows up to sign, got {len(rows)}")
        masses = np.bincount(owner.ravel(), self.probabilities[moved])
        at_mean = self.probabilities[~moved].sum()
        target = np.append(np.zeros(rows.shape[1]), 1)
        worst = 0.0
        # The largest t that one unit vector exceeds on a set of signed atoms is the distance from the
        # origin to their convex hull. Half of the sign patterns mirror the other half.
        for pattern in itertools.islice(itertools.product((1, 0, -1), repeat=len(rows)), 3 ** len(rows) // 2):
            signs = np.array(pattern)
            signed = (signs[:, None] * rows)[signs != 0]
            weights = nnls(np.vstack([signed.T, np.ones(len(signed))]), target)[0]
            nearest = weights @ signed / weights.sum()
            inside, outside = masses[signs != 0].sum(), at_mean + masses[signs == 0].sum()
            worst = max(worst, float(nearest @ nearest) / (2 * math.log1p(outside / inside)))
        return worst * scale * scale


def in_law_class(law: GaussianLaw | FiniteLaw, q: float | Fraction, c: float | Fraction, tau: float) -> bool:
    """Whether the law is in P_q(τ, c): its covariance is in G_q(c) and its tail constant is at most τ.

    Both are computed in floating point, so a law within a relative 1e-12 of τ counts as a member.
    """
    if not isinstance(law, GaussianLaw | FiniteLaw):
        raise ValueError(f"law must be a GaussianLaw or a FiniteLaw, got {type(law).__name__}")
    tau = validation.positive("tau", tau)
    return in_sparse_class(law.covariance, q, c) and law.tail_constant <= tau * (1 + _CLOSE)


def _ranked_magnitudes(Sigma: ArrayLike) -> Array:
    """For each k, the largest over the columns of the k-th largest off-diagonal magnitude."""
    magnitudes = np.abs(validation.square("Sigma", Sigma))
    if len(magnitudes) < 2:
        raise ValueError("Sigma must be at least 2 x 2")
    np.fill_diagonal(magnitudes, 0)
    ranked: Array = np.sort(magnitudes, axis=0).max(axis=1)[:0:-1]
    return ranked


def _weak_norm_terms(magnitudes: Array, q: float | Fraction) -> Array:
    power = validation.exponent("q", q)
    return np.where(magnitudes > 0, np.arange(1, len(magnitudes) + 1) * magnitudes**power, 0)


def _fraction(value: float | Fraction) -> Fraction:
    return value if isinstance(value, Fraction) else Fraction(float(value))


def _power_at_most(base: float, exponent: Fraction, limit: Fraction) -> bool:
    if base == 1 or limit == 0:
        return limit >= 1
    if exponent.denominator <= 1074:
        return bool(Fraction(base) ** exponent.numerator <= limit**exponent.denominator)
    # No other float has a rational root of so high an order, so there is no tie and more digits decide.
    with decimal.localcontext(decimal.Context(prec=400)):
        left = decimal.Decimal(base).ln() * exponent.numerator
        return left <= (decimal.Decimal(limit.numerator) / limit.denominator).ln() * exponent.denominator
