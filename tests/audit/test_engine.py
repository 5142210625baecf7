"""The engine keeps its outcomes apart, and verifies whatever a property declares."""

import json
import math
import time
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st

from sparsecheck.auditing import Property, Sharp, Without, as_test, audit, fit_rate, replay_claim
from sparsecheck.auditing.cases import as_case, decode, encode, fingerprint, show
from sparsecheck.auditing.generation import generate
from sparsecheck.errors import InputError
from sparsecheck.runner import Run
from sparsespec import at_most, equal, log, norm1, norm2
from tests.audit.toys import NORMS, norms, outcome, quickly, short, toy, vectors

PROPERTY = Property(NORMS, vectors(), search=0)


def ones(_constants):
    return {"v": np.ones(4)}


def test_a_true_claim_passes_on_enough_distinct_cases():
    (result,) = audit(PROPERTY).results
    assert (result.status, result.claim.nontrivial) == ("passed", 200)
    assert result.claim.premises[0].held == 200
    assert 0.9 < result.claim.bounds[0].closest < 1


def test_a_false_claim_is_refuted_by_a_shrunk_case():
    result = quickly(replace(PROPERTY, search=50), constants={"c": "1.2"})
    v = decode(result.counterexamples[0].record["case"])["v"]
    assert (result.status, result.figures["outcome"]) == ("failed", "refuted")
    assert len(v) == 2 and (v == v.round(1)).all() and abs(v).sum() > 1.2 * np.linalg.norm(v)


def test_search_refutes_what_generation_misses():
    assert outcome(PROPERTY, constants={"c": "1.9999"}) == "held"
    result = quickly(replace(PROPERTY, search=3000), constants={"c": "1.9999"})
    assert result.status == "failed" and result.claim.bounds[0].origin == "searched"


def test_constructions_can_be_switched_off():
    known = replace(PROPERTY, sharp=[Sharp("c", norms, "2", ones)])
    assert quickly(known, constants={"c": "1.9999"}).claim.bounds[0].origin == "constructed"
    assert outcome(known, constants={"c": "1.9999"}) == "refuted"
    assert outcome(known, constants={"c": "1.9999"}, constructions=False) == "held"


@pytest.mark.parametrize(
    ("property", "why"),
    [
        (toy(lambda v: False, premises=[short], cases=st.just({"v": np.ones(5)})), "short"),
        (toy(lambda n: n < 9, cases=st.builds(dict, n=st.integers(0, 5))), "only 6 distinct"),
        (toy(lambda v: norm1(v - v) <= 0 * v[0]), "only 0 distinct non-trivial"),
        (toy(lambda v: True, nontrivial=lambda v: len(v) > 4), "only 0 distinct non-trivial"),
        (toy(short, lambda v: None), "applied to no case"),
        (toy(short, cases=vectors().filter(lambda case: False)), "no case"),
        (toy(short, cases=st.just({"v": np.array([math.nan])})), "finite"),
    ],
)
def test_too_little_evidence_is_undecided(property, why):
    report = audit(replace(property, required=40), run=Run(effort="quick"))
    assert report.exit_code == 3
    assert why in report.results[0].message


def in_floats_with_sides(v):
    x = v.astype(float)
    return at_most(x @ x, math.sqrt(x @ x) ** 2)


def in_floats_with_cancellation(v):
    return at_most(0, np.linalg.eigvalsh(np.outer(v, v))[0])


def with_a_rounded_constant(v):
    return equal(math.sqrt(2) ** 2 * norm1(v), 2 * norm1(v))


def with_the_math_module(v):
    return math.sqrt(v @ v) ** 2 >= v @ v


@pytest.mark.parametrize(
    "conclusion",
    [in_floats_with_sides, in_floats_with_cancellation, with_a_rounded_constant, with_the_math_module],
)
def test_rounding_refutes_nothing(conclusion):
    always_tied = conclusion in (in_floats_with_sides, with_the_math_module)
    assert outcome(toy(conclusion)) == ("undecided" if always_tied else "held")


def test_a_bare_bool_from_floats_is_not_refuted_by_rounding():
    assert outcome(toy(lambda v: math.sqrt(v @ v) ** 2 <= float(v @ v))) != "refuted"


