"""The peers that need a process of their own, and time themselves inside it: adelie and glmnet.

Arrays pass through files of raw numbers in the worker's directory. A request is one line:
`load N D SPARSE FORTRAN`, or `run VARIANT TOLERANCE REPEATS`. The reply is one number, the seconds.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers import MAX_GRAM_COLUMNS, TOLERANCES, Peer
from benchmarks.problems import tau_max
from sparsespec.problem import Floats

_HERE = Path(__file__).parent
_LEAD_IN_RATIO = 0.7


class _Worker:
    def __init__(self, process: "subprocess.Popen[str]", directory: Path) -> None:
        self.process, self.directory = process, directory
        self.loaded: Any = None

    def ask(self, *words: object) -> str:
        """The reply, or nothing if the worker has ended. Without words, the greeting."""
        assert self.process.stdin and self.process.stdout
        if words:
            print(*words, file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def run(
        self, X: Any, y: Floats, taus: Floats, tol: float, repeats: int, *, variant: str, lead_in: bool
    ) -> tuple[float, Floats]:
        if X is not self.loaded:
            self._load(X, y)
        # Both are built for paths, and often reach one small penalty sooner along a short one.
        earlier = tau_max(X, y) * _LEAD_IN_RATIO ** np.arange(1, 40)
        path = np.concatenate([earlier[earlier > taus[0]], taus]) if lead_in else taus
        path.tofile(self.directory / "taus")
        if not (reply := self.ask("run", variant, tol, repeats)):
            raise RuntimeError(f"the worker {self.process.args!r} ended")
        return float(reply), np.fromfile(self.directory / "coefs").reshape(len(path), -1)[-len(taus) :]

    def _load(self, X: Any, y: Floats) -> None:
        sparse = not isinstance(X, np.ndarray)
        (X.data if sparse else X.T).tofile(self.directory / "X")
        y.tofile(self.directory / "y")
        if sparse:
            X.indices.astype(np.int32).tofile(self.directory / "indices")
            X.indptr.astype(np.int32).tofile(self.directory / "indptr")
        self.ask("load", *X.shape, int(sparse), int(sparse or X.flags.f_contiguous))
        self.loaded = X


def _start(stack: ExitStack, program: str, script: str) -> _Worker | None:
    if (found := shutil.which(program)) is None:
        return None
    directory = stack.enter_context(tempfile.TemporaryDirectory())
    command, pipe = [str(Path(found).absolute()), str(_HERE / "workers" / script)], subprocess.PIPE
    process = subprocess.Popen(
        command, cwd=directory, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    )
    worker = _Worker(stack.enter_context(process), Path(directory))
    return worker if worker.ask() else None


def _suits(X: Any, taus: Floats, *, variant: str, lead_in: bool) -> bool:
    return not (lead_in and len(taus) > 1) and (variant == "naive" or X.shape[1] <= MAX_GRAM_COLUMNS)


@contextmanager
def external_peers(adelie_python: str) -> Iterator[tuple[list[Peer], list[str]]]:
    """The peers that start, and the names of those that do not."""
    squared = [tol**2 for tol in TOLERANCES]  # Both compare squared updates with their tolerance.
    peers, missing = [], []
    with ExitStack() as stack:
        for name, program, script, variants in (
            ("adelie", adelie_python, "time_adelie.py", ["naive"]),
            ("glmnet", "Rscript", "time_glmnet.R", ["naive", "covariance"]),
        ):
            if (worker := _start(stack, program, script)) is None:
                missing.append(name)
                continue
            for variant in variants:
                for lead_in in (False, True):
                    label = name + ", covariance" * (variant != "naive") + ", short path" * lead_in
                    run = partial(worker.run, variant=variant, lead_in=lead_in)
                    peers.append(Peer(label, run, squared, partial(_suits, variant=variant, lead_in=lead_in)))
        yield peers, missing
