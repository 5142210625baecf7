"""A case is plain data. Here it is checked, measured, stored and shown."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Mapping
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np
from flint import fmpq

from sparsecheck.core.storage import Record
from sparsecheck.search.evaluator import entry_count
from sparsespec.arithmetic.array import exactly, plain
from sparsespec.arithmetic.exact import fraction, rational
from sparsespec.arithmetic.real import Real
from sparsespec.claim import Case

_DTYPES = {"b": "bool", "i": "int64", "u": "uint64", "f": "float64", "O": "fraction"}
_SHOWN_ENTRIES = 64

# Exact arithmetic on a case of this many numbers takes seconds, and a pass needs hundreds of cases.
MAX_ENTRIES = 10**6


class NotFinite(ValueError):
    """A case holds NaN or infinity, so no claim about real numbers covers it."""


def as_case(drawn: Any) -> Case:
    """What a strategy drew, as a dict of plain data."""
    if dataclasses.is_dataclass(drawn):
        drawn = {field.name: getattr(drawn, field.name) for field in dataclasses.fields(drawn)}
    elif hasattr(drawn, "_asdict"):
        drawn = drawn._asdict()
    if not isinstance(drawn, Mapping) or not all(isinstance(name, str) for name in drawn):
        raise TypeError(f"a case must be a dict from names to values, not {type(drawn).__name__}")
    if entry_count(drawn) > MAX_ENTRIES:
        raise ValueError(f"a case holds at most {MAX_ENTRIES:,} numbers, not {entry_count(drawn):,}")
    return {name: _plain(name, value) for name, value in drawn.items()}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, (Real, fmpq)):
        return plain(value)
    if isinstance(value, np.ndarray) and value.dtype == object:
        return plain(exactly(value.view(np.ndarray)))
    if isinstance(value, (set, frozenset)):
        value = sorted(value)
    if isinstance(value, (list, tuple)):
        entries = [_plain(name, entry) for entry in value]
        return tuple(entries) if isinstance(value, tuple) else entries
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        value = value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in _DTYPES:
        value = value.astype(_DTYPES[value.dtype.kind], copy=False)
    elif not (value is None or isinstance(value, (int, float, Fraction, str))):
        raise TypeError(
            f"{name} is a {type(value).__name__}; a case holds numbers, arrays, strings and lists"
        )
    if isinstance(value, (float, np.ndarray)) and not np.isfinite(value).all():
        raise NotFinite(name)
    return value


def fingerprint(case: Case) -> bytes:
    digest = hashlib.sha256()
    for name, value in case.items():
        numeric = isinstance(value, np.ndarray) and value.dtype != object
        digest.update(f"{name}{value.shape if numeric else _encoded(value)}".encode())
        digest.update(value.tobytes() if numeric else b"")
    return digest.digest()


def float_fields(case: Case) -> list[str]:
    return [
        name for name, value in case.items() if getattr(value, "dtype", type(value)) in (float, np.float64)
    ]


def magnitudes(case: Case) -> list[Any]:
    """The nonzero magnitudes of the case's floats and fractions."""
    fields = [value for value in case.values() if isinstance(value, (float, Fraction, np.ndarray))]
    return [abs(entry) for value in fields for entry in np.array(value).ravel().tolist() if entry]


def is_well_scaled(case: Case) -> bool:
    """Whether no array or number is so small throughout that a gap of 1e-11 could be all of it."""
    return all(max(magnitudes({name: value}), default=1) > 1e-2 for name, value in case.items())


def nudged(case: Case, seed: int) -> Case:
    """The floats and fractions, moved in their sixth digit. Equal magnitudes stay equal."""

    def moved(entry: Any) -> Any:
        share = Random(f"{seed} {hash(abs(entry))}").randint(-1000, 1000)
        return Fraction(entry) * (1 + Fraction(share, 10**9))

    def is_real(value: Any) -> bool:
        return isinstance(value, (float, Fraction)) or getattr(value, "dtype", None) in (float, object)

    each = np.frompyfunc(moved, 1, 1)
    return {name: each(value) if is_real(value) else value for name, value in case.items()}


def size(case: Case) -> tuple[int, int]:
    """Smaller is easier to read: fewer numbers first, then fewer digits."""
    return entry_count(case), len(json.dumps(encode(case)))


def encode(case: Case) -> Record:
    return {name: _encoded(value) for name, value in case.items()}


def _encoded(value: Any) -> Any:
    if isinstance(value, Fraction):
        return {"fraction": str(rational(value))}
    if isinstance(value, np.ndarray):
        entries = (
            np.vectorize(lambda q: str(rational(q)), [object])(value) if value.dtype == object else value
        )
        return {"dtype": _DTYPES[value.dtype.kind], "shape": list(value.shape), "entries": entries.tolist()}
    if isinstance(value, tuple):
        return {"tuple": _encoded(list(value))}
    return [_encoded(entry) for entry in value] if isinstance(value, list) else value


def decode(record: Record) -> Case:
    """The inverse of `encode`. Call it inside `storage.decoding`."""
    return as_case({name: _decoded(value) for name, value in record.items()})


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_decoded, value))
    if not isinstance(value, Mapping):
        return value
    if "tuple" in value:
        return tuple(map(_decoded, value["tuple"]))
    if "fraction" in value:
        return fraction(fmpq(value["fraction"]))
    if value["dtype"] not in _DTYPES.values():
        raise KeyError(value["dtype"])
    if value["dtype"] == "fraction":
        return np.vectorize(fmpq, [object])(np.array(value["entries"], object)).reshape(value["shape"])
    return np.array(value["entries"], value["dtype"]).reshape(value["shape"])


def show(case: Case) -> str:
    """One field a line. Large arrays and long fractions are abridged."""
    return "\n".join(f"{name} = {_shown(value, len(name) + 3)}" for name, value in case.items())


def _shown(value: Any, indent: int) -> str:
    if isinstance(value, (list, tuple)) and entry_count(value) > _SHOWN_ENTRIES:
        return f"({len(value)} items)"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(_shown(entry, indent) for entry in value)}]"
    if not isinstance(value, np.ndarray):
        return _number(value)
    text = np.array2string(
        value,
        max_line_width=100,
        separator=", ",
        prefix=" " * indent,
        formatter={"all": _number},
        threshold=_SHOWN_ENTRIES,
        edgeitems=2,
    )
    return text + (f"  ({'x'.join(map(str, value.shape))})" if value.size > _SHOWN_ENTRIES else "")


def _number(value: Any) -> str:
    if isinstance(value, Fraction) and rational(value).height_bits() > 40:
        return f"≈{Real(rational(value)):.10g}"
    if isinstance(value, float) and abs(value) < 2**53 and value == math.floor(value):
        return str(int(value))
    return str(value)
