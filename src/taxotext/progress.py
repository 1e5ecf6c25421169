"""Showing how far a long job has come, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(
    doing: str, total: float | None = None, shown: bool = True, lines: bool = False
) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done.

    It draws a bar on a terminal. Elsewhere it is silent or, with `lines`, writes one now and then.
    """
    if not (shown and sys.stderr.isatty()):
        yield _in_lines(doing, total) if shown and lines and total else lambda amount: None
        return
    from rich import progress as bars
    from rich.console import Console

    amount = bars.TaskProgressColumn() if total else "{task.completed:,.0f} documents"
    left = ("and", bars.TimeRemainingColumn(), "left") if total else ()
    columns = doing, bars.BarColumn(), amount, bars.TimeElapsedColumn(), *left
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda amount: bar.advance(task, amount)


def _in_lines(doing: str, total: float) -> Callable[[float], None]:
    began = written = time.monotonic()
    share = 0.0

    def advance(amount: float) -> None:
        nonlocal share, written
        share, now = share + amount / total, time.monotonic()
        if 0 < share < 1 and now - written >= _SECONDS_BETWEEN_LINES:
            written, left = now, round((now - began) * (1 - share) / share)
            line = f"{doing}: {share:.0%} done, and about {left // 60}:{left % 60:02} left."
            print(line, file=sys.stderr, flush=True)

    return advance
