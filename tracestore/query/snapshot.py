"""A snapshot: a store at one moment, as DuckDB views.

A lock keeps it valid in a local folder. In a bucket, its reader starts again if a file vanishes.
"""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeVar

from tracestore.backends.base import Backend
from tracestore.backends.cache import Cache
from tracestore.backends.files import StoreFile
from tracestore.backends.integrity import check_checksums
from tracestore.backends.tombstones import TOMBSTONE_SUFFIX, read_tombstones
from tracestore.errors import StoreChangedError, StoreError
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.model.schema import COLUMNS, TRACE_COLUMNS
from tracestore.query import connection, prices, sqltext, stale_lines
from tracestore.query.answers import show_answers
from tracestore.query.connection import Connection

if TYPE_CHECKING:
    import pyarrow as pa

    from tracestore.config.project import Settings


STORE_SUFFIXES = (".parquet", ANSWERS_SUFFIX, TOMBSTONE_SUFFIX)
_FACTS = ", ".join(column.name for column in TRACE_COLUMNS)
_FRUGAL_MEMORY = "512MB"
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_PAUSES = (0, 0.2, 0.5, 1, 2, 4, 8, 15, 30)  # seconds; a compaction may be removing thousands of files


class Shard(NamedTuple):
    """Some selected traces, with all that another process needs to open them: their rows of `store.selected`."""

    files: Sequence[StoreFile]
    selected: "pa.Table"


