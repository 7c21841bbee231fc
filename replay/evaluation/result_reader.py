"""The results of a scoring, read from its tables as they are needed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from heapq import nlargest
from typing import Any, overload

from replay.evaluation.results import Figures, TraceResult, TraceVerdict, Violation
from tracestore import Store
from tracestore.query.reader import read
from tracestore.query.snapshot import Snapshot

FIGURES = ", ".join(field.name for field in fields(Figures))
_PAGE = 5_000  # traces


class ResultReader(Sequence[TraceResult]):
    """The result of each trace, oldest first, valid while `snapshot` is open.

    They are read a page at a time, since a million would not fit in memory as objects.
    """

    def __init__(self, snapshot: Snapshot, *, strict: bool, figures: bool) -> None:
        self.snapshot, self._has_figures = snapshot, figures
        snapshot.execute(
            """CREATE OR REPLACE TABLE scores.results AS
            SELECT row_number() OVER (ORDER BY started_at NULLS FIRST, trace_id) - 1 AS place,
                trace_id, case_path, trace_agent, trace_model, verdict, reason,
                verdict = 'pass' OR verdict = 'inconclusive' AND (set_aside OR case_path IS NULL AND NOT ?) AS ok
            FROM scores.trace_verdicts""",
            strict,
        )
        [(self._length,)] = snapshot.rows("SELECT count(*) FROM scores.results")

    def __len__(self) -> int:
        return int(self._length)

    def __iter__(self) -> Iterator[TraceResult]:
        for start in range(0, len(self), _PAGE):
            yield from self._read("place >= ? AND place < ?", start, start + _PAGE)

    @overload
    def __getitem__(self, index: int) -> TraceResult: ...
    @overload
    def __getitem__(self, index: slice) -> list[TraceResult]: ...
    def __getitem__(self, index: int | slice) -> TraceResult | list[TraceResult]:
        places = range(len(self))[index]
        return self.at([places])[0] if isinstance(places, int) else self.at(places)

    def at(self, places: Iterable[int]) -> list[TraceResult]:
        wanted = list(places)
        found = dict(zip(sorted(wanted), self._read("place IN (SELECT unnest(?::BIGINT[]))", wanted), strict=True))
        return [found[place] for place in wanted]

    def _read(self, condition: str, *parameters: object) -> list[TraceResult]:
        def rows(columns: str, table: str, order: str = "") -> list[tuple[Any, ...]]:
            page = f"(FROM scores.results WHERE {condition})"
            query = f"SELECT trace_id, {columns} FROM {table} SEMI JOIN {page} USING (trace_id) {order}"
            return self.snapshot.rows(query, *parameters)

        rules: dict[str, dict[str, Any]] = defaultdict(dict)
        unknown: dict[str, dict[str, str]] = defaultdict(dict)
        for trace_id, rule, verdict, why in rows("rule, verdict, why", "scores.verdicts", "ORDER BY rule"):
            rules[trace_id][rule] = verdict
            if verdict == "unknown":
                unknown[trace_id][rule] = why
        violations: dict[str, list[Violation]] = defaultdict(list)
        in_order = "ORDER BY seq NULLS LAST, rule, type, message, severity"
        for trace_id, *values in rows("rule, type, severity, seq, message, expected", "scores.violations", in_order):
            violations[trace_id].append(Violation(*values))
        figures = {key: Figures(*values) for key, *values in rows(FIGURES, "figures")} if self._has_figures else {}
        return [
            TraceResult(
                key, case, agent, model, verdict, why, rules[key], violations[key], unknown[key], figures.get(key), ok
            )
            for _, key, case, agent, model, verdict, why, ok in self.snapshot.rows(
                f"FROM scores.results WHERE {condition} ORDER BY place", *parameters
            )
        ]


def urgency(trace: TraceResult) -> int:
    """How much a trace needs a look; zero for not at all."""
    return _urgency(trace.verdict, trace.case_path, any(not violation.expected for violation in trace.violations))


def most_urgent(traces: Sequence[TraceResult], most: int) -> tuple[list[TraceResult], int]:
    """The traces that most need a look, the newest first among equals, and how many need one in all."""
    if isinstance(traces, ResultReader):
        _, rows = traces.snapshot.stream("""
            SELECT verdict, case_path, warned IS TRUE FROM scores.results LEFT JOIN (
                SELECT DISTINCT trace_id, true AS warned FROM scores.violations
                SEMI JOIN (FROM scores.results WHERE verdict = 'pass') USING (trace_id) WHERE NOT expected
            ) USING (trace_id) ORDER BY place""")
        levels = [_urgency(*row) for row in rows]
    else:
        levels = list(map(urgency, traces))
    notable = len(levels) - levels.count(0)
    places = nlargest(min(most, notable), reversed(range(len(levels))), key=levels.__getitem__)
    return traces.at(places) if isinstance(traces, ResultReader) else [traces[place] for place in places], notable


def rule_counts(traces: Sequence[TraceResult]) -> Counter[tuple[str, str]]:
    """How many traces each rule gave each answer for."""
    if not isinstance(traces, ResultReader):
        return Counter(answer for trace in traces for answer in trace.rules.items())
    rows = traces.snapshot.rows("SELECT rule, verdict, count(*) FROM scores.verdicts GROUP BY ALL")
    return Counter({(rule, verdict): count for rule, verdict, count in rows})


@contextmanager
def snapshot_behind(traces: Sequence[TraceResult], store: Store) -> Iterator[Snapshot]:
    """A snapshot in which just `traces` are selected, as far as the store still has them."""
    if isinstance(traces, ResultReader):
        yield traces.snapshot
        return
    with read(store.path, missing_ok=True) as snapshot:
        snapshot.keep_only(trace.trace_id for trace in traces)
        yield snapshot


def _urgency(verdict: TraceVerdict, case_path: str | None, has_unexpected: bool) -> int:
    if verdict == "pass":
        return int(has_unexpected)
    return 4 if verdict == "fail" else 3 if case_path else 2
