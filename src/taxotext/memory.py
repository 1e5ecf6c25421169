"""Giving freed memory back to the system."""

import ctypes

WORTH_RELEASING = 1 << 27  # bytes. Less is soon needed again, and would cost more to get back


def release_memory() -> None:
    """glibc keeps what each thread frees for that thread. After a large step, that is gigabytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
