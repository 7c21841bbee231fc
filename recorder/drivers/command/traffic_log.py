"""A program's model traffic as its session's log. It has no other."""

from collections.abc import Sequence

from recorder.cassette.codec import unpack
from recorder.normalize.jsontext import without
from recorder.proxy.trace_builder import transcribe
from tracestore.model.events import Json, Trace


class TrafficLog:
    """The `SessionLog` of any program. Its one record of its own gives the `facts` that the traffic does not show."""

    def __init__(self) -> None:
        self._facts: Json = {}

    def add(self, record: Json) -> Json:
        self._facts = record["facts"]
        return record

    def to_trace(self, session_id: str, exchanges: Sequence[Json]) -> Trace | None:
        if not exchanges:
            return None
        trace = Trace(session_id, **self._facts)
        transcribe(trace, unpack(exchanges))
        return trace

    def gist(self, record: Json) -> Json:
        return without(record, "type")


def program_record(source: str, **facts: object) -> Json:
    """Return the record that begins a `TrafficLog`. `facts` are fields of the trace."""
    return {"type": "program.began", "facts": {"source": source, **facts}}
