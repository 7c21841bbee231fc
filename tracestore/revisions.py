"""Which of two copies of a trace counts, by an order that is the same on every machine."""

import hashlib
import json
from operator import attrgetter
from typing import NamedTuple, Self

from tracestore.events import Trace
from tracestore.schema import EVENT_COLUMNS, TRACE_COLUMNS

_event_values = attrgetter(*(column.name for column in EVENT_COLUMNS))
# A trace's tie to a case is not part of its content: a new tie raises the edition instead.
_trace_values = attrgetter(*(c.name for c in TRACE_COLUMNS if c.name not in ("case_path", "prompts_hash")))


class Revision(NamedTuple):
    edition: int
    recorded: int
    latest_millisecond: int
    finished_events: int
    redactions: int  # so that an import which knows fewer secrets never brings one back
    content_hash: str

    def __str__(self) -> str:
        """Sorts as the tuple does, so that plain SQL can choose a revision."""
        return "{:06}-{}-{:015}-{:09}-{:09}-{}".format(*self)

    @classmethod
    def parse(cls, text: str) -> Self:
        edition, recorded, latest, finished, redactions, content_hash = text.split("-")
        return cls(int(edition), int(recorded), int(latest), int(finished), int(redactions), content_hash)

    @classmethod
    def of(cls, trace: Trace) -> Self:
        """The revision of `trace` in its first edition."""
        latest = max((time for event in trace.events if (time := event.end_ts or event.ts)), default=None)
        content = json.dumps([_trace_values(trace), *map(_event_values, trace.events)], default=str, sort_keys=True)
        return cls(
            edition=0,
            recorded=int(trace.recorded),
            latest_millisecond=max(0, round(latest.timestamp() * 1000)) if latest else 0,
            finished_events=sum(event.status != "unfinished" for event in trace.events),
            redactions=sum(event.redactions for event in trace.events),
            content_hash=hashlib.sha256(content.encode()).hexdigest()[:16],
        )
