"""Saved counterexamples replay, and their snippets fail by themselves."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sparsecheck import InputError
from sparsecheck.cli.check import check
from sparsecheck.cli.replay import replay as replay_command
from sparsecheck.problems.regression.presets import reference
from sparsecheck.replaying import replay
from sparsecheck.subjects import Target
from tests.check.support import check_on, counterexamples
from tests.solvers import CORRECT, PLANTED

FORMAT_1 = Path(__file__).parent / "format1"
RIGHT = Target(function=CORRECT["always_returns_a_pair"])

# Each fault, with the families to look in.
SHOWN = {
    "penalty_off_by_a_thousandth": ("gaussian",),
    "zero_column_divides_by_zero": ("zero-columns",),
    "one_column_is_squeezed": ("one-column",),
    "needs_a_writable_response": ("read-only",),
    "row_padding_is_ignored": ("strided",),
    "coefficients_take_the_dtype_of_x": ("integer",),
    "response_becomes_the_residual_when_wide": ("sparse-signal", "wide"),
    "returns_its_own_buffer": ("same-shape",),
    "design_is_cached_by_identity": ("edited-in-place",),
    "memo_forgets_tau": ("same-data",),
    "centring_ignores_the_weights": ("weights", "intercept"),
    "repeated_entries_overwrite_each_other": ("sparse", "sparse-noncanonical"),
    "every_other_tau_is_interpolated": ("gaussian",),
    "reported_gap_is_too_small": ("cancellation", "slow-convergence"),
    "fixed_coefficients_are_left_out_of_the_residual": ("upper", "combined-options"),
    "standardises_without_the_weights": ("standardize",),
    "equal_columns_within_a_group_are_dropped": ("duplicate-columns",),
    "logistic_balances_rare_classes": ("rare-class",),
    "poisson_keeps_a_pseudocount": ("rare-counts",),
    "multi_task_transposes_a_square_response": ("tasks",),
    "column_index_is_one_byte": ("column-edges", "wide", "large"),
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_file_and_the_snippet_both_show_the_fault(name, tmp_path, monkeypatch):
    monkeypatch.setattr("sparsecheck.checking.shrinking.SHRINK_CALLS", 200)
    solve, kind, features = PLANTED[name]
    found = counterexamples(check_on(solve, *SHOWN[name], kind=kind, with_=features, effort="quick"))[0]
    file = tmp_path / found.filename
    file.write_text(found.content)
    assert replay(Target(function=solve), [file]).exit_code == 1
    assert "sparsecheck" not in found.snippet

    monkeypatch.setattr(sys, "argv", ["snippet.py", str(file)])
    monkeypatch.setattr(sys, "path", sys.path[:])
    with pytest.raises(ValueError if "writable" in name else AssertionError):
        exec(found.snippet, {})
    if kind != "path":
        assert replay(Target(function=getattr(reference, kind.replace("-", "_"), reference.solve)), [file]).ok


def test_a_snippet_passes_once_the_fault_is_fixed():
    (found,) = counterexamples(
        check_on(PLANTED["penalty_off_by_a_thousandth"][0], "gaussian", effort="quick")
    )
    source = "from tests.solvers.parts import best as solve\nX = np.array("
    program = {}
    exec(found.snippet.replace("X = np.array(", source), program)
    assert program["returned"] == pytest.approx(program["better"])


def test_the_printed_command_replays_a_sequence_in_a_new_process(tmp_path, monkeypatch):
    monkeypatch.setattr("sparsecheck.checking.shrinking.SHRINK_CALLS", 4)
    target = "tests.solvers.state:design_is_cached_by_identity"
    arguments = [
        target,
        "--only",
        "edited-in-place",
        "--calls",
        "12",
        "--jobs",
        "1",
        "--out",
        str(tmp_path),
    ]
    result = CliRunner().invoke(check, arguments)
    assert result.exit_code == 1
    assert result.output.startswith("seed 0")
    command = next(line for line in result.output.splitlines() if line.startswith("Replay: ")).split()[1:]
    replayed = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    assert (replayed.returncode, replayed.stderr) == (1, "")
    assert "call 2" in replayed.stdout


def test_format_1_files_still_replay():
    files = [FORMAT_1 / "tie.json", FORMAT_1 / "sequence.json"]
    assert replay(RIGHT, files).ok
    assert replay(Target(function=PLANTED["second_of_a_tie_never_enters"][0]), files[:1]).exit_code == 1
    assert replay(Target(function=PLANTED["memo_forgets_tau"][0]), files[1:]).exit_code == 1


def test_tol_overrides_the_files_own():
    slightly_off = Target(function=PLANTED["penalty_off_by_a_thousandth"][0])
    assert [replay(slightly_off, [FORMAT_1 / "tie.json"], tol=tol).exit_code for tol in (None, 1e-4)] == [
        1,
        0,
    ]


def _argument(**values):
    return lambda record: record["calls"][0]["arguments"].update(values)


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.update(format=2),
        lambda record: record.update(sparsecheck="vectors"),
        lambda record: record.update(kind="ridge"),
        lambda record: record.update(calls=[]),
        lambda record: record.update(repeat=10**9),
        lambda record: record.update(tol="tight"),
        lambda record: record.pop("about"),
        lambda record: record["calls"][0].update(forms={"X": ["os.system"]}),
        lambda record: record["calls"][0].update(forms={"tau": ["float32"]}),
        lambda record: record["calls"][0]["arguments"].pop("y"),
        _argument(X=[[1, 2], [3]]),
        _argument(y=[1, 2, 3, 4, 5]),
        _argument(y=["1", "2"]),
        _argument(y=[float("nan"), 1]),
        _argument(tau=0),
        _argument(tau=[1]),
        _argument(sample_weight=[0, 0]),
        _argument(code="print()"),
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    record = json.loads((FORMAT_1 / "tie.json").read_text())
    damage(record)
    (file := tmp_path / "damaged.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"damaged\.json"):
        replay(RIGHT, [file])


def test_a_file_is_required():
    assert CliRunner().invoke(replay_command, ["sklearn"]).exit_code == 2
