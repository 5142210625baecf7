"""One call of a subject, as plain numbers and the form in which each array is passed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from sparsecheck.families.forms import dtype_of, holds_exactly, is_coherent, realise
from sparsespec.problem import Point

KEYWORDS = ("sample_weight", "start", "fit_intercept")


@dataclass(frozen=True, eq=False)
class Call:
    """`values` holds float64 arrays, floats and flags, by argument name and in the subject's order."""

    values: Mapping[str, Any]
    forms: Mapping[str, frozenset[str]] = field(default_factory=dict)  # traits from `forms`, by argument
    reuse: bool = False  # pass the previous call's own arrays, overwritten in place
    optimum: Point | None = None  # a planted minimizer, up to rounding; only ever a hint

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    @property
    def arrays(self) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if isinstance(value, np.ndarray)}

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the first argument."""
        return tuple(np.shape(next(iter(self.values.values()))))

    @property
    def traits(self) -> frozenset[str]:
        return frozenset().union(*self.forms.values())

    def form(self, name: str) -> frozenset[str]:
        return self.forms.get(name, frozenset())

    def arguments(self) -> dict[str, Any]:
        """What the subject receives."""
        return {**self.values, **{name: realise(self[name], form) for name, form in self.forms.items()}}

    def changed(self, **values: Any) -> Self:
        """With these values in place of its own, and so no planted optimum. None removes an argument."""
        merged = {name: value for name, value in {**self.values, **values}.items() if value is not None}
        forms = {name: form for name, form in self.forms.items() if name in merged}
        return replace(self, values=merged, forms=forms, optimum=None)

    def formed(self, name: str, *traits: str) -> Self:
        """With more traits for one array. A narrower dtype rounds its values."""
        form = self.form(name) | set(traits)
        call = replace(self, forms={**self.forms, name: form}) if form else self
        if holds_exactly(dtype_of(form), self[name]):
            return call
        return call.changed(**{name: self[name].astype(dtype_of(form)).astype(np.float64)})

    def is_realisable(self) -> bool:
        """Whether the values are finite and survive their forms unchanged."""
        return all(np.isfinite(value).all() for value in self.values.values()) and all(
            is_coherent(form, self[name].ndim) and holds_exactly(dtype_of(form), self[name])
            for name, form in self.forms.items()
        )


# Calls made one after another, each of which is judged. Most cases are one call.
Case = tuple[Call, ...]
