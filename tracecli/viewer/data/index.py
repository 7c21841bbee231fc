"""Traces with their verdicts, as small tables in memory, so that a page never has to read the whole store."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa

from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.results import TraceResult, Violation
from replay.evaluation.scorer import attach_cases, attach_labels, build_views
from replay.evaluation.views import VERDICT_VIEWS
from tracestore.backends.files import StoreFile
from tracestore.errors import InputError
from tracestore.query.selection import resolve_id
from tracestore.query.snapshot import Snapshot

Record = dict[str, Any]

# A trace has no duration if its source's times contradict each other.
SECONDS = "if(ended_at >= started_at, round(epoch(ended_at - started_at), 3), NULL)"
_FACTS = f"""
    SELECT trace_id, name, {SECONDS} AS seconds, coalesce(model_seconds, 0) + tool_seconds AS active_seconds,
        tool_calls, input_tokens, output_tokens, cost, cost_estimated, unpriced_models,
        trace_id IN (FROM unused_traces) AS is_unused
    FROM traces JOIN store.names USING (trace_id) LEFT JOIN trace_times USING (trace_id)"""
_CASE_ANSWERS = """
    SELECT trace_id, rule, label, is_right(label, types, found) AS is_right
    FROM scores.right_answers
    LEFT JOIN (SELECT trace_id, rule, list(type) AS found FROM scores.violations GROUP BY ALL) USING (trace_id, rule)"""
_VIOLATION = [field.name for field in fields(Violation)]


class NoSuchTraceError(InputError):
    """The error for an id that names no trace, or several."""


class Catalogue(NamedTuple):
    """A store's traces with their trace-level columns, and its files by name."""

    traces: pa.Table
    files: Mapping[str, StoreFile]

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        query = "SELECT *, trace_id IN (FROM store.replaced) AS replaced FROM store.selected"
        return cls(snapshot.arrow(query), snapshot.named)


class Facts(NamedTuple):
    """The names and totals of a batch of traces."""

    table: pa.Table

    @classmethod
    def of(cls, snapshot: Snapshot, evaluators: Evaluators) -> Self:
        attach_cases(snapshot, evaluators)
        build_views(snapshot, evaluators, "FROM traces, trace_times, unused_traces")
        return cls(snapshot.arrow(_FACTS))


class Scores(NamedTuple):
    """The verdicts of a batch of traces, as Arrow tables that can pass between processes."""

    trace_verdicts: pa.Table
    verdicts: pa.Table
    violations: pa.Table
    case_answers: pa.Table

    @classmethod
    def in_tables(cls, scored: Snapshot) -> Self:
        attach_labels(scored, ())
        tables = {name: scored.arrow(query) for name, query in VERDICT_VIEWS.items()}
        return cls(**tables, case_answers=scored.arrow(_CASE_ANSWERS))

    @classmethod
    def of(cls, results: Sequence[TraceResult]) -> Self:
        verdicts = [(r.trace_id, *answer, r.unknown.get(answer[0])) for r in results for answer in r.rules.items()]
        violations = [(r.trace_id, *(getattr(v, name) for name in _VIOLATION)) for r in results for v in r.violations]
        return cls(
            _table(["trace_id", "verdict", "reason"], [(r.trace_id, r.verdict, r.reason) for r in results]),
            _table(["trace_id", "rule", "verdict", "reason"], verdicts),
            _table(["trace_id", *_VIOLATION], violations),
            _table(["trace_id", "rule", "label", "is_right"], []),
        )


