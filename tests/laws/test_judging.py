"""The verdict on one case of a claim."""

import math
from dataclasses import replace

import pytest
from hypothesis import strategies as st

from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.auditing.property import Property
from sparsecheck.errors import InputError
from sparsespec.arithmetic.comparison import Comparison
from sparsespec.claim import Claim
from tests.spec.support import FAILS, HOLDS, TIED, UNKNOWN

NOTHING = st.nothing()


def positive(x):
    return x > 0


def silent():
    return None


def bounded(x, c):
    return 1 / x <= c


def judge(*premises, conclusions=(silent, bounded), changes=None, **more):
    claim = Claim("toy", "", premises=premises, conclusions=conclusions, constants={"c": 2, "d": 1})
    return Judge(Property(claim, NOTHING, **more), changes)


def test_what_each_combination_of_truths_means():
    vague = Comparison(UNKNOWN, 2.0, 1.0, rounded=True, suspicion="it jumps")
    for premise, conclusion, expected in [
        (HOLDS, Comparison(HOLDS), {"applies", "decided"}),
        (HOLDS, Comparison(TIED, rounded=True), {"applies", "decided"}),
        (HOLDS, Comparison(FAILS), {"applies", "broken", "refutes", "decided"}),
        (TIED, Comparison(FAILS), {"applies", "broken", "suspect"}),
        (UNKNOWN, Comparison(HOLDS), {"unmet", "decided"}),
        (HOLDS, vague, {"applies", "suspect"}),
        (HOLDS, replace(vague, suspicion=""), {"applies"}),
    ]:
        verdict = Ruling({}, {"premise": Comparison(premise)}, {"conclusion": conclusion}, None)
        names = ("unmet", "applies", "broken", "refutes", "suspect", "decided")
        assert {name for name in names if getattr(verdict, name)} == expected


def test_a_case_is_judged_at_the_constants_in_force():
    verdict = judge(positive, conclusions=[silent, bounded]).ruling({"x": 0.25})
    assert (verdict.refutes, verdict.broken, verdict.case) == (True, ["bounded"], {"x": 0.25})
    assert (verdict.ratio("bounded"), verdict.ratio("silent")) == (2, None)
    changed = judge(lambda: None, changes={"c": "4", "d": "0"})
    verdict = changed.ruling({"x": 0.25})
    assert verdict.applies and verdict.decided and not verdict.refutes
    assert (changed.label, judge().label) == ("toy with c=4, d=0", "toy")


def test_an_error_is_the_authors_unless_a_premise_has_failed():
    with pytest.raises(InputError, match=r"toy, in bounded: ZeroDivisionError"):
        judge().ruling({"x": 0.0})
    with pytest.raises(InputError, match=r"test_judging.py, line \d+: toy, in bounded: NameError"):
        judge(bounded, conclusions=[positive]).ruling({})
    verdict = judge(positive, silent, lambda x: 1 / x > 0, conclusions=[bounded]).ruling({"x": 0.0})
    assert (verdict.unmet, verdict.conclusions["bounded"].truth) == (["positive", "<lambda>"], UNKNOWN)
    assert judge(positive, silent, conclusions=[bounded]).ruling({"x": 0.0}).unmet == ["positive"]


def test_only_a_loose_premise_excuses_a_narrow_failure():
    for premise, narrow in [
        (positive, FAILS),
        (lambda x: float(x) > 0, TIED),
        (lambda: Comparison(TIED), TIED),
    ]:
        found = [
            judge(premise).ruling({"x": x}).conclusions["bounded"].truth for x in (0.5 - 1e-12, 0.25, 0.5)
        ]
        assert found == [narrow, FAILS, HOLDS]


def test_a_premise_on_its_boundary_in_floats_refutes_only_if_it_is_closed():
    def hidden(x):
        return float(x) <= 0.25

    firm, closed, strict, bare = (
        judge(premise).ruling({"x": 0.25})
        for premise in (
            lambda x: float(x) <= 1,
            hidden,
            lambda x: float(x) < 0.25 + 1e-16,
            lambda x: [hidden(x)][0],
        )
    )
    assert firm.refutes and closed.refutes and closed.despite_ties and not firm.despite_ties
    assert not (strict.applies or bare.refutes) and bare.suspect


def test_an_altered_case_is_completed_or_given_up():
    deriving = judge(derive=lambda case, constants: {"x": constants["c"] * case["half"]})
    assert deriving.attempt({"half": 3}).case == {"x": 6}
    assert deriving.attempt({"half": 0}) is deriving.attempt({}) is None
    assert judge().complete({"x": 1}) == {"x": 1}


def test_a_case_is_trivial_if_it_says_only_zero_or_if_the_property_says_so():
    def nontrivial(x, **more):
        one = judge(conclusions=[positive], **more)
        return one.nontrivial(one.ruling({"x": x}))

    assert [nontrivial(0.0), nontrivial(1.0)] == [False, True]
    assert [nontrivial(1.0, nontrivial=each) for each in (positive, silent, lambda x: x < 0)] == [
        True,
        False,
        False,
    ]
    with pytest.raises(InputError):
        nontrivial(0.0, nontrivial=bounded)


def test_a_bare_bool_from_floats_refutes_nothing():
    def large(x):
        return math.cbrt(x) > 5  # It has no stand-in, so it stays in floats.

    for conclusion, expected in [
        (lambda x: [large(x)][0], UNKNOWN),
        (lambda x: large(x), FAILS),
        (large, FAILS),
        (lambda x: float(x) < 5, HOLDS),
        (lambda x: bool(float(x) > 5 * x), FAILS),
        (lambda x: float(x) > 5 * x, FAILS),
        (lambda: False, FAILS),
    ]:
        assert (
            judge(conclusions=[conclusion]).ruling({"x": 1.0}).conclusions[conclusion.__name__].truth
            is expected
        )
