"""Revisions: the order that decides which of two copies of a trace counts, the same on every machine."""

import hashlib
import json
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple, Self

from tracestore.model.events import Event, Trace
from tracestore.model.schema import EVENT_COLUMNS, TRACE_COLUMNS

# These are hashed only where they are set, so that a trace without them keeps the hash that it had before they came.
_OPTIONAL = ("patch", "cache_write_1h_tokens", "service_tier")
_OPTIONAL_FACTS = ("unsupported", "instructions")
_DERIVED = ("invocations", "touches")  # the rest determines these
_HASHED = [c.name for c in EVENT_COLUMNS if c.name not in (*_DERIVED, *_OPTIONAL)]
_event_values, _optional_values = attrgetter(*_HASHED), attrgetter(*_OPTIONAL)
_OUTPUT = _HASHED.index("output")
# A trace's case is not part of its content: a new case raises the edition instead.
_NO_CONTENT = ("case_path", "prompts_hash", "reader_version")
_trace_values = attrgetter(*(c.name for c in TRACE_COLUMNS if c.name not in (*_NO_CONTENT, *_OPTIONAL_FACTS)))

LATEST_MILLISECOND = "split_part(revision, '-', 3)::BIGINT"  # in SQL, with no event read


class Revision(NamedTuple):
    """The rank of one copy of a trace. Of two copies, the one with the higher revision counts.

    `edition` is a counter that outranks all the rest. A writer raises it to make a copy win, as for `--replace`.
    """

    edition: int
    recorded: int
    latest_millisecond: int
    finished_events: int
    redactions: int  # so that an import which knows fewer secrets never brings one back
    content_hash: str

    def __str__(self) -> str:
        """The stored form, which sorts as the tuple does, so that plain SQL can choose a revision."""
        return "{:06}-{}-{:015}-{:09}-{:09}-{}".format(*self)

    @classmethod
    def parse(cls, text: str) -> Self:
        edition, recorded, latest, finished, redactions, content_hash = text.split("-")
        return cls(int(edition), int(recorded), int(latest), int(finished), int(redactions), content_hash)

    def ties(self, other: "Revision") -> bool:
        """Whether nothing but the hash tells the two apart."""
        return self[:-1] == other[:-1]


class RevisionBuilder:
    """A running summary of a trace's events, given whole or in pieces, from which its revision is made."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = 0
        self._latest = self._finished = self._redactions = 0
        self._hash = hashlib.sha256()
        self.add(events)

    def add(self, events: Sequence[Event]) -> None:
        self.events += len(events)
        if latest := max((time for event in events if (time := event.end_ts or event.ts)), default=None):
            self._latest = max(self._latest, round(latest.timestamp() * 1000))
        self._finished += sum(event.status != "unfinished" for event in events)
        self._redactions += sum(event.redactions for event in events)
        self._hash.update(_events_as_bytes(events))

    def revision(self, trace: Trace) -> Revision:
        """The revision of `trace` with the events added so far, in edition 0."""
        optional = [(name, value) for name in _OPTIONAL_FACTS if (value := getattr(trace, name)) is not None]
        facts = _as_bytes([*_trace_values(trace), *optional])
        content_hash = hashlib.sha256(self._hash.digest() + facts).hexdigest()[:16]
        return Revision(0, int(trace.recorded), self._latest, self._finished, self._redactions, content_hash)


def _events_as_bytes(events: Sequence[Event]) -> bytes:
    """The bytes of `events` that are hashed.

    Output is the bulk, and slow to escape, so it follows as it is and the JSON has only its length.
    """
    rows = list(map(list, map(_event_values, events)))
    for row, optional in zip(rows, map(_optional_values, events), strict=True):
        row[_OUTPUT] = row[_OUTPUT] and len(row[_OUTPUT])
        if any(optional):
            row += optional
    return _as_bytes(rows) + b"".join(event.output.encode(errors="surrogatepass") for event in events if event.output)


def _as_bytes(values: object) -> bytes:
    return json.dumps(values, default=str, sort_keys=True, check_circular=False).encode()
