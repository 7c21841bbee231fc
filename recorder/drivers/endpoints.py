"""The servers on loopback that stand in for an agent's model, or between the two, in one attempt."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from recorder.drivers.ending import Ending, ModelRefusedError
from recorder.drivers.job import Job
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object
from recorder.proxy.matcher import Findings
from recorder.proxy.player import Player, Surroundings
from recorder.proxy.scripted_model import ScriptedModel, ScriptRanOutError
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from tracestore.model.events import Json, Outcome, Trace


class Endpoints:
    """Those that a job asks for; the others are None. A driver points its agent at them.

    `scripted` plays the job's script. `tap` forwards to the model, scripted or not, and gives `on_exchange` each
    exchange. `replay` serves the cassette that `player` plays.
    """

    def __init__(self, job: Job, here: Surroundings, redactor: Redactor) -> None:
        self._job = job
        self.here = here
        self.on_exchange: Callable[[Json], None] = lambda _: None
        self.scripted = ScriptedModel(job.script) if job.script else None
        self.tap = Tap(lambda exchange: self.on_exchange(exchange)) if job.cassette else None
        self.player = Player(job.playback, here, redactor, halts=True) if job.playback else None
        self.replay = Proxy(self.player) if self.player else None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for server in (self.scripted, self.tap, self.replay):
                if server:
                    stack.enter_context(server)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def begin_turn(self, number: int) -> None:
        """Move the script on to this turn, before its prompt is sent."""
        if self.scripted:
            self.scripted.begin_turn(number)

    def early_ending(self) -> Ending | None:
        """Return why the attempt cannot go on, if the script or the cassette has no more to give."""
        if self.scripted and (reason := self.scripted.ran_out):
            remedy = "A turn, or a subagent's `child`, ends with a reply that calls no tool."
            return Ending("error", reason, ScriptRanOutError(f"{self._job.name}: {reason}", remedy))
        if self.player and (playback := self._job.playback):
            if reason := self.player.findings.failure(strict=False):
                return Ending("error", reason)
            if playback.original.outcome == "timeout" and not playback.realtime and self.player.is_at_its_end:
                return Ending("timeout", playback.original.outcome_reason or "")
        return None

    def finish(self, outcome: Outcome) -> Findings | None:
        """End the exchanges that are still open, and return what a replay found."""
        if self.tap:
            self.tap.finish()
        if self.replay:
            self.replay.stop()
        return self.player.finish(outcome) if self.player else None


def cassette_gap(trace: Trace) -> ModelRefusedError | None:
    """Return the error for a trace that used a model whose calls its cassette lacks."""
    heard = {name for event in trace.events if event.exchange for name in as_object((event.extra or {}).get("models"))}
    used = {event.model for event in trace.events if event.kind == "model_call" and event.status == "ok"}
    if not (unheard := " and ".join(sorted(filter(None, used - heard)))):
        return None
    cause = f"{trace.case_path} cannot be replayed: the calls to {unheard} went round the proxy."
    return ModelRefusedError(cause, "A login plugin can do that. Record with an API key, or leave out --cassette.")
