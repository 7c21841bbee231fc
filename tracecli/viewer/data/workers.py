"""Work in a process of its own, where it cannot hold up a page and can always be stopped."""

import logging
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any, Generic, NamedTuple, TypeVar

from tracestore.errors import InputError, QueryError, TraceError

Item = TypeVar("Item")

# A fork of a process that has only imported the libraries starts in milliseconds, and inherits no threads.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["tracecli.viewer.data.service"])


class TaskFailure(NamedTuple):
    """One that is `lasting` would come again unless the user changes something."""

    message: str
    lasting: bool


class Task(Generic[Item]):
    """What `work` yields is gathered in `items`, or else handed to `receive`. To be cancelled is no `failure`."""

    def __init__(
        self, work: Callable[[], Iterable[Item]], receive: Callable[[Item], None] | None, background: bool
    ) -> None:
        self.items: list[Item] = []
        self.failure: TaskFailure | None = None
        self.cancelled = self.told = False
        self._receive = receive or self.items.append
        self._began, self._ended = time.monotonic(), threading.Event()
        self._scratch = tempfile.TemporaryDirectory(prefix="trace-view-", ignore_cleanup_errors=True)
        self._reader, writer = _PROCESSES.Pipe(duplex=False)
        self._process = _PROCESSES.Process(
            target=_run, args=(work, writer, self._scratch.name, background), daemon=True
        )
        with writer:
            self._process.start()
        threading.Thread(target=self._gather, daemon=True).start()

    def wait(self, age: float | None = 0) -> bool:
        """True if it ends before it is `age` seconds old. So one that hangs holds up only the first page."""
        return self._ended.wait(age and max(0, self._began + age - time.monotonic()))

    def tell(self) -> str | None:
        """Why it failed, for the user."""
        if not (failure := self.failure):
            return None
        self.told = True
        return failure.message

    def cancel(self) -> None:
        if not self.wait():
            self.cancelled = True
            self._process.kill()
            self.wait(None)

    def _gather(self) -> None:
        failure: TaskFailure | None = TaskFailure(
            "The work was cut off, perhaps for want of memory. Reload to try again.", False
        )
        try:
            with self._reader, suppress(EOFError, OSError):
                while (message := self._reader.recv())[0] == "item":
                    self._receive(message[1])
                failure = message[1]
        except TraceError as error:
            failure = TaskFailure(str(error), True)
        finally:
            self._process.kill()
            self._process.join()
            self._scratch.cleanup()
            self.failure = None if self.cancelled else failure
            self._ended.set()


class Workers:
    """Starts jobs, and in the end stops those that still run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: list[Task[Any]] | None = []

    def start(
        self,
        work: Callable[[], Iterable[Item]],
        receive: Callable[[Item], None] | None = None,
        *,
        background: bool = False,
    ) -> Task[Item]:
        with self._lock:
            if self._jobs is None:
                raise TraceError("The viewer has stopped.")
            _start_fork_server()
            self._jobs = [*(job for job in self._jobs if not job.wait()), new := Task(work, receive, background)]
            return new

    def close(self) -> None:
        with self._lock:
            jobs, self._jobs = self._jobs or [], None
        for job in jobs:
            job.cancel()


class RecentTasks(Generic[Item]):
    """The last few jobs, each under what it depends on. One that drops out is stopped."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._jobs: dict[Hashable, Task[Item]] = {}

    def get(self, key: Hashable, start: Callable[[], Task[Item]], age: float | None) -> tuple[list[Item], bool]:
        """Its items by that `age`, and whether they are all. A failure is raised once, and then it is tried again."""
        with self._lock:
            job = self._jobs.pop(key, None)
            self._jobs[key] = job = start() if not job or job.told or job.cancelled else job
            if len(self._jobs) > self._size:
                self._jobs.pop(next(iter(self._jobs))).cancel()
        ended = job.wait(age)
        if message := job.tell():
            raise QueryError(message)
        return job.items[:], ended and not job.cancelled

    def clear(self) -> None:
        with self._lock:
            while self._jobs:
                self._jobs.popitem()[1].cancel()


def _start_fork_server() -> None:
    """It runs as `python -c`, which would import a project's own `random.py` or `evaluators/`."""
    was_set = bool(os.environ.get("PYTHONSAFEPATH"))
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        forkserver.ensure_running()
    finally:
        if not was_set:
            del os.environ["PYTHONSAFEPATH"]


def _run(work: Callable[[], Iterable[Any]], writer: Connection, scratch: str, background: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    logging.disable()  # whatever matters is in the result
    tempfile.tempdir = scratch  # which the parent removes, also after a kill
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()
    if background:
        os.nice(10)
    failure = None
    try:
        for item in work():
            writer.send(("item", item))
    except Exception as error:  # also a value that Python cannot hold, such as an interval of a million years
        message = str(error) if isinstance(error, TraceError) else f"{type(error).__name__}: {error}"
        failure = TaskFailure(message, isinstance(error, InputError | QueryError))
    with suppress(OSError):
        writer.send(("end", failure))


def _end_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
