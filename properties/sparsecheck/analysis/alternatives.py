"""Other problems that a fit may have solved: another τ, standardised columns, an intercept, no weights.

Every combination is ranked in plain floats, and only the best few are put to the proof.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sparsecheck.analysis.case import Case, Explanation
from sparsecheck.analysis.columns import Moments, divided, moments
from sparsecheck.analysis.conditions import Conditions, conditions
from sparsecheck.analysis.figures import at_most, passing_tol
from sparsecheck.analysis.improving import judge
from sparsespec.problem import Floats, LassoProblem, Point

# Correct solvers stop at an excess of up to about this at their default settings.
LOOSE = 1e-3
# Each change to the problem must cut the excess by this factor to be believed.
_EVIDENCE = 30.0
_PROOF_ATTEMPTS = 3
# With fewer nonzero coefficients than this, some τ suits nearly any other change by coincidence.
_TELLING_SUPPORT = 3


@dataclass(frozen=True)
class _Change:
    cause: str
    difference: str  # completes "optimal ..."
    advice: str
    cost: float = 1.0  # in factors of _EVIDENCE


@dataclass(frozen=True, eq=False)
class _Candidate:
    """`problem`, once its columns are divided by `scales`, at the point of `state` in the same units."""

    changes: tuple[_Change, ...]
    problem: LassoProblem
    scales: Floats | None
    state: Conditions

    def doubt(self, tol: float) -> float:
        """A rough excess, raised for each change, so that the simplest account that fits comes first."""
        penalties = self.problem.tau * (1.0 if self.scales is None else self.scales)
        excess = self.state.gains(penalties).sum() / np.float64(self.state.at_zero)
        return float(max(excess, tol / _EVIDENCE, 1e-18) * _EVIDENCE ** sum(c.cost for c in self.changes))


def other_problem(case: Case) -> Explanation | None:
    """The simplest other problem for which the fit is proved optimal, or far closer to optimal."""
    ranked = [(candidate.doubt(case.tol), candidate) for candidate in _candidates(case)]
    ranked = sorted((pair for pair in ranked if math.isfinite(pair[0])), key=lambda pair: pair[0])
    for doubt, candidate in ranked[:_PROOF_ATTEMPTS]:
        if not candidate.changes or doubt > LOOSE * _EVIDENCE ** sum(c.cost for c in candidate.changes):
            break
        problem, point = candidate.problem, candidate.state.point()
        if candidate.scales is not None:
            problem = replace(problem, X=divided(problem.X, candidate.scales))
            point = Point(point.coef * candidate.scales, point.intercept)
        excess = judge(problem, point, case.tol)
        if excess.within or excess.upper <= min(LOOSE, case.excess.lower / _EVIDENCE):
            return _explain(case, candidate, excess.upper)
    return None


def _explain(case: Case, candidate: _Candidate, upper: float) -> Explanation:
    changes = candidate.changes
    text = (
        f"The coefficients are {'optimal' if upper <= case.tol else 'nearly optimal'} "
        f"{' and '.join(change.difference for change in changes)} (excess at most {at_most(upper)}). "
        + " ".join(change.advice for change in changes)
    )
    if upper > case.tol:
        text += f" They then pass with --tol {passing_tol(upper)}."
    causes = tuple(dict.fromkeys(change.cause for change in changes))
    return Explanation(causes, text, candidate.problem.tau if "tau" in causes else None)


def _candidates(case: Case) -> Iterator[_Candidate]:
    """The problem as given, and each combination of changes to it."""
    raw = replace(case.problem, X=case.data.X)
    weightings: list[tuple[tuple[_Change, ...], LassoProblem]] = [((), raw)]
    if raw.sample_weight is not None:
        change = _Change("weights", "without the weights", "The fit seems not to have used them.")
        weightings.append(((change,), replace(raw, sample_weight=None)))
    for by_weights, weighted in weightings:
        columns = moments(weighted.X, weighted.sample_weight)
        for by_scale, coef, scales in _scalings(case, weighted, columns):
            for fit_intercept in (False, True):
                problem = replace(weighted, fit_intercept=fit_intercept)
                state = conditions(problem, coef, columns)
                changes = (*by_scale, *by_weights, *_intercept_change(case, fit_intercept, state))
                yield _Candidate(changes, problem, scales, state)
                if changes and np.count_nonzero(coef) < _TELLING_SUPPORT:
                    continue
                for change, tau in _penalties(problem, state, scales):
                    yield _Candidate((change, *changes), replace(problem, tau=tau), scales, state)


def _intercept_change(case: Case, fit_intercept: bool, state: Conditions) -> tuple[_Change, ...]:
    if fit_intercept == case.problem.fit_intercept:
        return ()
    if not fit_intercept:
        return (_Change("intercept", "without an intercept", "Leave the intercept out."),)
    advice = "scikit-learn and glmnet fit one by default"
    if state.coef is case.given:
        advice += f": add --intercept={state.intercept:.12g}"
    return (_Change("intercept", "with an intercept", f"{advice}."),)


def _scalings(
    case: Case, problem: LassoProblem, columns: Moments
) -> Iterator[tuple[tuple[_Change, ...], Floats, Floats | None]]:
    """Each way to standardise: the coefficients in the data's units, and what the columns were divided by."""
    n, spreads = len(problem.y), columns.scales()
    if case.scales is None:
        yield (), case.given, None
        advice = "glmnet does this by default: add --standardize, or refit with standardize = FALSE."
        yield (
            (_Change("standardised", "with the penalty on standardised columns", advice),),
            case.given,
            spreads,
        )
    else:
        yield (), case.given, spreads
        yield (
            (_Change("standardised", "on the columns as they are", "Leave out --standardize."),),
            case.given,
            None,
        )
    ways = {"as by StandardScaler": 1.0, "to length 1": math.sqrt(n)}
    if n > 1:
        ways["as by R's scale() or pandas' std()"] = math.sqrt(n / (n - 1))
    for way, factor in ways.items():
        advice = "They are in the units of those columns, so certify them against the standardised data."
        change = _Change("standardised", f"for columns standardised {way}", advice, 1.1)
        yield (change,), case.given / (spreads * factor), spreads * factor
    y_spread = float(moments(problem.y[:, None], problem.sample_weight).scales()[0])
    change = _Change("standardised", "for standardised columns and a standardised response", advice, 1.2)
    yield (change,), case.given * y_spread / spreads, spreads * y_spread


