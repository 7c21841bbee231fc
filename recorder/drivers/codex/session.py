"""One conversation with a running Codex: its turns, and the requests that it makes in them."""

import mimetypes
import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from recorder.drivers.base import StartContext, TurnRequest
from recorder.drivers.codex import approvals
from recorder.drivers.ending import CannotStartError, Ending, model_failure
from recorder.drivers.log_files import CopiedLogs, LogTail, line_record
from recorder.drivers.stdio import StdioProgram
from recorder.drivers.stdio_session import StdioSession
from recorder.formats.codex.lines import APPROVAL
from recorder.normalize.jsontext import as_integer, as_list, as_object, as_text
from tracestore.model.events import Json

_TOOLS = {"commandExecution": "bash", "fileChange": "apply_patch", "mcpToolCall": "mcp", "webSearch": "websearch"}
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_STATUSES = {
    **dict.fromkeys(("usageLimitExceeded", "apiKeySpendLimitExceeded", "projectSpendLimitExceeded"), 402),
    "unauthorized": 401,
    "modelNotFound": 404,
    "rateLimitExceeded": 429,
    "serverOverloaded": 503,
    "internalServerError": 500,
}
_STATUS = re.compile(r"status:? (\d{3})\b")
_NO_SUCH_METHOD = -32601


