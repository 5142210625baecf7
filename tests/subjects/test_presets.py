"""Each adapter states the problem rightly, with each keyword.

A peer may gain or lose a fault with any release, so these tests ask little of it. A wrong convention spoils
every answer with that keyword, so one proved answer among several problems shows that it is right.
"""

import os
import runpy
from contextlib import contextmanager

import numpy as np
import pytest

from sparsecheck import InputError
from sparsecheck.checking.conduct import judge_call
from sparsecheck.core.calls import Call
from sparsecheck.problems.registry import built_in, find_problem, kinds_solved_by
from tests.subjects.support import opened

PRESETS = [(name, problem.name) for problem in built_in() for name in problem.presets]
OPTIONS = {
    "sample_weight": 1.0 + np.arange(24) % 4,
    "fit_intercept": True,
    "l1_ratio": 0.4,
    "penalty_factor": np.array([3, 0.5, 2]),
    "positive": True,
    "lower": np.array([-np.inf, -0.1, 0]),
    "upper": np.array([0.1, np.inf, 1]),
    "standardize": True,
    "groups": np.array([7, 2, 7]),
    "ddof": 2,
    "mean": np.ones(3),
}
# skglm compiles for many seconds in each process.
SLOW = {"skglm"}


def skip_if_slow(name):
    if name in SLOW and not os.environ.get("SPARSECHECK_ALL_PEERS"):
        pytest.skip("set SPARSECHECK_ALL_PEERS=1")


@contextmanager
def in_a_worker(name, kind):
    skip_if_slow(name)
    python = os.environ.get("SPARSECHECK_ADELIE_PYTHON") if name == "adelie" else None
    try:
        with opened(name, kind=kind, python=python) as subject:
            assert any(version in subject.about.label for version in subject.about.versions.values())
            yield subject
    except InputError as error:
        if "Install it with" not in str(error):
            raise
        pytest.skip(str(error))


def installed(name, kind):
    """A worker imports the library anew, so only a preset's first kind gets one where there is a choice."""
    file, _, function = find_problem(kind).presets[name].spec.rpartition(":")
    if kind == next(kinds_solved_by(name)) or name == "adelie" or not file.endswith(".py"):
        return in_a_worker(name, kind)
    skip_if_slow(name)
    try:
        return opened(function=runpy.run_path(file)[function], kind=kind)
    except ModuleNotFoundError as error:
        pytest.skip(str(error))


def everyday_call(kind, fixed, keywords, seed):
    """A problem on which each keyword changes the answer."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(24, 3)) * [1, 2, 0.5] + 0.3
    signal = X @ [1, -0.5, 1] + 0.5
    data = {
        "X": X,
        "S": np.cov(X.T),
        "z": signal,
        "y": {
            "logistic": 1.0 * (signal > rng.logistic(size=24)),
            "poisson": 1.0 * rng.poisson(np.exp(signal / 2)),
            "multi-task": signal[:, None] + rng.normal(size=(24, 2)),
        }.get(kind, 3 * (signal + rng.normal(size=24))),
        "tau": 0.05,
        "taus": np.array([0.1, 0.02, 0.05]),
    }
    options = OPTIONS | {"start": np.full((3, 2) if kind == "multi-task" else 3, 0.1)}
    keywords = {*keywords, "fit_intercept"} if "standardize" in keywords else keywords
    values = {name: data[name] for name in find_problem(kind).signature.positional}
    return Call(values | {name: options[name] for name in keywords} | dict(fixed))


def is_proved(kind, subject, call):
    verdicts = judge_call(find_problem(kind), call, subject.call(call.arguments()), 1e-8)
    return {verdict.outcome for verdict in verdicts.values()} == {"held"}


@pytest.mark.parametrize(("name", "kind"), PRESETS)
def test_a_preset_states_the_problem_rightly(name, kind):
    with installed(name, kind) as subject:
        about, fixed = subject.about, find_problem(kind).presets[name].fixed
        error = subject.call(everyday_call(kind, fixed, (), 0).arguments()).error
        if error and error.startswith("AttributeError") and name != "reference":
            pytest.skip(f"{about.label} does not work with the libraries beside it: {error}")
        for keywords in ((), *((keyword,) for keyword in sorted(about.keywords))):
            calls = (everyday_call(kind, fixed, keywords, seed) for seed in range(5))
            assert any(is_proved(kind, subject, call) for call in calls), keywords


@pytest.mark.parametrize(("name", "kind"), PRESETS)
def test_a_preset_names_real_features(name, kind):
    preset = find_problem(kind).presets[name]
    known = {feature.name for each in built_in() for feature in each.all_features}
    assert {*preset.supports, *preset.limits, *preset.documented} <= known


@pytest.mark.parametrize(
    ("name", "kind"), [("reference", "lasso"), *(each for each in PRESETS if each[0] == "glmnet")]
)
def test_the_quoted_source_gives_the_same_answer(name, kind):
    with in_a_worker(name, kind) as subject:
        call = everyday_call(kind, {}, subject.about.keywords - {"groups", "mean"}, 0)
        reply, snippet = subject.call(call.arguments()), {"arguments": call.values}
        exec(f"{subject.about.source}\nanswer = solve(**arguments)\n{reply.unwrap}", snippet)
    np.testing.assert_allclose(snippet["answer"], reply.value, atol=1e-9)
    if "fit_intercept" in call.values:
        np.testing.assert_allclose(snippet["intercept"], reply.others["intercept"], atol=1e-9)
