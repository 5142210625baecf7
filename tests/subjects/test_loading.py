"""Targets resolve as a user expects, and one that does not says why."""

import os
import subprocess
import sys

import numpy as np
import pytest

from sparsecheck import InputError
from tests.subjects.support import opened

CALL = {"X": np.eye(2), "y": np.array([3.0, 4.0]), "tau": 0.5}
USES = "from {} import factor\ndef solve(X, y, tau):\n    return factor * y\n"
FILES = {
    # Our worker has modules of these names.
    "arrays.py": "factor = 2",
    "worker.py": USES.format("arrays"),
    "a folder/loading.py": "factor = 2",
    "a folder/my-solver.py": USES.format("loading"),
    "a folder/pickle.py": USES.format("loading"),
    "package/__init__.py": "",
    "package/constants.py": "factor = 2",
    "package/relative.py": USES.format(".constants"),
    "broken.py": "import numpy\n1 / 0",
    "exits.py": "raise SystemExit(0)",
    "dies.py": "import os\nos.write(2, b'bad library')\nos._exit(3)",
    "shapes.py": "number = 3\ndef estimate(X): ...",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "spec",
    ["worker:solve", "a folder/my-solver.py:solve", "a folder/pickle.py:solve", "package/relative.py:solve"],
)
def test_a_target_loads_and_its_source_does_too(spec):
    with opened(spec) as subject:
        assert subject.call(CALL).value.tolist() == [6, 8]
        program = subject.about.source + "print(solve(0, 21, 0))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "42\n"


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ({"spec": "sklaern"}, "Did you mean sklearn"),
        ({"spec": "worker.py"}, "file.py:function"),
        ({"spec": "nowhere.py:solve"}, "no file nowhere.py"),
        ({"spec": "nowhere:solve"}, "No module named 'nowhere'"),
        ({"spec": "worker:other"}, "has no 'other'"),
        ({"spec": "broken.py:solve"}, r"ZeroDivisionError.*broken.py, line 2"),
        ({"spec": "exits:solve"}, "SystemExit"),
        ({"spec": "dies:solve"}, "status 3\nbad library"),
        ({"spec": "shapes:number"}, "not a function"),
        ({"spec": "shapes:estimate"}, "--kind"),
        ({"spec": "numpy-cov", "kind": "lasso"}, "only covariance"),
        ({"spec": "worker:solve", "python": "./no-python"}, "cannot run ./no-python"),
        ({"spec": "worker:solve", "command": "true"}, "not both"),
        ({"spec": "worker:solve", "timeout": 0}, "positive"),
        ({"command": "true", "python": "python"}, "--python needs"),
        ({"function": 3}, "not a function"),
    ],
)
def test_a_target_that_does_not_load_names_the_cause(target, cause):
    with pytest.raises(InputError, match=cause), opened(**target):
        pass


def test_a_missing_library_gets_an_install_hint(tmp_path, monkeypatch):
    (tmp_path / "spams.py").write_text("raise ModuleNotFoundError(\"No module named 'spams'\")")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match=r"^[^\n]*pip install spams-bin$"), opened("spams"):
        pass


def test_an_interpreter_may_print_as_it_starts(tmp_path):
    wrapper = tmp_path / "chatty"
    wrapper.write_text(f'#!/bin/sh\necho activating\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    with opened("worker:solve", python="./chatty") as subject:
        assert subject.call(CALL).value.tolist() == [6, 8]


@pytest.mark.skipif("SPARSECHECK_OLD_PYTHON" not in os.environ, reason="names a Python 3.7 with only NumPy")
def test_an_old_python_needs_only_numpy(tmp_path):
    (tmp_path / "layout.py").write_text(
        "def solve(X, y, tau):\n    return [*X.strides, X.flags.writeable, *X[0]]"
    )
    X = np.arange(6, dtype=np.float32).reshape(2, 3)[::-1, ::2]
    X.flags.writeable = False
    with opened("layout:solve", python=os.environ["SPARSECHECK_OLD_PYTHON"]) as subject:
        assert subject.about.versions["python"].startswith(("3.7.", "3.8."))
        assert subject.call({**CALL, "X": X}).value.tolist() == [-12, 8, 0, 3, 5]
