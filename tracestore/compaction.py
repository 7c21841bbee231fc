"""Rewrites files: to drop extra copies of a trace, and to pack small files together."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tracestore import damage
from tracestore.encoding import ARROW_SCHEMA
from tracestore.folder import Folder, StoreBusyError
from tracestore.health import doubles, small_files
from tracestore.packing import pack
from tracestore.snapshot import Snapshot, open_snapshot

log = logging.getLogger(__name__)


class Compaction(NamedTuple):
    files_before: int
    files_after: int
    copies_dropped: int


def compact(folder: Folder) -> Compaction:
    return _rewrite(folder, pack_small=True, patience=60)


def drop_doubles(folder: Folder) -> None:
    """After a write, so that a plain `read_parquet` sees each event once."""
    with open_snapshot(folder) as snapshot:
        if not doubles(snapshot):
            return
    try:
        _rewrite(folder, pack_small=False, patience=5)
    except StoreBusyError:
        log.warning("The store is in use, so replaced traces keep their old copies until `trace compact`.")


def _rewrite(folder: Folder, *, pack_small: bool, patience: float) -> Compaction:
    with folder.exclusive(patience), closing(Snapshot(folder.files())) as snapshot, folder.explaining("rewrite"):
        doubled = doubles(snapshot)
        # Equal copies are all rewritten, into one. Were one just removed, another git branch could remove the other.
        doomed = {copy.file for copy in doubled if not copy.sole_highest}
        if pack_small and len(small := small_files(snapshot.files)) > 1:
            doomed.update(small)
        damage.refuse(map(damage.check_fully, doomed))  # a new file would hide the damage under a good checksum

        kept: dict[Path, list[str]] = defaultdict(list)
        for name, trace_id in snapshot.rows("SELECT filename, trace_id FROM internal.selected ORDER BY started_at"):
            if Path(name) in doomed:
                kept[Path(name)].append(trace_id)
        written = pack(folder, _kept_rows(kept), _widest_schema(list(kept)))
        folder.remove(sorted(doomed))

        before = len(snapshot.files)
        dropped = len(doubled) - len({copy.trace_id for copy in doubled})
        return Compaction(before, before - len(doomed) + len(written), dropped)


def _kept_rows(kept: dict[Path, list[str]]) -> Iterator[pa.Table]:
    for file, trace_ids in kept.items():
        with pq.ParquetFile(file) as parquet:
            table = parquet.read()  # whole, because a very long trace spans row groups
        yield table.filter(pc.is_in(table["trace_id"], pa.array(trace_ids)))


def _widest_schema(files: list[Path]) -> pa.Schema:
    """Columns that a later tracestore added survive a rewrite by this one."""
    fields = {field.name: field for file in files for field in pq.read_schema(file)}
    return pa.schema([*ARROW_SCHEMA, *(field for name, field in fields.items() if name not in ARROW_SCHEMA.names)])
