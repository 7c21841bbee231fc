"""Lengthens a stored trace by a later part of its session, where that part could not stand in for the whole."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from tracestore.events import Event, Kind, Trace


class Span(NamedTuple):
    first: datetime
    last: datetime


def join(one: Trace, other: Trace) -> Trace:
    """All of `one`, then what `other` has from the first top-level step that began after `one` ended."""
    span = span_of(one)
    fresh = (e for e in other.events if not e.depth and e.batch == e.seq and span and e.ts and e.ts > span.last)
    cut = next((event.seq for event in fresh), len(other.events))
    finished = {(e.kind, e.event_id): e for e in other.events[:cut] if e.event_id and e.status != "unfinished"}
    joined = replace(one, events=[_completed(event, finished) for event in one.events])
    if cut == len(other.events) and joined.events == one.events:
        return one

    def moved(seq: int | None) -> int | None:
        return None if seq is None or seq < cut else seq - cut + len(one.events)

    for event in other.events[cut:]:
        later = replace(event, parent_seq=moved(event.parent_seq), call_seq=moved(event.call_seq))
        joined.append(later, moved(event.batch))
    joined.title = other.title or one.title
    joined.outcome, joined.outcome_reason = other.outcome, other.outcome_reason
    joined.blind_spots = sorted({*one.blind_spots, *other.blind_spots})
    return joined


def span_of(trace: Trace) -> Span | None:
    """When its first and its last event began."""
    times = [event.ts for event in trace.events if event.ts]
    return Span(min(times), max(times)) if times else None


def _completed(event: Event, finished: dict[tuple[Kind, str], Event]) -> Event:
    later = finished.get((event.kind, event.event_id or "")) if event.status == "unfinished" else None
    if not later:
        return event
    return replace(later, seq=event.seq, batch=event.batch, turn=event.turn, parent_seq=event.parent_seq)
