"""The tasks behind the SQL page."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.meanings import COMMON, meanings_of
from replay.evaluation.views import evaluators_for, make_views
from tracecli.output import tables
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.query.snapshot import Snapshot, open_snapshot
from tracestore.query.sqltext import identifier, subquery

MOST_ROWS = 5_000


class QueryRows(NamedTuple):
    """The first rows of one run of a query, as short cells. `total` is None until all are counted."""

    columns: list[str]
    rows: list[list[str | None]]
    total: int | None


class View(NamedTuple):
    """A view as the SQL page lists it. Each column has its name, type and meaning."""

    name: str
    description: str
    columns: list[tuple[str, str, str]]


class Query(NamedTuple):
    """A user's query, for a worker. `scored` are the views of verdicts."""

    sql: str
    store: Store
    rules_dirs: Sequence[Path]
    profile: str | None
    scored: Mapping[str, pa.Table]

    def rows(self) -> Iterator[QueryRows]:
        """The rows, and then the same with their total if that takes counting.

        All pages are cut from one run, since another may put rows that tie in another order.
        """
        with self._prepared() as snapshot:
            columns, found = snapshot.stream(f"FROM {subquery(self.sql)}")
            rows = [list(map(tables.brief_cell, row)) for row in islice(found, MOST_ROWS)]
            if next(found, None) is None:
                yield QueryRows(columns, rows, len(rows))
                return
            yield QueryRows(columns, rows, None)
            [(total,)] = snapshot.rows(f"SELECT count(*) FROM {subquery(self.sql)}")
            yield QueryRows(columns, rows, total)

    def csv(self) -> Iterator[str]:
        with self._prepared() as snapshot:
            yield from csv_chunks(*snapshot.stream(f"FROM {subquery(self.sql)}"))

    @contextmanager
    def _prepared(self) -> Iterator[Snapshot]:
        with open_snapshot(backend_at(self.store.path), missing_ok=True, cache=self.store.cache) as snapshot:
            evaluators = evaluators_for(self.sql, snapshot, self.rules_dirs, self.profile)
            _make_views(snapshot, self.store.path, evaluators, self.scored, self.sql)
            yield snapshot


def csv_chunks(columns: Sequence[str], rows: tables.Rows) -> Iterator[str]:
    lines = tables.render("csv", columns, rows)
    while chunk := list(islice(lines, 2_000)):
        yield "\n".join(chunk) + "\n"


def schema(evaluators: Evaluators, scored: Mapping[str, pa.Table]) -> Iterator[View]:
    meanings = meanings_of(evaluators.rulebook)
    with closing(Snapshot([])) as nothing:
        _make_views(nothing, evaluators.project.store, evaluators, scored, "SHOW TABLES")
        for name, (description, own, part_of) in meanings.items():
            known = {**COMMON, **own, **(meanings[part_of].columns if part_of else {})}
            described = nothing.rows(f"DESCRIBE {identifier(name)}")
            yield View(name, description, [(column, kind, known.get(column, "")) for column, kind, *_ in described])


def _make_views(
    snapshot: Snapshot, store: Path | str, evaluators: Evaluators, scored: Mapping[str, pa.Table], sql: str
) -> None:
    for name, table in scored.items():
        snapshot.register(name, table)
    make_views(snapshot, store, sql, evaluators, scored=True)
