"""Compile kernels with numba: one specialisation each, cached on disk wherever that is possible.

A kernel's signature is read from its annotations. Numba notices a change only in the file
that defines a kernel, not in those of what it calls, so the cache's names carry a digest of
this whole package.
"""

import functools
import hashlib
import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, register_jitable, type_callable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# All are C-contiguous. Inputs are typed read-only, which accepts writable arrays too.
Vector: TypeAlias = Annotated[NDArray[np.float64], types.Array(types.float64, 1, "C", readonly=True)]
Matrix: TypeAlias = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "C", readonly=True)]
Indices: TypeAlias = Annotated[NDArray[np.int64], types.Array(types.int64, 1, "C", readonly=True)]
Rows: TypeAlias = Annotated[NDArray[np.uint32], types.Array(types.uint32, 1, "C", readonly=True)]
OutVector: TypeAlias = Annotated[NDArray[np.float64], types.Array(types.float64, 1, "C")]
OutMatrix: TypeAlias = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "C")]
OutIndices: TypeAlias = Annotated[NDArray[np.int64], types.Array(types.int64, 1, "C")]

# Kernels allocate nothing, so they need no runtime. With it, every helper called in a loop pays for
# atomic reference counts on its arrays, which cost more than a sparse column does.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]
_SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}


def kernel(function: Function) -> Function:
    """Compile a function for Python and other kernels to call, in strict IEEE arithmetic."""
    return _compile(function, for_python=True)


def routine(function: Function) -> Function:
    """As `kernel`, but only kernels can call it, which is quicker to compile."""
    return _compile(function, for_python=False)


def helper(function: Function) -> Function:
    """Make a short function part of each kernel that calls it, in strict IEEE arithmetic."""
    return cast(Function, register_jitable(**_OPTIONS, fastmath=False)(function))


def _compile(function: Function, *, for_python: bool) -> Function:
    arguments = tuple(
        _SCALARS.get(annotation) or annotation.__metadata__[0]
        for name, annotation in function.__annotations__.items()
        if name != "return"
    )
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(
        function, nogil=True, no_cpython_wrapper=not for_python, no_cfunc_wrapper=True, **_OPTIONS
    )
    _enable_caching(compiled)
    compiled.compile(arguments)
    compiled.disable_compile()

    @functools.wraps(compiled)
    def call(*values: Any) -> Any:
        return compiled(*values)

    _link_by_name(call, compiled.overloads[arguments])
    return cast(Function, call)


def _link_by_name(call: Callable[..., Any], result: Any) -> None:
    """Let kernels call compiled code as they would a C library. Numba would compile it again in each."""
    signature, name = result.signature, f"{call.__module__}.{call.__qualname__}"
    binding.add_symbol(name, result.library.get_pointer_to_function(result.fndesc.llvm_func_name))

    def typer(context: Any) -> Any:
        @functools.wraps(call)
        def accept(*given: Any) -> Any:
            return signature if all(map(context.can_convert, given, signature.args)) else None

        return accept

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kinds = signature.return_type, signature.args
        target = cgutils.get_or_insert_function(
            builder.module, context.call_conv.get_function_type(*kinds), name
        )
        status, value = context.call_conv.call_function(builder, target, *kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return value

    type_callable(call)(typer)
    lower_builtin(call, *signature.args)(generate)


def _enable_caching(compiled: Any) -> None:
    """Numba tries NUMBA_CACHE_DIR, the package and the user's cache; the temporary directory is next."""
    configured = numba.config.CACHE_DIR
    try:
        compiled.enable_caching()
    except RuntimeError:
        try:
            numba.config.CACHE_DIR = str(_private_directory())
            compiled.enable_caching()
        except (OSError, RuntimeError):
            pass  # Nowhere to write: every process compiles for itself.
        finally:
            numba.config.CACHE_DIR = configured


def _private_directory() -> Path:
    """A temporary directory that only this user can write, because cached kernels are run."""
    user = os.getuid() if hasattr(os, "getuid") else None  # On Windows each user has their own already.
    directory = Path(tempfile.gettempdir(), f"sparsefit-kernels-{user}")
    directory.mkdir(mode=0o700, exist_ok=True)
    status = directory.lstat()
    if user is not None and (status.st_uid != user or status.st_mode != stat.S_IFDIR | 0o700):
        raise PermissionError(f"{directory} is not private")
    return directory
