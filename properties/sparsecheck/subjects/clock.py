"""How long one call may take. Time spent compiling, or waiting for a free core, is not counted."""

import time
from collections.abc import Hashable, Mapping
from typing import Any

from sparsecheck.core.calls import Reply

DEFAULT_SECONDS = 20.0
# Without a limit from the user, a slow subject gets this many times its slowest call so far.
SLOWEST_FACTOR = 5
FIRST_CALL_SECONDS = 24.0
COMPILING_SECONDS = 600.0  # in one call
LOADING_SECONDS = 60.0


class Clock:
    """Times one process or thread.

    Compilers specialise on types and layouts, so the first call of each such form gets longer. Once a
    call has hung, that is cut to what first calls were seen to need, or each further hang would wait for
    it again. While numba says that it is compiling, the clock does not run at all.
    """

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._slowest = 0.0
        self._slowest_first = 0.0
        self._has_hung = self._is_usual_limit = False
        self._met: set[Hashable] = set()
        self._compiled: set[Hashable] = set()
        self._form: Hashable = None
        self._process = "thread-self"
        self.allowed = self._began = self._deadline = self._waited = 0.0

    def start_loading(self, process: int) -> None:
        """Time a new process, which has to compile again."""
        self._process = str(process)
        self._compiled.clear()
        self._begin(LOADING_SECONDS + (self._timeout or 0.0))

    def start(self, arguments: Mapping[str, Any], timeout: float | None) -> None:
        self._form = tuple((name, _form(value)) for name, value in arguments.items())
        self._is_usual_limit = timeout is None
        allowed = timeout or self._timeout or max(DEFAULT_SECONDS, SLOWEST_FACTOR * self._slowest)
        if self._form not in self._compiled:
            allowed += 3 * self._slowest_first
            if self._form not in self._met and not self._has_hung:
                allowed = max(allowed, FIRST_CALL_SECONDS)
        self._begin(allowed)

    def compiling(self, now: bool) -> None:
        last = self._began + self.allowed + COMPILING_SECONDS
        self._deadline = last if now else min(last, time.monotonic() + self.allowed)

    def is_overdue(self) -> bool:
        now = time.monotonic()
        return now > self._deadline and now - self._newly_waited() > self._deadline

    def finished(self, reply: Reply) -> float:
        """The seconds that the call would have taken on an idle machine."""
        seconds = reply.seconds
        if seconds > 0.01:  # a shorter call cannot have waited for long
            seconds = max(seconds - self._newly_waited(), 0.0)
        if self._form in self._compiled:
            self._slowest = max(self._slowest, seconds)
        else:
            self._slowest_first = max(self._slowest_first, seconds)
            self._compiled.add(self._form)
            self._met.add(self._form)
        return seconds

    def expired(self) -> Reply:
        self._has_hung |= self._is_usual_limit
        error = "gave no answer within the time limit (--timeout)"
        return Reply(fault="timeout", error=error, seconds=self.allowed)

    def _begin(self, allowed: float) -> None:
        self.allowed, self._began, self._waited = allowed, time.monotonic(), self._total_wait()
        self._deadline = self._began + allowed

    def _newly_waited(self) -> float:
        return max(self._total_wait() - self._waited, 0.0)

    def _total_wait(self) -> float:
        """How long the process has been ready to run with no core free. Only Linux says."""
        try:
            with open(f"/proc/{self._process}/schedstat", "rb", buffering=0) as file:
                return int(file.read(100).split()[1]) / 1e9
        except (OSError, IndexError):
            return 0.0


def _form(value: Any) -> object:
    if hasattr(value, "tocoo"):
        return type(value), value.dtype, getattr(value, "indices", value).dtype
    if getattr(value, "ndim", 0):
        return value.dtype, value.flags.c_contiguous, value.flags.f_contiguous, value.flags.writeable
    return value if isinstance(value, bool) else type(value)