def test_a_comparison_of_floats_keeps_its_sides():
    true = toy(lambda v: np.linalg.eigvalsh(np.outer(v, v).astype(float))[0] >= 0)
    false = toy(lambda v: abs(v.astype(float)).sum() <= 1.2 * np.linalg.norm(v.astype(float)))
    assert (outcome(true), outcome(false)) == ("held", "refuted")
    assert outcome(toy(lambda v: [false.claim.conclusions[0](v)][0])) == "undecided"  # a bare False
    integers = st.builds(dict, n=st.integers(1, 10**6))
    assert outcome(toy(lambda n: math.sqrt(n) ** 2 <= n, cases=integers)) != "refuted"
    assert outcome(toy(lambda n: 1 / n * n == 1, cases=integers)) == "held"


@pytest.mark.parametrize(
    "conclusion",
    [
        lambda v: at_most(abs(v.astype(float)).sum(), 1.2 * np.linalg.norm(v.astype(float))),
        lambda v: at_most(np.linalg.eigvalsh(np.outer(v, v))[-1], 0.9999 * (v @ v)),
        lambda v: np.all(v <= 1),
        lambda v: np.linalg.matrix_rank(np.outer(v, v)) == len(v),
        lambda v: v[0] - 2 <= 0,
    ],
)
def test_a_false_claim_is_refuted_however_it_is_written(conclusion):
    assert outcome(toy(conclusion)) == "refuted"


@pytest.mark.parametrize(
    "conclusion",
    [
        lambda x: at_most(float(x), math.sqrt(float(x) * float(x))),  # the square underflows
        lambda x: log(np.exp(x)) <= x,  # exp(x) is 1 to 256 bits
    ],
)
def test_tiny_numbers_do_not_refute_a_true_claim(conclusion):
    assert outcome(toy(conclusion, cases=st.integers(170, 300).map(lambda k: {"x": 10.0**-k}))) != "refuted"


def test_a_failure_that_rounding_could_explain_is_no_pass():
    def full_rank(v):
        return at_most(len(v), np.linalg.matrix_rank(np.outer(v, v + 1).astype(float)))

    assert outcome(toy(full_rank)) != "held"


def test_a_property_is_also_an_ordinary_hypothesis_test():
    seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
    seeded(as_test("lasso-support"))()
    with pytest.raises(AssertionError, match="norms with c=1 is refuted"):
        seeded(as_test(PROPERTY, constants={"c": 1}))()


def test_a_premise_met_only_by_rounding_refutes_nothing():
    def premise(n, t):
        return 1 / n <= float(t)

    cases = st.integers(1, 10**6).map(lambda n: {"n": n, "t": 1 / n})
    assert outcome(toy(lambda n, t: n * t >= 1, premises=[premise], cases=cases)) == "held"
    assert outcome(toy(lambda n, t: 1 - n * t <= 0, premises=[premise], cases=cases)) != "refuted"
    assert outcome(toy(lambda n, t: n * t >= 2, premises=[premise], cases=cases)) == "refuted"


def test_a_tied_premise_neither_refutes_nor_hides_a_false_claim():
    def tied(a, b):
        return log(2 * a) <= log(b) + log(2)

    cases = st.integers(2, 10**6).map(lambda n: {"a": Fraction(n), "b": Fraction(n)})
    false = toy(lambda a, b: a <= b / 2, premises=[tied], cases=cases)
    assert quickly(replace(false, search=0)).figures["evidence"] == "numerical"
    assert outcome(replace(false, search=10)) == "refuted"
    # This one is false only where the premise is false by a hair.
    assert (
        outcome(toy(lambda a, b: a <= b, premises=[tied], cases=cases.map(a_hair_above), search=10))
        != "refuted"
    )


def a_hair_above(case):
    return {**case, "a": case["a"] + Fraction(1, 10**3000)}


def test_a_function_that_works_in_place_spoils_nothing():
    def scribbles(v):
        v *= 0
        return True

    assert outcome(toy(lambda v, case: equal(v, case["v"]), premises=[scribbles])) == "held"


def wrong_norm(v):
    """The library's norm is right"""
    return equal(abs(v).max(), norm2(v))


def raising_norm(v):
    raise RuntimeError("no norm today")


@pytest.mark.parametrize(("check", "shown"), [(wrong_norm, "is false"), (raising_norm, "no norm today")])
def test_a_wrong_implementation_refutes_nothing(check, shown):
    result = quickly(replace(PROPERTY, implementation=[check]))
    assert (result.status, result.figures["outcome"]) == ("failed", "wrong-implementation")
    assert shown in result.counterexamples[0].evidence and "refuted" not in result.message


