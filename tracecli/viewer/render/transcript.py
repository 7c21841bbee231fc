"""A transcript laid out for its template: by turn, subagents nested, each violation at its event."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.results import Violation
from replay.traces.browsing import is_minor
from tracecli.output import captions
from tracecli.output.terminal import CONTROL, shorten
from tracecli.viewer.data.overview import TONES
from tracecli.viewer.data.transcript import Event, Transcript, citations, evidence
from tracecli.viewer.render.cards import Card, card, headline
from tracecli.viewer.render.links import Links
from tracecli.viewer.render.timebar import TimeBar, lane_of

_DEEPEST = 6
_MOST_AT_AN_EVENT = 20
_MOST_IN_THE_INDEX = 40
_LONGEST_MESSAGE = 2_000


class Finding(NamedTuple):
    """A violation, numbered from 1 in reading order. `seq` is None if it is about the whole trace."""

    number: int
    seq: int | None
    violation: Violation

    @property
    def tone(self) -> str:
        return _tone(self.violation)


class Row(NamedTuple):
    """One event's row on the page.

    `bar` is its place within its turn, and `skipped` counts what an excerpt leaves out before it.
    """

    event: Event
    card: Card
    lane: str | None
    seconds: float | None
    bar: tuple[float, float] | None
    skipped: int


@dataclass
class Nest:
    """A group of rows: a turn, or a subagent's session."""

    title: str
    session_id: str | None = None
    items: list["Row | Nest"] = field(default_factory=list)


