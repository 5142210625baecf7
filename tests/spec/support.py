"""Shorthand for tests that call the spec's functions directly."""

from fractions import Fraction

import numpy as np

from sparsespec.arithmetic.array import exactly
from sparsespec.arithmetic.comparison import Truth
from sparsespec.evaluation.scope import Scope

FAILS, UNKNOWN, TIED, HOLDS = Truth
HAIR = Fraction(1, 10**30)


def q(numerator, denominator=1):
    return exactly(Fraction(numerator, denominator))


def sides(comparison):
    return comparison.truth, comparison.small, comparison.large


def scope(claim, **case):
    """A case under a claim. Lists become arrays, and a field that names a constant changes it."""
    changes = {name: str(case.pop(name)) for name in claim.constants if name in case}
    fields = {name: np.array(value) if isinstance(value, list) else value for name, value in case.items()}
    return Scope(claim, claim.with_constants(changes).values(), fields)


def decide(claim, name, **case):
    (condition,) = (each for each in (*claim.premises, *claim.conclusions) if each.__name__ == name)
    return scope(claim, **case).decide(condition)


def truth(claim, name, **case):
    return decide(claim, name, **case).truth


def truths(claim, name, field, values, **case):
    """The truth of one condition at each of several values of one field."""
    return [truth(claim, name, **{**case, field: value}) for value in values]
