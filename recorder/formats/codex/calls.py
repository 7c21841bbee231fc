"""Codex's tool calls. Their outcome is spread over an output's text, later items, and polls of a running command."""

import re
from urllib.parse import unquote, urlsplit

from recorder.normalize import jsontext
from recorder.normalize.content import leftover, text_of
from recorder.normalize.conversation import Conversation
from recorder.normalize.jsontext import as_arguments, as_integer, as_list, as_object, as_text
from recorder.normalize.tool_calls import command_line
from recorder.normalize.tool_names import neutral_name
from tracestore.model.events import Event, Json, Status

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output|Script)\b.*\n)+Output:\n?"
)
_EXIT_CODE = re.compile(r"(?:Process exited with code|Exit code:) (-?\d{1,15})")
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_REFUSAL = re.compile(
    r"[^\n]{0,200}(?:approval request failed|rejected by |patch rejected|Rejected\(|command rejected)"
)
_FAILURE = re.compile(
    r"[^\n]{0,60}(?:failed|[Ee]rror:)|unable to |unsupported |invalid |failed |(?:Wall time.*\n)?aborted", re.IGNORECASE
)
_SCRIPTED_CALL = re.compile(r"\btools\.(\w+)\(\s*")
_STRING = r'"(?:[^"\\]|\\.)*"'
_PATCH_VERBS = {"add": "Add", "delete": "Delete"}


