"""Formats that are known but not read, so that their users hear why."""

from recorder.formats import vcr
from recorder.formats.logfile import LogFile
from recorder.normalize.content import objects
from recorder.normalize.gaps import Gap


def explain(file: LogFile) -> Gap | None:
    """The reason why `file` is not read, if its format is a known one."""
    first = next(iter(objects(file.opening)), {})
    if first.get("type") in ("thread.started", "turn.started"):
        remedy = "It lacks prompts, times and some calls. Import the session's rollout from ~/.codex/sessions."
        return _unread("the output of `codex exec --json`", remedy)
    if "sessionId" in first and "projectHash" in first:
        return _unread("a Gemini CLI session", "Convert it to ATIF, as Harbor does, and import that.")
    if "sessionID" in first and "part" in first:
        return _unread("the output of `opencode run --format json`", "Import `opencode export ID`.")
    is_jaegers = any("spans" in trace and "processes" in trace for trace in objects(first.get("data")))
    if is_jaegers or "resourceLogs" in first:
        what = "a Jaeger export" if is_jaegers else "OpenTelemetry's log records"
        return _unread(what, "Export the spans as OTLP JSON.")
    if vcr.is_cassette(file):
        return _unread("a cassette with no call to a model", "Only a model's traffic makes a trace.")
    return None


def _unread(what: str, remedy: str) -> Gap:
    return Gap("unsupported_format", "file", f"the content is {what}, which is not read", remedy)
