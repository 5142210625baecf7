"""Notice when numba compiles, so that the time is not held against the subject."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any


class Compilations:
    """During a `with` block, calls `notify(True)` and `notify(False)` around each compilation."""

    def __init__(self, notify: Callable[[bool], None]) -> None:
        self.seconds = 0.0
        self._notify = notify
        self._depth = 0
        self._began = 0.0
        self._events: Any = None
        self._listener: Any = None

    def __enter__(self) -> None:
        self.seconds, self._depth = 0.0, 0
        if self._events is None and "numba.core.event" in sys.modules:
            self._events = sys.modules["numba.core.event"]
            methods = {"on_start": self._start, "on_end": self._end}
            self._listener = type("Listener", (self._events.Listener,), methods)()
        if self._events is not None:
            self._events.register("numba:compile", self._listener)

    def __exit__(self, *_: object) -> None:
        if self._events is not None:
            self._events.unregister("numba:compile", self._listener)

    def _start(self, _event: object) -> None:
        self._depth += 1
        if self._depth == 1:
            self._began = time.perf_counter()
            self._notify(True)

    def _end(self, _event: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._began
            self._notify(False)
