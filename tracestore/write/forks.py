"""The copies that forks hold of the events of traces that are to be deleted."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from tracestore.model.events import ERASED, Event, Trace
from tracestore.query.snapshot import Snapshot

_SHORTEST_UNIQUE_ID = 16  # `call_1` is in many sessions

# Not every agent names a fork's original, or keeps the events' ids. So an event is also known by what it says, unless
# a trace that stays has said the same.
_COPIES = f"""
    WITH said AS NOT MATERIALIZED (
        SELECT trace_id, seq, copied, trace_id IN $1 AS doomed, hash(kind, text, args, output) AS content,
            if(length(event_id) >= {_SHORTEST_UNIQUE_ID}, event_id, NULL) AS event_id
        FROM events WHERE coalesce(text, args, output, extra) <> '{ERASED}'
    ), gone AS (FROM said WHERE doomed AND NOT copied),
    suspects AS (
        FROM said WHERE copied AND NOT doomed AND (
            event_id IN (SELECT event_id FROM gone) OR content IN (SELECT content FROM gone))
    )
    SELECT trace_id, list(seq) FROM suspects
    WHERE event_id IN (SELECT event_id FROM gone) OR content NOT IN (
        SELECT content FROM said SEMI JOIN suspects USING (content) WHERE NOT doomed AND NOT copied)
    GROUP BY 1 ORDER BY 1"""


class Copied(NamedTuple):
    """What one fork has of deleted traces: the `seq` of each event, and their titles."""

    events: set[int]
    titles: set[str]


Copies = dict[str, Copied]  # by the fork's id


def find_copies(snapshot: Snapshot, trace_ids: Sequence[str]) -> Copies:
    """The copies of these traces' own events. The snapshot must have all of the store selected."""
    ids = list(trace_ids)
    if not snapshot.rows("SELECT 1 FROM events WHERE copied AND trace_id NOT IN ? LIMIT 1", ids):
        return {}
    query = "SELECT title FROM store.selected WHERE trace_id IN ? AND title <> ''"
    titles = {title for (title,) in snapshot.rows(query, ids)}
    return {fork: Copied(set(events), titles) for fork, events in snapshot.rows(_COPIES, ids)}


def erase_copies(copies: Copies, forks: list[Trace]) -> None:
    for fork in forks:
        seqs, titles = copies[fork.trace_id]
        _erase(fork, [event for event in fork.events if event.copied and event.seq in seqs], titles)


class DeletedHistory:
    """The events of the deleted traces that an import meets in their logs, to keep them out of a fork that follows."""

    def __init__(self) -> None:
        self._events: set[tuple[str | None, datetime | None]] = set()
        self._titles: set[str] = set()

    def note(self, deleted: Trace) -> None:
        self._events.update(
            (event.event_id, event.ts) for event in deleted.events if event.event_id and event.ts and not event.copied
        )
        self._titles.update(filter(None, [deleted.title]))

    def erase_from(self, fork: Trace) -> None:
        if self._events and (events := [e for e in fork.events if e.copied and (e.event_id, e.ts) in self._events]):
            _erase(fork, events, self._titles)


def _erase(fork: Trace, events: list[Event], titles: set[str]) -> None:
    """Erase events of a fork, and its title if that is made from them or from their original's."""
    if (own := fork.title) and (any(title in own for title in titles) or any(own in (e.text or "") for e in events)):
        fork.title = ERASED
    for event in events:
        if event.text or event.args or event.output or event.extra:
            event.erase()
