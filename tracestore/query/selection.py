"""The selection of traces for a command. The views show only these, so no rule or query has to filter."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from tracestore.config.project import Project
from tracestore.errors import InputError, QueryError
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import subquery
from tracestore.query.times import parse_moment

OneOrSeveral = str | Sequence[str] | None


@dataclass(frozen=True)
class Selection:
    """The options that select traces. A trace must meet all that are given.

    Of several drivers, agents, models, cases or runs, it must have one. Of several conditions, it must meet each.
    """

    ids: Sequence[str] = ()
    since: str | datetime | None = None
    until: str | datetime | None = None
    agent: OneOrSeveral = None
    model: OneOrSeveral = None
    case: OneOrSeveral = None
    run: OneOrSeveral = None
    latest: bool = False
    where: OneOrSeveral = None
    driver: OneOrSeveral = None


def several(values: Sequence[Any] | os.PathLike[str] | None) -> tuple[Any, ...]:
    """No value, one or several as a tuple. A lone string is a sequence too, but of letters."""
    return (values,) if isinstance(values, str | os.PathLike) else tuple(values or ())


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
        keep(_any_of("starts_with(run_id, wanted)"), several(selection.run))
    if selection.where is not None:
        snapshot.focus()
        snapshot.complete(project.settings)
        try:
            queries = (subquery(f"SELECT trace_id FROM traces WHERE {each}") for each in several(selection.where))
            keep(" AND ".join(f"trace_id IN {query}" for query in queries) or "true")
        except QueryError as error:
            remedy = error.remedy or "Give a condition on the columns of `traces`."
            raise QueryError(f"--where: {error.cause}", remedy) from error

    undated = snapshot.undated() if selection.since is not None or selection.until is not None else 0
    for condition, moments in period_conditions(selection, project):
        keep(condition, *moments)
    if selection.latest:
        keep("""trace_id IN (
            SELECT first(trace_id ORDER BY replay_of NOTNULL, started_at DESC NULLS LAST, trace_id)
            FROM store.selected GROUP BY case_path, source, agent_key(trace_agent), trace_model, prompt_variant)""")
    snapshot.focus()
    return undated


def naming_conditions(selection: Selection, project: Project) -> Iterator[tuple[str, list[Any]]]:
    """The selection's SQL conditions on `source`, `trace_agent`, `trace_model` and `case_path`, with parameters."""
    if selection.driver is not None:
        yield _any_of("source = wanted"), [several(selection.driver)]
    if selection.agent is not None:
        names = [name for agent in several(selection.agent) for name in (agent, project.agents.name(agent))]
        yield _any_of("agent_key(trace_agent) = agent_key(wanted)"), [names]
    if selection.model is not None:
        yield _any_of("path_ends_with(trace_model, wanted)"), [several(selection.model)]
    if selection.case is not None:
        globs = [f"*/{_case_glob(case, project)}{member}" for case in several(selection.case) for member in ("", "#*")]
        yield _any_of("'/' || case_path GLOB wanted"), [globs]


def period_conditions(selection: Selection, project: Project) -> Iterator[tuple[str, list[datetime]]]:
    """The selection's SQL conditions on `started_at`, each with its parameter."""
    if selection.since is not None:
        yield "started_at >= ?", [moment_of(selection.since, project, end_of_day=False)]
    if selection.until is not None:
        yield "started_at <= ?", [moment_of(selection.until, project, end_of_day=True)]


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


def _any_of(condition: str) -> str:
    """A condition that holds if `condition` does for some `wanted` in the list that is its parameter."""
    return f"list_bool_or([{condition} FOR wanted IN ?::VARCHAR[]])"


def moment_of(value: str | datetime, project: Project, *, end_of_day: bool) -> datetime:
    if isinstance(value, datetime):
        return value.astimezone()
    return parse_moment(value, project.root, end_of_day=end_of_day)


def _case_glob(pattern: str, project: Project) -> str:
    """A glob for the end of a case's path. DuckDB's `*` already crosses folders."""
    if os.path.exists(path := Path(pattern)) and (pattern := project.relative(path)) and path.is_dir():
        pattern = "*" if pattern == "." else f"{pattern}/*"
    return pattern.replace("**/", "*").removeprefix("./").lstrip("/")
