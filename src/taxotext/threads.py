"""Running independent pieces of work on threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise


def available_cores() -> int:
    """The cores that this process may use, which a cluster or a container may limit."""
    from joblib import cpu_count

    return int(cpu_count())


def thread_map[Item, Result](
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


def share_out[Item](
    work: Callable[[Item], None], heavy: Iterable[Item], light: Iterable[Item], threads: int
) -> None:
    """Do all the items. The `heavy` come largest first, and one thread starts from the other end.

    Light items are mostly Python, and would only queue for the interpreter lock on several
    threads. So that one thread does them all, while the others are in long kernels.
    """
    shared, own = deque(heavy), deque(light)

    def drain(first: bool) -> None:
        try:
            while True:
                try:
                    item = (own or shared).pop() if first else shared.popleft()
                except IndexError:
                    return
                work(item)
        except BaseException:
            stop()
            raise

    def stop() -> None:
        shared.clear()
        own.clear()

    try:
        takers = (number == 0 for number in range(min(threads, len(shared) + 1)))
        deque(thread_map(drain, takers, threads), maxlen=0)
    finally:
        stop()


def spans(count: int, threads: int, least: int, most: int) -> list[tuple[int, int]]:
    """Return (first, last) pairs that cut `range(count)` evenly, `least` to `most` items each.

    Where `least` allows, their number is a multiple of `threads`.
    """
    pieces = min(threads * -(-count // (threads * most)), count // least) or 1
    return list(pairwise(count * piece // pieces for piece in range(pieces + 1)))
