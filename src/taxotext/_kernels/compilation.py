"""Compiling kernels, and a CPU clock that leaves compilation out."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from taxotext._kernels.cache import cache_key, locked
from taxotext._kernels.numba_internals import (
    load_without_compiler,
    no_reference_counts,
)

log = logging.getLogger("taxotext")


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Return `function` as a kernel: compiled on first use, cached on disk, free of the GIL."""
    source, config = Path(function.__code__.co_filename), vars(numba.config)
    # Numba watches only the kernel's own file, but it names the cache's files after the function.
    function.__qualname__ += "_" + cache_key(source, f"{config['BOUNDSCHECK']} {config['OPT']!r}")
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        compiled: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        log.debug("%s will be compiled again by the next process", function.__name__)
        return numba.njit(**options)(function)
    load_without_compiler(compiled)
    compile_now, lock = compiled.compile, Path(compiled.stats.cache_path, f"{source.stem}.lock")

    def compile_locked(signature: Any) -> Any:
        with locked(lock):  # of jobs that start together, one compiles and the others load
            return compile_now(signature)

    compiled.compile = compile_locked
    return compiled


def loop(function: Callable[..., Any]) -> Any:
    """A kernel that neither makes nor returns arrays, and so need not count references to them.

    Numba counts with atomic instructions, which can take longer than the loop that they are in.
    """
    return kernel(function, **no_reference_counts())


def inline(function: Callable[..., Any]) -> Any:
    """A small helper that is compiled into the kernels that call it."""
    return numba.njit(error_model="numpy", inline="always")(function)


class _Announcer(event.Listener):
    """Says once why the first run is slow."""

    said = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith("taxotext"):
            self.said = True
            log.warning("Compiling kernels for this machine. Later runs reuse them.")

    def on_end(self, ended: event.Event) -> None:
        pass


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
event.register("numba:compile", _Announcer())
event.register("numba:compiler_lock", _compiling)


def process_seconds() -> float:
    """CPU seconds of all threads so far, without compile time."""
    return time.process_time() - _compiling.total


def thread_seconds() -> float:
    """CPU seconds of this thread so far, without compile time."""
    return time.thread_time() - getattr(_compiling.thread, "total", 0.0)
