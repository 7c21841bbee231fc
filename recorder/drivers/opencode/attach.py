"""The follower behind `trace record --attach`, which records the sessions of a running OpenCode and takes no part."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from recorder.drivers.base import Progress
from recorder.drivers.follower import SessionWriter
from recorder.drivers.opencode.client import ReadOnlyClient, RequestFailedError, ServerLostError
from recorder.drivers.opencode.event_log import EventLog
from recorder.drivers.opencode.event_stream import EventStream, missed_records
from recorder.normalize.jsontext import as_object
from recorder.process.signals import Stop, StoppedError
from tracestore.errors import AgentError
from tracestore.model.events import Json

log = logging.getLogger(__name__)

_MOST_IDLE = 32  # each holds its messages in memory, and its journal open
_REMEDY = "Start OpenCode with `opencode --port N`, and attach to http://127.0.0.1:N."
# Only these have a session followed: to rename or delete an old one does not.
_WORK = ("session.created", "session.status", "message.updated", "message.part.updated", "permission.asked")


class FollowedSession:
    """A top-level session that is being recorded. `sessions` are it and those below it."""

    def __init__(self, info: Json, writer: SessionWriter) -> None:
        self.id: str = info["id"]
        self.directory: str | None = info.get("directory")
        self.busy = False
        events = EventLog()
        self.sessions = events.sessions
        self.recording = writer.begin(self.id, events)
        self.recording.note_status(busy=False)
        self.recording.add({"type": "session.updated", "properties": {"info": info}})

    @property
    def at_rest(self) -> bool:
        """Whether its turn is over. After an abort or an error, OpenCode also says `idle` before the reply closes."""
        messages = reversed(self.sessions[self.id].ordered_messages())
        reply = next((message.info for message in messages if message.info.get("role") == "assistant"), None)
        return not self.busy and (reply is None or "completed" in as_object(reply.get("time")))

    def add(self, frame: Json) -> None:
        """Record an event of one of its sessions."""
        self.recording.add(frame)
        if frame["type"] == "session.status" and frame["properties"]["sessionID"] == self.id:
            self._set_busy(frame["properties"]["status"]["type"] != "idle")

    def catch_up(self, client: ReadOnlyClient, stop: Stop) -> None:
        """Record what happened while no events were heard."""
        client, sessions = client.within(self.directory), self.sessions
        busy = self.id in stop.wait_for(client.busy)
        missed = stop.wait_for(lambda: list(missed_records(client, sessions, self.id)))
        pending = stop.wait_for(lambda: client.pending("permission"))
        if missed or busy or self.busy:
            self.recording.note_gap()
        self._set_busy(busy)
        for record in missed:
            self.recording.add(record)
        for request in pending:
            if request["sessionID"] in sessions:
                self.recording.add({"type": "permission.asked", "properties": request})

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.recording.note_status(busy=busy)


class OpenCodeFollower:
    """The `Follower` of OpenCode, which hears the events of all the server's folders."""

    def __init__(self, client: ReadOnlyClient, stop: Stop, note: Progress) -> None:
        self.url = str(client.url)
        self._client, self._stop, self._note = client, stop, note
        self._stream = EventStream(client)
        self._followed: dict[str, FollowedSession] = {}  # the most recently active last
        self._heard_until: int | None = None
        self._behind = False

    def connect(self) -> None:
        """Open the event stream, or raise `AgentError`."""
        try:
            found = self._client.is_opencode()
        except ServerLostError as error:
            raise AgentError(error.cause, _REMEDY) from error
        if not (found and self._stream.start()):
            raise AgentError(f"{self.url} is not an OpenCode server that sends events.", _REMEDY)

    def follow(self, writer: SessionWriter) -> None:
        self._writer = writer
        for frame in self._frames():
            self._take(frame)
        for followed in list(self._followed.values()):
            self._release(followed)

    def close(self) -> None:
        self._stream.close()
        self._client.close()

    def _frames(self) -> Iterator[Json]:
        while not (self._stop.requested or self._stream.server_gone):
            if frame := self._stream.next_frame():
                yield frame
        if not self._stop.requested:
            self._note(f"OpenCode at {self.url} has gone.")
        self._stream.close()
        yield from iter(self._stream.next_frame, None)

    def _take(self, frame: Json) -> None:
        if frame.get("type") == "server.connected":
            self._behind = True
            if self._heard_until:
                log.warning("The event stream broke, and is open again.")
        if self._behind:
            self._catch_up()
        if not self._behind:
            self._heard_until = frame["received"]
        # Text counts once it is whole: a secret that is cut at either end matches no pattern.
        if frame.get("type") == "message.part.delta" or not (session_id := _session_id(frame)):
            return
        followed = self._holder(session_id)
        if not followed and frame["type"] in _WORK:
            created = frame["properties"]["info"] if frame["type"] == "session.created" else None
            with suppress(AgentError, StoppedError):  # the session's next event tries again
                followed = self._follow(session_id, created)
        if followed:
            self._followed[followed.id] = self._followed.pop(followed.id)
            followed.add(frame)
            if frame["type"] == "session.idle" and followed.at_rest:
                self._writer.store(followed.id)
            self._release_oldest()

    def _catch_up(self) -> None:
        """Record what is under way at the start, or happened between two streams. If that fails, it is tried again."""
        try:
            for followed in self._followed.values():
                with suppress(RequestFailedError):  # deleted meanwhile
                    followed.catch_up(self._client, self._stop)
            for directory in {None, *(followed.directory for followed in self._followed.values())}:
                with suppress(RequestFailedError):
                    for session_id in self._stop.wait_for(partial(self._active, self._client.within(directory))):
                        self._follow(session_id)
        except (AgentError, StoppedError):
            for followed in self._followed.values():
                followed.recording.note_gap()
            return
        self._behind = False
        for followed in self._followed.values():
            if not followed.busy:
                self._writer.store(followed.id)

    def _active(self, client: ReadOnlyClient) -> list[str]:
        return client.busy() + (client.updated_since(self._heard_until) if self._heard_until else [])

    def _holder(self, session_id: str) -> FollowedSession | None:
        return next((each for each in self._followed.values() if session_id in each.sessions), None)

    def _follow(self, session_id: str, created: Json | None = None) -> FollowedSession:
        """Follow and return the top-level session of this one. `created` describes one that has only now begun."""
        if followed := self._holder(session_id):
            return followed
        info = created or self._stop.wait_for(lambda: self._client.session(session_id))
        if parent_id := info.get("parentID"):
            followed = self._follow(parent_id)
            followed.add({"type": "session.updated", "properties": {"info": info}})
            return followed
        followed = self._followed[session_id] = FollowedSession(info, self._writer)
        if not created:
            try:
                followed.catch_up(self._client, self._stop)
            except (AgentError, StoppedError):
                self._release(followed)
                raise
        return followed

    def _release_oldest(self) -> None:
        for followed in [each for each in self._followed.values() if not each.busy][:-_MOST_IDLE]:
            self._release(followed)

    def _release(self, followed: FollowedSession) -> None:
        self._writer.release(followed.id)
        del self._followed[followed.id]


def _session_id(frame: Json) -> str | None:
    data = as_object(frame.get("properties"))
    subject = as_object(data.get("part") or data.get("info")) or data
    is_session = frame.get("type") in ("session.created", "session.updated")
    session_id: str | None = subject.get("id" if is_session else "sessionID")
    return session_id
