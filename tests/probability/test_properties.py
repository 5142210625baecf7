"""Each property fails on a false version of its claim, and only then."""

from dataclasses import replace

import pytest

from sparsecheck.auditing import audit
from sparsecheck.auditing.cases import decode
from sparsecheck.auditing.catalogue import built_in, by_id
from sparsecheck.claims.product_proof import proves
from sparsecheck.runner import Run
from sparsecheck.search.evaluator import entry_count

IDS = [
    "operator-norm",
    "score-event",
    "score-event-sharp",
    "subgaussian-product",
    "subgaussian-product-sharp",
    "subgaussian-product-range",
    "covariance-rate",
    "covariance-rate-sharp",
    "universal-threshold",
    "thresholded-covariance",
    "covariance-entries",
    "sequence-model",
    "regression-model",
    "soft-threshold",
    "sample-covariance",
    "sparse-covariance-class",
    "minimax-risk",
]


def quick(claim, seed=0, constructions=True, **constants):
    run = Run(seed=seed, effort="quick")
    if constants and isinstance(claim, str):  # The checks of sparsefit do not depend on the constants.
        claim = replace(by_id(built_in())[claim], test=None, rates=None)
    return audit(claim, constants=constants, constructions=constructions, run=run).results[0]


@pytest.mark.parametrize("id", IDS)
def test_the_claim_holds_and_every_premise_is_accounted_for(id):
    result = quick(id, seed=7)
    assert (result.status, result.message) == ("passed", "")
    assert id.endswith(("-sharp", "-range")) or all(premise.necessity for premise in result.claim.premises)


@pytest.mark.parametrize(
    ("id", "constants"),
    [
        *(("score-event", {"c": c}) for c in ("2", "2.92", "0", "-1")),
        *(("subgaussian-product", {"nu2": nu2}) for nu2 in ("3", "3.8", "0")),
        *(("subgaussian-product", {"b": b}) for b in ("2", "1/2", "0")),
        ("subgaussian-product", {"nu2": 5, "b": 4}),
        *(("covariance-rate", {"C": C}) for C in ("1.5", "2.5", "0", "-1")),
        ("score-event-sharp", {"c": "0.98*sqrt(60/7)"}),
        ("subgaussian-product-sharp", {"nu2": 3}),
        ("subgaussian-product-range", {"b": 2}),
        ("covariance-rate-sharp", {"C": 2}),
        ("universal-threshold", {"oracle": 1.99}),
        ("universal-threshold", {"threshold": 1.9}),
        ("thresholded-covariance", {"reach": 2.99}),
        ("thresholded-covariance", {"threshold": 2.01}),
        ("covariance-entries", {"root": 1.99}),
    ],
)
def test_a_false_constant_is_refuted_by_a_small_case(id, constants):
    result = quick(id, **constants)
    assert result.figures["outcome"] == "refuted"
    (counterexample,) = result.counterexamples
    case = counterexample.record["case"]
    assert entry_count(decode(case)) <= 40
    # What is saved is proved, and rests on no simulation.
    assert "known_mean_quantile" not in case


@pytest.mark.parametrize(
    ("id", "constants"),
    [
        *(("score-event", {"c": c}) for c in ("3", "1e6")),
        *(("subgaussian-product", constants) for constants in [{"nu2": 5}, {"nu2": "sqrt(24)", "b": "6*pi"}]),
        ("subgaussian-product", {"nu2": "7.56", "b": 4}),
        *(("covariance-rate", {"C": C}) for C in ("6", "1e5")),
    ],
)
def test_a_true_constant_passes(id, constants):
    assert quick(id, **constants).status == "passed"


@pytest.mark.parametrize(
    ("id", "constants"),
    [
        ("score-event", {"c": 2.7}),
        ("subgaussian-product", {"nu2": 3}),
        ("covariance-rate", {"C": 1.2}),
        ("universal-threshold", {"threshold": 1}),
        ("thresholded-covariance", {"reach": 2.5}),
        ("covariance-entries", {"root": 1}),
    ],
)
def test_generated_cases_refute_without_the_constructions(id, constants):
    assert quick(id, constructions=False, **constants).figures["outcome"] == "refuted"


def test_simulation_alone_refutes_a_small_constant():
    property = by_id(built_in())["covariance-rate"]
    claim = replace(property.claim, conclusions=property.claim.conclusions[:2])
    simulated = replace(property, claim=claim, sharp=(), necessity=(), remarks=(), rates=None)
    assert quick(simulated, C=0.7).figures["outcome"] == "refuted"


def test_the_computed_step_proves_its_constant_and_not_a_false_one():
    assert proves("3.89") and not proves("3.85")
