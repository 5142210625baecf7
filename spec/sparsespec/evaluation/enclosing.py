"""Run a formula that was written for floats with enclosures in their place.

Stirling's bounds differ from log n! in the 13th digit by n = 1,000, and a normal tail underflows at 39. Where
floats cannot tell, `float`, `math` and the commonest parts of SciPy are swapped for this package's functions.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb

from sparsespec.arithmetic.array import ELEMENTWISE, exp, log, sqrt
from sparsespec.arithmetic.real import Real, real, working_precision
from sparsespec.vocabulary import distributions as laws


@contextmanager
def enclosures_in(functions: Iterable[Any], *, on_arrays: bool = False) -> Iterator[None]:
    """Within the block, the modules of these functions see the stand-ins under their own names.

    `on_arrays` leaves NumPy alone, which is exact on the arrays of a case by itself.
    """
    stand_ins = _stand_ins("scipy.stats" in sys.modules)
    if on_arrays:
        stand_ins = {key: stand_ins[key] for key in map(id, (math, *vars(math).values())) if key in stand_ins}
    modules = {id(function.__globals__): function.__globals__ for function in functions}.values()
    saved = [
        (names, name, value) for names in modules for name, value in names.items() if id(value) in stand_ins
    ]
    plain = [names for names in modules if "float" not in names]
    try:
        for names, name, value in saved:
            names[name] = stand_ins[id(value)]
        for names in plain:
            names["float"] = real
        yield
    finally:
        for names, name, value in saved:
            names[name] = value
        for names in plain:
            names.pop("float", None)


class _Overlay:
    """A module or a distribution, with some of its attributes replaced."""

    def __init__(self, original: Any, **replaced: Any) -> None:
        self._original, self._replaced = original, replaced

    def __getattr__(self, name: str) -> Any:
        if name not in self._replaced:
            return getattr(self._original, name)
        if name not in _CONSTANTS:
            return self._replaced[name]
        with working_precision():
            return Real(self._replaced[name]())


_CONSTANTS = {"pi": arb.pi, "e": arb.const_e, "euler_gamma": arb.const_euler}
_ON_NUMBERS = "abs ceil floor inf maximum minimum power sign square"


@cache
def _stand_ins(with_stats: bool) -> dict[int, Any]:
    """By the id of what each replaces: a module, or one of its members that was imported by name."""
    import scipy.special

    known: dict[str, Any] = {name: partial(_on_a_number, function) for name, function in ELEMENTWISE.items()}
    known |= {"sqrt": sqrt, "exp": exp, "log": _log}
    in_math = {"lgamma": known["gammaln"], "pow": lambda a, b: real(a) ** b, "fsum": sum}
    in_math |= {f"a{name}": known[f"arc{name}"] for name in ("sin", "cos", "tan", "tanh")}
    modules: list[tuple[Any, dict[str, Any]]] = [
        (math, {**known, **in_math, **_CONSTANTS}),
        (np, {**known, **_CONSTANTS, **{name: getattr(np, name) for name in _ON_NUMBERS.split()}}),
        (np.random, {"default_rng": None}),
        (scipy.special, {**known, "digamma": known["psi"]}),
    ]
    if with_stats:
        stats = sys.modules["scipy.stats"]
        families = {name: _Overlay(getattr(stats, name), **tails) for name, tails in _distributions().items()}
        modules.append((stats, families))
    found: dict[int, Any] = {}
    for module, members in modules:
        members = {name: member for name, member in members.items() if hasattr(module, name)}
        # The rest of NumPy is withheld, since arrays of enclosures would take a thousand times as long.
        found[id(module)] = _Overlay(None if module in (np, np.random) else module, **members)
        found |= {id(getattr(module, name)): members[name] for name in members.keys() - _CONSTANTS.keys()}
    return found


def _on_a_number(function: Callable[[Real], Real], x: Any) -> Real:
    return function(real(x))


def _log(x: Any, base: Any = None) -> Real:
    return log(x) if base is None else log(x) / log(base)


def _distributions() -> dict[str, dict[str, Any]]:
    """With SciPy's names and conventions: `sf` is P(X > x). A `loc` or a `scale` raises TypeError."""
    families: dict[str, dict[str, Any]] = {
        "norm": {
            "sf": laws.normal_tail,
            "cdf": laws.normal_cdf,
            "pdf": laws.normal_density,
            "ppf": laws.normal_quantile,
            "isf": lambda q: -laws.normal_quantile(q),
        },
        "chi2": {"sf": laws.chi2_tail, "cdf": laws.chi2_cdf},
        "binom": {
            "sf": lambda k, n, p: laws.binomial_tail(math.floor(k) + 1, n, p),
            "cdf": laws.binomial_cdf,
        },
        "poisson": {
            "sf": lambda k, mu: laws.poisson_tail(math.floor(k) + 1, mu),
            "cdf": lambda k, mu: laws.chi2_tail(2 * mu, 2 * math.floor(k) + 2),
        },
    }
    return {
        family: tails | {f"log{name}": partial(_logged, tails[name]) for name in ("sf", "cdf")}
        for family, tails in families.items()
    }


def _logged(function: Callable[..., Real], *arguments: Any, **keywords: Any) -> Real:
    return log(function(*arguments, **keywords))
