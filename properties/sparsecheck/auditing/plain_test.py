"""A property as an ordinary Hypothesis test, for a suite that wants Hypothesis's own engine."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from hypothesis import assume, given, target

from sparsecheck.auditing.catalogue import built_in, by_id, changes_for, find
from sparsecheck.auditing.evidence import explain
from sparsecheck.auditing.judging import Judge
from sparsecheck.auditing.property import Property


def as_test(claim: str | Property, *, constants: Mapping[str, object] | None = None) -> Callable[[], None]:
    """An `@given` test that fails on a refutation. It follows the caller's Hypothesis settings and database.

    Each ratio is a `target`. Unlike `audit`, it neither counts non-trivial cases nor verifies witnesses.
    """
    property = find(by_id(built_in()), claim) if isinstance(claim, str) else claim
    changed = {name: str(value) for name, value in (constants or {}).items()}
    judge = Judge(property, changes_for([property], changed)[0])

    @given(property.strategy(judge.constants))
    def test(drawn: Any) -> None:
        verdict = judge.verdict(judge.complete(drawn))
        assume(verdict.applies)
        for name, outcome in verdict.conclusions.items():
            if outcome.ratio is not None and math.isfinite(outcome.ratio):
                target(outcome.ratio, label=name)
        if verdict.refutes:
            raise AssertionError(f"{judge.label} is refuted\n{explain(judge, verdict)}")

    return test
