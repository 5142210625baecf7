"""One seed gives one report, here and on a cluster that loses a worker."""

import os
import signal
import time
from dataclasses import replace

import pytest

from sparsecheck import audit
from sparsecheck.checking import Settings, run_check
from sparsecheck.reporting.json_report import json_report
from sparsecheck.runner import Run
from sparsecheck.subjects import Target, close_shared_subjects
from tests.audit.toys import toy

RUN = Run(seed=3, effort="quick")
SOLVER = """
import sparsefit

def solve(X, y, tau):
    return sparsefit.penalised_regression(X, y, tau * (1.01 if len(y) == 3 else 1)).coef
"""


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    (path := tmp_path_factory.mktemp("solver") / "solver.py").write_text(SOLVER)

    def check(run):
        report = run_check(
            Target(f"{path}:solve"), run, Settings(only=("small-integers", "ties", "gaussian"), calls=60)
        )
        close_shared_subjects()
        assert report.exit_code == 1
        return json_report(report, {})

    return check


def audited(run):
    return json_report(audit("soft-threshold", "sequence-model", run=run), {})


def test_a_cluster_that_loses_a_worker_changes_nothing(check):
    distributed = pytest.importorskip("distributed")
    expected = check(RUN), audited(RUN)

    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        doomed = [min(client.run(os.getpid).values())]

        def kill_one_midway(done, total):
            if doomed and 20 <= done < total:
                os.kill(doomed.pop(), signal.SIGKILL)

        run = replace(RUN, scheduler=cluster.scheduler_address, progress=kill_one_midway)
        assert (check(run), audited(run)) == expected
        assert not doomed

        sleeper = toy(lambda v: time.sleep(600), search=0)
        (stopped,) = audit(sleeper, timeout=0.2, run=replace(run, progress=None)).results
        assert stopped.status == "undecided" and "ran out of time" in stopped.message
