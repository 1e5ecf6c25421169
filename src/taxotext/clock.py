"""CPU clocks that leave compiling out."""

import threading
import time

from numba.core import event


class _CompileClock(event.Listener):
    """CPU seconds spent under Numba's lock, which covers both compiling and loading the cache."""

    def __init__(self) -> None:
        self.total = 0.0
        self.thread = threading.local()

    def on_start(self, started: event.Event) -> None:
        self.thread.__dict__.setdefault("starts", []).append(time.thread_time())

    def on_end(self, ended: event.Event) -> None:
        spent = time.thread_time() - self.thread.starts.pop()
        if not self.thread.starts:  # the lock is re-entrant
            self.thread.total = getattr(self.thread, "total", 0.0) + spent
            self.total += spent


_compiling = _CompileClock()
event.register("numba:compiler_lock", _compiling)


def process_seconds() -> float:
    """CPU seconds of all threads so far, without compile time."""
    return time.process_time() - _compiling.total


def thread_seconds() -> float:
    """CPU seconds of this thread so far, without compile time."""
    return time.thread_time() - getattr(_compiling.thread, "total", 0.0)
