"""The conversion of each of OpenCode's records into an event."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

from recorder.formats.opencode.sessions import Message, Notice
from recorder.normalize import user_text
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
_REJECTION = re.compile(
    r"(?:Error: )?The user rejected permission to use this specific tool call(?: with the following feedback: (.*))?",
    re.DOTALL,
)
# Plugins send prompts of their own, and not all mark them as synthetic.
_PLUGINS_TEXT = re.compile(r"\A\s*\[(?:SYSTEM (?:DIRECTIVE|REMINDER)|BACKGROUND TASK)|<!-- \w+_INTERNAL_INITIATOR -->")
_STOPPED = re.compile(r"User aborted the command|terminated command after exceeding timeout")
_OWN_SHELL_LINE = "The following tool was executed by the user"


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


def is_abort(error: object) -> bool:
    return as_object(error).get("name") == ABORTED


def model_call(session_id: str, info: Json, usage: Json) -> Event:
    """The `model_call` event of a message.

    `usage` is the message's `info`, or one of its `step-finish` parts if it has several.
    """
    times = as_object(info.get("time"))
    event = Event("model_call", session_id, ts=moment(times.get("created")), end_ts=moment(times.get("completed")))
    event.event_id = as_text(usage.get("id"))
    event.status = "ok" if event.end_ts else "unfinished"
    if error := info.get("error"):
        event.status = "unfinished" if is_abort(error) else "error"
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
        case "subtask":  # a slash command that starts a subagent
            event.kind, event.author, event.text = "command", author, f"/{part.get('command')}"
            event.output, event.extra = as_text(part.get("prompt")), remainder(part, "type", "prompt", "command")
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


def prompt_texts(part: Json) -> tuple[list[str], list[str]]:
    """A user's text part, split into what a plugin wrote and what the person typed."""
    text = as_text(part.get("text")) or ""
    if _PLUGINS_TEXT.search(text):
        return [text], []
    texts = [each for each in user_text.split_injected(text) if each] or [text]
    return list(filter(user_text.is_injected, texts)), [each for each in texts if not user_text.is_injected(each)]


def is_own_shell_line(prompt: Message) -> bool:
    """Whether `prompt` stands for a `!` line. OpenCode logs that as if the agent had called `bash`."""
    return any(is_injected(part) and part.get("text") == _OWN_SHELL_LINE for part in prompt.parts.values())


def rejection(call: Event) -> Event | None:
    """The permission that the person refused, if the error of `call` says so. Only an event stream has the request."""
    if call.status != "denied" or not _REJECTION.match(call.output or ""):
        return None
    event = Event("permission", call.session_id, ts=call.ts, end_ts=call.end_ts, reply="reject", status="denied")
    event.tool, event.native_tool = call.tool, call.native_tool
    return event


def rejection_words(call: Event) -> Event | None:
    """The message that the person typed as they refused `call`, if any."""
    found = _REJECTION.match(call.output or "") if call.status == "denied" else None
    if not found or not (words := (found[1] or "").strip()) or user_text.is_injected(words):
        return None
    event_id = call.event_id and f"{call.event_id}/words"
    return Event("message", call.session_id, ts=call.end_ts, event_id=event_id, author="human", text=words)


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
    if event.native_tool == "plan_exit":  # it asks by itself, and fails unless the person agrees
        event.tool, event.text = "question", "The plan is complete. Start implementing it?"
        event.reply = "Approved" if event.status == "ok" else "No" if event.status == "denied" else None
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
        case "completed" if "exit" in metadata and call.exit_code is None:  # killed
            return "unfinished" if _STOPPED.search((call.output or "")[-1000:]) else "error"
        case "completed":
            return "error" if call.exit_code or call.tool == "invalid" else "ok"
    return "unknown"


def _lean(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _lean(item) for key, item in value.items() if key not in _NOT_KEPT and item not in ({}, [])}
    if isinstance(value, list):
        return [_lean(item) for item in value]
    return without_blobs(value) if isinstance(value, str) else value
