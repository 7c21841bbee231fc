"""The sums, means and rates of traces, grouped by time, agent, model, project or rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.scorer import build_views, score
from replay.stats.projects import project_name
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.model.revisions import LATEST_MILLISECOND
from tracestore.query.prices import price_calls
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection, moment_of
from tracestore.query.snapshot import Snapshot, restarting

PERIODS = ("day", "week")
KEYS = (*PERIODS, "agent", "driver", "model", "project", "rule")


@dataclass(frozen=True)
class Sums:
    """What one group of traces took, and how it went. None is what no source shows.

    The `empty` traces are in no mean or rate. A mean is over the traces that have that figure.
    """

    traces: int
    empty: int
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    cost: float | None
    cost_estimated: bool
    unpriced_models: list[str]
    active_seconds: float | None
    friction: int
    judged: int
    violated: int
    rate: float | None
    mean_tokens: float | None
    mean_cost: float | None
    mean_active_seconds: float | None
    mean_friction: float | None


class Stats(NamedTuple):
    """The result of `trace stats`: each group under its values of the `keys`, and all traces as one."""

    keys: list[str]
    groups: dict[tuple[str | date | None, ...], Sums]
    total: Sums
    undated: int
    errors: list[str]


@restarting
def stats(
    store: Store,
    selection: Selection,
    by: Sequence[str],
    rules: Sequence[str],
    profile: str | None,
    rules_dirs: Sequence[Path],
) -> Stats:
    """Sum up the selected traces. Here `since` and `until` select calls, so they may cut a trace."""
    keys = list(dict.fromkeys(by))
    if unknown := next((key for key in keys if key not in KEYS), None):
        raise InputError(f"Traces cannot be grouped by '{unknown}'.", suggest(unknown, KEYS))
    project = Project.find()
    rulebook = Rulebook.load(project, rules_dirs)
    since = moment_of(selection.since, project, end_of_day=False) if selection.since else None
    until = moment_of(selection.until, project, end_of_day=True) if selection.until else None
    begun = replace(selection, since=None, until=until)
    with read_selected(store.path, begun, project, cache=store.cache) as (snapshot, _, undated):
        if since:
            undated += snapshot.undated()
        # A replay called no model.
        snapshot.keep_where(
            f"""replay_of IS NULL AND ($1::TIMESTAMPTZ IS NULL
                OR started_at >= $1 OR {LATEST_MILLISECOND} >= epoch_ms($1::TIMESTAMPTZ))""",
            since,
        )
        evaluators = Evaluators.load(project, rulebook, snapshot.case_paths(), rules, profile)
        score(snapshot, evaluators)
        build_views(snapshot, evaluators, "FROM busy_spans, friction")
        price_calls(snapshot, project.settings.prices, reported_too=True)
        snapshot.execute(_script("entries.sql"), since, until)
        _make_keys(snapshot)
        [total] = _groups(snapshot, []).values()
        return Stats(keys, _groups(snapshot, keys) if total.traces else {}, total, undated, evaluators.cases.errors)


def _make_keys(snapshot: Snapshot) -> None:
    """Make the tables that give an entry its keys. Only Python knows the local time zone."""
    quarters = snapshot.rows("SELECT DISTINCT quarter FROM stats_entries WHERE quarter NOTNULL")
    days = {quarter: datetime.fromtimestamp(quarter, UTC).astimezone().date() for (quarter,) in quarters}
    rows = ({"quarter": n, "day": str(day), "week": str(day - timedelta(day.weekday()))} for n, day in days.items())
    snapshot.make_table("stats_days", {"quarter": "BIGINT", "day": "DATE", "week": "DATE"}, rows)
    roots = snapshot.rows("SELECT DISTINCT root FROM store.selected WHERE root NOTNULL")
    names = ({"root": root, "project": project_name(root)} for (root,) in roots)
    snapshot.make_table("stats_projects", {"root": "VARCHAR", "project": "VARCHAR"}, names)
    snapshot.execute("""
        CREATE VIEW stats_traces AS
        SELECT trace_id, trace_agent AS agent, source AS driver, project
        FROM store.selected LEFT JOIN stats_projects USING (root)""")


def _groups(snapshot: Snapshot, keys: Sequence[str]) -> dict[tuple[Any, ...], Sums]:
    """The groups in the order of their keys, except that under the last one the greatest comes first."""
    query = _script("groups.sql").format(
        keys="".join(f"{key}, " for key in keys if key != "rule"),
        all_keys="".join(f"{key}, " for key in keys),
        by_rule="rule" in keys,
    )
    order = list(keys)
    if keys and keys[-1] not in PERIODS:
        order.insert(-1, "rate DESC" if keys[-1] == "rule" else "cost DESC, traces DESC")
    rows = snapshot.rows(f"FROM ({query}) ORDER BY {', '.join([*order, 'traces'])}")
    return {row[: len(keys)]: Sums(*row[len(keys) :]) for row in rows}


def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
