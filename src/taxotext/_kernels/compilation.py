"""Compiling kernels."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from taxotext._kernels.cache import cache_key, locked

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
    _load_without_compiler(compiled)
    compile_now, lock = compiled.compile, Path(compiled.stats.cache_path, f"{source.stem}.lock")

    def compile_locked(signature: Any) -> Any:
        with locked(lock):  # of jobs that start together, one compiles and the others load
            return compile_now(signature)

    compiled.compile = compile_locked
    return compiled


def _load_without_compiler(compiled: Any) -> None:
    """Load cached code without first importing all of Numba's compiler, which takes a quarter of
    a short command's time. The names are private: without them, the public way is taken.
    """
    with suppress(AttributeError):
        cache = compiled._cache
        public_load = cache.load_overload

        def load(signature: Any, context: Any) -> Any:
            try:
                from numba.core.runtime import rtsys

                rtsys.initialize(context)  # the allocator, which is all that our kernels link to
                return cache._load_overload(signature, context)
            except ImportError, AttributeError, TypeError:
                return public_load(signature, context)

        cache.load_overload = load


def loop(function: Callable[..., Any]) -> Any:
    """A kernel that neither makes nor returns arrays, and so need not count references to them.

    Numba counts with atomic instructions, which can take longer than the loop that they are in.
    """
    return kernel(function, _nrt=False)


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


event.register("numba:compile", _Announcer())
