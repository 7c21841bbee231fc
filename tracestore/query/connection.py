"""A DuckDB connection that can reach a store's files and nothing else, and that raises tracestore's errors."""

import glob
import json
import math
import os
import re
import secrets
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import duckdb

from tracestore.backends import integrity
from tracestore.backends.files import StoreFile
from tracestore.backends.remote import are_remote
from tracestore.errors import QueryError, suggest
from tracestore.model.schema import COLUMNS, FORMAT_KEY, SHELL_KEY, is_stale
from tracestore.query import sqltext

if TYPE_CHECKING:
    import pyarrow as pa


_SCHEMA = ", ".join(f"'{c.name}': {{name: '{c.name}', type: '{c.type}', default_value: NULL}}" for c in COLUMNS)
_NO_ROWS = f"(SELECT {', '.join(f'NULL::{c.type} AS {c.name}' for c in COLUMNS)}, '' AS filename WHERE false)"
_Versions = dict[tuple[str, str], bytes]  # by file and key
_BATCH_ROWS = 25_000
_MOST_IN_A_GROUP = 16  # files; Ctrl-C waits for the groups that have begun


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise Ctrl-C as a `KeyboardInterrupt`, where DuckDB reports it as a `RuntimeError`."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted" or isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise


@interruptible()
def connect(files: Sequence[StoreFile], settings: Mapping[str, str | int]) -> duckdb.DuckDBPyConnection:
    """A connection that can reach only `files` and its temporary folder.

    `settings` are DuckDB's own, and cannot be changed afterwards.
    """
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            # The default is a folder in the current one. DuckDB makes and removes this only if it spills.
            "temp_directory": temporary_name(),
            # Where it expects few rows it would compare each with all, and a filter on text makes it expect too few.
            "asof_loop_join_threshold": 0,
            "allowed_configs": "[memory_limit, threads]",
            **settings,
        }
    )
    if are_remote(files):
        from tracestore.backends.s3.filesystem import attach

        attach(connection, files)
    allowed = sorted({name for file in files for name in (str(file), glob.escape(str(file)))})
    connection.execute(f"""
        SET GLOBAL TimeZone = 'UTC';
        SET enable_progress_bar = false;
        SET parquet_metadata_cache = true;
        SET allowed_paths = [{", ".join(map(sqltext.literal, allowed))}];
        SET enable_external_access = false;
        SET lock_configuration = true""")
    return connection


def temporary_name() -> str:
    return os.path.join(os.path.realpath(tempfile.gettempdir()), f"trace-spill-{secrets.token_hex(8)}")


class Age(NamedTuple):
    """Whether all files have today's columns, and those whose shell lines an earlier version parsed."""

    has_all_columns: bool
    stale: frozenset[StoreFile]


def check(connection: duckdb.DuckDBPyConnection, files: Sequence[StoreFile]) -> Age:
    """Refuse files of a later format."""
    if not files:
        return Age(True, frozenset())
    versions = check_versions(connection, files)
    query = f"SELECT DISTINCT list(name) FROM parquet_schema({paths_of(files)}) GROUP BY file_name"
    shapes = connection.execute(query).fetchall()
    stale = frozenset(file for file in files if is_stale(versions.get((str(file), SHELL_KEY))))
    return Age(len(shapes) == 1 and {column.name for column in COLUMNS} <= set(shapes[0][0]), stale)


def check_versions(connection: duckdb.DuckDBPyConnection, files: Sequence[StoreFile]) -> _Versions:
    versions = (_versions_at_once if are_remote(files) else _versions)(connection, files) if files else {}
    integrity.raise_if_damaged(integrity.check_version(file, versions.get((str(file), FORMAT_KEY))) for file in files)
    return versions


