"""Reading a pipe that stays open, so that what has come can be answered before the rest."""

import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, UnsupportedOperation
from queue import Queue
from select import select

# The format is detected from the first block, so a file's first lines get time to arrive.
FIRST_BLOCK_SECONDS = 0.25


def can_pause(file: BufferedReader) -> bool:
    """Return whether `file` is a pipe, a socket or a terminal that `select` can watch."""
    try:
        return os.name == "posix" and not stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    except UnsupportedOperation:
        return False


class Pipe:
    """Cuts both bytes and rows wherever the writer pauses."""

    def __init__(self) -> None:
        self.in_use = False
        self.first_lines: int | None = None  # how many came before the first pause, if short
        self._before_waiting: Callable[[], None] = lambda: None

    def blocks(self, file: BufferedReader, size: int) -> Iterator[bytes]:
        """Yield about `size` bytes at a time, or the whole lines that have come before a pause."""
        self.in_use, held, first = True, bytearray(), True
        data = file.read1(size)  # this empties the file's buffer, which `select` cannot see
        deadline = time.monotonic() + FIRST_BLOCK_SECONDS
        while data:
            held += data
            end = 0
            if len(held) >= size:
                end = held.rfind(b"\n") + 1 or _last_character(held)
            elif not select([file], [], [], max(0, deadline - time.monotonic()))[0]:
                end = held.rfind(b"\n") + 1
                if first and not held[:end].strip():
                    end = 0  # blank lines show no format
                elif first:
                    self.first_lines = held.count(b"\n")
            if end:
                yield bytes(held[:end])
                del held[:end]
                first, deadline = False, 0
            if not select([file], [], [], 0)[0]:
                self._before_waiting()
                select([file], [], [])  # not in `read1`, whose lock would hold up the exit
            data = file.read1(size)
        if held:
            yield bytes(held)

    def batches[Item](
        self, items: Iterable[Item], is_full: Callable[[list[Item]], bool]
    ) -> Iterator[list[Item]]:
        """Yield lists of `items`, which are parsed from `blocks`. A pause also ends a list.

        The parser runs in a thread, since it may be in the middle of a row when the pipe pauses.
        """
        ready: Queue[list[Item] | BaseException | None] = Queue(1)
        batch: list[Item] = []

        def hand_over() -> None:
            if batch:
                ready.put(batch.copy())
                batch.clear()

        def parse() -> None:
            try:
                for item in items:
                    batch.append(item)
                    if is_full(batch):
                        hand_over()
                hand_over()
                ready.put(None)
            except BaseException as error:
                ready.put(error)

        self._before_waiting = hand_over
        threading.Thread(target=parse, daemon=True).start()
        while (found := ready.get()) is not None:
            if isinstance(found, BaseException):
                raise found
            yield found


def _last_character(data: bytearray) -> int:
    """Return where the last UTF-8 character starts, since it may be incomplete."""
    last = range(len(data) - 1, max(len(data) - 5, -1), -1)
    return next((at for at in last if not 0x80 <= data[at] <= 0xBF), len(data))
