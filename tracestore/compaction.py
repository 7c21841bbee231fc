"""Rewrites files: to drop extra copies and deleted traces, and to pack small files together."""

import logging
from contextlib import closing
from typing import NamedTuple

from tracestore.folder import Folder, StoreBusyError, StoreFolder
from tracestore.health import doubles, small_files
from tracestore.opening import open_snapshot, restarting, snapshot_of
from tracestore.packing import repack

log = logging.getLogger(__name__)


class Compaction(NamedTuple):
    files_before: int
    files_after: int
    copies_dropped: int


def compact(folder: StoreFolder) -> Compaction:
    return _rewrite(folder, pack_small=True, patience=60)


def drop_doubles(folder: StoreFolder) -> None:
    """After a write, so that a plain `read_parquet` sees each event once."""
    if not isinstance(folder, Folder):  # without locks, each removal would make readers start again
        return
    with open_snapshot(folder) as snapshot:
        if not doubles(snapshot):
            return
    try:
        _rewrite(folder, pack_small=False, patience=5)
    except StoreBusyError:
        log.warning("The store is in use, so replaced traces keep their old copies until `trace compact`.")


def purge(folder: StoreFolder) -> None:
    """Remove the bytes of the traces that are marked as deleted."""
    _rewrite(folder, pack_small=False, patience=60)


@restarting
def _rewrite(folder: StoreFolder, *, pack_small: bool, patience: float) -> Compaction:
    with folder.exclusive(patience), closing(snapshot_of(folder)) as snapshot, folder.explaining("rewrite"):
        doubled = doubles(snapshot)
        # Equal copies are all rewritten, into one. Were one just removed, another git branch could remove the other.
        doomed = {copy.file for copy in doubled if not copy.sole_highest}
        if pack_small and len(small := small_files(snapshot.files)) > 1:
            doomed.update(small)

        kept = {file: ids for file, ids in snapshot.selected_by_file().items() if file in doomed}
        written = repack(folder, kept | {file: [] for file in sorted(doomed - kept.keys())})
        folder.remove(sorted(doomed))

        before = len(snapshot.files)
        dropped = len(doubled) - len({copy.trace_id for copy in doubled if not copy.deleted})
        return Compaction(before, before - len(doomed) + len(written), dropped)
