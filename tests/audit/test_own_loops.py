"""An author's own solver refutes nothing by stopping early, however its loop is written."""

import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from sparsecheck.auditing.judging import Judge
from tests.audit.toys import toy

EPS = 1e-3


def step(x, target):
    """It closes a twentieth of the distance, so a step of 1e-3 leaves an error of 0.02."""
    return x + (target - x) / 20


def while_it_moves(target):
    x, move = 0, 1
    while move > 1e-3:
        x, move = step(x, target), abs(step(x, target) - x)
    return x


def with_a_break(target, tol=1e-3, most=900):
    x = 0
    for _ in range(most):
        x, old = step(x, target), x
        if abs(x - old) < tol * max(1, abs(old)):
            break
    return x


def with_a_return(target):
    x = 0
    for _ in itertools.count():
        if abs(step(x, target) - x) <= EPS:
            return x
        x = step(x, target)


def with_a_flag(target):
    x, converged = 0, False
    while not converged:
        x, old = step(x, target), x
        converged = (x - old) ** 2 < EPS**2
    return x


def with_a_flag_set_under_an_if(target):
    x, running = 0, True
    while running:
        x, old = step(x, target), x
        if abs(x - old) < 1e-3:
            running = False
    return x


def with_an_else(target):
    x = 0
    while True:
        if step(x, target) - x >= 1e-3:
            x = step(x, target)
        else:
            return x


def with_a_continue(target):
    x = 0
    while True:
        x, old = step(x, target), x
        if x - old >= 1e-3:
            continue
        return x


def with_a_counter(target):
    x, steps = 0, 0
    while steps < 60 and abs(step(x, target) - x) > 1e-9:
        x, steps = step(x, target), steps + 1
    return x


def until_close(target):
    x = 0
    while not math.isclose(step(x, target), x, rel_tol=1e-3):
        x = step(x, target)
    return x


def entry_by_entry(target):
    x = np.zeros(2)
    while np.any(abs(step(x, float(target)) - x) > 1e-3):
        x = step(x, float(target))
    return x[0]


def converged(x, old, tol=1e-3):
    return abs(x - old) < tol


def asking_a_helper(target):
    x, old = 0, 1
    while not converged(x, old):
        x, old = step(x, target), x
    return x


def with_a_low_limit(target):
    x = 0
    for _ in range(30):
        x, old = step(x, target), x
        if converged(x, old):
            break
    return x


@functools.singledispatch
def decorated_and_nested(target):
    def run(x):
        while (new := step(x, target)) - x > 1e-3:
            x = new
        return x

    return run(0)


class Solver:
    tol, max_iter = 1e-3, 500

    def solve(self, target):
        x = 0
        for count in range(1, self.max_iter + 1):
            x, old = step(x, target), x
            if count > 1 and abs(x - old) < self.tol:
                break
        return x


SOLVERS = [
    *(while_it_moves, with_a_break, with_a_return, with_a_flag, with_a_flag_set_under_an_if),
    *(with_a_counter, until_close, entry_by_entry, decorated_and_nested, Solver().solve),
    *(asking_a_helper, with_a_low_limit, with_an_else, with_a_continue),
]


def refutes(conclusion, **case):
    return Judge(toy(conclusion)).ruling(case).refutes


@pytest.mark.parametrize("number", [float, lambda x: x], ids=["floats", "exact"])
@pytest.mark.parametrize("solve", SOLVERS, ids=lambda solve: solve.__name__)
def test_only_a_failure_that_outlasts_the_loop_stands(solve, number):
    code = solve.__code__
    assert not refutes(lambda t: solve(number(t)) >= 0.999 * t, t=Fraction(1))
    assert refutes(lambda t: solve(number(t)) >= 2 * t, t=Fraction(1))
    assert solve.__code__ is code and not any(name.startswith("_sparsespec") for name in globals())


@pytest.mark.parametrize(("share", "is_false"), [(0.999, False), (2, True)])
def test_a_loop_in_the_conclusion_itself(share, is_false):
    def reached(t):
        x = 0.0
        while True:
            x, old = step(x, float(t)), x
            if x - old < 1e-3:
                return x >= share * t

    assert refutes(reached, t=1.0) == is_false


def test_a_tolerance_that_the_case_gives_is_part_of_the_claim():
    assert refutes(lambda t, tol: with_a_break(float(t), float(tol)) >= 0.999 * t, t=1.0, tol=0.004)


def test_a_loop_that_cannot_reach_the_tighter_tolerance_ends():
    def slowly(x):
        count = 1
        while 1 / count > 1e-2:
            count += 1
        return x - 1 / count

    assert not refutes(lambda t: slowly(float(t)) >= 0.999 * t, t=1.0)


def test_an_exact_loop_stays_exact():
    def halvings(x, limit):
        count = 0
        while x > limit:
            x, count = x / 2, count + 1
        return count

    ruling = Judge(toy(lambda t: halvings(t, 1) <= 3)).ruling({"t": Fraction(9)})
    assert (ruling.refutes, ruling.evidence) == (True, "exact")
