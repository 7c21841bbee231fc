"""One session's spans, in the order of their starts, as events."""

import re
from collections import deque
from dataclasses import dataclass
from itertools import groupby

from recorder.formats.otel import dialects
from recorder.formats.otel.spans import Span, moment
from recorder.formats.otel.tools import ToolRun
from recorder.formats.otel.usage import add_span_usage
from recorder.normalize.conversation import Conversation
from recorder.normalize.history import History
from recorder.normalize.parts import MessagePart, add_part
from recorder.normalize.tool_names import neutral_name
from tracestore.model.events import Event, Json

_MOST_OPEN_CALLS = 256
# Pydantic AI's complaint about a reply, which it sends in the user's role.
_RETRY = re.compile(r"Fix the errors and try again\.$|<pyai:retry_feedback>")


@dataclass
class _Call:
    """A tool call, which can show in a message, as a span or both. `id` is the source's, which may repeat."""

    event: Event
    id: str | None
    in_message: bool
    span: str | None = None
    has_result: bool = False  # in a message
    has_subagent: bool = False

    def is_named(self, call_id: str | None, name: str | None) -> bool:
        return call_id == self.id if call_id and self.id else name in (None, self.event.native_tool)


class SpanTranscript:
    """The converter of one session's spans into events.

    `call_ids` are the event ids that the trace's calls have taken.
    """

    def __init__(self, into: Conversation, call_ids: set[str]) -> None:
        self.into = into
        self.lacks_content = False
        self._call_ids = call_ids
        self._history = History()
        self._invocation: str | None = None
        self._blank_prompts: dict[str, Event] = {}
        self._calls: deque[_Call] = deque(maxlen=_MOST_OPEN_CALLS)

    def model_call(self, span: Span, given: list[MessagePart], reply: list[MessagePart]) -> None:
        into = self.into
        into.model = dialects.model(span) or into.model
        news = self._history.new_parts(given, span.trace_id if span.parent else None, into.agent)
        is_mid_invocation = self._invocation is not None and self._invocation == dialects.invocation(span)
        self._invocation = dialects.invocation(span)
        for (kind, _, origin), group in groupby(news, lambda new: (new[0].kind, new[0].message, new[1])):
            # Copies have no time, so that they are left out where this continues a stored trace.
            into.copying, into.now = (True, None) if origin == "copied" else (False, moment(span.start))
            parts = [part for part, _ in group]
            if kind == "user":
                self._hear(parts, span, is_injected=origin == "injected" or is_mid_invocation)
            else:
                self._add(parts, span, is_history=True)
        self._calls = deque((call for call in self._calls if call.event.status == "unfinished"), _MOST_OPEN_CALLS)
        into.copying, into.now = False, moment(span.end)
        step = into.begin_step(span.id)
        step.ts, step.extra = moment(span.start), dialects.details(span)
        add_span_usage(step, span)
        self._add(reply, span)
        self._history.replied(reply, failed=span.error is not None)
        into.ending = ("completed", None)
        # A call that the provider ran has its result in the same reply.
        if sum(part.kind == "call" for part in reply) > sum(part.kind == "result" for part in reply):
            into.expect_more()
        if span.error is not None:
            step.status = "error"
            into.fail(span.error)
        elif not reply or all(part.kind == "system" for part in given):
            self.lacks_content = True

    def tool_call(self, span: Span, run: ToolRun) -> None:
        self.into.now, self._history.is_answered = moment(span.start), False
        waiting = [call for call in self._calls if not call.span]
        named = [call for call in waiting if call.is_named(run.call_id, run.name)]
        if run.is_handoff and not named:  # its span is named after the agent, and its tool need not be
            named = waiting[-1:]
        # Calls that were issued together start in any order, and one from an earlier step may never have run.
        alike = [call for call in named if call.event.args == run.args] or named
        call = next((call for call in alike if call.event.ts == alike[-1].event.ts), None)
        call = call or self._open(run.call_id, run.name, run.args, span, in_message=False)
        call.span, event = span.id, call.event
        event.args = run.args if event.args is None else event.args
        event.tool = neutral_name(event.native_tool or run.name, event.args)
        event.ts, event.end_ts, event.extra = moment(span.start), moment(span.end), dialects.details(span)
        event.status, event.exit_code = "ok" if run.error is None else "error", run.exit_code
        event.output = (event.output or run.error) if run.output is None else run.output
        self.decide(dialects.approvals(span))
        if self.into.step is None:  # with no model spans, nothing shows how the turn went on
            self.into.ending = ("completed", None)
            self.lacks_content |= event.args is None

    def caller(self, tool_span: str | None, agent: str | None) -> str | None:
        """The event id of the call that started a subagent. If that has no span, it is one that is still waiting."""
        calls = [call for call in self._calls if call.span == tool_span]
        if not tool_span:
            calls = [call for call in calls if call.event.status == "unfinished" and not call.has_subagent]
            calls.sort(key=lambda call: (call.event.native_tool != agent, call.event.tool != "task"))
        if not calls:
            return None
        calls[0].has_subagent = True
        return calls[0].event.event_id

    def decide(self, approvals: dict[str, bool]) -> None:
        """Add a permission to each call that `approvals` has a decision for."""
        for call in self._calls:
            if call.id in approvals:
                self.into.add_permission(call.event, "once" if approvals[call.id] else "reject")
                call.event.status = call.event.status if approvals[call.id] else "denied"

    def agent_failed(self, span: Span) -> None:
        if self.into.ending[0] != "error":
            self.into.now = moment(span.end)
            self.into.fail(span.error or "failed", span.id)

    def aside(self, span: Span) -> None:
        """Add a span that is no part of the conversation, as an `other` event. Its tokens stay out of the totals."""
        self.into.now = moment(span.start)
        extra = {"name": span.name, **dialects.storable(span)}
        event = self.into.add("other", span.id, text=dialects.label(span), extra=extra)
        event.end_ts, event.status = moment(span.end), "ok" if span.error is None else "error"

    def _hear(self, parts: list[MessagePart], span: Span, *, is_injected: bool) -> None:
        texts = [part.text for part in parts if part.text]
        if not texts:
            blank = self.into.add("message", author="system" if is_injected else "human")
            # A failed call can lack its messages even though content is captured. Its retry has them.
            self._blank_prompts = {} if span.error is None else {span.trace_id: blank}
            self.lacks_content |= parts[0].text is None and span.error is None
        elif span.trace_id in self._blank_prompts and not self.into.copying:
            self._blank_prompts.pop(span.trace_id).text = "\n".join(texts)
        elif is_injected or _RETRY.search(texts[-1]):
            self.into.add_message("system", "\n".join(texts))
        else:
            self.into.add_user_message(texts)

    def _add(self, parts: list[MessagePart], span: Span, *, is_history: bool = False) -> None:
        into = self.into
        if into.copying:
            into.step = None
        for part in parts:
            if part.kind == "call":
                self._add_call(part, span, is_history=is_history)
            elif part.kind == "result":
                self._add_result(part)
            elif part.text or part.kind != "agent":
                add_part(into, part)
            else:
                self.lacks_content = True
                into.add("message", in_step=True, author="agent")

    def _add_call(self, part: MessagePart, span: Span, *, is_history: bool) -> None:
        ran = (call for call in self._calls if not call.in_message and call.is_named(part.call_id, part.name))
        if call := next(ran, None) if is_history else None:
            call.id, call.in_message = part.call_id, True
            call.event.args = part.args if call.event.args is None else call.event.args
        else:
            self._open(part.call_id, part.name or "unknown", part.args, span, in_message=True)

    def _add_result(self, part: MessagePart) -> None:
        """Give a call the result that a message holds. What its span said, such as that it failed, takes priority."""
        named = (call for call in self._calls if not call.has_result and call.is_named(part.call_id, part.name))
        if call := next(named, None):
            # What a provider's own tool returned may show only in the next call's history.
            call.has_result, event = part.text is not None or not part.call_id, call.event
            event.output = part.text if event.output is None else event.output
            if event.status in ("unfinished", "unknown"):
                event.status, event.end_ts = part.status, event.end_ts or self.into.now
                if part.status == "denied":
                    self.into.add_permission(event, "reject")
        elif part.call_id and part.call_id not in self._call_ids and all(c.id != part.call_id for c in self._calls):
            self._call_ids.add(part.call_id)
            self.into.add_result(part.call_id, part.text, part.status)

    def _open(self, call_id: str | None, name: str, args: Json | None, span: Span, *, in_message: bool) -> _Call:
        # A subagent finds its call by this id, so it must be the only one.
        event_id = call_id if call_id and call_id not in self._call_ids else f"{span.id}/{len(self._call_ids)}"
        self._call_ids.add(event_id)
        self._calls.append(_Call(self.into.call(event_id, name, args), call_id, in_message))
        return self._calls[-1]
