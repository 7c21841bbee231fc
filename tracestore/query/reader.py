"""A command's snapshot of a store, whole or narrowed to a selection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tracestore.backends.base import backend_at
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.health import hint_at_compaction
from tracestore.query.selection import Selection, select
from tracestore.query.snapshot import Snapshot, open_snapshot


class Selected(NamedTuple):
    """A snapshot narrowed to a selection of so many `traces`. `undated` more were left out for having no date."""

    snapshot: Snapshot
    traces: int
    undated: int


@contextmanager
def read_selected(
    location: Path | str,
    selection: Selection,
    project: Project,
    *,
    allow_empty: bool | None = None,
    cache: bool = False,
) -> Iterator[Selected]:
    """Open a snapshot of the selected traces. Selecting none is an error, unless `allow_empty`.

    `allow_empty` is None for a command that has no such option, so that the remedy does not offer it.
    """
    with read(location, missing_ok=bool(allow_empty), cache=cache) as snapshot:
        stored = snapshot.count()
        undated = select(snapshot, selection, project)
        traces = snapshot.count()
        if not traces and not allow_empty:
            if not stored:
                remedy = "Add to it with `trace record` or `trace import`."
                raise InputError(f"The store {location} is empty.", remedy)
            cause = f"None of the {stored} traces is selected{f' ({undated} have no date)' if undated else ''}."
            raise InputError(cause, f"Widen the selection{', or pass --allow-empty' * (allow_empty is False)}.")
        yield Selected(snapshot, traces, undated)


@contextmanager
def read(location: Path | str, *, missing_ok: bool = False, cache: bool = False) -> Iterator[Snapshot]:
    with open_snapshot(backend_at(location), missing_ok=missing_ok, cache=cache) as snapshot:
        hint_at_compaction(snapshot)
        yield snapshot