class CodexCalls:
    """The tracker of one rollout's tool calls, which completes each as its outcome is logged."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self._running: dict[str, Event] = {}
        self._script: Event | None = None
        self._failures_in_script = 0

    def begin(self, item: Json) -> Event:
        """Add the call that a `*_call` item makes."""
        kind, name = item["type"], as_text(item.get("name"))
        if str(item.get("namespace")).startswith("mcp__"):
            name = f"{item['namespace'].removesuffix('__')}__{name}"
        given = item.get("input") if kind == "custom_tool_call" else item.get("arguments", item.get("action"))
        args = {"input": given} if kind == "custom_tool_call" else as_arguments(given)
        call_id = as_text(item.get("call_id") or item.get("id"))
        call = self.conversation.call(call_id, name or kind.removesuffix("_call"), args)
        if kind in ("web_search_call", "image_generation_call"):  # the provider runs these, and no output follows
            call.status = "error" if item.get("status") == "failed" else "ok"
        if kind == "custom_tool_call" and name == "exec":
            self._script, self._failures_in_script = call, 0
        return call

    def finish(self, item: Json) -> Event:
        """Complete the call that an output `item` answers."""
        call_id, given = as_text(item.get("call_id")), item.get("output", item.get("tools"))
        text = text_of(as_object(given).get("content", given))
        known = self.conversation.called(call_id)
        if known and item.get("name") == "exec":  # what a running script told the model meanwhile
            return self.conversation.add("other", text="notice", output=text)
        told = known.status if known else None  # by an item, which can come first
        call = self.conversation.add_result(call_id, text, "ok")
        if call is self._script:
            self._finish_script(call, text)
            return call
        _read_output(call, text)
        if told in ("error", "denied") and call.status in ("ok", "unknown"):
            call.status = told
        if call.native_tool == "write_stdin":
            self._finish_poll(call)
        elif call.status == "unfinished" and (running := _RUNNING.search(text)):
            self._running[running[1]] = call
        if call.status == "denied" and "rejected by user" in text:
            self.conversation.add_permission(call, "reject")
        if call.tool == "question":
            answers = (
                as_list(as_object(each).get("answers"))
                for each in as_object(as_arguments(text).get("answers")).values()
            )
            call.reply = "\n".join(", ".join(map(str, answer)) for answer in answers) or None
        return call

    def observe(self, item: Json) -> None:
        """Take in an item that says what ran: the outcome of a direct call, or in a script, the call itself."""
        item_id = as_text(item.get("id"))
        call = self.conversation.called(item_id) or self._running.pop(str(item.get("process_id")), None)
        name, args, output = _operation(item)
        if call is None:
            if not str(item_id).startswith("exec-"):
                return
            self._set_script_aside()
            ending = self.conversation.ending  # a command can end after its turn
            call = self.conversation.call(item_id, name, args)
            self.conversation.ending = ending
        call.args = call.args or args
        call.status = _status(item)
        self._failures_in_script += call.status != "ok"
        call.exit_code = as_integer(item.get("exit_code"))
        call.output, call.end_ts = output or call.output, self.conversation.now
        if item.get("status") == "declined" and item["type"] == "CommandExecution":
            self.conversation.add_permission(call, "reject")

    def _set_script_aside(self) -> None:
        """Turn the current script into an `other` event, since its operations count as the calls."""
        if script := self._script:
            script.kind, script.text, script.tool = "other", "script", None

    def _finish_script(self, script: Event, text: str) -> None:
        code, failed = str((script.args or {}).get("input")), text.startswith("Script failed")
        _read_output(script, text)
        calls = list(_SCRIPTED_CALL.finditer(code))
        exits = [int(found) for found in re.findall(r'"exit_code": ?(-?\d{1,15})', text)]
        started = [key for key in re.findall(r'"session_id": ?(\d+)', text) if key not in self._running]
        if text.startswith("Script running"):
            self._set_script_aside()
        if script.kind == "tool_call" and len(calls) == 1:
            # What failed to start, or still runs, leaves no item. A script of one call says what it was.
            script.native_tool, script.tool = calls[0][1], neutral_name(calls[0][1])
            script.args, script.extra = _literal_arguments(code[calls[0].end() :]), {"script": code}
            if script.native_tool == "exec_command" and not failed:
                script.exit_code = exits[0] if exits else None
                script.status = "unfinished" if started else "error" if any(exits) else "ok" if exits else "unknown"
                self._running |= dict.fromkeys(started[:1], script)
        elif script.kind == "tool_call":
            script.status = "error" if script.status == "ok" and any(exits) else script.status
        elif (failed and not self._failures_in_script) or sum(map(bool, exits)) > self._failures_in_script:
            unseen = self.conversation.call(None, "exec", script.args, output=script.output)
            unseen.status = "error" if script.status == "ok" else script.status
        if script.kind == "other" and not failed:
            script.output = None  # its operations have it

    def _finish_poll(self, poll: Event) -> None:
        """Move the exit that a poll saw to the command that it polled, so that it counts once."""
        command = self._running.get(str((poll.args or {}).get("session_id")))
        if command and poll.exit_code is not None:
            if command.status == "unfinished":
                command.status, command.exit_code, command.end_ts = poll.status, poll.exit_code, poll.end_ts
                command.output = (command.output or "") + (poll.output or "")
            poll.status, poll.exit_code = "ok", None
        elif poll.status == "unfinished":
            poll.status = "ok"


def _read_output(call: Event, text: str) -> None:
    """Set a call's output, exit code and status from the text of its result.

    There is no error flag. Only a header is searched for the exit code, since the output can say anything.
    """
    header, wrapped = _HEADER.match(text), as_arguments(text) if text.startswith('{"output"') else {}
    if "exit_code" in as_object(wrapped.get("metadata")):
        call.output, call.exit_code = as_text(wrapped.get("output")), as_integer(wrapped["metadata"]["exit_code"])
    elif header:
        code = _EXIT_CODE.search(header[0])
        call.output, call.exit_code = text[header.end() :], code and int(code[1])
    if call.exit_code is not None:
        call.status = "error" if call.exit_code else "ok"
    elif header and _RUNNING.search(header[0]):
        call.status = "unfinished"
    elif header and header[0].startswith("Script failed"):
        call.status = "denied" if _REFUSAL.match((call.output or "").rpartition("Script error:\n")[2]) else "error"
    elif not header and not text.startswith(("{", "[")):
        unsure = call.tool == "bash"
        call.status = (
            "denied" if _REFUSAL.match(text) else "error" if _FAILURE.match(text) else "unknown" if unsure else "ok"
        )


def _operation(item: Json) -> tuple[str, Json, str | None]:
    """An item as the direct call that would have done the same: its name, arguments and output."""
    match item["type"]:
        case "CommandExecution":
            args = {"command": command_line(item.get("command")), "workdir": _local(item.get("cwd"))}
            return "exec_command", leftover(args) or {}, as_text(item.get("aggregated_output"))
        case "FileChange":
            changes = "".join(_patch_part(path, change) for path, change in item["changes"].items())
            output = as_text(item.get("stdout") or item.get("stderr"))
            return "apply_patch", {"input": f"*** Begin Patch\n{changes}*** End Patch\n"}, output
        case "ImageView":
            return "view_image", {"path": _local(item.get("path"))}, None
    output = text_of(as_object(item.get("result")).get("content") or item.get("error"))
    return f"mcp__{item.get('server')}__{item.get('tool')}", as_arguments(item.get("arguments")), output


def _status(item: Json) -> Status:
    never_began = item.get("status") == "failed" and item.get("source") == "agent" and item.get("exit_code") is None
    if item.get("status") == "declined" or never_began:  # it never begins if nobody was there to approve it
        return "denied"
    failed = item.get("status") == "failed" or item.get("exit_code") or as_object(item.get("result")).get("isError")
    return "error" if failed else "ok"


def _patch_part(path: str, change: Json) -> str:
    lines = [f"*** {_PATCH_VERBS.get(change['type'], 'Update')} File: {path}"]
    if change.get("move_path"):
        lines.append(f"*** Move to: {change['move_path']}")
    if change["type"] == "add":
        lines += (f"+{line}" for line in str(change.get("content", "")).removesuffix("\n").split("\n"))
    elif change.get("unified_diff"):
        lines.append(str(change["unified_diff"]).removesuffix("\n"))
    return "\n".join(lines) + "\n"


def _literal_arguments(code: str) -> Json:
    """The arguments that are plain strings, of a scripted call whose arguments `code` begins with."""
    if text := re.match(_STRING, code):
        pairs = [("input", text[0])]
    else:
        pairs = re.findall(rf'[{{,]\s*"?(\w+)"?\s*:\s*({_STRING})', code)
    try:
        return {name: jsontext.loads(literal) for name, literal in pairs}
    except ValueError:  # JavaScript has escapes that JSON lacks
        return {}


def _local(url: object) -> str | None:
    if not str(url).startswith("file://"):
        return as_text(url)
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(str(url)).path))
