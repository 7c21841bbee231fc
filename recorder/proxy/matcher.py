"""The matcher, which finds the recorded exchange that a request repeats and notes how the two differ."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from recorder.cassette.exchange import Exchange
from recorder.cassette.rewrite import shared_length
from recorder.normalize.held_history import previous_reply
from recorder.normalize.jsontext import map_text
from recorder.normalize.parts import MessagePart
from recorder.proxy.codex_outputs import with_processes
from recorder.proxy.drift import Drift, Pair, diff, pairs
from recorder.proxy.guard import Refusal
from recorder.proxy.masks import Masks
from recorder.proxy.noise import Noise, blurred
from recorder.proxy.request import ModelRequest, side_calls
from recorder.secrets.marks import mark
from tracestore.config.project import ToolSettings

# Calls to a model in protocols that are not understood. Other requests, such as polls, come as often as they like.
_ASKS_A_MODEL = re.compile(r"(?i)(?:generateContent|embed\w*|completions|converse|invoke)[\w-]*$")


@dataclass(frozen=True, slots=True)
class Miss:
    """A request that has no recorded reply.

    `nearest` is the number of a recorded request, from 1, and `diff` leads from it to the one that was made.
    """

    request: str
    reason: str
    nearest: int | None
    diff: list[str]


@dataclass
class Findings:
    """The drift, misses and refusals of a replay, with how many requests were made and answered."""

    drift: list[Drift] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    requests: int = 0
    answered: int = 0

    def failure(self, *, strict: bool) -> str | None:
        """The reason why the replay fails, if it does. Drift counts only if `strict`."""
        if self.refusals:
            return f"a recorded call was refused: it {self.refusals[0].reason}"
        if self.misses:
            return f"a request has no recorded reply: {self.misses[0].reason}"
        return "it has drifted from its recording" if strict and self.drift else None


@dataclass
class _Request:
    """A recorded or live request, prepared for matching.

    `mask` masks a text of its run, and is told whether the text is the model's.
    """

    asked: ModelRequest
    mask: Callable[[str, bool], str]
    number: int = 0
    is_side_call: bool = False
    is_used: bool = False

    @cached_property
    def heading(self) -> str:
        exchange = self.asked.exchange
        route = exchange.protocol or exchange.path.split("/v1/", 1)[-1].lstrip("/")  # a base URL may hold the version
        streamed = ", streamed" if exchange.fields.get("stream") else ""
        after = f", after {previous}" if (previous := previous_reply(exchange.fields)) else ""
        return f"{exchange.method} {route}{'/compact' * exchange.is_compaction}{streamed}{after}"

    @cached_property
    def conversation(self) -> list[str]:
        """The masked conversation, which must be the same for a recorded reply to answer this request."""
        if self.asked.exchange.protocol:
            return [self.heading, *(self._said(part) for part in self.asked.told_apart if part.kind != "system")]
        request = map_text(self.asked.exchange.request, lambda text: self.mask(text, False))
        return [self.heading, json.dumps(request, ensure_ascii=False, indent=1, sort_keys=True)]

    @cached_property
    def prompts(self) -> list[str]:
        return [part.text or "" for part in self.asked.told_apart if part.kind == "user"]

    def _said(self, part: MessagePart) -> str:
        if part.kind == "call":
            arguments = map_text(with_processes(part.args or {}, lambda _: "0"), lambda text: self.mask(text, True))
            return f"call: {part.name} {json.dumps(arguments, ensure_ascii=False, sort_keys=True)}"
        text = "…" if part.kind == "result" else self.mask(part.text or "", part.kind == "agent").strip()
        return f"{'assistant' if part.kind == 'agent' else part.kind}: {text}"


class Matcher:
    """The matcher of live requests to a recording's exchanges.

    Each recorded call to a model answers once, in the order recorded, so a retry gets what the recorded retry got.
    """

    def __init__(
        self, exchanges: list[Exchange], masks: Masks, noise: Noise, tools: Mapping[str, ToolSettings]
    ) -> None:
        self.findings = Findings()
        self._masks, self._noise, self._tools = masks, noise, tools
        mask, self._mask_live = (_for_matching(side, noise) for side in masks.sides)
        asked = list(map(ModelRequest, exchanges))
        aside = side_calls(asked)
        self._recorded = [_Request(each, mask, n + 1, n in aside) for n, each in enumerate(asked)]
        self._by_conversation: dict[tuple[str, ...], list[_Request]] = defaultdict(list)
        for each in self._recorded:
            self._by_conversation[tuple(each.conversation)].append(each)
        self._sessions: dict[str, str] = {}  # the recorded one that each live one has turned out to be
        self._compared: dict[Pair, tuple[Drift | None, dict[str, str]]] = {}
        self._reported: set[tuple[str, ...]] = set()

    def match(self, asked: ModelRequest) -> Exchange | Miss:
        live, exchange = _Request(asked, self._mask_live), asked.exchange
        self.findings.requests += 1
        alike = self._open_to(live, self._by_conversation.get(tuple(live.conversation), []))
        fitting = [each for each in alike if not each.is_used]
        if not fitting and not exchange.protocol:  # a status that is polled stays as it was last seen
            fitting = alike[-1:]
        elif not fitting and not live.asked.tools:
            fitting = [each for each in self._open_to(live, self._recorded) if self._stands_in(each, live)]
        if not fitting:
            if (miss := self._miss(live)) not in self.findings.misses:
                self.findings.misses.append(miss)
            return miss
        best = self._closest(fitting, live)
        best.is_used = True
        self.findings.answered += 1
        if exchange.session and best.asked.exchange.session:
            self._sessions[exchange.session] = best.asked.exchange.session
        for drift, aliases in self._differences(best, live):
            self._masks.learn(aliases)
            if drift:
                self._report(drift)
        return best.asked.exchange

    def unused(self) -> list[str]:
        """A line for each recorded call to a model that is still to come."""
        waiting = (each for each in self._recorded if not each.is_used and not each.is_side_call)
        calls = (
            each for each in waiting if each.asked.exchange.protocol or _ASKS_A_MODEL.search(each.asked.exchange.route)
        )
        return [f"request {each.number}, {_gist(each)}" for each in calls]

    def _open_to(self, live: _Request, requests: list[_Request]) -> list[_Request]:
        """The `requests` that may answer `live`: its own session's, or until that is known, any unclaimed one's."""
        own = self._sessions.get(live.asked.exchange.session or "")
        if own:
            return [each for each in requests if each.asked.exchange.session in (own, None)]
        taken = set(self._sessions.values()) if live.asked.exchange.session else set()
        return [each for each in requests if each.asked.exchange.session not in taken]

    def _stands_in(self, recorded: _Request, live: _Request) -> bool:
        """Whether a recorded side call may answer `live` although their conversations differ.

        The agent program writes a side call's prompt, so in a known session any wording will do.
        """
        is_waiting = recorded.is_side_call and not recorded.is_used
        return is_waiting and recorded.heading == live.heading and live.asked.exchange.session in self._sessions

    def _differences(self, recorded: _Request, live: _Request) -> Iterator[tuple[Drift | None, dict[str, str]]]:
        if (old := recorded.asked.exchange.session) and (new := live.asked.exchange.session):
            self._noise.note_ids(old, new)
        for pair in pairs(recorded.asked, live.asked, self._tools, is_side_call=recorded.is_side_call):
            if pair not in self._compared:
                self._compared[pair] = pair.compared(self._masks, self._noise)
            yield self._compared[pair]

    def _closest(self, fitting: list[_Request], live: _Request) -> _Request:
        """The best of the `fitting` requests: first by the very same prompts, unmasked, then by the least drift."""
        fitting, distances = [each for each in fitting if each.prompts == live.prompts] or fitting, []
        for each in fitting:
            distances.append(sum(len(drift.diff) for drift, _ in self._differences(each, live) if drift))
            if not distances[-1]:
                break
        return fitting[distances.index(min(distances))]

    def _report(self, drift: Drift) -> None:
        """Add `drift` to the findings once, though later requests repeat it and several agents share the text."""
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
        alike = [
            each for each in self._open_to(live, self._recorded) if bool(each.asked.parts) == bool(live.asked.parts)
        ]
        if not (nearest := max(alike or self._recorded, key=closeness, default=None)):
            return Miss(request, "the recording is empty", None, [])
        if nearest.conversation == live.conversation:
            return Miss(request, "it was made more often than in the recording", nearest.number, [])
        has_ended = nearest.is_used and live.conversation[: len(nearest.conversation)] == nearest.conversation
        reason = "the recorded conversation ends before it" if has_ended else "its conversation was not recorded"
        old, new = ("\n".join(each.conversation).split("\n") for each in (nearest, live))
        changes = diff(old, new)
        if any(mark("environment") in line for line in changes if line[0] in "+-"):
            reason += "; a variable that holds a secret may be set in only one of the two runs"
        return Miss(request, reason, nearest.number, changes)


def _for_matching(mask: Callable[[str], str], noise: Noise) -> Callable[[str, bool], str]:
    """A mask that also hides what may vary. A reply can quote any output, so in one of those it hides more."""
    return cache(lambda text, is_reply: blurred(mask(text)) if is_reply else blurred(mask(text), noise.is_content))


def _gist(request: _Request) -> str:
    last = next((said for said in reversed(request.conversation[1:]) if not said.startswith("result")), "")
    return f"ending in {' '.join(last.split())[:80]}"
