"""A live session as a list of records: OpenCode's events, and the recorder's own. The trace follows from them."""

import json
from collections.abc import Callable
from dataclasses import replace

from recorder.cassette.codec import add_cassette
from recorder.drivers.workspace import Change, FileListing
from recorder.formats.opencode.sessions import Sessions
from recorder.formats.opencode.trace_builder import normalise
from recorder.normalize.jsontext import as_object, without
from tracestore.model.events import Event, FileEffect, FileOp, Json, Outcome, Trace

_OPS: dict[str, FileOp] = {"deleted": "delete", "unchanged": "keep"}
_LONGEST_SUMMARY = 300
_MID_TURN = {"outcome": "interrupted", "outcome_reason": "the recording ended in the middle of a turn"}


class Recording:
    def __init__(self, journal: Callable[[Json], None] | None = None) -> None:
        self.sessions = Sessions()
        self.session_id: str | None = None
        self._journal = journal
        self._last_journalled: Json | None = None
        self._facts: Json = {}
        self._changes: list[Change] | None = None
        self._listing: Json | None = None
        self._ending: Json = {"outcome": "interrupted", "outcome_reason": "the recorder was killed"}
        self._has_gap = False
        self._exchanges: list[tuple[Json, Json]] = []

    def begin(self, session_id: str, facts: Json) -> None:
        """`facts` are fields of the trace."""
        self.add({"type": "recording.began", "session_id": session_id, "facts": facts})

    def end(self, outcome: Outcome, reason: str | None, changes: list[Change], listing: FileListing) -> None:
        files = {"changes": [change._asdict() for change in changes], "listing": listing._asdict()}
        self.add({"type": "recording.ended", "ending": {"outcome": outcome, "outcome_reason": reason}, **files})

    def note_status(self, *, busy: bool) -> None:
        """In place of `end`, for a session that may always go on. While it is idle, its last turn gives the outcome."""
        self.add({"type": "recording.status", "ending": _MID_TURN if busy else {}})

    def note_gap(self) -> None:
        """The session went on unwatched, and a permission prompt that was answered then has left no mark."""
        self.add({"type": "recording.gap"})

    def add_exchange(self, exchange: Json, extra: Json) -> None:
        """The proxy's thread may call this."""
        self.add({"type": "recording.exchange", "exchange": exchange, "extra": extra})

    def add(self, record: Json) -> None:
        if record.get("type") == "recording.began":
            self.session_id, self._facts = record["session_id"], record["facts"]
        elif record.get("type") == "recording.ended":
            self._ending, self._changes = record["ending"], [Change(**change) for change in record["changes"]]
            self._listing = record["listing"]
        elif record.get("type") == "recording.status":
            self._ending = record["ending"]
        elif record.get("type") == "recording.gap":
            self._has_gap = True
        elif record.get("type") == "recording.exchange":
            self._exchanges.append((record["exchange"], record["extra"]))
        elif not self.sessions.apply(record):
            return
        if self._journal and (durable := _durable(record)):
            if (content := without(durable, "id", "received")) != self._last_journalled:
                self._journal(durable)
            self._last_journalled = content

    def trace(self) -> Trace | None:
        """None if no prompt was sent."""
        if self.session_id is None or not self.sessions[self.session_id].messages:
            return None
        trace = replace(normalise(self.session_id, self.sessions), recorded=True, **self._facts, **self._ending)
        if self._has_gap and "permissions" not in trace.blind_spots:
            trace.blind_spots.append("permissions")
        if self._changes is not None:
            trace.blind_spots = [spot for spot in trace.blind_spots if spot != "file_contents"]
        for change in self._changes or ():
            effect = FileEffect(_OPS.get(change.what, "write"), change.path, "filesystem")
            extra = {key: value for key, value in change._asdict().items() if value and key not in ("path", "text")}
            trace.append(Event("file", trace.trace_id, output=change.text, files=[effect], extra=extra))
        if self._listing and trace.events:
            trace.events[0].extra = (trace.events[0].extra or {}) | {"listing": self._listing}
        add_cassette(trace, self._exchanges)
        return trace


def summary(record: Json) -> str:
    """One line for `--debug`."""
    data = as_object(record.get("properties")) or record
    subject = as_object(data.get("part") or data.get("info") or data.get("facts")) or data
    shown = without(subject, "id", "type", "sessionID", "messageID", "parentID", "time", "path")
    return f"{record['type']} {json.dumps(shown, ensure_ascii=False)}"[:_LONGEST_SUMMARY]


def _durable(record: Json) -> Json | None:
    """Without text that is still arriving: half a secret matches no pattern, and would reach the disk."""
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
