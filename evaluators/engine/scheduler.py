"""The scheduler of a snapshot's queries. Much of a short query is planning, which DuckDB does on one core."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from typing import Any, Self

from tracestore.query.connection import Connection
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import identifier

_MOST_AT_ONCE = 6  # each holds memory, and a long query uses every core anyway
_WORTH_SHARING = 50_000  # events; with fewer, handing parts of a query to other threads costs more than it saves
_MOST_TASKS = 10_000  # a task may wait for another, so none must wait for a thread


class Scheduler:
    """A pool of threads that run a snapshot's queries side by side. Leaving its block ends whatever still runs."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._threads = ThreadPoolExecutor(_MOST_TASKS)
        self._tasks: list[Future[None]] = []
        [(self._cores, events)] = snapshot.rows("SELECT current_setting('threads'), sum(event_count) FROM store.scope")
        self._turns = threading.Semaphore(min(self._cores + 1, _MOST_AT_ONCE))
        if (events or 0) < _WORTH_SHARING:
            snapshot.execute("SET threads = 1")
        self._lock = threading.Lock()
        self._busy: set[Connection] = set()
        self._is_over = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_over = True
        # Again and again, since an interrupt between two queries is lost.
        while wait(self._tasks, 0.01).not_done:
            with self._lock:
                for connection in self._busy:
                    connection.interrupt()
        self._threads.shutdown()
        self.snapshot.execute(f"SET threads = {self._cores}")

    def start(self, task: Callable[[], None]) -> Future[None]:
        with self._lock:
            if self._is_over:
                raise CancelledError
            self._tasks.append(future := self._threads.submit(task))
        return future

    def finish(self) -> None:
        """Wait for every task, and for those that they start. In order, so that of two errors it is always the same."""
        for task in self._tasks:
            task.result()

    @contextmanager
    def connection(self, variables: Mapping[str, Any]) -> Iterator[Connection]:
        """A connection of the task's own, with `variables` set. While it has one, it must not wait for another task."""
        with self._turns:
            with self._lock:
                if self._is_over:
                    raise CancelledError
                self._busy.add(connection := self.snapshot.fork())
            with closing(connection):
                try:
                    set_variables(connection, variables)
                    yield connection
                finally:
                    with self._lock:
                        self._busy.remove(connection)


def set_variables(connection: Connection, variables: Mapping[str, Any]) -> None:
    for name, value in variables.items():
        connection.execute(f"SET VARIABLE {identifier(name)} = ?{'::VARCHAR[]' if value == [] else ''}", value)
