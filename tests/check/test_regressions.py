"""The regression kinds agree with themselves: the judge, the snippets' objective, cvxpy and the protocol."""

import json
import shlex
import sys
import textwrap

import numpy as np
import pytest

from sparsecheck import InputError, check_solver
from sparsecheck.checking.scope import CaseId, CheckScope
from sparsecheck.core.encoding import decode_call, encode_call
from sparsecheck.problems.regression.objective import regression_objective
from sparsespec.certificate import bound_excess, objective_value
from tests.check.support import check_on, counterexamples
from tests.solvers.parts import fit, solve

LOSSES = {"lasso": "squared", "logistic": "logistic", "poisson": "poisson", "multi-task": "squared"}


def with_many_options(kind, count):
    return [
        call
        for number in range(count)
        for call in CheckScope(kind).case(CaseId("combined-options", 0, number))
    ]


@pytest.mark.parametrize("kind", LOSSES)
def test_a_snippet_computes_the_objective_that_is_judged(kind):
    objective = regression_objective(LOSSES[kind])
    for call in with_many_options(kind, 30):
        posed, names = objective.pose(call), {"np": np, **call.arguments()}
        point = objective.propose(posed, None)
        exec("def objective(coef, intercept):\n" + textwrap.indent(objective.source(call), "    "), names)
        expected = objective.units * objective_value(posed, point)
        assert names["objective"](point.coef, point.intercept) == pytest.approx(expected, rel=1e-7, abs=1e-20)


@pytest.mark.parametrize("kind", LOSSES)
def test_cvxpy_solves_the_problem_that_is_judged(kind):
    objective = regression_objective(LOSSES[kind])
    posed = [objective.pose(call) for call in with_many_options(kind, 14) if call.size < 300]
    points = [(each, objective.oracle(each)) for each in posed]
    right = [
        bool(
            point
            and bound_excess(each, point, tol=1e-5, slack=1e-18, hints=[objective.propose(each, None)]).within
        )
        for each, point in points
    ]
    assert np.mean(right) > 0.8


@pytest.mark.parametrize("kind", LOSSES)
def test_a_call_survives_its_file(kind):
    signature = CheckScope(kind).problem.signature
    for call in with_many_options(kind, 20):
        again = decode_call(signature, json.loads(json.dumps(encode_call(call), allow_nan=False)))
        assert again.values.keys() == call.values.keys() and again.forms == call.forms
        assert all(np.array_equal(again[name], value) for name, value in call.values.items())


WORKER = """
import json, sys
import numpy as np
import sparsefit
print(json.dumps({"protocol": 1, "keywords": ["lower", "upper", "groups", "fit_intercept"]}), flush=True)
for line in sys.stdin:
    asked = json.loads(line)
    loss = asked.pop("kind")
    del asked["n"], asked["d"]
    asked |= {name: np.array(asked[name], dtype=float) for name in ("lower", "upper") if name in asked}
    fit = sparsefit.penalised_regression(**asked, loss=loss)
    print(json.dumps({"coef": fit.coef.tolist(), "intercept": fit.intercept}), flush=True)
"""


def test_a_program_gets_infinite_bounds_and_integer_labels():
    from sparsecheck.checking import Settings, run_check
    from sparsecheck.runner import Run
    from sparsecheck.subjects import Target

    target = Target(command=shlex.join([sys.executable, "-c", WORKER]))
    report = run_check(target, Run(), Settings("logistic", only=("lower", "upper", "groups"), calls=45))
    assert report.ok, report


def test_a_keyword_with_no_default_is_in_every_call():
    def needs_groups(X, y, tau, groups):
        return solve(X, y, tau, groups=groups + 0)

    assert check_solver(needs_groups, calls=40, without="large").ok


@pytest.mark.parametrize(
    ("wrong", "kind", "family", "words"),
    [
        (
            lambda X, y, tau, l1_ratio=1: solve(X, y, tau, l1_ratio=1 - l1_ratio),
            "lasso",
            "l1-ratio",
            "1 − l1_ratio",
        ),
        (lambda X, y, tau, groups=None: solve(X, y, tau), "lasso", "groups", "without the groups"),
        (lambda X, y, tau: solve(X, y, tau / len(y), loss="logistic"), "logistic", "gaussian", "for τ/n"),
    ],
)
def test_the_usual_mistakes_are_named(wrong, kind, family, words):
    (found,) = counterexamples(check_on(wrong, family, kind=kind, calls=30))
    assert words in " ".join(found.evidence.split())


def test_a_fault_of_one_option_is_not_hidden_by_a_commoner_one():
    def two_faults(X, y, tau, l1_ratio=1.0):
        wrong = l1_ratio == 0 or (len(y) > 2 and (np.round(X) == X).all())
        return solve(X, y, tau, l1_ratio=l1_ratio) * (1 - wrong * (1 + len(y) % 2) / 4)

    whole_numbers = ("small-integers", "ties", "indicators", "genotypes", "integer", "boolean")
    others = ("gaussian", "orthogonal", "correlated", "sparse-signal", "small-tau", "chain", "full-support")
    report = check_on(two_faults, *whole_numbers, *others, "ridge", calls=70, without="large")
    assert "ridge" in {found.record["family"] for found in counterexamples(report)}


def test_a_penalised_intercept_is_named():
    def as_liblinear(X, y, tau, fit_intercept=False):
        if not fit_intercept:
            return fit(X, y, tau, loss="logistic")
        coef = solve(np.column_stack([X, np.ones(len(X))]), y, tau, loss="logistic")
        return coef[:-1], coef[-1]

    report = check_on(as_liblinear, "intercept", kind="logistic", calls=30, without="sparse,integer,float32")
    assert "with the intercept penalised" in " ".join(str(report).split())


def test_a_logistic_solver_may_not_give_up_on_an_easy_problem():
    report = check_on(
        lambda X, y, tau: {"coef": np.zeros(X.shape[1]), "converged": False}, "gaussian", kind="logistic"
    )
    assert counterexamples(report)[0].record["symptom"] == "gives up on an easy problem"


def test_an_estimator_of_another_problem_is_refused_by_name():
    linear_model = pytest.importorskip("sklearn.linear_model")
    with pytest.raises(InputError, match="Ridge solves another problem"):
        check_solver(linear_model.Ridge())
    with pytest.raises(InputError, match="--kind multi-task"):
        check_solver(linear_model.MultiTaskLasso(), kind="lasso")