def rows_of(files: Sequence[StoreFile], *, current: bool) -> str:
    """A table expression whose `filename` is `str(file)`. A column added later is null in older files.

    Spelling out the schema slows the planning of every query, so it is left out where the files are `current`.
    """
    if not files:
        return _NO_ROWS
    schema = "" if current else f"schema = MAP {{{_SCHEMA}}}, "
    return f"read_parquet({paths_of(files)}, {schema}hive_partitioning = false, filename = true)"


def _versions(connection: duckdb.DuckDBPyConnection, files: Sequence[StoreFile]) -> _Versions:
    query = f"SELECT file_name, key, value FROM parquet_kv_metadata({paths_of(files)}) WHERE key IN (?, ?)"
    rows = connection.execute(query, [FORMAT_KEY.encode(), SHELL_KEY.encode()]).fetchall()
    return {(name, key.decode()): version for name, key, version in rows}


def _versions_at_once(connection: duckdb.DuckDBPyConnection, files: Sequence[StoreFile]) -> _Versions:
    """The versions of each remote file, fetched by several queries in parallel.

    One query would wait for only as many files at once as there are cores. What these fetch stays cached.
    """
    from tracestore.backends.s3.service import REQUESTS_AT_ONCE, in_parallel

    def of_group(group: Sequence[StoreFile]) -> _Versions:
        with connection.cursor() as cursor:
            return _versions(cursor, group)

    size = min(_MOST_IN_A_GROUP, math.ceil(len(files) / REQUESTS_AT_ONCE))
    found = in_parallel(of_group, (files[start : start + size] for start in range(0, len(files), size)))
    return {name: version for versions in found for name, version in versions.items()}


def paths_of(files: Sequence[StoreFile]) -> str:
    return f"[{', '.join(sqltext.literal(glob.escape(str(file))) for file in files)}]"


_FAULTS_OF_THE_QUERY = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)
_NO_SUCH_VIEW = re.compile(r'Catalog Error: Table with name "?(.+?)"? does not exist')
STORE_VIEWS = ("traces", "events", "tool_calls", "messages")


class Connection:
    """A DuckDB connection whose failures are `QueryError`s, or `StoreError`s where a file is at fault.

    One thread may use it at a time. `views` are those that a user's query may name, whether or not they are made yet.
    """

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, files: Sequence[StoreFile], views: Collection[str] = STORE_VIEWS
    ) -> None:
        self._connection, self._all_files, self.views = connection, files, views

    def fork(self) -> "Connection":
        """Another connection, with the same tables and with variables of its own."""
        return Connection(self._connection.cursor(), self._all_files, self.views)

    def interrupt(self) -> None:
        """Stop the running query. Any thread may call this."""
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

    def types(self, sql: str, *parameters: object) -> list[tuple[str, str]]:
        """The name and the type of each column of a query."""
        self.execute(f"FROM ({sql}) LIMIT 0", *parameters)
        return [(name, str(kind)) for name, kind, *_ in self._connection.description]

    def batches(self, sql: str, *parameters: object) -> "pa.RecordBatchReader":
        """The rows as a stream of Arrow batches, which must be used up before the next query."""
        import pyarrow as pa

        def explained() -> Iterator[pa.RecordBatch]:
            with self._explaining():
                try:
                    yield from reader
                except OSError as error:  # which is all that Arrow makes of DuckDB's errors
                    raise duckdb.Error(str(error)) from error

        with self._explaining():
            reader: Any = self._connection.sql(sql, params=parameters).to_arrow_reader(_BATCH_ROWS)
        return pa.RecordBatchReader.from_batches(reader.schema, explained())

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
            if missing := _NO_SUCH_VIEW.match(str(error)):  # DuckDB would suggest one of its own
                raise QueryError(f"There is no view '{missing[1]}'.", suggest(missing[1], self.views, 50)) from error
            if not isinstance(error, _FAULTS_OF_THE_QUERY):
                integrity.raise_if_files_at_fault(self._all_files, error)
            raise QueryError(sqltext.explain(error)) from error
