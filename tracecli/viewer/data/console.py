"""The SQL page's console, which runs queries in workers and keeps the last results to page through."""

import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, TypeVar

import pyarrow as pa

from replay.evaluation.views import VERDICT_VIEWS, names_reached_by
from tracecli.viewer.data.refresh import State
from tracecli.viewer.data.sql import Query, QueryRows, View, schema
from tracecli.viewer.data.workers import RecentTasks, Workers, WorkerTask
from tracestore import Store
from tracestore.errors import QueryError
from tracestore.query.sqltext import subquery

Item = TypeVar("Item")

_KEPT_RESULTS = 4


class Console:
    """The runner of the user's queries, each for so many `seconds` at most. Any thread may use it."""

    def __init__(
        self, store: Store, profile: str | None, rules_dirs: Sequence[Path], workers: Workers, seconds: float
    ) -> None:
        self.seconds, self._workers = seconds, workers
        self._query = partial(Query, store=store, rules_dirs=rules_dirs, profile=profile)
        self._lock, self._results = threading.Lock(), dict[Hashable, QueryRows]()
        self._schemas: RecentTasks[View] = RecentTasks(1)

    def forget_schema(self) -> None:
        self._schemas.clear()

    def schema(self, state: State, patience: float) -> list[View]:
        def start() -> WorkerTask[View]:
            return self._workers.start(partial(schema, state.evaluators, _scored(state, set())))

        return self._schemas.get(None, start, patience)[0]

    def rows(self, state: State, sql: str, *, afresh: bool) -> QueryRows:
        """A query's rows: those of its last run, unless the store or the rules have changed since."""
        key = sql, state.index.version, state.pending if verdict_views_in(sql, state) else 0
        with self._lock:
            result = self._results.pop(key, None)
        if afresh or not result:
            task = self._run(self._prepare(state, sql).rows)
            if not task.items:
                raise self._stopped()
            result = task.items[-1]
        with self._lock:
            self._results[key] = result
            if len(self._results) > _KEPT_RESULTS:
                del self._results[next(iter(self._results))]
        return result

    def csv(self, state: State, sql: str) -> IO[str]:
        """All of a query's rows, in a temporary file. It is whole before it is sent, or a part could pass for all."""
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", newline=""))
            if self._run(self._prepare(state, sql).csv, lambda chunk: file.writelines([chunk])).cancelled:
                raise self._stopped()
            file.seek(0)
            stack.pop_all()
        return file

    def _prepare(self, state: State, sql: str) -> Query:
        if (named := verdict_views_in(sql, state)) and state.problem:
            raise QueryError(state.problem)
        return self._query(sql, scored=_scored(state, named))

    def _run(
        self, work: Callable[[], Iterator[Item]], receive: Callable[[Item], None] | None = None
    ) -> WorkerTask[Item]:
        task = self._workers.start(work, receive)
        task.wait(self.seconds)
        task.cancel()
        if task.failure:
            raise QueryError(task.failure.message)
        return task

    def _stopped(self) -> QueryError:
        remedy = "Narrow it, start the viewer with a longer --sql-timeout, or use `trace sql`, which has no limit."
        return QueryError(f"The query was stopped after {self.seconds:g} s.", remedy)


def verdict_views_in(sql: str, state: State) -> set[str]:
    subquery(sql)  # what is no query is refused before any wait
    return names_reached_by(sql, state.evaluators.rulebook) & VERDICT_VIEWS.keys()


def _scored(state: State, named: set[str]) -> dict[str, pa.Table]:
    """The views of verdicts, with rows in those that are `named`."""
    with state.index.tables() as tables:
        return {name: tables.arrow(f"FROM viewer.{name} WHERE ?", name in named) for name in VERDICT_VIEWS}
