"""Looking at stored traces: a query, a list, or one trace with its verdict."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from evaluators.engine.case_table import load_cases
from evaluators.engine.engine import Engine
from evaluators.engine.labels import install_labels
from evaluators.engine.scheduler import set_variables
from evaluators.rulebook.definitions import PHRASE_MACROS, SCORED_VIEWS, Rulebook, names_in
from evaluators.rulebook.labels import read_labels
from evaluators.rulebook.profiles import load_profiles, profile_named
from replay.evaluation.evaluate import score
from replay.evaluation.results import TraceResult
from replay.evaluation.scorer import Judging
from tracestore import Store
from tracestore.config.project import Project
from tracestore.model.schema import EVENT_COLUMNS
from tracestore.query.reader import read
from tracestore.query.selection import Selection, select
from tracestore.query.snapshot import Snapshot, restarting
from tracestore.query.sqltext import subquery

log = logging.getLogger(__name__)

_LISTS_TABLES = re.compile(r"(?i)\b(?:show|information_schema|duckdb_(?:views|columns))\b")
VERDICT_VIEWS = {
    "verdicts": "SELECT trace_id, rule, verdict, if(verdict = 'unknown', why, NULL) AS reason FROM internal.verdicts",
    "violations": "SELECT trace_id, rule, type, severity, seq, message, expected FROM internal.violations",
    "trace_verdicts": "SELECT trace_id, verdict, reason FROM internal.trace_verdicts",
}


class Rows(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


class TraceListing(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    selected: int
    undated: int


class Timeline(NamedTuple):
    trace: dict[str, Any]
    events: list[dict[str, Any]]
    result: TraceResult


@contextmanager
def run_query(store: Store, sql: str, profile: str | None, rules_dirs: Sequence[Path] = ()) -> Iterator[Rows]:
    """One `SELECT` over the store's views, the shared ones and the verdicts."""
    bracketed = subquery(sql)
    project = Project.find()
    rulebook = Rulebook.load(project, rules_dirs)
    with read(store.path) as snapshot:
        make_views(snapshot, sql, project, rulebook, profile)
        yield Rows(*snapshot.stream(f"FROM {bracketed}"))


def make_views(
    snapshot: Snapshot, sql: str, project: Project, rulebook: Rulebook, profile: str | None, *, scored: bool = False
) -> None:
    """Only what `sql` names is worked out. `scored` means that the caller has made the `VERDICT_VIEWS`."""
    listed = " ".join(rulebook.views) if _LISTS_TABLES.search(sql) else ""
    named = names_reached_by(sql, rulebook)
    profiles = load_profiles(project, rulebook)
    if listed or named & {"cases", *SCORED_VIEWS}:
        cases = load_cases(snapshot, project, rulebook)
        for error in cases.errors:
            log.warning("%s", error)
    if listed or "labels" in named:
        install_labels(snapshot, read_labels(project))
    if not scored and ((needs_rows := named & VERDICT_VIEWS.keys()) or listed):
        with nullcontext() if needs_rows else snapshot.narrowed("false"):  # a listing needs only their columns
            Judging(rulebook, profiles, cases, profile=profile).run(snapshot)
        for name, definition in VERDICT_VIEWS.items():
            snapshot.execute(f"CREATE VIEW {name} AS {definition}")
    engine = Engine(snapshot, rulebook, profiles)
    parameters = profile_named(profile or "openagent", profiles)
    engine.build_views(sql, parameters)
    engine.build_views(listed, parameters, empty=True)
    if names_in(sql) & PHRASE_MACROS:
        set_variables(snapshot, rulebook.phrasebook.variables())


def names_reached_by(sql: str, rulebook: Rulebook) -> set[str]:
    return names_in(sql).union(*(view.names for view in rulebook.views_used_by(sql)))


@restarting
def read_listing(store: Store, selection: Selection, limit: int | None) -> TraceListing:
    """Newest first."""
    with read(store.path) as snapshot:
        undated = select(snapshot, selection, Project.find())
        selected = snapshot.count()
        order = "ORDER BY started_at DESC NULLS LAST, trace_id"
        snapshot.focus(f"trace_id IN (SELECT trace_id FROM store.selected {order} LIMIT ?)", limit)
        columns, rows = snapshot.stream(f"FROM traces {order}")
        return TraceListing(columns, list(rows), selected, undated)


@restarting
def read_timeline(store: Store, trace_id: str, profile: str | None) -> Timeline:
    project = Project.find()
    with read(store.path) as snapshot:
        select(snapshot, Selection(ids=[trace_id]), project)
        evaluation = score(snapshot, project, Rulebook.load(project), profile=profile)
        for note in (*evaluation.errors, *evaluation.warnings):
            log.warning("%s", note)
        columns = ", ".join(column.name for column in EVENT_COLUMNS if column.name != "exchange")
        events = snapshot.records(f"SELECT {columns} FROM events ORDER BY seq")
        return Timeline(snapshot.records("FROM traces")[0], events, evaluation.traces[0])


def is_minor(event: dict[str, Any]) -> bool:
    """A timeline leaves it out, unless a violation points at it or all are asked for."""
    is_note = event["kind"] == "other" and event["text"] not in ("compaction", "observation", "result without a call")
    return is_note or event["copied"] or event["kind"] in ("model_call", "exchange")
