"""The totals and lists of the overview, for the traces that its filters let through."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal, NamedTuple, get_args

import pyarrow as pa

from replay.evaluation.groups import case_results
from replay.evaluation.results import CaseResult, TraceVerdict
from tracecli.viewer.data.index import Record, TraceIndex
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.periods import periods
from tracestore.config.project import Project
from tracestore.query.selection import Selection, naming_conditions, period_conditions
from tracestore.query.snapshot import Snapshot

Side = Literal["agent", "model"]

TONES = ("error", "warning", "info", "expected")  # of violations, the gravest first
SORTS = {
    "started": ["started_at"],
    "active": ["active_seconds"],
    "duration": ["seconds"],
    "tokens": ["tokens"],
    "cost": ["cost"],
    "calls": ["tool_calls"],
    "violations": ["errors", "unexpected"],
}
_COLUMNS = {
    "agent": "agent_side",
    "model": "trace_model",
    "case": "case_path",
    "category": "category",
    "variant": "prompt_variant",
    "verdict": "verdict",
}
_MOST_CHOICES = 500
_MOST_SIDES = 8
_TALLY = """count(*) AS traces, count(*) FILTER (counted) AS counted,
    count(*) FILTER (counted AND verdict = 'pass') AS passed, count(*) FILTER (counted AND verdict = 'fail') AS failed,
    avg((verdict = 'pass')::INT) FILTER (counted) AS pass_rate, count(*) FILTER (unexpected > 0) AS with_findings,
    coalesce(sum(unexpected), 0) AS findings, coalesce(sum(errors), 0) AS errors"""
# As decimals, so that the order of addition does not show. An empty session counts in the sums, and in no mean.
_SPENDING = """sum(TRY_CAST(cost AS DECIMAL(18, 10)))::DOUBLE AS total_cost,
    avg(TRY_CAST(cost AS DECIMAL(18, 10))) FILTER (NOT is_unused) AS mean_cost,
    sum(tokens) AS tokens, sum(output_tokens) AS output_tokens,
    sum(TRY_CAST(active_seconds AS DECIMAL(18, 3)))::DOUBLE AS total_active,
    median(active_seconds) FILTER (NOT is_unused) AS median_active, bool_or(cost_estimated) AS cost_estimated,
    coalesce(list_sort(list_distinct(flatten(list(unpriced_models)))), []) AS unpriced_models"""
# A source that has no clock may say the year 1, which would squeeze all else into one bar.
_PLAUSIBLE = "started_at BETWEEN '1971-01-01' AND '2300-01-01'"
_NO_HITS = pa.table({"trace_id": [""], "seq": [0], "hits": [0], "cut": [False], "snippet": [""]}).slice(0, 0)


@dataclass(frozen=True)
class Filters:
    """The overview's filters.

    Each is empty unless it is set. `rule` keeps the traces that violate it, `findings` those with any violation that
    is not expected, and `empty` those with no prompt and no tool call. `q` is text to search for.
    """

    q: str = ""
    since: str = ""
    until: str = ""
    agent: str = ""
    model: str = ""
    case: str = ""
    category: str = ""
    variant: str = ""
    verdict: str = ""
    rule: str = ""
    findings: str = ""
    empty: str = ""


class Order(NamedTuple):
    """The order of the list of traces: by one of the `SORTS`. What lacks the figure comes last either way."""

    sort: str = "started"
    ascending: bool = False

    @property
    def sql(self) -> str:
        keys = (f"{column} {'ASC' if self.ascending else 'DESC'} NULLS LAST" for column in SORTS[self.sort])
        return f"ORDER BY {', '.join(keys)}, started_at DESC NULLS LAST, trace_id"


class Series(NamedTuple):
    """Totals over time: a point for each period of one `unit`."""

    unit: str
    points: list[Record]
    undated: int


class Grid(NamedTuple):
    """Each case's pass rate on each of the `sides`, of which the rarest may be `left_out`."""

    sides: list[Record]
    left_out: int
    cases: Page[tuple[str, dict[str | None, Record]]]


def choices(index: TraceIndex) -> dict[str, Sequence[str]]:
    """The commonest values of each filter in the whole store."""

    def commonest(name: str, table: str = "traces") -> list[str]:
        column = _COLUMNS.get(name, name)
        query = f"SELECT {column} FROM viewer.{table} WHERE {column} <> '' GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
        with index.tables() as tables:
            return sorted((value for (value,) in tables.rows(query, _MOST_CHOICES)), key=str.lower)

    return {
        **{name: commonest(name) for name in ("agent", "model", "case")},
        "category": commonest("category", "categories"),
        "variant": commonest("variant"),
        "verdict": get_args(TraceVerdict),
        "rule": commonest("rule", "verdicts"),
    }


