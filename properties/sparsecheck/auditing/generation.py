"""Run Hypothesis's engine on a strategy, with every setting fixed and the user's own left alone."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import seed as seeded
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.strategies import SearchStrategy

from sparsecheck.core.time_limits import OutOfTime, time_limit


class Enough(BaseException):
    """Ends a run at once. Hypothesis lets anything pass that is not an `Exception`."""


class _Failing(Exception):
    """Asks Hypothesis to shrink the example."""


def generate(
    strategy: SearchStrategy[Any],
    fails: Callable[[Any], bool],
    *,
    seed: int,
    examples: int,
    patience: float | None = None,
) -> bool:
    """Call `fails` on each example, and shrink the first for which it is true. It may call `target`.

    The answer is whether Hypothesis came to an end by itself, without `Enough`. It is taken to have
    when it brings no example for `patience` CPU seconds, as `target` can walk among old ones for minutes.
    """
    _show_our_literals()
    errors: list[BaseException] = []
    waiting = ExitStack()

    @seeded(seed)
    @settings(
        settings.get_profile("default"),
        max_examples=examples,
        phases=(Phase.generate, Phase.target, Phase.shrink),
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def test(example: Any) -> None:
        waiting.close()
        try:
            failing = fails(example)
        except (Exception, OutOfTime) as error:
            errors.append(error)
            raise Enough from error
        if failing:
            raise _Failing
        waiting.enter_context(time_limit(patience, cpu=True))

    with suppress(Enough):
        with suppress(_Failing, Flaky, Unsatisfiable, OutOfTime), waiting:
            test()
        return True
    if errors:
        raise errors[0]
    return False


@cache
def _show_our_literals() -> None:
    """Keep a seed repeatable in a checkout, whichever of our modules a process happens to have imported.

    Hypothesis draws on the literals of every loaded module outside site-packages. An empty module that names
    each of our files makes that pool the same in every process, at no cost of importing.
    """
    for package in ("sparsespec", "sparsefit", "sparsecheck"):
        spec = find_spec(package)
        if spec and spec.origin and "site-packages" not in Path(spec.origin).parts:
            for number, path in enumerate(sorted(Path(spec.origin).parent.rglob("*.py"))):
                module = ModuleType(f"_{package}_literals_{number}")
                module.__file__ = str(path)
                sys.modules[module.__name__] = module
