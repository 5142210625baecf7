"""Coordinate descent on the residual, for working sets whose Gram matrix would cost more than it saves."""

import math

import numpy as np

from sparsefit.solver import columns as kernels
from sparsefit.solver.problem import Batch
from sparsefit.solver.working_set import WorkingSet
from sparsefit.validation import Array

_MEMORY = 6  # Sweeps between extrapolations.
_ROUNDING_FLOOR = 2.0**-48


def descend(
    work: WorkingSet, problem: Batch, level: float, accuracy: float, coef: Array, budget: float
) -> bool:
    """Improve `coef` until the KKT violations are within `accuracy` of λ.

    Gives up, and returns False, once that seems to need more work than `budget` sweeps of the working set.
    """
    design, columns = work.design, work.columns()
    squares, penalties = design.squares[work.members], level * design.factors[work.members]
    offsets = np.zeros(len(coef)) if design.offsets is None else design.offsets[work.members]
    unit = None if design.offsets is None else design.unit()
    residual = work.residuals(problem, coef[None])[0]
    accuracy = max(
        accuracy, _ROUNDING_FLOOR * problem.norms[0] * float(np.max(np.sqrt(squares) / penalties)) / 16
    )

    def sweep(which, part):
        offset = 0.0 if unit is None else float(residual @ unit)
        return kernels.sweep(*which, offset, part, residual)

    everything = (*columns, squares, offsets, penalties)
    spent, previous = 0.0, math.inf
    while (worst := sweep(everything, coef)) > accuracy:
        support = np.flatnonzero(coef)
        cost = 1 + _MEMORY * len(support) / len(coef)
        spent += cost
        if spent > budget or (
            spent > 3 * cost
            and math.log(worst / accuracy) * cost > budget * max(math.log(previous / worst), 0.1)
        ):
            return False
        previous = worst
        active = (*columns.select(support), squares[support], offsets[support], penalties[support])
        coefs, residuals = np.empty((_MEMORY + 1, len(support))), np.empty((_MEMORY + 1, len(residual)))
        coefs[0], residuals[0] = coef[support], residual
        for k in range(1, _MEMORY + 1):
            coefs[k] = coefs[k - 1]
            done = sweep(active, coefs[k]) <= accuracy
            STATS[0] += 1
            residuals[k] = residual
            if done:
                break
        coef[support] = coefs[k]
        if done:
            continue
        steps = np.diff(coefs, axis=0)
        w = np.linalg.lstsq((steps * squares[support]) @ steps.T, np.ones(_MEMORY), rcond=None)[0]
        w /= w.sum()
        c, r = w @ coefs[1:], w @ residuals[1:]
        if (r - residual) @ (r + residual) + 2 * penalties[support] @ (abs(c) - abs(coefs[k])) < 0:
            coef[support], residual[:] = c, r
    return True


STATS = [0]
