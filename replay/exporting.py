"""Stored traces, out again: as ATIF or written traces, or into another store."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from recorder.formats import atif_writing, transcribing
from tracestore import Store
from tracestore.encoding import from_rows
from tracestore.errors import InputError
from tracestore.events import Json
from tracestore.folder import Folder
from tracestore.project import Project
from tracestore.selection import Selection, read_selected
from tracestore.writing import Tally, Writer

Form = Literal["atif", "written"]


class Exported(NamedTuple):
    """`total` is how many traces are selected."""

    trace_id: str
    document: Json
    total: int


def export(store: Store, selection: Selection, form: Form) -> Iterator[Exported]:
    """Oldest first."""
    with read_selected(store, selection, Project.find()) as (snapshot, total, _):
        for (trace_id,) in snapshot.rows("SELECT trace_id FROM internal.selected ORDER BY started_at, trace_id"):
            rows = snapshot.events_of(trace_id)
            document = atif_writing.trajectory(from_rows(rows)) if form == "atif" else transcribing.whole(rows)
            yield Exported(trace_id, document, total)


def copy(store: Store, selection: Selection, target: Store) -> Tally:
    if target.path.is_relative_to(store.path) or store.path.is_relative_to(target.path):
        cause = f"The stores {store.path} and {target.path} are the same, or one lies inside the other."
        raise InputError(cause, "Choose another folder with --to.")
    with read_selected(store, selection, Project.find()) as selected:
        return Writer(Folder(target.path)).copy(selected.snapshot)
