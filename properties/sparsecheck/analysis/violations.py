"""The columns at which a fit breaks the optimality conditions, likeliest culprit first."""

from dataclasses import dataclass

import numpy as np

from sparsecheck.analysis.case import Case

# A column is named if moving it alone gains at least this share of what the first one gains.
_WORTH_NAMING = 1e-2


@dataclass(frozen=True)
class Violation:
    column: int
    name: str
    coef: float
    score: float  # xⱼ'r/n over τ: optimality asks for sign(coef), or for at most 1 in size if coef is 0
    miss: float  # how far `score` is from that
    best_alone: float  # the best value for this coefficient if no other moves
    gain: float  # how much that move lowers Q, relative to Q(0)


def find_violations(case: Case) -> tuple[Violation, ...]:
    """Empty unless the fit is proved not optimal, and empty if the intercept alone is at fault."""
    if case.excess.within is not False:
        return ()
    state, tau = case.conditions, case.problem.tau
    gains = state.gains(tau)
    allowed = case.tol * state.at_zero
    if np.square(state.intercept - case.point.intercept) > allowed >= gains.sum():
        return ()
    named = np.flatnonzero(gains > max(_WORTH_NAMING * gains.max(), 0))
    misses, best = state.misses(tau), state.best_alone(tau) / case.units
    return tuple(
        Violation(
            j,
            case.data.name(j),
            float(case.given[j]),
            float(state.scores[j] / tau),
            float(misses[j] / tau),
            float(best[j]),
            float(gains[j] / np.float64(state.at_zero)),
        )
        for j in named[np.argsort(-gains[named], kind="stable")].tolist()
    )
