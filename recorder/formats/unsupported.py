"""Files that look like an agent's log but are not read, so that their users hear of it."""

import re
from collections.abc import Callable

from recorder.formats import vcr
from recorder.formats.logfile import LogFile
from recorder.normalize.content import objects
from recorder.normalize.gaps import Gap
from recorder.normalize.jsontext import as_object
from tracestore.model.events import Json

_CONVERT = "Convert it to ATIF, as Harbor does, and import that."
_SPANS = "Export the spans as OTLP JSON."


def _has(*keys: str, **values: object) -> Callable[[Json], bool]:
    return lambda record: record.keys() >= {*keys} and all(record.get(key) == each for key, each in values.items())


# What a file is, the remedy, and the test of its first record.
_KNOWN: list[tuple[str, str, Callable[[Json], bool]]] = [
    (
        "the output of `codex exec --json`",
        "It lacks prompts, times and some calls. Import the session's rollout from ~/.codex/sessions.",
        lambda first: first.get("type") in ("thread.started", "turn.started"),
    ),
    ("the output of `opencode run --format json`", "Import `opencode export ID`.", _has("sessionID", "part")),
    ("Gemini CLI's `stream-json` output", "Import the session from ~/.gemini.", _has("session_id", type="init")),
    ("a Copilot CLI session", _CONVERT, _has("data", type="session.start")),
    ("a Qwen Code session", _CONVERT, lambda first: "uuid" in first and "parts" in as_object(first.get("message"))),
    ("a Pi session", _CONVERT, _has("id", "cwd", type="session")),
    ("a Cursor transcript", _CONVERT, lambda first: "role" in first and "content" in as_object(first.get("message"))),
    ("a Factory Droid session", _CONVERT, _has("id", type="session_start")),
    ("a Copilot Chat session", _CONVERT, _has("requests", "responderUsername")),
    ("a Cline task", "Import its api_conversation_history.json.", _has("ts", "say", type="say")),
    ("a Jaeger export", _SPANS, lambda first: any(map(_has("spans", "processes"), objects(first.get("data"))))),
    ("OpenTelemetry's log records", _SPANS, _has("resourceLogs")),
]
_CURSOR_TABLES = re.compile(rb"(?s)SQLite format 3\0.*CREATE TABLE (?:cursorDiskKV|blobs) ?\(")
_SPEAKER = re.compile(
    rb'"(?:role|type|kind|speaker|sender|author|source)": ?"(?:assistant|tool_?(?:call|use|result))[\w.]*"', re.I
)


def explain(file: LogFile) -> Gap | None:
    """The reason why `file`, which is in none of the formats, is not read; None if it is no log at all."""
    first = next(iter(objects(file.opening)), {})
    for what, remedy, fits in _KNOWN:
        if fits(first):
            return _unread(what, remedy)
    if _CURSOR_TABLES.match(file.head):
        return _unread("a Cursor database", _CONVERT)
    if file.head.lstrip().startswith(b"# aider chat started"):
        return _unread("an Aider chat history", _CONVERT)
    if vcr.is_cassette(file):
        return _unread("a cassette with no call to a model", "Only a model's traffic makes a trace.")
    if first and _SPEAKER.search(file.head):
        return _unread("what looks like an agent's log in an unknown format", _CONVERT)
    return None


def _unread(what: str, remedy: str) -> Gap:
    return Gap("unsupported_format", "file", f"the content is {what}, which is not read", remedy)
