"""An error in a claim's own code is the author's to fix: it is no finding, and needs no traceback."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sparsespec
from sparsecheck.errors import InputError

_NOT_THE_AUTHOR = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(sparsespec.__file__).parent),
    str(Path(__file__).parent),
    "<",
)


@contextmanager
def blaming(what: str, function: object = None) -> Iterator[None]:
    """Turn an exception into an InputError with the author's line, or else the first line of `function`."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{_place(error, function)}{what}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"


def _place(error: BaseException, function: object) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: "
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith(".py") and not frame.filename.startswith(_NOT_THE_AUTHOR):
            return f"{frame.filename}, line {frame.lineno}: "
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
