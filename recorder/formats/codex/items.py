"""The items in which Codex tells its interface what ran."""

import re
from urllib.parse import unquote, urlsplit

from recorder.formats.codex.outcomes import Outcome
from recorder.normalize.content import leftover, text_of
from recorder.normalize.jsontext import as_arguments, as_integer, as_object, as_text
from recorder.normalize.tool_calls import command_line
from tracestore.model.events import Json, Status

_PATCH_VERBS = {"add": "Add", "delete": "Delete"}


def as_call(item: Json) -> tuple[str, Json, Outcome]:
    """An item as the direct call that would have done the same: its name, arguments and outcome."""
    name, args, output = _operation(item)
    return name, args, Outcome(output, _status(item), as_integer(item.get("exit_code")))


def mcp_item(event: Json) -> Json:
    """The item for an `mcp_tool_call_end` event, which older versions write instead."""
    result = as_object(event.get("result"))
    ending = {"result": result["Ok"]} if "Ok" in result else {"status": "failed", "error": result.get("Err")}
    return as_object(event.get("invocation")) | ending | {"type": event["type"], "id": event.get("call_id")}


def _operation(item: Json) -> tuple[str, Json, str | None]:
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
    return "error" if failed or item.get("success") is False else "ok"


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
