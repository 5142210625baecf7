"""What the engines know of the code under test."""

import math
import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from sparsecheck.errors import InputError

# lasso:           solve(X, y, tau, **keywords) -> coef
# path:            solve(X, y, taus, **keywords) -> one row of coefficients for each tau
# covariance:      estimate(X) -> p x p
# soft-threshold:  threshold(z, tau) -> like z
Kind = Literal["lasso", "path", "covariance", "soft-threshold"]

Fault = Literal["exception", "crash", "timeout", "malformed"]


@dataclass(frozen=True)
class Target:
    """Where the code under test is. Give exactly one of `spec`, `command` and `function`."""

    spec: str | None = None  # a preset, `module:function` or `file.py:function`
    command: str | None = None  # a program that speaks the worker protocol
    function: Callable[..., Any] | Any = None  # a function or an estimator, called in this process
    python: str | None = None  # the interpreter that runs `spec`
    kind: Kind | None = None  # None: the preset's own kind, else "lasso"
    timeout: float | None = None  # seconds for one call; None: the default
    directory: str = field(default_factory=os.getcwd, repr=False)  # where its process starts
    # Shared by pickled copies and by nothing else, so that a later run never meets an earlier run's process.
    token: str = field(default_factory=lambda: secrets.token_hex(8), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if sum(place is not None for place in (self.spec, self.command, self.function)) != 1:
            raise InputError("give either a target or --command, and not both")
        if self.python is not None and self.spec is None:
            raise InputError("--python needs a preset, module:function or file.py:function to run")
        if self.kind is not None and self.kind not in get_args(Kind):
            raise InputError(f"kind must be one of {', '.join(get_args(Kind))}, not {self.kind!r}")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"timeout must be a positive number of seconds, not {self.timeout}")

    @classmethod
    def of(cls, solver: Any, **options: Any) -> "Target":
        """What a Python caller means: a string is a `spec`, and anything else is called in this process."""
        return cls(spec=solver, **options) if isinstance(solver, str) else cls(function=solver, **options)


@dataclass(frozen=True)
class About:
    """What a loaded subject says of itself."""

    name: str  # "sklearn-lars"
    label: str  # "sklearn-lars (scikit-learn 1.9.1)"
    kind: Kind
    keywords: frozenset[str] = frozenset()  # of sample_weight, start and fit_intercept
    supports: frozenset[str] = frozenset()  # a preset's default `--with`
    limits: Mapping[str, str] = field(default_factory=dict)  # its default `--without`, with the reasons
    versions: Mapping[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()  # the command-line arguments that name it; empty if there are none
    source: str = ""  # Python that binds the name `solve` to it, for snippets; empty if there is none
    caveat: str = ""  # to be shown with inaccurate answers, such as an estimator's own tolerance


@dataclass(frozen=True)
class Reply:
    """What one call did. Nothing that the subject does raises in the caller, except Ctrl-C in process."""

    value: NDArray[np.floating[Any]] | None = None  # a copy, shaped as returned; float32 stays float32
    intercept: NDArray[np.floating[Any]] | None = None  # with `fit_intercept=True`; 0-d unless a path
    gap: float | None = None  # the subject's own bound on Q(coef) - min Q, in the units of Q
    fault: Fault | None = None  # then `value` is None
    error: str = ""  # such as "ValueError: ..." or "killed by SIGSEGV"
    gave_up: bool = False  # it said that it did not converge
    warnings: tuple[str, ...] = ()
    changed_inputs: tuple[str, ...] = ()  # the names of the arguments that it modified
    changed_earlier: int = 0  # k > 0: it modified the array that it returned k calls ago
    seconds: float = 0.0  # without numba's compilation
    unwrap: str = ""  # Python that turns the raw `answer` into `answer`, `intercept` and `gap`, if needed


class Subject(Protocol):
    @property
    def about(self) -> About: ...

    def call(
        self, arguments: Mapping[str, Any], *, reuse: bool = False, timeout: float | None = None
    ) -> Reply:
        """Call with X, y, tau (or taus, or z, tau) by position, in the order given, and the rest by keyword.

        The subject gets its own copies, with the same dtype, strides, write flag and sparse structure.
        With `reuse`, each array that has the shape and layout of the previous call's is passed as the very
        same object, overwritten in place where its values differ, as in a user's loop. `timeout`
        replaces the target's limit for this call.
        """

    def restart(self) -> None:
        """Forget all state, so far as that is possible: a new process, or nothing for a function."""

    def close(self) -> None: ...