class CodexSession(StdioSession):
    """The `AgentSession` of Codex. Its threads are the one that `open_thread` starts, and the subagents'."""

    log_in = "Log in with `codex login` or set CODEX_API_KEY, choose another --model, or try --scripted."

    def __init__(self, program: StdioProgram, log: CopiedLogs, tail: LogTail, context: StartContext) -> None:
        super().__init__(program, log, tail, context)
        self._numbers = count(1)
        self._thread = ""
        self._turns: dict[str, str | None] = {}  # each busy thread's, once it has begun
        self._ended: set[str] = set()
        self._items: dict[str, Json] = {}  # those under way
        self._was_refused = False

    def ask(self, method: str, **params: object) -> Json:
        """Return the result of a request, before the first prompt."""
        number = self._request(method, **params)
        while (message := self._program.receive_at_start()).get("id") != number or "method" in message:
            pass
        if error := as_object(message.get("error")):
            raise CannotStartError(
                f"Codex did not start: {error.get('message')}", "Check that it starts in your project."
            )
        return as_object(message.get("result"))

    def initialize(self) -> None:
        self.ask("initialize", clientInfo={"name": "tracestore", "version": "1"})
        self._program.send({"method": "initialized"})

    def open_thread(self, model: str | None, config: Json) -> Json:
        """Start the thread, with `config` over the project's, and return what Codex says of it."""
        # Under any other policy nothing asks. The project's hooks are trusted as the project is.
        policy = {"approvalPolicy": "untrusted", "approvalsReviewer": "user"}
        config = config | {"bypass_hook_trust": True}
        started = self.ask("thread/start", cwd=str(self._context.directory), model=model, config=config, **policy)
        self._thread = started["thread"]["id"]
        return started

    def create(self) -> str:
        return self._thread

    def _request(self, method: str, **params: object) -> int:
        self._program.send({"id": (number := next(self._numbers)), "method": method, "params": params})
        return number

    def _begin_turn(self, turn: TurnRequest) -> None:
        self._was_refused, self._turns = False, {self._thread: None}
        inputs = [{"type": "text", "text": turn.text}, *map(self._attached, turn.attachments)]
        self._turn_request = self._request("turn/start", threadId=self._thread, input=inputs)

    def _attached(self, file: Path) -> Json:
        """Return an attachment as input. Codex takes only pictures, so a text is quoted, and anything else is named."""
        if mimetypes.guess_type(file.name)[0] in _PICTURES:
            return {"type": "localImage", "path": str(file)}
        text = "" if file.is_dir() or b"\0" in (data := file.read_bytes()) else data.decode(errors="replace")
        return {"type": "text", "text": f"\nAttached file {self._fence.shown(str(file))}{':' * bool(text)}\n{text}"}

    def _interrupt(self) -> None:
        for thread, turn in self._turns.items():
            self._request("turn/interrupt", threadId=thread, turnId=turn)

    def _handle(self, message: Json) -> None:
        params = as_object(message.get("params"))
        thread, item = str(params.get("threadId")), as_object(params.get("item"))
        match message.get("method"):
            case None if message.get("id") == self._turn_request and "error" in message:
                self._turns.clear()
                self._ending = self._failure(message["error"])
            case str(method) if "id" in message:
                result = self._answer(method, thread, params)
                unknown = {"error": {"code": _NO_SUCH_METHOD, "message": "A case cannot answer that."}}
                self._program.send({"id": message["id"]} | (unknown if result is None else {"result": result}))
            case "turn/started":
                self._turns[thread] = params["turn"]["id"]
            case "turn/completed":
                self._turns.pop(thread, None)
                self._ended.add(thread)
                if thread == self._thread:
                    self._ending = self._ending_of(params["turn"])
            case "item/started" if item["type"] != "userMessage":
                self._note_item(item)
            case "item/completed":
                self._items.pop(item["id"], None)
                self._await_children(item)
            case "error" if params.get("willRetry"):
                self._note_retry(_status_of(params["error"]), _error_text(params["error"]))
        self._is_busy = bool(self._turns)

    def _note_item(self, item: Json) -> None:
        self._items[item["id"]], self._has_answered, self._retry = item, True, ""
        if tool := _TOOLS.get(item["type"]):
            self._on_tool(tool)

    def _await_children(self, item: Json) -> None:
        """Count the subagents that an item started as busy, since their turns can begin after their parent's end."""
        if item.get("kind") == "started" or item.get("tool") == "spawnAgent":
            for child in {item.get("agentThreadId"), *as_list(item.get("receiverThreadIds"))} - {None, *self._ended}:
                self._turns.setdefault(str(child), None)

    def _ending_of(self, turn: Json) -> Ending:
        if turn["status"] == "failed":
            return self._failure(as_object(turn.get("error")))
        return (
            Ending()
            if turn["status"] == "completed" or self._was_refused
            else Ending("error", "Codex gave up its turn")
        )

    def _failure(self, error: Json) -> Ending:
        text, status, kind = _error_text(error), _status_of(error), error.get("codexErrorInfo")
        if status or isinstance(kind, dict) or self._retry:  # without a status, the connection failed
            return model_failure(status, text, self.log_in)
        if self._has_answered or kind not in (None, "other") or text.startswith("{"):  # the provider's own words
            return model_failure(400, text, self.log_in)
        return Ending("error", text, CannotStartError(f"Codex failed before its model answered: {text}"))

    def _answer(self, method: str, thread: str, params: Json) -> Json | None:
        match method:
            case "item/commandExecution/requestApproval":
                return {"decision": self._decided(approvals.on_command(params, self._approver, self._fence), thread)}
            case "item/fileChange/requestApproval":
                started = self._items.get(params["itemId"], {"id": params["itemId"]})
                return {"decision": self._decided(approvals.on_patch(started, self._approver, self._fence), thread)}
            case "item/tool/requestUserInput":
                return approvals.answers_to(params, self._approver)
            case "item/permissions/requestApproval":  # for more than the workspace
                return {"permissions": {}}
            case "mcpServer/elicitation/request":
                calls = [item for item in self._items.values() if item.get("server") == params.get("serverName")]
                if not (calls and as_object(params.get("_meta")).get("codex_approval_kind")):
                    return {"action": "decline"}  # a form, which a case cannot fill in
                return {
                    "action": self._decided(approvals.on_mcp_call(calls[-1], self._approver), thread),
                    "content": {},
                }
        return None

    def _decided(self, approval: approvals.Approval, thread: str) -> str:
        """Add a decision to its thread's rollout, where Codex leaves no mark of it, and return it in Codex's word."""
        if approval.decision == "unasked":
            return "accept"
        self._copy_logs()  # so that it follows its call
        is_granted = approval.decision == "granted"
        payload = {"type": APPROVAL, "reply": "once" if is_granted else "reject", "item": approval.item}
        line = {"timestamp": datetime.now(UTC).isoformat(), "type": "event_msg", "payload": payload}
        if file := next((name for name in self.log.names if thread in name), None):
            self._recording.add(line_record(file, line))
        # As when a person says no, the turn ends. A subagent that is cut off would never answer its parent.
        ends_turn = approval.decision == "refused" and thread == self._thread
        self._was_refused |= ends_turn
        return "accept" if is_granted else "cancel" if ends_turn else "decline"


def _error_text(error: Json) -> str:
    return ": ".join(filter(None, (as_text(error.get(key)) for key in ("message", "additionalDetails"))))


def _status_of(error: Json) -> int | None:
    """Return the HTTP status behind an error, which Codex gives in one of three ways."""
    kind, named = error.get("codexErrorInfo"), _STATUS.search(_error_text(error))
    told = (as_integer(as_object(detail).get("httpStatusCode")) for detail in as_object(kind).values())
    return next(filter(None, told), None) or _STATUSES.get(str(kind)) or (int(named[1]) if named else None)
