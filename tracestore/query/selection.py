"""The selection of traces for a command. The views show only these, so no rule or query has to filter."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tracestore.config.project import Project
from tracestore.errors import InputError, QueryError
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import subquery
from tracestore.query.times import parse_moment


@dataclass(frozen=True)
class Selection:
    """The options that select traces. A trace must meet all that are given."""

    ids: Sequence[str] = ()
    since: str | datetime | None = None
    until: str | datetime | None = None
    agent: str | None = None
    model: str | None = None
    case: str | None = None
    run: str | None = None
    latest: bool = False
    where: str | None = None


def select(snapshot: Snapshot, selection: Selection, project: Project) -> int:
    """Narrow `snapshot`, and return how many traces were left out only because they have no date."""
    if selection == Selection():
        return 0

    def keep(condition: str, *parameters: object) -> None:
        snapshot.execute(f"DELETE FROM store.selected WHERE ({condition}) IS NOT TRUE", *parameters)

    if selection.ids:
        keep("trace_id IN (SELECT unnest(?))", [resolve_id(snapshot, prefix) for prefix in selection.ids])
    for condition, parameters in naming_conditions(selection, project):
        keep(condition, *parameters)
    if selection.run is not None:
        keep("starts_with(run_id, ?)", selection.run)
    if selection.where is not None:
        snapshot.focus()
        snapshot.complete(project.settings)
        try:
            keep(f"trace_id IN {subquery(f'SELECT trace_id FROM traces WHERE {selection.where}')}")
        except QueryError as error:
            raise QueryError(f"--where: {error.cause}", "Give a condition on the columns of `traces`.") from error

    undated = 0
    if selection.since is not None or selection.until is not None:
        [(undated,)] = snapshot.rows("SELECT count(*) FROM store.selected WHERE started_at IS NULL")
    for condition, moments in period_conditions(selection, project):
        keep(condition, *moments)
    if selection.latest:
        keep("""trace_id IN (
            SELECT first(trace_id ORDER BY replay_of NOTNULL, started_at DESC NULLS LAST, trace_id)
            FROM store.selected GROUP BY case_path, agent_key(trace_agent), trace_model)""")
    snapshot.focus()
    return int(undated)


def naming_conditions(selection: Selection, project: Project) -> Iterator[tuple[str, list[str]]]:
    """The selection's SQL conditions on `trace_agent`, `trace_model` and `case_path`, each with its parameters."""
    if selection.agent is not None:
        names = [selection.agent, project.agents.name(selection.agent)]
        yield "agent_key(trace_agent) IN (agent_key(?), agent_key(?))", names
    if selection.model is not None:
        yield "path_ends_with(trace_model, ?)", [selection.model]
    if selection.case is not None:
        glob = _case_glob(selection.case, project)
        yield "'/' || case_path GLOB '*/' || $1 OR '/' || case_path GLOB '*/' || $1 || '#*'", [glob]


def period_conditions(selection: Selection, project: Project) -> Iterator[tuple[str, list[datetime]]]:
    """The selection's SQL conditions on `started_at`, each with its parameter."""
    if selection.since is not None:
        yield "started_at >= ?", [_moment(selection.since, project, end_of_day=False)]
    if selection.until is not None:
        yield "started_at <= ?", [_moment(selection.until, project, end_of_day=True)]


def resolve_id(snapshot: Snapshot, prefix: str, table: str = "store.selected") -> str:
    """The id that is `prefix`, else the only one that starts with it."""
    query = f"SELECT trace_id FROM {table} WHERE starts_with(trace_id, ?) ORDER BY trace_id LIMIT 6"
    matches: list[str] = [trace_id for (trace_id,) in snapshot.rows(query, prefix)]
    if not matches:
        raise InputError(f"No trace's id starts with '{prefix}'.", "`trace list` shows the ids.")
    if len(matches) > 1 and matches[0] != prefix:
        listed = ", ".join(matches[:5]) + (", ..." if len(matches) > 5 else "")
        raise InputError(f"Several traces' ids start with '{prefix}': {listed}.", "Give more of the id.")
    return matches[0]


def _moment(value: str | datetime, project: Project, *, end_of_day: bool) -> datetime:
    if isinstance(value, datetime):
        return value.astimezone()
    return parse_moment(value, project.root, end_of_day=end_of_day)


def _case_glob(pattern: str, project: Project) -> str:
    """A glob for the end of a case's path. DuckDB's `*` already crosses folders."""
    if os.path.exists(path := Path(pattern)) and (pattern := project.relative(path)) and path.is_dir():
        pattern = "*" if pattern == "." else f"{pattern}/*"
    return pattern.replace("**/", "*").removeprefix("./").lstrip("/")