@contextmanager
def filtered(
    index: TraceIndex, filters: Filters, project: Project, hits: Sequence[pa.Table] = ()
) -> Iterator["Overview"]:
    """The overview of the traces that meet `filters`. `hits` are where events hold the text that is searched for."""
    with index.tables() as tables:
        tables.register("hits", pa.concat_tables(hits) if hits else _NO_HITS)
        tables.execute("CREATE OR REPLACE TABLE shown AS SELECT * EXCLUDE (filename) FROM viewer.traces")
        for condition, parameters in list(_conditions(tables, filters, project)):
            tables.execute(f"DELETE FROM shown WHERE ({condition}) IS NOT TRUE", *parameters)
        yield Overview(tables, lists_empty=bool(filters.empty or filters.q))


def _conditions(tables: Snapshot, filters: Filters, project: Project) -> Iterator[tuple[str, Sequence[object]]]:
    for name, column in _COLUMNS.items():
        if value := getattr(filters, name):
            # A name that the store has means that one alone. Any other is read as the commands' options read it.
            if name in ("agent", "model", "case") and not tables.rows(f"FROM shown WHERE {column} = ? LIMIT 1", value):
                yield from naming_conditions(Selection(**{name: value}), project)
            else:
                yield f"{column} = ?", [value]
    yield from period_conditions(Selection(since=filters.since or None, until=filters.until or None), project)
    if filters.rule:
        yield "trace_id IN (SELECT trace_id FROM viewer.violations WHERE rule = ?)", [filters.rule]
    if filters.findings:
        yield "unexpected > 0", []
    if filters.empty:
        yield "empty", []
    if filters.q:
        condition = """trace_id IN (SELECT trace_id FROM hits)
            OR contains(lower(concat_ws(chr(10), trace_id, title, name, case_path, reason)), lower($1))
            OR trace_id IN (SELECT trace_id FROM viewer.violations WHERE
                contains(lower(rule || '/' || type || ': ' || message), lower($1)))"""
        yield condition, [filters.q]


