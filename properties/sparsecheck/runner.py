"""Run independent tasks here, on this machine's cores or on a Dask cluster, with the same results."""

import itertools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, as_completed, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar, get_args

from sparsecheck.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

Effort = Literal["quick", "normal", "deep"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
CONNECT_SECONDS = 10
WORKER_SECONDS = 120  # for a cluster's first worker to join

# For child processes. One thread each keeps cores from being oversubscribed, and makes sums come out
# the same whatever the number of jobs.
SINGLE_THREADED = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)

# A Dask worker may have several threads, but flint's precision and the warning filters belong to the process.
_ONE_TASK_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Run:
    """How much to generate, from which seed, and where. `jobs=None` means every core."""

    seed: int = 0
    effort: Effort = "normal"
    jobs: int | None = 1
    scheduler: str | None = None
    progress: Callable[[int, int], None] | None = field(default=None, compare=False)
    announce: Callable[[str], None] | None = field(default=None, compare=False)  # is told of a first failure

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"seed must be 0 or more, not {self.seed}")
        if self.effort not in EFFORTS:
            raise InputError(f"effort must be one of {', '.join(EFFORTS)}, not {self.effort!r}")
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}")


class Runner:
    """Maps functions over tasks. Processes persist between maps, and end with the `with` block."""

    def __init__(self, run: Run, executor: Executor | None, processes: int = 1) -> None:
        self._run = run
        self._executor = executor
        self.processes = processes
        self.interrupted = False

    def map(self, function: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome | None]:
        """The outcomes in the order of `tasks`, which are started in that order.

        After Ctrl-C, `interrupted` is set and each unfinished task, of this map or a later one, is None.
        """
        outcomes: list[Outcome | None] = [None] * len(tasks)
        if self.interrupted:
            return outcomes
        try:
            for done, (index, outcome) in enumerate(self._finished(function, tasks), start=1):
                outcomes[index] = outcome
                if self._run.progress:
                    self._run.progress(done, len(tasks))
        except KeyboardInterrupt:
            self.interrupted = True
        return outcomes

    def stream(self, function: Callable[[Task], Outcome], tasks: Iterator[Task]) -> Iterator[Outcome]:
        """The outcomes as they come. A task is drawn only when a process is free for it."""
        if self._executor is None:
            yield from (_single_threaded(function, task) for task in tasks)
            return
        submit = partial(self._executor.submit, partial(_single_threaded, function))
        running = set(map(submit, itertools.islice(tasks, self.processes)))
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
            running.update(map(submit, itertools.islice(tasks, len(done))))

    def _finished(
        self, function: Callable[[Task], Outcome], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Outcome]]:
        if self._executor is None:
            for index, task in enumerate(tasks):
                yield index, _single_threaded(function, task)
            return
        places = {self._executor.submit(_single_threaded, function, t): i for i, t in enumerate(tasks)}
        for future in as_completed(places):
            yield places[future], future.result()


@contextmanager
def open_runner(run: Run) -> Iterator[Runner]:
    """A runner for `run`. With more than one job, functions and tasks travel by cloudpickle."""
    if run.scheduler is not None:
        with _cluster(run.scheduler) as (executor, processes):
            yield Runner(run, executor, processes)
        return
    if run.jobs == 1:
        yield Runner(run, None)
        return
    import loky

    processes = min(run.jobs or loky.cpu_count(), 4 * loky.cpu_count())
    pool = loky.ProcessPoolExecutor(processes, **_child_options())
    try:
        yield Runner(run, pool, processes)
    finally:
        pool.shutdown(kill_workers=True)


def interruptibly(function: Callable[[Task], Outcome], task: Task) -> Outcome:
    """Run a task in a child of this Dask worker. A time limit can interrupt only a process's main thread."""
    import multiprocessing

    import loky

    # Dask starts its workers as daemons, which may have no children. This child ends with its parent.
    worker = multiprocessing.current_process()
    was_daemon, worker.daemon = worker.daemon, False
    try:
        future = loky.get_reusable_executor(1, **_child_options()).submit(function, task)
    finally:
        worker.daemon = was_daemon
    outcome: Outcome = future.result()
    return outcome


def _child_options() -> dict[str, Any]:
    return {"initializer": _follow_parent, "initargs": (os.getpid(),), "env": SINGLE_THREADED}


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the Dask cluster at {address} has no workers") from error
        yield client.get_executor(pure=False), len(client.nthreads())


def _single_threaded(function: Callable[[Task], Outcome], task: Task) -> Outcome:
    from threadpoolctl import threadpool_limits

    limited = all(os.environ.get(name) == "1" for name in SINGLE_THREADED)
    with _ONE_TASK_AT_A_TIME, nullcontext() if limited else threadpool_limits(1):
        return function(task)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
