"""Each Lasso property holds, and fails on a false version of its claim and on a wrong implementation."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import sparsefit
from sparsecheck.auditing import audit
from sparsecheck.auditing.catalogue import built_in, by_id
from sparsecheck.claims import lasso_rates
from sparsecheck.runner import Run
from sparsespec import equal
from tests.audit.toys import drawn, outcome, quickly

KNOWN = by_id(built_in())
LASSO_CLAIMS = [id for id in KNOWN if id.startswith(("minimizer-set", "basic-inequality", "lasso-"))]


def bare(id, **changes):
    """Without the slow parts that a test does not look at."""
    return replace(KNOWN[id], **{"test": None, "rates": None, "search": 0, "required": 50, **changes})


def test_cvxpy_gives_the_properties_a_second_opinion():
    result = quickly(bare("minimizer-set", solvers=True, required=200))
    assert "both certified on 40 cases" in result.claim.remarks[-1]


@pytest.mark.parametrize("id", ["minimizer-set", "basic-inequality", "lasso-rates"])
def test_every_premise_has_a_finding(id):
    assert all(premise.necessity for premise in quickly(bare(id)).claim.premises)


@pytest.mark.parametrize(
    ("id", "constant", "sharp", "past"),
    [
        ("basic-inequality", "cone", "3", "0.98"),
        ("basic-inequality", "score", "1/2", "1.02"),
        ("basic-inequality-sharp", "cone", "3", "0.98"),
        ("basic-inequality-sharp", "quadratic", "2", "1.02"),
        ("lasso-rates", "prediction", "1008/13", "0.98"),
        ("lasso-rates", "l1", "84*sqrt(2)/13", "0.98"),
        ("lasso-rates-sharp", "l1", "84*sqrt(2)/13", "(1 - 1e-30)"),
        ("lasso-rates-likely", "prediction", "54.61", "0.999"),
        ("lasso-rates-likely", "l1", "7.67", "0.999"),
        ("lasso-support", "sup", "21/13", "0.98"),
    ],
)
def test_the_sharp_constant_passes_and_no_better_one_does(id, constant, sharp, past):
    assert outcome(bare(id), constants={constant: sharp}) == "held"
    result = quickly(bare(id), constants={constant: f"{past}*{sharp}"})
    assert result.figures["outcome"] == "refuted"
    assert len(result.counterexamples[0].content) < 2000


@pytest.mark.parametrize("score", ["0", "1/4", "3/4", "sqrt(1/2)"])
def test_the_cone_follows_the_score(score):
    cone = f"(1 + {score})/(1 - {score})"
    assert outcome(bare("basic-inequality"), constants={"score": score, "cone": cone}) == "held"
    assert outcome(bare("basic-inequality"), constants={"score": score, "cone": f"0.99*{cone}"}) == "refuted"


def test_no_cone_survives_a_score_of_tau():
    assert outcome(bare("basic-inequality"), constants={"score": 1, "cone": 10**6}) == "refuted"


def test_generated_cases_alone_reach_the_sharp_rates():
    result = quickly(bare("lasso-rates-sharp", required=1000), constructions=False)
    assert [bound.closest for bound in result.claim.bounds] == [pytest.approx(1)] * 2


def single_point(theta_hat, theta_other):
    return equal(theta_hat, theta_other)


def no_false_negatives(theta_hat, S):
    return np.all(theta_hat[S] != 0)


@pytest.mark.parametrize(
    ("id", "conclusion"), [("minimizer-set", single_point), ("lasso-support", no_false_negatives)]
)
def test_a_false_variant_is_refuted(id, conclusion):
    claim = replace(KNOWN[id].claim, conclusions=[conclusion])
    assert outcome(bare(id, claim=claim, sharp=(), necessity=(), required=400)) == "refuted"


@pytest.mark.parametrize("name", ["unique", "no_false_positives"])
def test_the_support_findings_fail_without_incoherence(name):
    claim = KNOWN["lasso-support"].claim
    loose = replace(
        claim, premises=(), conclusions=[each for each in claim.conclusions if each.__name__ == name]
    )
    general = KNOWN["basic-inequality"].cases
    cases = general(KNOWN["basic-inequality"].claim.values())
    assert (
        outcome(bare("lasso-support", claim=loose, cases=cases, nontrivial=None, sharp=(), required=500))
        == "refuted"
    )


def test_the_designs_include_the_boundary_and_more_columns_than_rows():
    cases = drawn(lasso_rates.incoherent_problems(), 200)
    grams = [
        abs(case["X"].T @ case["X"] - len(case["X"]) * np.eye(case["X"].shape[1], dtype=int))
        for case in cases
    ]
    levels = [
        Fraction(14 * case["s"] * int(gram.max()), len(case["X"]))
        for case, gram in zip(cases, grams, strict=True)
    ]
    assert max(levels) == 1 and levels.count(1) > 40
    assert any(case["X"].shape[1] > len(case["X"]) for case in cases)


WRONG_SOLVERS = {
    "zeros": lambda X, y, tau: np.zeros(X.shape[1]),
    "least squares": lambda X, y, tau: np.linalg.lstsq(X, y)[0],
    "twice tau": lambda X, y, tau: sparsefit.lasso(X, y, 2 * tau).coef,
    "half tau": lambda X, y, tau: sparsefit.lasso(X, y, tau / 2).coef,
    "wrong shape": lambda X, y, tau: np.zeros(X.shape[1] + 1),
    "raises": lambda X, y, tau: 1 / 0,
}


@pytest.mark.parametrize(
    ("id", "name"),
    [("lasso-rates", name) for name in WRONG_SOLVERS] + [(id, "half tau") for id in LASSO_CLAIMS],
)
def test_a_wrong_solver_fails_and_refutes_nothing(id, name):
    report = audit(bare(id, required=10), solver=WRONG_SOLVERS[name], run=Run(effort="quick"))
    assert [(result.id, result.status) for result in report.results] == [(id, "passed"), ("solver", "failed")]
    assert report.results[1].counterexamples[0].record["about"] == "law"


def test_a_solver_passes_when_right_and_is_undecided_when_it_gives_up():
    def status(solve, *ids):
        return audit(*map(bare, ids), solver=solve, run=Run(effort="quick")).results[-1].status

    def gives_up(X, y, tau):
        return {"coef": 0.999 * sparsefit.lasso(X, y, tau).coef, "converged": False}

    assert status(lambda X, y, tau: sparsefit.lasso(X, y, tau).coef, *LASSO_CLAIMS) == "passed"
    assert status(gives_up, "basic-inequality") == "undecided"


def test_our_own_wrong_solver_is_reported_too(monkeypatch):
    lasso = sparsefit.lasso
    monkeypatch.setattr(sparsefit, "lasso", lambda X, y, tau: lasso(X, y, 2 * tau))
    report = audit(bare("basic-inequality", solvers=True), run=Run(effort="quick"))
    assert [result.status for result in report.results] == ["passed", "failed"]


def test_the_exponents_catch_a_solver_that_the_bounds_let_through(monkeypatch):
    lasso = sparsefit.lasso
    monkeypatch.setattr(sparsefit, "lasso", lambda X, Y, tau: lasso(X, Y, tau / 1000))
    result = quickly(bare("lasso-rates", rates=KNOWN["lasso-rates"].rates))
    assert all(np.less(rate.measured, rate.bound).all() for rate in result.claim.rates)
    assert result.figures["outcome"] == "wrong-implementation" and "in s" in result.message
