"""The conversion of each of OpenCode's records into an event."""

from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

from recorder.formats.opencode.sessions import Notice
from recorder.normalize.blobs import without_blobs
from recorder.normalize.jsontext import as_integer, as_list, as_number, as_object, as_text, without
from recorder.normalize.tool_calls import is_refusal
from recorder.normalize.tool_names import neutral_name
from tracestore.model.events import Author, Event, FileEffect, Json, Status

ABORTED = "MessageAbortedError"
IDS = ("id", "sessionID", "messageID")
_EPOCH = datetime.fromtimestamp(0, UTC)
# Text that another field holds already, whole files around a diff, and a provider's cookies.
_NOT_KEPT = ("preview", "before", "after", "set-cookie")


def moment(milliseconds: object) -> datetime | None:
    value = as_integer(milliseconds)
    return _EPOCH + timedelta(milliseconds=value) if value else None


def remainder(data: Json, *held_in_columns: str) -> Json | None:
    """The part of `data` that is worth keeping in the `extra` column."""
    kept: Json = _lean(without(data, *IDS, *held_in_columns))
    return kept or None


def error_text(error: object) -> str:
    data = as_object(as_object(error).get("data"))
    text = as_text(data.get("message") or as_object(error).get("name") or error) or ""
    return f"{text} (HTTP {data['statusCode']})" if data.get("statusCode") else text


def error_event(session_id: str, error: object) -> Event:
    return Event("error", session_id, text=error_text(error), status="error", extra=remainder(as_object(error)))


def model_call(session_id: str, info: Json, usage: Json) -> Event:
    """The `model_call` event of a message.

    `usage` is the message's `info`, or one of its `step-finish` parts if it has several.
    """
    times = as_object(info.get("time"))
    event = Event("model_call", session_id, ts=moment(times.get("created")), end_ts=moment(times.get("completed")))
    event.event_id = as_text(usage.get("id"))
    event.status = "ok" if event.end_ts else "unfinished"
    if error := info.get("error"):
        event.status = "unfinished" if as_object(error).get("name") == ABORTED else "error"
    if tokens := as_object(usage.get("tokens")):
        cache = as_object(tokens.get("cache"))
        event.cache_read_tokens = as_integer(cache.get("read")) or 0
        event.cache_write_tokens = as_integer(cache.get("write")) or 0
        event.reasoning_tokens = as_integer(tokens.get("reasoning")) or 0
        event.input_tokens = (as_integer(tokens.get("input")) or 0) + event.cache_read_tokens + event.cache_write_tokens
        event.output_tokens = (as_integer(tokens.get("output")) or 0) + event.reasoning_tokens
    event.cost = as_number(usage.get("cost"))
    event.extra = remainder(info, "role", "time", "tokens", "cost", "agent", "modelID", "providerID", "error")
    return event


def part_event(session_id: str, part: Json, author: Author) -> Event:
    times = as_object(part.get("time"))
    event = Event("other", session_id, ts=moment(times.get("start")), end_ts=moment(times.get("end")))
    event.event_id = as_text(part.get("id"))
    match part.get("type"):
        case "tool":
            _fill_tool_call(event, part)
        case "text":
            event.kind, event.text = "message", as_text(part.get("text"))
            event.author = "system" if is_injected(part) else author
            event.extra = remainder(part, "type", "text", "time")
        case "reasoning":
            event.kind, event.text = "reasoning", as_text(part.get("text"))
            event.extra = remainder(part, "type", "text", "time")
        case "retry":
            event.kind, event.text, event.extra = "retry", error_text(part.get("error")), remainder(part)
        case other:
            event.text, event.extra = as_text(other), remainder(part)
    return event


def is_injected(part: Json) -> bool:
    return bool(part.get("synthetic") or part.get("ignored"))


def attachment(part: Json) -> FileEffect | None:
    url = urlsplit(as_text(part.get("url")) or "")
    path = unquote(url.path) if url.scheme == "file" else as_text(as_object(part.get("source")).get("path"))
    return FileEffect("read", path, "attachment") if path else None


def notice_event(session_id: str, notice: Notice) -> Event:
    data = notice.data
    if notice.kind == "error":
        event = error_event(session_id, data)
    elif notice.kind == "retry":
        event = Event("retry", session_id, text=as_text(data.get("message")), extra=remainder(data, "type", "message"))
    else:
        name = as_text(data.get("permission") or data.get("type")) or "unknown"
        patterns = data.get("patterns") or data.get("pattern") or data.get("title") or []
        event = Event("permission", session_id, event_id=as_text(data.get("id")), reply=as_text(notice.reply))
        event.tool, event.native_tool, event.end_ts = neutral_name(name), name, moment(notice.reply_time)
        event.text = "\n".join(map(str, patterns)) if isinstance(patterns, list) else as_text(patterns)
        event.status = "unfinished" if notice.reply is None else "denied" if notice.reply == "reject" else "ok"
        event.extra = remainder(data, "permission", "type", "patterns", "time")
    event.ts = moment(notice.time)
    return event


def guarded_call_id(request: Json) -> object:
    return as_object(request.get("tool")).get("callID") or request.get("callID")


def _fill_tool_call(event: Event, part: Json) -> None:
    state = as_object(part.get("state"))
    metadata, times = as_object(state.get("metadata")), as_object(state.get("time"))
    event.kind, event.native_tool = "tool_call", as_text(part.get("tool")) or "unknown"
    event.tool = neutral_name(event.native_tool)
    event.ts, event.end_ts = moment(times.get("start")), moment(times.get("end"))
    event.args = as_object(state.get("input"))
    event.output = as_text(state.get("output", state.get("error", metadata.get("output"))))
    event.exit_code = as_integer(metadata.get("exit"))
    event.status = _status(event, state, metadata)
    if answers := as_list(metadata.get("answers")):
        event.reply = "\n".join(", ".join(map(str, as_list(answer) or [answer])) for answer in answers)
    event.files = [FileEffect("read", str(path), "auto") for path in as_list(metadata.get("loaded"))] or None
    if as_object(metadata.get("display")).get("type") == "directory":
        event.tool = "list"
    rest = without(state, "status", "input", "output", "error", "time", "metadata")
    rest["metadata"] = without(metadata, "output", "exit", "display")
    event.extra = remainder(part | rest, "type", "tool", "state")


def _status(call: Event, state: Json, metadata: Json) -> Status:
    match state.get("status"):
        case "pending" | "running":
            return "unfinished"
        case "error" if metadata.get("interrupted") or call.output in ("Task cancelled", "Tool execution aborted"):
            return "unfinished"
        case "error":
            return "denied" if is_refusal(call.output) else "error"
        case "completed" if (
            "exit" in metadata and call.exit_code is None
        ):  # killed: by an abort, or for taking too long
            return "unfinished" if "User aborted the command" in (call.output or "") else "error"
        case "completed":
            return "error" if call.exit_code or call.tool == "invalid" else "ok"
    return "unknown"


def _lean(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _lean(item) for key, item in value.items() if key not in _NOT_KEPT and item not in ({}, [])}
    if isinstance(value, list):
        return [_lean(item) for item in value]
    return without_blobs(value) if isinstance(value, str) else value