class Overview:
    """The queries behind the overview's charts and tables."""

    def __init__(self, tables: Snapshot, *, lists_empty: bool) -> None:
        self._tables, self._listed = tables, "true" if lists_empty else "NOT empty"
        [self.totals] = tables.records(f"""
            SELECT {_TALLY}, {_SPENDING}, count(errors) AS scored, count(tool_calls) AS read,
                count(cost) FILTER (NOT is_unused) AS priced, count(*) FILTER (is_unused) AS unused,
                count(errors) FILTER (NOT counted AND NOT is_unused) AS repeats,
                count(*) FILTER ({self._listed}) AS listed, coalesce(sum(hits), 0) AS hits
            FROM shown LEFT JOIN hits USING (trace_id)""")

    def series(self, zone: tzinfo | None) -> Series:
        query = f"SELECT min(started_at), max(started_at), count(*) FROM shown WHERE {_PLAUSIBLE}"
        [(first, last, dated)] = self._tables.rows(query)
        if not dated:
            return Series("", [], self.totals["traces"])
        unit, spans = periods(first, last, zone)
        query = f"""
            SELECT start, {_TALLY}, {_SPENDING}
            FROM (FROM shown WHERE {_PLAUSIBLE}) ASOF JOIN (SELECT unnest(?) AS start) ON started_at >= start
            GROUP BY start"""
        rows = self._tables.records(query, [span.start for span in spans])
        found = {row["start"].timestamp(): row for row in rows}
        points = [found.get(span.start.timestamp(), {"traces": 0}) | span._asdict() for span in spans]
        return Series(unit, points, self.totals["traces"] - dated)

    def rules(self) -> list[Record]:
        """Each rule's counts, the most violated first. A trace is `judged` if the rule applies and can tell."""
        return self._tables.records("""
            SELECT rule, judged, violating, unknown, coalesce(violations, 0) AS violations,
                coalesce(errors, 0) AS errors, coalesce(warnings, 0) AS warnings
            FROM (
                SELECT rule, count(*) FILTER (verdict IN ('pass', 'violate')) AS judged,
                    count(*) FILTER (verdict = 'violate') AS violating, count(*) FILTER (verdict = 'unknown') AS unknown
                FROM viewer.verdicts SEMI JOIN shown USING (trace_id) GROUP BY rule
            ) LEFT JOIN (
                SELECT rule, sum(violations)::BIGINT AS violations, count(*) FILTER (has_error) AS errors,
                    count(*) FILTER (unexpected AND NOT has_error) AS warnings
                FROM (
                    SELECT rule, count(*) AS violations, bool_or(NOT expected) AS unexpected,
                        bool_or(NOT expected AND severity = 'error') AS has_error
                    FROM viewer.violations SEMI JOIN shown USING (trace_id) GROUP BY rule, trace_id)
                GROUP BY rule
            ) USING (rule)
            ORDER BY errors DESC, violating DESC, rule""")

    def grid(self, by: Side, page: int, size: int) -> Grid:
        """A page of cases by agent or by model.

        The cases that pass least often come first. If there is no case, the sides are those of all traces.
        """
        source, side = "shown WHERE counted AND case_path NOTNULL", f"{_COLUMNS[by]} AS side"
        query = f"SELECT case_path FROM {source} GROUP BY 1 ORDER BY avg((verdict = 'pass')::INT), case_path"
        cases = Page.of([case for (case,) in self._tables.rows(query)], page, size)
        sides = self._tables.records(f"""
            SELECT {side}, {_TALLY}, {_SPENDING} FROM {source if cases.total else "shown WHERE counted"}
            GROUP BY side ORDER BY traces DESC, side""")
        query = f"""
            SELECT case_path, {side}, min(trace_id) AS trace_id, {_TALLY}
            FROM {source} AND case_path IN (SELECT unnest(?::VARCHAR[])) GROUP BY case_path, side"""
        cells: dict[str, dict[str | None, Record]] = {case: {} for case in cases.items}
        for cell in self._tables.records(query, cases.items):
            cells[cell["case_path"]][cell["side"]] = cell
        return Grid(sides[:_MOST_SIDES], len(sides[_MOST_SIDES:]), cases.holding(list(cells.items())))

    def flaky(self) -> list[CaseResult]:
        counted = "(SELECT * REPLACE (agent_side AS trace_agent) FROM shown WHERE counted)"
        return [case for case in case_results(self._tables, counted) if case.flaky]

    def traces(self, order: Order, page: int, size: int, only: Sequence[str] | None = None) -> Page[Record]:
        """A page of traces, each with its `violations` by rule and the `snippet` that a search found at `seq`."""
        source = f"shown WHERE if($1 IS NULL, {self._listed}, trace_id IN (SELECT unnest($1::VARCHAR[])))"
        places = Page.of(range(self.totals["listed"] if only is None else len(only)), page, size)
        query = f"""
            WITH listed AS (FROM {source} {order.sql} LIMIT $2 OFFSET $3)
            FROM listed LEFT JOIN hits USING (trace_id) LEFT JOIN (
                SELECT trace_id, list({{rule: rule, found: found, tone: $4[weight], seq: seq}} ORDER BY weight, rule)
                    AS violations
                FROM (
                    SELECT trace_id, rule, count(*) AS found, min(seq) AS seq,
                        min(list_position($4, if(expected, 'expected', severity))) AS weight
                    FROM viewer.violations SEMI JOIN listed USING (trace_id) GROUP BY ALL)
                GROUP BY trace_id
            ) USING (trace_id) {order.sql}"""
        return places.holding(self._tables.records(query, only, size, places.start, list(TONES)))

    def export(self, order: Order) -> tuple[list[str], list[tuple[Any, ...]]]:
        columns, rows = self._tables.stream(f"""
            SELECT trace_id, started_at, source, trace_agent AS agent, trace_model AS model, case_path, category,
                prompt_variant, if(case_path IS NULL, name, title) AS title, verdict, counted, reason, violated_rules,
                seconds, tool_calls, input_tokens, output_tokens, cost, cost_estimated, unpriced_models,
                round(active_seconds, 3) AS active_seconds, unexpected AS findings, empty
            FROM shown LEFT JOIN (
                SELECT trace_id, string_agg(rule, ' ' ORDER BY rule) AS violated_rules
                FROM viewer.verdicts WHERE verdict = 'violate' GROUP BY trace_id
            ) USING (trace_id)
            {order.sql}""")
        return columns, list(rows)
