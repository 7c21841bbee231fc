"""The reader of OpenTelemetry spans as OTLP JSON, with the attributes that `dialects.py` knows.

Spans come in any order, so all are spooled, then sorted into sessions a trace at a time, and only then read.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, count

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile
from recorder.formats.otel import dialects
from recorder.formats.otel.messages import exchange
from recorder.formats.otel.spans import Span, is_export, spans
from recorder.formats.otel.tools import tool_run
from recorder.formats.otel.transcript import SpanTranscript
from recorder.formats.otel.tree import Node, SpanTree, Task
from recorder.formats.spool import Spool
from recorder.normalize.conversation import Conversation
from recorder.normalize.subagents import join_subagents
from tracestore.model.events import Trace


def survey(file: LogFile) -> list[SessionInfo] | None:
    """One session for all OTLP files, so that they are read together: any can hold a part of any conversation."""
    return [SessionInfo("otel")] if any(map(is_export, file.opening)) else None


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    with closing(Spool()) as spool:
        conversations: dict[str, set[str]] = defaultdict(set)  # each with its OpenTelemetry traces
        for trace_id in _spool_spans(logs, context, spool):
            tree = SpanTree(trace_id, (Node(*node) for node, _ in spool.read(f"tree {trace_id}")))
            for conversation, session, time, task in tree.tasks():
                conversations[conversation].add(trace_id)
                spool.put(f"session {session}", tuple(task), time)
        alone = _stored_alone({*chain(*conversations.values())} - conversations.keys(), spool, context)
        for conversation, trace_ids in conversations.items():
            if trace := _Sessions(conversation, spool, context).build():
                trace.absorbs = sorted(trace_ids & alone)
                yield trace


def _stored_alone(trace_ids: set[str], spool: Spool, context: ImportContext) -> set[str]:
    """Those of `trace_ids` that were stored before their conversation was known, and whose model calls are all here."""
    query = """
        SELECT trace_id, list(event_id) FROM events
        WHERE source = 'otel' AND kind = 'model_call' AND case_path IS NULL AND trace_id IN (SELECT unnest(?))
        GROUP BY trace_id"""
    return {
        trace_id
        for trace_id, span_ids in (context.query_store(query, list(trace_ids)) if trace_ids else ())
        if {Node(*node).id for node, _ in spool.read(f"tree {trace_id}")}.issuperset(span_ids)
    }


def _spool_spans(logs: list[Log], context: ImportContext, spool: Spool) -> list[str]:
    """Put every span in the spool, and return the ids of the traces in which an agent did anything."""
    trace_ids: dict[str, None] = {}
    numbers = count()
    for log in logs:
        for record in context.open(log.path).records(context.problems):
            for span in spans(record, context.problems):
                with context.problems.noting(span.place):
                    node = Node.of(span, f"span {next(numbers)}")
                    spool.put(f"tree {span.trace_id}", tuple(node))
                    if node.role != "noise":
                        spool.put(node.key, tuple(span))
                        trace_ids.setdefault(span.trace_id)
    return list(trace_ids)


class _Sessions:
    """The builder of one trace from a conversation and its subagents."""

    def __init__(self, trace_id: str, spool: Spool, context: ImportContext) -> None:
        self.spool, self.context = spool, context
        self.trace = Trace(trace_id, "otel", blind_spots=["permissions"])
        self.subagents: dict[str, Conversation] = {}
        self.call_ids: set[str] = set()

    def build(self) -> Trace | None:
        return join_subagents(self.trace, self._conversation(self.trace.trace_id), self.subagents)

    def _conversation(self, session: str, agent: str | None = None) -> Conversation:
        conversation = Conversation(session, agent)
        conversation.feed = self._feed(conversation)
        return conversation

    def _feed(self, conversation: Conversation) -> Iterator[int]:
        transcript = SpanTranscript(conversation, self.call_ids)
        for fields, _ in self.spool.read(f"session {conversation.id}"):
            task = Task(*fields)
            spooled = [found for key in task.keys for found in self.spool.read(key)]
            span, *others = (Span(*fields) for fields, _ in spooled)
            with self.context.problems.noting(span.place):
                self._do(task, span, others, transcript)
            yield sum(size for _, size in spooled)
        if transcript.lacks_content and "content" not in self.trace.blind_spots:
            self.trace.blind_spots.append("content")

    def _do(self, task: Task, span: Span, others: list[Span], transcript: SpanTranscript) -> None:
        if task.role == "subagent":
            child = self.subagents[task.subagent] = self._conversation(task.subagent, task.agent)
            child.started_by = transcript.caller(task.tool_span, task.agent)
            return
        transcript.into.agent = task.agent or transcript.into.agent
        if task.role == "model":
            span = span.filled_from(others)._replace(end=task.end)
            transcript.model_call(span, *exchange(span, self.context.problems))
            if transcript.into.id == self.trace.trace_id:
                self.trace.trace_agent = self.trace.trace_agent or task.agent
        elif task.role == "tool":
            transcript.tool_call(span, tool_run(span, others))
        elif task.role == "agent":
            transcript.decide(dialects.approvals(span))
        elif task.role == "failure":
            transcript.agent_failed(span)
        else:
            transcript.aside(span)
            if task.role == "unknown":
                self.context.unknown[f"otel: {dialects.label(span)}"] += 1


FORMAT = Format("otel", survey, read)
