"""Drawing from a Hypothesis strategy so that a seed alone fixes the cases.

Hypothesis's own random provider mixes in literals from whichever modules are loaded, when it generates and
when it shrinks, so its cases change with `--jobs` and with the other claims selected. Its public
`fuzz_one_input` takes every choice from a string of bytes instead. Such a string is called a recipe here.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Verbosity, given, settings
from hypothesis.strategies import SearchStrategy
from numpy.random import Generator

RECIPE_BYTES = 2**15


class Drawer:
    """Turns recipes into values. Zero bytes choose the smallest size and the first alternative."""

    def __init__(self, strategy: SearchStrategy[Any]) -> None:
        self._values: list[Any] = []

        @settings(
            settings.get_profile("default"),
            database=None,
            deadline=None,
            verbosity=Verbosity.quiet,
            suppress_health_check=list(HealthCheck),
        )
        @given(strategy)
        def keep(value: Any) -> None:
            self._values.append(value)

        self._run = keep.hypothesis.fuzz_one_input  # type: ignore[attr-defined]

    def draw(self, recipe: bytes) -> tuple[Any, bytes] | None:
        """The value and the part of the recipe that it used. None if the strategy rejects the recipe."""
        used = self._run(recipe.ljust(RECIPE_BYTES, b"\0"))
        return None if used is None else (self._values.pop(), used)


def fresh_recipe(rng: Generator) -> bytes:
    """Mostly uniform. One in five is rich in zeros, which choose the ends of ranges and so the edge cases."""
    recipe = np.frombuffer(rng.bytes(RECIPE_BYTES), np.uint8)
    if rng.random() < 0.2:
        run = int(rng.choice([1, 2, 16]))
        recipe = recipe * np.repeat(rng.random(RECIPE_BYTES // run) < rng.random(), run)
    return recipe.tobytes()


def mutated(recipe: bytes, rng: Generator) -> bytes:
    """A neighbour: a few bytes are redrawn or nudged."""
    changed = bytearray(recipe)
    for place in rng.integers(len(recipe), size=rng.integers(1, 4)) if recipe else ():
        changed[place] = (changed[place] + int(rng.choice([-1, 1, int(rng.integers(256))]))) % 256
    return bytes(changed) + rng.bytes(256)


def simpler(recipe: bytes) -> Iterator[bytes]:
    """Recipes that may draw something smaller. Sizes are usually drawn first, so early bytes come first."""
    for place, byte in enumerate(recipe[:48]):
        # Only a byte's low bits count in a small range, so clear them as well as the high ones.
        for lowered in dict.fromkeys([0, 1, 2, byte & (byte - 1), byte - 1] if byte else []):
            yield recipe[:place] + bytes([lowered]) + recipe[place + 1 :]
