"""The checks of a store's health: damaged files, doubled traces, too many small files."""

import logging
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from tracestore.backends.base import Backend
from tracestore.backends.files import StoreFile
from tracestore.backends.integrity import Damage, check_fully
from tracestore.query.parts import IS_PRIVATE, private_files, shadowed
from tracestore.query.snapshot import Snapshot, contents_of, restarting

log = logging.getLogger(__name__)

_SMALL_FILE_BYTES = 8 << 20
_SMALL_FILES_WORTH_PACKING = 100


class Copy(NamedTuple):
    """One stored copy of a trace. It is `sole_highest` if it counts and no other copy has the same revision."""

    trace_id: str
    file: StoreFile
    sole_highest: bool
    deleted: bool


class Health(NamedTuple):
    """The result of `verify`: how many files and traces there are, and what is wrong."""

    files: int
    traces: int
    damaged: list[Damage]
    doubled: list[Copy]


@restarting
def verify(backend: Backend) -> Health:
    """Read every file of a store in full, and report its damage and its doubled traces."""
    with backend.shared():
        files, deleted = contents_of(backend)
        findings = {file: check_fully(file) for file in files}
        sound = [file for file, damage in findings.items() if not damage]
        with closing(Snapshot(sound, deleted)) as snapshot:
            damaged = [damage for damage in findings.values() if damage]
            return Health(len(findings), snapshot.count(), damaged, duplicate_copies(backend, snapshot))


def duplicate_copies(backend: Backend, snapshot: Snapshot) -> list[Copy]:
    """Every copy of each trace that is stored more often than need be, or is still stored though it was deleted."""
    rows = snapshot.rows(
        f"""
        SELECT trace_id, filename,
            count(*) OVER (PARTITION BY trace_id ORDER BY revision DESC, {IS_PRIVATE}) = 1 AND NOT gone, gone
        FROM (SELECT *, trace_id NOT IN (SELECT trace_id FROM store.selected) AS gone FROM store.copies)
        WHERE trace_id || filename NOT IN (SELECT unnest(?::VARCHAR[]))
        QUALIFY count(*) OVER (PARTITION BY trace_id) > 1 OR gone
        ORDER BY trace_id, filename""",
        private_files(backend, snapshot),
        [f"{trace_id}{file}" for trace_id, file in shadowed(backend, snapshot).items()],
    )
    return [Copy(trace_id, snapshot.named[name], *standing) for trace_id, name, *standing in rows]


def small_files(files: Sequence[StoreFile]) -> list[StoreFile]:
    return [file for file in files if file.stat().st_size < _SMALL_FILE_BYTES]


def hint_at_compaction(snapshot: Snapshot) -> None:
    if (count := len(small_files([*snapshot.files, *snapshot.answer_files]))) >= _SMALL_FILES_WORTH_PACKING:
        log.warning("The store has %d small files; `trace compact` will make it faster.", count)
    elif sum(file.stat().st_size for file in snapshot.stale_files) >= _SMALL_FILE_BYTES:
        log.warning("An earlier version wrote this store; `trace compact` will make it faster.")
