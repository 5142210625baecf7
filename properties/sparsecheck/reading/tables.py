"""Tables from text files and data frames, and the numbers in their columns."""

import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from sparsecheck.errors import InputError
from sparsecheck.reading.cells import complaint, is_missing, is_number_like, listing, parse_number
from sparsecheck.reading.files import blaming
from sparsecheck.reading.layout import BLANKS, Layout, find_layout
from sparsespec.problem import Floats

_SAMPLE_CHARACTERS = 2**16
_SAMPLE_LINES = 12
# From pandas 3.1 floats always round-trip, and the option is deprecated.
_EXACT_FLOATS: dict[str, Any] = (
    {"float_precision": "round_trip"} if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1) else {}
)


@dataclass(frozen=True, eq=False)
class Table:
    """Cells that are not yet known to be numbers. The frame's index holds each row's number in the file."""

    origin: str
    cells: pd.DataFrame
    header: tuple[str, ...] | None
    decimal: str = "."
    notes: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    def name(self, column: int) -> str:
        return str(column) if self.header is None else self.header[column]

    def texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        cells = self.cells.iloc[rows, column]
        gaps = cells.isna().tolist()
        return ["" if gap else clean(cell) for cell, gap in zip(cells.tolist(), gaps, strict=True)]

    def is_text(self, column: int) -> bool:
        """Whether the column holds words, and not numbers with a slip among them."""
        if is_numeric_dtype(self.cells.iloc[:, column].dtype):
            return False
        filled = [cell for cell in self.texts(column, slice(1000)) if not is_missing(cell)]
        return 2 * sum(map(is_number_like, filled)) < len(filled)

    def numbers(self, columns: Sequence[int]) -> Floats:
        """These columns as finite floats, or an error that names the first cell that is not one."""
        part = self.cells if len(columns) == self.width else self.cells.iloc[:, list(columns)]
        plain = [is_numeric_dtype(dtype) and not is_complex_dtype(dtype) for dtype in part.dtypes]
        if all(plain):
            values = part.to_numpy(np.float64)
        else:
            values = np.empty(part.shape, order="F")
            for k, column in enumerate(columns):
                if plain[k]:
                    values[:, k] = part.iloc[:, k].to_numpy(np.float64)
                else:
                    values[:, k] = [parse_number(cell, self.decimal) for cell in self.texts(column)]
        if bad := first_nonfinite(values):
            raise self._bad_cell(bad[0], columns[bad[1]])
        return values

    def _bad_cell(self, row: int, column: int) -> InputError:
        (cell,) = self.texts(column, slice(row, row + 1))
        place = f"{self.origin}, row {self.cells.index[row]}, column {self.name(column)!r}"
        words = [text for text in map(clean, self.cells.iloc[row].dropna()) if not is_missing(text)]
        advice = ""
        if words and not any(map(is_number_like, words)):
            advice = f". Its row, {listing(words, 3)}, has no numbers: remove any notes or units"
        elif self.is_text(column):
            advice = "; code the column as numbers, or leave it out with --drop"
        return InputError(f"{place}: {complaint(cell, self.decimal)}{advice}")


def first_nonfinite(values: Floats) -> tuple[int, int] | None:
    """The position of the first NaN or infinity in a matrix, found without a copy of it."""
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(~np.isfinite(values.sum(axis=1)))
    for row in suspects:
        if (columns := np.flatnonzero(~np.isfinite(values[row]))).size:
            return int(row), int(columns[0])
    return None


def clean(name: object) -> str:
    return unicodedata.normalize("NFC", str(name)).strip()


def frame_table(origin: str, frame: pd.DataFrame) -> Table:
    named = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    return Table(origin, frame, tuple(map(clean, frame.columns)) if named else None)


def read_table(path: Path, content: io.BytesIO, *, vector: bool = False) -> Table:
    """A delimited text file. With `vector` it should hold one list of numbers, and all cells stay text."""
    with blaming(path), io.TextIOWrapper(content, encoding="utf-8-sig") as text:
        sample = text.readlines(_SAMPLE_CHARACTERS)
        sample += [text.readline() for _ in range(_SAMPLE_LINES - len(sample))]
        layout = find_layout(str(path), sample, vector=vector)
        text.seek(0)
        for _ in range(layout.skip):
            text.readline()
        try:
            cells = pd.read_csv(
                text,
                sep=r"\s+" if layout.separator == BLANKS else layout.separator,
                header=None,
                names=range(layout.widest),
                # pandas' own `decimal` also takes points, and would read the thousands in 1.234 as decimals.
                dtype=object if vector or layout.decimal == "," else None,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                **_EXACT_FLOATS,
            )
        except pd.errors.ParserError as error:
            raise _ragged(path, layout, str(error)) from error
    cells.index = pd.RangeIndex(layout.skip + 1, layout.skip + 1 + len(cells))
    return _trimmed(str(path), cells, layout)


def _ragged(path: Path, layout: Layout, message: str) -> InputError:
    if found := re.search(r"in line (\d+), saw (\d+)", message):
        row = layout.skip + int(found[1])
        return InputError(f"{path}, row {row}: {found[2]} fields, where other rows have {layout.width}")
    if found := re.search(r"inside string starting at row (\d+)", message):
        return InputError(f"{path}, row {layout.skip + int(found[1]) + 1}: a quotation mark is never closed")
    return InputError(f"cannot read {path}: {message.strip()}")


def _trimmed(origin: str, cells: pd.DataFrame, layout: Layout) -> Table:
    """Fit the header to the cells, and remove rows and unnamed columns that hold nothing."""
    filled = cells.notna().to_numpy(copy=True)
    # A line of tabs or other blanks arrives as text in the first column.
    alone = np.flatnonzero(filled[:, 0] & ~filled[:, 1:].any(axis=1))
    filled[alone, 0] = [bool(str(cell).strip()) for cell in cells.iloc[alone, 0].tolist()]
    header = layout.header
    if header is not None and len(header) == layout.width - 1:
        header = ("", *header)  # R's write.table gives the column of row names no field.
    width = layout.width if header is None else len(header)
    if (beyond := np.argwhere(filled[:, width:])).size:
        row = beyond[0, 0]
        expected = f"the header has {len(layout.header)}" if layout.header else f"other rows have {width}"
        raise InputError(
            f"{origin}, row {cells.index[row]}: {np.flatnonzero(filled[row])[-1] + 1} fields, where "
            f"{expected}; a name or number that holds the separator needs quotation marks"
        )
    used = np.flatnonzero(filled.any(axis=1))
    kept = [j for j in range(width) if filled[:, j].any() or (header is not None and header[j])]
    notes = layout.notes
    if (gaps := cells.index[used[0] : used[-1]].difference(cells.index[used])).size:
        notes += (f"{origin}: empty rows were skipped: {listing(gaps.tolist())}.",)
    names = None if header is None else tuple(clean(header[j]) for j in kept)
    return Table(origin, cells.iloc[used, kept], names, layout.decimal, notes)
