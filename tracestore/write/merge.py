"""The merge of two copies of a trace, when each may have something that the other lacks.

A log can hold only a later turn, or only a subagent, and an agent may have removed a part of what was stored.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from tracestore.model.events import Event, Trace


class TimeSpan(NamedTuple):
    """The start times of a trace's first and last events."""

    first: datetime
    last: datetime


class _Item(NamedTuple):
    """An event with the ones that it points at, in place of their positions."""

    event: Event
    step: Event
    parent: Event | None
    call: Event | None


def combine(new: Trace, stored: Trace, *, new_is_higher: bool) -> Trace:
    """The merge of a new copy with the stored one. It is one of the two, if that has all that is worth keeping."""
    new_is_blind, stored_is_blind = "prompts" in new.blind_spots, "prompts" in stored.blind_spots
    if stored.recorded or new_is_blind > stored_is_blind:
        return _merge(stored, new, later_turns=True)
    if stored_is_blind > new_is_blind:
        return _merge(new, stored, later_turns=True)
    new_has_start, stored_has_start = _has_start_of(new, stored), _has_start_of(stored, new)
    ours, theirs = span_of(new), span_of(stored)
    is_earlier = bool(ours and theirs and ours.first < theirs.first)
    is_same_time = bool(ours and theirs and ours.first == theirs.first)
    if (new_has_start and stored_has_start) or is_same_time:
        return _merge(new, stored) if new_is_higher else _merge(stored, new)
    if new_has_start or (is_earlier and not stored_has_start):
        return _merge(new, stored, later_turns=True)
    return _merge(stored, new, later_turns=True)


def reread(new: Trace, stored: Trace) -> Trace | None:
    """`new` in place of what an earlier reader made of the same logs, with the subagents whose logs are gone.

    None if `new` is not all of those logs, or hides fewer secrets.
    """
    ours, theirs = _by_session(new), _by_session(stored)
    shared = [session for session in theirs if session in ours or not theirs[session][0].depth]
    if not all(_covers(ours.get(session, []), theirs[session]) for session in shared):
        return None
    if sum(e.redactions for e in new.events) < sum(e.redactions for session in shared for e in theirs[session]):
        return None
    return _merge(new, stored, skipping=set(shared))


def _by_session(trace: Trace) -> dict[str, list[Event]]:
    sessions = defaultdict(list)
    for event in trace.events:
        sessions[event.session_id].append(event)
    return dict(sessions)


def _covers(events: list[Event], others: list[Event]) -> bool:
    """Whether `events` span the time of what was said and done in `others`; without times, whether they are as many."""
    times = [time for event in events for time in (event.ts, event.end_ts) if time]
    other_times = [e.ts for e in others if e.ts and not e.copied and e.kind in ("message", "tool_call")]
    if times and other_times:
        return min(times) <= min(other_times) and max(other_times) <= max(times)
    own, other = (sum(e.kind == "tool_call" or e.author == "agent" for e in each) for each in (events, others))
    return own >= other


def span_of(trace: Trace) -> TimeSpan | None:
    """The time span of a trace's own events, without copied ones; None if none has a time."""
    times = [event.ts for event in trace.events if event.ts and not event.copied]
    return TimeSpan(min(times), max(times)) if times else None


def _keys(trace: Trace) -> list[Hashable]:
    """A key for each event that is the same in every copy of it: its id, or else its time.

    Without either, it is the event's place in a subagent, whose log is always read from the start. A top-level event
    without either matches no other.
    """
    places: Counter[str] = Counter()
    keys: list[Hashable] = []
    for event in trace.events:
        places[event.session_id] += 1
        fallback = places[event.session_id] if event.depth else object()
        keys.append((event.session_id, event.kind, event.event_id or event.ts or fallback))
    return keys


def _has_start_of(trace: Trace, other: Trace) -> bool:
    """Whether `trace` holds the first top-level event of `other`. True where that cannot be told."""
    first = next((event for event in other.events if not event.depth and not event.copied), None)
    return not first or not (first.event_id or first.ts) or _keys(other)[first.seq] in _keys(trace)