class Snapshot(Connection):
    """A store's traces as the views `events`, `traces` and so on. It is valid while the backend is locked.

    The schema `store` lists the traces, each with its trace-level columns, and only this package changes it:
    `copies` (every copy in every file), `selected` (the highest revisions, less what was deleted or not selected),
    `scope` (those that the views show now) and `replaced` (the ids of attempts that a retry has replaced).
    Once they are asked for, `reparsed` has the shell lines of the `stale_files`, `costs` each trace's cost, and
    `answers` what was said of them.

    Scoring uses the `cache`, if it is given one, and notes in `made` the tables and macros that it leaves standing.
    """

    def __init__(
        self,
        files: Sequence[StoreFile],
        deleted: Mapping[str, int] | None = None,
        *,
        only: str | None = None,
        selected: "pa.Table | None" = None,
        threads: int | None = None,
        cache: Cache | None = None,
    ) -> None:
        """Open a snapshot of `files`, which hold traces or answers.

        `deleted` gives the edition up to which each trace is deleted. With `only`, no other trace is read. `selected`
        is that of a `Shard`.
        """
        if selected is None:  # a shard's files were checked when it was cut
            check_checksums(files)
        self._scratch = Path(connection.temporary_name())
        settings: dict[str, str | int] = {"temp_directory": str(self._scratch)}
        super().__init__(connection.connect(files, settings | ({"threads": threads} if threads else {})), files)
        self.cache, self.made = cache, dict[str, str]()
        self.files = [file for file in files if not file.name.endswith(ANSWERS_SUFFIX)]
        self.answer_files = [file for file in files if file.name.endswith(ANSWERS_SUFFIX)]
        self.named = {str(file): file for file in files}
        self._only = only
        self._has_parsed = self._is_limited = False
        self.deleted = deleted or {}
        try:
            with self._explaining():
                self._has_all_columns, self.stale_files = connection.check(self._connection, self.files)
                connection.check_versions(self._connection, self.answer_files)
            self.execute("CREATE SCHEMA store")
            self.limit_memory()
            if selected is None:
                self._load()
            else:
                self._load_shard(selected)
            self.limit_memory(False)
            self.focus()
            self.execute(Path(__file__).with_name("views.sql").read_text(encoding="utf-8"))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        super().close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def scratch(self) -> Path:
        """A private folder that queries can reach, and that goes with the snapshot."""
        self._scratch.mkdir(0o700, exist_ok=True)
        self._scratch.chmod(0o700)  # DuckDB may have made it
        return self._scratch

    def count(self) -> int:
        """The number of selected traces."""
        [(count,)] = self.rows("SELECT count(*) FROM store.selected")
        return int(count)

    def undated(self) -> int:
        """The number of selected traces that have no date."""
        [(count,)] = self.rows("SELECT count(*) FROM store.selected WHERE started_at IS NULL")
        return int(count)

    def trace_ids(self) -> list[str]:
        """The ids of the selected traces, oldest first."""
        query = "SELECT trace_id FROM store.selected ORDER BY started_at, trace_id"
        return [trace_id for (trace_id,) in self.rows(query)]

    def case_paths(self) -> list[str]:
        """The cases that the selected traces belong to."""
        query = "SELECT DISTINCT case_path FROM store.selected WHERE case_path NOTNULL ORDER BY 1"
        return [name for (name,) in self.rows(query)]

    def selected_by_file(self) -> dict[StoreFile, list[str]]:
        """The ids of the selected traces, under their files; the file with the oldest comes first."""
        query = "SELECT filename, list(trace_id) FROM store.selected GROUP BY 1 ORDER BY min(started_at), 1"
        return {self.named[name]: trace_ids for name, trace_ids in self.rows(query)}

    def events_of(self, trace_id: str, columns: str = "*") -> list[dict[str, Any]]:
        """The rows of one trace, in order. Only the file that holds it is read."""
        [(name,)] = self.rows("SELECT filename FROM store.selected WHERE trace_id = ?", trace_id)
        self._parse_again(self.named[name], "trace_id = ?", trace_id)
        rows = self._as_parsed(f"FROM {self._read([self.named[name]])} WHERE trace_id = ?")
        return self.records(f"SELECT {columns} FROM ({rows}) ORDER BY seq", trace_id)

    def complete(self, settings: "Settings") -> None:
        """Work out what is not stored: each trace's cost, and today's reading of an earlier version's shell lines.

        It takes time, so it is left to those who read `cost`, a shell line's columns or the answers.
        """
        self.show_answers(settings)
        prices.price_calls(self, settings.prices)
        self.parse_stale_lines()

    def show_answers(self, settings: "Settings") -> None:
        show_answers(self, self.answer_files, settings.judge.model if settings.judge else None)

    def parse_stale_lines(self) -> None:
        """Make the views show today's reading of the shell lines that an earlier version stored."""
        for (name,) in self.rows("SELECT DISTINCT filename FROM store.scope ORDER BY 1") if self.stale_files else ():
            self._parse_again(
                self.named[name], "trace_id IN (SELECT trace_id FROM store.scope WHERE filename = ?)", name
            )
        if self._has_parsed:
            self._show_scope()

    def shard(self, condition: str, *parameters: object) -> Shard:
        """A shard of the selected traces that meet `condition`."""
        selected = self.arrow(
            f"""
            SELECT *, trace_id IN (FROM store.replaced) AS replaced
            FROM (FROM store.selected WHERE {condition}) JOIN store.files USING (filename)""",
            *parameters,
        )
        files = [self.named[name] for name in sorted(selected["filename"].unique().to_pylist())]
        return Shard([*files, *self.answer_files], selected)

    def focus(self, condition: str | None = None, *parameters: object) -> None:
        """Make the views show the selected traces that meet `condition`, reading only the files that hold them."""
        scope = "FROM store.selected"
        if condition:
            self.execute(
                f"CREATE OR REPLACE TABLE store.focused AS SELECT trace_id {scope} WHERE {condition}", *parameters
            )
            scope += " SEMI JOIN store.focused USING (trace_id)"
        self.execute(f"CREATE OR REPLACE VIEW store.scope AS {scope}")
        self._show_scope()

    def keep_only(self, trace_ids: Iterable[str]) -> None:
        self.make_table("store.kept", {"id": "VARCHAR"}, ({"id": trace_id} for trace_id in trace_ids))
        self.keep_where("trace_id IN (FROM store.kept)")

    def keep_where(self, condition: str, *parameters: object) -> None:
        self.execute(f"DELETE FROM store.selected WHERE ({condition}) IS NOT TRUE", *parameters)
        self.focus()

    @contextmanager
    def narrowed(self, condition: str) -> Iterator[None]:
        """Select only the traces that meet `condition`, until the context ends."""
        self.execute("CREATE TABLE store.wider AS FROM store.selected")
        self.keep_where(condition)
        yield
        self.execute("DROP TABLE store.selected; ALTER TABLE store.wider RENAME TO selected")
        self.focus()

    def limit_memory(self, limited: bool = True) -> None:
        """Cap DuckDB's memory, so that tables that outgrow the cap go to temporary files, or lift the cap."""
        if limited != self._is_limited:
            self.execute(f"SET memory_limit = '{_FRUGAL_MEMORY}'" if limited else "RESET memory_limit")
        self._is_limited = limited

    def _show_scope(self) -> None:
        needed = self.rows("""
            SELECT filename, count(*) = any_value(traces_in_file),
                if(count(started_at) = count(*), min(started_at), NULL)::VARCHAR, max(started_at)::VARCHAR
            FROM store.scope JOIN store.files USING (filename) GROUP BY filename ORDER BY filename""")
        source = self._read([self.named[name] for name, *_ in needed])
        _, whole, firsts, lasts = zip(*needed, strict=True) if needed else ((),) * 4
        if not all(whole):
            source += " SEMI JOIN store.scope USING (filename, trace_id)"
            if all(firsts):  # so that Parquet's statistics can rule out row groups
                source += f" WHERE started_at BETWEEN '{min(firsts)}' AND '{max(lasts)}'"
        rows = f"SELECT {', '.join(c.name for c in COLUMNS)} FROM {source}"
        self.execute(f"CREATE OR REPLACE VIEW events AS {self._as_parsed(rows)}")

    def _parse_again(self, file: StoreFile, condition: str, *parameters: object) -> None:
        if file in self.stale_files:
            stale_lines.add(self, f"FROM {self._read([file])} WHERE {condition}", *parameters)
            self._has_parsed = True

    def _as_parsed(self, rows: str) -> str:
        return stale_lines.replacing(rows) if self._has_parsed else rows

    def _load(self) -> None:
        self.execute(f"""
            CREATE TABLE store.selected AS
                SELECT trace_id, {_FACTS}, revision, event_count, filename FROM {self._read(self.files)} WHERE seq = 0;
            CREATE TABLE store.copies AS
                SELECT trace_id, revision, filename, case_path, trace_agent, trace_model, prompt_variant, run_id,
                    asked_agent, retried, started_at, source, recorded
                FROM store.selected;
            CREATE TABLE store.files AS SELECT filename, count(*) AS traces_in_file FROM store.copies GROUP BY 1;
            DELETE FROM store.selected WHERE rowid IN (
                SELECT rowid FROM store.selected
                WHERE trace_id IN (SELECT trace_id FROM store.copies GROUP BY 1 HAVING count(*) > 1)
                QUALIFY row_number() OVER (
                    PARTITION BY trace_id ORDER BY revision DESC, case_path, prompts_hash, filename) > 1);
            -- Attempts that the provider cut short, and that a later one of the same run has replaced.
            CREATE VIEW store.replaced AS
                SELECT s.trace_id
                FROM store.selected s JOIN store.copies later USING (run_id, case_path, source, trace_model)
                WHERE s.retried AND NOT later.retried
                    AND later.asked_agent = s.asked_agent AND later.started_at > s.started_at""")
        if self.deleted:
            tombstones = ({"id": trace_id, "edition": edition} for trace_id, edition in self.deleted.items())
            self.make_table("store.deleted", {"id": "VARCHAR", "edition": "INTEGER"}, tombstones)
            self.execute("""
                DELETE FROM store.selected USING store.deleted
                WHERE trace_id = id AND split_part(revision, '-', 1)::INTEGER <= edition""")

    def _load_shard(self, selected: "pa.Table") -> None:
        self.register("given", selected)
        self.execute("""
            CREATE TABLE store.selected AS SELECT * EXCLUDE (traces_in_file, replaced) FROM given;
            CREATE TABLE store.files AS SELECT DISTINCT filename, traces_in_file FROM given;
            CREATE TABLE store.replaced AS SELECT trace_id FROM given WHERE replaced""")

    def _read(self, files: Sequence[StoreFile]) -> str:
        rows = connection.rows_of(files, current=self._has_all_columns)
        return rows if self._only is None else f"(FROM {rows} WHERE trace_id = {sqltext.literal(self._only)})"


