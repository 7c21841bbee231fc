"""A live session as a list of records, the agent's and the recorder's own, from which its trace follows."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from recorder.cassette.codec import add_cassette
from recorder.drivers.workspace import Change, FileListing
from recorder.normalize.jsontext import without
from tracestore.model.events import Event, FileEffect, FileOp, Json, Outcome, Trace

_OWN = "recording."
_OPS: dict[str, FileOp] = {"deleted": "delete", "unchanged": "keep"}
_LONGEST_SUMMARY = 300
_MID_TURN = {"outcome": "interrupted", "outcome_reason": "the recording ended in the middle of a turn"}


class SessionLog(Protocol):
    """An agent's own records of one session, on their way to its importer. Each record has a `type`."""

    def add(self, record: Json) -> Json | None:
        """Take in a record, and return what the journal must keep of it.

        That leaves out text that is still arriving: half a secret matches no pattern, and would reach the disk.
        """

    def to_trace(self, session_id: str, exchanges: Sequence[Json]) -> Trace | None:
        """Return the session as its importer would, or None if no prompt was sent. `exchanges` are its traffic."""

    def gist(self, record: Json) -> Json:
        """Return the part of a record that `--debug` shows."""


class Recording:
    """A session's log, with what only the recorder knows: its facts, its ending, file changes and model traffic.

    Each record goes to `journal`, and adding a journal's records to a new recording restores it.
    """

    def __init__(self, log: SessionLog, journal: Callable[[Json], None] = lambda _: None) -> None:
        self._log = log
        self._journal = journal
        self._session_id: str | None = None
        self._facts: Json = {}
        self._changes: list[Change] | None = None
        self._listing: Json | None = None
        self._ending: Json = {"outcome": "interrupted", "outcome_reason": "the recorder was killed"}
        self._has_gap = False
        self._events: list[Json] = []
        self.exchanges: list[tuple[Json, Json | None]] = []

    def begin(self, driver: str, session_id: str, facts: Json) -> None:
        """Add the first record, which tells recovery whose journal it is. `facts` are fields of the trace."""
        self.add({"type": "recording.began", "driver": driver, "session_id": session_id, "facts": facts})

    def end(self, outcome: Outcome, reason: str | None, changes: list[Change], listing: FileListing) -> None:
        """Add the last record: the outcome, and the state in which the agent left its files."""
        files = {"changes": [change._asdict() for change in changes], "listing": listing._asdict()}
        self.add({"type": "recording.ended", "ending": {"outcome": outcome, "outcome_reason": reason}, **files})

    def note_status(self, *, busy: bool) -> None:
        """Record whether a session that has no `end` is in a turn. If it is not, its last turn gives the outcome."""
        self.note_ending(_MID_TURN if busy else {})

    def note_ending(self, ending: Json) -> None:
        """Record the outcome and its reason, as fields of the trace, for a session whose files are not watched."""
        self.add({"type": "recording.status", "ending": ending})

    def note_gap(self) -> None:
        """Record that the session went on unwatched, so that a permission prompt may have left no mark."""
        if not self._has_gap:
            self.add({"type": "recording.gap"})

    def add_exchange(self, exchange: Json, extra: Json | None) -> None:
        """Add an exchange with the model, which is part of a cassette if it has an `extra`. Any thread may call it."""
        self.add({"type": "recording.exchange", "exchange": exchange, "extra": extra})

    def add_event(self, **fields: object) -> None:
        """Add an event of the recorder's own, which follows the agent's. Its `fields` are those of `Event`, as JSON."""
        self.add({"type": "recording.event", "fields": fields})

    def add(self, record: Json) -> None:
        """Take in a record, the agent's or the recorder's, and journal it."""
        kept: Json | None = record
        match record.get("type"):
            case "recording.began":
                self._session_id, self._facts = record["session_id"], record["facts"]
            case "recording.ended":
                self._ending, self._listing = record["ending"], record["listing"]
                self._changes = [Change(**change) for change in record["changes"]]
            case "recording.status":
                self._ending = record["ending"]
            case "recording.gap":
                self._has_gap = True
            case "recording.exchange":
                self.exchanges.append((record["exchange"], record["extra"]))
            case "recording.event":
                self._events.append(record["fields"])
            case _:
                kept = self._log.add(record)
        if kept:
            self._journal(kept)

    def trace(self) -> Trace | None:
        """Return the trace so far, or None if no prompt was sent."""
        traffic = [exchange for exchange, _ in self.exchanges]
        if self._session_id is None or not (imported := self._log.to_trace(self._session_id, traffic)):
            return None
        trace = replace(imported, recorded=True, **self._facts, **self._ending)
        if trace.asked_agent and trace.trace_agent == trace.source:  # its log names only the program
            trace.trace_agent = trace.asked_agent
            for event in trace.events:
                event.agent = trace.asked_agent if event.agent == trace.source else event.agent
        if self._ending.get("outcome") in ("timeout", "error"):  # the recorder stopped the agent, and no person
            for event in trace.events:
                if event.kind == "interruption":
                    event.kind, event.status, event.text = "error", "error", "Aborted"
        if self._has_gap and "permissions" not in trace.blind_spots:
            trace.blind_spots.append("permissions")
        if self._changes is not None:
            trace.blind_spots = [spot for spot in trace.blind_spots if spot != "file_contents"]
        for change in self._changes or ():
            effect = FileEffect(_OPS.get(change.what, "write"), change.path, "filesystem")
            extra = {key: value for key, value in change._asdict().items() if value and key not in ("path", "text")}
            trace.append(Event("file", trace.trace_id, output=change.text, files=[effect], extra=extra))
        for fields in self._events:
            trace.append(Event(session_id=trace.trace_id, **fields))
        if self._listing and trace.events:
            trace.events[0].extra = (trace.events[0].extra or {}) | {"listing": self._listing}
        add_cassette(trace, (pair for pair in self.exchanges if pair[1] is not None))
        return trace


def summary(record: Json, log: SessionLog) -> str:
    """Return a record as one line for `--debug`."""
    is_own = record["type"].startswith(_OWN)
    shown = (record.get("facts") or without(record, "type", "driver")) if is_own else log.gist(record)
    return f"{record['type']} {json.dumps(shown, ensure_ascii=False)}"[:_LONGEST_SUMMARY]