def _penalties(
    problem: LassoProblem, state: Conditions, scales: Floats | None
) -> Iterator[tuple[_Change, float]]:
    """The τ that the scores imply, and a convention that would account for it."""
    scales = np.ones_like(state.coef) if scales is None else scales
    active = (state.coef != 0) & (state.curvatures > 0)
    if not active.any():
        least = float(at_most(np.abs(state.scores / scales).max(), 6))
        if 0 < least < math.inf:
            yield _Change("tau", f"for any τ from {least:g} up", "Every coefficient is zero.", 1.5), least
        return
    pulls = (state.scores * np.sign(state.coef) / scales)[active]
    precisions = scales[active] ** 2 / state.curvatures[active]
    tau = float(pulls @ precisions / precisions.sum())
    if not 0 < tau < math.inf:
        return
    tau = float(f"{tau:.8g}")
    advice = f"That is {tau / problem.tau:.6g} times the τ given: try --tau {tau:.8g}."
    yield _Change("tau", f"for τ = {tau:.8g}", advice, 1.5), tau
    for name, factor, objective in _conventions(problem):
        if abs(tau / (problem.tau * factor) - 1) < 0.2:
            value = problem.tau * factor
            advice = f"A solver that minimises {objective} gives this for λ = tau: use --tau {value:.12g}."
            yield _Change("tau", f"for τ = {value:.8g}, which is {name}", advice), value


def _conventions(problem: LassoProblem) -> list[tuple[str, float, str]]:
    """Each: its name, its τ over the τ given, and its objective."""
    n, count = float(len(problem.y)), "n"
    if problem.sample_weight is not None:
        n, count = float(problem.sample_weight.sum()), "sum(weights)"
    return [
        ("tau/2", 0.5, f"RSS/{count} + λ‖θ‖₁"),
        ("2*tau", 2.0, f"RSS/(2*{count}) + 2λ‖θ‖₁"),
        (f"tau/{count}", 1 / n, "RSS/2 + λ‖θ‖₁"),
        (f"tau/(2*{count})", 0.5 / n, "RSS + λ‖θ‖₁"),
        (f"{count}*tau", n, f"RSS/(2*{count}) + {count}*λ‖θ‖₁"),
        (f"2*{count}*tau", 2 * n, f"RSS/(2*{count}) + 2*{count}*λ‖θ‖₁"),
    ]
