"""Ctrl-C and SIGTERM as one exception, which cannot strike while a trace is being saved."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal raises KeyboardInterrupt. Later ones are ignored, so that clearing up can finish."""
    received = []

    def interrupt(number: int) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    with _handling(interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal takes effect when the block has ended."""
    received: list[int] = []
    with _handling(received.append):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handling(handler: Callable[[int], None]) -> Iterator[None]:
    previous = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or previous[number] != signal.SIG_IGN:  # `nohup` has its way
            signal.signal(number, lambda number, _: handler(number))
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
