"""One top-level session of a person's own, with its subagents, while `--attach` follows it."""

from collections.abc import Callable

from recorder.jsontext import as_object
from recorder.opencode.client import Reader
from recorder.opencode.listening import missed_records
from recorder.opencode.recording import Recording
from recorder.stopping import Stop
from tracestore.events import Json, Trace


class Followed:
    def __init__(self, info: Json, journal: Callable[[Json], None]) -> None:
        self.id: str = info["id"]
        self.directory: str | None = info.get("directory")
        self.busy = False
        self.recording = Recording(journal)
        self._taken: tuple[int, int, str] | None = None
        self.recording.begin(self.id, {})
        self.recording.note_status(busy=False)
        self.recording.add({"type": "session.updated", "properties": {"info": info}})

    @property
    def at_rest(self) -> bool:
        """After an abort or an error, OpenCode says `idle` once before it has closed the reply, and once after."""
        messages = reversed(self.recording.sessions[self.id].ordered_messages())
        reply = next((message.info for message in messages if message.info.get("role") == "assistant"), None)
        return not self.busy and (reply is None or "completed" in as_object(reply.get("time")))

    def add(self, frame: Json) -> None:
        self.recording.add(frame)
        if frame["type"] == "session.status" and frame["properties"]["sessionID"] == self.id:
            self._set_busy(frame["properties"]["status"]["type"] != "idle")

    def catch_up(self, reader: Reader, stop: Stop) -> None:
        """After a time in which no events were heard."""
        reader, sessions = reader.within(self.directory), self.recording.sessions
        busy = self.id in stop.wait_for(reader.busy)
        missed = stop.wait_for(lambda: list(missed_records(reader, sessions, self.id)))
        pending = stop.wait_for(lambda: reader.pending("permission"))
        if missed or busy or self.busy:
            self.recording.note_gap()
        self._set_busy(busy)
        for record in missed:
            self.recording.add(record)
        for request in pending:
            if request["sessionID"] in sessions:
                self.recording.add({"type": "permission.asked", "properties": request})

    def take_news(self) -> Trace | None:
        """The trace, if it has moved on since it was last taken. OpenCode's notes after a turn do not count."""
        if not (trace := self.recording.trace()):
            return None
        unfinished = sum(event.status == "unfinished" for event in trace.events)
        earlier, self._taken = self._taken, (len(trace.events), unfinished, trace.outcome)
        return trace if self._taken != earlier else None

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.recording.note_status(busy=busy)
