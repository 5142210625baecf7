"""The optimality conditions, column by column: xⱼ'r/n is τ·sign(θⱼ) where θⱼ ≠ 0, and within ±τ elsewhere."""

from dataclasses import dataclass

import numpy as np

from sparsecheck.analysis.columns import Moments
from sparsespec.problem import Floats, LassoProblem, Point


@dataclass(frozen=True, eq=False)
class Conditions:
    """A point's scores in plain floats, with the intercept at its best if there is one. Nothing is proved."""

    coef: Floats
    intercept: float  # the best for these coefficients
    scores: Floats
    curvatures: Floats  # the mean square of each column, centred if there is an intercept
    at_zero: float  # Q(0)

    def best_alone(self, penalties: Floats | float) -> Floats:
        """Where each coefficient would go if it alone could move."""
        pull = self.curvatures * self.coef + self.scores
        shrunk = np.sign(pull) * np.maximum(np.abs(pull) - penalties, 0)
        return np.where(self.curvatures > 0, shrunk / self.curvatures, 0.0)

    def gains(self, penalties: Floats | float) -> Floats:
        """How much Q would fall with each of those moves.

        If one coefficient of a minimizer is displaced, moving it back gains the whole excess, and no other
        move can gain more. So it ranks first, however many correlated columns it throws off.
        """
        best = self.best_alone(penalties)
        step = best - self.coef
        return np.asarray(
            step * (2 * self.scores - self.curvatures * step)
            + 2 * penalties * (np.abs(self.coef) - np.abs(best))
        )

    def misses(self, tau: float) -> Floats:
        """How far each score is from what optimality asks of it."""
        outside = np.maximum(np.abs(self.scores) - tau, 0)
        return np.where(self.coef == 0, outside, np.abs(self.scores - tau * np.sign(self.coef)))

    def point(self) -> Point:
        return Point(self.coef, self.intercept)


def conditions(problem: LassoProblem, coef: Floats, columns: Moments) -> Conditions:
    shares, centred = columns.shares, problem.fit_intercept
    residual = problem.y - problem.X @ coef
    intercept = float(shares @ residual) if centred else 0.0
    y = problem.y - shares @ problem.y if centred else problem.y
    scores = (shares * (residual - intercept)) @ problem.X
    return Conditions(coef, intercept, scores, columns.squares(centred), float(shares @ y**2))
