"""A claim means what its Python would mean in real numbers, although its comparisons are not plain bools."""

import math
from fractions import Fraction

import numpy as np
import pytest

from sparsecheck.auditing.judging import Judge
from tests.audit.toys import toy

# Each holds at x = 1/3 and is false at x = −2.
OF_A_SIGN = [
    lambda x: (x <= 1) == (x >= 0),
    lambda x: (x >= 1) != (x >= 0),
    lambda x: (float(x) <= 1) == (float(x) >= 0),
    lambda x: (np.float64(x) == 0) == (x <= 0),
    lambda x: (x <= 1) & (x >= 0),
    lambda x: (x >= 1) | (x >= 0),
    lambda x: (x >= 1) ^ (x >= 0),
    lambda x: ~(x <= 0),
    lambda x: (x <= 1) <= (x >= 0),
    lambda x: (x >= 0) is True,
    lambda x: (x <= 1) is (x >= 0),
    lambda x: (x >= 0) == 1,
    lambda x: x * (x > 0) == x,
    lambda x: 1 - (x > 0) == 0,
    lambda x: sum(t > 0 for t in (x, 2 * x)) == 2,
    lambda x: np.mean([x > 0, x > 1]) >= 0.5,
    lambda x: len({x > 0, x < 1}) == 1,
    lambda x: [1, 2][x > 0] == 2,
]


def ruling(conclusion, **case):
    return Judge(toy(conclusion)).ruling(case)


@pytest.mark.parametrize("conclusion", OF_A_SIGN)
def test_a_comparison_serves_as_a_bool(conclusion):
    true = ruling(conclusion, x=Fraction(1, 3))
    assert true.decided and not true.refutes
    assert ruling(conclusion, x=Fraction(-2)).refutes


@pytest.mark.parametrize(
    ("conclusion", "case"),
    [
        (lambda n: math.floor(math.log(10**n, 10)) == n, {"n": 3}),
        (lambda n: math.ceil(0.07 * 25 * n) == 7, {"n": 4}),
        (lambda x: (math.sqrt(x) ** 2 - float(x) == 0) == (x > 0), {"x": Fraction(2)}),
        (lambda x: (math.sqrt(x) ** 2 <= float(x)) == (x > 0), {"x": Fraction(2)}),
    ],
)
def test_a_jump_that_rounding_decides_refutes_nothing(conclusion, case):
    assert not ruling(conclusion, **case).refutes


def test_a_failure_that_sets_in_at_a_c_ints_limit_refutes_nothing():
    def share(n):
        wrapped = int(np.array(int(n)).astype(np.uint32))
        return 1 / np.sqrt(float(wrapped + 1))

    def decays(n, c):
        return share(n) <= c / np.sqrt(float(n))

    def falls_faster(n):
        return share(n) <= 2 * float(n) ** -0.55

    assert not ruling(decays, n=2**32 + 1, c=1.5).refutes
    assert ruling(falls_faster, n=10**8).refutes
