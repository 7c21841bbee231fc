"""OpenCode's events as a session's log."""

from collections.abc import Sequence

from recorder.formats.opencode.sessions import Sessions
from recorder.formats.opencode.trace_builder import normalise
from recorder.normalize.jsontext import as_object, without
from tracestore.model.events import Json, Trace


class EventLog:
    """The `SessionLog` of OpenCode. `sessions` are the top-level one and those below it, as its events tell them."""

    def __init__(self) -> None:
        self.sessions = Sessions()
        self._last_journalled: Json | None = None

    def add(self, record: Json) -> Json | None:
        """Take in an event, and return what the journal must keep of it: nothing, if it repeats the last."""
        if not (self.sessions.apply(record) and (durable := _durable(record))):
            return None
        earlier, self._last_journalled = self._last_journalled, without(durable, "id", "received")
        return durable if self._last_journalled != earlier else None

    def to_trace(self, session_id: str, exchanges: Sequence[Json]) -> Trace | None:
        return normalise(session_id, self.sessions) if self.sessions[session_id].messages else None

    def gist(self, record: Json) -> Json:
        data = as_object(record.get("properties"))
        subject = as_object(data.get("part") or data.get("info")) or data
        return without(subject, "id", "type", "sessionID", "messageID", "parentID", "time", "path")


def _durable(record: Json) -> Json | None:
    """Return the event without text that is still arriving."""
    if record["type"] == "message.part.delta":
        return None
    if record["type"] != "message.part.updated":
        return record
    part = record["properties"]["part"]
    state, times = as_object(part.get("state")), as_object(part.get("time"))
    if "start" in times and "end" not in times:
        return None
    if state.get("status") in ("pending", "running"):
        part = part | {
            "state": without(state, "raw") | {"metadata": without(as_object(state.get("metadata")), "output")}
        }
    return record | {"properties": {"part": part}}
