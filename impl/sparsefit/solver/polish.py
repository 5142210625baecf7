"""The last resort: certify an answer, and correct it if need be, in twice the working precision.

Floats fall short when there are many rows, the means are large, the penalty is near the rounding
error of a score, or the Gram matrix has lost the difference between two columns. Here θ is a sum
high + low, whose residual on the caller's own data is a far better dual point than that of any
vector of floats. Newton steps on the accurate scores refine it, and change its support as needed.
"""

import math
from typing import NamedTuple

import numpy as np

from sparsefit.solver import active_set, compensated
from sparsefit.solver.columns import Columns
from sparsefit.solver.gap import duality_gap, relative_gap
from sparsefit.solver.jit import Indices
from sparsefit.solver.problem import UNIT_ROUNDOFF, Batch, Design
from sparsefit.solver.working_set import MAX_GRAM_COLUMNS, WorkingSet
from sparsefit.validation import Array

_MAX_DENSE_ENTRIES = 2**25  # For a QR factorisation of the support.
_GRAM_STEPS = 2  # The cheaper factor is tried this often.
_PATIENCE = 3  # Steps that change no sign and do not halve the gap.
_MAX_WORK = 1e12  # In rows × support², summed over the steps: about a minute.


class _Evaluation(NamedTuple):
    scores: Array
    errors: Array
    intercept: float
    gap: float


def polish(design: Design, problem: Batch, coef: Array, tol: float) -> tuple[float, float]:
    """Improve `coef` in place for a batch of one. Returns its intercept and relative gap."""
    n, d = design.raw.shape
    penalties, low = problem.levels[0] * design.factors, np.zeros(d)
    state = _evaluate(design, problem, coef, low, tol)
    idle, work = 0, 0.0
    for step in range(50 + 10 * min(n, d)):
        support = np.count_nonzero(coef)
        work += min(n, _MAX_DENSE_ENTRIES / (support + 1)) * support**2 + support**3
        if state.gap <= tol or idle == _PATIENCE or work > _MAX_WORK or support >= MAX_GRAM_COLUMNS:
            break
        before, signs = state.gap, np.sign(coef)
        violations = np.abs(state.scores) - state.errors - penalties * (1 + 8 * UNIT_ROUNDOFF)
        entering = int(np.argmax(np.where((coef == 0) & (violations > 0), violations / design.sizes, 0.0)))
        wanted = signs.copy()
        if coef[entering] == 0 and violations[entering] > 0:
            wanted[entering] = np.sign(state.scores[entering])
        _step(design, state.scores - penalties * wanted, wanted, coef, low, use_gram=step < _GRAM_STEPS)
        state = _evaluate(design, problem, coef, low, tol)
        progress = step < _GRAM_STEPS or state.gap < before / 2 or not np.array_equal(signs, np.sign(coef))
        idle = 0 if progress else idle + 1
    return state.intercept, state.gap


def _step(design: Design, slopes: Array, signs: Array, high: Array, low: Array, *, use_gram: bool) -> None:
    """Move high + low to the minimum over the given signs, or over those that survive on the way."""
    active = np.flatnonzero(signs)
    if not (size := len(active)):
        return
    factor = _factor(design, active, use_gram=use_gram)
    moved, reached = np.zeros(size), high[active]
    order, scratch = np.arange(size, dtype=np.int64), np.empty((2, size))
    active_set.newton(factor, order, size, slopes[active], signs[active], reached, moved, scratch)
    if np.isfinite(moved).all():
        total, lost = compensated.two_sum(high[active], moved)
        total, lost = compensated.two_sum(total, lost + low[active])
        kept = (reached != 0) & (np.sign(total) == signs[active])
        high[active], low[active] = np.where(kept, total, 0.0), np.where(kept, lost, 0.0)


def _factor(design: Design, active: Indices, *, use_gram: bool) -> Array:
    """R with R'R near the Gram matrix. QR resolves angles down to the rounding error, not its root."""
    n, size, norms = design.raw.shape[0], len(active), design.sizes[active]
    if use_gram or n * size > _MAX_DENSE_ENTRIES:
        return active_set.factorise(WorkingSet(design, active).gram(), size)
    stacked = np.hstack([design.gather(active, np.empty((size, n))), np.diag(16 * UNIT_ROUNDOFF * norms)])
    return np.ascontiguousarray(np.linalg.qr(stacked.T, mode="r"))


