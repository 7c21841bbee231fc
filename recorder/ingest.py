"""The one way into the store: redact, describe, write."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from recorder.redaction import Redactor
from recorder.tools import describe_calls
from tracestore.events import Event, Trace
from tracestore.folder import StoreFolder
from tracestore.project import ToolSettings
from tracestore.writing import Tally, Writer

_BATCH_EVENTS = 5_000
_BATCH_CHARACTERS = 16 << 20


def ingest(
    target: StoreFolder | Writer, traces: Iterable[Trace], redactor: Redactor, tools: Mapping[str, ToolSettings] = {}
) -> Tally:
    """`tools` are the settings' own names for an agent's tools."""

    def prepared(batch: list[Trace]) -> list[Trace]:
        redactor.redact_traces(batch)
        for trace in batch:
            describe_calls(trace, tools)
        return batch

    def prepared_rest(trace: Trace, rest: Iterator[list[Event]]) -> Iterator[list[Event]]:
        for events in rest:
            yield prepared([replace(trace, events=events)])[0].events
        prepared([facts := replace(trace, events=[])])
        trace.title, trace.outcome_reason, trace.root, trace.cwd = (
            facts.title,
            facts.outcome_reason,
            facts.root,
            facts.cwd,
        )

    def started(trace: Trace) -> Trace:
        if not trace.events:  # its facts need a row to stand on
            trace.append(Event("other", trace.trace_id))
        if trace.replay_of:
            trace.forget_cost()
        trace.rest = trace.rest and prepared_rest(trace, trace.rest)
        return trace

    writer = target if isinstance(target, Writer) else Writer(target)
    return writer.write(map(prepared, _batches(map(started, traces))))


def _batches(traces: Iterable[Trace]) -> Iterator[list[Trace]]:
    """A long trace ends its batch, so that it is read to its end before the next one is asked for."""
    batch: list[Trace] = []
    events = characters = 0
    for trace in traces:
        batch.append(trace)
        events += len(trace.events)
        characters += sum(map(Event.size, trace.events))
        if events >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS or trace.rest:
            yield batch
            batch, events, characters = [], 0, 0
    if batch:
        yield batch
