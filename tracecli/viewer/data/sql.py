"""The tasks behind the SQL page."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evaluators.rulebook.definitions import SCORED_VIEWS
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.header import Header
from replay.evaluation.views import make_views
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.query.connection import STORE_VIEWS
from tracestore.query.snapshot import Snapshot, open_snapshot
from tracestore.query.sqltext import identifier, subquery

ROWS_PER_PAGE = 100


class QueryPage(NamedTuple):
    """One page of a query's rows."""

    columns: list[str]
    rows: list[list[Any]]
    has_more: bool


class View(NamedTuple):
    """A view as the SQL page lists it. `columns` are names with their types.

    Only a shared view has a `description`, and `meanings` of its columns.
    """

    name: str
    description: str
    columns: list[tuple[str, str]]
    meanings: dict[str, str]


def query_page(
    store: Store,
    evaluators: Evaluators,
    scored: Mapping[str, pa.Table],
    sql: str,
    page: int,
    cell: Callable[[Any], Any],
) -> Iterator[QueryPage]:
    """One page of the rows of `sql`.

    `scored` are the views of verdicts. Each value goes through `cell`, which should make a huge one small.
    """
    with open_snapshot(backend_at(store.path), missing_ok=True, cache=store.cache) as snapshot:
        _make_views(snapshot, store.path, evaluators, scored, sql)
        columns, found = snapshot.stream(f"FROM {subquery(sql)}")
        start = (page - 1) * ROWS_PER_PAGE
        rows = [list(map(cell, row)) for row in islice(found, start, start + ROWS_PER_PAGE + 1)]
    yield QueryPage(columns, rows[:ROWS_PER_PAGE], len(rows) > ROWS_PER_PAGE)


def schema(evaluators: Evaluators, scored: Mapping[str, pa.Table]) -> Iterator[View]:
    shared = {name: view.header for name, view in evaluators.rulebook.views.items() if not view.header.internal}
    with closing(Snapshot([])) as nothing:
        _make_views(nothing, evaluators.project.store, evaluators, scored, "SHOW TABLES")
        for name in (*STORE_VIEWS, *sorted(SCORED_VIEWS), *shared):
            columns = [(column, kind) for column, kind, *_ in nothing.rows(f"DESCRIBE {identifier(name)}")]
            header = shared.get(name, Header())
            yield View(name, " ".join(header.description.split()), columns, header.columns)


def _make_views(
    snapshot: Snapshot, store: Path | str, evaluators: Evaluators, scored: Mapping[str, pa.Table], sql: str
) -> None:
    for name, table in scored.items():
        snapshot.register(name, table)
    make_views(snapshot, store, sql, evaluators, scored=True)
