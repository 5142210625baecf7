"""Repeat an evaluation with its numerical solvers made far more accurate.

A search for the worst case finds the case on which a solver's default tolerance is worst, and there its error
passes any fixed margin. A real failure is still there when the solver is tightened.
"""

import itertools
import math
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from types import FrameType
from typing import Any

import numpy as np

from sparsespec.evaluation.own_loops import LONGER, SHORTEST_LOOP, TOLERANCE, Stops, adjust
from sparsespec.evaluation.watching import is_accurate, is_installed, traced_by

_MOST_ITERATIONS = 20_000

# What an interior-point method leaves of a zero, as a share of the largest entry or of 1.
_DUST = 1e-9

_TOLERANCES = re.compile(r"(\w+_|[xfg]a?)?tol(erance)?")
_DOUBTS = re.compile("Convergence|LinAlg|Rank")  # in the names of warnings
_LIMITS = re.compile(r"max_?(iter(ation)?s?|steps|sweeps|epochs)")


@dataclass
class Tightening:
    own_loops: Stops
    solver: bool = False  # a library's solver was tightened
    integral: bool = False  # an integral was taken in many pieces
    is_due: bool = False  # a function of the author's was changed too late for this evaluation
    gave_up: bool = False  # a library warned that its answer is not to be trusted


@contextmanager
def tightened(case: Mapping[str, Any]) -> Iterator[Tightening]:
    """A limit on iterations that is one of the case's ints is part of the claim, and stays."""
    from unittest.mock import patch

    done = Tightening(Stops(case))
    counts = [value for value in case.values() if type(value) is int]
    quad = getattr(sys.modules.get("scipy.integrate"), "quad", None)

    def on_call(frame: FrameType, *_: Any) -> None:
        if is_accurate(frame):
            return
        if not is_installed(frame):
            done.is_due |= adjust(frame, done.own_loops, undo)
            if quad and frame.f_globals.get("quad") is quad:
                undo.enter_context(patch.dict(frame.f_globals, quad=_in_pieces(quad, case, done)))
            return
        settings = frame.f_locals
        if frame.f_code.co_name == "fit":
            settings = getattr(settings.get("self"), "__dict__", {})
            undo.callback(settings.update, _tighter(settings, counts, restoring=True))
        elif frame.f_code.co_name == "enet_path":  # scikit-learn's paths take theirs as **params.
            settings = settings.get("params", {})
            settings.update({"tol": 1.0, "max_iter": _MOST_ITERATIONS // LONGER} | settings)
        if changes := _tighter(settings, counts):
            settings.update(changes)
            counts.extend(changes.values())  # A limit that is handed on is not raised again.
            done.solver = True

    with ExitStack() as undo, warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        if cvxpy := sys.modules.get("cvxpy"):
            undo.enter_context(patch.object(cvxpy.Problem, "solve", _accurate(cvxpy.Problem.solve, done)))
        if quad:
            undo.enter_context(patch("scipy.integrate.quad", _in_pieces(quad, case, done)))
        with traced_by(on_call):
            yield done
    done.gave_up |= done.own_loops.gave_up or any(_DOUBTS.search(each.category.__name__) for each in warned)


def _tighter(settings: MutableMapping[str, Any], counts: Collection[int], *, restoring: bool = False) -> Any:
    """New values for the tolerances and limits, or their present ones. Nothing, unless there is a limit."""
    limits = [name for name in settings if _LIMITS.fullmatch(name)]
    changes: dict[str, Any] = {
        name: TOLERANCE
        for name, value in settings.items()
        if limits and _TOLERANCES.fullmatch(name) and isinstance(value, float) and value > TOLERANCE
    }
    for name in limits:
        if type(value := settings[name]) is int and SHORTEST_LOOP <= value < _MOST_ITERATIONS:
            changes |= {} if value in counts else {name: min(LONGER * value, _MOST_ITERATIONS)}
    return {name: settings[name] for name in changes} if restoring else changes


def _accurate(solve: Any, done: Tightening) -> Any:
    """cvxpy's `solve`, with Clarabel, an interior-point method, at the least tolerance that it reaches."""

    def accurate_solve(problem: Any, *arguments: Any, **keywords: Any) -> Any:
        if not problem.is_mixed_integer() and problem.is_dcp():
            for tol in (TOLERANCE, 1e-9):
                with suppress(Exception), traced_by(None):
                    value = solve(problem, "CLARABEL", tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol)
                    if problem.status in ("optimal", "infeasible", "unbounded"):
                        done.solver = True
                        _clear_dust(problem)
                        return value
            done.gave_up = True
        return solve(problem, *arguments, **keywords)

    return accurate_solve


def _clear_dust(problem: Any) -> None:
    for variable in problem.variables():
        if (value := variable.value) is not None:
            variable.save_value(np.where(np.abs(value) > _DUST * np.abs(value).max(initial=1), value, 0.0))


def _in_pieces(quad: Any, case: Mapping[str, Any], done: Tightening) -> Any:
    """SciPy's `quad`, which can step over a narrow peak. Pieces are short near the case's numbers."""
    numbers: list[Any] = [value for value in case.values() if isinstance(value, (int, float, Fraction))]
    centres = {0.0, *(sign * float(value) for value in numbers if abs(value) < 1e300 for sign in (1, -1))}
    steps = [0.0, *(sign * 4.0**power for power in range(-3, 12) for sign in (1, -1))]

    def quad_in_pieces(function: Any, a: Any, b: Any, *arguments: Any, **keywords: Any) -> Any:
        if len(arguments) > 1 or keywords.keys() - {"args", "limit", "epsabs", "epsrel", "points"} or a >= b:
            return quad(function, a, b, *arguments, **keywords)
        a, b, given = float(a), float(b), keywords.pop("points", None)
        cuts = [centre + step for centre in centres for step in steps] + list(() if given is None else given)
        cuts += np.linspace(a, b, 17).tolist() if math.isfinite(b - a) else []
        ends = sorted({a, b, *(cut for cut in cuts if a < cut < b)})
        with traced_by(None):
            pieces = [quad(function, *piece, *arguments, **keywords) for piece in itertools.pairwise(ends)]
        done.integral = True
        return tuple(map(math.fsum, zip(*pieces, strict=True)))

    return quad_in_pieces
