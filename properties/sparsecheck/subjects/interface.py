"""What the engines know of the code under test."""

import math
import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from sparsecheck.core.calls import Reply
from sparsecheck.core.signature import Signature
from sparsecheck.errors import InputError
from sparsecheck.subjects.estimators import Estimators


@dataclass(frozen=True)
class Target:
    """Where the code under test is. Give exactly one of `spec`, `command` and `function`."""

    spec: str | None = None  # a preset, `module:function` or `file.py:function`
    command: str | None = None  # a program that speaks the worker protocol
    function: Callable[..., Any] | Any = None  # a function or an estimator, called in this process
    python: str | None = None  # the interpreter that runs `spec`
    timeout: float | None = None  # seconds for one call; None: the default
    directory: str = field(default_factory=os.getcwd, repr=False)  # where its process starts
    # Shared by pickled copies and by nothing else, so that a later run never meets an earlier run's process.
    token: str = field(default_factory=lambda: secrets.token_hex(8), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if sum(place is not None for place in (self.spec, self.command, self.function)) != 1:
            raise InputError("give either a target or --command, and not both")
        if self.python is not None and self.spec is None:
            raise InputError("--python needs a preset, module:function or file.py:function to run")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"timeout must be a positive number of seconds, not {self.timeout}")

    @classmethod
    def of(cls, solver: Any, **options: Any) -> "Target":
        """What a Python caller means: a string is a `spec`, and anything else is called in this process."""
        return cls(spec=solver, **options) if isinstance(solver, str) else cls(function=solver, **options)


@dataclass(frozen=True)
class Preset:
    """A ready-made subject for one kind. Bug reports quote its file, which keeps to Python 3.7."""

    # `file.py:function` or `module:function`. For `file.R:function`, the R file is a worker, and reports
    # quote that function of the Python file beside it.
    spec: str
    distributions: tuple[str, ...] = ()  # on PyPI; the first is the library itself
    supports: tuple[str, ...] = ()  # features that are off by default, and that the library accepts
    limits: Mapping[str, str] = field(default_factory=dict)  # features that the library refuses, and how
    fixed: Mapping[str, Any] = field(default_factory=dict)  # keywords that it takes with one value only
    # Features on which the library departs from the problem as its manual says, and what it does.
    documented: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""  # how to install it, where `pip install` of the distributions is not enough

    @property
    def install(self) -> str:
        return self.hint or "pip install " + " ".join(self.distributions)


class Role(Protocol):
    """What a subject is asked to be. Each problem is one."""

    @property
    def name(self) -> str: ...

    @property
    def signature(self) -> Signature: ...

    @property
    def presets(self) -> Mapping[str, Preset]: ...

    @property
    def estimators(self) -> Estimators: ...


def convention(role: Role) -> dict[str, Any]:
    """The signature in built-in types, for the modules in `guest`."""
    return {
        "kind": role.name,
        "positional": role.signature.positional,
        "keywords": dict(role.signature.keywords),
        "outputs": [
            {"name": output.name, "names": output.names, "ndim": len(output.axes), "when": output.when}
            for output in role.signature.outputs
        ],
    }


@dataclass(frozen=True)
class About:
    """What a loaded subject says of itself."""

    name: str  # "sklearn-lars"
    label: str  # "sklearn-lars (scikit-learn 1.9.1)"
    keywords: frozenset[str] = frozenset()  # those of the signature that it names
    required: frozenset[str] = frozenset()  # those for which it has no default
    supports: frozenset[str] = frozenset()  # its default `--with`
    limits: Mapping[str, str] = field(default_factory=dict)  # its default `--without`, with the reasons
    fixed: Mapping[str, Any] = field(default_factory=dict)  # keywords that every call has, with these values
    versions: Mapping[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()  # the command-line arguments that name it; empty if there are none
    source: str = ""  # Python that binds the name `solve` to it, for snippets; empty if there is none
    tolerances: Mapping[str, float] = field(default_factory=dict)  # an estimator's own
    notes: tuple[str, ...] = ()  # how an estimator's settings were taken into account


class Subject(Protocol):
    @property
    def about(self) -> About: ...

    def call(
        self, arguments: Mapping[str, Any], *, reuse: bool = False, timeout: float | None = None
    ) -> Reply:
        """Call with the signature's required arguments by position, and the rest by keyword.

        The subject gets its own copies, with the same dtype, strides, write flag and sparse structure.
        With `reuse`, each array that has the shape and layout of the previous call's is passed as the very
        same object, overwritten in place where its values differ, as in a user's loop. `timeout`
        replaces the target's limit for this call.
        """

    def restart(self) -> None:
        """Forget all state, so far as that is possible: a new process, or nothing for a function."""

    def close(self) -> None: ...
