"""Why a fit that is not optimal may have come out as it did."""

from decimal import Decimal

import numpy as np

from sparsecheck.analysis.alternatives import LOOSE, other_problem
from sparsecheck.analysis.case import Case, Explanation
from sparsecheck.analysis.figures import at_most, passing_tol
from sparsecheck.analysis.improving import judge
from sparsecheck.analysis.violations import Violation
from sparsespec.problem import Floats, Point

# One change is blamed if it is proved to leave at most this share of the excess.
_REMAINDER = 0.1
# Numbers with more digits than this were not shortened for print.
_PRINTED_DIGITS = 9
# Scores below this share of τ on the whole support mean that nothing was shrunk.
_UNSHRUNK = 1e-3


def explain(case: Case, violations: tuple[Violation, ...]) -> tuple[Explanation, ...]:
    """The accounts that fit, likeliest first. There may be none."""
    if case.excess.within is not False:
        return ()
    if rounded := _rounded_minimizer(case):
        return (rounded,)
    found = [_unpenalised(case) or other_problem(case), _one_change(case, violations)]
    if not any(found):
        found = [_loose(case)]
    return tuple(explanation for explanation in found if explanation)


def _half_units(values: Floats) -> tuple[Floats, str]:
    """The most that printing can have moved each value, and to what precision they seem to be printed."""
    written = [Decimal(repr(value)).normalize() for value in values[values != 0][:1000].tolist()]
    digits = max((len(value.as_tuple().digits) for value in written), default=17)
    if digits > _PRINTED_DIGITS:
        return np.zeros_like(values), ""
    last_place = min(min(int(value.as_tuple().exponent) for value in written), 0)
    by_digits = 10.0 ** (np.floor(np.log10(np.abs(values))) - digits + 1)
    if by_digits.max() > 1.5 * 10.0**last_place:
        precision = f"{digits} significant digit{'s' * (digits != 1)}"
    else:
        precision = f"{-last_place} decimal place{'s' * (last_place != -1)}"
    return np.maximum(by_digits, 10.0**last_place) / 2, precision


def _rounding_advice(case: Case) -> str:
    return f"Save all their digits, or accept the rounding with --tol {passing_tol(case.tight_upper)}."


def _rounded_minimizer(case: Case) -> Explanation | None:
    reach, precision = _half_units(case.given)
    if not precision:
        return None
    reference = case.reference
    # A little more than half a unit, since the solver that was rounded was not exact either.
    if (np.abs(reference.coef / case.units - case.given) > 1.2 * reach).any():
        return None
    (own_reach,), _ = _half_units(np.array([case.point.intercept]))
    carried = np.abs(case.columns.means) @ (reach * case.units)
    if abs(reference.intercept - case.point.intercept) > 1.2 * (own_reach + carried):
        return None
    if not judge(case.problem, reference, case.tol).within:
        return None
    return Explanation(
        ("rounded",),
        f"The coefficients look rounded to {precision}, and agree with an optimal fit to that precision. "
        + _rounding_advice(case),
    )


def _one_change(case: Case, violations: tuple[Violation, ...]) -> Explanation | None:
    """A single wrong number: the intercept, or the first of the violations."""
    state, point = case.conditions, case.point
    if violations:
        worst = violations[0]
        gain = worst.gain * state.at_zero + np.square(state.intercept - point.intercept)
        if gain < (1 - _REMAINDER) * case.excess.absolute.lower:
            return None
        coef = point.coef.copy()
        coef[worst.column] = worst.best_alone * case.units[worst.column]
        shift = case.columns.means[worst.column] * (coef - point.coef)[worst.column]
        repaired = Point(coef, state.intercept - shift if case.problem.fit_intercept else 0.0)
        cause, change = "coefficient", f"{worst.name} from {worst.coef:.8g} to {worst.best_alone:.8g}"
        if np.square(repaired.intercept - point.intercept) > _REMAINDER * case.excess.absolute.lower:
            change += f" and the intercept from {point.intercept:.8g} to {repaired.intercept:.8g}"
    else:
        repaired = state.point()
        cause, change = "intercept", f"the intercept from {point.intercept:.12g} to {state.intercept:.12g}"
    if not repaired.is_finite():
        return None
    excess = judge(case.problem, repaired, case.tol)
    if not excess.within and excess.upper > min(_REMAINDER * case.excess.lower, LOOSE):
        return None
    outcome = "makes the fit optimal" if excess.within else "removes most of the excess"
    return Explanation(
        (cause,),
        f"Changing {change}, and nothing else, {outcome} (it is then at most {at_most(excess.upper)}).",
    )


def _unpenalised(case: Case) -> Explanation | None:
    scores = case.conditions.scores[(case.given != 0) & (case.conditions.curvatures > 0)]
    if not scores.size or not np.abs(scores).max() < _UNSHRUNK * case.problem.tau / len(case.problem.y):
        return None
    return Explanation(
        ("unpenalised",),
        "The residual is uncorrelated with every column in use, so this looks like least squares on those "
        "columns (a refit, a relaxed Lasso, or τ = 0), with no shrinkage.",
    )


def _loose(case: Case) -> Explanation | None:
    if case.tight_upper > LOOSE:
        return None
    tol = passing_tol(case.tight_upper)
    reach, precision = _half_units(case.given)
    cost = (reach * case.units) ** 2 @ case.columns.squares(centred=False)
    if 2 * cost >= case.excess.absolute.lower:
        return Explanation(
            ("rounded",),
            f"The coefficients look rounded to {precision}, which alone can cost this much. "
            + _rounding_advice(case),
        )
    return Explanation(
        ("loose",),
        f"The fit is close, as when a solver stops early, and passes with --tol {tol}. For a tighter one, "
        "refit with tol=1e-12 in scikit-learn or thresh = 1e-14 in glmnet. In glmnet, fit at this very "
        "lambda: coef(fit, s = ...) interpolates between the lambdas of its path.",
    )
