"""Compile kernels with numba: one specialisation each, cached on disk wherever that is possible.

A kernel's signature is read from its annotations. Numba notices a change only in the file that
defines a kernel, so a kernel and the helpers that it calls always share a file; after editing
this one, delete the cache.
"""

import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable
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
_SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, in strict IEEE arithmetic."""
    signature = tuple(
        _SCALARS.get(annotation) or annotation.__metadata__[0]
        for name, annotation in function.__annotations__.items()
        if name != "return"
    )
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    _enable_caching(compiled)
    compiled.compile(signature)
    compiled.disable_compile()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Make a function callable from kernels, in strict IEEE arithmetic."""
    return cast(Function, register_jitable(**_OPTIONS, fastmath=False)(function))


def reordering_helper(function: Function) -> Function:
    """As `helper`, but sums may be reordered and fused. For the search only, never for a bound."""
    return cast(Function, register_jitable(**_OPTIONS, fastmath={"reassoc", "contract"})(function))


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
