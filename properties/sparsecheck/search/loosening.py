"""Let a search alter a definition that a dropped premise was there to pin down."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from sparsecheck.search.alterations import Alterations
from sparsecheck.search.evaluator import Quest
from sparsespec.arithmetic.array import Array, plain
from sparsespec.arithmetic.real import Real
from sparsespec.claim import Case, Condition, parameters_of
from sparsespec.evaluation.scope import Scope

_PROBES = 60
_MOST_STARTS = 200


def with_loose_definitions(quest: Quest, cases: Sequence[Case], rng: np.random.Generator) -> Sequence[Case]:
    """The cases, with such a definition as a field.

    "θ̂ is a minimizer" holds whatever the data are, because θ̂ is defined as one. A premise that no change of
    the data breaks can only be about a definition, so without it that definition may take any value.
    """
    names = [
        name
        for premise in quest.dropped
        for name in _outermost(quest, premise)
        if _never_fails(quest, premise, cases, rng)
    ]
    if not names:
        return cases
    loosened = []
    for case in cases[:_MOST_STARTS]:
        scope = Scope(quest.claim, quest.claim.values(), case)
        with suppress(ValueError):  # The definition is not rational.
            loosened.append({**case, **{name: _as_field(scope[name]) for name in names}})
    return loosened or cases


def _outermost(quest: Quest, premise: Condition) -> list[str]:
    """The definitions that the premise names, except those from which another of them is computed."""
    named = [name for name, _ in parameters_of(premise)]
    definitions = [each for each in quest.claim.definitions if each.__name__ in named]
    inner = {name for each in definitions for name in quest.claim.names_used(each)}
    return [each.__name__ for each in definitions if each.__name__ not in inner]


def _never_fails(quest: Quest, premise: Condition, cases: Sequence[Case], rng: np.random.Generator) -> bool:
    defined = {definition.__name__ for definition in quest.claim.definitions}
    alterations = Alterations(quest.claim, cases, quest.free(cases[0]) - defined)
    for index in rng.integers(len(cases), size=_PROBES):
        case: Case | None = cases[index]
        for _ in range(3):
            case = case and alterations.altered(case, rng)
        with suppress(Exception):  # The claim's code was written for its strategy, and this case is ours.
            outcome = Scope(quest.claim, quest.claim.values(), case or cases[index]).decide(
                premise, thorough=False
            )
            if outcome is not None and not outcome.holds:
                return False
    return True


def _as_field(value: Any) -> Any:
    return plain(value) if isinstance(value, (Array, Real)) else value
