"""For the processes that are ours from start to end: a command, or a job of the workflow."""

import atexit
import gc
import os
import signal
import sys

STOPPED = (130, 129, 143)  # the exit status after Ctrl-C, SIGHUP and SIGTERM


def offline() -> bool:
    """Return whether the environment turns downloads off."""
    return os.environ.get("TAXOTEXT_OFFLINE", "").lower() not in ("", "0", "false", "no")


def unwind_when_stopped() -> None:
    """Make SIGTERM and SIGHUP raise `SystemExit`, so that scratch files are removed."""
    for name in {"SIGTERM", "SIGHUP"} & set(signal.Signals.__members__):
        if signal.getsignal(signal.Signals[name]) == signal.SIG_DFL:  # nohup ignores SIGHUP
            signal.signal(signal.Signals[name], lambda number, frame: sys.exit(128 + number))


def collect_less_garbage() -> None:
    """Importing makes many objects that stay. Searching them for cycles, again and again
    and once more at exit, takes a quarter of a short run.
    """
    gc.set_threshold(200_000)
    # PyTorch's libraries would list every object that is left as a leak.
    atexit.register(lambda: None if "torch" in sys.modules else gc.freeze())
