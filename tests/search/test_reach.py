"""False claims whose counterexamples lie where generated cases and slopes do not lead."""

import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import strategies as st

from sparsecheck.auditing import audit
from sparsecheck.search.alterations import Alterations
from sparsecheck.search.evaluator import Evaluator, Quest, Spent
from sparsecheck.search.evolving import Evolution
from sparsecheck.search.nearness import NearMisses, nearness
from sparsespec import at_most, coherence, equal, log, norm2
from tests.audit.toys import outcome, quickly, toy


def test_an_evolution_follows_a_kinked_ridge_along_a_wall():
    seen = []

    def fitness(z):
        if len(seen) == 2000:
            raise Spent
        seen.append((1, z[0] - 100 * abs(z[0] - z[1])) if z @ z <= 2 else (0, -(z @ z)))
        return seen[-1]

    with pytest.raises(Spent):
        Evolution(np.zeros(5), np.random.default_rng(0)).run(fitness)
    assert max(seen) > (1, 0.99)


def test_a_yes_or_no_conclusion_is_approached_from_outside_the_premises():
    """The largest entry of a signal survives noise below signal/√2, and no more."""

    def faint(signal, noise):
        return 1.35 * norm2(noise) < signal

    def found(signal, noise):
        return {int(np.argmax(float(signal) * np.eye(5)[0] + noise.astype(float)))} == {0}

    noises = st.integers(0, 10**6).map(lambda seed: np.random.default_rng(seed).normal(size=5))
    cases = st.builds(dict, signal=st.floats(5, 9), noise=noises)
    (result,) = audit(toy(found, premises=[faint], cases=cases, search=600, required=20)).results
    assert result.figures["outcome"] == "refuted"


@pytest.mark.parametrize(
    ("conclusion", "premise", "fields"),
    [
        (lambda n: log(n) <= 20, lambda n: n >= 1, {"n": st.integers(1, 100)}),
        (lambda x: x * x <= 100, lambda: True, {"x": st.floats(-3, 3)}),
        (
            lambda a, b, c: a + b + c < 3000,
            lambda a, b, c: a <= 1000 and b <= 1000 and c <= 1000,
            dict.fromkeys("abc", st.integers(1, 20)),
        ),
    ],
)
def test_the_search_goes_as_far_as_the_premises_allow(conclusion, premise, fields):
    premise.__name__ = "premise"
    cases = st.fixed_dictionaries(fields)
    assert outcome(toy(conclusion, premises=[premise], cases=cases, search=600)) == "refuted"


def test_a_range_that_may_mean_something_is_kept():
    cases = st.builds(dict, x=st.floats(-math.pi, math.pi))
    assert outcome(toy(lambda x: x * np.sin(x) >= -1e-9, cases=cases)) == "held"


def test_a_size_grows_only_as_far_as_the_claim_can_afford(monkeypatch):
    clock, sizes = [0.0], []
    monkeypatch.setattr("time.process_time", lambda: clock[0])

    def positive(p):
        return p >= 1

    def cubic(p):
        sizes.append(p)
        clock[0] += 1e-9 * p**3
        return p <= 2 * p

    quickly(toy(cubic, premises=[positive], cases=st.builds(dict, p=st.integers(1, 60)), search=600))
    assert 200 < max(sizes) < 2000


@pytest.mark.parametrize(("values", "status"), [(25, "passed"), (5, "undecided")])
def test_variations_make_up_for_a_strategy_that_seldom_meets_the_premises(values, status):
    def small(x):
        return 0 < x <= values

    cases = st.builds(dict, x=(st.integers(1, 25) | st.integers(26, 10**6)).map(Fraction))
    result = quickly(toy(lambda x: x <= 2 * x, premises=[small], cases=cases))
    assert result.status == status
    assert any("varied" in caveat for caveat in result.claim.caveats) == (status == "passed")


