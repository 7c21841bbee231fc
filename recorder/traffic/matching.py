"""Finds the recorded exchange that a request repeats, and notes how the two differ."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from recorder.formats.parts import Part
from recorder.jsontext import map_text
from recorder.traffic.asking import Asked, side_calls
from recorder.traffic.drift import Drift, Pair, diff, pairs
from recorder.traffic.editing import shared_length
from recorder.traffic.exchange import Exchange
from recorder.traffic.volatile import Volatile

_SPEAKERS = {"user": "user", "agent": "assistant", "call": "call", "result": "result"}


@dataclass(frozen=True, slots=True)
class Miss:
    """`nearest` is the number of a recorded request, from 1, and `diff` leads from it to the one that was made."""

    request: str
    reason: str
    nearest: int | None
    diff: list[str]


@dataclass
class Findings:
    drift: list[Drift] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    answered: int = 0

    def failure(self, *, strict: bool) -> str | None:
        if self.misses:
            return f"a request has no recorded reply: {self.misses[0].reason}"
        return "it has drifted from its recording" if strict and self.drift else None


@dataclass
class _Request:
    """`steady` masks a text of its run."""

    asked: Asked
    steady: Callable[[str, bool], str]
    number: int = 0
    is_side_call: bool = False
    is_used: bool = False

    @cached_property
    def heading(self) -> str:
        exchange = self.asked.exchange
        route = exchange.protocol or exchange.route.rpartition("/")[2]
        streamed = ", streamed" if exchange.fields.get("stream") else ""
        return f"{exchange.method} {route}{streamed}{f', after {self.asked.continues}' if self.asked.continues else ''}"

    @cached_property
    def conversation(self) -> list[str]:
        """What must be the same for the recorded reply to be a reply to it."""
        if self.asked.exchange.protocol:
            return [self.heading, *(self._said(part) for part in self.asked.told_apart if part.kind != "system")]
        request = map_text(self.asked.exchange.request, lambda text: self.steady(text, False))
        return [self.heading, json.dumps(request, ensure_ascii=False, indent=1, sort_keys=True)]

    def _said(self, part: Part) -> str:
        if part.kind == "call":
            arguments = map_text(part.args or {}, lambda text: self.steady(text, True))
            return f"call: {part.name} {json.dumps(arguments, ensure_ascii=False, sort_keys=True)}"
        text = "…" if part.kind == "result" else self.steady(part.text or "", part.kind == "agent").strip()
        return f"{_SPEAKERS[part.kind]}: {text}"


class Matcher:
    """Each recorded call to a model answers once, in the order recorded, so a retry gets what the retry got."""

    def __init__(self, exchanges: list[Exchange], volatile: Volatile) -> None:
        self.findings = Findings()
        self._volatile = volatile
        asked = list(map(Asked, exchanges))
        aside = side_calls(asked)
        self._recorded = [_Request(each, volatile.recorded, n + 1, n in aside) for n, each in enumerate(asked)]
        self._sessions: dict[str, str] = {}  # the recorded one that each live one has turned out to be
        self._compared: dict[Pair, Drift | None] = {}
        self._reported: set[tuple[str, ...]] = set()

    def match(self, exchange: Exchange) -> Exchange | Miss:
        live = _Request(Asked(exchange), self._volatile.live)
        candidates = [each for each in self._open_to(live) if not (each.is_used and exchange.protocol)]
        fitting = [each for each in candidates if each.conversation == live.conversation]
        if not fitting and not live.asked.tools:
            fitting = [each for each in candidates if each.is_side_call and self._stands_in(each, live)]
        if not fitting:
            self.findings.misses.append(miss := self._miss(live))
            return miss
        best = min(fitting, key=lambda each: self._distance(each, live)) if len(fitting) > 1 else fitting[0]
        best.is_used = True
        self.findings.answered += 1
        if exchange.session and best.asked.exchange.session:
            self._sessions[exchange.session] = best.asked.exchange.session
        for pair, drift in self._differences(best, live):
            self._volatile.learn(pair.recorded, pair.live, pair.loosely)
            if drift:
                self._report(drift)
        return best.asked.exchange

    def finish(self) -> Findings:
        """After a miss, the rest is unused as a matter of course."""
        unused = [
            f"-request {each.number}, {_gist(each)}"
            for each in self._recorded
            if each.asked.exchange.protocol and not each.is_used and not each.is_side_call
        ]
        if unused and not self.findings.misses:
            self._report(Drift("unused", "recorded requests that were not made", unused))
        return self.findings

    def _open_to(self, live: _Request) -> list[_Request]:
        """Those of its own session, or until that is known, of every session that no other has taken."""
        own = self._sessions.get(live.asked.exchange.session or "")
        if own:
            return [each for each in self._recorded if each.asked.exchange.session in (own, None)]
        taken = set(self._sessions.values()) if live.asked.exchange.session else set()
        return [each for each in self._recorded if each.asked.exchange.session not in taken]

    def _stands_in(self, side_call: _Request, live: _Request) -> bool:
        """The agent program writes a side call's prompt, so in a known session any wording will do."""
        return side_call.heading == live.heading and live.asked.exchange.session in self._sessions

    def _differences(self, recorded: _Request, live: _Request) -> Iterator[tuple[Pair, Drift | None]]:
        if recorded.asked.exchange.protocol:
            for pair in pairs(recorded.asked, live.asked, self._volatile, is_side_call=recorded.is_side_call):
                if pair not in self._compared:
                    self._compared[pair] = pair.drift(self._volatile)
                yield pair, self._compared[pair]

    def _distance(self, recorded: _Request, live: _Request) -> tuple[bool, bool, int, int]:
        """Prompts that are the very same, ids and dates included, count first; then the least drift."""
        prompts = [[part.text for part in each.asked.told_apart if part.kind == "user"] for each in (recorded, live)]
        drift = sum(len(drift.diff) for _, drift in self._differences(recorded, live) if drift)
        return recorded.is_used, prompts[0] != prompts[1], drift, recorded.number

    def _report(self, drift: Drift) -> None:
        """Once, though every later request repeats it, and though several agents share the text."""
        key = (drift.subject, *(line for line in drift.diff if line[0] in "+-"))
        if key not in self._reported:
            self._reported.add(key)
            self.findings.drift.append(drift)

    def _miss(self, live: _Request) -> Miss:
        def closeness(each: _Request) -> tuple[int, bool, int, int]:
            shared = shared_length(each.conversation[1:], live.conversation[1:])
            rest = ["\n".join(request.conversation[1 + shared :]) for request in (each, live)]
            return shared, not each.is_used, shared_length(*rest), -abs(len(rest[0]) - len(rest[1]))

        request = f"{live.heading}, {_gist(live)}"
        alike = [each for each in self._open_to(live) if bool(each.asked.parts) == bool(live.asked.parts)]
        if not (nearest := max(alike or self._recorded, key=closeness, default=None)):
            return Miss(request, "the recording is empty", None, [])
        if nearest.conversation == live.conversation:
            return Miss(request, "it was made more often than in the recording", nearest.number, [])
        has_ended = nearest.is_used and live.conversation[: len(nearest.conversation)] == nearest.conversation
        reason = "the recorded conversation ends before it" if has_ended else "its conversation was not recorded"
        old, new = ("\n".join(each.conversation).split("\n") for each in (nearest, live))
        return Miss(request, reason, nearest.number, diff(old, new))


def _gist(request: _Request) -> str:
    last = next((said for said in reversed(request.conversation[1:]) if not said.startswith("result")), "")
    return f"ending in {' '.join(last.split())[:80]}"
