"""A trace at a glance: its turns, changed files, failed commands, friction and subagents."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.batches import opened
from replay.evaluation.scorer import attach_cases, build_views
from tracestore.backends.base import Backend
from tracestore.backends.files import StoreFile

KINDS = {
    "turns": "Turns",
    "files": "Files changed",
    "failures": "Failed commands",
    "friction": "Friction",
    "subagents": "Subagents",
}


class GlanceEntry(NamedTuple):
    """One thing of one of the `KINDS`, which begins at `seq` and takes in the `events`. `mark` is a turn's number."""

    kind: str
    seq: int
    mark: str | None
    text: str
    notes: list[str]
    calls: int | None
    seconds: float | None
    events: list[int]


Glance = dict[str, list[GlanceEntry]]


def read_glance(backend: Backend, evaluators: Evaluators, trace_id: str, file: StoreFile) -> Iterator[Glance]:
    """A task for a worker, since the user may have replaced the views that it reads."""
    with opened(backend, {file: [trace_id]}) as snapshot:
        attach_cases(snapshot, evaluators)
        build_views(snapshot, evaluators, "FROM turn_times, steps, failures, friction")
        rows = snapshot.rows(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
    entries = [GlanceEntry(*row) for row in rows]
    yield {kind: [entry for entry in entries if entry.kind == kind] for kind in KINDS}


def events_of(glance: Glance, kind: str, file: str = "") -> frozenset[int]:
    """The events of one kind of entry, or of one changed `file`."""
    return frozenset(seq for entry in glance.get(kind, ()) if file in ("", entry.text) for seq in entry.events)
