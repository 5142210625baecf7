"""Name a subject for people, for the command line and for a program in a bug report."""

import ast
import functools
import os
import sys
from pathlib import Path
from typing import Any

from sparsecheck.subjects.guest.loading import POSITIONAL, module_of_file

_COMMAND_SOURCE = """\
import json
import subprocess

def solve({names}, **keywords):
    request = dict(kind={kind!r}, **dict(zip("nd", {first}.shape)), {pairs}, **keywords)
    line = json.dumps(request, default=lambda array: array.astype(float).tolist()) + "\\n"
    output = subprocess.check_output({command!r}, shell=True, input=line, text=True)
    return json.JSONDecoder().raw_decode(output, output.rindex("{{"))[0]
"""


def name_of(subject: Any) -> str:
    if isinstance(subject, functools.partial):
        return name_of(subject.func)
    return str(getattr(subject, "__name__", type(subject).__name__))


def spec_of(subject: Any) -> str:
    """The target that loads this very function or class, or "" if there is none."""
    module = sys.modules.get(getattr(subject, "__module__", ""))
    name = getattr(subject, "__qualname__", "")
    file = getattr(module, "__file__", None)
    if module is None or file is None or getattr(module, name, None) is not subject:
        return ""
    path = Path(file)
    if path.suffix == ".py" and (module.__name__ == "__main__" or module_of_file(path)[1] == path.stem):
        return f"{os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path}:{name}"
    return f"{module.__name__}:{name}"


def import_source(spec: str, adapter: str) -> str:
    """Python that binds `solve` to a target. `adapter` is the guest's, if the target is an estimator."""
    module, _, name = spec.rpartition(":")
    lines = []
    if module.endswith(".py"):
        root, module = module_of_file(Path(os.path.abspath(module)))
        lines += ["import sys", f"sys.path.insert(0, {os.path.relpath(root)!r})"]
    bound = "estimator" if adapter else "solve"
    if name.isidentifier() and all(part.isidentifier() for part in module.split(".")):
        lines.append(f"from {module} import {name}" + ("" if name == bound else f" as {bound}"))
    else:
        lines += ["import importlib", f"{bound} = importlib.import_module({module!r}).{name}"]
    if adapter:
        lines += ["estimator = estimator() if isinstance(estimator, type) else estimator", adapter]
    return "\n".join(lines).rstrip() + "\n"


def estimator_source(subject: Any, adapter: str) -> str:
    """The same for an estimator instance, or "" unless its class imports and its settings are literals."""
    spec = spec_of(type(subject))
    if not (spec and adapter and hasattr(subject, "get_params")):
        return ""
    settings = repr(subject.get_params(deep=False))
    try:
        ast.literal_eval(settings)
    except (ValueError, SyntaxError):
        return ""
    return import_source(spec, f"estimator.set_params(**{settings})\n{adapter}")


def command_source(command: str, kind: str) -> str:
    """Python that starts the program for one request."""
    names = POSITIONAL[kind]
    pairs = ", ".join(f"{name}={name}" for name in names)
    return _COMMAND_SOURCE.format(
        names=", ".join(names), first=names[0], pairs=pairs, kind=kind, command=command
    )


def preset_source(path: Path, entry: str) -> str:
    """A preset's own code, without its annotations and the functions that `entry` does not need."""
    body = ast.parse(path.read_text(encoding="utf-8")).body[1:]  # after the docstring
    needed, kept = {entry}, []
    for statement in reversed(body):
        if isinstance(statement, ast.FunctionDef):
            if statement.name not in needed:
                continue
            statement.returns = None
            for argument in ast.walk(statement.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [alias for alias in statement.names if (alias.asname or alias.name) in needed]
            if not statement.names:
                continue
        needed |= {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        kept.append(statement)
    source = ast.unparse(ast.Module(kept[::-1], type_ignores=[]))
    return source + ("\n" if entry == "solve" else f"\n\nsolve = {entry}\n")
