"""Codex's tool calls. Their outcome is spread over an output's text, later items, and polls of a running command."""

import re
from collections import deque

from recorder.formats.codex.items import as_call, tool_name
from recorder.formats.codex.outcomes import Outcome, read_outcome
from recorder.formats.codex.processes import Process, command_of
from recorder.formats.codex.scripts import ScriptRun
from recorder.normalize.code_mode.javascript import read_script
from recorder.normalize.content import block_text, blocks
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_arguments, as_list, as_object, as_text
from tracestore.model.events import Event, Json

_MOST_SCRIPTS = 50  # how many are remembered, as an item can come long after its script
_SANDBOX_ERROR = re.compile(r"(?i:operation not permitted|read-only file system)|\bE(?:PERM|ROFS)\b")
_OFFLINE_ERROR = re.compile(r"\b(?:ENOTFOUND|EAI_AGAIN)\b|Could not resolve host|failure in name resolution")
_TIMEOUT = re.compile(r"command timed out after \d+")
_REJECTION = re.compile(r"rejected by user|user rejected MCP")
_HOSTED = {"web_search_call": "WebSearch", "image_generation_call": "ImageGeneration"}  # the provider runs these
_LAST_CHARACTERS = 1500  # an earlier error did not end the command


class CodexCalls:
    """The tracker of one rollout's tool calls, which completes each as its outcome is logged.

    `settings` are those of the current turn.
    """

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.settings: Json = {}
        self._processes: dict[str, Process] = {}
        self._writers: dict[int, tuple[Event, Process]] = {}  # the unanswered `write_stdin` calls, by identity
        self._scripts: deque[tuple[str | None, ScriptRun]] = deque(maxlen=_MOST_SCRIPTS)  # the latest first
        self._hosted: dict[str, Json] = {}  # by type, the item that tells of a provider's tool just before its call

    def begin(self, item: Json) -> None:
        """Add the call that a `*_call` item makes, or those of its script."""
        kind = item["type"]
        name = tool_name(as_text(item.get("name")) or kind.removesuffix("_call"), item.get("namespace"))
        given = item.get("input") if kind == "custom_tool_call" else item.get("arguments", item.get("action"))
        # The result of a search for tools that the provider ran names no call.
        call_id = as_text(item.get("call_id") or (None if kind == "tool_search_call" else item.get("id")))
        if hosted := _HOSTED.get(kind):
            _, args, outcome = as_call(self._hosted.pop(hosted, {}) | item | {"type": hosted})
            call = self.conversation.call(call_id, name, args, output=outcome.output, end_ts=self.conversation.now)
            call.status = outcome.status
            return
        if kind == "custom_tool_call" and name == "exec" and (outline := read_script(str(given))).calls:
            script = ScriptRun(self.conversation, call_id, str(given), outline)
            self._scripts.appendleft((call_id, script))
            for number, call in enumerate(script.calls):
                self._send(call, script.starter_of(number))
            return
        args = {"input": given} if kind == "custom_tool_call" else as_arguments(given)
        if kind == "local_shell_call" and args.get("working_directory"):
            args["workdir"] = args.pop("working_directory")
        self._send(self.conversation.call(call_id, name, args))

    def finish(self, item: Json) -> list[Event]:
        """Complete the calls that an output `item` answers, and return them."""
        call_id, given = as_text(item.get("call_id")), item.get("output", item.get("tools"))
        pieces = list(map(block_text, blocks(as_object(given).get("content", given))))
        text, known = "\n".join(pieces), self.conversation.called(call_id)
        script = next((script for key, script in self._scripts if key == call_id), None)
        if (known or script) and item.get("name") == "exec":  # what a running script told the model meanwhile
            self.conversation.add("other", text="notice", output=text)
            return []
        if known and known.native_tool == "wait" and (cell := as_text((known.args or {}).get("cell_id"))):
            script = next((script for _, script in self._scripts if script.cell == cell), None)
            if script:
                self.conversation.add_result(call_id, None, "ok")
        if script:
            self.conversation.mark_input()
            for call, outcome in script.outcomes(pieces):
                self._settle(call, outcome)
            return script.calls
        told, outcome = known.status if known else None, read_outcome(text)  # by an item, which can come first
        call = self.conversation.add_result(call_id, None, "ok")
        is_misread = told == "ok" and call.tool != "bash" and outcome.exit_code is None  # a result can say anything
        # A refusal that ends the turn is worded as an abort.
        if is_misread or told == "denied" or (told == "error" and outcome.status in (None, "ok")):
            outcome = outcome._replace(status=told)
        self._settle(call, outcome)
        return [call]

    def observe(self, item: Json) -> None:
        """Take in an item that says what ran: the outcome of a call, or a call that its script did not show."""
        item_id = as_text(item.get("id"))
        name, args, outcome = as_call(item)
        process = self._processes.get(str(item.get("process_id")))
        call = self.conversation.called(item_id) or (process.call if process else None)
        if call is None and item["type"] in _HOSTED.values() and not str(item_id).startswith("exec-"):
            self._hosted[item["type"]] = item
            return
        if item.get("source") == "user_shell":  # a message has the person's own command
            return
        call = call or self._scripted(name, args, item_id)
        call.args = call.args or args
        call.output = call.output if not outcome.output or (process and process.has_commands) else outcome.output
        call.status, call.exit_code, call.end_ts = outcome.status, outcome.exit_code, self.conversation.now
        self._excuse(call, process)
        if (item.get("status") == "declined" and item["type"] == "CommandExecution") or _was_rejected(call):
            self._reject(call)

    def note_approval(self, item: Json, reply: str) -> None:
        """Take in the person's `reply` to the request to run an item."""
        item_id, (name, args, _) = as_text(item.get("id")), as_call(item)
        call = self.conversation.called(item_id) or self._scripted(name, {} if name == "apply_patch" else args, item_id)
        self.conversation.add_permission(call, reply)
        call.status = "denied" if reply == "reject" else call.status

    def _scripted(self, name: str, args: Json, item_id: str | None) -> Event:
        """The scripted call that an item tells of, else a new one. It takes the item's id, and its sure arguments."""
        conversation = self.conversation
        if call := next(filter(None, (script.claim(name, args) for _, script in self._scripts)), None):
            call.args = (call.args or {}) | args
            if "command" in args:
                call.args.pop("cmd", None)
            conversation.rename(call, item_id or call.event_id)
            return call
        ending = conversation.ending  # a command can end after its turn
        call = conversation.call(item_id, name, args)
        conversation.ending = ending
        return call

    def _send(self, call: Event, starter: Event | None = None) -> None:
        """Pass a `write_stdin` call to its process. `starter` is a call of the same script that began the process."""
        if call.native_tool != "write_stdin":
            return
        key = str(starter.event_id if starter else (call.args or {}).get("session_id"))
        if process := self._processes.setdefault(key, Process(starter)) if starter else self._processes.get(key):
            process.type(call)
            self._writers[id(call)] = call, process

    def _settle(self, call: Event, outcome: Outcome) -> None:
        _, process = self._writers.pop(id(call), (None, None))
        if process and (outcome.exit_code is not None or outcome.status not in ("error", "denied")):
            process.hear(call, outcome, self.conversation.now)
            self._excuse(process.call, process)
            return
        call.output, call.exit_code, call.end_ts = outcome.output, outcome.exit_code, self.conversation.now
        call.status = outcome.status or ("unknown" if call.tool == "bash" else "ok")
        if outcome.process is not None and call.native_tool == "write_stdin":
            call.status = "ok"
        elif outcome.process is not None:
            self._processes[str(outcome.process)] = self._processes.get(str(call.event_id)) or Process(call)
        self._excuse(call)
        if _was_rejected(call):
            self._reject(call)
        if call.tool == "question":
            answers = as_object(as_arguments(call.output).get("answers")).values()
            lines = (", ".join(map(str, as_list(as_object(each).get("answers")))) for each in answers)
            call.reply = "\n".join(lines) or None

    def _excuse(self, call: Event, process: Process | None = None) -> None:
        """Take back the failure of a command that the agent, a time limit or the sandbox stopped."""
        if call.status != "error" or call.tool != "bash":
            return
        if (process and process.was_interrupted) or (call.exit_code == 124 and _TIMEOUT.match(call.output or "")):
            call.status = "unfinished"
        elif self._was_confined(call):  # of several commands, some may have run
            call.status = "unfinished" if re.search(r"[;&\n]", command_of(call).replace(">&", "")) else "denied"

    def _was_confined(self, call: Event) -> bool:
        """Whether a failed command ended with an error that the sandbox causes. Codex does not log when it does."""
        sandbox, last = as_object(self.settings.get("sandbox_policy")), (call.output or "")[-_LAST_CHARACTERS:]
        is_escalated = (call.args or {}).get("sandbox_permissions") == "require_escalated"
        if is_escalated or sandbox.get("type", sandbox.get("mode")) not in ("read-only", "workspace-write"):
            return False
        return bool(_SANDBOX_ERROR.search(last) or (not sandbox.get("network_access") and _OFFLINE_ERROR.search(last)))

    def _reject(self, call: Event) -> None:
        """Note that the person refused `call`, unless nobody was asked or a model answered for them."""
        settings = self.settings
        if settings.get("approval_policy") != "never" and settings.get("approvals_reviewer") in (None, "user"):
            self.conversation.add_permission(call, "reject")


def _was_rejected(call: Event) -> bool:
    return call.status == "denied" and bool(_REJECTION.search(call.output or ""))
