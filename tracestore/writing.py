"""Adds traces to a store, each only if it outranks the copy that is there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from tracestore.compaction import drop_doubles
from tracestore.encoding import to_table
from tracestore.events import Trace
from tracestore.folder import Folder
from tracestore.packing import pack
from tracestore.revisions import Revision
from tracestore.snapshot import open_snapshot


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    outranked: int = 0
    redactions: int = 0


class _Stored(NamedTuple):
    revision: Revision
    case_path: str | None
    prompts_hash: str | None


def write(folder: Folder, batches: Iterable[list[Trace]], *, replace: bool = False) -> Tally:
    """The traces must be redacted already. With `replace`, they win whatever the store holds."""
    folder.create()
    tally = Tally()
    with open_snapshot(folder) as snapshot, folder.explaining("write to"):
        rows = snapshot.rows("SELECT trace_id, revision, case_path, prompts_hash FROM internal.selected")
        stored = {trace_id: _Stored(Revision.parse(revision), *case) for trace_id, revision, *case in rows}
        written = pack(folder, _tables(batches, stored, replace, tally))
    if written:
        drop_doubles(folder)
    return tally


def _tables(
    batches: Iterable[list[Trace]], stored: dict[str, _Stored], replace: bool, tally: Tally
) -> Iterator[pa.Table]:
    for batch in batches:
        winners = []
        for trace in batch:
            revision = Revision.of(trace)
            if old := stored.get(trace.trace_id):
                if trace.case_path is None:
                    trace.case_path, trace.prompts_hash = old.case_path, old.prompts_hash
                revision = revision._replace(edition=_edition(trace, revision, old, replace))
                if revision <= old.revision:
                    tally.unchanged += revision == old.revision
                    tally.outranked += revision < old.revision
                    continue
                tally.updated += 1
            else:
                tally.added += 1
            tally.redactions += revision.redactions
            winners.append((trace, revision))
        if winners:
            yield to_table(winners)


def _edition(trace: Trace, revision: Revision, old: _Stored, replace: bool) -> int:
    new_case = (trace.case_path, trace.prompts_hash) != (old.case_path, old.prompts_hash)
    differs = revision.content_hash != old.revision.content_hash
    # A log only grows, but a written trace may be edited into a shorter one.
    edited = trace.source == "written" and not old.revision.recorded
    return old.revision.edition + (new_case or (differs and (replace or edited)))
