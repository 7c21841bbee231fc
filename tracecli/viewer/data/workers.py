"""Worker processes, in which work cannot hold up a page and can always be stopped."""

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
    """Why a task failed. One that is `lasting` would come again unless the user changes something."""

    message: str
    lasting: bool


class WorkerTask(Generic[Item]):
    """Work in a process of its own.

    What `work` yields is gathered in `items`, or else handed to `receive`. To be cancelled is no `failure`.
    """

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
            target=_run, args=(work, writer, self._scratch.name, dict(os.environ), background), daemon=True
        )
        with writer:
            self._process.start()
        threading.Thread(target=self._gather, daemon=True).start()

    def wait(self, age: float | None = 0) -> bool:
        """Whether it ends before it is `age` seconds old. So one that hangs holds up only the first page."""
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
    """The starter of tasks, which in the end stops those that still run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tasks: list[WorkerTask[Any]] | None = []

    def start(
        self,
        work: Callable[[], Iterable[Item]],
        receive: Callable[[Item], None] | None = None,
        *,
        background: bool = False,
    ) -> WorkerTask[Item]:
        with self._lock:
            if self._tasks is None:
                raise TraceError("The viewer has stopped.")
            _start_fork_server()
            self._tasks = [
                *(task for task in self._tasks if not task.wait()),
                new := WorkerTask(work, receive, background),
            ]
            return new

    def close(self) -> None:
        with self._lock:
            tasks, self._tasks = self._tasks or [], None
        for task in tasks:
            task.cancel()


class RecentTasks(Generic[Item]):
    """The last few tasks, each under what it depends on. One that drops out is stopped."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._tasks: dict[Hashable, WorkerTask[Item]] = {}

    def get(self, key: Hashable, start: Callable[[], WorkerTask[Item]], age: float | None) -> tuple[list[Item], bool]:
        """A task's items by that `age`, and whether they are all.

        A failure is raised once, and then it is tried again.
        """
        with self._lock:
            task = self._tasks.pop(key, None)
            self._tasks[key] = task = start() if not task or task.told or task.cancelled else task
            if len(self._tasks) > self._size:
                self._tasks.pop(next(iter(self._tasks))).cancel()
        ended = task.wait(age)
        if message := task.tell():
            raise QueryError(message)
        return task.items[:], ended and not task.cancelled

    def clear(self) -> None:
        with self._lock:
            while self._tasks:
                self._tasks.popitem()[1].cancel()


def _start_fork_server() -> None:
    """Start the process that tasks are forked from, with a safe import path.

    It runs as `python -c`, which would import a project's own `random.py` or `evaluators/`.
    """
    was_set = bool(os.environ.get("PYTHONSAFEPATH"))
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        forkserver.ensure_running()
    finally:
        if not was_set:
            del os.environ["PYTHONSAFEPATH"]


def _run(
    work: Callable[[], Iterable[Any]], writer: Connection, scratch: str, environment: dict[str, str], background: bool
) -> None:
    os.environ.clear()  # it is the fork server's, which may be older than the viewer
    os.environ.update(environment)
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
