"""The writing of answers. Like a trace's, their files never change and have names of their own, so git merges them."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from tracestore.backends.base import Backend, commit_file, is_private
from tracestore.backends.files import StoreFile
from tracestore.errors import StoreBusyError
from tracestore.model.answers import ANSWER_COLUMNS, ANSWERS_SUFFIX, StoredAnswer
from tracestore.model.arrow import ARROW_TYPES
from tracestore.model.schema import FORMAT_KEY, FORMAT_VERSION
from tracestore.query.answers import CONTENT_HASH, IS_BEST, show_answers
from tracestore.query.parts import IS_PRIVATE, private_files
from tracestore.query.snapshot import Snapshot, restarting, snapshot_of

Clean = Callable[[list[str]], list[str]]  # gives texts without their secrets

_SCHEMA = pa.schema({name: ARROW_TYPES[kind] for name, kind in ANSWER_COLUMNS.items()})


class AnswerWriter:
    """A writer of answers about a snapshot's traces. Each goes into the part of the store that has its trace."""

    def __init__(self, backend: Backend, snapshot: Snapshot) -> None:
        """The caller holds the shared lock for as long as it adds any."""
        self._backend = backend
        rows = snapshot.rows(
            f"SELECT trace_id, {CONTENT_HASH}, bool_and({IS_PRIVATE}) FROM store.copies GROUP BY ALL",
            private_files(backend, snapshot),
        )
        self._is_private = {(trace_id, content_hash): private for trace_id, content_hash, private in rows}
        self.written: list[StoreFile] = []

    def add(self, answers: Sequence[StoredAnswer]) -> None:
        """Commit `answers`, but for those about a trace that the store does not have as it was."""
        for private in (False, True):
            if rows := [each._asdict() for each in answers if self._is_private.get(each.key[:2]) == private]:
                self.written.append(_write(self._backend.part(private=private), pa.Table.from_pylist(rows, _SCHEMA)))


def stored_answers(snapshot: Snapshot, view: str = "store.answers") -> list[StoredAnswer]:
    show_answers(snapshot, snapshot.answer_files)
    rows = snapshot.arrow(f"SELECT {', '.join(ANSWER_COLUMNS)} FROM {view} ORDER BY answered_at, reason").to_pylist()
    return [StoredAnswer(**row) for row in rows]


@restarting
def pack_answers(backend: Backend, files: Collection[StoreFile]) -> None:
    """Make one file of `files`, unless the store is in use. `trace compact` does it then."""
    if len(files) > 1:
        with (
            suppress(StoreBusyError),
            backend.exclusive(1),
            closing(snapshot_of(backend)) as snapshot,
            backend.explaining("rewrite"),
        ):
            backend.remove(repack_answers(backend, snapshot, packing=files))


def repack_answers(
    backend: Backend,
    snapshot: Snapshot,
    *,
    packing: Collection[StoreFile] = (),
    edited: Collection[str] = (),
    clean: Clean | None = None,
) -> list[StoreFile]:
    """Write again the files that have an answer to remove, move or change, and those in `packing`. Return the old ones.

    The answers of a deleted or `edited` trace go, and a shared one's move to where it is. With `clean`, the reasons
    are redacted, and all answers about an earlier state of a trace go, since nobody can tell what they quote.
    """
    if not snapshot.answer_files:
        return []
    show_answers(snapshot, snapshot.answer_files)
    snapshot.execute(
        f"""
        CREATE TEMP TABLE sorted AS
        SELECT answer.*, is_private AND is_shared IS NOT TRUE AS stays_private, false AS is_changed,
            trace_id IN (SELECT unnest($2::VARCHAR[]))
                OR trace_id IN (SELECT unnest($3::VARCHAR[]))
                    AND (is_shared IS NULL OR trace_id NOT IN (SELECT trace_id FROM store.selected))
                OR $4 AND is_shared IS NULL AND trace_id IN (SELECT trace_id FROM store.copies) AS must_go
        FROM (SELECT *, filename IN (SELECT unnest($5::VARCHAR[])) AS is_private FROM store.all_answers) AS answer
        LEFT JOIN (
            SELECT trace_id, {CONTENT_HASH} AS content_hash,
                bool_or(filename NOT IN (SELECT unnest($1::VARCHAR[]))) AS is_shared
            FROM store.copies GROUP BY ALL
        ) USING (trace_id, content_hash)""",
        private_files(backend, snapshot),
        list(edited),
        list(snapshot.deleted),
        clean is not None,
        [str(file) for file in snapshot.answer_files if is_private(backend, file)],
    )
    if clean:
        reasons = [reason for (reason,) in snapshot.rows("SELECT DISTINCT reason FROM sorted WHERE reason NOTNULL")]
        snapshot.execute(
            """UPDATE sorted SET reason = new, is_changed = true
            FROM (SELECT unnest(?::VARCHAR[]) AS old, unnest(?::VARCHAR[]) AS new) WHERE reason = old AND old <> new""",
            reasons,
            clean(reasons),
        )
    query = "SELECT DISTINCT filename FROM sorted WHERE must_go OR is_changed OR is_private <> stays_private"
    doomed = {name for (name,) in snapshot.rows(query)}
    for private in (False, True):
        small = [str(file) for file in packing if is_private(backend, file) == private]
        doomed.update(small if len(small) > 1 else ())
    for private in (False, True):
        kept = snapshot.arrow(
            f"""SELECT * EXCLUDE (filename, is_private, stays_private, is_changed, must_go) FROM sorted
            WHERE filename IN (SELECT unnest(?::VARCHAR[])) AND NOT must_go AND stays_private = ?
            QUALIFY {IS_BEST} ORDER BY question, trace_id, seq""",
            sorted(doomed),
            private,
        )
        if len(kept):
            _write(backend.part(private=private), kept)
    return [file for file in snapshot.answer_files if str(file) in doomed]


def _write(backend: Backend, rows: pa.Table) -> StoreFile:
    def write(sink: BinaryIO, _: str) -> None:
        options = {"compression": "zstd", "store_schema": False, "write_page_checksum": True}
        with pq.ParquetWriter(sink, rows.schema, write_statistics=False, **options) as writer:
            writer.add_key_value_metadata({FORMAT_KEY: str(FORMAT_VERSION)})
            writer.write_table(rows)

    with backend.explaining("write to"):
        return commit_file(backend, ANSWERS_SUFFIX, write)
