"""Look for another problem to which all the wrong answers are right."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sparsecheck.families.calls import Call
from sparsecheck.families.problems import plain_data, problem_of
from sparsecheck.laws.optimality import Beaten, Hints
from sparsecheck.laws.verdict import Verdict
from sparsespec.certificate import bound_excess
from sparsespec.problem import Floats, Point

# Fewer answers than this can fit a story by accident.
LEAST_ANSWERS = 3

# Turns a wrong answer into a call and a point that would be optimal for it, or None if none could be.
Story = Callable[[Beaten], tuple[Call, Point] | None]

_FACTORS: dict[str, Callable[[int], float]] = {
    "τ/n": lambda n: 1 / n,
    "τ/(2n)": lambda n: 0.5 / n,
    "2τ/n": lambda n: 2 / n,
    "nτ": lambda n: n,
    "2nτ": lambda n: 2 * n,
    "τ(n − 1)/n": lambda n: max(n - 1, 1) / n,
    "τn/(n − 1)": lambda n: n / max(n - 1, 1),
    "τ(n + 1)/n": lambda n: (n + 1) / n,
    "τ/√n": lambda n: n**-0.5,
    "τ√n": lambda n: n**0.5,
}
_SPREADS: dict[str, Callable[[Floats], Floats]] = {
    "standard deviation": lambda X: X.std(axis=0),
    "sample standard deviation": lambda X: X.std(axis=0, ddof=min(1, len(X) - 1)),
    "mean square": lambda X: np.sqrt((X**2).mean(axis=0)),
    "norm": lambda X: np.sqrt((X**2).sum(axis=0)),
}


def explain(verdicts: Sequence[Verdict], tol: float) -> str:
    # An absurd answer fits no story, and would overflow on the way.
    answers: list[Beaten] = [each.detail for each in verdicts if np.abs(each.detail.point.coef).max() < 1e50]
    # Zero is optimal for too many problems to tell them apart.
    telling = [each for each in answers if each.point.coef.any()]
    if len(answers) < LEAST_ANSWERS or not telling:
        return ""
    for words, story in _stories(answers):
        if _fitted(story, telling, tol) and (fitted := _fitted(story, answers, tol)):
            share = "All" if fitted == len(answers) else f"{fitted} of the"
            return f"{share} {len(answers)} wrong answers examined are optimal {words}."
    return ""


def _fitted(story: Story, answers: Sequence[Beaten], tol: float) -> int:
    """How many answers fit, or 0 if more than a tenth do not. A solver may also just be slow on a few."""
    misfits = 0
    for found in answers:
        told = story(found)
        if told is not None:
            call, point = told
            excess = bound_excess(problem_of(call), point, tol=tol, slack=found.slack, hints=Hints(call))
        misfits += told is None or not excess.within
        if misfits > len(answers) // 10:
            return 0
    return len(answers) - misfits


def _stories(answers: Sequence[Beaten]) -> Iterator[tuple[str, Story]]:
    if factor := _common_factor(answers):
        name = "τ/2" if factor == 0.5 else f"{factor:g}τ"
        yield f"for {name}", partial(_other_tau, lambda n: factor)
    for name, of_rows in _FACTORS.items():
        yield f"for {name}", partial(_other_tau, of_rows)
    yield "without the weights", lambda found: (found.call.changed(sample_weight=None), found.point)
    yield "for weights that are not divided by their mean", _raw_weights
    yield "for the squares of the weights", partial(_other_weights, 2.0)
    yield "for the square roots of the weights", partial(_other_weights, 0.5)
    yield "for centred data, as if an intercept were fitted and dropped", partial(_prepared, "Xy", None, True)
    yield "for centred y", partial(_prepared, "y", None, True)
    for name, spread in _SPREADS.items():
        for centred, words in (("Xy", "centred and scaled"), ("", "scaled")):
            story = f"for standardised data: columns {words} to unit {name}"
            yield story, partial(_prepared, centred, spread, True)
            yield f"{story}, with coefficients left on that scale", partial(_prepared, centred, spread, False)
    yield "among non-negative coefficients only", partial(_one_signed, 1.0)
    yield "among non-positive coefficients only", partial(_one_signed, -1.0)


def _common_factor(answers: Sequence[Beaten]) -> float | None:
    """The τ that an answer is optimal for is the score of its largest coefficient."""
    factors = []
    for found in answers:
        if (coef := found.point.coef).any():
            A, b = plain_data(found.call)
            factors.append(abs((b - A @ coef) @ A[:, np.abs(coef).argmax()]) / found.call["tau"])
    factor = float(np.median(factors))
    if len(factors) < LEAST_ANSWERS or not 1e-9 < factor < 1e9 or abs(factor - 1) < 1e-5:
        return None
    return float(f"{factor:.{max(5, 3 - math.floor(math.log10(abs(factor - 1))))}g}")


def _other_tau(factor: Callable[[int], float], found: Beaten) -> tuple[Call, Point]:
    return found.call.changed(tau=found.call["tau"] * factor(found.call.shape[0])), found.point


def _raw_weights(found: Beaten) -> tuple[Call, Point]:
    mean = float(np.mean(found.call.values.get("sample_weight", 1.0)))
    return found.call.changed(tau=found.call["tau"] / mean), found.point


def _other_weights(power: float, found: Beaten) -> tuple[Call, Point] | None:
    weights = found.call.values.get("sample_weight")
    return None if weights is None else (found.call.changed(sample_weight=weights**power), found.point)


def _prepared(
    centred: str, spread: Callable[[Floats], Floats] | None, scaled_back: bool, found: Beaten
) -> tuple[Call, Point]:
    call, point = found.call, found.point
    if "fit_intercept" not in call.values:
        weights = call.values.get("sample_weight")
        call = call.changed(**{k: call[k] - np.average(call[k], axis=0, weights=weights) for k in centred})
    if spread is not None:
        units = spread(call["X"])
        units = np.where(units > 0, units, 1.0)
        call = call.changed(X=call["X"] / units)
        point = replace(point, coef=point.coef * units) if scaled_back else point
    return call, point


def _one_signed(sign: float, found: Beaten) -> tuple[Call, Point] | None:
    """Under a sign constraint, a zero whose score pulls the forbidden way is as good as an absent column."""
    coef = found.point.coef
    if (sign * coef < 0).any():
        return None
    A, b = plain_data(found.call)
    barred = (coef == 0) & (sign * ((b - A @ coef) @ A) < 0)
    return found.call.changed(X=found.call["X"] * ~barred), found.point
