"""A fit and the problem that it claims to solve, with what several parts of the diagnosis need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsecheck.analysis.columns import Moments, moments
from sparsecheck.analysis.conditions import Conditions, conditions
from sparsecheck.analysis.improving import near_minimizer
from sparsecheck.reading.data import Dataset
from sparsespec.certificate import Excess, bound_excess
from sparsespec.problem import Floats, LassoProblem, Point

# A solver would not improve on a point with so small an excess.
_SETTLED = 1e-11


@dataclass(frozen=True, eq=False)
class Case:
    data: Dataset
    given: Floats  # the coefficients, in the units of the data
    scales: Floats | None  # what the data's columns were divided by in `problem`, if they were standardised
    problem: LassoProblem
    point: Point
    tol: float
    excess: Excess

    @cached_property
    def units(self) -> Floats:
        """A coefficient of `problem` over its unit is a coefficient of the data."""
        return np.ones_like(self.given) if self.scales is None else self.scales

    @cached_property
    def columns(self) -> Moments:
        return moments(self.problem.X, self.problem.sample_weight)

    @cached_property
    def conditions(self) -> Conditions:
        return conditions(self.problem, self.point.coef, self.columns)

    @cached_property
    def reference(self) -> Point:
        """The best point found, which is not trusted to be a minimizer."""
        if self.excess.upper <= _SETTLED:
            return self.point
        return near_minimizer(self.problem, self.excess.better or self.point)

    @cached_property
    def tight_upper(self) -> float:
        """A proved bound on the excess from `reference`. The first bound stops as soon as it decides."""
        again = bound_excess(self.problem, self.point, tol=self.tol, hints=[self.reference])
        return min(again.upper, self.excess.upper)


@dataclass(frozen=True)
class Explanation:
    """Why a fit may have failed.

    `causes` holds one or more of "tau", "standardised", "intercept" and "weights", or else one of "rounded",
    "coefficient", "unpenalised" and "loose".
    """

    causes: tuple[str, ...]
    text: str
    tau: float | None = None  # the penalty that the fit suits, if it is not the one given
