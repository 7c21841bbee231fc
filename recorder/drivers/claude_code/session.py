"""One conversation with a running Claude Code: its turns, and the requests that it makes in them."""

import secrets

from recorder.drivers.approval import commands_in
from recorder.drivers.base import StartContext, TurnRequest
from recorder.drivers.ending import CannotStartError, Ending, model_failure
from recorder.drivers.log_files import CopiedLogs, LogTail
from recorder.drivers.stdio import StdioProgram
from recorder.drivers.stdio_session import StdioSession
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_integer, as_list, as_object, as_text
from recorder.normalize.tool_names import neutral_name
from recorder.normalize.user_text import OUTSIDE_PROJECT
from tracestore.model.events import Json

_REFUSED = "Permission for this tool use was denied. The tool use was rejected."
_STATUSES = {"authentication_failed": 401, "billing_error": 402, "invalid_request": 400, "max_output_tokens": 400}
_FENCE = "fence"


class ClaudeSession(StdioSession):
    """The `AgentSession` of Claude Code, which was started with the id `session_id`."""

    log_in = "Log in with `claude auth login` or set ANTHROPIC_API_KEY, choose another --model, or try --scripted."

    def __init__(
        self, session_id: str, program: StdioProgram, log: CopiedLogs, tail: LogTail, context: StartContext
    ) -> None:
        super().__init__(program, log, tail, context)
        self._id = session_id
        self._was_refused = self._has_result = False
        self._error: str | None = None
        self._tasks: set[str] = set()  # the subagents and commands in the background

    def initialize(self) -> Json:
        """Return what the program offers. The hook sees each call, also one that the settings allow unasked."""
        return self.ask("initialize", hooks={"PreToolUse": [{"hookCallbackIds": [_FENCE]}]})

    def ask(self, subtype: str, **fields: object) -> Json:
        """Return the program's answer to a request, before the first prompt."""
        request_id = self._request(subtype, **fields)
        answer: Json = {}
        while answer.get("request_id") != request_id:
            message = self._program.receive_at_start()
            if message.get("type") == "result":
                raise CannotStartError(f"Claude Code did not start: {_error_in(message)}")
            answer = as_object(message.get("response"))
        if answer.get("subtype") == "error":
            raise CannotStartError(self._program.told(f"did not start: {answer.get('error')}"))
        return as_object(answer.get("response"))

    def create(self) -> str:
        return self._id

    def _request(self, subtype: str, **fields: object) -> str:
        request_id = secrets.token_hex(8)
        self._program.send(
            {"type": "control_request", "request_id": request_id, "request": {"subtype": subtype, **fields}}
        )
        return request_id

    def _begin_turn(self, turn: TurnRequest) -> None:
        self._was_refused = self._has_result = False
        mentions = "".join(f'\n@"{self._fence.shown(str(file))}"' for file in turn.attachments)
        self._program.send({"type": "user", "message": {"role": "user", "content": turn.text + mentions}})

    def finish(self) -> None:
        """Also have the program exit, which is when it logs its cost. It would wait for its tasks."""
        super().finish()
        self._interrupt()
        self._program.close()
        self._copy_logs()

    def _interrupt(self) -> None:
        for task_id in self._tasks:
            self._request("stop_task", task_id=task_id)
        self._request("interrupt")

    def _handle(self, message: Json) -> None:
        match message.get("type"), message.get("subtype"):
            case "control_request", _:
                response = {"request_id": message["request_id"], "response": self._answer(message["request"])}
                self._program.send({"type": "control_response", "response": response | {"subtype": "success"}})
            case "assistant", _:
                self._error, self._retry = as_text(message.get("error")), ""
                self._has_answered |= not self._error
                for block in objects(message["message"].get("content")):
                    if block.get("type") == "tool_use":
                        self._on_tool(block["name"])
            case "system", "api_retry":
                status = as_integer(message.get("error_status"))
                self._note_retry(status, f"{status or 'no answer'} {message.get('error')}")
            case "system", "task_started":
                self._tasks.add(message["task_id"])
            case "system", "task_notification":
                self._tasks.discard(message["task_id"])
            case "system", "session_state_changed":  # a result does not end the work of subagents
                self._is_busy = not (self._has_result and message.get("state") == "idle")
            case "result", _:
                self._has_result, self._ending = True, self._ending_of(message)

    def _ending_of(self, result: Json) -> Ending:
        if result.get("session_id") != self._id:
            return Ending("error", "Claude Code left its session, as /clear has it do")
        if not result.get("is_error") or (self._was_refused and not self._error):
            return Ending()
        if self._error:
            status = as_integer(result.get("api_error_status")) or _STATUSES.get(self._error)
            return model_failure(status, _error_in(result), self.log_in)
        problem = None if self._has_answered else CannotStartError(f"Claude Code failed: {_error_in(result)}")
        return Ending("error", _error_in(result), problem)

    def _answer(self, request: Json) -> Json:
        match request.get("subtype"):
            case "hook_callback":
                return self._fence_in(request["input"])
            case "can_use_tool":
                return self._decide(request)
        return {"action": "decline"}  # an MCP server's form, which a case cannot fill in

    def _fence_in(self, call: Json) -> Json:
        outside = self._fence.breaches(call["tool_name"], as_object(call.get("tool_input")), call["cwd"])
        if not outside or self._approver.lets_out(outside):
            return {}
        decision = {"permissionDecision": "deny", "permissionDecisionReason": OUTSIDE_PROJECT}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse"} | decision}

    def _decide(self, request: Json) -> Json:
        name, args = request["tool_name"], as_object(request.get("input"))
        tool, path = neutral_name(name), as_text(args.get("file_path") or args.get("notebook_path") or args.get("path"))
        if name == "AskUserQuestion":
            answers = {each["question"]: self._approver.answer_asked(each) for each in objects(args.get("questions"))}
            return {"behavior": "allow", "updatedInput": args | {"answers": answers}}
        leaves = path and request.get("decision_reason_type") == "workingDir" and self._fence.is_outside(path)
        if leaves and not self._approver.lets_out([str(path)]):
            return {"behavior": "deny", "message": OUTSIDE_PROJECT}
        if tool == "bash":
            subjects = commands_in(str(args.get("command")))
        else:
            subjects = [self._fence.shown(path)] if path else [text for text in args.values() if isinstance(text, str)]
        answer = self._approver.answer_permission("edit" if tool == "write" else tool, name.lower(), subjects)
        if answer.reply == "once":
            return {"behavior": "allow", "updatedInput": args}
        # As when a person says no, the turn ends. A subagent's refusal must not end its parent's.
        ends_turn = not request.get("agent_id")
        self._was_refused |= ends_turn
        return {"behavior": "deny", "message": _REFUSED, "interrupt": ends_turn}


def _error_in(result: Json) -> str:
    return (
        as_text(result.get("result"))
        or "\n".join(map(str, as_list(result.get("errors"))))
        or str(result.get("subtype"))
    )
