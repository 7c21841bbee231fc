"""The follower behind `trace record --attach`, which stores the sessions of a running OpenCode and takes no part."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import NamedTuple

from recorder.drivers.opencode.client import Reader, RequestFailedError, ServerLostError
from recorder.drivers.opencode.event_stream import Listener, missed_records
from recorder.drivers.opencode.launch import credentials
from recorder.drivers.opencode.recording import Recording, summary
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object
from recorder.process.signals import Stop, StoppedError
from recorder.run.recovery import prepare_to_record
from tracestore.backends.base import Backend
from tracestore.config.project import Project
from tracestore.errors import AgentError
from tracestore.model.events import Json, Trace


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


log = logging.getLogger(__name__)

_MOST_IDLE = 32  # each holds its messages in memory, and its journal open
_REMEDY = "Start OpenCode with `opencode --port N`, and attach to http://127.0.0.1:N."
# Only these have a session followed: to rename or delete an old one does not.
_WORK = ("session.created", "session.status", "message.updated", "message.part.updated", "permission.asked")


class Stored(NamedTuple):
    trace_id: str
    title: str | None
    outcome: str
    prompts: int


class Follower:
    """`stored` has the latest revision of each trace. With `debug`, `note` is told of each event."""

    def __init__(
        self, url: str, backend: Backend, project: Project, note: Callable[[str], None], *, debug: bool = False
    ) -> None:
        self.stored: dict[str, Stored] = {}
        self._reader = Reader(url, None, *credentials())
        self._listener = Listener(self._reader)
        self._backend, self._note, self._debug = backend, note, debug
        self._redactor = Redactor(project.settings.redact, os.environ)
        self._tools = project.settings.tools
        self._stop = Stop()
        self._followed: dict[str, Followed] = {}  # the most recently active last
        self._journals: dict[str, Journal] = {}
        self._heard_until: int | None = None
        self._behind = False

    def run(self) -> None:
        """Until a signal comes, or the server has gone."""
        with self._stop.on_signals(), closing(self._reader), closing(self._listener), ExitStack() as stack:
            try:
                self._stop.wait_for(self._connect)
            except StoppedError:
                return
            prepare_to_record(self._backend, self._redactor, self._tools)
            stack.callback(self._abandon_journals)
            self._note(f"Following OpenCode at {self._reader.url} into {self._backend.path}. Ctrl-C stops.")
            for frame in self._frames():
                self._take(frame)
            for followed in list(self._followed.values()):
                self._release(followed)

    def _connect(self) -> None:
        try:
            found = self._reader.is_opencode()
        except ServerLostError as error:
            raise AgentError(error.cause, _REMEDY) from error
        if not (found and self._listener.start()):
            raise AgentError(f"{self._reader.url} is not an OpenCode server that sends events.", _REMEDY)

    def _frames(self) -> Iterator[Json]:
        while not (self._stop.requested or self._listener.server_gone):
            if frame := self._listener.next_frame():
                yield frame
        if not self._stop.requested:
            self._note(f"OpenCode at {self._reader.url} has gone.")
        self._listener.close()
        yield from iter(self._listener.next_frame, None)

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
                self._store(followed)
            self._release_oldest()

    def _catch_up(self) -> None:
        """With what is under way at the start, or happened between two streams. If it fails, it is tried again."""
        try:
            for followed in self._followed.values():
                with suppress(RequestFailedError):  # deleted meanwhile
                    followed.catch_up(self._reader, self._stop)
            for directory in {None, *(followed.directory for followed in self._followed.values())}:
                with suppress(RequestFailedError):
                    for session_id in self._stop.wait_for(partial(self._active, self._reader.within(directory))):
                        self._follow(session_id)
        except (AgentError, StoppedError):
            for followed in self._followed.values():
                followed.recording.note_gap()
            return
        self._behind = False
        for followed in self._followed.values():
            if not followed.busy:
                self._store(followed)

    def _active(self, reader: Reader) -> list[str]:
        return reader.busy() + (reader.updated_since(self._heard_until) if self._heard_until else [])

    def _holder(self, session_id: str) -> Followed | None:
        return next((each for each in self._followed.values() if session_id in each.recording.sessions), None)

    def _follow(self, session_id: str, created: Json | None = None) -> Followed:
        """The top-level session of this one. `created` describes a session that has only now begun."""
        if followed := self._holder(session_id):
            return followed
        info = created or self._stop.wait_for(lambda: self._reader.session(session_id))
        if parent_id := info.get("parentID"):
            followed = self._follow(parent_id)
            followed.add({"type": "session.updated", "properties": {"info": info}})
            return followed
        journal = self._journals[session_id] = Journal(self._backend, self._redactor)
        followed = self._followed[session_id] = Followed(info, partial(self._keep, journal))
        if not created:
            try:
                followed.catch_up(self._reader, self._stop)
            except (AgentError, StoppedError):
                self._release(followed)
                raise
        return followed

    def _keep(self, journal: Journal, record: Json) -> None:
        journal.append(record)
        if self._debug:
            self._note(summary(self._redactor.redact(record)))

    def _store(self, followed: Followed) -> None:
        if trace := followed.take_news():
            prompts = sum(event.author == "human" and not event.copied for event in trace.events)
            ingest(self._backend, [trace], self._redactor, self._tools)  # which redacts the title too
            self.stored[trace.trace_id] = Stored(trace.trace_id, trace.title, trace.outcome, prompts)
            title = " ".join((trace.title or "untitled").split())
            self._note(f"Stored {trace.trace_id} after turn {prompts}, {trace.outcome}: {title}")

    def _release_oldest(self) -> None:
        for followed in [each for each in self._followed.values() if not each.busy][:-_MOST_IDLE]:
            self._release(followed)

    def _release(self, followed: Followed) -> None:
        self._store(followed)
        del self._followed[followed.id]
        with closing(self._journals.pop(followed.id)) as journal:
            journal.remove()

    def _abandon_journals(self) -> None:
        """Those that an error has left, for the next command to recover."""
        for journal in self._journals.values():
            journal.close()


def _session_id(frame: Json) -> str | None:
    data = as_object(frame.get("properties"))
    subject = as_object(data.get("part") or data.get("info")) or data
    is_session = frame.get("type") in ("session.created", "session.updated")
    session_id: str | None = subject.get("id" if is_session else "sessionID")
    return session_id
