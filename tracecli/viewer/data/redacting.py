"""The redaction of what the HTML report shows. The report leaves the store, so it gets today's patterns."""

from collections.abc import Mapping
from dataclasses import replace

from recorder.ingest.redaction import Redactor
from recorder.ingest.stored import redact_stored
from replay.evaluation.results import TraceResult
from tracecli.viewer.data.transcript import Transcript
from tracestore.config.project import ToolSettings
from tracestore.model.arrow import event_columns, event_of
from tracestore.model.events import Trace


def redacted_transcript(transcript: Transcript, redactor: Redactor, tools: Mapping[str, ToolSettings]) -> Transcript:
    facts = transcript.trace
    trace = Trace(
        facts["trace_id"], facts["source"], list(map(event_of, transcript.events.values())), root=facts["root"]
    )
    redact_stored(redactor, tools, [trace])
    events = {row["seq"]: row for row in event_columns(trace.events).to_pylist()}
    facts, outline, labels = map(redactor.redact, (facts, transcript.outline, transcript.labels))
    result = transcript.result and _redacted_result(transcript.result, redactor)
    return replace(transcript, trace=facts, outline=outline, labels=labels, events=events, result=result)


def _redacted_result(result: TraceResult, redactor: Redactor) -> TraceResult:
    texts = [result.title, result.reason, result.unknown, [violation.message for violation in result.violations]]
    title, reason, unknown, messages = redactor.redact(texts)
    violations = [replace(each, message=message) for each, message in zip(result.violations, messages, strict=True)]
    return replace(result, title=title, reason=reason, unknown=unknown, violations=violations)
