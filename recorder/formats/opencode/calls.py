"""A tool call's arguments, result and status, and what the person said if they refused it."""

import re
from datetime import timedelta

from recorder.normalize import user_text
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_integer, as_list, as_object, as_text, without
from recorder.normalize.tool_calls import is_refusal
from recorder.normalize.tool_names import neutral_name
from tracestore.model.events import Event, FileEffect, Json, Status

_REJECTION = re.compile(
    r"(?:Error: )?The user (?:declined this tool call|"
    r"rejected permission to use this specific tool call(?: with the following feedback: (.*))?)",
    re.DOTALL,
)
# OpenCode 2 gives one type of error to a call that a rule stopped, and to one that the person refused with words.
# A rule may have words of its own too, but it gives them at once.
_REFUSED, _BY_A_RULE, _TIME_TO_TYPE = "permission.rejected", "Permission denied: ", timedelta(seconds=1)
_BY_PLAN_MODE = re.compile(r"Cannot use \w+ to modify files outside the Plan directory")
_CUT_SHORT = ("aborted", "tool.interrupted", "tool.result-missing")
_STOPPED = re.compile(r"User aborted the command|terminated command after exceeding timeout")
_FIRST_HUNK = re.compile(r"^@@ ", re.MULTILINE)


def fill(event: Event, part: Json) -> Json:
    """Make `event` the call of a tool part. Returns what no column holds of the part's state."""
    state = as_object(part.get("state"))
    metadata = as_object(state.get("metadata"))
    event.kind, event.native_tool = "tool_call", as_text(part.get("tool")) or "unknown"
    event.tool = neutral_name(event.native_tool)
    event.args = as_object(state.get("input"))
    event.output = as_text(state.get("output", state.get("error", metadata.get("output"))))
    event.exit_code = as_integer(metadata.get("exit"))
    event.status = _status(event, state, metadata)
    if answers := as_list(metadata.get("answers")):
        event.reply = "\n".join(", ".join(map(str, as_list(answer) or [answer])) for answer in answers)
    event.files = [FileEffect("read", str(path), "auto") for path in as_list(metadata.get("loaded"))] or None
    match event.native_tool:
        case "plan_exit":  # it asks by itself, and fails unless the person agrees
            event.tool, event.text = "question", "The plan is complete. Start implementing it?"
            event.reply = "Approved" if event.status == "ok" else "No" if event.status == "denied" else None
        case "subagent":
            event.subagent = as_text(event.args.get("agent"))
        case "execute" if "code" in event.args:
            event.tool = "code"
        case "read" if _is_listing(event, metadata):
            event.tool = "list"
        case "edit" | "write" if event.status == "ok":
            metadata = _take_patch(event, metadata)
    rest = without(state, "status", "input", "output", "error", "time")
    return rest | {"metadata": without(metadata, "output", "exit", "display")}


def rejection(call: Event) -> Event | None:
    """The permission that the person refused, if the error of `call` says so. Only an event stream has the request."""
    if _feedback(call) is None:
        return None
    event = Event("permission", call.session_id, ts=call.ts, end_ts=call.end_ts, reply="reject", status="denied")
    event.tool, event.native_tool = call.tool, call.native_tool
    return event


def rejection_words(call: Event) -> Event | None:
    """The message that the person typed as they refused `call`, if any."""
    if not (words := _feedback(call)) or user_text.is_injected(words):
        return None
    event_id = call.event_id and f"{call.event_id}/words"
    return Event("message", call.session_id, ts=call.end_ts, event_id=event_id, author="human", text=words)


def is_persons_no(error: str) -> bool:
    """Whether a call's error says that the person rejected it or dismissed its question."""
    return is_refusal(error) or bool(_REJECTION.match(error))


def _feedback(call: Event) -> str | None:
    """What the person said as they refused `call`, which may be nothing. None if they did not refuse it."""
    if call.status != "denied":
        return None
    error = call.output or ""
    if found := _REJECTION.match(error):
        return (found[1] or "").strip()
    if (call.extra or {}).get("errorType") != _REFUSED or error.startswith(_BY_A_RULE):
        return None
    return error.strip() if call.ts and call.end_ts and call.end_ts - call.ts >= _TIME_TO_TYPE else None


def _status(call: Event, state: Json, metadata: Json) -> Status:
    output, error_type = call.output or "", state.get("errorType")
    match state.get("status"):
        case "pending" | "streaming" | "running":
            return "unfinished"
        case "error" if metadata.get("interrupted") or output in ("Task cancelled", "Tool execution aborted"):
            return "unfinished"
        case "error" if error_type == _REFUSED or is_persons_no(output) or _BY_PLAN_MODE.match(output):
            return "denied"
        case "error":
            return "unfinished" if error_type in _CUT_SHORT else "error"
        case "completed" if metadata.get("timeout") is True or metadata.get("status") == "cancelled":
            return "unfinished"
        case "completed" if metadata.get("status") == "running":  # in the background
            return "unknown"
        case "completed" if "exit" in metadata and call.exit_code is None:  # killed
            return "unfinished" if _STOPPED.search(output[-1000:]) else "error"
        case "completed":
            has_failed = metadata.get("signal") or metadata.get("error") is True or metadata.get("status") == "error"
            return "error" if call.exit_code or has_failed or call.tool == "invalid" else "ok"
    return "unknown"


def _is_listing(call: Event, metadata: Json) -> bool:
    shown = as_object(metadata.get("display")).get("type")
    return shown == "directory" or (call.output or "").startswith("Read directory ")


def _take_patch(call: Event, metadata: Json) -> Json:
    """Move the diff of a call that changed one file to its `patch`. Returns the rest of the `metadata`."""
    files = objects(metadata.get("files"))
    file = files[0] if len(files) == 1 else as_object(metadata.get("filediff"))
    diff = as_text(file.get("patch") or metadata.get("diff")) or ""
    if not (hunk := _FIRST_HUNK.search(diff)):
        return metadata
    call.patch = diff[hunk.start() :]
    return without(metadata, "diff", "files") | {"filediff": without(file, "patch")}
