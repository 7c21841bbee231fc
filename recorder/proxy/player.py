"""The player, which answers an agent from a recording. Nothing here opens a connection."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recorder.cassette.codec import exchanges_of, warn_of_marks
from recorder.cassette.exchange import Exchange, HttpRequest, HttpResponse
from recorder.cassette.rewrite import changed, edited
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object, map_text
from recorder.proxy.bounds import Bounds
from recorder.proxy.clock import RunPeriod, local_now
from recorder.proxy.codex_outputs import with_processes
from recorder.proxy.drift import Drift
from recorder.proxy.guard import Guard, Refusal
from recorder.proxy.masks import Masks, Places
from recorder.proxy.matcher import Findings, Matcher, Miss
from recorder.proxy.noise import Noise
from recorder.proxy.reply_order import ReplyOrder
from recorder.proxy.request import ModelRequest
from recorder.proxy.server import Sink
from tracestore.config.project import ToolSettings
from tracestore.git.repository import git_bytes
from tracestore.model.events import Json, Outcome, Trace


class Playback(NamedTuple):
    """The recording to play, and how.

    `original` is a trace with a cassette. In `realtime`, chunks and retries take as long as they did.
    """

    original: Trace
    realtime: bool = False


@dataclass(frozen=True)
class Surroundings:
    """Where and when a run takes place, and what the settings say of its agent's tools.

    Unless it is `in_copy`, the agent works in the user's own folder. If it `is_sandboxed`, no call is refused.
    """

    places: Places
    tools: Mapping[str, ToolSettings] = field(default_factory=dict)
    in_copy: bool = False
    began: datetime = field(default_factory=local_now)
    is_sandboxed: bool = False

    @property
    def stored(self) -> Json:
        """What a cassette keeps of them, for its replay."""
        return {"places": self.places, "began": self.began.isoformat()}


class Player:
    """A proxy handler that answers each request with its recorded response.

    It answers nothing more once its guard has refused a response, nor, with `halts`, after a miss.
    `on_stop` is told of each miss and refusal at once, and `on_played` of each exchange as it was played.
    """

    def __init__(self, playback: Playback, here: Surroundings, redactor: Redactor, *, halts: bool) -> None:
        self.on_stop: Callable[[Miss | Refusal], None] = lambda _: None
        self.on_played: Callable[[HttpRequest, HttpResponse], None] = lambda *_: None
        original, self._realtime = playback
        self.exchanges = exchanges = exchanges_of(original)
        extra = next((event.extra for event in original.events if event.exchange and event.extra), {})
        there = as_object(extra.get("places"))
        self._masks, bounds = Masks(there, here.places), Bounds(there, here.places)
        self._guard = None if here.is_sandboxed else Guard(bounds, here.tools, is_copy=here.in_copy)
        is_new_commit = _new_commits(bounds.folder, all_are_new=here.in_copy)
        noise = Noise(_period(exchanges, extra.get("began")), RunPeriod.since(here.began), is_new_commit)
        self._matcher = Matcher(exchanges, self._masks, noise, here.tools)
        self._order = ReplyOrder(exchanges)
        self._redactor, self._halts = redactor, halts
        self._is_holding = False
        self._was_interrupted = original.outcome == "interrupted"
        if any(event.redactions for event in original.events):
            warn_of_marks(original.trace_id, exchanges)
        self.findings = self._matcher.findings

    @property
    def is_at_its_end(self) -> bool:
        """Whether all that is left is to wait for the agent to give up on a reply, as it did in the recording."""
        return self._is_holding and not self._matcher.unused()

    def finish(self, outcome: Outcome = "completed") -> Findings:
        """The final findings, with unused exchanges as drift, unless the replay was stopped."""
        was_stopped = self.findings.failure(strict=False) or outcome == "interrupted"
        if (unused := self._matcher.unused()) and not was_stopped:
            self.findings.drift.append(Drift("unused", "how far the agent went", [f"-{each}" for each in unused]))
        return self.findings

    async def __call__(self, call: HttpRequest, sink: Sink) -> None:
        if self.findings.refusals or (self._halts and self.findings.misses):
            await self._stop(sink)
            return
        live, known_misses = Exchange.of(call), len(self.findings.misses)
        # The recording has marks where the secrets were, and a diff must not show them either.
        asked = ModelRequest(replace(live, request=changed(live.request, self._redactor.redact)))
        found = self._matcher.match(asked)
        if isinstance(found, Miss):
            if len(self.findings.misses) > known_misses:
                self.on_stop(found)
            await sink.refuse(400, f"The replay has no reply to this request: {found.reason}.")  # 400 is not retried
            return
        self._order.note_asked(found)
        answer, translated = HttpResponse(), found
        if self._masks.has_aliases:
            translated = edited(found, self._translate, names=())
        if refusal := self._guard and self._guard.refusal(asked, translated):
            self.findings.refusals.append(refusal)
            self.findings.answered -= 1
            self.on_stop(refusal)
            await self._stop(sink)
            return
        try:
            if not self._realtime:
                await self._order.wait_for_turn(found)
            await self._play(translated, answer, sink)
        finally:
            self._order.note_played(found)
            self.on_played(call, answer)

    def _translate(self, value: object) -> object:
        return map_text(with_processes(value, self._masks.translate), self._masks.translate)

    async def _stop(self, sink: Sink) -> None:
        await sink.refuse(400, f"The replay has stopped, since {self.findings.failure(strict=False)}.")

    async def _play(self, exchange: Exchange, answer: HttpResponse, sink: Sink) -> None:
        loop = asyncio.get_running_loop()
        began = due = loop.time()
        if exchange.status:
            headers = exchange.headers | ({} if self._realtime or exchange.status < 400 else {"retry-after-ms": "1"})
            answer.status, answer.headers = exchange.status, list(headers.items())
            await sink.begin(answer.status, answer.headers)
        for wait, chunk in exchange.chunks():
            due += wait / 1000 if self._realtime else 0
            await asyncio.sleep(max(0, due - loop.time()))
            answer.chunks.append((round((loop.time() - began) * 1000), chunk))
            await sink.write(chunk)
        answer.ending = exchange.ending
        if exchange.ending == "abandoned" and not self._was_interrupted:
            self._is_holding = True
            await asyncio.Event().wait()  # until the agent gives up again
        elif exchange.ending in ("whole", "unreachable"):
            await sink.end()


def _period(exchanges: list[Exchange], began: str | None) -> RunPeriod | None:
    """When a recording was made. One that was imported tells only of its requests, if it has any times."""
    if not (moments := [moment for exchange in exchanges for moment in exchange.span if moment]):
        return None
    if began:
        return RunPeriod.since(datetime.fromisoformat(began), max(moments))
    return RunPeriod.around(min(moments), max(moments))


def _new_commits(folder: Path, *, all_are_new: bool) -> Callable[[str], bool]:
    """A test of whether a hash, or its start, is that of a commit which the repository at `folder` gets from now on."""

    def commits(*options: str, given: bytes = b"") -> list[bytes]:
        return (git_bytes(folder, "rev-list", "--all", "--reflog", *options, given=given) or b"").split()

    older = b"" if all_are_new else b"".join(b"^%s\n" % tip for tip in commits("--no-walk"))
    return cache(lambda start: any(commit.startswith(start.encode()) for commit in commits("--stdin", given=older)))
