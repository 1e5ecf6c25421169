"""The shortcuts that use Numba's private names. Each falls back on its public behaviour."""

from contextlib import suppress
from typing import Any


def load_without_compiler(dispatcher: Any) -> None:
    """Make `dispatcher` load cached code without first importing all of Numba's compiler."""
    with suppress(AttributeError):
        cache = dispatcher._cache
        public_load = cache.load_overload

        def load(signature: Any, context: Any) -> Any:
            try:
                from numba.core.runtime import rtsys

                rtsys.initialize(context)  # the allocator, which is all that our kernels link to
                return cache._load_overload(signature, context)
            except ImportError, AttributeError, TypeError:
                return public_load(signature, context)

        cache.load_overload = load


def no_reference_counts() -> dict[str, bool]:
    """Return the `njit` option that turns reference counting off, or none if Numba lacks it."""
    with suppress(ImportError):
        from numba.core.cpu import CPUTargetOptions

        if hasattr(CPUTargetOptions, "_nrt"):
            return {"_nrt": False}
    return {}
