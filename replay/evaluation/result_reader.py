"""The results of a scoring, read from its tables as they are needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, overload

from replay.evaluation.results import Figures, TraceResult, Violation
from tracestore import Store
from tracestore.query.reader import read
from tracestore.query.snapshot import Snapshot

FIGURES = ", ".join(field.name for field in fields(Figures))
_PAGE, _FEW_PAGES = 5_000, 4  # traces, and pages


class ResultReader(Sequence[TraceResult]):
    """The result of each trace, oldest first, valid while `snapshot` is open.

    They are read a page at a time, since a million would not fit in memory as objects.
    """

    def __init__(self, snapshot: Snapshot, *, strict: bool, figures: bool) -> None:
        self.snapshot, self._has_figures = snapshot, figures
        self._sorted: dict[str, str] = {}  # the sorted copy of each table that has one
        snapshot.execute(
            """CREATE OR REPLACE TABLE scores.results AS
            SELECT row_number() OVER (ORDER BY started_at NULLS FIRST, trace_id) - 1 AS place,
                trace_id, case_path, trace_agent, trace_model, verdict, reason,
                verdict = 'pass' OR verdict = 'inconclusive' AND (set_aside OR case_path IS NULL AND NOT ?) AS ok,
                title, source, severity, unknown
            FROM scores.trace_verdicts""",
            strict,
        )
        [(self._length,)] = snapshot.rows("SELECT count(*) FROM scores.results")

    def __len__(self) -> int:
        return int(self._length)

    def __iter__(self) -> Iterator[TraceResult]:
        self._sort(len(self))
        for start in range(0, len(self), _PAGE):
            yield from self._read("place >= ? AND place < ?", start, start + _PAGE)

    @overload
    def __getitem__(self, index: int) -> TraceResult: ...
    @overload
    def __getitem__(self, index: slice) -> list[TraceResult]: ...
    def __getitem__(self, index: int | slice) -> TraceResult | list[TraceResult]:
        places = range(len(self))[index]
        return next(self.at([places])) if isinstance(places, int) else list(self.at(places))

    def at(self, places: Sequence[int]) -> Iterator[TraceResult]:
        self._sort(len(places))
        for start in range(0, len(places), _PAGE):
            wanted = list(places[start : start + _PAGE])
            results = self._read("place IN (SELECT unnest(?::BIGINT[]))", wanted)
            yield from map(dict(zip(sorted(wanted), results, strict=True)).__getitem__, wanted)

    def _sort(self, traces: int) -> None:
        """Sort the rules' rows by place before reading many `traces`, or each page would go through them all."""
        if traces > _FEW_PAGES * _PAGE and not self._sorted:
            for table in ("verdicts", "violations"):
                copy = f"scores.sorted_{table}"
                self.snapshot.execute(f"CREATE OR REPLACE TABLE {copy} AS FROM {_placed(table)} ORDER BY place")
                self._sorted[table] = copy

    def _read(self, condition: str, *parameters: object) -> list[TraceResult]:
        def rows(columns: str, table: str, order: str = "") -> list[tuple[Any, ...]]:
            source = self._sorted.get(table, _placed(table))
            query = f"SELECT trace_id, {columns} FROM {source} WHERE {condition} {order}"
            return self.snapshot.rows(query, *parameters)

        rules: dict[str, dict[str, Any]] = defaultdict(dict)
        unknown: dict[str, dict[str, str]] = defaultdict(dict)
        for trace_id, rule, verdict, why in rows("rule, verdict, why", "verdicts", "ORDER BY rule"):
            rules[trace_id][rule] = verdict
            if verdict == "unknown":
                unknown[trace_id][rule] = why
        violations: dict[str, list[Violation]] = defaultdict(list)
        in_order = "ORDER BY seq NULLS LAST, rule, type, message, severity"
        for trace_id, *values in rows("rule, type, severity, seq, message, expected", "violations", in_order):
            violations[trace_id].append(Violation(*values))
        figures = {key: Figures(*values) for key, *values in rows(FIGURES, "figures")} if self._has_figures else {}
        return [
            TraceResult(
                key,
                case,
                agent,
                model,
                verdict,
                why,
                rules[key],
                violations[key],
                unknown[key],
                figures.get(key),
                ok,
                title=title,
                driver=source,
            )
            for _, key, case, agent, model, verdict, why, ok, title, source in self.snapshot.rows(
                f"SELECT * EXCLUDE (severity, unknown) FROM scores.results WHERE {condition} ORDER BY place",
                *parameters,
            )
        ]


def _placed(table: str) -> str:
    return f"(SELECT place, own.* FROM scores.{table} AS own JOIN scores.results USING (trace_id))"


@contextmanager
def snapshot_behind(traces: Sequence[TraceResult], store: Store) -> Iterator[Snapshot]:
    """A snapshot in which just `traces` are selected, as far as the store still has them."""
    if isinstance(traces, ResultReader):
        yield traces.snapshot
        return
    with read(store.path, missing_ok=True) as snapshot:
        snapshot.keep_only(trace.trace_id for trace in traces)
        yield snapshot
