"""What stands between OpenCode and its model in one attempt: a script, the recording proxy, or a cassette."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from recorder.drivers.opencode.client import Client
from recorder.drivers.opencode.recording import Recording
from recorder.proxy.addresses import bypassing_proxies
from recorder.proxy.matcher import Findings
from recorder.proxy.scripted_model import PROVIDER, SIDE_MODEL, ScriptedModel, ScriptRanOutError
from tracestore.errors import TraceError
from tracestore.model.events import Json, Outcome


class Fault(NamedTuple):
    """Why a job cannot go on. A `problem` matters beyond its trace's verdict."""

    reason: str
    problem: TraceError | None = None
    outcome: Outcome = "error"


class Wiring:
    """Each step does nothing unless a subclass says otherwise."""

    def config(self) -> Json:
        return {}

    def environment(self) -> dict[str, str]:
        return bypassing_proxies(os.environ)

    def adapt(self, client: Client) -> bool:
        """Asks a first server what only OpenCode knows. True if `config` changed, which it reads only at its start."""
        return False

    def check(self, served: list[Json], model: str | None) -> None:
        """Raises if the job must not start. `served` are OpenCode's providers."""

    def begin(self, recording: Recording) -> None:
        """The session exists, and no prompt has been sent."""

    def begin_turn(self, number: int) -> None:
        """Before its prompt is sent."""

    def fault(self, job_name: str) -> Fault | None:
        """Asked all through a turn."""
        return None

    def finish(self, outcome: Outcome) -> Findings | None:
        """The agent has stopped. A replay gives what it found."""
        return None


class Scripted(Wiring):
    """Makes the script the only model there is, also for agents that name a model of their own."""

    def __init__(self, model: ScriptedModel, scratch: Path) -> None:
        self._model, self._scratch = model, scratch
        self._pinned: list[str] = []

    def config(self) -> Json:
        own = self._model.script.model
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self._model.url},
            "models": {own: {}, SIDE_MODEL: {}},
        }
        return {
            "model": f"{PROVIDER}/{own}",
            "small_model": f"{PROVIDER}/{SIDE_MODEL}",
            "enabled_providers": [PROVIDER],
            "provider": {PROVIDER: provider},
            "agent": {agent: {"model": f"{PROVIDER}/{own}"} for agent in self._pinned},
            "share": "disabled",
        }

    def environment(self) -> dict[str, str]:
        return super().environment() | without_logins(
            self._scratch, ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        )

    def adapt(self, client: Client) -> bool:
        self._pinned = [agent["name"] for agent in client.agents() if agent.get("model") and not agent.get("hidden")]
        return bool(self._pinned)

    def begin_turn(self, number: int) -> None:
        self._model.begin_turn(number)

    def fault(self, job_name: str) -> Fault | None:
        reason, remedy = self._model.ran_out, "A turn, or a subagent's `child`, ends with a reply that calls no tool."
        return Fault(reason, ScriptRanOutError(f"{job_name}: {reason}", remedy)) if reason else None


def without_logins(scratch: Path, switched_off: Iterable[str]) -> dict[str, str]:
    """The user's history, which lies beside the logins, also stays their own."""
    switches = {f"OPENCODE_DISABLE_{feature}": "1" for feature in switched_off}
    return {"XDG_DATA_HOME": str(scratch / "data"), "OPENCODE_AUTH_CONTENT": "{}", **switches}
