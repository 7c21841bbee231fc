"""What a report says of all its traces at once: counts, and which traces to list first.

A `ResultReader` is asked in SQL, since a million results take long to read.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import starmap
from typing import Any

from replay.evaluation.result_reader import ResultReader
from replay.evaluation.results import TraceResult, TraceVerdict

Tally = Counter[tuple[Any, ...]]


class Urgency(IntEnum):
    """How much a trace needs a look. `UNJUDGED` is an inconclusive session that has no finding and fails nothing."""

    NONE = 0
    UNJUDGED = 1
    INFO = 2
    WARNING = 3
    INCONCLUSIVE = 4
    FAILURE = 5


def urgency(trace: TraceResult) -> Urgency:
    severities = {violation.severity for violation in trace.violations if not violation.expected}
    gravest = next((severity for severity in ("error", "warning", "info") if severity in severities), None)
    return _urgency(trace.verdict, trace.ok and trace.case_path is None, gravest)


def urgencies(traces: Sequence[TraceResult]) -> list[Urgency]:
    if not isinstance(traces, ResultReader):
        return list(map(urgency, traces))
    _, rows = traces.snapshot.stream(
        "SELECT verdict, ok AND case_path IS NULL, severity FROM scores.results ORDER BY place"
    )
    return list(starmap(cache(_urgency), rows))


def traces_at(traces: Sequence[TraceResult], places: Sequence[int]) -> Iterator[TraceResult]:
    return traces.at(places) if isinstance(traces, ResultReader) else (traces[place] for place in places)


def rule_counts(traces: Sequence[TraceResult]) -> Tally:
    """How many traces there are for each rule and answer."""
    return _tally(traces, "SELECT rule, verdict FROM scores.verdicts", lambda trace: trace.rules.items())


def finding_counts(traces: Sequence[TraceResult]) -> Tally:
    """How many violations there are for each rule and severity. What a case asks for has the severity `expected`."""
    return _tally(
        traces,
        "SELECT rule, if(expected, 'expected', severity) FROM scores.violations",
        lambda trace: ((v.rule, "expected" if v.expected else v.severity) for v in trace.violations),
    )


def unknown_counts(traces: Sequence[TraceResult]) -> Tally:
    """How many traces there are for each rule and reason why it could not tell."""
    query = "SELECT rule, why FROM scores.verdicts WHERE verdict = 'unknown'"
    return _tally(traces, query, lambda trace: trace.unknown.items())


def inconclusive_counts(traces: Sequence[TraceResult]) -> Tally:
    """How many traces are inconclusive for each reason."""
    query = "SELECT reason FROM scores.results WHERE verdict = 'inconclusive'"
    return _tally(traces, query, lambda trace: [(trace.reason,)] * (trace.verdict == "inconclusive"))


def sides_of_cases(traces: Sequence[TraceResult]) -> Tally:
    """How many traces there are for each case, driver, agent and model."""
    query = "SELECT case_path, source, trace_agent, trace_model FROM scores.results WHERE case_path NOTNULL"
    return _tally(traces, query, lambda t: [(t.case_path, t.driver, t.agent, t.model)] * (t.case_path is not None))


def _tally(
    traces: Sequence[TraceResult], query: str, keys: Callable[[TraceResult], Iterable[tuple[Any, ...]]]
) -> Tally:
    """Count the rows of `query`, or else the same rows as `keys` gives them for each trace."""
    if not isinstance(traces, ResultReader):
        return Counter(key for trace in traces for key in keys(trace))
    rows = traces.snapshot.rows(f"SELECT *, count(*) FROM ({query}) GROUP BY ALL")
    return Counter({tuple(key): count for *key, count in rows})


def _urgency(verdict: TraceVerdict, is_harmless: bool, gravest: str | None) -> Urgency:
    if verdict == "fail":
        return Urgency.FAILURE
    if verdict == "inconclusive" and not is_harmless:
        return Urgency.INCONCLUSIVE
    if gravest:
        return Urgency.INFO if gravest == "info" else Urgency.WARNING
    return Urgency.NONE if verdict == "pass" else Urgency.UNJUDGED
