"""The conversion of each of OpenCode's records into an event."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

from recorder.formats.opencode import calls
from recorder.formats.opencode.sessions import Message, Notice
from recorder.normalize import user_text
from recorder.normalize.blobs import without_blobs
from recorder.normalize.jsontext import as_integer, as_list, as_number, as_object, as_text, without
from recorder.normalize.tool_names import neutral_name
from recorder.normalize.usage import set_tier
from tracestore.model.events import Author, Event, FileEffect, Json

ABORTED = "MessageAbortedError"
IDS = ("id", "sessionID", "messageID")
BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch")
_SWITCHES = ("agent-switched", "model-switched", "location-switched")
_CONTENT = ("text", "reasoning", "tool", "file", "agent", "subtask", "shell", "retry", "compaction")
KNOWN_TYPES = (*_CONTENT, *BOOKKEEPING, *_SWITCHES)
OF_ANY_MESSAGE = ("role", "time", "agent", "model", "modelID", "providerID")
_EPOCH = datetime.fromtimestamp(0, UTC)
# Text that another field holds already, whole files around a diff, and a provider's cookies.
_NOT_KEPT = ("preview", "before", "after", "set-cookie")
# Plugins send prompts of their own, and not all mark them as synthetic.
_PLUGINS_TEXT = re.compile(r"\A\s*\[(?:SYSTEM (?:DIRECTIVE|REMINDER)|BACKGROUND TASK)|<!-- \w+_INTERNAL_INITIATOR -->")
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


def model_call(session_id: str, info: Json, usage: Json, *, is_last: bool) -> Event:
    """The `model_call` event of a step of a message, still without its tokens.

    `usage` is the message's `info`, or one of its `step-finish` parts if it has several.
    """
    times = as_object(info.get("time"))
    event = Event("model_call", session_id, ts=moment(times.get("created")), end_ts=moment(times.get("completed")))
    event.event_id = as_text(usage.get("id"))
    event.status = "ok" if event.end_ts or not is_last else "unfinished"
    if is_last and (error := info.get("error")):
        event.status = "unfinished" if is_abort(error) else "error"
    set_tier(event, as_object(info.get("native") or info.get("providerState")).get("serviceTier"))
    event.cost = as_number(usage.get("cost"))
    event.extra = remainder(info, *OF_ANY_MESSAGE, "tokens", "cost", "error", "version")
    return event


def part_event(session_id: str, part: Json, author: Author) -> Event:
    times = as_object((as_object(part.get("state")) or part).get("time"))
    event = Event("other", session_id, ts=moment(times.get("start")), end_ts=moment(times.get("end")))
    event.event_id = as_text(part.get("id"))
    match part.get("type"):
        case "tool":
            event.extra = remainder(part | calls.fill(event, part), "type", "tool", "state")
        case "text":
            event.kind, event.text = "message", as_text(part.get("text"))
            event.author = "system" if is_injected(part) else author
            loaded = as_list(as_object(as_object(part.get("metadata")).get("instruction")).get("paths"))
            event.files = [FileEffect("read", str(path), "auto") for path in loaded] or None
            event.extra = remainder(part, "type", "text", "time")
        case "subtask":  # a slash command that starts a subagent
            event.kind, event.author, event.text = "command", author, f"/{part.get('command')}"
            event.output, event.extra = as_text(part.get("prompt")), remainder(part, "type", "prompt", "command")
        case "shell":  # a `!` line
            event.kind, event.text = "command", f"!{part.get('command')}"
            event.output = as_text(as_object(part.get("output")).get("output", part.get("output")))
            event.exit_code = as_integer(part.get("exit"))
            event.extra = remainder(part, "type", "command", "output", "exit", "time")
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


def _lean(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _lean(item) for key, item in value.items() if key not in _NOT_KEPT and item not in ({}, [])}
    if isinstance(value, list):
        return [_lean(item) for item in value]
    return without_blobs(value) if isinstance(value, str) else value
