"""Repeat a failing evaluation, and read or withdraw its failure."""

from dataclasses import replace
from typing import Any, Protocol

from sparsespec.arithmetic.comparison import Comparison, Doubts, Truth


class Rerun(Protocol):
    def __call__(self, jitter: int | None, /, **changes: Any) -> tuple[Comparison | None, Doubts]:
        """Evaluate the condition again, with this `Doubts.jitter` and these changes to the case."""


def attempt(rerun: Rerun, jitter: int | None, /, **changes: Any) -> Comparison | None:
    try:
        return rerun(jitter, **changes)[0]
    except Exception:
        return None


def widest(run: Comparison | None, failure: Comparison) -> float:
    """The widest gap by which a repeat of `failure` fails."""
    failing = [leaf for leaf in (run.leaves if run is not None else ()) if leaf.truth is Truth.FAILS]
    return max((failure.gap if leaf.small is None else leaf.gap for leaf in failing), default=0.0)


def tied(failure: Comparison) -> Comparison:
    return replace(failure, truth=Truth.TIED, ratio=None, parts=())


def unknown(failure: Comparison) -> Comparison:
    return replace(failure, truth=Truth.UNKNOWN, ratio=None)
