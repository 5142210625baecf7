"""Evaluate the functions of a claim on one case: exactly where they allow it, and else in floats."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import ctx

from sparsespec.arithmetic.array import exactly, to_floats
from sparsespec.arithmetic.comparison import Comparison, Doubts, Truth, conjunction, recording
from sparsespec.arithmetic.real import working_precision
from sparsespec.claim import Case, Claim, Condition, Constants, parameters_of
from sparsespec.evaluation import margins, noise
from sparsespec.evaluation.enclosing import enclosures_in
from sparsespec.evaluation.reruns import Rerun
from sparsespec.evaluation.sides import with_sides
from sparsespec.evaluation.watching import while_exact

# Bits for further tries at balls that overlap. The last keeps a sixth power of any float beside 1.
_PRECISIONS = (1024, 8192)


class Scope:
    """One case under one claim. Each name is converted or computed once, when it is first needed."""

    def __init__(
        self,
        claim: Claim,
        constants: Constants,
        case: Case,
        *,
        jitter: int | None = None,
        whole: bool = True,
        exact: bool = True,
    ) -> None:
        """`jitter` is that of `Doubts`. Ints become Reals unless `whole`, and Reals floats unless `exact`."""
        self._claim, self._constants, self._case = claim, constants, case
        self._jitter, self._whole, self._exact = jitter, whole, exact
        self._definitions = {definition.__name__: definition for definition in claim.definitions}
        self._known: dict[str, tuple[Any, Doubts]] = {}
        self.guards: dict[Condition, list[Comparison]] = {}  # of each condition that was decided

    def __getitem__(self, name: str) -> Any:
        return self._lookup(name)[0]

    def decide(self, condition: Condition, *, thorough: bool = True) -> Comparison | None:
        """Evaluate a premise or a conclusion. Noise never makes it fail, nor a tie count as proved.

        Unless `thorough`, a tie is not sharpened and a wide failure is taken as it comes.
        """
        if margins.has_arrays(self._case):
            outcome = self._decide(condition, thorough)
            if thorough and outcome is not None and margins.is_doubtful(outcome):
                return self._without_floats(condition, outcome)
            return outcome
        try:
            outcome = self._decide(condition, thorough)
        except (ArithmeticError, ValueError):  # Floats overflowed, or a logarithm met an underflow.
            if (enclosed := self._enclosed(condition, thorough)) is None:
                raise
            return enclosed
        if outcome is None or not margins.is_past_floats(outcome, self._case):
            return outcome
        enclosed = self._enclosed(condition, thorough)
        return outcome if enclosed is None else enclosed

    def _without_floats(self, condition: Condition, doubtful: Comparison) -> Comparison | None:
        """What is left of a failure or a tie when `float`, `astype(float)` and `math` are exact."""
        functions = [condition, *self._claim.definitions]
        with suppress(Exception), enclosures_in(functions, on_arrays=True), while_exact():
            outcome, doubts = self._fresh().evaluate(condition)
            if not (doubts.floated or doubts.inexact or doubts.guessed):
                if outcome is None:
                    return None
                # A wide failure here may be a solver's, but an exact tie in `a < b` is not.
                if outcome.holds or (outcome.truth is Truth.FAILS and not outcome.gap and outcome.strict):
                    return replace(outcome, rounded=True)
        return doubtful

    def _enclosed(self, condition: Condition, thorough: bool) -> Comparison | None:
        """The outcome with enclosures in place of `float`, `math` and SciPy, if that settles it."""
        with suppress(Exception), enclosures_in([condition, *self._claim.definitions]):
            outcome = self._fresh(whole=False)._decide(condition, thorough)
            has_floats = any(isinstance(value, float) for value in self._case.values())
            if outcome is not None and margins.is_settled(outcome, has_floats=has_floats):
                # The stand-ins are our reading of the author's code, so the verdict stays numerical.
                return replace(outcome, rounded=True)
        return None

    def _decide(self, condition: Condition, thorough: bool) -> Comparison | None:
        outcome, doubts = self.evaluate(condition)
        self.guards[condition] = doubts.guards
        if outcome is None:
            return None
        if doubts.simulated or (outcome.truth is Truth.HOLDS and not doubts.guessed):
            return _marked(outcome, doubts)
        bare = any(leaf.small is None and not leaf.holds for leaf in outcome.leaves)
        floored = thorough and doubts.counted and not doubts.floated
        if (
            self._whole
            and (doubts.met_float or doubts.wrapped or bare or floored)
            and self._has_ints(condition)
        ):
            # Python and NumPy round or overflow unseen in 1/n, floor(math.log(n, 10)) and np.power(n, 9).
            try:
                again = self._fresh(whole=False)._decide(condition, thorough)
                # Reals among floats can spoil a count, as in a set of both, so floats must show it alone.
                is_mixed = doubts.counted and doubts.floated
                if again is not None and not (is_mixed and again.truth is Truth.FAILS):
                    return again
            except Exception as error:
                if floored and isinstance(error, OverflowError):
                    return replace(outcome, truth=Truth.UNKNOWN, ratio=None, rounded=True)
            doubts.floated |= doubts.met_float
        if doubts.floated or doubts.inexact:
            return _marked(self._in_floats(condition, outcome, doubts, thorough), doubts)
        if bits := _sharper(outcome, doubts, thorough):
            with ctx.workprec(bits):
                return self._fresh()._decide(condition, thorough)
        if thorough and outcome.truth is Truth.FAILS and not doubts.guessed:
            outcome = noise.confirmed(outcome, doubts, self._rerun(condition), self._case)
        return _marked(outcome, doubts)

    def holds_firmly(self, condition: Condition) -> bool:
        """Whether a condition that held in floats goes on holding when its inputs are moved a little."""
        return noise.holds_firmly(self._rerun(condition))

    def runs_solver(self, condition: Condition) -> bool:
        """Whether a numerical solver has a part in the condition, on this case."""
        return noise.runs_solver(self._rerun(condition))

    def evaluate(self, condition: Condition, flipped: int | None = None) -> tuple[Comparison | None, Doubts]:
        """One evaluation, with nothing confirmed. The guard with the index `flipped` is reversed.

        Code that cannot take exact numbers, such as `np.polyfit`, is given floats.
        """

        def call(scope: Scope) -> tuple[Comparison | None, Doubts]:
            return scope._call(
                with_sides(condition), lambda answer: _as_comparison(answer, condition), flipped
            )

        try:
            return call(self)
        except (TypeError, AttributeError, ValueError, ZeroDivisionError) as error:
            if self._whole:
                with suppress(Exception):
                    outcome, doubts = call(self._fresh(jitter=self._jitter, exact=False))
                    # The formula may be undefined here, which NumPy's floats do not say.
                    is_finite = outcome is None or all(math.isfinite(leaf.gap) for leaf in outcome.leaves)
                    if is_finite or isinstance(error, (TypeError, AttributeError)) or "object" in str(error):
                        return outcome, doubts
            raise

    def _in_floats(
        self, condition: Condition, outcome: Comparison, doubts: Doubts, thorough: bool
    ) -> Comparison:
        if outcome.truth is not Truth.FAILS or doubts.guessed:
            if outcome.holds and (doubts.floated or not thorough):
                return outcome
            at_face_value, again = self._rerun(condition)(0)
            if at_face_value is None or at_face_value.truth is not Truth.FAILS or again.guessed:
                tied = at_face_value is not None and at_face_value.holds
                return replace(outcome, truth=Truth.TIED if tied else max(outcome.truth, Truth.UNKNOWN))
            outcome, doubts.guessed = at_face_value, False
        return noise.confirmed(outcome, doubts, self._rerun(condition) if thorough else None, self._case)

    def _fresh(self, case: Case | None = None, **options: Any) -> "Scope":
        return Scope(self._claim, self._constants, case or self._case, **{"whole": self._whole, **options})

    def _rerun(self, condition: Condition) -> Rerun:
        def rerun(jitter: int | None, /, **changes: Any) -> tuple[Comparison | None, Doubts]:
            return self._fresh({**self._case, **changes}, jitter=jitter).evaluate(condition)

        return rerun

    def _has_ints(self, condition: Condition) -> bool:
        return any(type(self._case.get(name)) is int for name in self._claim.names_used(condition))

    def _call(
        self, function: Callable[..., Any], finish: Callable[[Any], Any], flipped: int | None = None
    ) -> tuple[Any, Doubts]:
        doubts = Doubts(jitter=self._jitter, flipped=flipped)
        arguments = {}
        for name, optional in parameters_of(function):
            if self._has(name):
                value, inherited = self._lookup(name)
                # A copy, so that a function that works in place cannot change what the next one sees.
                arguments[name] = value.copy() if isinstance(value, np.ndarray) else value
                doubts.inherit(inherited)
            elif not optional:
                known = ", ".join(dict.fromkeys([*self._case, *self._constants, *self._definitions]))
                raise NameError(f"{function.__name__} asks for {name}, which is not one of: {known}")
        with recording(doubts), working_precision(), np.errstate(all="ignore"):
            if not self._exact:
                arguments = {
                    name: value if name == "case" else to_floats(value) for name, value in arguments.items()
                }
            return finish(function(**arguments)), doubts

    def _has(self, name: str) -> bool:
        return name == "case" or name in self._constants or name in self._case or name in self._definitions

    def _lookup(self, name: str) -> tuple[Any, Doubts]:
        if name not in self._known:
            if name == "case":
                self._known[name] = self._case, Doubts()
            elif name in self._constants:
                self._known[name] = self._constants[name], Doubts()
            elif name in self._case:
                value = self._case[name]
                as_real = type(value) is int and not self._whole
                self._known[name] = exactly(value) if as_real else _exact_field(value), Doubts()
            else:
                self._known[name] = self._call(self._definitions[name], lambda value: value)
        return self._known[name]


def _sharper(outcome: Comparison, doubts: Doubts, thorough: bool) -> int:
    """The bits for another try at balls that overlap, or 0 if it would not help."""
    too_wide = outcome.truth is Truth.UNKNOWN and outcome.small is not None
    tied = [leaf for leaf in outcome.leaves if thorough and leaf.truth is Truth.TIED and outcome.holds]
    if too_wide or (doubts.guessed and not outcome.holds) or any(leaf.residual is None for leaf in tied):
        return next((bits for bits in _PRECISIONS if bits > ctx.prec), 0)
    return _PRECISIONS[0] if tied and ctx.prec < _PRECISIONS[0] else 0


def _marked(outcome: Comparison, doubts: Doubts) -> Comparison:
    """The outcome with what is known of its evaluation."""
    truth, rounded = outcome.truth, outcome.rounded or doubts.floated or doubts.inexact
    # In `a <= b or c <= d`, the outcome shows nothing of the first comparison.
    if doubts.guessed or (doubts.wrapped and not outcome.holds):
        truth = Truth.TIED if outcome.holds else Truth.UNKNOWN
    elif not (rounded or doubts.branches or doubts.simulated):
        return outcome
    simulated = outcome.simulated or doubts.simulated
    outcome = replace(outcome, truth=truth, rounded=rounded, simulated=simulated)
    return replace(outcome, branches=tuple(doubts.branches), scale=doubts.greatest)


def _exact_field(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value if value.dtype == bool else exactly(value)
    if isinstance(value, (list, tuple)):
        return type(value)(map(_exact_field, value))
    return exactly(value) if isinstance(value, (float, np.floating, Fraction)) else value


def _as_comparison(returned: Any, condition: Condition) -> Comparison | None:
    if returned is None or isinstance(returned, Comparison):
        return returned
    if isinstance(returned, (bool, np.bool_)) or getattr(returned, "dtype", None) == np.bool_:
        return Comparison(Truth.HOLDS if np.all(returned) else Truth.FAILS)
    if isinstance(returned, Iterable) and not isinstance(returned, (str, np.ndarray)):
        parts = [part for each in returned if (part := _as_comparison(each, condition)) is not None]
        return conjunction(parts) if parts else None
    raise TypeError(
        f"{condition.__name__} returned {type(returned).__name__}; return a comparison such as `a <= b`"
    )
