"""Compaction: the rewriting of files to drop extra copies and deleted traces, pack small files and renew stale ones."""

import logging
from collections.abc import Collection
from contextlib import closing
from typing import NamedTuple

from tracestore.backends.base import Backend, is_private
from tracestore.backends.local import LocalBackend
from tracestore.errors import StoreBusyError
from tracestore.query.health import duplicate_copies, small_files
from tracestore.query.parts import kept_by_file
from tracestore.query.snapshot import open_snapshot, restarting, snapshot_of
from tracestore.write.answers import Clean, repack_answers
from tracestore.write.editing import Edit, with_edits
from tracestore.write.parquet import Change, repack

log = logging.getLogger(__name__)


class Compaction(NamedTuple):
    """The counts that a compaction reports."""

    files_before: int
    files_after: int
    copies_dropped: int


def compact(backend: Backend) -> Compaction:
    return _rewrite(backend, tidy=True, patience=60)


def drop_duplicates(backend: Backend, *, certain: bool = False) -> None:
    """Remove the extra copies of traces after a write, so that a plain `read_parquet` sees each event once.

    Unless it is `certain` that there are some, it looks first, which keeps no reader waiting.
    """
    if not isinstance(backend, LocalBackend):  # without locks, each removal would make readers start again
        return
    if not certain:
        with open_snapshot(backend) as snapshot:
            if not duplicate_copies(backend, snapshot):
                return
    try:
        _rewrite(backend, tidy=False, patience=5)
    except StoreBusyError:
        log.warning("The store is in use, so replaced traces keep their old copies until `trace compact`.")


def purge(
    backend: Backend, trace_ids: Collection[str] = (), edit: Edit | None = None, clean: Clean | None = None
) -> None:
    """Remove the traces that have a tombstone, and rewrite `trace_ids` as `edit` leaves them.

    The answers of both go. `clean` redacts those of the others.
    """
    change: Change = (lambda tables: with_edits(tables, trace_ids, edit)) if edit else iter
    _rewrite(backend, tidy=False, patience=60, changing=trace_ids, change=change, clean=clean)


@restarting
def _rewrite(
    backend: Backend,
    *,
    tidy: bool,
    patience: float,
    changing: Collection[str] = (),
    change: Change = iter,
    clean: Clean | None = None,
) -> Compaction:
    with backend.exclusive(patience), closing(snapshot_of(backend)) as snapshot, backend.explaining("rewrite"):
        # The answers go first, since after a crash only their traces would lead to them.
        packing = snapshot.answer_files if tidy else ()
        if outdated := repack_answers(backend, snapshot, packing=packing, edited=changing, clean=clean):
            backend.remove(outdated)
        doubled, kept = duplicate_copies(backend, snapshot), kept_by_file(backend, snapshot)
        # Equal copies are all rewritten, into one. Were one just removed, another git branch could remove the other.
        doomed = {copy.file for copy in doubled if not copy.sole_highest}
        doomed.update(file for file, ids in kept.items() if any(trace_id in changing for trace_id in ids))
        written = []
        for private in (False, True):  # no trace changes parts
            files = [file for file in dict.fromkeys([*kept, *snapshot.files]) if is_private(backend, file) == private]
            if tidy:
                small = small_files(files)
                doomed.update(snapshot.stale_files.intersection(files), small if len(small) > 1 else ())
            wanted = {file: kept.get(file, []) for file in files if file in doomed}
            written += repack(backend.part(private=private), wanted, change) if wanted else []
        backend.remove(sorted(doomed))

        before = len(snapshot.files)
        dropped = len(doubled) - len({copy.trace_id for copy in doubled if not copy.deleted})
        return Compaction(before, before - len(doomed) + len(written), dropped)
