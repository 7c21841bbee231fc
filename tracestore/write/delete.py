"""The deletion of traces: first a tombstone is written, and then the files that held them are rewritten."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tracestore.backends.base import Backend
from tracestore.backends.tombstones import write_tombstone
from tracestore.config.project import Project
from tracestore.errors import StoreError
from tracestore.model.revisions import Revision
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import open_snapshot, restarting
from tracestore.write import compaction


@restarting
def preview(location: Path | str, selection: Selection) -> tuple[list[dict[str, Any]], int]:
    """The rows of `traces` that are selected, oldest first, and how many were left out for having no date."""
    with read_selected(location, selection, Project.find()) as selected:
        return selected.snapshot.records("FROM traces ORDER BY started_at, trace_id"), selected.undated


def delete_traces(backend: Backend, trace_ids: Sequence[str]) -> None:
    with open_snapshot(backend) as snapshot:
        rows = snapshot.rows("SELECT trace_id, revision FROM store.selected WHERE trace_id IN ?", list(trace_ids))
        write_tombstone(backend, {trace_id: Revision.parse(revision).edition for trace_id, revision in rows})
    try:
        compaction.purge(backend)
    except StoreError as error:
        remedy = "The traces no longer count, but their bytes remain until `trace compact` succeeds."
        raise StoreError(str(error), remedy) from error


def retire(backend: Backend, parts: set[str]) -> int:
    """Delete the traces that are parts of others, and return how many were stored. None can come alone later."""
    if not parts:
        return 0
    with open_snapshot(backend) as snapshot:
        stored = parts.intersection(snapshot.trace_ids())
        if unseen := parts.difference(stored, snapshot.deleted):
            write_tombstone(backend, dict.fromkeys(sorted(unseen), 0))
    if stored:
        delete_traces(backend, sorted(stored))
    return len(stored)
