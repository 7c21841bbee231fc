"""The deletion of traces: first a tombstone is written, and then the files that held them are rewritten."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tracestore.backends.base import Backend, backend_at
from tracestore.backends.tombstones import write_tombstone
from tracestore.config.project import Project
from tracestore.errors import StoreError
from tracestore.model.revisions import Revision
from tracestore.query.parts import shared_ids
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection, moment_of
from tracestore.query.snapshot import open_snapshot, restarting
from tracestore.write import compaction
from tracestore.write.forks import Copies, erase_copies, find_copies


class Doomed(NamedTuple):
    """What a deletion would remove.

    `traces` are rows of that view, oldest first. So many more were left out for being `undated`, or `resumed` after
    the selection's end. `copies` are in other traces, which stay. So do the saved `replays` of what is deleted.
    """

    traces: list[dict[str, Any]]
    undated: int
    resumed: int
    copies: Copies
    replays: list[str]


@restarting
def preview(location: Path | str, selection: Selection) -> Doomed:
    project = Project.find()
    with read_selected(location, selection, project) as (snapshot, _, undated):
        traces = snapshot.records("FROM traces JOIN store.names USING (trace_id) ORDER BY started_at, trace_id")
    selected = len(traces)
    if selection.until is not None:  # a session is as old as its last turn
        until = moment_of(selection.until, project, end_of_day=True)
        traces = [trace for trace in traces if (trace["ended_at"] or until) <= until]
    ids = [trace["trace_id"] for trace in traces]
    with open_snapshot(backend_at(location)) as snapshot:
        query = "SELECT trace_id FROM store.selected WHERE replay_of IN $1 AND trace_id NOT IN $1 ORDER BY 1"
        replays = [trace_id for (trace_id,) in snapshot.rows(query, ids)]
        return Doomed(traces, undated, selected - len(traces), find_copies(snapshot, ids), replays)


def delete_traces(backend: Backend, trace_ids: Sequence[str], copies: Copies | None = None) -> None:
    """Delete traces, and erase the `copies` of their events. Those go first, since only the traces lead to them."""
    if copies:
        compaction.purge(backend, copies, partial(erase_copies, copies))
    with open_snapshot(backend) as snapshot:
        rows = snapshot.rows("SELECT trace_id, revision FROM store.selected WHERE trace_id IN ?", list(trace_ids))
        shared = shared_ids(backend, snapshot)
        for private in (False, True):
            if editions := {key: Revision.parse(each).edition for key, each in rows if (key in shared) != private}:
                write_tombstone(backend.part(private=private), editions)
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
