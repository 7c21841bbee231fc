"""A store at one moment, as DuckDB views that can reach its files and nothing else."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files as package_files
from typing import TYPE_CHECKING, Any

import duckdb

from tracestore import damage, database, sqltext
from tracestore.errors import QueryError
from tracestore.folder import StoreFile
from tracestore.schema import COLUMNS, TRACE_COLUMNS

if TYPE_CHECKING:
    import pyarrow as pa

_FACTS = ", ".join(column.name for column in TRACE_COLUMNS)
_FAULTS_OF_THE_QUERY = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


class Snapshot:
    """Valid while the folder is locked.

    Tables in the schema `internal`, a row for each trace: `copies` (every copy in every file), `selected` (the
    highest revisions, less what was deleted or not selected) and `scope` (those that the public views show now).
    """

    def __init__(
        self, files: Sequence[StoreFile], deleted: Mapping[str, int] | None = None, *, only: str | None = None
    ) -> None:
        """`deleted` gives the edition up to which a trace does not count. With `only`, no other trace is read."""
        self.files = files
        self._only = only
        self.deleted = deleted or {}
        self._connection = database.connect(files, {})
        self._named = {str(file): file for file in files}
        try:
            self._load()
        except BaseException:
            self.close()
            raise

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

    def selected_by_file(self) -> dict[StoreFile, list[str]]:
        """The ids of the selected traces, under their files; the file with the oldest comes first."""
        query = "SELECT filename, list(trace_id) FROM internal.selected GROUP BY 1 ORDER BY min(started_at), 1"
        return {self._named[name]: trace_ids for name, trace_ids in self.rows(query)}

    def events_of(self, trace_id: str) -> list[dict[str, Any]]:
        """Reads only the file that holds it."""
        [(name,)] = self.rows("SELECT filename FROM internal.selected WHERE trace_id = ?", trace_id)
        return self.records(f"FROM {database.rows_of([self._named[name]])} WHERE trace_id = ? ORDER BY seq", trace_id)

    def focus(self, condition: str = "true", *parameters: object) -> None:
        """Make the views show the selected traces that meet `condition`, reading only the files that hold them."""
        self.execute(f"CREATE OR REPLACE TABLE internal.scope AS FROM internal.selected WHERE {condition}", *parameters)
        needed = self.rows("""
            SELECT filename, count(scope.trace_id) = count(*)
            FROM internal.copies LEFT JOIN internal.scope USING (filename, trace_id)
            GROUP BY filename HAVING count(scope.trace_id) > 0 ORDER BY filename""")
        source = self._read([self._named[name] for name, _ in needed])
        if not all(whole for _, whole in needed):
            source += " SEMI JOIN internal.scope USING (filename, trace_id)"
        self.execute(f"CREATE OR REPLACE VIEW events AS SELECT {', '.join(c.name for c in COLUMNS)} FROM {source}")

    def keep_only(self, trace_ids: Iterable[str]) -> None:
        self.make_table("internal.kept", {"id": "VARCHAR"}, ({"id": trace_id} for trace_id in trace_ids))
        self.execute("DELETE FROM internal.selected WHERE trace_id NOT IN (FROM internal.kept)")
        self.focus()

    @contextmanager
    def narrowed(self, condition: str) -> Iterator[None]:
        """For a while, only the traces that meet `condition` are selected."""
        self.execute(f"""
            CREATE TABLE internal.wider AS FROM internal.selected;
            DELETE FROM internal.selected WHERE ({condition}) IS NOT TRUE""")
        self.focus()
        yield
        self.execute("CREATE OR REPLACE TABLE internal.selected AS FROM internal.wider; DROP TABLE internal.wider")
        self.focus()

    def _load(self) -> None:
        with self._explaining():
            database.check(self._connection, self.files)
        self.execute(f"""
            CREATE SCHEMA internal;
            CREATE TABLE internal.copies AS
                SELECT trace_id, {_FACTS}, revision, filename FROM {self._read(self.files)} WHERE seq = 0;
            CREATE TABLE internal.selected AS FROM internal.copies
                QUALIFY row_number() OVER (
                    PARTITION BY trace_id ORDER BY revision DESC, case_path, prompts_hash, filename) = 1""")
        if self.deleted:
            markers = ({"id": trace_id, "edition": edition} for trace_id, edition in self.deleted.items())
            self.make_table("internal.deleted", {"id": "VARCHAR", "edition": "INTEGER"}, markers)
            self.execute("""
                DELETE FROM internal.selected USING internal.deleted
                WHERE trace_id = id AND split_part(revision, '-', 1)::INTEGER <= edition""")
        self.focus()
        self.execute(package_files("tracestore").joinpath("views.sql").read_text(encoding="utf-8"))

    def _read(self, files: Sequence[StoreFile]) -> str:
        if self._only is None:
            return database.rows_of(files)
        return f"(FROM {database.rows_of(files)} WHERE trace_id = {sqltext.literal(self._only)})"

    def _fetch(self) -> Iterator[tuple[Any, ...]]:
        with self._explaining():
            while rows := self._connection.fetchmany(2048):
                yield from rows

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, UnicodeDecodeError) as error:
            if not isinstance(error, _FAULTS_OF_THE_QUERY):
                damage.blame(self.files, error)
            raise QueryError(sqltext.explain(error)) from error
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # how DuckDB reports Ctrl-C
                raise error.__cause__ from None
            raise
