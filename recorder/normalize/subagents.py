"""A session and its subagents as one trace, in which each subagent follows the call that started it."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain

from recorder.normalize.blobs import without_blobs
from recorder.normalize.conversation import Conversation
from recorder.normalize.gaps import MISSING_SUBAGENT
from recorder.normalize.tool_calls import asked_subagent
from tracestore.model.events import Event, Trace

_PIECE_CHARACTERS = 16 << 20
_DEEPEST = 50


def join_subagents(
    trace: Trace,
    top: Conversation,
    subagents: Mapping[str, Conversation],
    counted: set[str] | None = None,
    finish: Callable[[], None] = lambda: None,
) -> Trace | None:
    """Fill in `trace` with the events of `top`, joining each subagent after its call; None if nothing happened.

    `subagents` may grow while `top` is read.
    `counted` is for a source whose event ids are unique everywhere: an event whose id is in it is a copy, and the
    others' ids are added. `finish` sets the facts that are known only when all is read.
    """
    pieces = _pieces(_Joiner(trace, subagents, counted).events(top, finish))
    trace.events = next(pieces, [])
    if second := next(pieces, None):
        trace.rest = chain([second], pieces)
    return trace if trace.rest or any(event.kind != "other" for event in trace.events) else None


def _pieces(events: Iterator[Event]) -> Iterator[list[Event]]:
    piece: list[Event] = []
    size = 0
    for event in events:
        if size > _PIECE_CHARACTERS:
            yield piece
            piece, size = [], 0
        piece.append(event)
        size += event.size()
    if piece:
        yield piece


class _Joiner:
    def __init__(self, trace: Trace, subagents: Mapping[str, Conversation], counted: set[str] | None) -> None:
        self.trace = trace
        self.subagents = subagents
        self.counted = counted
        self.places: dict[str, tuple[int, int | None]] = {}  # each joined subagent's depth and call
        self.names: dict[str, str | None] = {}  # the agent that its call asked for
        self.seq = self.turn = 0
        self.child_missing = False

    def events(self, top: Conversation, finish: Callable[[], None]) -> Iterator[Event]:
        trace = self.trace
        yield from self._of(top, 0, None)
        # Subagents that no call names, and what the others said after their call was no longer held back.
        for child in list(self.subagents.values()):
            yield from self._of(child, *self.places.setdefault(child.id, (1, None)))
        trace.outcome, trace.outcome_reason = top.ending
        trace.trace_agent = trace.trace_agent or top.agent
        trace.trace_model = trace.trace_model or top.model
        finish()
        if self.child_missing:
            MISSING_SUBAGENT.note(trace.trace_id)
            trace.blind_spots.append("subagents")
        trace.blind_spots = sorted({*trace.blind_spots, "file_contents"})

    def _of(self, conversation: Conversation, depth: int, parent_seq: int | None) -> Iterator[Event]:
        for entry in conversation.drain():
            event = entry.event
            if conversation.is_warmup:
                if event.kind != "model_call":
                    continue
                event.agent, depth = "warmup", 0
            if depth and event.author == "human" and not entry.target:
                event.author = "parent"
            if entry.target:
                event.call_seq = entry.target.seq
            event.agent = event.agent or self.names.get(conversation.id)
            if self.counted is not None and event.event_id:
                event.copied |= event.event_id in self.counted
                self.counted.add(event.event_id)
            batch = entry.step.batch if entry.step else self.seq
            if guard := entry.guard:
                guard.call_seq, guard.copied = self.seq + 1, event.copied
                yield self._placed(guard, depth, parent_seq, batch)
            # A subagent's copy of its parent's history holds the calls that started its siblings.
            may_start = event.kind == "tool_call" and depth < _DEEPEST and not (depth and event.copied)
            children = self._children_of(event) if may_start else []
            if children:
                event.tool, event.subagent = "task", children[0].agent or asked_subagent(event.args or {})
            elif event.tool == "task" and event.kind == "tool_call" and not event.copied:
                self.child_missing |= event.status in ("ok", "unknown") and "resume" not in (event.args or {})
            yield self._placed(event, depth, parent_seq, batch)
            for child in children:
                self.places[child.id] = (depth + 1, event.seq)
                self.names[child.id] = event.subagent
            for child in children:
                yield from self._of(child, depth + 1, event.seq)

    def _children_of(self, call: Event) -> list[Conversation]:
        waiting = [child for child in self.subagents.values() if child.id not in self.places]
        named = [child for child in waiting if child.started_by and child.started_by == call.event_id]
        if named or call.tool != "task":
            return named
        given = (call.args or {}).values()
        return [child for child in waiting if not child.started_by and child.brief and child.brief in given][:1]

    def _placed(self, event: Event, depth: int, parent_seq: int | None, batch: int) -> Event:
        trace = self.trace
        self.turn += event.kind == "message" and event.author == "human"
        event.seq, event.turn, event.batch, event.depth, event.parent_seq = (
            self.seq,
            self.turn,
            batch,
            depth,
            parent_seq,
        )
        event.text, event.args, event.output, event.patch, event.extra = without_blobs(
            [event.text, event.args, event.output, event.patch, event.extra]
        )
        self.seq += 1
        if not event.copied:
            trace.started_at = trace.started_at or event.ts
            if event.kind == "model_call" and not depth:
                trace.trace_model = trace.trace_model or event.model
        return event