class TranscriptLayout:
    """The layout of one page of a transcript, as its template uses it."""

    def __init__(self, transcript: Transcript, evaluators: Evaluators, links: Links) -> None:
        self.transcript, self.evaluators, self.place, self._links = transcript, evaluators, transcript.place, links
        self.trace, self.result = transcript.trace, transcript.result
        self.wanted = self.place.find or self.place.wanted
        self.prefix, self._shown = links.prefix(self.trace["trace_id"]), set(transcript.page.items)
        self.clock, self.totals = TimeBar(transcript.outline), captions.totals(self.trace)
        self.name = self.trace["name"] or shorten(self.trace["trace_id"], 100)
        self.copied = sum(event["copied"] for event in transcript.outline)
        self.minor = sum(map(is_minor, transcript.outline))

        events, violations = len(transcript.outline), self.result.violations if self.result else ()
        placed = [(v.seq if v.seq is not None and 0 <= v.seq < events else None, v) for v in violations]
        placed.sort(key=lambda pair: (-1 if pair[0] is None else pair[0], TONES.index(_tone(pair[1]))))
        self._at: dict[int | None, list[Violation]] = defaultdict(list)
        for seq, violation in placed:
            self._at[seq].append(violation)
        kept = ((seq, each) for seq, found in self._at.items() for each in found[:_MOST_AT_AN_EVENT])
        self.findings = [Finding(number, *pair) for number, pair in enumerate(kept, 1)]
        self._findings_at = {seq: list(group) for seq, group in groupby(self.findings, lambda each: each.seq)}

    def findings_at(self, seq: int | None) -> tuple[list[Finding], int]:
        """The findings shown at an event, and how many more there are."""
        found = self._findings_at.get(seq, []) if self._is_here(seq) else []
        return found, len(self._at[seq]) - len(found) if found else 0

    def index(self) -> list[Finding]:
        """The findings that the index lists. Of very many, those from this page on."""
        start = min(len(self._before()), max(0, len(self.findings) - _MOST_IN_THE_INDEX))
        return self.findings[start : start + _MOST_IN_THE_INDEX]

    def neighbours(self) -> tuple[str | None, str | None]:
        """Links to the violations before and after this page's. A filter leaves none."""
        if self.place.is_filtered:
            return None, None
        before = self._before()
        after = [each for each in self.findings[len(before) :] if not self._is_here(each.seq)]
        return self.to_finding(before[-1]) if before else None, self.to_finding(after[0]) if after else None

    def beside(self, finding: Finding, step: int) -> str | None:
        """A link that leads from any page to the violation before or after this one."""
        if not 0 < (number := finding.number + step) <= len(self.findings):
            return None
        other = self.findings[number - 1]
        return (self.place.extent == "page" and self._elsewhere(other.seq, f"v{number}")) or self.to_finding(other)

    def is_unfolded(self, seq: int) -> bool:
        """Whether an event is the point of the page: it was asked for or found, or is under review."""
        under_review = self.place.extent == "context" and seq in self._at
        return seq == self.place.at or under_review or bool(self.place.find)

    def flags(self) -> list[tuple[float, Finding]]:
        """The findings to flag on the bar of time, with their places: the gravest of each spot."""
        spots: dict[int, tuple[float, Finding]] = {}
        for each in sorted(self.findings, key=lambda each: TONES.index(each.tone)):
            if each.seq is not None and (span := self.clock.span(self.transcript.outline[each.seq])):
                spots.setdefault(round(2 * span[0]), (span[0], each))
        return list(spots.values())

    def turns(self) -> Iterator[Nest]:
        outline, shown = self.transcript.outline, self.transcript.page.items
        gaps = pairwise([-1, *shown]) if self.place.extent in ("excerpt", "context") else ()
        skipped = {seq: sum(not is_minor(event) for event in outline[last + 1 : seq]) for last, seq in gaps}
        for title, group in groupby((self.transcript.events[seq] for seq in shown), captions.section):
            events = list(group)
            spans = [self.clock.span(outline[event["seq"]]) if self.clock.is_timed else None for event in events]
            stack = [Nest(title)]
            for event, bar in zip(events, _stretched(spans), strict=True):
                depth = min(event["depth"], _DEEPEST)
                del stack[depth + 1 :]
                if depth and len(stack) > depth and stack[-1].session_id != event["session_id"]:
                    stack.pop()
                while len(stack) <= depth:
                    stack[-1].items.append(nest := Nest(event["agent"] or "", event["session_id"]))
                    stack.append(nest)
                light = outline[event["seq"]]
                seconds = None if light["start"] is None else light["end"] - light["start"] or None
                made = card(event, whole=event["seq"] == self.place.at, wanted=self.wanted)
                stack[-1].items.append(Row(event, made, lane_of(light), seconds, bar, skipped.get(event["seq"], 0)))
            yield stack[0]

    def message(self, finding: Finding) -> Iterator[tuple[str, str | None]]:
        """A finding's message in pieces, each with a link if it cites an event."""
        text, done = shorten(finding.violation.message, _LONGEST_MESSAGE), 0
        for found in citations(text, len(self.transcript.outline)):
            yield from ((text[done : found.start()], None), (found[0], self.to_event(int(found[1]))))
            done = found.end()
        yield text[done:], None

    def evidence(self, finding: Finding) -> Iterator[tuple[int, str, str, str | None]]:
        for seq in evidence(finding.violation.message, finding.violation.seq, len(self.transcript.outline)):
            if event := self.transcript.events.get(seq):
                yield seq, *headline(event), captions.outcome(event)

    def to_event(self, seq: int) -> str | None:
        return f"#{self.prefix}e{seq}" if seq in self._shown else self._elsewhere(seq, f"e{seq}")

    def to_finding(self, finding: Finding) -> str | None:
        anchor = f"{self.prefix}v{finding.number}"
        return f"#{anchor}" if self._is_here(finding.seq) else self._elsewhere(finding.seq, anchor)

    def label_command(self, rule: str, answer: str) -> str:
        words = [self.trace["trace_id"], rule, answer]
        words = ["--", *words] if any(word.startswith("-") for word in words) else words
        return " ".join(map(_quoted, ["trace", "label", *words]))

    def _elsewhere(self, seq: int | None, anchor: str) -> str | None:
        return self._links.trace(self.trace["trace_id"], seq, anchor) if self._links.live else None

    def _is_here(self, seq: int | None) -> bool:
        return self.transcript.page.number == 1 if seq is None else seq in self._shown

    def _before(self) -> list[Finding]:
        first = min(self._shown, default=0)
        return [each for each in self.findings if not self._is_here(each.seq) and (each.seq or 0) < first]


def _tone(violation: Violation) -> str:
    return "expected" if violation.expected else violation.severity


def _quoted(word: str) -> str:
    """`word` quoted for a shell. A page shows a control character as an escape, which only `$'...'` reads back."""
    if not CONTROL.search(word):
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in word.encode()) + "'"


def _stretched(spans: list[tuple[float, float] | None]) -> list[tuple[float, float] | None]:
    """`spans` rescaled so that together they reach from 0 to 100."""
    moments = [moment for span in spans if span for moment in span]
    if not moments or not (length := max(moments) - (first := min(moments))):
        return [None] * len(spans)
    return [span and (100 * (span[0] - first) / length, 100 * (span[1] - first) / length) for span in spans]
