"""Running independent pieces of work on threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    """The cores that this process may use, which a cluster or a container may limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int = 0
) -> Iterator[Result]:
    """`map` on threads, in order. With `ahead`, at most that many items are in hand at once.

    Ctrl-C or an error drops the work that has not started, and waits for none. A list that
    needs no second thread is done in the calling one, where Ctrl-C must wait for a kernel's end.
    """
    if isinstance(items, list) and (threads == 1 or len(items) < 2):
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) == ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def from_both_ends(work: Callable[[Item], None], items: Iterable[Item], threads: int) -> None:
    """Do all of `items`, which come largest first. One thread starts from the small end.

    Small items are mostly Python. Done on one thread while the others are in long kernels, they
    do not queue for the interpreter lock.
    """
    waiting = deque(items)

    def drain(take: Callable[[], Item]) -> None:
        try:
            while True:
                try:
                    item = take()
                except IndexError:
                    return
                work(item)
        finally:
            waiting.clear()  # after an error, the other threads stop too

    try:
        takers = [waiting.pop, *[waiting.popleft] * (min(threads, len(waiting)) - 1)]
        deque(thread_map(drain, iter(takers), threads), maxlen=0)
    finally:
        waiting.clear()


def spans(count: int, threads: int, least: int, most: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into equal spans of `least` to `most` items, as many for each thread."""
    pieces = min(threads * -(-count // (threads * most)), count // least) or 1
    return list(pairwise(count * piece // pieces for piece in range(pieces + 1)))
