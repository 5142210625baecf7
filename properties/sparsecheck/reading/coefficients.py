"""A fit's coefficients, put in the order of the predictors."""

from dataclasses import dataclass, replace

import numpy as np

from sparsecheck.errors import InputError
from sparsecheck.reading.cells import listing
from sparsecheck.reading.data import Dataset
from sparsecheck.reading.names import counted_positions, is_intercept, match_names
from sparsecheck.reading.vectors import Vector
from sparsespec.problem import Floats


@dataclass(frozen=True, eq=False)
class Fit:
    coef: Floats
    intercept: float | None  # None for a model without one
    notes: tuple[str, ...]


def align(vector: Vector, data: Dataset, intercept: float | None) -> Fit:
    """Match coefficients to predictors by name, or by position where either side has no names."""
    vector, listed = _take_intercept(vector, data)
    notes = []
    if listed is not None and intercept is not None and listed != intercept:
        raise InputError(f"{vector.origin} gives the intercept {listed!r}, but {intercept!r} was also given")
    if listed == 0 and intercept is None:
        # glmnet lists an intercept of 0 for a model without one.
        notes.append(f"{vector.origin}: an intercept of exactly 0 was read as none; --intercept 0 fits one.")
    elif listed is not None:
        intercept = listed
    d = data.X.shape[1]
    vector = vector.of_length(d)
    positions = _named_positions(vector, data)
    if positions is None and len(vector.values) != d:
        advice = "; if one is the intercept, remove it and give it with --intercept" * (
            len(vector.values) == d + 1
        )
        raise InputError(
            f"{vector.origin} has {len(vector.values):,} coefficients, but {data.origin} has {d:,} predictors"
            f"{f' ({listing(list(data.names))})' if data.names else ''}{advice}"
            + "".join(f"\n{note}" for note in (*data.notes, *vector.notes))
        )
    if positions is None and vector.labels:
        positions = counted_positions(vector.labels)
        if positions is None:
            notes.append(f"{data.origin} has no column names, so the coefficients were taken in their order.")
    coef = np.empty(d)
    coef[slice(None) if positions is None else positions] = vector.values
    return Fit(coef, intercept, (*vector.notes, *notes))


def _take_intercept(vector: Vector, data: Dataset) -> tuple[Vector, float | None]:
    labels = vector.labels or ()
    seen: set[str] = set()
    for k, label in enumerate(labels):
        if not label:
            raise InputError(f"{vector.place(k)}: the coefficient has no name")
        if label in seen:
            raise InputError(f"{vector.place(k)}: the name {label!r} is repeated")
        seen.add(label)
    for k, label in enumerate(labels):
        if is_intercept(label) and match_names([label], data.names or ()) == [None]:
            rest = replace(
                vector,
                values=np.delete(vector.values, k),
                labels=labels[:k] + labels[k + 1 :],
                rows=(*vector.rows[:k], *vector.rows[k + 1 :]),
            )
            return rest, float(vector.values[k])
    return vector, None


def _named_positions(vector: Vector, data: Dataset) -> list[int] | None:
    """Each coefficient's column, or None if names cannot tell."""
    if not vector.labels or data.names is None:
        return None
    found = match_names(vector.labels, data.names)
    if None in found and counted_positions(vector.labels) is not None:
        # A bare index is positional, but x1 ... x9 beside columns x0 ... x8 is a mistake.
        bare = vector.labels[0].isdecimal()
        if bare or all(j is None for j in found):
            return None
    owners: dict[int, str] = {}
    for k, (label, j) in enumerate(zip(vector.labels, found, strict=True)):
        if j is None:
            raise InputError(
                f"{vector.place(k)}: {label!r} is not a predictor in {data.origin}, "
                f"which has {listing(list(data.names))}"
            )
        if owners.setdefault(j, label) != label:
            raise InputError(f"{vector.place(k)}: {label!r} repeats the name {owners[j]!r}")
    if absent := [name for j, name in enumerate(data.names) if j not in owners]:
        raise InputError(
            f"{vector.origin} has no coefficient for {listing(absent)} in {data.origin}; list a coefficient "
            "that is zero as 0, and leave out a column that the fit never saw with --drop"
        )
    return list(owners)
