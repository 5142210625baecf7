"""Show that an answer is not optimal: a better point, both objectives, and cvxpy's second opinion."""

import math
import textwrap
from functools import partial

import numpy as np

from sparsecheck.core.calls import Call, Reply
from sparsecheck.core.display import MOST_SHOWN, vector
from sparsecheck.core.verdict import Verdict
from sparsecheck.problems.optimality import FALSE_GAP, Beaten
from sparsecheck.problems.problem import Proof
from sparsespec.certificate import objective_value
from sparsespec.problem import Point

# Past this many entries cvxpy takes longer than its opinion is worth.
_MAX_CVXPY_ENTRIES = 20_000
_MOST_DIGITS = 12

_ASSERTION = """\
def objective(coef{parameter}):
    coef = np.asarray(coef, dtype=float)
{body}


better = objective({better})
returned = objective({returned})
assert returned <= better + {margin}, f"objective {{returned}}, but {{better}} is attainable"
"""


def prove(call: Call, reply: Reply, verdict: Verdict) -> Proof:
    found: Beaten = verdict.detail
    answer, fits = found.answer, bool(reply.others)
    units, excess = answer.objective.units, found.excess
    lines = [] if found.row is None else [f"in row {found.row} of the answer"]
    if excess.lower == math.inf and excess.absolute.lower == math.inf:
        summary = "excess     infinite: the answer lies outside the problem's domain, or far out in it"
    elif excess.at_zero.lower == 0:
        summary = f"excess     at least {units * excess.absolute.lower:.3g} in the objective itself"
    else:
        summary = f"excess     at least {excess.lower:.3g} of {answer.objective.scale_name}"
    if excess.better is None:
        returned = f"returned   {_shown(answer.point, fits)}"
        return Proof((*lines, returned, f"{summary}; the better point is rational, and no float"), "")
    better = _tidied(found, _best(found, excess.better))
    theirs, ours = (units * objective_value(answer.posed, point) for point in (answer.point, better))
    gain = max(theirs - ours, units * excess.absolute.lower)
    digits = (
        6 if math.isinf(gain) or not theirs else 3 + round(math.log10(abs(theirs) / (gain or abs(theirs))))
    )
    digits = min(max(digits, 6), _MOST_DIGITS)
    shown = [_shown(point, fits) for point in (answer.point, better)]
    width = max(map(len, shown))
    lines += [
        f"returned   {shown[0]:{width}}   objective {theirs:.{digits}g}",
        f"better     {shown[1]:{width}}   objective {ours:.{digits}g}",
        f"{summary} (proved)",
    ]
    if max(better.coef.shape) > MOST_SHOWN:
        place = np.unravel_index(np.abs(better.coef - answer.point.coef).argmax(), better.coef.shape)
        entries = (vector(point.coef[place]) for point in (answer.point, better))
        lines.append("furthest   entry {} is {}, against {}".format(list(map(int, place)), *entries))
    margin = f"{min(gain, abs(ours) or 1.0) / 2:.3g}"
    if reply.gap is not None and verdict.symptom == FALSE_GAP:
        scale = units * excess.at_zero.upper if reply.gap_is_relative else 1.0
        margin = f"gap{f' * {scale!r}' * reply.gap_is_relative} + {(gain - scale * reply.gap) / 2:.3g}"
    data = {"returned": _record(answer.point), "better": _record(better)}
    return Proof(tuple(lines), _assertion(found, better, margin, fits), data, partial(_opinion, found))


def _shown(point: Point, with_intercept: bool) -> str:
    return vector(point.coef) + (f", intercept {vector(point.intercept)}" if with_intercept else "")


def _record(point: Point) -> dict[str, object]:
    return {"coef": point.coef.tolist(), "intercept": np.asarray(point.intercept).tolist()}


def _best(found: Beaten, better: Point) -> Point:
    """The proof stops at the first point that is good enough, so our solver's may be far better."""
    answer = found.answer
    if not answer.ours.is_finite():
        return better
    theirs, first, ours = (
        objective_value(answer.posed, each) for each in (answer.point, better, answer.ours)
    )
    return answer.ours if 100 * (first - ours) > theirs - first > 1e-6 * abs(first) else better


def _tidied(found: Beaten, better: Point) -> Point:
    """The better point to eight digits, as it is printed, if that loses next to nothing."""
    posed, to_digits = found.answer.posed, np.vectorize(lambda value: float(f"{value:.8g}"))
    short = Point(
        to_digits(np.where(np.abs(better.coef) > 1e-14 * np.abs(better.coef).max(), better.coef, 0)),
        to_digits(better.intercept)[()],
    )
    best, rounded, theirs = (objective_value(posed, point) for point in (better, short, found.answer.point))
    return short if 1000 * (rounded - best) < theirs - best else better


def _opinion(found: Beaten) -> str:
    """Whether cvxpy, which shares no code with the judge, beats the answer too."""
    answer = found.answer
    if found.call.size > _MAX_CVXPY_ENTRIES:
        return "too large to ask cvxpy"
    if (point := answer.objective.oracle(answer.posed)) is None:
        return "cvxpy gives no answer"
    gain = objective_value(answer.posed, answer.point) - objective_value(answer.posed, point)
    return "cvxpy agrees" if 2 * gain >= found.excess.absolute.lower else "cvxpy misses it"


def _assertion(found: Beaten, better: Point, margin: str, with_intercept: bool) -> str:
    row = "" if found.row is None else f"[{found.row}]"
    source = found.answer.objective.source(found.call)
    return _ASSERTION.format(
        parameter=", intercept" * with_intercept,
        body=textwrap.indent(f"tau = taus{row}\n{source}" if row else source, "    "),
        better=f"{better.coef.tolist()}" + f", {np.asarray(better.intercept).tolist()}" * with_intercept,
        returned=f"answer{row}" + f", intercept{row}" * with_intercept,
        margin=margin,
    )
