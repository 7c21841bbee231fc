"""Removes traces for good: first a marker says so, and then the files that held them are rewritten."""

from collections.abc import Sequence
from typing import Any

from tracestore import compaction
from tracestore.errors import StoreError
from tracestore.folder import StoreFolder
from tracestore.markers import write_marker
from tracestore.opening import open_snapshot, restarting
from tracestore.project import Project
from tracestore.revisions import Revision
from tracestore.selection import Selection, read_selected
from tracestore.store import Store


@restarting
def preview(store: Store, selection: Selection) -> tuple[list[dict[str, Any]], int]:
    """The rows of `traces` that are selected, oldest first, and how many were left out for having no date."""
    with read_selected(store, selection, Project.find()) as selected:
        return selected.snapshot.records("FROM traces ORDER BY started_at, trace_id"), selected.undated


def delete(folder: StoreFolder, trace_ids: Sequence[str]) -> None:
    with open_snapshot(folder) as snapshot:
        rows = snapshot.rows("SELECT trace_id, revision FROM internal.selected WHERE trace_id IN ?", list(trace_ids))
        write_marker(folder, {trace_id: Revision.parse(revision).edition for trace_id, revision in rows})
    try:
        compaction.purge(folder)
    except StoreError as error:
        remedy = "The traces no longer count, but their bytes remain until `trace compact` succeeds."
        raise StoreError(str(error), remedy) from error
