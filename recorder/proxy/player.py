"""The player, which answers an agent from a recording. Nothing here opens a connection."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from recorder.cassette.codec import exchanges_of, warn_of_marks
from recorder.cassette.exchange import Exchange, HttpRequest, HttpResponse
from recorder.cassette.rewrite import changed, edited
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object, map_text
from recorder.proxy.drift import Drift
from recorder.proxy.masks import Masks, Places
from recorder.proxy.matcher import Findings, Matcher, Miss
from recorder.proxy.reply_order import ReplyOrder
from recorder.proxy.server import Sink
from tracestore.model.events import Outcome, Trace


class Playback(NamedTuple):
    """The recording to play, and how.

    `original` is a trace with a cassette. In `realtime`, chunks and retries take as long as they did.
    """

    original: Trace
    realtime: bool = False


class Player:
    """A proxy handler that answers each request with its recorded response.

    With `halts`, it answers nothing more after a miss.
    `on_miss` is told of each miss at once, and `on_played` of each exchange as it was played.
    """

    def __init__(self, playback: Playback, places: Places, redactor: Redactor, *, halts: bool) -> None:
        self.on_miss: Callable[[Miss], None] = lambda _: None
        self.on_played: Callable[[HttpRequest, HttpResponse], None] = lambda *_: None
        original, self._realtime = playback
        exchanges = exchanges_of(original)
        extra = next((event.extra for event in original.events if event.exchange and event.extra), {})
        days = {moment.date() for moment in (datetime.now(UTC), *(each.span[0] for each in exchanges)) if moment}
        self._masks = Masks(as_object(extra.get("places")), places, days)
        self._matcher = Matcher(exchanges, self._masks)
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
        """The final findings, with unused exchanges as drift, unless a miss or an interruption explains them."""
        if (unused := self._matcher.unused()) and not self.findings.misses and outcome != "interrupted":
            self.findings.drift.append(Drift("unused", "how far the agent went", [f"-{each}" for each in unused]))
        return self.findings

    async def __call__(self, call: HttpRequest, sink: Sink) -> None:
        if self._halts and self.findings.misses:
            await sink.refuse(400, "The replay has stopped at a request that was not recorded.")
            return
        live, known_misses = Exchange.of(call), len(self.findings.misses)
        # The recording has marks where the secrets were, and a diff must not show them either.
        found = self._matcher.match(replace(live, request=changed(live.request, self._redactor.redact)))
        if isinstance(found, Miss):
            if len(self.findings.misses) > known_misses:
                self.on_miss(found)
            await sink.refuse(400, f"The replay has no reply to this request: {found.reason}.")  # 400 is not retried
            return
        answer, translated = HttpResponse(), found
        if self._masks.has_aliases:
            translated = edited(found, lambda value: map_text(value, self._masks.translate), names=())
        try:
            if not self._realtime:
                await self._order.wait_for_turn(found)
            await self._play(translated, answer, sink)
        finally:
            self._order.note_played(found)
            self.on_played(call, answer)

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