def test_a_tail_bound_is_followed_by_its_exponent():
    """As n grows, the sides of this false bound first draw apart, and only then cross."""

    def nearness_at(n, **options):
        sides = at_most(math.exp(-n / 10) / math.sqrt(n), math.exp(-1.03 * n / 10))
        return nearness(SimpleNamespace(conclusion=sides), avoid_ties=True, **options)

    sizes = (20, 50, 150)
    assert list(map(nearness_at, sizes)) == sorted(map(nearness_at, sizes), reverse=True)
    by_exponents = [nearness_at(n, by_exponents=True) for n in sizes]
    assert 0 < by_exponents[0] < by_exponents[1] < by_exponents[2] < 1


def test_an_equality_among_the_premises_is_kept_on_the_way_in():
    """Three unit vectors in the plane are dependent, and can have a coherence as low as 1/2."""

    def unit(X):
        return equal((X * X).sum(axis=0), 1)

    def incoherent(X):
        return coherence(X.T @ X) < 0.502

    def independent(X):
        return np.linalg.matrix_rank(X) == X.shape[1]

    def on_the_circle(turns):
        return np.array([[(1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)] for t in turns]).T

    turns = st.integers(0, 10**6).map(lambda n: np.random.default_rng(n).integers(-20, 21, 2 + n % 2))
    cases = st.builds(dict, X=turns.map(lambda each: on_the_circle([Fraction(int(t), 9) for t in each])))
    claim = toy(independent, premises=[unit, incoherent], cases=cases, search=600, required=5)
    assert audit(claim).results[0].figures["outcome"] == "refuted"


@pytest.mark.parametrize(("shuns_boundaries", "prefers_the_boundary"), [(False, True), (True, False)])
def test_a_mask_of_floats_scores_a_near_miss(shuns_boundaries, prefers_the_boundary):
    """The rule is tight for a dull reason as `low` nears `high`."""

    def ordered(high, low):
        return low <= high

    def safe(v, high, low):
        v, high, low = v.astype(float), float(high), float(low)
        dropped = abs(v) < high - 1.5 * (high - low)
        return equal(np.maximum(abs(v) - low, 0)[dropped], 0) if dropped.any() else None

    def score(low):
        evaluator = Evaluator(Quest(toy(safe, premises=[ordered]).claim, safe), seconds=60)
        evaluator.stand_in = NearMisses(shuns_boundaries=shuns_boundaries).as_ratio
        return evaluator({"v": np.array([1.0]), "high": 1.0, "low": low}).conclusion.ratio

    assert (score(0.999) > 0.99) == prefers_the_boundary
    assert 0 < score(0.8) < 0.9


def test_a_levelled_start_is_a_matrix_of_equal_correlations():
    rng = np.random.default_rng(0)
    cases = [{"G": np.corrcoef(rng.normal(size=(4, 30))).round(2)} for _ in range(30)]
    alterations = Alterations(toy(lambda G: True).claim, cases, frozenset())
    starts = filter(None, (alterations.far_from(cases[0], rng) for _ in range(200)))
    correlations = [set(start["G"][np.triu_indices(4, 1)]) for start in starts]
    assert {Fraction(-33, 100)} in correlations


def test_a_claim_that_holds_at_every_drawn_size_is_climbed_in_a_larger_one():
    """The form is semidefinite up to length 7, and negative only in a narrow cone of longer vectors."""

    def some(v):
        return len(v) >= 2

    def semidefinite(v):
        return v @ v + 1.075 * (v[1:] @ v[:-1]) >= 0

    vectors = st.integers(0, 10**6).map(lambda seed: np.random.default_rng(seed).normal(size=2 + seed % 6))
    claim = toy(semidefinite, premises=[some], cases=st.builds(dict, v=vectors), search=600, required=20)
    assert audit(claim).results[0].figures["outcome"] == "refuted"


def test_a_ragged_list_does_not_stop_the_search():
    def triangle(groups, c):
        return norm2(np.concatenate(groups)) <= c * sum(map(norm2, groups))

    groups = st.lists(st.lists(st.floats(1, 9), min_size=1, max_size=3), min_size=2, max_size=3)
    assert (
        outcome(toy(triangle, cases=st.builds(dict, groups=groups, c=st.floats(1, 2)), search=50)) == "held"
    )
