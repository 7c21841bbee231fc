"""Formats that are known but not read, so that their users hear why."""

from recorder.formats import vcr
from recorder.formats.logfile import LogFile
from recorder.normalize.content import objects


def explain(file: LogFile) -> str | None:
    """The reason why `file` is not read, if its format is a known one."""
    first = next(iter(objects(file.opening)), {})
    if first.get("type") in ("thread.started", "turn.started"):
        return (
            "this is the output of `codex exec --json`, which lacks prompts, times and some calls, and is not read. "
            "Import the session's rollout from ~/.codex/sessions."
        )
    if "sessionId" in first and "projectHash" in first:
        return "this is a Gemini CLI session, which is not read. Convert it to ATIF, as Harbor does, and import that."
    if "sessionID" in first and "part" in first:
        return "this is the output of `opencode run --format json`, which is not read. Import `opencode export ID`."
    is_jaegers = any("spans" in trace and "processes" in trace for trace in objects(first.get("data")))
    if is_jaegers or "resourceLogs" in first:
        what = "a Jaeger export" if is_jaegers else "OpenTelemetry's log records"
        return f"this holds {what}, which is not read. Export the spans as OTLP JSON."
    return "this cassette holds no call to a model." if vcr.is_cassette(file) else None
