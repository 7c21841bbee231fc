"""Questions about stored traces: a list, or one trace with its verdict."""

import logging
from typing import Any, NamedTuple

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.results import TraceResult
from replay.evaluation.survey import narrow_to
from tracestore import Store
from tracestore.cases.notes import HEADINGS
from tracestore.config.project import Project
from tracestore.model.schema import EVENT_COLUMNS
from tracestore.query.prices import price_calls
from tracestore.query.reader import read
from tracestore.query.selection import Selection, select
from tracestore.query.snapshot import restarting

log = logging.getLogger(__name__)

_TELLING = ("compaction", "observation", "result without a call")


class TraceListing(NamedTuple):
    """Rows of the view `traces`, of so many that are `selected`, and the `names` of those traces."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    names: dict[str, str]
    selected: int
    undated: int


class Timeline(NamedTuple):
    """One trace with its events and its verdict."""

    trace: dict[str, Any]
    events: list[dict[str, Any]]
    result: TraceResult


@restarting
def read_listing(store: Store, selection: Selection, limit: int | None, *, named: bool) -> TraceListing:
    """The selected traces, newest first."""
    with read(store.path) as snapshot:
        undated = select(snapshot, selection, project := Project.find())
        selected = snapshot.count()
        order = "ORDER BY started_at DESC NULLS LAST, trace_id"
        snapshot.focus(f"trace_id IN (SELECT trace_id FROM store.selected {order} LIMIT ?)", limit)
        price_calls(snapshot, project.settings.prices)
        names = dict(snapshot.rows("FROM store.names")) if named else {}
        columns, rows = snapshot.stream(f"FROM traces {order}")
        return TraceListing(columns, list(rows), names, selected, undated)


@restarting
def read_timeline(store: Store, trace_id: str, profile: str | None) -> Timeline:
    project = Project.find()
    with read(store.path, cache=store.cache) as snapshot:
        evaluators = Evaluators.load(project, Rulebook.load(project), profile=profile)
        evaluation = evaluate_snapshot(snapshot, narrow_to(trace_id, snapshot, evaluators, figures=True))
        for note in (*evaluation.errors, *evaluation.warnings):
            log.warning("%s", note)
        snapshot.complete(project.settings)
        columns = ", ".join(column.name for column in EVENT_COLUMNS if column.name != "exchange")
        events = snapshot.records(f"SELECT {columns} FROM events ORDER BY seq")
        return Timeline(snapshot.records("FROM traces")[0], events, evaluation.traces[0])


def is_minor(event: dict[str, Any]) -> bool:
    """Whether a timeline leaves the event out, unless a violation points at it or all are asked for."""
    is_note = event["kind"] == "other" and not (event["text"] in _TELLING or (event["text"] or "").startswith(HEADINGS))
    return is_note or event["copied"] or event["kind"] in ("model_call", "exchange")