def _merge(base: Trace, other: Trace, *, later_turns: bool = False, skipping: Container[str] = ()) -> Trace:
    """`base`, with what each subagent of `other` has after the last event that the two share.

    With `later_turns`, the same goes for the top-level session. `skipping` are sessions to take nothing from.
    """
    known = dict(zip(_keys(base), base.events, strict=True))
    twins = [known.get(key) for key in _keys(other)]
    pairs = zip(other.events, twins, strict=True)
    wanted = [(e, twin) for e, twin in pairs if (later_turns or e.depth) and e.session_id not in skipping]
    added = _tails(wanted)
    finished = {id(twin): e for e, twin in wanted if twin and twin.status == "unfinished" != e.status}
    if not added and not finished:
        return base

    stand_ins = [twin or event for event, twin in zip(other.events, twins, strict=True)]
    own = [_item(event, stand_ins) for event in added if not event.depth]
    nested = [_item(event, stand_ins) for event in added if event.depth]
    items = [_item(event, base.events) for event in base.events]
    place = _place_of(own[0].event if own else None, base)
    merged = _assembled(base, [*items[:place], *own, *items[place:], *nested], finished)
    if merged.events == base.events:  # all that was added belongs to a call that is gone
        return base

    if place == len(items) and (own or any(not event.depth for event in finished.values())):
        merged.outcome, merged.outcome_reason = other.outcome, other.outcome_reason
        merged.title = other.title or base.title
    spots = {*base.blind_spots, *(other.blind_spots if own else ())}
    parents = {event.parent_seq for event in merged.events}
    if all(call.seq in parents for call in merged.events if _is_delegation(call) and call.status == "ok"):
        spots.discard("subagents")
    merged.blind_spots = sorted(spots)
    return merged


def _tails(events: list[tuple[Event, Event | None]]) -> list[Event]:
    """The events of each session after the last that has a twin in the other copy, unless all are of kind `other`."""
    tails: dict[str, list[Event]] = defaultdict(list)
    for event, twin in events:
        if twin:
            tails[event.session_id].clear()
        elif event.depth or not event.copied:
            tails[event.session_id].append(event)
    return [event for tail in tails.values() if any(each.kind != "other" for each in tail) for event in tail]


def _place_of(first: Event | None, trace: Trace) -> int:
    """The position for a turn that begins with `first`: before the first later top-level step, else at the end."""
    steps = (event for event in trace.events if not event.depth and event.batch == event.seq)
    later = (step.seq for step in steps if first and first.ts and step.ts and step.ts > first.ts)
    return next(later, len(trace.events))


def _item(event: Event, events: list[Event]) -> _Item:
    parent, call = (None if seq is None else events[seq] for seq in (event.parent_seq, event.call_seq))
    return _Item(event, events[event.batch], parent, call)


def _assembled(facts: Trace, items: list[_Item], finished: dict[int, Event]) -> Trace:
    """The trace that `items` make, numbered anew. Each subagent goes after its call, and is left out with it."""
    calls = [item.event for item in items if _is_delegation(item.event)]
    callers: dict[str, Event | None] = {item.event.session_id: item.parent for item in items if item.parent}
    below: dict[int, list[_Item]] = defaultdict(list)
    for item in items:
        session = item.event.session_id
        if item.event.depth and session not in callers:  # it was read without its parent, whose call may name it
            callers[session] = next((call for call in calls if session in f"{call.output} {call.extra}"), None)
        below[id(item.parent or callers.get(session))].append(item)

    def walk(parent: Event | None, depth: int | None) -> Iterator[tuple[_Item, Event | None, int]]:
        for item in below.pop(id(parent), ()):
            own_depth = item.event.depth if depth is None else depth
            yield item, parent, own_depth
            yield from walk(item.event, own_depth + 1)

    ordered = list(walk(None, None))
    places = {id(item.event): seq for seq, (item, _, _) in enumerate(ordered)}
    trace = replace(facts, events=[])
    for item, parent, depth in ordered:
        event = finished.get(id(item.event), item.event)
        event = replace(event, depth=depth, parent_seq=places.get(id(parent)), call_seq=places.get(id(item.call)))
        trace.append(event, places.get(id(item.step)))
    return trace


def _is_delegation(event: Event) -> bool:
    return event.kind == "tool_call" and event.tool == "task" and not event.copied
