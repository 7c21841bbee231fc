"""The layout of a trace's events on a bar of time, from 0 to 100."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from tracecli.viewer.data.transcript import Event

LONG_PAUSE = 30  # seconds
_PAUSE_SHARE, _ALL_PAUSES_SHARE = 0.02, 0.25
_GRAIN = 0.4
_LANES = ("person", "model", "tools", "subagents")


@dataclass
class Mark:
    """A stretch of the bar that stands for one or more events, from `seq` on."""

    seq: int
    start: float
    end: float
    failed: bool


class TimeBar:
    """The scale that places a trace's events on the bar.

    Long pauses are shortened, or a night between two prompts would leave no room for the work.
    If the events have no times, it goes by their order.
    """

    def __init__(self, outline: Sequence[Event]) -> None:
        self._outline = [event for event in outline if not event["copied"]]
        timed = [event for event in self._outline if event["start"] is not None]
        self.is_timed = len({moment for event in timed for moment in (event["start"], event["end"])}) > 1
        spans = sorted(span for event in timed for span in _busy(event)) if self.is_timed else [(0, len(outline))]
        self._first = reached = spans[0][0]
        pauses = []
        for start, end in spans:
            if start - reached > LONG_PAUSE:
                pauses.append((start, start - reached))
            reached = max(reached, end)
        busy = reached - self._first - sum(length for _, length in pauses)
        drawn = max(busy, 1) * min(_PAUSE_SHARE, _ALL_PAUSES_SHARE / max(len(pauses), 1))
        self._resumptions = [end for end, _ in pauses]
        self._saved = [0.0, *accumulate(length - drawn for _, length in pauses)]
        self._length = reached - self._first - self._saved[-1]
        self.pauses = [(self._place(end) - 100 * drawn / self._length, self._place(end)) for end in self._resumptions]

    def span(self, event: Event) -> tuple[float, float] | None:
        if not self.is_timed:
            return self._place(event["seq"]), self._place(event["seq"] + 1)
        if event["start"] is None or event["copied"]:
            return None
        return self._place(event["start"]), self._place(event["end"])

    def lanes(self) -> dict[str, list[Mark]]:
        """The marks of each lane. Events too close to tell apart are one mark, so there are a few hundred at most."""
        spans: dict[str, list[Mark]] = {lane: [] for lane in _LANES}
        for event in self._outline:
            if (lane := lane_of(event)) and (span := self.span(event)):
                spans[lane].append(Mark(event["seq"], *span, event["status"] in ("error", "denied")))
        return {lane: _merged(marks) for lane, marks in spans.items() if marks}

    def _place(self, moment: float) -> float:
        return 100 * (moment - self._first - self._saved[bisect_right(self._resumptions, moment)]) / self._length


def lane_of(event: Event) -> str | None:
    if event["author"] == "human" or event["kind"] in ("permission", "interruption", "rewind"):
        return "person"
    if event["kind"] not in ("tool_call", "model_call", "reasoning") and event["author"] != "agent":
        return None
    return "subagents" if event["depth"] else "tools" if event["kind"] == "tool_call" else "model"


def _busy(event: Event) -> list[tuple[float, float]]:
    """The spans in which an event is at work. Waiting for the person or a subagent does not count."""
    waits = event["kind"] == "permission" or event["tool"] in ("task", "question")
    return [(event["start"],) * 2, (event["end"],) * 2] if waits else [(event["start"], event["end"])]


def _merged(marks: list[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start):
        if merged and mark.start < merged[-1].start + _GRAIN:
            merged[-1].end = max(merged[-1].end, mark.end)
            merged[-1].failed |= mark.failed
        else:
            merged.append(mark)
    return merged
