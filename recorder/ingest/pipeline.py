"""The one way into the store: redact, describe, write."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from recorder.ingest.recall import Recall
from recorder.ingest.redaction import Redactor, texts_to_scan
from recorder.normalize.tool_calls import describe_calls
from recorder.secrets.screen import Suspects
from tracestore.backends.base import Backend
from tracestore.config.project import ToolSettings
from tracestore.model.events import Event, Trace
from tracestore.write.writer import WriteCounts, Writer

_BATCH_EVENTS = 5_000  # RE2 builds its states anew for each batch
_BATCH_CHARACTERS = 12 << 20


def ingest(
    target: Backend | Writer, traces: Iterable[Trace], redactor: Redactor, tools: Mapping[str, ToolSettings] = {}
) -> WriteCounts:
    """Redact `traces`, fill in their calls' commands and file effects, and write them to a store.

    `tools` are the settings' own names for an agent's tools.
    """

    def described(batch: list[Trace]) -> list[Trace]:
        for trace in batch:
            describe_calls(trace, tools)
        return batch

    def redacted(piece: Trace, recall: Recall | None) -> Trace:
        if recall:
            recall.hide(piece)
        redactor.redact_traces([piece])
        return piece

    def prepared_rest(trace: Trace, rest: Iterator[list[Event]], recall: Recall | None) -> Iterator[list[Event]]:
        for events in rest:
            yield described([redacted(replace(trace, events=events), recall)])[0].events
        facts = redacted(replace(trace, events=[]), recall)
        trace.title, trace.outcome_reason, trace.root, trace.cwd = (
            facts.title,
            facts.outcome_reason,
            facts.root,
            facts.cwd,
        )

    def started(trace: Trace) -> Trace:
        if not trace.events:  # the trace-level columns need a row
            trace.append(Event("other", trace.trace_id))
        if trace.replay_of:
            trace.forget_cost()
        recall = Recall(rows, redactor) if (rows := writer.redacted_copy(trace.trace_id)) else None
        if recall:
            recall.hide(trace)
        trace.rest = trace.rest and prepared_rest(trace, trace.rest, recall)
        return trace

    writer = target if isinstance(target, Writer) else Writer(target)
    return writer.write(map(described, _redacted(map(started, traces), redactor)))


def _redacted(traces: Iterable[Trace], redactor: Redactor) -> Iterator[list[Trace]]:
    """The traces in redacted batches.

    A batch is scanned while the next is read; but a long trace must be read to its end before the next is begun.
    """
    waiting: deque[tuple[list[Trace], Future[Suspects]]] = deque()

    def finished(left_waiting: int) -> Iterator[list[Trace]]:
        while len(waiting) > left_waiting:
            batch, suspects = waiting.popleft()
            redactor.redact_suspects(batch, suspects.result())
            yield batch

    with ThreadPoolExecutor(1) as scanner:
        for batch, texts in _batches(traces):
            waiting.append((batch, scanner.submit(redactor.suspects, texts)))
            yield from finished(left_waiting=0 if batch[-1].rest else 1)
        yield from finished(left_waiting=0)


def _batches(traces: Iterable[Trace]) -> Iterator[tuple[list[Trace], list[str]]]:
    """The traces in batches, each with its texts to scan. A long trace ends its batch."""
    batch: list[Trace] = []
    texts: list[str] = []
    events = characters = 0
    for trace in traces:
        batch.append(trace)
        texts += (own := texts_to_scan(trace))
        events += len(trace.events)
        characters += sum(map(len, own)) + sum(event.size() for event in trace.events if event.exchange)
        if events >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS or trace.rest:
            yield batch, texts
            batch, texts, events, characters = [], [], 0, 0
    if batch:
        yield batch, texts
