"""One run of one case, with every default filled in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from recorder.normalize.jsontext import as_object, as_text
from recorder.proxy.player import Playback
from tracestore.cases.case import Case
from tracestore.cases.script import Script
from tracestore.config.variants import Variant
from tracestore.model.events import Json, Trace

Feature = Literal["permissions", "attachments", "subagents", "variants", "servers"]


@dataclass(frozen=True)
class Job:
    """A case, with the driver, agent and model that run it. A missing `agent` or `model` is left to the program.

    `subagent` is the one that `agent` must delegate to, and `delegation_request` follows the first prompt to say so.
    `asked_for_approval` says of the trace so far whether a prompt with `onlyIfAsked` is due.
    `checked_files` are patterns of the files whose text is kept even if they do not change.
    With `cassette` the model's traffic is kept, and with a `playback` a recording answers in the model's place.
    `unsupported` says what the case needs that the driver cannot do.
    """

    name: str
    case: Case
    driver: str
    agent: str | None
    model: str | None
    timeout: int
    asked_for_approval: Callable[[Trace], bool]
    script: Script | None = None
    variant: Variant | None = None
    subagent: str | None = None
    delegation_request: str = ""
    attachments: list[Path] = field(default_factory=list)
    checked_files: list[str] = field(default_factory=list)
    cassette: bool = False
    playback: Playback | None = None
    unsupported: str | None = None

    @property
    def given_model(self) -> str | None:
        """The model to name to a program that keeps a `recorded_setup`. Where it chose one, it does so in a replay."""
        return as_text(self.recorded_setup.get("model")) if self.playback else self.model

    @property
    def recorded_setup(self) -> Json:
        """What the recording that is played back says of how its program was started; empty without one."""
        extras = (
            (event.extra or {} for event in self.playback.original.events if event.exchange) if self.playback else ()
        )
        return as_object(next(iter(extras), {}).get("setup"))
