"""Each property fails on a false version of its claim and on wrong implementations, and only then."""

from dataclasses import replace

import numpy as np
import pytest

import sparsefit
from sparsecheck.auditing import audit
from sparsecheck.auditing.cases import decode, entry_count
from sparsecheck.auditing.catalogue import built_in, by_id
from sparsecheck.runner import Run
from sparsefit import (
    Noise,
    in_sparse_class,
    minimax_risk,
    regression_model,
    risk,
    sample_covariance,
    sequence_model,
    theorem_tau,
)

IDS = [
    "operator-norm",
    "score-event",
    "score-event-sharp",
    "subgaussian-product",
    "subgaussian-product-sharp",
    "subgaussian-product-range",
    "covariance-rate",
    "covariance-rate-sharp",
    "sequence-model",
    "regression-model",
    "soft-threshold",
    "sample-covariance",
    "sparse-covariance-class",
    "minimax-risk",
]


def quick(claim, seed=0, constructions=True, **constants):
    run = Run(seed=seed, effort="quick")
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
    [("score-event", {"c": 2.7}), ("subgaussian-product", {"nu2": 3}), ("covariance-rate", {"C": 1.2})],
)
def test_generated_cases_refute_without_the_constructions(id, constants):
    assert quick(id, constructions=False, **constants).figures["outcome"] == "refuted"


def test_simulation_alone_refutes_a_small_constant():
    property = by_id(built_in())["covariance-rate"]
    claim = replace(property.claim, conclusions=property.claim.conclusions[:2])
    simulated = replace(property, claim=claim, sharp=(), necessity=(), remarks=(), rates=None)
    assert quick(simulated, C=0.7).figures["outcome"] == "refuted"


def one_pass(X, *, mean=None):
    if mean is not None:
        return sample_covariance(X, mean=mean)
    return X.T @ X / len(X) - np.outer(X.mean(axis=0), X.mean(axis=0))


def unbiased(X, *, mean=None):
    return sample_covariance(X, mean=mean) * len(X) / max(len(X) - (mean is None), 1)


def first_rows(X, *, mean=None):
    return sample_covariance(X[:200], mean=mean)


def shared_noise(theta, n, sigma, **options):
    return theta[:, None] + sequence_model(theta[:1], n, sigma, **options) - theta[0]


def always_normal(X, theta, noise, **options):
    return regression_model(X, theta, Noise("gaussian", noise.sigma, noise.mixing), **options)


def bracket_times(lower, upper):
    def wrong(*arguments, **options):
        found = minimax_risk(*arguments, **options)
        return replace(found, lower=lower * found.lower, upper=upper * found.upper)

    return wrong


def constant_estimator(laws, targets, *, n):
    """Claims that the first target is the best estimate, and reports its risk honestly."""
    found = minimax_risk(laws, targets, n=n)
    if not len(laws):
        return found
    worst = max(sparsefit.operator_loss(targets[0], target) for target in targets)
    return replace(found, lower=worst, upper=worst, estimator=targets[[0] * len(found.counts)])


WRONG = [
    ("operator-norm", "operator_norm", np.linalg.norm),
    ("operator-norm", "operator_norm", lambda A: np.abs(np.linalg.eigvalsh(A)).max(initial=0)),
    ("operator-norm", "operator_norm", lambda A: np.linalg.eigvalsh(A.T @ A).max(initial=0) ** 0.5),
    ("operator-norm", "operator_loss", lambda A, B: np.linalg.norm(A - B, 2)),
    ("score-event", "theorem_tau", lambda n, d, *rest, **options: theorem_tau(n, 2 * d, *rest, **options)),
    ("score-event", "is_incoherent", lambda X, s: sparsefit.coherence(X).value < 1 / (14 * s)),
    ("covariance-rate", "sample_covariance", lambda X, mean: np.zeros((X.shape[1],) * 2)),
    ("covariance-rate", "sample_covariance", one_pass),
    ("covariance-rate", "sample_covariance", first_rows),
    (
        "sequence-model",
        "sequence_model",
        lambda theta, n, *rest, **more: sequence_model(theta, n + 1, *rest, **more),
    ),
    ("sequence-model", "sequence_model", shared_noise),
    ("sequence-model", "is_sparse_vector", lambda theta, s: np.count_nonzero(theta) < s),
    ("regression-model", "regression_model", always_normal),
    (
        "regression-model",
        "regression_model",
        lambda X, theta, *rest, **more: regression_model(X, -theta, *rest, **more),
    ),
    ("soft-threshold", "soft_threshold", lambda z, tau: z * (np.abs(z) > tau)),
    ("soft-threshold", "soft_threshold", lambda z, tau: np.maximum(z - tau, 0)),
    ("sample-covariance", "sample_covariance", one_pass),
    ("sample-covariance", "sample_covariance", unbiased),
    (
        "sparse-covariance-class",
        "in_sparse_class",
        lambda Sigma, q, c: in_sparse_class(Sigma, q, c * 1.000001),
    ),
    (
        "sparse-covariance-class",
        "in_sparse_class",
        lambda Sigma, q, c: sparsefit.sparsity_radius(Sigma, q) <= c,
    ),
    ("sparse-covariance-class", "in_law_class", lambda law, q, c, tau: law.covariance.max() <= tau),
    ("minimax-risk", "risk", lambda *arguments, **options: risk(*arguments, **options) ** 0.5),
    ("minimax-risk", "minimax_risk", bracket_times(1.01, 1.01)),
    ("minimax-risk", "minimax_risk", bracket_times(0, 1)),
    ("minimax-risk", "minimax_risk", constant_estimator),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("id", "name", "wrong"), WRONG)
def test_a_wrong_implementation_is_blamed_and_the_claim_is_not(monkeypatch, id, name, wrong):
    monkeypatch.setattr(sparsefit, name, wrong)
    assert quick(id).figures["outcome"] == "wrong-implementation"
