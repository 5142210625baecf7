"""Dense and sparse arrays, from memory and from .npy and .npz files."""

import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from sparsecheck.errors import InputError
from sparsecheck.reading.files import MAX_ENTRIES, blaming, check_size
from sparsecheck.reading.tables import Table, frame_table
from sparsespec.problem import Floats

_MAX_BYTES = 16 * MAX_ENTRIES


def read_npy(path: Path) -> NDArray[Any]:
    with blaming(path), path.open("rb") as file:
        check_size(str(path), _declared_shape(str(path), file))
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def read_npz(path: Path) -> dict[str, Any]:
    """The arrays of an archive by name. One that `scipy.sparse.save_npz` wrote holds the matrix "X"."""
    with blaming(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if sum(member.file_size for member in members) > _MAX_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {_MAX_BYTES // 2**30} GiB")
        for member in members:
            with archive.open(member) as file:
                _declared_shape(f"{path} ({member.filename})", file)
        names = [member.filename.removesuffix(".npy") for member in members]
        if {"format", "shape", "data"} <= set(names):
            try:
                return {"X": sparse.load_npz(path)}
            except (KeyError, TypeError, NotImplementedError) as error:
                raise InputError(f"{path} is not a whole SciPy sparse matrix: {error}") from error
        with np.load(path, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in names}


def _declared_shape(origin: str, file: IO[bytes]) -> tuple[int, ...]:
    """Judge an array by its header, before any memory is set aside for it."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError(
            f"{origin} holds pickled Python objects, which are never loaded; save an array of floats, "
            "or a sparse matrix with scipy.sparse.save_npz"
        )
    if np.prod(shape, dtype=float) > MAX_ENTRIES:
        check_size(origin, shape)
    return shape


def as_sparse(origin: str, matrix: Any) -> Any:
    """A canonical float64 CSR or CSC array. The caller's own is shared where it can be, never changed."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{origin} must be a matrix of real numbers, not {matrix.ndim}-d {matrix.dtype}")
    check_size(origin, matrix.shape, matrix.nnz)
    try:
        result = (sparse.csr_array if matrix.format == "csr" else sparse.csc_array)(matrix, dtype=np.float64)
        result.check_format()
    except ValueError as error:
        raise InputError(f"{origin} is a damaged sparse matrix: {error}") from error
    if not result.has_canonical_format:
        result = result.copy()
        result.sum_duplicates()
    if not np.isfinite(result.data).all():
        entries = result.tocoo()
        k = np.argmin(np.isfinite(entries.data))
        raise InputError(
            f"{origin}, row {entries.row[k]}, column {entries.col[k]} (counted from 0): "
            f"{entries.data[k]} is not a finite number"
        )
    return result


def as_table(origin: str, values: Any) -> Table:
    """A data frame, an array or nested lists as a table, without a copy. A vector is one column."""
    if isinstance(values, pd.DataFrame):
        check_size(origin, values.shape)
        return frame_table(origin, values)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{origin} is not an array: its rows differ in length") from error
    if array.ndim not in (1, 2):
        raise InputError(f"{origin} must have one or two dimensions, but has the shape {array.shape}")
    check_size(origin, array.shape)
    if array.dtype.kind in "biuf":
        array = array.astype(np.float64, copy=False)
    frame = pd.DataFrame(array, copy=False)
    # The frames of other libraries, such as polars, keep their names.
    if hasattr(values, "columns") and all(isinstance(name, str) for name in values.columns):
        frame.columns = pd.Index(values.columns)
    return frame_table(origin, frame)


def as_vector(origin: str, values: Any) -> Floats:
    """Finite floats from a list, or from an array with one row or one column."""
    if sparse.issparse(values) and (values.ndim == 1 or 1 in values.shape):
        check_size(origin, values.shape)
        values = values.toarray()
    if isinstance(values, np.ndarray) and values.shape[:-1] in ((), (1,)):
        values = values.reshape(-1, 1)
    table = as_table(origin, values)
    if 1 not in table.cells.shape:
        raise InputError(f"{origin} must be one list of numbers, but has the shape {table.cells.shape}")
    return table.numbers(range(table.width)).ravel()