@pytest.mark.parametrize(
    "declared",
    [
        {"sharp": [Sharp("c", norms, "2.1", ones)]},
        {"sharp": [Sharp("c", norms, "1.9", ones)]},
        {"sharp": [Sharp("c", norms, "3", ones, invalid="2.5")]},
        {"necessity": [Without(short, "Needed.", {"v": np.ones(4)})]},
        {"necessity": [Without(short, "Needed.", {"v": np.eye(5)[0]})]},
        {"remarks": [lambda rng: rng.random() > 1]},
    ],
)
def test_a_false_declaration_fails_and_is_not_repeated(declared):
    result = quickly(replace(PROPERTY, **declared))
    assert result.figures["outcome"] == "wrong-remark"
    assert not (result.claim.bounds[0].sharp or result.claim.premises[0].necessity or result.claim.remarks)


def test_true_declarations_are_reported():
    sharp, without = Sharp("c", norms, "2", ones), Without(short, "Needed.", {"v": np.ones(5)})
    claim = quickly(replace(PROPERTY, sharp=[sharp], necessity=[without], remarks=[lambda c: c > 1])).claim
    assert (claim.bounds[0].sharp, claim.bounds[0].sharp_ratio) == ("2", 1)
    assert claim.premises[0].necessity == "Needed." and "FALSE" in claim.premises[0].witness
    assert len(claim.remarks) == 1


def test_a_needed_premise_is_noticed_unaided():
    def one_entry(v):
        return len(v) == 1

    result = quickly(toy(lambda v: norm1(v) <= norm2(v), premises=[one_entry]))
    assert result.status == "passed" and result.claim.premises[0].necessity.startswith("Needed")


@pytest.mark.parametrize(
    ("power", "replicates", "expected"),
    [(-0.5, 400, "held"), (-1, 400, "wrong-implementation"), (-0.5, 10, "undecided")],
)
def test_exponents_are_checked(power, replicates, expected):
    def rates(rng, _constants):
        sizes = [10, 30, 100]
        errors = [n**power * rng.exponential(size=replicates) for n in sizes]
        yield fit_rate("error", "n", sizes, errors, [1, 1, 1], expected=-0.5)

    assert outcome(replace(PROPERTY, rates=rates)) == expected


def test_a_case_survives_storage_unchanged():
    case = as_case(
        {
            "floats": np.array([[0.1, -2e-300]]),
            "empty": np.zeros((0, 3), int),
            "mask": np.array([True, False]),
            "fractions": np.array([Fraction(1, 3), 2, 0.5]),
            "long": Fraction(1, 3**10000),
            "others": (1, np.float32(0.5), "name", None, [True, {2, 1}]),
        }
    )
    again = decode(json.loads(json.dumps(encode(case))))
    assert fingerprint(again) == fingerprint(case) and show(again) == show(case)
    assert again["others"] == (1, 0.5, "name", None, [True, [1, 2]])
    assert list(again["fractions"]) == [Fraction(1, 3), 2, Fraction(1, 2)]


RECORD = {
    "about": "claim",
    "claim": "basic-inequality",
    "constants": {"cone": "2", "score": "1/2"},
    "case": encode(
        {"X": np.array([[3, 1], [5, 2]]), "theta_star": np.array([3, 0]), "eps": np.array([-7, 4]), "tau": 1}
    ),
}


def test_replay_judges_the_case_and_not_what_the_file_says():
    def status(**changes):
        return replay_claim({**RECORD, **changes}, Path("found.json")).status

    assert status() == "failed"
    assert status(constants={"cone": "3"}) == "passed"
    assert status(case={**RECORD["case"], "tau": 0.5}) == "undecided"


@pytest.mark.parametrize(
    "changes",
    [
        {"claim": "my-own"},
        {"constants": {"cone": "open('x')"}},
        {"constants": {"other": "1"}},
        {"constants": []},
        {"case": {}},
        {"case": {**RECORD["case"], "eps": {"dtype": "object", "shape": [2], "entries": [1, 2]}}},
        {"case": {**RECORD["case"], "eps": {"dtype": "int64", "shape": [3], "entries": [1, 2, 3]}}},
        {"case": {**RECORD["case"], "tau": {"fraction": "1/0"}}},
    ],
)
def test_a_damaged_record_is_refused_by_name(changes):
    with pytest.raises(InputError, match=r"found\.json"):
        replay_claim({**RECORD, **changes}, Path("found.json"))


def test_generation_ends_when_hypothesis_stalls_but_not_when_a_case_is_slow():
    seen = []

    def stall(x):
        while len(seen) == 3:
            pass
        return x

    def slow(x):
        until = time.process_time() + 0.3 * (len(seen) == 1)
        while time.process_time() < until:
            pass
        seen.append(x)

    assert generate(st.integers().map(stall), slow, seed=0, examples=10, patience=0.2)
    assert len(seen) == 3
