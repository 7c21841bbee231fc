"""What `trace record --attach` needs of a driver, and the writer that it gives it for the sessions."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from recorder.drivers.recording import Recording, SessionLog, summary
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from tracestore.backends.base import Backend
from tracestore.config.project import Project
from tracestore.model.events import Json


class StoredSession(NamedTuple):
    """A followed session, as it was last stored."""

    trace_id: str
    title: str | None
    outcome: str
    prompts: int


@dataclass
class _OpenSession:
    recording: Recording
    journal: Journal
    stored_state: tuple[int, int, str] | None = None


class SessionWriter:
    """The journals of sessions that have no end, and their way into the store, turn by turn.

    `stored` has the latest revision of each trace. With `debug`, `note` is told of each record.
    """

    def __init__(
        self,
        driver: str,
        backend: Backend,
        project: Project,
        redactor: Redactor,
        note: Callable[[str], None],
        *,
        debug: bool,
    ) -> None:
        self.stored: dict[str, StoredSession] = {}
        self._driver, self._backend, self._tools = driver, backend, project.settings.tools
        self._redactor, self._note, self._debug = redactor, note, debug
        self._open: dict[str, _OpenSession] = {}

    def begin(self, session_id: str, log: SessionLog) -> Recording:
        """Return a new recording of the session, with a journal of its own."""
        journal = Journal(self._backend, self._redactor)

        def keep(record: Json) -> None:
            journal.append(record)
            if self._debug:
                self._note(summary(self._redactor.redact(record), log))

        recording = Recording(log, keep)
        self._open[session_id] = _OpenSession(recording, journal)
        recording.begin(self._driver, session_id, {})
        return recording

    def store(self, session_id: str) -> None:
        """Store the session if it has moved on. An agent's notes after a turn do not count."""
        session = self._open[session_id]
        if not (trace := session.recording.trace()):
            return
        state = (len(trace.events), sum(event.status == "unfinished" for event in trace.events), trace.outcome)
        if state == session.stored_state:
            return
        session.stored_state = state
        prompts = sum(event.author == "human" and not event.copied for event in trace.events)
        ingest(self._backend, [trace], self._redactor, self._tools)  # which redacts the title too
        self.stored[trace.trace_id] = StoredSession(trace.trace_id, trace.title, trace.outcome, prompts)
        title = " ".join((trace.title or "untitled").split())
        self._note(f"Stored {trace.trace_id} after turn {prompts}, {trace.outcome}: {title}")

    def release(self, session_id: str) -> None:
        """Store the session, and remove its journal."""
        self.store(session_id)
        with closing(self._open.pop(session_id).journal) as journal:
            journal.remove()

    def close(self) -> None:
        """Leave the journals of sessions that were not released, for the next command to recover."""
        for session in self._open.values():
            session.journal.close()


class Follower(Protocol):
    """A connection to a program that a person is using. It takes no part in their sessions."""

    @property
    def url(self) -> str:
        """The program's address, without a password."""

    def follow(self, writer: SessionWriter) -> None:
        """Record sessions into `writer` until a signal comes or the program has gone, and then release them."""
