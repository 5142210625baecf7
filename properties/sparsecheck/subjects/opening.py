"""From a target to a subject that is ready to be called."""

import atexit
import difflib
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sparsecheck.errors import InputError
from sparsecheck.subjects.command_dialect import CommandDialect
from sparsecheck.subjects.interface import About, Kind, Subject, Target
from sparsecheck.subjects.isolated import Dialect, IsolatedSubject
from sparsecheck.subjects.local import LocalSubject
from sparsecheck.subjects.presets import PRESETS
from sparsecheck.subjects.python_dialect import PythonDialect
from sparsecheck.subjects.snippets import command_source, preset_source

# A cluster's workers outlive a run, and are never told that it is over.
MAX_SHARED = 4

_shared: dict[tuple[int, int], dict[str, Subject]] = {}  # by process and thread, least recently used first


@contextmanager
def open_subject(target: Target) -> Iterator[Subject]:
    """Load `target`, or raise InputError with the cause. Its processes end with the `with` block."""
    with closing(_open(target)) as subject:
        yield subject


def shared_subject(target: Target) -> Subject:
    """This thread's subject for `target` and for its pickled copies, loaded on first use."""
    subjects = _shared.setdefault((os.getpid(), threading.get_ident()), {})
    subject = subjects.pop(target.token, None) or _open(target)
    subjects[target.token] = subject
    if len(subjects) > MAX_SHARED:
        subjects.pop(next(iter(subjects))).close()
    return subject


@atexit.register
def close_shared_subjects() -> None:
    """Close what `shared_subject` opened in this thread. All else ends with its process."""
    for subject in _shared.pop((os.getpid(), threading.get_ident()), {}).values():
        subject.close()


def kind_of(target: Target) -> Kind:
    """What the target is checked as, which is known without loading it."""
    return target.kind or (PRESETS[target.spec].kinds[0] if target.spec in PRESETS else "lasso")


def _open(target: Target) -> Subject:
    if target.function is not None:
        return LocalSubject(target.function, kind_of(target), target.timeout)
    return IsolatedSubject(_dialect(target), target.timeout, target.directory)


def _dialect(target: Target) -> Dialect:
    if target.command is not None:
        return _command_dialect(target.command, target)
    spec = str(target.spec)
    arguments = (spec, "--python", target.python) if target.python else (spec,)
    if spec in PRESETS:
        return _preset_dialect(spec, target, arguments)
    place, _, name = spec.rpartition(":")
    if not (place and name):
        close = "".join(f" Did you mean {guess}?" for guess in difflib.get_close_matches(spec, PRESETS, n=1))
        raise InputError(
            f"{spec!r} is not module:function, file.py:function or a preset ({', '.join(PRESETS)}).{close}"
        )
    return PythonDialect(About(spec, spec, kind_of(target), arguments=arguments), spec, target.python)


def _preset_dialect(name: str, target: Target, arguments: tuple[str, ...]) -> Dialect:
    preset = PRESETS[name]
    kind = kind_of(target)
    if kind not in preset.kinds:
        raise InputError(f"the preset {name} has no {kind} kind, only {' and '.join(preset.kinds)}")
    entry = "solve" if kind == preset.kinds[0] else kind.replace("-", "_")
    known = About(
        name,
        name,
        kind,
        supports=frozenset(preset.supports),
        limits=preset.limits,
        arguments=arguments,
        source=preset_source(preset.path.with_suffix(".py"), entry),
    )
    if preset.path.suffix == ".py":
        return PythonDialect(
            known, f"{preset.path}:{entry}", target.python, preset.distributions, preset.install
        )
    if target.python:
        raise InputError(f"the preset {name} runs in R, so --python does not apply")
    if not shutil.which("Rscript"):
        raise InputError(f"cannot load {name}: Rscript is missing. Install it with: {preset.install}")
    return CommandDialect(known, ("Rscript", str(preset.path)), preset.install)


def _command_dialect(command: str, target: Target) -> Dialect:
    if not command.strip():
        raise InputError("--command is empty")
    kind = kind_of(target)
    known = About(
        command, command, kind, arguments=("--command", command), source=command_source(command, kind)
    )
    return CommandDialect(known, ("/bin/sh", "-c", command))
