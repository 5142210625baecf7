"""How a text table is laid out, judged from its first lines: separator, decimal mark, title and header."""

import csv
import re
from dataclasses import dataclass
from statistics import median, multimode

from sparsecheck.errors import InputError
from sparsecheck.reading.cells import has_decimal_mark, is_missing, is_number_like
from sparsecheck.reading.names import is_intercept

BLANKS = " "
# In order of preference: a comma inside a line that also splits at semicolons is a decimal mark.
_SEPARATORS = ("\t", ";", "|", ",")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    header: tuple[str, ...] | None
    skip: int  # lines above the first row of data
    width: int  # of a usual row
    widest: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Row:
    line: int  # where it ends, counted from 1
    cells: list[str]  # stripped, without the empty ones at the end
    fields: int  # with them
    numbers: int


def find_layout(origin: str, lines: list[str], *, vector: bool) -> Layout:
    """`vector` says that one number a line is expected, so that "1,5" is not a pair."""
    if any("\0" in line for line in lines):
        raise InputError(f"{origin} holds NUL bytes, so it is not UTF-8 text; save it again as UTF-8 CSV")
    # numpy.savetxt writes its header after "# ".
    lines = [line.removeprefix("# ") for line in lines]
    splits = {separator: _split(lines, separator) for separator in (*_SEPARATORS, BLANKS)}
    if not splits[","]:
        raise InputError(f"{origin} is empty")
    separator = ";" if vector and _is_comma_column(origin, splits[";"]) else _best_separator(splits)
    rows = splits[separator]
    numeric = [row for row in rows if row.numbers]
    if not numeric:
        raise InputError(f"{origin} has no rows of numbers")
    width = max(multimode(len(row.cells) for row in numeric))
    header, start = _find_header(rows, width, median(row.numbers for row in numeric))
    if vector and header and header.cells[0] and has_decimal_mark(header.cells[-1].split()[-1], "."):
        raise InputError(
            f"{origin}, row {header.line}: {' '.join(header.cells)[:60]!r} ends in a number but is not like "
            "the rows below; correct it, or remove it if it is a title"
        )
    body = rows[start:]
    if not body:
        raise InputError(f"{origin} has a header but no rows of numbers")
    notes = []
    if rows[0] is not (header or body[0]):
        notes.append(f"{origin}: the text above row {(header or body[0]).line} was skipped as a title.")
    if header and header.numbers:
        notes.append(f"{origin}: row {header.line} holds numbers, but was read as the header.")
    names = None
    if header:
        names = (*header.cells, *[""] * (min(header.fields, width) - len(header.cells)))
    return Layout(
        separator,
        _decimal_mark(origin, body),
        names,
        header.line if header else rows[start - 1].line if start else 0,
        width,
        max(row.fields for row in rows),
        tuple(notes),
    )


def _split(lines: list[str], separator: str) -> list[_Row]:
    if separator == BLANKS:
        lines = [line.replace("\t", " ").strip(" \n") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for fields in reader:
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(_Row(reader.line_num, cells, len(fields), sum(map(is_number_like, cells))))
    except csv.Error:
        # Under the wrong separator a long line is one field, past the csv module's limit.
        return [_Row(1, ["?"], 1, 0)]
    return rows


def _best_separator(splits: dict[str, list[_Row]]) -> str:
    """The one that exposes numbers on the most lines, and then the most numbers. Any suits one column."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in splits[separator] if row.numbers and row.fields > 1]
        # Names hold blanks, so blanks must win on lines alone.
        return len(rows), 0 if separator == BLANKS else sum(row.numbers for row in rows)

    best = max(splits, key=merit)
    whole_lines = sum(row.numbers for row in splits["|"] if row.fields == 1 and "," not in row.cells[0])
    return best if merit(best)[0] >= max(whole_lines, 1) else "|"


def _is_comma_column(origin: str, rows: list[_Row]) -> bool:
    """Whether the lines are single numbers with decimal commas."""
    if len(rows) < 2 or any(row.fields > 1 for row in rows):
        return False
    cells = [row.cells[0] for row in rows]
    if not is_number_like(cells[0]) and "," not in cells[0]:
        cells = cells[1:]
    if not all(has_decimal_mark(cell, ",") or cell.lstrip("-").isdecimal() for cell in cells):
        return False
    heads = [cell.split(",")[0] for cell in cells if "," in cell]
    if any(heads == [str(first + i) for i in range(len(cells))] for first in (0, 1)):
        raise InputError(
            f"{origin}, row {rows[-1].line}: {cells[-1]!r} may be an index and a value, or one number with "
            "a decimal comma; add a header line such as 'index,value', or use decimal points"
        )
    return True


def _find_header(rows: list[_Row], width: int, usual_numbers: float) -> tuple[_Row | None, int]:
    """The header, if any, and the position of the first row of data. What lies above is a title."""

    def is_data(row: _Row) -> bool:
        if all(is_number_like(cell) or is_missing(cell) for cell in row.cells):
            return True
        if is_intercept(row.cells[0]) and not is_number_like(rows[-1].cells[0]):
            return True  # Whatever its value is: a fit would pass for complete without this row.
        gaps = sum(bool(cell) and is_missing(cell) for cell in row.cells)
        return 2 * (row.numbers + gaps) >= usual_numbers and len(row.cells) <= width

    def misfit(position: int) -> tuple[int, int]:
        # Of two full rows the first is the header, and the second then gets an error as a row of data.
        # The corner above row names may be empty.
        named = 1 + sum(map(bool, rows[position].cells[1:]))
        return abs(named - width), position if named > 1 else -position

    start = next((i for i, row in enumerate(rows) if is_data(row)), len(rows))
    if start:
        best = min(range(start), key=misfit)
        if misfit(best)[0] <= 1 or len(rows[best].cells) > 1 or start == len(rows):
            return rows[best], best + 1
    if _is_numeric_header(rows[start], rows[start + 1 :]):
        return rows[start], start + 1
    return None, start


def _is_numeric_header(row: _Row, below: list[_Row]) -> bool:
    """Whether a row with numbers in it names the columns, as pandas' 0, 1, 2 or a list of years does."""
    if not below:
        return not all(map(is_number_like, row.cells[1:]))
    if is_intercept(row.cells[0]) and not is_number_like(below[0].cells[0]):
        return False
    if not row.cells[0] and below[0].cells[0]:
        return True
    if len(row.cells) > 1 and row.cells == [str(j) for j in range(len(row.cells))]:
        return len(row.cells) > 3 or any("." in cell for cell in below[0].cells)
    return any(
        not is_number_like(cell) and not is_missing(cell) and is_number_like(under)
        for cell, under in zip(row.cells, below[0].cells, strict=False)
    ) or (len(row.cells) + 1 == len(below[0].cells) and not is_number_like(below[0].cells[0]))


def _decimal_mark(origin: str, body: list[_Row]) -> str:
    cells = [(row.line, cell) for row in body for cell in row.cells]
    commas = [(line, cell) for line, cell in cells if has_decimal_mark(cell, ",")]
    points = sum(has_decimal_mark(cell, ".") for _, cell in cells)
    if not commas or points > len(commas):
        return "."
    if all(_GROUPED.fullmatch(cell) for _, cell in commas):
        line, cell = commas[0]
        raise InputError(
            f"{origin}, row {line}: the comma in {cell!r} may mark decimals or thousands; "
            "write the numbers with decimal points and no thousands separator"
        )
    return ","
