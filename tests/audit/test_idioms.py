"""A claim means what its Python would mean in real numbers, although its comparisons are not plain bools."""

import functools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from scipy.linalg import inv, toeplitz

from sparsecheck.auditing.judging import Judge
from sparsecheck.errors import InputError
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
        (lambda n: math.floor(math.log(10**n, 10)) == n, {"n": 309}),
        (lambda n: len(np.unique(np.diff(np.linspace(0, 1, n)))) == 1, {"n": 4}),
        (lambda n: stats.binom.ppf(0.5, 2 * n + 1, 0.5) == n, {"n": 127}),
        (lambda v: np.searchsorted(np.cumsum(np.ones(len(v)) / len(v)), 1.0) == 5, {"v": np.ones(6)}),
        (lambda r: np.count_nonzero(inv(toeplitz(float(r) ** np.arange(5)))) <= 13, {"r": 0.3}),
        (lambda n, t: len({float(t) / (np.ones(n) * float(t)).sum(), 1 / n}) == 1, {"n": 9, "t": 0.01}),
        (np.errstate()(lambda n: np.log(stats.binom.cdf(1, n, 0.5)) >= -n), {"n": 1200}),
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


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)

    return wrapper


@logged
def decorated(v):
    return np.sqrt(v.astype(float) ** 2).sum() <= 4


def returning_early(v):
    for entry in v:
        entry = float(entry)
        if entry > 3:
            return False
    return True


def through_a_name(v):
    small = np.sqrt(v.astype(float) ** 2).sum() <= 4
    return small


@pytest.mark.parametrize(
    "conclusion",
    [
        decorated,
        through_a_name,
        returning_early,
        lambda v: (pd.Series(v.astype(float)) <= 3).all(),
        lambda v: (pd.Series(v.astype(float)) <= 4).all() and v.sum() <= 4,
        lambda v: np.fft.fft(v.astype(float))[0] == 3,
        lambda v: np.polyfit(np.arange(3), v, 1)[0] <= 1.5,
        lambda v: np.where(v != 0, 1 / v, 0).sum() >= 1.2,
        lambda v: stats.norm.sf(v[2]) >= 0.01,
        lambda v: math.sqrt(v[2] ** 2 + (v[2] == 2)) > v[2],
    ],
)
def test_ordinary_numerical_code_is_judged(conclusion):
    true = ruling(conclusion, v=np.array([0, 1, 2]))
    assert true.decided and not true.refutes
    assert ruling(conclusion, v=np.array([0, 2, 4])).refutes


def test_an_undefined_formula_is_still_an_error():
    with pytest.raises(InputError, match="undefined here"):
        ruling(lambda v: (1 / v).sum() >= 0, v=np.array([0, 1]))


def test_a_nan_from_a_library_that_needs_floats_leaves_the_case_open():
    found = ruling(lambda v: max(stats.zscore(v)) <= 1, v=[1e-200, 0.0])
    assert not (found.decided or found.refutes)


def test_two_overflows_do_not_hold():
    assert not ruling(lambda n: special.factorial(n) <= np.power(n / np.e, n), n=400).decided
    assert ruling(lambda A: np.linalg.cond(A) == math.inf, A=np.ones((2, 2))).decided
