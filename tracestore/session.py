"""A connection to a snapshot's database, whose errors are ours."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from tracestore import damage, sqltext
from tracestore.database import interruptible
from tracestore.errors import QueryError
from tracestore.folder import StoreFile

if TYPE_CHECKING:
    import pyarrow as pa

_FAULTS_OF_THE_QUERY = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


class Session:
    """One thread may use it at a time."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, files: Sequence[StoreFile]) -> None:
        self._connection, self.files = connection, files

    def fork(self) -> "Session":
        """Another, with the same tables and variables of its own."""
        return Session(self._connection.cursor(), self.files)

    def interrupt(self) -> None:
        """Any thread may call this."""
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()

    def execute(self, sql: str, *parameters: object) -> None:
        with self._explaining():
            self._connection.execute(sql, parameters)

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._explaining():
            return self._connection.execute(sql, parameters).fetchall()

    def records(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        columns, rows = self.stream(sql, *parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def stream(self, sql: str, *parameters: object) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """The column names, and rows that must be used up before the next query."""
        self.execute(sql, *parameters)
        return [column[0] for column in self._connection.description], self._fetch()

    def arrow(self, sql: str, *parameters: object) -> "pa.Table":
        with self._explaining():
            return self._connection.sql(sql, params=parameters).to_arrow_table()

    def register(self, view: str, table: "pa.Table") -> None:
        """Make `view` of an Arrow table, with no copy."""
        self._connection.register(view, table)

    def make_table(self, table: str, columns: dict[str, Any], rows: Iterable[dict[str, Any]]) -> None:
        """Make `table` of `rows`. `columns` are its types as DuckDB's `from_json` wants them."""
        query = f"SELECT unnest(from_json(?, {sqltext.literal(json.dumps([columns]))}), max_depth := 2)"
        self.execute(f"CREATE OR REPLACE TABLE {table} AS {query}", json.dumps(list(rows)))

    def _fetch(self) -> Iterator[tuple[Any, ...]]:
        with self._explaining():
            while rows := self._connection.fetchmany(2048):
                yield from rows

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            with interruptible():
                yield
        except duckdb.InterruptException as error:
            raise QueryError("The query was interrupted.") from error
        except (duckdb.Error, UnicodeDecodeError) as error:
            if not isinstance(error, _FAULTS_OF_THE_QUERY):
                damage.blame(self.files, error)
            raise QueryError(sqltext.explain(error)) from error
