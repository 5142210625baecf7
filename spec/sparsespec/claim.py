"""A claim: named constants, premises and conclusions, each an ordinary function.

A premise, a conclusion or a definition names what it needs in its parameters: fields of the case, constants,
and definitions. Its docstring is its statement. It receives

- arrays of numbers as `Array`, and floats, Fractions and constants as `Real`, so its arithmetic is exact;
- ints, strings and boolean masks as they are, and lists and tuples entry by entry;
- the case itself, unconverted, under the name `case`.

A premise or conclusion returns `small <= large`, `at_most(...)`, `equal(...)`, a bool, or several of these,
all of which must hold. A conclusion returns None for a case about which it says nothing.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from sparsespec.arithmetic.constants import parse_constant
from sparsespec.arithmetic.real import Real

Case = Mapping[str, Any]
Constants = Mapping[str, Real]
Condition = Callable[..., Any]


@dataclass(frozen=True)
class Claim:
    """For every case that meets all the premises, all the conclusions hold."""

    id: str
    statement: str
    premises: Sequence[Condition] = ()
    conclusions: Sequence[Condition] = ()
    constants: Mapping[str, str | int | float | Fraction] = field(default_factory=dict)
    definitions: Sequence[Callable[..., Any]] = ()  # a field of the case with the same name takes precedence
    title: str = ""
    formulas: Sequence[str] = ()  # in TeX, one line each, without $
    conventions: Sequence[str] = ()  # readings chosen where the textbook statement is silent

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,79}", self.id):
            raise ValueError(f"a claim's id is up to 80 letters, digits and hyphens, not {self.id!r}")
        if not self.conclusions:
            raise ValueError(f"{self.id} has no conclusions")
        names = [name_of(part) for part in (*self.premises, *self.conclusions, *self.definitions)]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"{self.id} has two functions named {repeated[0]}; give each its own `def`")
        self.values()

    def values(self) -> Constants:
        return {name: parse_constant(str(value)) for name, value in self.constants.items()}

    def with_constants(self, changes: Mapping[str, str]) -> "Claim":
        return replace(self, constants={**self.constants, **changes})

    def names_used(self, condition: Condition) -> set[str]:
        """The names that a condition asks for, itself or through definitions."""
        definitions = {definition.__name__: definition for definition in self.definitions}
        names = [name for name, _ in parameters_of(condition)]
        for name in names:
            if name in definitions:
                names += [inner for inner, _ in parameters_of(definitions[name]) if inner not in names]
        return set(names)


def name_of(function: Callable[..., Any]) -> str:
    if not inspect.isfunction(function):
        raise ValueError(f"expected a function, not {function!r}")
    return function.__name__


def statement_of(function: Callable[..., Any]) -> str:
    """The first paragraph of the docstring, on one line."""
    return " ".join((inspect.getdoc(function) or function.__name__).split("\n\n")[0].split())


@lru_cache(maxsize=1024)
def parameters_of(function: Callable[..., Any]) -> list[tuple[str, bool]]:
    """Each name, and whether it has a default."""
    parameters = inspect.signature(function).parameters.values()
    return [(parameter.name, parameter.default is not parameter.empty) for parameter in parameters]
