"""A way to run work that releases the GIL, such as compressing, while its next input is made."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from enum import Enum, auto
from queue import SimpleQueue
from threading import Semaphore
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class _End(Enum):
    FINISHED = auto()
    ABANDONED = auto()


def overlapped(consume: Callable[[Iterator[Item]], Result], items: Iterable[Item]) -> Result:
    """Run `consume(items)` in another thread, while this one makes the next item. If either fails, both stop.

    The items are made here, since their readers may be bound to this thread, and Ctrl-C arrives in it.
    """
    given: SimpleQueue[Item | _End] = SimpleQueue()
    wanted = Semaphore(1)

    def received() -> Iterator[Item]:
        while not isinstance(item := given.get(), _End):
            yield item
            wanted.release()
        if item is _End.ABANDONED:
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        try:
            result = pool.submit(consume, received())
            result.add_done_callback(lambda _: wanted.release())
            for item in items:
                wanted.acquire()
                if result.done():
                    break
                given.put(item)
            given.put(_End.FINISHED)
            return result.result()
        finally:
            given.put(_End.ABANDONED)
