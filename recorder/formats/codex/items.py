"""The items in which Codex tells its interface what ran, and the names of its tools."""

import re
from urllib.parse import unquote, urlsplit

from recorder.formats.codex.outcomes import Outcome, read_outcome
from recorder.normalize.blobs import describe
from recorder.normalize.content import leftover, text_of
from recorder.normalize.jsontext import as_arguments, as_integer, as_object, as_text
from recorder.normalize.tool_calls import command_line
from tracestore.model.events import Json, Status

_PATCH_VERBS = {"add": "Add", "delete": "Delete"}
# The events that older versions write in place of each item.
_OLD_EVENTS = {
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
    "view_image_tool_call": "ImageView",
    "mcp_tool_call_end": "McpToolCall",
    "dynamic_tool_call_response": "DynamicToolCall",
    "web_search_end": "WebSearch",
    "image_generation_end": "ImageGeneration",
}
_EXTENSIONS = {"web.search": "WebSearch", "image_gen.generation": "ImageGeneration", "clock.sleep": "Sleep"}
_OPERATIONS = {*_OLD_EVENTS.values(), *_EXTENSIONS.values(), "CollabAgentToolCall"}
# Their tools have had no namespace, or another, in other versions. Elsewhere a bare `read` or `run` would mislead.
_PLAIN_NAMESPACE = re.compile(r"\A(?:functions|collaboration|multi_agent_v1|goals|message_user|clock)__")


def tool_name(name: str, namespace: object = None) -> str:
    """A tool's name as a script spells it, which is after its namespace."""
    return _PLAIN_NAMESPACE.sub("", f"{str(namespace).removesuffix('__')}__{name}" if namespace else name)


def operation_in(event: Json) -> Json | None:
    """The item in which `event` says what ran, in today's shape; None if it says something else."""
    if kind := _OLD_EVENTS.get(str(event["type"])):
        item = event | {"type": kind, "id": event.get("call_id")}
        if kind == "McpToolCall":
            result = as_object(event.get("result"))
            item |= as_object(event.get("invocation")) | {"result": result.get("Ok"), "error": result.get("Err")}
        return item
    item = as_object(event.get("item")) if event["type"] == "item_completed" else {}
    kind = _EXTENSIONS.get(str(item.get("kind"))) if item.get("type") == "Extension" else str(item.get("type"))
    return item | {"type": kind} if kind in _OPERATIONS else None


def as_call(item: Json) -> tuple[str, Json, Outcome]:
    """An item as the direct call that would have done the same: its name, arguments and outcome."""
    name, args, output = _operation(item)
    error = item.get("error") or item.get("failure")
    error = as_text(as_object(error).get("message") or error)
    return name, args, Outcome(output or error, _status(item, error), as_integer(item.get("exit_code")))


def _operation(item: Json) -> tuple[str, Json, str | None]:
    match item["type"]:
        case "CommandExecution":
            args = _given(command=command_line(item.get("command")), workdir=_local(item.get("cwd")))
            return "exec_command", args, as_text(item.get("aggregated_output"))
        case "FileChange":
            changes = "".join(_patch_part(*change) for change in as_object(item.get("changes")).items())
            output = as_text(item.get("stdout") or item.get("stderr"))
            return "apply_patch", {"input": f"*** Begin Patch\n{changes}*** End Patch\n"}, output
        case "ImageView":
            return "view_image", {"path": _local(item.get("path"))}, None
        case "WebSearch":
            args = _given(**{"query": item.get("query")} | as_object(item.get("action")))
            return "web__run", args, as_text(item.get("results") or None)
        case "ImageGeneration":
            args = _given(prompt=item.get("revised_prompt") or item.get("revisedPrompt"))
            picture = as_text(item.get("result"))
            return "image_gen__imagegen", args, describe(picture, "image/png") if picture else None
        case "Sleep":
            return "sleep", _given(duration_ms=item.get("durationMs")), None
        case "CollabAgentToolCall":
            name = "wait_agent" if item.get("tool") == "wait" else str(item.get("tool"))
            return name, _given(message=item.get("prompt")), None
        case "DynamicToolCall":
            name = tool_name(str(item.get("tool")), item.get("namespace"))
            return name, as_arguments(item.get("arguments")), text_of(item.get("content_items"))
    result = as_object(item.get("result"))
    output = text_of(result.get("content")) or as_text(result.get("structuredContent"))
    return f"mcp__{item.get('server')}__{item.get('tool')}", as_arguments(item.get("arguments")), output


def _status(item: Json, error: str | None) -> Status:
    status, exit_code = item.get("status"), as_integer(item.get("exit_code"))
    never_began = status == "failed" and item.get("source") == "agent" and exit_code is None  # nobody could approve it
    if status == "declined" or never_began or (error and read_outcome(error).status == "denied"):
        return "denied"
    if status == "failed" or error or exit_code or item.get("success") is False:
        return "error"
    if status in ("in_progress", "inProgress", "searching", "generating", "incomplete", "interrupted"):
        return "ok" if item.get("result") else "unfinished"  # a finished picture can be left as `generating`
    return "error" if as_object(item.get("result")).get("isError") else "ok"


def _given(**args: object) -> Json:
    return leftover(args) or {}


def _patch_part(path: str, change: Json) -> str:
    lines = [f"*** {_PATCH_VERBS.get(change['type'], 'Update')} File: {path}"]
    if change.get("move_path"):
        lines.append(f"*** Move to: {change['move_path']}")
    if change["type"] == "add":
        lines += (f"+{line}" for line in str(change.get("content", "")).removesuffix("\n").split("\n"))
    elif change.get("unified_diff"):
        lines.append(str(change["unified_diff"]).removesuffix("\n"))
    return "\n".join(lines) + "\n"


def _local(url: object) -> str | None:
    if not str(url).startswith("file://"):
        return as_text(url)
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(str(url)).path))
