"""A trace from model traffic alone. Each request repeats its conversation, and so shows what the tools returned."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import groupby

from recorder.cassette.exchange import Exchange
from recorder.normalize.conversation import Conversation, is_unanswered
from recorder.normalize.held_history import previous_reply
from recorder.normalize.history import FROM_MODEL, History, part_key
from recorder.normalize.parts import MessagePart, add_part
from recorder.normalize.subagents import join_subagents
from recorder.normalize.usage import add_api_usage
from recorder.normalize.user_text import typed_mid_turn
from recorder.proxy.model_calls import ModelCall, model_calls
from recorder.proxy.request import side_calls
from tracestore.model.events import Trace


@dataclass(eq=False)
class _Step(ModelCall):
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
        surest: list[Hashable] = [("again", hash(self._keys))]
        if previous := previous_reply(self.asked.exchange.fields):
            surest.append(("after", previous))
        if not self._echoes:
            return surest
        echoes = set(self._echoes)
        start = next(number for number in reversed(self._echoes) if number - 1 not in echoes)
        before, echo = hash(self._keys[:start]), self._keys[self._echoes[-1]]
        return [*surest, ("both", before, echo), ("sent", before), ("said", echo), ("again", before)]


@dataclass
class _Thread:
    """The calls of one conversation. `started_by` is the tool call whose argument was its first prompt."""

    steps: list[_Step] = field(default_factory=list)
    started_by: MessagePart | None = None


def transcribe(trace: Trace, exchanges: list[Exchange]) -> None:
    """Fill in `trace` from `exchanges`. Conversations that have nothing in common follow one another."""
    top, subagents = Conversation(trace.trace_id, trace.trace_agent), dict[str, Conversation]()
    for number, thread in enumerate(_threads(model_calls(exchanges))):
        into, name = top, f"{trace.trace_id}/{number}" if number else trace.trace_id
        if thread.started_by:
            into = subagents[name] = Conversation(name)
            into.started_by = thread.started_by.call_id
        into.id = name
        _add_thread(into, thread)
    trace.blind_spots.append("permissions")
    join_subagents(trace, top, subagents)
    trace.read_rest()


def _threads(calls: list[ModelCall]) -> list[_Thread]:
    aside = side_calls([call.asked for call in calls])
    # The conversation goes on from a provider's summary, though it is asked for without tools.
    aside -= {number for number in aside if any(part.kind == "compaction" for part in calls[number].reply.parts)}
    steps = [_Step(**vars(call), is_side_call=number in aside) for number, call in enumerate(calls)]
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
        reply, began, ended = step.reply, step.began, step.ended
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
        add_api_usage(into, reply.usage)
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
        # Every request repeats the results since the last reply, also one that is sent again.
        if part.kind == "result" and (call := into.called(part.call_id)) and not is_unanswered(call):
            continue
        if part.kind == "system" and (words := typed_mid_turn(part.text or "")):
            into.add_user_message(words)
        else:
            add_part(into, part)
