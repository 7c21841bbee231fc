"""The servers on loopback that stand in for an agent's model, or between the two, in one attempt."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple, Self

from recorder.cassette.codec import Packer, models_in
from recorder.drivers.ending import Ending, ModelRefusedError
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object
from recorder.proxy.matcher import Findings
from recorder.proxy.player import Playback, Player, Surroundings
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from recorder.scripted.model import ScriptedModel, ScriptRanOutError
from tracestore.cases.script import Script
from tracestore.model.events import Json, Outcome, Trace


class ModelSource(NamedTuple):
    """What answers the agent in the run called `name`: a `script`, a `playback`, or else its own model.

    If it `is_tapped`, each exchange is passed on to be recorded. A playback that `halts` answers nothing after a miss.
    """

    name: str
    script: Script | None = None
    playback: Playback | None = None
    is_tapped: bool = False
    halts: bool = True


class Endpoints:
    """Those that a source needs; the others are None. A driver points its agent at them.

    `scripted` plays the script. `tap` forwards to the model, scripted or not. `replay` serves the cassette that
    `player` plays.
    """

    def __init__(self, source: ModelSource, here: Surroundings, redactor: Redactor) -> None:
        self._source, self.here = source, here
        self._early: list[Json] = []
        self._on_exchange: Callable[[Json], None] = self._early.append
        self._lock = threading.Lock()
        self.scripted = ScriptedModel(source.script) if source.script else None
        is_forwarded = source.is_tapped and not source.playback
        self.tap = Tap(self._hear) if is_forwarded else None
        self.player = Player(source.playback, here, redactor, halts=source.halts) if source.playback else None
        self.replay = Proxy(self.player) if self.player else None
        if self.player and source.is_tapped:
            packer = Packer()
            self.player.on_played = lambda call, answer: self._hear(packer.pack(call, "", answer))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for server in (self.scripted, self.tap, self.replay):
                if server:
                    stack.enter_context(server)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_offline(self) -> bool:
        """Whether no real model may be reached, so that the agent needs no login."""
        return bool(self.scripted or self.replay)

    @property
    def is_direct(self) -> bool:
        """Whether the agent reaches its model by itself, through none of these."""
        return not (self.is_offline or self.tap)

    def url(self, provider: str, upstream: str) -> str:
        """Return the base URL that the agent is to use for a provider which it would reach at `upstream`."""
        if self.replay:
            return self.replay.url(provider)
        upstream = self.scripted.url if self.scripted else upstream
        return self.tap.route(provider, upstream) if self.tap else upstream

    def listen(self, on_exchange: Callable[[Json], None]) -> None:
        """Give `on_exchange` each exchange of a source that is tapped, also those that the agent's start has made."""
        with self._lock:
            for exchange in self._early:
                on_exchange(exchange)
            self._on_exchange = on_exchange

    def _hear(self, exchange: Json) -> None:
        with self._lock:
            self._on_exchange(exchange)

    def begin_turn(self, number: int) -> None:
        """Move the script on to this turn, before its prompt is sent."""
        if self.scripted:
            self.scripted.begin_turn(number)

    def early_ending(self) -> Ending | None:
        """Return why the attempt cannot go on, if the script or the cassette has no more to give."""
        if self.scripted and (reason := self.scripted.ran_out):
            remedy = "A turn, or a subagent's `child`, ends with a reply that calls no tool."
            return Ending("error", reason, ScriptRanOutError(f"{self._source.name}: {reason}", remedy))
        if self.player and (playback := self._source.playback):
            if reason := self.player.findings.failure(strict=False):
                return Ending("error", reason)
            if playback.original.outcome == "timeout" and not playback.realtime and self.player.is_at_its_end:
                return Ending("timeout", playback.original.outcome_reason or "")
        return None

    def settle(self) -> None:
        """Wait until the listener has had the exchanges of a program that has ended."""
        if self.replay:
            self.replay.settle()
        if self.tap:
            self.tap.settle()

    def finish(self, outcome: Outcome) -> Findings | None:
        """End the exchanges that are still open, and return what a replay found."""
        if self.tap:
            self.tap.finish()
        if self.replay:
            self.replay.stop()
        return self.player.finish(outcome) if self.player else None


def models_heard(exchange: Json) -> Json:
    """Return the `models` of a stored exchange, for an agent whose trace names them as its provider does."""
    return {name: {} for name in models_in(exchange)}


def cassette_gap(trace: Trace) -> ModelRefusedError | None:
    """Return the error for a trace that used a model whose calls its cassette lacks."""
    heard = {name for event in trace.events if event.exchange for name in as_object((event.extra or {}).get("models"))}
    used = {event.model for event in trace.events if event.kind == "model_call" and event.status == "ok"}
    if not (unheard := " and ".join(sorted(filter(None, used - heard)))):
        return None
    cause = f"{trace.case_path} cannot be replayed: the calls to {unheard} went round the proxy."
    return ModelRefusedError(cause, "A login plugin can do that. Record with an API key, or leave out --cassette.")
