"""The one way into the store: redact, describe, write."""

from collections.abc import Iterable, Iterator

from recorder.redaction import Redactor
from recorder.tools import describe_calls
from tracestore.events import Event, Trace
from tracestore.folder import Folder
from tracestore.writing import Tally, write

_BATCH_EVENTS = 5_000
_BATCH_CHARACTERS = 16 << 20


def ingest(folder: Folder, traces: Iterable[Trace], redactor: Redactor, *, replace: bool = False) -> Tally:
    return write(folder, (_prepared(batch, redactor) for batch in _batches(traces)), replace=replace)


def _batches(traces: Iterable[Trace]) -> Iterator[list[Trace]]:
    batch: list[Trace] = []
    events = characters = 0
    for trace in traces:
        batch.append(trace)
        events += len(trace.events)
        characters += sum(len(event.output or event.text or "") for event in trace.events)
        if events >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, events, characters = [], 0, 0
    if batch:
        yield batch


def _prepared(batch: list[Trace], redactor: Redactor) -> list[Trace]:
    redactor.redact_traces(batch)
    for trace in batch:
        if not trace.events:  # its facts need a row to stand on
            trace.append(Event("other", trace.trace_id))
        describe_calls(trace)
    return batch