class TraceIndex:
    """An in-memory database with the tables of `index.sql`. Any thread may use it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.version = object()  # stands for the index in a key, and does not keep it in memory
        self._lock, self._files = threading.RLock(), catalogue.files
        self._tables = Snapshot([])
        self._tables.execute(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
        self._tables.register("given", catalogue.traces)
        columns = ", ".join(name for name, *_ in self._tables.rows("DESCRIBE viewer.catalogue"))
        self._tables.execute(f"INSERT INTO viewer.catalogue SELECT {columns} FROM given")

    @contextmanager
    def tables(self) -> Iterator[Snapshot]:
        with self._lock:
            yield self._tables

    def set_categories(self, categories: Mapping[str, str]) -> None:
        rows = ({"case_path": case, "category": category} for case, category in categories.items())
        with self.tables() as tables:
            tables.make_table("viewer.categories", {"case_path": "VARCHAR", "category": "VARCHAR"}, rows)

    def add(self, batch: Facts | Scores) -> None:
        with self.tables() as tables:
            for name, table in batch._asdict().items():
                tables.register(f"given_{name}", table)
            if isinstance(batch, Facts):
                tables.execute("INSERT INTO viewer.facts BY NAME FROM given_table")
                return
            tables.execute("""
                INSERT INTO viewer.verdicts FROM given_verdicts;
                INSERT INTO viewer.violations FROM given_violations;
                INSERT INTO viewer.case_answers FROM given_case_answers;
                INSERT INTO viewer.scores BY NAME
                SELECT * REPLACE (coalesce(errors, 0) AS errors, coalesce(unexpected, 0) AS unexpected)
                FROM given_trace_verdicts LEFT JOIN (
                    SELECT trace_id, count(*) FILTER (severity = 'error') AS errors, count(*) AS unexpected
                    FROM given_violations WHERE NOT expected GROUP BY ALL
                ) USING (trace_id)""")

    def facts(self, trace_ids: Sequence[str]) -> dict[str, Record]:
        """The rows of `viewer.facts`, as far as they are known yet."""
        with self.tables() as tables:
            rows = tables.records("FROM viewer.facts WHERE trace_id IN (SELECT unnest(?::VARCHAR[]))", trace_ids)
        return {row["trace_id"]: row for row in rows}

    def pending(self) -> int:
        with self.tables() as tables:
            [(count,)] = tables.rows("SELECT (SELECT count(*) FROM viewer.catalogue) - count(*) FROM viewer.scores")
        return int(count)

    def by_file(self) -> dict[StoreFile, list[str]]:
        """The ids of the traces, under their files. The file with the newest comes first."""
        with self.tables() as tables:
            rows = tables.rows("""
                SELECT filename, list(trace_id) FROM viewer.catalogue
                GROUP BY filename ORDER BY max(started_at) DESC NULLS LAST, filename""")
        return {self._files[name]: trace_ids for name, trace_ids in rows}

    def find(self, prefix: str) -> tuple[str, StoreFile]:
        """The whole id that starts with `prefix`, and the trace's file."""
        with self.tables() as tables:
            try:
                trace_id = resolve_id(tables, prefix, "viewer.catalogue")
            except InputError as error:
                raise NoSuchTraceError(error.cause, error.remedy) from error
            [(file,)] = tables.rows("SELECT filename FROM viewer.catalogue WHERE trace_id = ?", trace_id)
        return trace_id, self._files[file]

    def result(self, trace_id: str) -> TraceResult | None:
        """A trace's result, or None until it is scored."""
        with self.tables() as tables:
            query = "SELECT case_path, trace_agent, trace_model, verdict, reason FROM viewer.traces WHERE trace_id = ?"
            if not (found := tables.rows(f"{query} AND verdict <> 'pending'", trace_id)):
                return None
            answers = tables.rows("FROM viewer.verdicts WHERE trace_id = ? ORDER BY rule", trace_id)
            query = "FROM viewer.violations WHERE trace_id = ? ORDER BY seq NULLS LAST, rule, type, message, severity"
            violations = [Violation(*row[1:]) for row in tables.rows(query, trace_id)]
        [(case, agent, model, verdict, reason)] = found
        rules = {rule: answer for _, rule, answer, _ in answers}
        unknown = {rule: why for _, rule, answer, why in answers if answer == "unknown"}
        return TraceResult(
            trace_id, case, agent, model, verdict, reason, rules, violations, unknown, None, verdict != "fail"
        )


def _table(columns: list[str], rows: Sequence[tuple[object, ...]]) -> pa.Table:
    types = {"seq": pa.int64(), "expected": pa.bool_()}
    arrays = [pa.array([row[n] for row in rows], types.get(name, pa.string())) for n, name in enumerate(columns)]
    return pa.table(arrays, names=columns)
