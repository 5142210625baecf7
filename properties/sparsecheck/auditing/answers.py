"""Run a claim about minimizers on the answers of a solver and of cvxpy. Neither is trusted.

Each answer is certified first, so a wrong solver is reported as such and never reaches the claim. A certified
answer is then moved to the exact minimizer beside it, on which the claim is judged with no tolerance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsecheck.auditing.judging import Verdict
from sparsecheck.oracle import cvxpy_lasso
from sparsecheck.subjects import Subject
from sparsespec.array import Array, equal, exactly, floats, norm1, plain
from sparsespec.certificate import bound_excess
from sparsespec.claim import Case
from sparsespec.exact_lasso import exact_minimizer
from sparsespec.problem import Floats, LassoProblem, Point
from sparsespec.real import real

TOL = 1e-8

# A solver with a smaller share of its answers certified has not been shown to work.
MIN_CERTIFIED = 0.8

# Coefficients this far below the largest are an interior-point method's zeros. Dropping them saves steps.
_NEGLIGIBLE = 1e-7


@dataclass
class Answers:
    """How the two solvers fared on one claim's cases."""

    problems: int = 0
    asked: int = 0
    certified: int = 0
    gave_up: int = 0
    oracle_certified: int = 0
    compared: int = 0
    distinct: int = 0  # the two answers were beside different minimizers
    disagreements: int = 0  # those minimizers differed in their fit or their ℓ1 norm
    wrong: LassoProblem | None = None  # the solver is asked nothing more after this


def solved_cases(verdict: Verdict, subject: Subject, answers: Answers) -> Iterator[Case]:
    """The case again, with θ̂ taken from each certified answer that gives a new minimizer."""
    X, y, tau, known = (verdict.scope[name] for name in ("X", "y", "tau", "theta_hat"))
    problem, hint = LassoProblem(floats(X), floats(y), float(floats(tau))), Point(floats(known))
    answers.problems += 1
    proposed = [_from_subject(subject, problem, hint, answers), _from_oracle(problem, hint, answers)]
    found = [_beside(coef, X, y, tau) for coef in proposed if coef is not None]
    for theta in found:
        if not equal(theta, known).holds:
            yield {**verdict.case, "theta_hat": plain(theta)}
    if len(found) == 2:
        ours, theirs = found
        answers.compared += 1
        if not equal(ours, theirs).holds:
            answers.distinct += 1
            answers.disagreements += not (equal(X @ ours, X @ theirs) and equal(norm1(ours), norm1(theirs)))
            if "theta_other" in verdict.case:
                yield {**verdict.case, "theta_hat": plain(ours), "theta_other": plain(theirs)}


def _from_subject(subject: Subject, problem: LassoProblem, hint: Point, answers: Answers) -> Floats | None:
    if answers.wrong:
        return None
    answers.asked += 1
    reply = subject.call({"X": problem.X, "y": problem.y, "tau": problem.tau})
    if reply.value is None or reply.value.shape != hint.coef.shape or not np.isfinite(reply.value).all():
        answers.wrong = problem
        return None
    coef = reply.value.astype(float)
    within = bound_excess(problem, Point(coef), tol=TOL, hints=[hint]).within
    answers.certified += within is True
    if within is False:
        answers.gave_up += reply.gave_up
        answers.wrong = None if reply.gave_up else problem
    return coef if within else None


def _from_oracle(problem: LassoProblem, hint: Point, answers: Answers) -> Floats | None:
    point = cvxpy_lasso(problem)
    if point is None or not bound_excess(problem, point, tol=TOL, hints=[hint]).within:
        return None
    answers.oracle_certified += 1
    return point.coef


def _beside(coef: Floats, X: Array, y: Array, tau: Any) -> Any:
    start = np.where(abs(coef) > _NEGLIGIBLE * abs(coef).max(), coef, 0.0)
    return exactly(exact_minimizer(X.rationals(), y.rationals(), real(tau).value, start))
