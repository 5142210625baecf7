"""Proved bounds on the excess of a point: its objective less the minimum, over the problem's scale.

Any point bounds the minimum from above, and any dual-feasible point bounds it from below. So it does not
matter who proposes them, or how: only their evaluation has to be rigorous.
"""

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sparsespec.objectives.bracket import Excess as Excess
from sparsespec.objectives.graphical import GraphicalObjective
from sparsespec.objectives.lasso_stages import MAX_EXACT_ENTRIES, lasso_stages
from sparsespec.objectives.regression import RegressionBounds, without_idle_rows
from sparsespec.objectives.regression_objective import RegressionObjective
from sparsespec.objectives.rounded_lasso import Interval
from sparsespec.objectives.stages import Build, Search, attempt, stages
from sparsespec.problem import GraphicalLasso, LassoProblem, Point, Problem, Regression


def bound_excess(
    problem: Problem, point: Point, *, tol: float, slack: float = 0.0, hints: Iterable[Point] = ()
) -> Excess:
    """Decide whether objective(point) − minimum ≤ tol·scale + slack, and bound the excess on the way.

    `hints` are untrusted points near a minimizer. They are read one at a time, and only while undecided.
    """
    problem = problem.checked()
    point = point.checked(problem)
    if not (0 <= tol < math.inf and 0 <= slack < math.inf):
        raise ValueError(f"tol and slack must be finite and at least 0, not {tol} and {slack}")
    if isinstance(problem, Regression) and (lasso := _as_lasso(problem)):
        excess = bound_excess(lasso, point, tol=tol, slack=min(2 * slack, sys.float_info.max), hints=hints)
        return replace(excess, absolute=_half(excess.absolute), at_zero=_half(excess.at_zero))
    if isinstance(problem, LassoProblem):
        brackets = lasso_stages(problem, point, hints)
    else:
        brackets = stages(_objective(problem), point, _usable(problem, hints))
    for bracket in brackets:
        if (excess := bracket.excess(tol, slack)).within is not None:
            break
    return excess


def objective_value(problem: Problem, point: Point) -> float:
    """The objective at a point, to about nine digits or better. It is infinite outside the domain."""
    problem = problem.checked()
    if isinstance(problem, LassoProblem):
        return 2 * objective_value(problem.as_regression(), point)
    build, point, found = _objective(problem), point.checked(problem), math.nan
    for precise in (False, True):
        if (objective := attempt(build, precise)) and (value := attempt(objective.value, point)):
            lower, upper = float(value.lower), float(value.upper)
            found = lower / 2 + upper / 2
            if lower == upper or upper - lower <= 1e-9 * abs(lower):
                break
    return found


def has_minimizer(problem: Problem, hints: Iterable[Point] = ()) -> bool:
    """Whether a minimizer is proved to exist. False means only that it was not, from these hints."""
    problem = problem.checked()
    if isinstance(problem, LassoProblem) or (isinstance(problem, Regression) and problem.loss == "squared"):
        return True
    search = Search(null_model(problem))
    return any(search.has_minimizer for _ in search.run(_objective(problem), _usable(problem, hints)))


def null_model(problem: Problem) -> Point:
    """Zero, moved into the bounds, with the intercept that fits y alone. A graph has no edges."""
    problem = problem.checked()
    if isinstance(problem, GraphicalLasso):
        return Point(np.diag(1 / problem.S.diagonal()))
    problem = problem.as_regression() if isinstance(problem, LassoProblem) else problem
    coef = np.clip(np.zeros(problem.coef_shape).T, *problem.box).T
    # Labels that are all the same have no best intercept.
    eta = attempt(lambda: RegressionBounds(without_idle_rows(problem), False).null_predictor().middle)
    return Point(coef, 0.0 if eta is None else eta.reshape(coef.shape[1:])).checked(problem)


def _objective(problem: Regression | GraphicalLasso) -> Build:
    if isinstance(problem, GraphicalLasso):
        return partial(GraphicalObjective, problem)
    return partial(RegressionObjective, without_idle_rows(problem))


def _usable(problem: Problem, hints: Iterable[Point]) -> Iterator[Point]:
    return (hint.checked(problem) for hint in hints if hint.is_finite())


def _as_lasso(problem: Regression) -> LassoProblem | None:
    """The Lasso's own stages are quicker and end exactly, but they would copy a large float32 X."""
    copied = problem.X.dtype != np.float64 and problem.X.size > MAX_EXACT_ENTRIES
    return None if copied else problem.as_lasso()


def _half(bounds: Interval) -> Interval:
    lower, upper = bounds.lower / 2, bounds.upper / 2
    return Interval(
        lower if 2 * lower <= bounds.lower else math.nextafter(lower, 0.0),
        upper if 2 * upper >= bounds.upper else math.nextafter(upper, math.inf),
    )
