"""Traces whose events have times, in seconds from their start."""

from datetime import UTC, datetime, timedelta

from tracestore.model.events import Event, Trace

START = datetime(2026, 3, 1, tzinfo=UTC)


def timed(trace_id, *steps):
    """Each step is (what, start, end, fields). `what` is `prompt`, `model`, `permission` or a tool."""
    trace, batches = Trace(trace_id, "written", started_at=START, trace_agent="helper"), {}
    kinds = {"prompt": {"kind": "message", "author": "human", "text": "Go"}, "model": {"kind": "model_call"}}
    kinds["permission"] = {"kind": "permission"}
    for what, start, end, *fields in steps:
        facts = {"session_id": trace_id} | kinds.get(what, {"kind": "tool_call", "tool": what, "status": "ok"})
        event = Event(
            ts=START + timedelta(seconds=start), end_ts=START + timedelta(seconds=end), **facts | dict(*fields)
        )
        trace.append(event, None if what in ("prompt", "model") else batches.get(event.session_id))
        batches[event.session_id] = event.batch
    return trace
