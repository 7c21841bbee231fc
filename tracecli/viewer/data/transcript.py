"""One trace for reading: an outline of all its events, and the part of them that is shown in full."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.labels import LabelFiles
from replay.evaluation.outdated import changed_files
from replay.evaluation.results import TraceResult
from replay.evaluation.scorer import attach_cases, attach_labels
from replay.traces.browsing import is_minor
from tracecli.viewer.data.index import SECONDS, TraceIndex
from tracecli.viewer.data.paging import Page
from tracecli.viewer.data.rewrites import patch_of
from tracecli.viewer.data.search import events_holding
from tracestore import Store, TraceError
from tracestore.model.schema import EVENT_COLUMNS
from tracestore.query.prices import price_calls
from tracestore.query.snapshot import Snapshot

EVENTS_PER_PAGE = 200
_AROUND_A_FAULT = 3  # events on either side, in an excerpt
_BEFORE_A_FINDING, _AFTER_A_FINDING, _MOST_IN_CONTEXT = 5, 2, 20  # events, events and findings, in a review
_MOST_CITED = 10
# Rules put a trace's own words in quotes, and there `#12` is no event.
_QUOTE_OR_CITATION = re.compile(r'(?s)(?<![^\s(])".{0,200}?"(?![^\s,;.:)])|(?<![\w&/])#([0-9]{1,9})\b')

Event = dict[str, Any]


class Place(NamedTuple):
    """The part of a trace to show: the page that holds the event `at`, else that of the number `page`.

    `everything` adds the minor events. A filter leaves `only` some events, and `find` those that hold a text; the
    text that is `wanted` is just counted. In place of a page, the `extent` may be the whole trace, an excerpt around
    its violations, or no more than their context if there are any.
    """

    at: int | None = None
    page: int = 1
    everything: bool = False
    only: frozenset[int] | None = None
    find: str = ""
    wanted: str = ""
    extent: Literal["page", "whole", "excerpt", "context"] = "page"

    @property
    def is_filtered(self) -> bool:
        return self.only is not None or bool(self.find)


@dataclass(frozen=True)
class Transcript:
    """A trace with its result and the events to show.

    `outline` has the times and kind of every event, and `events` all columns of those `shown` or cited there. `page`
    holds the `seq` of those shown. `hits` hold the text that is searched for. `labels` are by rule.
    """

    trace: dict[str, Any]
    result: TraceResult | None
    outline: list[Event]
    place: Place
    page: Page[int]
    events: dict[int, Event]
    hits: set[int]
    labels: dict[str, dict[str, Any]]
    warnings: list[str]


def citations(message: str, events: int) -> Iterator[re.Match[str]]:
    """Each `#12` that names one of so many events."""
    return (found for found in _QUOTE_OR_CITATION.finditer(message) if found[1] and int(found[1]) < events)


def evidence(message: str, seq: int | None, events: int) -> list[int]:
    """The other events that a violation at `seq` cites."""
    return sorted({int(found[1]) for found in citations(message, events)} - {seq})[:_MOST_CITED]


def read_transcript(
    snapshot: Snapshot,
    store: Store,
    index: TraceIndex,
    trace_id: str,
    result: TraceResult | None,
    evaluators: Evaluators,
    place: Place,
) -> Transcript:
    snapshot.focus("trace_id = ?", trace_id)
    price_calls(snapshot, evaluators.project.settings.prices)
    [trace] = snapshot.records(f"SELECT *, {SECONDS} AS seconds FROM traces JOIN store.names USING (trace_id)")
    trace["active_seconds"] = index.facts([trace_id]).get(trace_id, {}).get("active_seconds")
    outline = snapshot.records("""
        SELECT seq, turn, depth, kind, author, tool, status, copied, if(kind = 'other', left(text, 50), NULL) AS text,
            epoch(ts) AS start, epoch(greatest(ts, end_ts)) AS end
        FROM events ORDER BY seq""")
    violations = result.violations if result else []
    cited = [(v.seq, evidence(v.message, v.seq, len(outline))) for v in violations]
    marked = {seq for at, others in cited for seq in (at, *others) if seq is not None and 0 <= seq < len(outline)}
    hits = set()
    if text := place.find or place.wanted:
        told = (each for each in violations if text.lower() in f"{each.rule}/{each.type}: {each.message}".lower())
        hits = events_holding(snapshot, text) | marked.intersection(each.seq for each in told)
    page = _shown(outline, place, hits, marked, [at for at, _ in cited if at in marked and at is not None])
    shown = set(page.items)
    needed = shown.union(*(others for at, others in cited if at in shown or at is None))
    columns = ", ".join(column.name for column in EVENT_COLUMNS)
    query = f"SELECT {columns} FROM events WHERE seq BETWEEN ? AND ? AND seq IN (SELECT unnest(?::INTEGER[]))"
    events = snapshot.records(query, min(needed, default=0), max(needed, default=0), list(needed))
    events = [event | {"patch": event["patch"] or patch_of(snapshot, event)} for event in events]

    labels, warnings = [], []
    try:
        attach_cases(snapshot, evaluators)
        given = LabelFiles(evaluators.project, store.path).read()
        attach_labels(snapshot, [label for label in given if label.trace_id == trace_id])
        labels = snapshot.records("FROM labels")
    except TraceError as error:
        warnings.append(str(error))
    changed = changed_files(snapshot, evaluators.project)
    warnings += (f"{file} has changed since this trace was recorded." for file in changed)
    by_seq, by_rule = {event["seq"]: event for event in events}, {label["rule"]: label for label in labels}
    return Transcript(trace, result, outline, place, page, by_seq, hits, by_rule, warnings)


def _shown(outline: list[Event], place: Place, hits: set[int], marked: set[int], faults: list[int]) -> Page[int]:
    """The events to show. Violations are at the `faults`, and those are `marked` with the events that they cite."""
    if place.is_filtered:
        kept = hits if place.only is None else place.only & hits if place.find else place.only
        return _page(len(outline), sorted(kept), (), place._replace(at=None))
    listed = [event["seq"] for event in outline if place.everything or not is_minor(event)]
    if place.extent == "page" or (place.extent == "context" and not faults):
        return _page(len(outline), listed, marked, place)
    if place.extent == "whole":
        chosen = {*listed, *marked}
    elif place.extent == "context":
        chosen = _context(outline, listed, sorted(set(faults))[:_MOST_IN_CONTEXT]) | {*sorted(marked)[:EVENTS_PER_PAGE]}
    else:
        chosen = _excerpt(outline, listed, marked)
    return Page(sorted(chosen), 1, 1, 0, len(listed))


def _context(outline: list[Event], listed: list[int], faults: list[int]) -> set[int]:
    """The events around each fault, and what the person had last said before it."""
    prompts = [seq for seq in listed if outline[seq]["author"] == "human"]
    chosen: set[int] = set()
    for fault in faults:
        chosen.update(_around(listed, fault, _BEFORE_A_FINDING, _AFTER_A_FINDING))
        chosen.update(prompts[: bisect_right(prompts, fault)][-1:])
    return chosen


def _page(events: int, listed: list[int], marked: Collection[int], place: Place) -> Page[int]:
    """The events of one page. Pages are cut by `listed` alone, so that they stay the same when a rule changes."""
    starts = [0, *listed[EVENTS_PER_PAGE::EVENTS_PER_PAGE], events]
    page = Page.of(listed, place.page if place.at is None else bisect_right(starts, place.at), EVENTS_PER_PAGE)
    span = range(starts[page.number - 1], starts[page.number])
    return page.holding(sorted({*page.items, *(seq for seq in (*marked, place.at) if seq is not None and seq in span)}))


def _excerpt(outline: list[Event], listed: list[int], marked: Collection[int]) -> set[int]:
    """All of a short trace. Of a long one, as much as fits of: the first faults, its prompts, and its end."""
    wanted = listed
    if len(listed) > EVENTS_PER_PAGE:
        near = (seq for at in sorted(marked) for seq in _around(listed, at, _AROUND_A_FAULT, _AROUND_A_FAULT))
        prompts = (seq for seq in listed if outline[seq]["author"] == "human")
        wanted = list(dict.fromkeys([listed[0], *listed[-_AROUND_A_FAULT:], *near, *prompts]))[:EVENTS_PER_PAGE]
    return {*wanted, *sorted(marked)[:EVENTS_PER_PAGE]}


def _around(listed: list[int], seq: int, before: int, after: int) -> list[int]:
    place = bisect_right(listed, seq)
    return listed[max(0, place - 1 - before) : place + after]
