"""Show that an answer differs from the exact one, and say which other formula it follows."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sparsecheck.checking.display import MOST_SHOWN, number, vector
from sparsecheck.checking.kinds.kind import Proof
from sparsecheck.families.calls import Call
from sparsecheck.laws.accuracy import Miss
from sparsecheck.laws.verdict import Verdict
from sparsecheck.subjects.interface import Reply
from sparsespec.problem import Floats

# Fewer wrong answers than this fit too many explanations.
LEAST_EXPLAINED = 3


def prove(call: Call, reply: Reply, verdict: Verdict) -> Proof:
    miss: Miss = verdict.detail
    exact, allowed = miss.expected.exact, miss.expected.allowed(miss.tol)
    errors = np.abs(miss.returned - exact)
    with np.errstate(all="ignore"):
        worst = np.unravel_index(np.where(errors > allowed, errors / allowed, 0).argmax(), errors.shape)
    place, right = list(map(int, worst)), float(exact[worst])
    whole = (f"returned   {vector(miss.returned)}", f"exact      {vector(exact)}")
    entry = (
        f"entry {place} is {number(miss.returned[worst])}, not {number(right)}: "
        f"off by {errors[worst]:.3g}, where {allowed[worst]:.3g} is allowed"
    )
    assertion = (
        f"entry = float(np.asarray(answer){place})\n"
        f"assert abs(entry - {right!r}) <= {float(allowed[worst])!r}, entry"
    )
    data = {"entry": place, "returned": float(miss.returned[worst]), "exact": right}
    return Proof((*whole, entry) if exact.size <= 2 * MOST_SHOWN else (entry,), assertion, data)


def follows(formula: Callable[[Miss], Floats]) -> Callable[[Miss], bool]:
    """Whether an answer is that of another formula, give or take a thousandth of its own error."""

    def fits(miss: Miss) -> bool:
        with np.errstate(all="ignore"):
            slack = miss.expected.allowed(miss.tol) + 1e-3 * np.abs(miss.returned - miss.expected.exact)
            return bool((np.abs(miss.returned - formula(miss)) <= slack).all())

    return fits


def explain(accounts: Mapping[str, Callable[[Miss], bool]], verdicts: Sequence[Verdict], tol: float) -> str:
    """The first account that fits every wrong answer, or ""."""
    misses = [verdict.detail for verdict in verdicts]
    if len(misses) < LEAST_EXPLAINED:
        return ""
    return next((text for text, fits in accounts.items() if all(map(fits, misses))), "")
