"""Compaction: the rewriting of files to drop extra copies and deleted traces, pack small files and renew stale ones."""

import logging
from contextlib import closing
from typing import NamedTuple

from tracestore.backends.base import Backend
from tracestore.backends.local import LocalBackend
from tracestore.errors import StoreBusyError
from tracestore.query.health import duplicate_copies, small_files
from tracestore.query.snapshot import open_snapshot, restarting, snapshot_of
from tracestore.write.parquet import repack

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
            if not duplicate_copies(snapshot):
                return
    try:
        _rewrite(backend, tidy=False, patience=5)
    except StoreBusyError:
        log.warning("The store is in use, so replaced traces keep their old copies until `trace compact`.")


def purge(backend: Backend) -> None:
    """Remove the bytes of the traces that have a tombstone."""
    _rewrite(backend, tidy=False, patience=60)


@restarting
def _rewrite(backend: Backend, *, tidy: bool, patience: float) -> Compaction:
    with backend.exclusive(patience), closing(snapshot_of(backend)) as snapshot, backend.explaining("rewrite"):
        doubled = duplicate_copies(snapshot)
        # Equal copies are all rewritten, into one. Were one just removed, another git branch could remove the other.
        doomed = {copy.file for copy in doubled if not copy.sole_highest}
        if tidy:
            small = small_files(snapshot.files)
            doomed.update(snapshot.stale_files, small if len(small) > 1 else ())

        kept = {file: ids for file, ids in snapshot.selected_by_file().items() if file in doomed}
        written = repack(backend, kept | {file: [] for file in sorted(doomed - kept.keys())})
        backend.remove(sorted(doomed))

        before = len(snapshot.files)
        dropped = len(doubled) - len({copy.trace_id for copy in doubled if not copy.deleted})
        return Compaction(before, before - len(doomed) + len(written), dropped)
