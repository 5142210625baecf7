"""The verifier's own speed: cases judged, the certificate, two processes, start-up and compilation."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import sparsecheck
import sparsefit
from benchmarks.measure import Row, Section, milliseconds, seconds, timed
from benchmarks.problems import autoregressive, confirm, plain_gap, tau_max

_HEAVY = {"cvxpy", "numba", "matplotlib"}
_FIRST_SOLVE = "import sparsefit; sparsefit.lasso([[1.0]], [1.0], 0.5)"


def _wall_seconds(arguments: Sequence[str], **environment: str) -> float:
    """How long a new interpreter takes, in an empty directory."""
    with tempfile.TemporaryDirectory() as directory:
        began = time.perf_counter()
        command, variables = [sys.executable, *arguments], os.environ | environment
        subprocess.run(command, cwd=directory, env=variables, check=True, capture_output=True)
        return time.perf_counter() - began


def _baseline_rate(examples: int = 500) -> float:
    """Cases a CPU second of the obvious test: Hypothesis arrays, and cvxpy's objective to compare with."""
    import cvxpy
    from hypothesis import HealthCheck, given, settings
    from hypothesis import strategies as st
    from hypothesis.extra.numpy import array_shapes, arrays

    entries, verdicts = st.floats(-10, 10), []

    @settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data(), array_shapes(min_dims=2, max_dims=2, max_side=20), st.floats(0.01, 1))
    def compare(data: st.DataObject, shape: tuple[int, ...], tau: float) -> None:
        X: Any = data.draw(arrays(float, shape, elements=entries))
        y: Any = data.draw(arrays(float, shape[0], elements=entries))
        theta = cvxpy.Variable(shape[1])
        objective = cvxpy.sum_squares(y - X @ theta) / len(y) + 2 * tau * cvxpy.norm1(theta)
        least = cvxpy.Problem(cvxpy.Minimize(objective)).solve()
        coef = sparsefit.lasso(X, y, tau).coef
        verdicts.append(np.mean((y - X @ coef) ** 2) + 2 * tau * np.abs(coef).sum() <= least + 1e-6)

    sparsefit.lasso([[1.0]], [1.0], 0.5)
    elapsed = timed(compare)[0]
    return len(verdicts) / elapsed


def throughput() -> Section:
    """`check` on the reference solver in its worker process, whose start-up is counted too."""
    theirs, check = _baseline_rate(), sparsecheck.check_solver
    began = sum(os.times()[:4])
    report = check("reference", without=["large"], jobs=1)
    ours = report.cases / (sum(os.times()[:4]) - began)
    measured = f"{ours / theirs:.1f}x ({ours:,.0f} and {theirs:,.0f} cases)"
    job = "Cases judged per CPU second by `check`, worker included"
    return Section([Row(job, "Hypothesis arrays with a cvxpy oracle", "5x", measured, ours >= 5 * theirs)])


def certificate() -> Section:
    """The proof that a fit is optimal, against the same gap with no error bound."""
    X, y = autoregressive(2000, 2000, 0.5, 50, "C")
    tau = 0.05 * tau_max(X, y)
    coef = sparsefit.lasso(X, y, tau).coef
    proved = seconds(partial(confirm, "sparsefit", X, y, tau, coef))
    plain = seconds(partial(plain_gap, X, y, tau, coef))
    measured = f"{proved / plain:.1f}x its cost ({milliseconds(proved)} and {milliseconds(plain)} ms)"
    job, against = "Certificate of an optimal fit at 2,000 x 2,000", "the plain floating-point duality gap"
    return Section([Row(job, against, "at most 10x its cost", measured, proved <= 10 * plain)])


def parallel() -> Section:
    """A deep check, by the clock on the wall."""
    _wall_seconds(["-c", _FIRST_SOLVE])
    command = ["-m", "sparsecheck", "check", "reference", "--effort", "deep", "--jobs"]
    one, two = _wall_seconds([*command, "1"]), _wall_seconds([*command, "2"])
    measured = f"{one / two:.2f}x ({two:.0f} and {one:.0f} s)"
    return Section([Row("`--jobs 2` on a deep run", "`--jobs 1`", "1.7x", measured, one >= 1.7 * two)])


def startup() -> Section:
    """The help text, and an import from a test."""
    elapsed = min(_wall_seconds(["-m", "sparsecheck", "--help"]) for _ in range(5))
    with tempfile.TemporaryDirectory() as directory:
        test, record = Path(directory, "test_import.py"), Path(directory, "record")
        test.write_text(
            "import pathlib, sys, time\n"
            "def test_import():\n"
            "    began = time.perf_counter()\n"
            "    import sparsecheck\n"
            "    words = [str(time.perf_counter() - began), *sys.modules]\n"
            "    pathlib.Path(__file__).with_name('record').write_text(' '.join(words))\n"
        )
        _wall_seconds(["-m", "pytest", str(test)])
        importing, *modules = record.read_text().split()
    heavy = sorted(_HEAVY.intersection(modules))
    measured = f"{elapsed:.2f} s; {float(importing):.3f} s; loads {', '.join(heavy) or 'none of them'}"
    job, target = "`sparsecheck --help`; import under pytest", "under 0.3 s; no cvxpy, numba or matplotlib"
    return Section([Row(job, "", target, measured, max(elapsed, float(importing)) < 0.3 and not heavy)])


def compilation() -> Section:
    """A first solve with an empty cache, and one in the next process."""
    with tempfile.TemporaryDirectory() as cache:
        first, later = (_wall_seconds(["-c", _FIRST_SOLVE], NUMBA_CACHE_DIR=cache) for _ in range(2))
    measured = f"{first - later:.1f} s; later, {later:.1f} s from launch to the first answer"
    return Section(
        [Row("Compiling, once for an installation", "", "under 10 s", measured, first - later < 10)]
    )
