"""One conversation with a running OpenCode: its turns, and the requests that it makes in them."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from recorder.drivers.approval import Approver
from recorder.drivers.base import START_SECONDS, AgentInfo, Progress, TurnRequest
from recorder.drivers.ending import CannotStartError, Ending
from recorder.drivers.job import Job
from recorder.drivers.opencode.client import Client, RequestFailedError, ServerLostError
from recorder.drivers.opencode.event_log import EventLog
from recorder.drivers.opencode.event_stream import EventStream, missed_records, now
from recorder.drivers.opencode.faults import is_provider_fault, refusal
from recorder.drivers.opencode.model_routing import ModelRoute
from recorder.drivers.recording import Recording
from recorder.formats.opencode.parts import ABORTED, error_text, guarded_call_id
from recorder.formats.opencode.sessions import Message
from recorder.normalize.jsontext import as_list, as_object, as_text
from recorder.process.signals import Stop
from tracestore.errors import AgentError
from tracestore.model.events import Json, Outcome

_POLL_SECONDS = 1.0
_ABORT_SECONDS = 5.0
_LOADING_SECONDS = 3.0
_NAMING_SECONDS = 1.0


class OpenCodeSession:
    """The `AgentSession` of OpenCode. `permissions` are rules for this session alone.

    Its threads only wait, on the event stream and on the prompt call. All decisions are made in the caller's.
    """

    def __init__(
        self,
        client: Client,
        job: Job,
        info: AgentInfo,
        permissions: list[Json],
        routes: Sequence[ModelRoute],
        stop: Stop,
    ) -> None:
        self.info = info
        self.log = EventLog()
        self._client, self._job, self._permissions, self._routes, self._stop = client, job, permissions, routes, stop
        self._on_tool: Progress = lambda _: None
        self._stream = EventStream(client)
        self._idle = threading.Event()
        self._idle.set()
        self._prompt_error: AgentError | None = None
        self._handled: set[str] = set()
        self._next_poll = 0.0

    def create(self) -> str:
        case = self._job.case
        self._created = self._client.create_session(case.name or case.id or self._job.name, self._permissions)
        self._session = self.log.sessions[self._created["id"]]
        return self._session.id

    def listen(self, recording: Recording, approver: Approver) -> None:
        self._recording, self._approver = recording, approver
        recording.add({"type": "session.created", "properties": {"info": self._created}})
        self._stream.start()  # without the stream, polling and the messages API still make a trace

    def close(self) -> None:
        self._stream.close()

    def describe_exchange(self, exchange: Json) -> Json:
        return {key: value for route in self._routes for key, value in route.describe_exchange(exchange).items()}

    def send(self, turn: TurnRequest) -> Ending:
        earlier, earlier_notices = set(self._session.messages), len(self._session.notices)
        self._idle.clear()
        self._prompt_error, self._on_tool = None, turn.on_tool
        threading.Thread(target=self._prompt, args=[turn], daemon=True).start()

        started = self._await_turn(earlier, turn)
        timed_out = not self._idle.is_set()
        if isinstance(self._prompt_error, ServerLostError):
            raise self._prompt_error
        stalled = timed_out and self._waits_for_a_retry()
        self.finish()
        notices = list(self._session.notices.values())[earlier_notices:]
        if timed_out:
            retries = [notice.data.get("message") for notice in notices if notice.kind == "retry"]
            reason = f"took over {turn.timeout if started else START_SECONDS:g} s"
            reason += f"; the model was retried after: {retries[-1]}" if retries else ""
            return Ending("timeout", reason, provider_fault=stalled)
        if reply := self._last_reply(earlier):
            error = reply.info.get("error")
        else:
            error = next((notice.data for notice in notices if notice.kind == "error"), None)
        if error:
            outcome: Outcome = "interrupted" if error.get("name") == ABORTED else "error"
            ending = Ending(outcome, error_text(error), refusal(error, self.info.model), is_provider_fault(error))
            is_own = not ending.problem and error.get("name") == "UnknownError" and not (reply and reply.parts)
            return self._own_failure(error_text(error)) if is_own else ending
        if self._prompt_error or not reply:
            return self._own_failure(self._prompt_error.cause if self._prompt_error else "OpenCode gave no reply")
        return Ending()

    def finish(self) -> None:
        try:
            if not self._idle.is_set():
                self._client.abort(self._session.id)
                self._idle.wait(_ABORT_SECONDS)
        finally:
            deadline = time.monotonic() + _ABORT_SECONDS
            while time.monotonic() < deadline and (frame := self._stream.next_frame()):
                self._recording.add(frame)
        self._catch_up()

    def _own_failure(self, reason: str) -> Ending:
        """Return the ending of a turn that OpenCode failed. Before its model's first word, no case is at fault."""
        replies = (message for message in self._session.messages.values() if message.info.get("role") == "assistant")
        if any(reply.parts for reply in replies):
            return Ending("error", reason)
        return Ending("error", reason, CannotStartError(reason, "Check that `opencode` works in your project."))

    def _await_turn(self, earlier: set[str], turn: TurnRequest) -> bool:
        """Wait until the turn ends or its time is up, and return whether the model was called.

        The time runs from the first model call. In the first turn OpenCode is then still loading its provider, so
        there it runs from the model's first output, or from a few seconds later if that is slow to come.
        """
        deadline, started = time.monotonic() + START_SECONDS, False
        while not self._idle.is_set() and time.monotonic() < deadline and not turn.should_end():
            self._stop.check()
            self._pump()
            if reply := self._last_reply(earlier):
                loading = 0 if earlier or reply.parts else _LOADING_SECONDS
                limit = time.monotonic() + loading + turn.timeout
                deadline, started = min(deadline, limit) if started else limit, True
            if time.monotonic() > self._next_poll:
                self._poll(whole=not started)
        return started

    def _waits_for_a_retry(self) -> bool:
        """Return whether a session's latest model call has failed, and has given nothing since."""
        for session in self.log.sessions.values():
            latest = session.latest_message_id
            retried = any(notice.kind == "retry" and notice.message_id == latest for notice in session.notices.values())
            if (
                latest
                and retried
                and all(p.get("type") == "step-start" for p in session.messages[latest].parts.values())
            ):
                return True
        return False

    def _prompt(self, turn: TurnRequest) -> None:
        try:
            self._client.prompt(self._session.id, turn.text, turn.attachments, self.info.agent, self._job.model)
        except AgentError as error:
            self._prompt_error = error
        finally:
            self._idle.set()

    def _pump(self) -> None:
        if frame := self._stream.next_frame():
            self._handle(frame)

    def _handle(self, frame: Json) -> None:
        self._recording.add(frame)
        data = as_object(frame.get("properties"))
        part = as_object(data.get("part"))
        # A request can be gone by now: one refusal also rejects the others that wait.
        with suppress(RequestFailedError):
            match frame.get("type"):
                case "permission.asked" | "permission.updated" if self._is_new(data["id"]):
                    self._answer_permission(data)
                case "question.asked" if self._is_new(data["id"]):
                    self._client.answer_question(data, list(map(self._approver.answer_asked, data["questions"])))
                case _ if as_object(part.get("state")).get("status") == "running" and self._is_new(part["id"]):
                    self._on_tool(part["tool"])

    def _answer_permission(self, request: Json) -> None:
        subjects = as_list(request.get("patterns") or request.get("pattern")) or [request.get("title", "")]
        permission, file = (
            request.get("permission") or request["type"],
            as_object(request.get("metadata")).get("filepath"),
        )
        if permission == "external_directory" and file:  # its pattern is the whole folder
            subjects = [file]
        answer = self._approver.answer_permission(permission, self._guarded_tool(request), subjects)
        self._client.answer_permission(request, answer)
        replied = {"sessionID": request["sessionID"], "requestID": request["id"], "reply": answer.reply}
        self._recording.add({"type": "permission.replied", "properties": replied, "received": now()})

    def _guarded_tool(self, request: Json) -> str | None:
        """Return the tool that asks. A request can overtake the event that names it, and `write` asks as `edit`."""
        call_id, session = guarded_call_id(request), self.log.sessions[request["sessionID"]]
        parts = [part for message in session.messages.values() for part in message.parts.values()]
        deadline = time.monotonic() + _NAMING_SECONDS
        while call_id:
            if call := next((part for part in parts if part.get("callID") == call_id), None):
                return as_text(call.get("tool"))
            if time.monotonic() > deadline:
                break
            time.sleep(_NAMING_SECONDS / 20)
            with suppress(RequestFailedError):
                parts = [part for entry in self._client.messages(session.id) for part in entry["parts"]]
        return None

    def _poll(self, *, whole: bool) -> None:
        """Answer requests that the stream lost, which would hold the turn until it times out."""
        self._next_poll = time.monotonic() + _POLL_SECONDS
        with suppress(ServerLostError):  # a busy server is slow; a dead one also breaks the prompt call
            for kind in ("permission", "question"):
                for request in self._client.pending(kind):
                    self._handle({"type": f"{kind}.asked", "properties": request, "received": now()})
            if whole:
                self._catch_up()

    def _catch_up(self) -> None:
        for record in missed_records(self._client, self.log.sessions, self._session.id):
            self._recording.add(record)

    def _last_reply(self, earlier: set[str]) -> Message | None:
        new = (message for key, message in self._session.messages.items() if key not in earlier)
        return max((m for m in new if m.info.get("role") == "assistant"), key=lambda m: m.created, default=None)

    def _is_new(self, key: str) -> bool:
        new = key not in self._handled
        self._handled.add(key)
        return new
