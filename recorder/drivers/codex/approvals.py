"""The answers to Codex's requests. It asks before every command and patch, and may run what is granted unconfined."""

import shlex
from typing import Literal, NamedTuple

from recorder.drivers.approval import Approver, PermissionAnswer, commands_in
from recorder.drivers.fence import Fence
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text
from recorder.normalize.tool_calls import command_line
from tracestore.model.events import Json
from tracestore.shell.parser import parse
from tracestore.shell.targets import line_targets
from tracestore.shell.writers import only_reads

# A command that only reads is let through `unasked`, as the other agents' tools for that are.
Decision = Literal["unasked", "granted", "refused", "outside"]
_READERS = {"cat", "head", "tail", "nl", "sed", "wc", "ls", "tree", "find", "rg", "grep", "pwd", "sort", "uniq", "cut"}
_GLUE = ("cd", "echo", "printf", "true")


class Approval(NamedTuple):
    """The decision on a command or a patch, which is the `item`, as a rollout would have it."""

    decision: Decision
    item: Json


def on_command(request: Json, approver: Approver, fence: Fence) -> Approval:
    try:
        words = shlex.split(given := as_text(request.get("command")) or "")
    except ValueError:
        words = ["sh", "-c", given]
    line, folder = command_line(words) or "", as_text(request.get("cwd")) or "."
    item = {"type": "CommandExecution", "id": request["itemId"], "command": words, "cwd": folder}
    actions = objects(request.get("commandActions"))
    read = [action["path"] for action in actions if action["type"] == "read" and fence.is_outside(action["path"])]
    if (outside := fence.breaches("bash", {"command": line}, folder) + read) and not approver.lets_out(outside):
        return Approval("outside", item)
    if not request.get("networkApprovalContext") and _only_reads(line, folder):
        return Approval("unasked", item)
    return _by_strategy(approver.answer_permission("bash", "bash", commands_in(line), "exec_command"), item)


def on_patch(started: Json, approver: Approver, fence: Fence) -> Approval:
    """Decide on the patch whose item has `started`."""
    changes = {each["path"]: as_object(each.get("kind")) for each in objects(started.get("changes"))}
    paths = [*changes, *(kind["move_path"] for kind in changes.values() if kind.get("move_path"))]
    item = {"type": "FileChange", "id": started.get("id"), "changes": changes}
    if (outside := list(filter(fence.is_outside, paths))) and not approver.lets_out(outside):
        return Approval("outside", item)
    adds = {kind.get("type") == "add" for kind in changes.values()}
    tool = "patch" if len(adds) != 1 else "write" if True in adds else "edit"
    return _by_strategy(approver.answer_permission("edit", tool, list(map(fence.shown, paths)), "apply_patch"), item)


def on_mcp_call(started: Json, approver: Approver) -> Approval:
    """Decide on the call of an MCP server's tool whose item has `started`."""
    item = {key: started.get(key) for key in ("id", "server", "tool", "arguments")} | {"type": "McpToolCall"}
    name = f"mcp__{item['server']}__{item['tool']}"
    subjects = [text for text in as_object(item["arguments"]).values() if isinstance(text, str)]
    return _by_strategy(approver.answer_permission(name, name, subjects), item)


def answers_to(request: Json, approver: Approver) -> Json:
    """Return the answers to the questions of `request_user_input`."""
    asked = objects(request.get("questions"))
    return {"answers": {each["id"]: {"answers": [approver.answer_asked(each)]} for each in asked}}


def _by_strategy(answer: PermissionAnswer, item: Json) -> Approval:
    return Approval("granted" if answer.reply == "once" else "refused", item)


def _only_reads(line: str, folder: str) -> bool:
    """Return whether a line does nothing but read the project. Codex's own summary passes over parts of a pipe."""
    steps = [step for step in parse(line) if step.command.program not in _GLUE]
    changed = (target for target in line_targets(line, folder, {}) if target.path != "/dev/null")
    reading = (only_reads(s.arguments) if s.command.program == "git" else s.command.program in _READERS for s in steps)
    return bool(steps) and all(reading) and not any(changed)
