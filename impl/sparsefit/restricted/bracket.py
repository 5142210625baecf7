"""The public function: which bounds are tried, in which order, and the final rounding."""

import math
import sys
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from sparsefit import validation
from sparsefit.restricted.bounds import Inverse, coherence_bounds, verified_inverse
from sparsefit.restricted.branching import branch_and_bound, enumerable
from sparsefit.restricted.descent import Incumbent, starts
from sparsefit.restricted.gram import DOWN, UP, Gram, Indices, rounding
from sparsefit.restricted.meter import Meter
from sparsefit.restricted.sector import ConePoint
from sparsefit.validation import Array

_LARGEST_CONE = 1e6
_LARGEST_SPARSITY = 2000
# Below this a lower bound may have been rounded up by underflow.
_SMALLEST_BOUND = 2.0**-900


@dataclass(frozen=True, eq=False)
class EigenvalueBracket:
    """Proved bounds on the best constant kappa^2 in the restricted eigenvalue condition.

    `vector` lies in the cone of `support`, and |X vector|^2 / n <= upper |vector[support]|^2, both exactly.
    `closed` says that the bracket is as narrow as was asked, or as rounding allows.
    """

    lower: float
    upper: float
    support: tuple[int, ...]
    vector: Array
    closed: bool


def restricted_eigenvalue(
    X: Any,
    s: int,
    *,
    support: Any = None,
    cone: float = 3,
    budget: float | None = 10.0,
    work: float | None = None,
    tol: float = 1e-6,
) -> EigenvalueBracket:
    """Bracket the least |Xv|^2 / (n |v_S|^2) over |S| <= s and |v_{S^c}|_1 <= cone |v_S|_1.

    X is dense or sparse, and is used as given, without centring or scaling. The search ends when the
    bracket is narrower than `tol` times its upper end, after `budget` seconds, or after `work` units of
    work (about 1e9 a second). Both ends are valid whenever it ends. With `budget=None` the clock has no
    say, and the same call gives the same answer. `support` fixes S to these s column indices.
    """
    X = validation.design("X", X)
    s = validation.integer("s", s, 1, min(X.shape[1], _LARGEST_SPARSITY))
    if support is not None:
        support = np.unique([validation.integer("support", j, 0, X.shape[1] - 1) for j in support])
        if len(support) != s:
            raise ValueError(f"support must list s = {s} different columns, got {len(support)}")
    cone = validation.nonnegative("cone", cone)
    if cone > _LARGEST_CONE:
        raise ValueError(f"cone must be at most {_LARGEST_CONE:g}, got {cone}")
    tol = validation.probability("tol", tol)
    if budget is None and work is None:
        raise ValueError("budget and work cannot both be None: the exact constant takes exponential time")
    meter = Meter(
        None if budget is None else validation.positive("budget", budget),
        None if work is None else validation.positive("work", work),
    )
    gram = Gram(X, meter)
    best = Incumbent(gram, s, cone, tol, support)
    shortest = best.vector.columns[:1]
    if not abs(X[:, shortest]).max():
        return EigenvalueBracket(0.0, 0.0, *_witness(best), closed=True)
    lower = _search(best) if support is None else _search_support(best, support)
    values = best.vector.values
    weight = Fraction(float(values[:s] @ values[:s]) * (1 - rounding(s)))
    upper = Fraction(gram.image_norm_above(best.vector.columns, values)) ** 2 / weight
    return EigenvalueBracket(
        _round(Fraction(lower if lower > _SMALLEST_BOUND else 0) * gram.unit, toward=0.0),
        _round(upper * gram.unit, toward=math.inf),
        *_witness(best),
        closed=bool(lower >= best.enough),
    )


def _search(best: Incumbent) -> float:
    """Improve `best`, and return a lower bound in the units of K. Cheaper stages come first."""
    gram, s = best.gram, best.s
    lower = float(coherence_bounds(gram, s, best.cone, np.arange(gram.d)[None])[0])
    inverse = verified_inverse(gram) if lower < best.enough else None
    if inverse is not None:
        lower = max(lower, inverse.overall_bound(gram, s))
    for start in starts(gram, s, inverse):
        if lower >= best.enough or gram.meter.exhausted:
            return lower
        best.descend(start)
    listable = enumerable(gram.d, s)
    if lower < best.enough and s > 1 and not (listable and inverse):
        lower = max(lower, _through_largest_entry(best, inverse))
    if lower < best.enough and listable:
        lower = max(lower, branch_and_bound(best, inverse))
    return lower


def _search_support(best: Incumbent, support: Indices) -> float:
    """As `_search`, for one support. The descent starts from the weakest direction within it."""
    best.descend(ConePoint(support, np.linalg.eigh(best.gram.block(support))[1][:, 0]))
    return branch_and_bound(best, verified_inverse(best.gram))


def _through_largest_entry(best: Incumbent, inverse: Inverse | None) -> float:
    """A bound from d convex problems, for when there are too many supports to finish.

    If m is the largest magnitude in v_S, then |v|_1 <= (1 + cone) s m and |v_S|^2 <= s m^2. So the
    constant is at least 1/s of the constant at sparsity 1 for the cone (1 + cone) s - 1.
    """
    wider = Incumbent(best.gram, 1, (1 + best.cone) * best.s * UP - 1, best.tol)
    return branch_and_bound(wider, inverse) / best.s * DOWN


def _witness(best: Incumbent) -> tuple[tuple[int, ...], Array]:
    vector = np.zeros(best.gram.d)
    vector[best.vector.columns] = best.vector.values
    return tuple(sorted(best.vector.columns[: best.s].tolist())), vector


def _round(value: Fraction, *, toward: float) -> float:
    """The nearest float on the side of `toward`, which is 0 or infinity."""
    nearest = float(min(value, Fraction(sys.float_info.max)))
    wrong_side = nearest < value if toward else nearest > value
    return math.nextafter(nearest, toward) if wrong_side else nearest
