"""A claim, and how its conditions are given a case and decided."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from sparsespec.arithmetic.array import Array, at_most, exp, log
from sparsespec.arithmetic.comparison import Comparison, current_doubts
from sparsespec.arithmetic.real import Real, real
from sparsespec.claim import Claim, statement_of
from sparsespec.evaluation.scope import Scope
from tests.spec.support import FAILS, HOLDS, TIED, UNKNOWN, sides


def double(x):
    """Twice
    x

    A remark.
    """
    return 2 * x


def in_floats(x):
    return float(x)


def tie():
    return bool(log(6) <= log(2) + log(3))


CLAIM = Claim(
    "toy", "", conclusions=[lambda: True], constants={"c": "1/3"}, definitions=[double, in_floats, tie]
)


def scope(**case):
    return Scope(CLAIM, CLAIM.values(), case)


def truth(condition, **case):
    return scope(**case).decide(condition).truth


def test_a_malformed_claim_is_refused():
    for fields, message in [
        ({"id": "a b"}, "not 'a b'"),
        ({"id": "a" * 81}, "up to 80"),
        ({"conclusions": []}, "toy has no conclusions"),
        ({"premises": [double]}, "two functions named double"),
        ({"premises": [len]}, "expected a function"),
        ({"constants": {"c": "x"}}, "not a number"),
    ]:
        with pytest.raises(ValueError, match=message):
            Claim(**{"id": "toy", "statement": "", "conclusions": [double], **fields})
    assert Claim("Toy-1.b", "", conclusions=[double]).with_constants({"c": "2"}).values() == {"c": 2}


def test_a_statement_is_the_first_paragraph_or_the_name():
    assert (statement_of(double), statement_of(tie)) == ("Twice x", "tie")


def test_fields_arrive_exact():
    case = {
        "x": 0.1,
        "n": 2,
        "v": np.ones(1),
        "mask": np.ones(1, bool),
        "pair": (Fraction(1, 3), "a"),
        "c": 9,
    }
    found = scope(**case)
    assert [type(found[name]) for name in case] == [Real, int, Array, np.ndarray, tuple, Real]
    assert found["double"] == 2 * Fraction(0.1) and found["c"] == Fraction(1, 3) and found["case"] == case
    assert type(found["pair"][0]) is Real and scope(x=1, double=5)["double"] == 5
    assert truth(lambda case, c, double, absent=7: absent == 7 and double == 2, x=1) is HOLDS
    with pytest.raises(NameError, match="asks for z, which is not one of: x, c, double, in_floats, tie"):
        truth(lambda z: True, x=1)


def test_a_condition_cannot_change_the_case():
    found = scope(v=np.ones(2))
    assert found.decide(lambda v: v.fill(0)) is None
    assert found["v"].sum() == 2


def test_every_kind_of_answer():
    for answer, expected in [(True, HOLDS), (np.False_, FAILS), (np.array([True, False]), FAILS)]:
        assert truth(lambda answer=answer: answer) is expected
    assert sides(scope().decide(lambda: [None, True, (at_most(1, 4), at_most(1, 2))])) == (HOLDS, 1, 2)
    assert scope().decide(lambda: [None]) is None
    for answer in (1, "yes", np.ones(2)):
        with pytest.raises(TypeError, match=f"<lambda> returned {type(answer).__name__};"):
            truth(lambda answer=answer: [answer])


@pytest.mark.filterwarnings("error")
def test_float_warnings_are_silenced():
    assert truth(lambda: np.float64(1) / 0 > 0) is HOLDS


def test_wide_balls_get_a_second_try_with_more_bits():
    assert truth(lambda x: exp(x) > 1, x=1e-200) is HOLDS
    assert truth(lambda x: at_most(arb(1, 1), x), x=1.0) is UNKNOWN


def test_nothing_is_proved_after_a_guess():
    assert [truth(lambda tie: tie), truth(lambda tie: not tie)] == [TIED, UNKNOWN]
    assert truth(lambda x: log(6) <= log(2) + log(3) <= x, x=2.0) is TIED
    assert truth(lambda x: at_most(arb(1, 1), x) or x >= 5, x=1.0) is UNKNOWN
    assert truth(lambda x: exp(x) > 1 or x >= 5, x=1e-200) is HOLDS
    assert truth(lambda x: exp(x) < 1 or x >= 5, x=1e-200) is FAILS


def test_an_outcome_tells_of_its_branches_and_floats():
    exact, rounded = map(
        scope(x=2.0).decide, (lambda x: [x <= 3 and True][0], lambda in_floats: in_floats <= 3)
    )
    assert (exact.rounded, exact.branches, exact.truth) == (False, (at_most(2, 3),), HOLDS)
    assert (rounded.rounded, rounded.branches, rounded.truth) == (True, (), HOLDS)


def test_a_failure_with_python_ints_is_checked_with_exact_ones():
    assert truth(lambda n: 1 / n * n == 1, n=49) is HOLDS
    assert truth(lambda n: n < 49, n=49) is FAILS
    for needs_ints in (
        lambda n: range(n) == [],
        lambda n: n.bit_length() == 0,
    ):
        assert truth(needs_ints, n=49) is FAILS
    assert truth(lambda n: np.ones(2, int)[n] == 0, n=1) is truth(lambda n: f"{n:d}" == "", n=1) is FAILS


def jittered(first, *reruns):
    """The truth of a failure in floats whose sides are `first`, and then each of `reruns` in turn."""
    later = iter(reruns * 12)

    def condition(in_floats):
        pair = next(later) if current_doubts().jitter else first
        return at_most(*map(Fraction, pair)) if isinstance(pair, tuple) else pair

    return truth(condition, x=1.0, unused=[])  # The list keeps it in floats.


def test_a_failure_in_floats_stands_if_it_is_steady():
    assert jittered((3, 2), (3.09, 2), (3, 2)) is FAILS
    assert jittered((3, 2), (3.11, 2), (3, 2)) is TIED
    assert jittered((3, 2), (1, 2), (3, 2.5)) is TIED
    assert jittered(False, False) is UNKNOWN


def test_a_failure_that_jumps_to_another_steady_value_is_unknown():
    assert jittered((3, 2), (2, 2)) is jittered((3, 2), (1, 4)) is jittered((3, 2), None) is UNKNOWN
    assert jittered((1e-9, 0), (0, 0)) is jittered((1e9 + 1, 1e9), (1e9, 1e9)) is TIED
    assert jittered((1000, 0), (1e-4, 0), (0, 0)) is TIED


def test_a_failure_at_the_edge_of_the_domain_is_unknown():
    assert truth(lambda x: math.sqrt(float(x) - 1) > 5, x=1.0, unused=[]) is UNKNOWN
    assert truth(lambda x: real(float(x)) >= 5, x=1.0) is FAILS
    assert truth(lambda x: Comparison(UNKNOWN, float(x), 1.0), x=1.0) is UNKNOWN


def test_holding_firmly_is_holding_under_jitter():
    found = scope(x=1.0)
    assert found.holds_firmly(lambda x, c: float(x) >= c) and found.holds_firmly(lambda: None)
    assert not found.holds_firmly(lambda x: float(x) <= 1)
    assert not found.holds_firmly(lambda x: math.sqrt(float(x) - 1) < 5)


def test_cancellation_at_the_smallest_float_is_resolved():
    assert truth(lambda t: log((1 + exp(t)) / 2) - t / 2 <= t**2 / 8, t=5e-324) is HOLDS


def test_doubts_are_inherited_from_every_argument():
    outcome = scope(x=1.0).decide(lambda in_floats, tie, x: x <= 2)
    assert (outcome.rounded, outcome.truth) == (True, TIED)
