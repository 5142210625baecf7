import os
import socket

import pytest

from sparsecheck import InputError
from sparsecheck.runner import Run, open_runner


def test_processes_keep_the_order_and_use_one_thread_each():
    def task(number):
        import numpy  # noqa: F401
        from threadpoolctl import threadpool_info

        return number**2, os.getpid(), {pool["num_threads"] for pool in threadpool_info()}

    seen = []
    with open_runner(Run(jobs=2, progress=lambda *counts: seen.append(counts))) as runner:
        squares, pids, threads = zip(*runner.map(task, range(6)), strict=True)
    assert squares == (0, 1, 4, 9, 16, 25)
    assert threads == ({1},) * 6
    assert seen == [(done, 6) for done in range(1, 7)]
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_ctrl_c_keeps_what_was_finished():
    def task(number):
        if number == 2:
            raise KeyboardInterrupt
        return number

    with open_runner(Run()) as runner:
        assert runner.map(task, range(4)) == [0, 1, None, None]
        assert runner.interrupted
        assert runner.map(task, [0]) == [None]


@pytest.mark.parametrize("bad", [{"seed": -1}, {"effort": "huge"}, {"jobs": 0}])
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Run(**bad)


def test_a_scheduler_that_is_not_there_is_an_input_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("sparsecheck.runner.CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        run = Run(scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(InputError, match="cannot reach"), open_runner(run):
            pass
