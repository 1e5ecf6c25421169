"""Results go to standard output. Progress and summaries go to standard error."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _printable(text: str, encoding: str | None) -> str:
    """Users' text must not drive the terminal, nor fail on one that lacks its script."""
    encoding = encoding or "utf-8"
    return _CONTROL.sub("?", text).encode(encoding, "backslashreplace").decode(encoding)


def show(text: str) -> None:
    print(_printable(text, sys.stdout.encoding))


def say(text: str) -> None:
    print(_printable(text, sys.stderr.encoding), file=sys.stderr, flush=True)


class Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Yield a list that gets what the library logs below a warning, for a summary."""
    notes: list[str] = []

    class Collecting(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.levelno < logging.WARNING:
                notes.append(record.getMessage())

    log, handler = logging.getLogger("taxotext"), Collecting()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield notes
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"