def _evaluate(design: Design, problem: Batch, high: Array, low: Array, tol: float) -> _Evaluation:
    """Bound the excess of `high`, with the residual of high + low as the dual point."""
    loss, n, level = design.loss, design.raw.shape[0], problem.levels[0]
    support, root_total = np.flatnonzero(high), math.sqrt(loss.total)
    columns = _raw_columns(design, support)
    residual = np.array(problem.raw[0]), np.zeros(n)
    compensated.subtract_fit(*columns, high[support], low[support], *residual)
    # What doubled precision can lose, relative to the sizes of the uncentred vectors.
    rounding = 4 * ((n + len(support) + 8) * UNIT_ROUNDOFF) ** 2
    raw_sizes = 2 * design.sizes + root_total * np.abs(design.means)
    mass = problem.sizes[0] + root_total * abs(problem.means[0]) + raw_sizes[support] @ np.abs(high[support])
    distance = 2 * rounding * mass + design.sizes[support] @ np.abs(low[support]) * (1 + design.rounding)
    intercept = leftover = 0.0
    if loss.fit_intercept:
        shifts, leftover = _centre(design, *residual)
        best = [*shifts, float(design.means @ low)]
        intercept = math.fsum(best)
        distance += root_total * abs(math.fsum([*best, -intercept])) + 2 * leftover
        distance += design.rounding * design.sizes[support] @ np.abs(low[support])

    dual = residual[0] * loss.roots(n)
    dual_norm = math.sqrt(dual @ dual) * (1 + design.rounding)
    scores = design.scores(dual[None])[0]
    errors = 2 * design.rounding * dual_norm * design.sizes
    if loss.weights is not None:
        compensated.multiply(loss.weights, *residual)
    doubtful = np.flatnonzero((np.abs(scores) + errors > level * design.factors) | (high != 0))
    if not np.array_equal(doubtful, support):
        columns = _raw_columns(design, doubtful)
    accurate = np.empty(len(doubtful))
    compensated.correlate(*columns, *residual, accurate)
    scores[doubtful] = accurate
    errors[doubtful] = (
        2 * UNIT_ROUNDOFF * np.abs(accurate) + (2 * rounding * dual_norm + leftover) * raw_sizes[doubtful]
    )

    def bound(scores: Array, errors: Array, moved: float) -> float:
        gap = duality_gap(
            scores,
            errors,
            1.0,
            design.factors,
            level,
            support,
            high[support],
            dual_norm + moved,
            distance + moved,
        )
        return relative_gap(gap, problem.norms[0], problem.sizes[0], design.rounding)

    gap = bound(scores, errors, 0.0)
    if gap > tol and (repair := _repair(design, scores, errors, level, high)) is not None:
        gap = min(gap, bound(*repair))
    return _Evaluation(scores, errors, intercept, gap)


def _repair(
    design: Design, scores: Array, errors: Array, level: float, coef: Array
) -> tuple[Array, Array, float] | None:
    """Scores and errors of a nearby dual point, and its distance, when penalties are too small to resolve.

    If the columns concerned are independent, some point within ‖miss‖/σ gives them exactly the scores
    wanted, where σ is their least singular value. It need not be computed.
    """
    n, penalties = design.raw.shape[0], level * design.factors
    if not np.any(errors > 64 * UNIT_ROUNDOFF * penalties, where=np.abs(scores) + errors > penalties):
        return None
    pinned = np.flatnonzero((coef != 0) | (np.abs(scores) + errors > penalties))
    if len(pinned) > n or n * len(pinned) > _MAX_DENSE_ENTRIES:
        return None
    sizes = design.sizes[pinned]
    scaled = design.gather(pinned, np.empty((len(pinned), n))) / sizes[:, None]
    least = np.linalg.svd(scaled, compute_uv=False)[-1] / 2 - 4 * len(pinned) * design.rounding
    if not least > 0:
        return None
    wanted = np.where(coef != 0, np.sign(coef) * penalties, np.clip(scores, -penalties, penalties))[pinned]
    moved = float(np.linalg.norm((np.abs(scores[pinned] - wanted) + errors[pinned]) / sizes) / least)
    scores, errors = scores.copy(), errors + moved * design.sizes * (1 + design.rounding)
    scores[pinned], errors[pinned] = wanted, 0.0
    return scores, errors, moved


def _centre(design: Design, high: Array, low: Array) -> tuple[list[float], float]:
    """Remove the weighted mean of high + low. Returns the parts removed, and the norm of the rest of it."""
    loss, n = design.loss, len(high)
    ones = Columns.dense(np.ones((1, n)))
    weights = ones if loss.weights is None else Columns.dense(loss.weights[None])
    shifts, total = [], np.empty(1)
    compensated.correlate(*weights, high, low, total)
    for _ in range(3):  # Each pass gains the digits of one float.
        shifts.append(float(total[0]) / loss.total)
        compensated.subtract_fit(*ones, np.array(shifts[-1:]), np.zeros(1), high, low)
        compensated.correlate(*weights, high, low, total)
    return shifts, 2 * abs(float(total[0])) / math.sqrt(loss.total)


def _raw_columns(design: Design, which: Indices) -> Columns:
    if isinstance(design.raw, np.ndarray):
        return Columns.dense(np.ascontiguousarray(design.raw.T[which]))
    return Columns.sparse(design.raw).select(which)
