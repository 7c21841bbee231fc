"""The reader of Claude Code's `--output-format stream-json`, which turns its lines into those of a transcript."""

import re
from collections.abc import Iterator
from contextlib import closing

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.claude_code.lines import ClaudeTranscript
from recorder.formats.logfile import LogFile
from recorder.formats.spool import Spool
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_integer, as_number, as_object, as_text, without
from tracestore.model.events import Json, Trace

_SESSION_ID = re.compile(rb'"session_id": ?"([^"]{1,80})"')
_REPEATS = {"stream_event", "control_request", "control_response", "rate_limit_event", "tool_progress"}
_PROGRESS = {"status", "task_progress", "task_updated", "permission_denied"}


def survey(file: LogFile) -> list[SessionInfo] | None:
    lines = [line for value in file.opening for line in _lines(value)]
    known = [line for line in lines if "session_id" in line and line.get("type") in ("system", "assistant", "result")]
    return [SessionInfo(str(known[0]["session_id"]))] if known else None


def sessions(file: LogFile) -> set[str]:
    return {found[1].decode(errors="replace") for found in file.matches(_SESSION_ID, b'"session_id"')}


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    found: dict[str, None] = {}
    with closing(Spool()) as spool:
        for file in sorted((context.open(log.path) for log in logs), key=_age):
            for place, value, _ in file.records(context.problems):
                for line in _lines(value):
                    if str(line.get("type")) not in _REPEATS:
                        session = as_text(line.get("session_id")) or next(reversed(found), logs[0].found.session)
                        found.setdefault(session)
                        spool.put(session, (place, line))
        for session in found:
            stream = _Stream(ClaudeTranscript(session, context, {}, lambda _: None), context)
            stream.transcript.top.feed = stream.feed(spool.read(session))
            if trace := stream.transcript.to_trace():
                yield trace


def _lines(value: object) -> list[Json]:
    """The lines in one record. `--output-format json --verbose` gives them all as one list."""
    return objects(value if isinstance(value, list) else [value])


def _age(file: LogFile) -> tuple[str, list[str]]:
    """A sort key for files that hold a turn each: by time, then by name, with `turn10` after `turn9`.

    Early versions give no times.
    """
    times = (line.get("timestamp") or line.get("written_at") for line in objects(file.opening))
    return str(next(filter(None, times), "")), [part.zfill(20) for part in re.split(r"(\d+)", file.name)]


class _Stream:
    def __init__(self, transcript: ClaudeTranscript, context: ImportContext) -> None:
        self.transcript = transcript
        self.context = context
        transcript.trace.blind_spots += ["prompts", "permissions"]
        self.results: set[str] = set()
        self.output: dict[str, int] = {}  # of each model call since the last result, as far as its lines told

    def feed(self, records: Iterator[tuple[tuple[str, Json], int]]) -> Iterator[int]:
        for (place, line), size in records:
            with self.context.problems.noting(place):
                self._take(line)
            yield size

    def _take(self, line: Json) -> None:
        transcript, subtype = self.transcript, str(line.get("subtype"))
        if line.get("type") == "result":
            self._finish_turn(line)
        elif subtype == "init":
            transcript.trace.root = transcript.trace.cwd = transcript.trace.cwd or as_text(line.get("cwd"))
            transcript.trace.source_version = as_text(line.get("claude_code_version"))
        elif subtype not in _PROGRESS:
            transcript.take(self._as_transcript(line), transcript.top)

    def _as_transcript(self, line: Json) -> Json:
        line["toolUseResult"] = line.pop("tool_use_result", None)
        line["isMeta"] = line.pop("isSynthetic", None)
        meta = next(iter(objects(line.pop("tool_result_meta", None))), {})
        line["permissionDecision"], line["toolDenialKind"] = (
            meta.get("permission_decision"),
            meta.get("non_execution_kind"),
        )
        line["toolCallEnded"] = meta.get("call_ended")
        if call_id := as_text(line.pop("parent_tool_use_id", None)):
            known = (child for child in self.transcript.subagents.values() if child.started_by == call_id)
            child = next(known, None) or self.transcript.subagent(as_text(line.get("agent_id")) or call_id)
            child.started_by, child.agent = child.started_by or call_id, as_text(line.get("subagent_type"))
            line["isSidechain"], line["agentId"] = True, child.id
        message = as_object(line.get("message"))
        if line.get("type") == "assistant":
            key, told = str(message.get("id")), as_integer(as_object(message.get("usage")).get("output_tokens"))
            self.output[key] = max(told or 0, self.output.get(key, 0))
        return without(line, "session_id", "written_at")

    def _finish_turn(self, result: Json) -> None:
        """Take in a turn's `result` line: its denials, usage, cost and error.

        Other lines have a call's usage as its reply began. The rest of the output is known only for the whole turn.
        """
        top, told = self.transcript.top, self.output
        self.output = {}
        if "uuid" in result and result["uuid"] in self.results:
            return
        self.results.add(str(result.get("uuid")))
        for denial in objects(result.get("permission_denials")):
            if call := top.called(as_text(denial.get("tool_use_id"))):
                call.status = "denied"
        by_model = objects(list(as_object(result.get("model_usage_since_last_result")).values()))
        output = sum(as_integer(usage.get("outputTokens")) or 0 for usage in by_model)
        output = output or as_integer(as_object(result.get("usage")).get("output_tokens")) or 0
        if top.step and top.step.event_id in told:
            top.step.output_tokens = (top.step.output_tokens or 0) + max(0, output - sum(told.values()))
        if top.step and "model_usage_since_last_result" in result:
            cost = sum(as_number(usage.get("costUSD")) or 0 for usage in by_model)
            top.step.cost = round((top.step.cost or 0) + cost, 10)
        else:
            self.transcript.charge(as_number(result.get("total_cost_usd")))
        if result.get("is_error") and top.ending[0] != "error":
            top.fail(as_text(result.get("result") or result.get("subtype")) or "failed")


FORMAT = Format("claude-code-stream", survey, read, sessions)
