"""Find the columns that matter: solve on a working set, add the columns that object, and repeat."""

import numpy as np

from sparsefit.solver.descent import descend
from sparsefit.solver.problem import Batch, Design
from sparsefit.solver.working_set import MAX_GRAM_COLUMNS, WorkingSet
from sparsefit.validation import Array

MIN_GROWTH = 32
GROWTH = 1.0
NEAR = 0.9
STAGE = 0.3
LOOSE = 0.03
WINDOW = 0.6
_SCORE_NOISE = 2.0**-49
MAX_SWEEPS = 20_000
TRACE = False


def search(design: Design, path: Batch, coefs: Array, tol: float) -> Array:
    """Solve one response at falling levels, from the start in the first row of `coefs`. Returns the gaps."""
    work = WorkingSet(design, np.flatnonzero(coefs[0]))
    coef = coefs[0, work.members]
    scores = work.check(path.take(slice(1)), coef[None])[0][0] if len(coef) else path.moments[0]
    coefs[0] = 0.0
    gaps = np.empty(len(coefs))
    first, stage = 0, np.inf
    pressure = _outside_pressure(work, scores[None], coef[None], path.norms[0])[0]
    while first < len(coefs):
        support = np.count_nonzero(coef)
        rows = slice(first, first + _window(work, path.levels[first:], support))
        batch = path.take(rows)
        room = max(MIN_GROWTH, int(GROWTH * support))
        candidates = np.flatnonzero(pressure > NEAR * batch.levels[-1])
        objectors = np.count_nonzero(pressure[candidates] > batch.levels[0])
        stage = 0.0
        if len(candidates) > room:
            ranked = candidates[np.argpartition(-pressure[candidates], room)]
            candidates, stage = ranked[:room], STAGE * pressure[ranked[room]]
        work.add(candidates)
        rough = len(work.members) > 200 and objectors > 0.05 * support and len(coefs) == 1
        accuracy = max(LOOSE * rough, tol / 5)
        solved = np.zeros((len(batch.levels), len(work.members)))
        solved[0, : len(coef)] = coef
        if len(work.members):
            _solve(work, batch, np.maximum(batch.levels, stage), accuracy, solved)
        scores, gaps[rows] = work.check(batch, solved)
        pressures = _outside_pressure(work, scores, solved, path.norms[0])
        unfinished = (gaps[rows] > tol) & (rough | (np.maximum(pressures.max(axis=1), stage) > batch.levels))
        if TRACE:
            print(
                first,
                len(solved),
                "w",
                len(work.members),
                "known",
                work.known,
                "k",
                np.count_nonzero(solved[-1]),
                "obj",
                objectors,
                "stage %.2f" % (stage / batch.levels[0]),
                rough,
                gaps[first],
                __import__("time").process_time(),
            )
        finished = int(unfinished.argmax()) if unfinished.any() else len(solved)
        coefs[first : first + finished, work.members] = solved[:finished]
        first += finished
        latest = min(finished, len(solved) - 1)
        coef, pressure = solved[latest], pressures[latest]
    return gaps


def _outside_pressure(work: WorkingSet, scores: Array, coefs: Array, response_norm: float) -> Array:
    """The level below which each column outside the working set would enter, rounding noise apart."""
    design = work.design
    noise = _SCORE_NOISE * (response_norm + np.abs(coefs[-1]) @ design.sizes[work.members])
    pressure = (np.abs(scores) - noise * design.sizes) / design.factors
    pressure[:, work.members] = 0.0
    return pressure


def _window(work: WorkingSet, levels: Array, support: int) -> int:
    """How many levels to solve before one pass over the design checks them all."""
    if len(levels) == 1:
        return 1
    design = work.design
    entries = design.raw.size
    most = int(np.clip((entries + 1e6) / (20 * (support + 10) * (len(work.members) + 10)), 1, 12))
    return int(np.count_nonzero(levels[:most] >= WINDOW * levels[0]))


def _solve(work: WorkingSet, batch: Batch, levels: Array, accuracy: float, coefs: Array) -> None:
    width = len(work.members)
    budget = _gram_cost(work) if width <= MAX_GRAM_COLUMNS else MAX_SWEEPS
    if budget > 20:
        for row, level in enumerate(levels):
            coefs[row] = coefs[max(row - 1, 0)]
            done = descend(work, batch.take(slice(1)), level, accuracy, coefs[row], budget)
            if not done and width <= MAX_GRAM_COLUMNS:
                break
        else:
            return
    work.solve(batch.moments.take(work.members, axis=1), batch.norms, levels, accuracy, coefs, chained=True)


def _gram_cost(work: WorkingSet) -> float:
    """What solving through the Gram matrix would cost, in sweeps of the residual. Rates are in ns."""
    width, known = len(work.members), work.known
    if work.design.dense is not None:
        entries = work.n * width
        sweep, build = 0.25 * entries + 2e4, 0.015 * work.n * (width**2 - known**2)
    else:
        columns = work.columns()
        entries = int((columns.stops - columns.starts).sum())
        sweep, build = 1.2 * entries + 15 * width + 1e4, (0.1 * entries / width + 2) * (width**2 - known**2)
    return (build + 3 * width**2 + 0.01 * (width**3 - known**3)) / sweep
