"""Lower bounds on v'Kv / |v_S|^2 that need no optimisation, for many supports at once."""

from dataclasses import dataclass

import numpy as np

from sparsefit.restricted.gram import DOWN, UP, Gram, Indices, rounding
from sparsefit.restricted.meter import BLOCKED_SPEEDUP, CALL
from sparsefit.validation import Array


def coherence_bounds(gram: Gram, s: int, cone: float, groups: Indices) -> Array:
    """For each row of `groups`, a bound for every support of size s among the columns it lists.

    Let |v_S| = 1, u = X v_S and w = X v_{S^c}, and let m bound the off-diagonal entries of K in the
    rows S. Then |u|^2 >= a by Gershgorin and |u'w| <= cone s m, so |u + w|^2 >= (a - cone s m)^2 / a.
    """
    off = gram.off_diagonal[groups]
    diagonal = gram.diagonal[groups] - rounding(gram.n) * gram.norms[groups] ** 2
    a = (diagonal - (s - 1) * off * UP).min(axis=1) * DOWN
    margin = np.maximum(a - cone * s * off.max(axis=1) * UP, 0)
    return np.asarray(margin * (margin / np.where(margin > 0, a, 1)) * DOWN)


@dataclass(frozen=True)
class Inverse:
    """An approximate inverse H of K, with a proof that K^-1 <= W'W / shrink, where H is W'W rounded.

    Over all v, in the cone or not, the least v'Kv / |v_S|^2 is one over the top eigenvalue of (K^-1)_SS.
    With more rows than columns the cone seldom binds, and this is the constant itself.
    """

    H: Array
    shrink: float

    def bounds(self, supports: Indices) -> Array:
        """A bound for each row of `supports`."""
        blocks = self.H[supports[:, :, None], supports[:, None, :]]
        return self._bound(_top_eigenvalues_above(blocks), supports.shape[1])

    def overall_bound(self, gram: Gram, s: int) -> float:
        """A bound for every support of size s, by the trace, by Gershgorin and by interlacing."""
        trace = np.sort(np.diagonal(self.H))[-s:].sum()
        row_sum = np.partition(np.abs(self.H), -s, axis=1)[:, -s:].sum(axis=1).max()
        top = np.array([min(trace, row_sum) * (1 + rounding(s))])
        if s > 1 and gram.meter.reserve(8 * gram.d**3 / BLOCKED_SPEEDUP):
            top = np.minimum(top, _top_eigenvalues_above(self.H[None]))
        return float(self._bound(top, s)[0])

    def _bound(self, top: Array, s: int) -> Array:
        # Rounding moved each entry of H by at most rounding(d) sqrt(H_jj H_kk), so a block by s times that.
        return self.shrink * DOWN / (top * (1 + s * rounding(len(self.H))))


def verified_inverse(gram: Gram) -> Inverse | None:
    """None if K is singular, too near it to prove otherwise, or too large for the budget."""
    from scipy.linalg.lapack import dpotrf, dtrtri

    K, d = gram.stored, gram.d
    if K is None or d > gram.n or not gram.meter.reserve(20 * CALL + 4 * d**3 / BLOCKED_SPEEDUP):
        return None
    factor, failed = dpotrf(K, lower=True)
    if failed:
        return None
    W = dtrtri(factor, lower=True)[0]
    with np.errstate(over="ignore", invalid="ignore"):
        # Whatever W is, |W K W' - I| <= defect < 1 gives K^-1 <= W'W / (1 - defect).
        reach = np.abs(W) @ gram.norms
        residual = float(np.linalg.norm(W @ K @ W.T - np.eye(d))) * (1 + rounding(d * d))
        defect = (residual + rounding(gram.n + 2 * d) * float(reach @ reach)) * UP
    return Inverse(W.T @ W, 1 - defect) if defect < 0.5 else None


def _top_eigenvalues_above(blocks: Array) -> Array:
    """Upper bounds on the largest eigenvalues of a stack of symmetric matrices with positive diagonals."""
    size = blocks.shape[-1]
    scales = np.ldexp(1.0, np.frexp(np.einsum("bii->bi", blocks).max(axis=1))[1])
    blocks = blocks / scales[:, None, None]
    values, vectors = np.linalg.eigh(blocks)
    transposed = vectors.transpose(0, 2, 1)
    # A = V L V' + R has A <= max|L| |V'V| + |R|, however inaccurate V and L are.
    skew = np.linalg.norm(transposed @ vectors - np.eye(size), axis=(1, 2))
    residual = np.linalg.norm(blocks - (vectors * values[:, None, :]) @ transposed, axis=(1, 2))
    top = np.abs(values).max(axis=1) * (1 + skew) + residual
    return np.asarray(top * (1 + 4 * size * rounding(size)) * scales)
