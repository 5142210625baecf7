"""Watch a repeated evaluation, to learn whether it ran a numerical solver or drew random numbers."""

import gc
import math
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from sparsespec.arithmetic.comparison import current_doubts
from sparsespec.evaluation.margins import ROUNDINGS
from sparsespec.evaluation.own_loops import may_stop_early

_SOLVERS: tuple[str, ...] = ("scipy.optimize", "scipy.integrate", "sparsefit.solver")
# The rest of this package is direct, or only estimates a norm for functions such as `logm`.
_SOLVERS += ("scipy.sparse.linalg._isolve", "scipy.sparse.linalg._eigen")
_ACCURATE = {"numpy", "scipy", "pandas", "flint", "sparsespec", "sparsecheck", "sparsefit"}
_ACCURATE |= sys.stdlib_module_names

# The author's own code is taken for an iterative solver once it has run this many lines.
_ITERATIVE_LINES = 2000

# These take a small singular value for 0. One below this share of the largest has a square that is too small.
_CUTTING_OFF = {"matrix_rank", "pinv", "pinvh", "lstsq", "null_space", "orth"}
_NEAR_THE_CUT = 1e-4

# The fractions in an iteration can double in length with each step.
_EXACT_SECONDS = 1


@dataclass
class Watch:
    solver: bool = False
    lines: int = 0
    may_stop_early: bool = False  # a loop of the author's is ended by what may be a tolerance
    rounding: float = 0.0  # the largest unit in the last place of a float array that the author's code held
    has_floats: bool = False  # the author's code held NumPy floats, or called a library on them
    single_precision: bool = False
    has_dust: bool = False  # such an array had an entry that may be a rounded 0
    ill_conditioned: bool = False  # a rank was taken of a matrix that nearly has a lower one
    streams: list[Any] = field(default_factory=list)  # a Philox for each generator; None if it cannot count

    @property
    def draws(self) -> float:
        """About how many random numbers were drawn."""
        return sum(math.inf if s is None else 4 * int(s.state["state"]["counter"][0]) for s in self.streams)

    def see(self, *values: Any) -> None:
        for value in (each for item in values for each in (item if type(item) is tuple else [item])):
            self.has_floats |= isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "fc"
            if isinstance(value, (np.ndarray, np.float32)) and value.dtype.kind in "fc":
                sizes, unit = np.abs(np.asarray(value)), float(np.finfo(value.dtype).eps)
                self.rounding = max(self.rounding, unit * float(sizes[np.isfinite(sizes)].max(initial=0)))
                self.single_precision |= unit > sys.float_info.epsilon
                self.has_dust |= bool(((sizes > 0) & (sizes < ROUNDINGS * self.rounding)).any())

    def see_rank_of(self, *values: Any) -> None:
        for value in values:
            if type(value) is np.ndarray and value.dtype.kind == "f" and value.ndim == 2 and value.any():
                with suppress(np.linalg.LinAlgError):
                    sizes = np.linalg.svd(value, compute_uv=False)
                    shares, noise = sizes / sizes[0], max(value.shape) * np.finfo(value.dtype).eps
                    self.ill_conditioned |= bool(((noise < shares) & (shares < _NEAR_THE_CUT)).any())


def is_accurate(frame: FrameType) -> bool:
    """Whether this is code of a library that runs no iterative solver."""
    module = frame.f_globals.get("__name__") or ""
    return module.partition(".")[0] in _ACCURATE and not module.startswith(_SOLVERS)


def is_installed(frame: FrameType) -> bool:
    """Whether this is a library's code, and not the author's."""
    package = (frame.f_globals.get("__name__") or "").partition(".")[0]
    return package in _ACCURATE or "-packages" in frame.f_code.co_filename


@contextmanager
def traced_by(on_call: Callable[..., Any] | None) -> Iterator[None]:
    before, collecting = sys.gettrace(), gc.isenabled()
    gc.disable()  # A collection runs other packages' callbacks, which would be taken for a solver.
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
        if collecting:
            gc.enable()


def tracing(watch: Watch) -> AbstractContextManager[None]:
    def on_call(frame: FrameType, *_: Any) -> Any:
        if is_installed(frame):
            watch.solver = watch.solver or not is_accurate(frame)
            if frame.f_back is None or is_installed(frame.f_back):
                return None
            watch.see(*frame.f_locals.values())
            if frame.f_code.co_name in _CUTTING_OFF:
                watch.see_rank_of(*frame.f_locals.values())
            frame.f_trace_lines = False
            return in_library
        watch.may_stop_early |= may_stop_early(frame.f_code)
        # A generator expression or a comprehension is a sum over the data, however long it runs.
        frame.f_trace_lines = not (watch.solver or frame.f_code.co_name.startswith("<"))
        return in_own_code

    def in_library(frame: FrameType, event: str, value: Any) -> Any:
        watch.see(value)
        return in_library

    def in_own_code(frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            watch.lines += 1
            watch.solver |= watch.lines > _ITERATIVE_LINES
            frame.f_trace_lines = not watch.solver
        elif event == "return":
            watch.see(value, *frame.f_locals.values())
        return in_own_code

    return traced_by(on_call)


def while_exact() -> AbstractContextManager[None]:
    """End an evaluation with an error once a number has become a float, or once it has taken too long."""
    deadline = time.process_time() + _EXACT_SECONDS

    def on_call(frame: FrameType, *_: Any) -> None:
        # Our own functions must be able to clean up, so only the author's calls are interrupted.
        is_authors = frame.f_back is not None and not is_installed(frame.f_back)
        if is_authors and (current_doubts().floated or time.process_time() > deadline):
            raise ArithmeticError("the claim cannot be evaluated in exact numbers")

    return traced_by(on_call)


@contextmanager
def reseeding(watch: Watch, salt: int) -> Iterator[None]:
    """Give each generator that the claim makes a stream of its own, whatever seed it asks for."""
    from unittest.mock import patch

    def stream() -> Any:
        watch.streams.append(np.random.Philox([salt, len(watch.streams)]))
        return watch.streams[-1]

    def is_ours() -> bool:
        return str(sys._getframe(2).f_globals.get("__name__")).startswith("sparsespec")

    original = np.random.default_rng

    def default_rng(seed: Any = None) -> Any:
        keep = is_ours() or isinstance(seed, np.random.Generator)
        return original(seed if keep else stream())

    class RandomState(np.random.RandomState):
        def __init__(self, seed: Any = None) -> None:
            super().__init__(stream())

    def seeded_random(seed: Any = None) -> random.Random:
        watch.streams.append(None)
        return plain_random(f"{salt} {seed}")

    def seed_globally(seed: Any = None) -> None:
        watch.streams.append(None)

    plain_random = random.Random
    stand_ins = {"default_rng": default_rng, "RandomState": RandomState, "seed": seed_globally}
    with ExitStack() as patches:
        for name, stand_in in stand_ins.items():
            real = getattr(np.random, name)
            # The claim's module may have imported the name itself.
            for module in list(sys.modules.values()):
                if getattr(module, "__dict__", {}).get(name) is real and not _is_library(module):
                    patches.enter_context(patch.object(module, name, stand_in))
            patches.enter_context(patch.object(np.random, name, stand_in))
        patches.enter_context(patch.multiple(random, Random=seeded_random, seed=seed_globally))
        yield


def _is_library(module: Any) -> bool:
    return module.__name__.partition(".")[0] in _ACCURATE
