from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from sparsecheck.auditing import audit
from sparsecheck.auditing.cases import as_case, fingerprint
from sparsecheck.auditing.judging import Judge
from sparsecheck.runner import Run
from sparsecheck.search import Quest, extremes
from sparsespec.arithmetic.array import norm1, norm2
from tests.audit.toys import drawn
from tests.search.inventions import INVENTIONS


def search(property, share=1, evaluations=4800, seed=0):
    """The search alone, from sixty generated cases, with the constant at this share of its sharp value."""
    judge = Judge(property, {"C": f"{share}*({property.claim.constants['C']})"})
    (conclusion,) = judge.claim.conclusions
    verdicts = [judge.ruling(judge.complete(each)) for each in drawn(property.cases, 60, seed)]
    cases = [(each.case, each.conclusions[conclusion.__name__]) for each in verdicts if each.applies]
    derive = judge.complete if property.derive else None
    found = extremes(Quest(judge.claim, conclusion, derive), cases, seed=seed, evaluations=evaluations)
    rulings = [judge.ruling(as_case(case)) for case in found.cases]
    return found, max(rulings, key=lambda ruling: ruling.refutes, default=None)


@pytest.mark.parametrize("name", [name for name in INVENTIONS if name != "minimizer_as_a_premise"])
def test_two_percent_past_sharp_is_refuted(name):
    assert search(INVENTIONS[name], 0.98)[1].refutes


@pytest.mark.parametrize("name", INVENTIONS)
def test_the_sharp_constant_is_not_accused(name):
    _, verdict = search(INVENTIONS[name], evaluations=400)
    assert verdict is None or (verdict.applies and not verdict.broken)


@pytest.mark.parametrize("seed", range(2))
def test_a_column_that_is_a_hair_too_long_refutes_nothing(seed):
    def first_entry(Q, C):
        return Q[0, 0] <= C

    rotations = INVENTIONS["rotation_entries"]
    claim = replace(rotations.claim, conclusions=[first_entry], constants={"C": 1})
    assert not search(replace(rotations, claim=claim), evaluations=800, seed=seed)[1].broken


def test_a_strict_inequality_is_refuted_at_its_tie():
    def strictly(v, C):
        return norm1(v) < C * norm2(v)

    norms = INVENTIONS["l1_against_l2"]
    assert search(replace(norms, claim=replace(norms.claim, conclusions=[strictly])))[1].refutes


def test_an_extreme_is_rounded_to_small_numbers():
    found, verdict = search(INVENTIONS["l1_against_l2"])
    assert verdict.ratio("l1_against_l2") == 1
    assert all(Fraction(entry).denominator == 1 and abs(entry) < 10 for entry in found.cases[0]["v"])


def test_a_seed_fixes_the_answer_and_evaluations_bound_the_work():
    first, second = (search(INVENTIONS["commutator"], evaluations=500)[0] for _ in range(2))
    assert list(map(fingerprint, first.cases)) == list(map(fingerprint, second.cases))
    assert 100 < first.evaluations == second.evaluations <= 2 * 500


def test_a_claim_that_raises_off_its_generated_cases_does_not_stop_the_search():
    def fussy(v):
        if v.dtype == object and abs(v).max() > 5:
            raise KeyError("too large")
        return True

    property = INVENTIONS["l1_against_l2"]
    assert search(replace(property, claim=replace(property.claim, premises=[fussy])), 0.98)[1].refutes


def test_the_audit_says_that_a_witness_was_searched():
    result = audit(INVENTIONS["kantorovich"], constants={"C": 1.53}, run=Run(jobs=1)).results[0]
    assert result.figures["outcome"] == "refuted"
    assert result.counterexamples[0].headline.startswith("found by search")


ODD_VALUES = [
    Fraction(1, 3),
    Fraction(10**400),
    1e-300,
    0.0,
    3,
    "text",
    None,
    (),
    (0.5, Fraction(1, 2)),
    ((1, 2), (3,)),
    np.zeros((0, 2)),
    np.array([True, False]),
    np.array([1e-300, 1e100]),
    np.array([[Fraction(1, 7), 2], [2, 0]], object),
    np.arange(8).reshape(2, 2, 2),
    np.array([3, 1], np.uint64),
]


@pytest.mark.parametrize("stride", [0, 1])
@pytest.mark.parametrize("first", range(len(ODD_VALUES)))
def test_any_plain_data_may_ride_along_in_a_case(first, stride):
    def with_an_odd_field(case):
        return {**case, "odd": ODD_VALUES[first - stride * (case["x"] > 5)]}

    property = INVENTIONS["against_zero"]
    _, verdict = search(replace(property, cases=property.cases.map(with_an_odd_field)), evaluations=100)
    assert verdict is None or not verdict.broken
