"""A baseline hides what it knows, on any seed, and nothing else."""

import itertools
import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

from sparsecheck import InputError
from sparsecheck.checking.baselines.pairing import is_increase
from tests.check.support import check_on, counterexamples, statuses
from tests.solvers.parts import best

FAMILIES = ("gaussian", "zero-columns", "small-integers")


def with_faults(*faults):
    def solve(X, y, tau):
        coef = best(X, y, tau)
        for fault in faults:
            coef = fault(X, coef)
        return coef

    return solve


def on_zero_columns(X, coef):
    return coef if X.any(axis=0).all() else coef / 2


def on_five_columns(X, coef):
    return coef / 3 if X.shape[1] == 5 else coef


def everywhere(X, coef):
    return 0.9 * coef


def raising(message, columns):
    def fault(X, coef):
        if X.shape[1] == columns:
            raise ValueError(f"{message} at {X.shape}")
        return coef

    return fault


def one_in(period):
    calls = itertools.count(1)
    return lambda X, coef: coef + (next(calls) % period == 0)


@pytest.fixture
def run(tmp_path):
    def run(*faults, **options):
        return check_on(with_faults(*faults), *FAMILIES, baseline=tmp_path, **{"effort": "quick", **options})

    return run


def test_red_then_green_then_red_then_fixed(run, tmp_path):
    assert check_on(with_faults(on_zero_columns), *FAMILIES, effort="quick").exit_code == 1
    assert run(on_zero_columns, update_baseline=True).ok
    green = run(on_zero_columns)
    assert green.ok
    assert statuses(green)["optimal/zero-columns"] == "known"
    red = run(on_zero_columns, on_five_columns)
    assert red.exit_code == 1
    assert {len(found.record["calls"][0]["arguments"]["X"][0]) for found in counterexamples(red)} == {5}
    fixed = run()
    assert fixed.ok
    assert "Fixed since the baseline: optimal/zero-columns" in fixed.notes[0]
    assert run(on_five_columns).exit_code == 1


@pytest.mark.parametrize(
    ("known", "new"),
    [
        (on_zero_columns, on_five_columns),
        (everywhere, on_five_columns),
        (on_five_columns, everywhere),
        (raising("singular", 3), raising("overflow", 4)),
        (raising("singular", 3), raising("singular", 4)),
        (one_in(40), on_zero_columns),
        (on_zero_columns, one_in(40)),
    ],
)
def test_other_seeds_stay_green_and_a_second_fault_turns_them_red(run, known, new, monkeypatch):
    monkeypatch.setattr("sparsecheck.checking.shrinking.SHRINK_CALLS", 200)
    run(known, update_baseline=True)
    assert run(known, seed=1).ok
    assert run(known, seed=2, effort="normal").ok
    assert run(known, new, seed=1).exit_code == 1


def test_reasons_and_other_files_survive_updates(run, tmp_path):
    file, other = tmp_path / "baseline.json", tmp_path / "notes.json"
    other.write_text("mine")
    run(on_zero_columns, update_baseline=True)
    file.write_text(file.read_text().replace('"reason": ""', '"reason": "ticket 12"'))
    before = file.read_text()
    assert "ticket 12" in str(run(on_zero_columns, update_baseline=True))
    assert file.read_text() == before
    run(on_zero_columns, on_five_columns, update_baseline=True)
    assert {entry["reason"] for entry in json.loads(file.read_text())["known"]} == {"ticket 12", ""}
    assert run(on_zero_columns, on_five_columns).ok
    run(update_baseline=True)
    assert json.loads(file.read_text())["known"] == []
    assert other.read_text() == "mine"


def test_an_interrupted_update_leaves_the_old_baseline(run, tmp_path):
    def interrupt(X, coef):
        raise KeyboardInterrupt

    run(on_zero_columns, update_baseline=True)
    before = (tmp_path / "baseline.json").read_bytes()
    assert run(interrupt, update_baseline=True).interrupted
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_lost_accuracy_and_more_give_ups_are_flagged(run):
    def gives_up(X, coef):
        if X.any(axis=0).all():
            return coef
        warnings.warn("did not converge", stacklevel=1)
        return np.zeros_like(coef)

    run(update_baseline=True)
    assert run(seed=4).ok
    for fault, words in ((lambda X, coef: coef * (1 - 5e-5), "lost accuracy"), (gives_up, "more give-ups")):
        report = run(fault)
        assert report.exit_code == 1
        assert words in str(report)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: '{"name": "something else"}',
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace('"seed": 0', '"seed": "0"'),
        lambda text: text.replace('"reached"', '"ended"'),
        lambda text: text.replace('"reason": ""', '"reason": null'),
    ],
)
@pytest.mark.parametrize("update", [False, True])
def test_a_damaged_baseline_is_refused_and_left_alone(run, tmp_path, damage, update):
    text = damage((Path(__file__).parent / "format1/baseline.json").read_text())
    (tmp_path / "baseline.json").write_text(text)
    with pytest.raises(InputError, match=r"baseline\.json"):
        run(update_baseline=update)
    assert (tmp_path / "baseline.json").read_text() == text


def test_a_missing_baseline_is_an_error(run):
    with pytest.raises(InputError, match="--update-baseline"):
        run()


def test_a_format_1_baseline_still_reads(run, tmp_path):
    shutil.copy(Path(__file__).parent / "format1/baseline.json", tmp_path)
    assert statuses(run(on_zero_columns))["optimal/zero-columns"] == "known"
    assert run(everywhere).exit_code == 1


@pytest.mark.parametrize(
    "counts", [(16, 100, 0, 100), (15, 100, 0, 100), (60, 90, 20, 80), (30, 1000, 0, 100)]
)
def test_increases_are_judged_by_fishers_test(counts):
    from scipy.stats import fisher_exact

    now, of_now, then, of_then = counts
    chance = fisher_exact([[now, of_now - now], [then, of_then - then]], alternative="greater").pvalue
    assert is_increase(*counts) == (chance < 1e-5)


def test_a_new_fault_is_not_shrunk_into_a_known_one(run):
    def past_ten_columns(X, coef):
        return -coef if X.shape[1] > 10 else coef

    run(everywhere, update_baseline=True)
    found = counterexamples(run(everywhere, past_ten_columns))
    assert min(len(each.record["calls"][0]["arguments"]["X"][0]) for each in found) > 10


def test_a_solver_that_never_answers_gets_no_baseline(run, tmp_path):
    assert run(lambda X, coef: 1 / 0, update_baseline=True).exit_code == 1
    assert list(tmp_path.iterdir()) == []
