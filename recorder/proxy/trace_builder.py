"""A trace from model traffic alone. Each request repeats its conversation, and so shows what the tools returned."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain, groupby

from recorder.cassette.exchange import Exchange
from recorder.cassette.replies import ModelReply, reply_of
from recorder.normalize.conversation import Conversation, is_unanswered
from recorder.normalize.history import FROM_MODEL, History, part_key
from recorder.normalize.messages import MessagePart
from recorder.normalize.results import end_call, ending_of_error
from recorder.normalize.subagents import join_subagents
from recorder.normalize.usage import add_api_usage
from recorder.normalize.user_text import typed_mid_turn
from recorder.proxy.request import ModelRequest, side_calls
from tracestore.model.events import Trace


@dataclass(eq=False)
class _Step:
    asked: ModelRequest
    reply: ModelReply
    is_side_call: bool

    def __post_init__(self) -> None:
        sent = [part for part in self.asked.parts if part.kind != "system"]
        self._keys = tuple(map(part_key, sent))
        self._echoes = [number for number, part in enumerate(sent) if part.kind in FROM_MODEL]

    def leads(self) -> list[Hashable]:
        """The keys by which the next call of its conversation can find this one."""
        said = [part_key(part) for part in self.reply.parts if part.kind in FROM_MODEL][-1:]
        leads: list[Hashable] = [("after", self.reply.id), ("again" if self.reply.error else "sent", hash(self._keys))]
        return [*leads, *(lead for key in said for lead in (("said", key), ("both", hash(self._keys), key)))]

    def clues(self) -> list[Hashable]:
        """The keys that may match the `leads` of the call before this one, the surest first.

        A program may reword a reply before it sends it back, or drop the start of its history.
        """
        if self.asked.continues:
            return [("again", hash(self._keys)), ("after", self.asked.continues)]
        if not self._echoes:
            return [("again", hash(self._keys))]
        echoes = set(self._echoes)
        start = next(number for number in reversed(self._echoes) if number - 1 not in echoes)
        before, echo = hash(self._keys[:start]), self._keys[self._echoes[-1]]
        return [
            ("again", hash(self._keys)),
            ("both", before, echo),
            ("sent", before),
            ("said", echo),
            ("again", before),
        ]


@dataclass
class _Thread:
    """The calls of one conversation. `started_by` is the tool call whose argument was its first prompt."""

    steps: list[_Step] = field(default_factory=list)
    started_by: MessagePart | None = None


def transcribe(trace: Trace, exchanges: list[Exchange]) -> None:
    """Fill in `trace` from `exchanges`. Conversations that have nothing in common follow one another."""
    top, subagents = Conversation(trace.trace_id, trace.trace_agent), dict[str, Conversation]()
    for number, thread in enumerate(_threads([ModelRequest(exchange) for exchange in exchanges if exchange.protocol])):
        into, name = top, f"{trace.trace_id}/{number}" if number else trace.trace_id
        if thread.started_by:
            into = subagents[name] = Conversation(name)
            into.started_by = thread.started_by.call_id
        into.id = name
        _add_thread(into, thread)
    trace.blind_spots.append("permissions")
    join_subagents(trace, top, subagents)
    trace.events, trace.rest = list(chain(trace.events, *(trace.rest or ()))), None


def _threads(requests: list[ModelRequest]) -> list[_Thread]:
    aside = side_calls(requests)
    steps = [_Step(asked, reply_of(asked.exchange), number in aside) for number, asked in enumerate(requests)]
    threads: list[_Thread] = []
    leads: dict[Hashable, list[tuple[_Thread, _Step]]] = defaultdict(list)
    briefs: dict[str, list[tuple[_Thread, _Step, MessagePart]]] = defaultdict(list)
    first_in: dict[str | None, _Thread] = {}
    for step in (step for step in steps if not step.is_side_call):
        session = step.asked.exchange.session
        found = (pair for clue in step.clues() for pair in reversed(leads[session, clue]))
        if not (thread := next((thread for thread, last in found if thread.steps[-1] is last), None)):
            threads.append(thread := _Thread(started_by=_take_brief(step, briefs)))
            first_in.setdefault(session, thread)
        thread.steps.append(step)
        for lead in step.leads():
            leads[session, lead].append((thread, step))
        for call in (part for part in step.reply.parts if part.kind == "call"):
            for value in filter(lambda value: isinstance(value, str), (call.args or {}).values()):
                briefs[value.strip()].append((thread, step, call))
    for step in (step for step in steps if step.is_side_call):
        first_in[step.asked.exchange.session].steps.append(step)
    return threads


def _take_brief(step: _Step, briefs: dict[str, list[tuple[_Thread, _Step, MessagePart]]]) -> MessagePart | None:
    """The call that `step` has its prompt from. Its parent may have gone one step further, if it does not wait."""
    for prompt in (part.text or "" for part in step.asked.told_apart if part.kind == "user"):
        while waiting := briefs.get(prompt.strip()):
            thread, caller, call = waiting.pop(0)
            if caller in thread.steps[-2:]:
                return call
    return None


def _add_thread(into: Conversation, thread: _Thread) -> None:
    history = History()
    own = [step for step in thread.steps if not step.is_side_call]
    for step in thread.steps:
        reply, (began, ended) = step.reply, step.asked.exchange.span
        into.model = reply.model or str(step.asked.exchange.fields.get("model") or "") or None
        if not step.is_side_call:
            news = history.new_parts(step.asked.parts, None, None)
            for (kind, _, origin), group in groupby(news, lambda new: (new[0].kind, new[0].message, new[1])):
                into.copying, into.now, into.step = origin == "copied", began, None
                parts = [part for part, _ in group]
                if kind == "user" and origin != "injected":
                    into.add_user_message([part.text for part in parts if part.text])
                else:
                    _add_parts(into, parts)
        into.copying, into.now = False, ended
        call = into.begin_step()
        call.ts, call.event_id, call.status = began, reply.id, "error" if reply.error else "ok"
        add_api_usage(call, reply.usage)
        if step.is_side_call:  # only its tokens belong to the session
            continue
        _add_parts(into, reply.parts)
        history.replied(reply.parts, failed=bool(reply.error))
        into.ending = ("completed", None)  # a program that wants a structured answer never runs the last call
        if reply.error and step is own[-1]:
            into.fail(reply.error)
        elif reply.error:
            into.add("retry", text=reply.error, in_step=True)


def _add_parts(into: Conversation, parts: list[MessagePart]) -> None:
    for part in parts:
        if part.kind == "call":
            into.call(part.call_id, part.name or "unknown", part.args)
        elif part.kind == "result":
            # Every request repeats the results since the last reply, also one that is sent again.
            call = into.called(part.call_id)
            if call and is_unanswered(call):
                into.add_result(part.call_id, part.text, part.status)
                if part.status != "unknown":
                    end_call(into, call, ending_of_error(part.text or "") if part.status == "error" else "ok")
        elif part.kind == "reasoning":
            into.add("reasoning", in_step=True, text=part.text)
        elif part.kind == "system" and (words := typed_mid_turn(part.text or "")):
            into.add_user_message(words)
        elif part.text:
            into.add_message("agent" if part.kind == "agent" else "system", part.text)
