"""Ctrl-C and SIGTERM as a request to stop, which each thread of a run heeds where it is safe to."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import TypeVar

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GLANCE_SECONDS = 0.05

T = TypeVar("T")


class StoppedError(Exception):
    """The exception that ends a thread's work when the person has asked the run to stop."""


@contextmanager
def handling_signals(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    previous = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or previous[number] != signal.SIG_IGN:  # under `nohup` it stays ignored
            signal.signal(number, handler)
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


class Stop:
    """A flag that asks a run to stop, with waits that raise `StoppedError` once it is set."""

    def __init__(self) -> None:
        self.requested = False  # no Event: a signal handler must not wait for a lock

    def on_signals(self) -> AbstractContextManager[None]:
        return handling_signals(lambda *_: setattr(self, "requested", True))

    def check(self) -> None:
        if self.requested:
            raise StoppedError

    def sleep(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.check()
            time.sleep(min(left, _GLANCE_SECONDS))

    def wait_for(self, call: Callable[[], T]) -> T:
        """The result of a blocking `call`, run in another thread. A stop leaves it behind, which must do no harm."""
        future: Future[T] = Future()

        def work() -> None:
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        while not wait([future], _GLANCE_SECONDS).done:
            self.check()
        return future.result()
