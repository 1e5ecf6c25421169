"""The process's memory: measuring it, and giving back what has been freed."""

import ctypes
import re
import resource
from pathlib import Path

WORTH_RELEASING = 1 << 27  # bytes. Less is soon needed again, and would cost more to get back


def release_memory() -> None:
    """glibc keeps what each thread frees for that thread. After a large step, that is gigabytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def peak_bytes() -> int:
    """Return the most memory that this process has had."""
    # On Linux, getrusage starts from the peak of the parent process.
    if (status := Path("/proc/self/status")).exists():
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