def restarting(work: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A decorator that runs `work` again if a file vanishes under it, as one can in a bucket.

    `work` must open its own snapshot, and be safe to do twice.
    """

    @wraps(work)
    def retrying(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        for pause in _PAUSES:
            with suppress(StoreChangedError):
                return work(*arguments, **options)
            time.sleep(pause)
        try:
            return work(*arguments, **options)
        except StoreChangedError as error:
            raise StoreError(error.cause, error.remedy) from error  # so that no caller starts again in its turn

    return retrying


def contents_of(backend: Backend) -> tuple[list[StoreFile], dict[str, int]]:
    """A store's files of traces and answers, and its deleted traces, from one listing. The caller holds a lock."""
    listing = backend.files(STORE_SUFFIXES)
    return [file for file in listing if not file.name.endswith(TOMBSTONE_SUFFIX)], read_tombstones(backend, listing)


@restarting
def snapshot_of(backend: Backend) -> Snapshot:
    """A snapshot of the store as it is now. The caller holds a lock."""
    return Snapshot(*contents_of(backend))


@contextmanager
def open_snapshot(backend: Backend, *, missing_ok: bool = False, cache: bool = False) -> Iterator[Snapshot]:
    """Open a snapshot under the shared lock. With `missing_ok`, a store that does not exist is empty."""
    missing = missing_ok and not backend.exists()
    with (
        nullcontext() if missing else backend.shared(),
        closing(Snapshot([]) if missing else snapshot_of(backend)) as snapshot,
    ):
        snapshot.cache = Cache.of(backend.path, snapshot.deleted) if cache and snapshot.files else None
        yield snapshot


class TraceReader:
    """A reader of single traces, for work that cannot start again.

    Once a file of `snapshot` has vanished, it reads from a newer snapshot.
    """

    def __init__(self, backend: Backend, snapshot: Snapshot) -> None:
        self._backend, self._snapshot = backend, snapshot
        self._first, self._reopened = snapshot, ExitStack()

    def close(self) -> None:
        self._reopened.close()

    @restarting
    def events_of(self, trace_id: str, columns: str = "*") -> list[dict[str, Any]]:
        """The rows of one trace, or none if it has been deleted since the first snapshot."""
        try:
            query = "SELECT 1 FROM store.selected WHERE trace_id = ?"
            is_there = self._snapshot is self._first or self._snapshot.rows(query, trace_id)
            return self._snapshot.events_of(trace_id, columns) if is_there else []
        except StoreChangedError:
            self._reopened.close()
            self._snapshot = self._reopened.enter_context(open_snapshot(self._backend))
            raise
