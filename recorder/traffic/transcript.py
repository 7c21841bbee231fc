"""A trace from model traffic alone. Each request repeats its conversation, and so shows what the tools returned."""

from dataclasses import dataclass, field
from itertools import chain, groupby

from recorder.formats.anthropic_blocks import mark_failed
from recorder.formats.conversation import Conversation
from recorder.formats.history import FROM_MODEL, History, part_key
from recorder.formats.parts import Part
from recorder.formats.usage import add_usage
from recorder.formats.weaving import weave
from recorder.traffic.asking import Asked, side_calls
from recorder.traffic.exchange import Exchange
from recorder.traffic.replies import Reply, reply_of
from tracestore.events import Trace


@dataclass
class _Step:
    asked: Asked
    reply: Reply
    keys: list[int]  # of the conversation that it sent
    is_side_call: bool


@dataclass
class _Thread:
    """The calls of one conversation. `started_by` is the tool call whose argument was its first prompt."""

    steps: list[_Step] = field(default_factory=list)
    started_by: Part | None = None

    def claim(self, step: _Step) -> int:
        """How sure it is that `step` comes next here; 0 if it does not."""
        last = next((each for each in reversed(self.steps) if not each.is_side_call), None)
        if not last or last.asked.exchange.session != step.asked.exchange.session:
            return 0
        if step.is_side_call:
            return int(not self.started_by) + 1
        if step.asked.continues:
            return 3 * (step.asked.continues == last.reply.id)
        if last.reply.error and step.keys == last.keys:
            return 3
        said = [part_key(part) for part in last.reply.parts if part.kind in FROM_MODEL]
        echoed = [part_key(part) for part in step.asked.parts if part.kind in FROM_MODEL]
        # A program may drop the start of its history, or reword a reply before it sends it back.
        is_longer = len(step.keys) > len(last.keys) > 0 and step.keys[: len(last.keys)] == last.keys
        return 2 * is_longer + (bool(said) and said[-1:] == echoed[-1:])

    def call_that_briefs(self, step: _Step) -> list[Part]:
        prompts = {(part.text or "").strip() for part in step.asked.told_apart if part.kind == "user"}
        calls = (part for each in self.steps[-2:] for part in each.reply.parts if part.kind == "call")
        return [call for call in calls if prompts & {str(value).strip() for value in (call.args or {}).values()}]


def transcribe(trace: Trace, exchanges: list[Exchange]) -> None:
    """Fills in `trace`. Conversations that have nothing in common follow one another."""
    top, subagents = Conversation(trace.trace_id, trace.trace_agent), dict[str, Conversation]()
    for number, thread in enumerate(_threads([Asked(exchange) for exchange in exchanges if exchange.protocol])):
        into, name = top, f"{trace.trace_id}/{number}" if number else trace.trace_id
        if thread.started_by:
            into = subagents[name] = Conversation(name)
            into.started_by = thread.started_by.call_id
        into.id = name
        _add_thread(into, thread)
    trace.blind_spots.append("permissions")
    weave(trace, top, subagents)
    trace.events, trace.rest = list(chain(trace.events, *(trace.rest or ()))), None


def _threads(requests: list[Asked]) -> list[_Thread]:
    aside = side_calls(requests)
    steps = [
        _Step(asked, reply_of(asked.exchange), [part_key(p) for p in asked.parts if p.kind != "system"], n in aside)
        for n, asked in enumerate(requests)
    ]
    threads: list[_Thread] = []
    for step in sorted(steps, key=lambda step: step.is_side_call):
        thread = max(reversed(threads), key=lambda thread: thread.claim(step), default=None)
        if not thread or not thread.claim(step):
            taken = {id(thread.started_by) for thread in threads}
            calls = (call for thread in reversed(threads) for call in thread.call_that_briefs(step))
            threads.append(thread := _Thread(started_by=next((c for c in calls if id(c) not in taken), None)))
        thread.steps.append(step)
    return threads


def _add_thread(into: Conversation, thread: _Thread) -> None:
    history = History()
    own = [step for step in thread.steps if not step.is_side_call]
    for step in thread.steps:
        reply, (began, ended) = step.reply, step.asked.exchange.span
        into.model = reply.model or str(step.asked.exchange.fields.get("model") or "") or None
        if not step.is_side_call:
            news = history.news(step.asked.parts, None, None)
            for (kind, _, origin), group in groupby(news, lambda new: (new[0].kind, new[0].message, new[1])):
                into.copying, into.now, into.step = origin == "copied", began, None
                parts = [part for part, _ in group]
                if kind == "user" and origin != "injected":
                    into.hear([part.text for part in parts if part.text])
                else:
                    _add_parts(into, parts)
        into.copying, into.now = False, ended
        call = into.begin_step()
        call.ts, call.event_id, call.status = began, reply.id, "error" if reply.error else "ok"
        add_usage(call, reply.usage)
        if step.is_side_call:  # only its tokens belong to the session
            continue
        _add_parts(into, reply.parts)
        history.replied(reply.parts, failed=bool(reply.error))
        into.ending = ("completed", None)  # a program that wants a structured answer never runs the last call
        if reply.error and step is own[-1]:
            into.fail(reply.error)
        elif reply.error:
            into.add("retry", text=reply.error, in_step=True)


def _add_parts(into: Conversation, parts: list[Part]) -> None:
    for part in parts:
        if part.kind == "call":
            into.call(part.call_id, part.name or "unknown", part.args)
        elif part.kind == "result":
            # Every request repeats the results since the last reply, also one that is sent again.
            call = into.called(part.call_id)
            if call and call.status == "unfinished":
                into.answer(part.call_id, part.text, part.status)
                if part.status == "error":
                    mark_failed(call)
        elif part.kind == "reasoning":
            into.add("reasoning", in_step=True, text=part.text)
        elif part.text:
            into.say("agent" if part.kind == "agent" else "system", part.text)
