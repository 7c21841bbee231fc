"""Stored traces, out again: as ATIF, written traces or vcrpy cassettes, or into another store."""

import logging
from collections.abc import Iterator
from typing import Literal, NamedTuple

from recorder.formats import atif_writing, transcribing, vcr
from recorder.traffic.cassette import HOW_TO_RECORD
from tracestore import Store
from tracestore.encoding import from_rows
from tracestore.errors import InputError
from tracestore.events import Json
from tracestore.folder import Folder
from tracestore.project import Project
from tracestore.selection import Selection, read_selected
from tracestore.snapshot import Snapshot
from tracestore.writing import Tally, Writer

log = logging.getLogger(__name__)

Form = Literal["atif", "written", "vcr"]


class Exported(NamedTuple):
    """`total` is how many traces are selected."""

    trace_id: str
    document: Json
    total: int


def export(store: Store, selection: Selection, form: Form) -> Iterator[Exported]:
    """Oldest first. Only a trace with a cassette can be written as one."""
    with read_selected(store, selection, Project.find()) as (snapshot, _, _):
        query = "SELECT trace_id FROM internal.selected ORDER BY started_at, trace_id"
        ids = [trace_id for (trace_id,) in snapshot.rows(query)]
        if form == "vcr":
            ids = _with_cassettes(snapshot, ids, were_named=bool(selection.ids))
        for trace_id in ids:
            yield Exported(trace_id, _document(snapshot.events_of(trace_id), form), len(ids))


def _with_cassettes(snapshot: Snapshot, ids: list[str], *, were_named: bool) -> list[str]:
    having = {trace_id for (trace_id,) in snapshot.rows("SELECT trace_id FROM traces WHERE exchanges > 0")}
    if unfit := [trace_id for trace_id in ids if trace_id not in having]:
        cause = f"{unfit[0]}{f' and {len(unfit) - 1:,} more have' if unfit[1:] else ' has'} no cassette."
        if were_named or not having:
            raise InputError(cause, HOW_TO_RECORD)
        log.warning("%s", cause)
    return [trace_id for trace_id in ids if trace_id in having]


def _document(rows: list[Json], form: Form) -> Json:
    if form == "written":
        return transcribing.whole(rows)
    return (atif_writing.trajectory if form == "atif" else vcr.cassette)(from_rows(rows))


def copy(store: Store, selection: Selection, target: Store) -> Tally:
    if target.path.is_relative_to(store.path) or store.path.is_relative_to(target.path):
        cause = f"The stores {store.path} and {target.path} are the same, or one lies inside the other."
        raise InputError(cause, "Choose another folder with --to.")
    with read_selected(store, selection, Project.find()) as selected:
        return Writer(Folder(target.path)).copy(selected.snapshot)
