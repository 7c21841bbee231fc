"""Work in a process of its own, where it cannot hold up a page and can always be stopped."""

import logging
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from tracestore.errors import TraceError

Item = TypeVar("Item")

# A fork of a process that has only imported the libraries starts in milliseconds, and inherits no threads.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["replay.viewing.viewer"])


class Job(Generic[Item]):
    """What `work` yields is gathered in `items`, or else handed to `receive`. `error` says why it ended early."""

    def __init__(
        self,
        work: Callable[..., Iterable[Item]],
        *arguments: object,
        receive: Callable[[Item], None] | None = None,
        background: bool = False,
    ) -> None:
        self.items: list[Item] = []
        self.error: str | None = None
        self._receive = receive or self.items.append
        self._ended = threading.Event()
        self._scratch = tempfile.mkdtemp(prefix="trace-view-")
        self._reader, writer = _PROCESSES.Pipe(duplex=False)
        self._process = _PROCESSES.Process(
            target=_work, args=(writer, self._scratch, background, work, arguments), daemon=True
        )
        with writer:
            self._process.start()
        threading.Thread(target=self._gather, daemon=True).start()

    def wait(self, seconds: float | None = 0) -> bool:
        """True once it has ended."""
        return self._ended.wait(seconds)

    def cancel(self) -> None:
        if not self.wait():
            self._process.kill()
            self.wait(None)

    def _gather(self) -> None:
        error: str | None = "The work was stopped before it was done, perhaps for want of memory."
        try:
            with self._reader, suppress(EOFError, OSError):
                while (message := self._reader.recv())[0] == "item":
                    self._receive(message[1])
                error = message[1]
        except TraceError as refusal:
            error = str(refusal)
        finally:
            self._process.kill()
            self._process.join()
            shutil.rmtree(self._scratch, ignore_errors=True)
            self.error = error
            self._ended.set()


class Recent(Generic[Item]):
    """The last few jobs, each under what it depends on. One that drops out is stopped."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._jobs: dict[Hashable, Job[Item]] = {}

    def get(self, key: Hashable, start: Callable[[], Job[Item]]) -> Job[Item]:
        self._jobs[key] = job = self._jobs.pop(key, None) or start()
        if len(self._jobs) > self._size:
            self._jobs.pop(next(iter(self._jobs))).cancel()
        return job

    def clear(self) -> None:
        while self._jobs:
            self._jobs.popitem()[1].cancel()


def _work(
    writer: Connection, scratch: str, background: bool, work: Callable[..., Iterable[Any]], arguments: tuple[Any, ...]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    logging.disable()  # whatever matters is in the result
    tempfile.tempdir = scratch  # which the parent removes, also after a kill
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()
    if background:
        os.nice(10)
    try:
        for item in work(*arguments):
            writer.send(("item", item))
        writer.send(("end", None))
    except (TraceError, OSError, UnicodeError) as error:
        with suppress(OSError):
            writer.send(("end", str(error)))


def _end_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
