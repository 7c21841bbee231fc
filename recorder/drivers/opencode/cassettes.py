"""Wires OpenCode to the proxy, to record its model traffic or to answer it from a recording."""

import logging
import os
import tempfile
from collections import defaultdict
from pathlib import Path

from recorder.drivers.opencode import providers
from recorder.drivers.opencode.agents import named_model
from recorder.drivers.opencode.client import Client
from recorder.drivers.opencode.faults import ModelRefusedError
from recorder.drivers.opencode.model_routing import Fault, Wiring, without_logins
from recorder.drivers.opencode.recording import Recording
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object
from recorder.proxy.drift import Drift
from recorder.proxy.masks import Places
from recorder.proxy.matcher import Findings
from recorder.proxy.player import Playback, Player
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from tracestore.config.project import Project
from tracestore.errors import AgentError
from tracestore.model.events import Json, Outcome, Trace

log = logging.getLogger(__name__)

_OVER_HTTP = {"OPENCODE_EXPERIMENTAL_WEBSOCKETS": "false"}


def places(copy: Path, project: Project, scratch: Path) -> Places:
    """The folders that OpenCode tells its model of."""
    home = os.path.expanduser("~")
    return {
        "project": str(copy),
        "original": str(project.workdir),
        "root": str(project.root),  # an attachment can lie beside its case, outside the copy
        "scratch": str(scratch),
        "config": os.path.join(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "opencode"),
        "temporary": os.path.join(tempfile.gettempdir(), "opencode"),
        "home": home,
    }


class Tapped(Wiring):
    """Every provider goes through the proxy, since a subagent may use any."""

    def __init__(self, where: Places) -> None:
        self.tap = Tap(self._keep)
        self._places = where
        self._config: Json = {}
        self._models: dict[str, Json] = defaultdict(dict)  # for each route
        self._named: dict[str, str] = {}
        self._recording: Recording | None = None

    def config(self) -> Json:
        return {"provider": self._config}

    def environment(self) -> dict[str, str]:
        return super().environment() | _OVER_HTTP

    def adapt(self, client: Client) -> bool:
        self._named = _models_named_by_agents(client)
        for provider in client.providers():
            by_url: dict[str | None, Json] = defaultdict(dict)
            for name, model in provider["models"].items():
                by_url[providers.base_url(provider, model)][name] = model
            for number, (url, models) in enumerate(by_url.items()):
                if url:
                    self._route(provider["id"], url, models, number if len(by_url) > 1 else None)
        return True

    def check(self, served: list[Json], model: str | None) -> None:
        if model and not any(model in models for models in self._models.values()):
            name = model.partition("/")[0]
            remedy = f"Set provider.{name}.options.baseURL in opencode.json, or leave out --cassette."
            raise ModelRefusedError(f"--cassette cannot tell at which URL {model} is served.", remedy)

    def begin(self, recording: Recording) -> None:
        self._recording = recording

    def finish(self, outcome: Outcome) -> None:
        self.tap.finish()

    def _route(self, provider: str, url: str, models: Json, number: int | None) -> None:
        """A provider's base URL holds for all of its models, so where they differ in theirs, each is told."""
        route = provider if number is None else f"{provider}/{number}"
        address = self.tap.route(route, url)
        self._models[route] = {f"{provider}/{name}": model for name, model in models.items()}
        if number is None:
            self._config[provider] = {"options": {"baseURL": address}}
        else:
            own = self._config.setdefault(provider, {"models": {}})["models"]
            own |= {name: {"provider": {"api": address, "npm": model["api"]["npm"]}} for name, model in models.items()}

    def _keep(self, exchange: Json) -> None:
        asked = as_object(exchange["request"]).get("model")
        used = {
            name: providers.definition(model)
            for name, model in self._models[exchange["provider"]].items()
            if model["api"]["id"] == asked or (not asked and model["api"]["id"] in exchange["path"])
        }
        if self._recording:
            self._recording.add_exchange(exchange, {"places": self._places, "models": used, "agents": self._named})


class Replayed(Wiring):
    """Only the recorded providers exist, all of them at the proxy, and there is no login that could lead elsewhere."""

    def __init__(self, playback: Playback, where: Places, redactor: Redactor, scratch: Path) -> None:
        self._original, self._realtime = playback
        self._player, self._scratch = Player(playback, where, redactor, halts=True), scratch
        self.proxy = Proxy(self._player)
        extras = [event.extra or {} for event in self._original.events if event.exchange]
        self._models = {name: model for extra in extras for name, model in as_object(extra.get("models")).items()}
        self._named = as_object(extras[0].get("agents"))
        self._pinned: dict[str, str] = {}

    def config(self) -> Json:
        defined: Json = {}
        for name, model in self._models.items():
            provider, _, own = name.partition("/")
            options = {"baseURL": self.proxy.url(provider), "apiKey": "replay"}
            defined.setdefault(provider, {"options": options, "models": {}})["models"][own] = model
        return {
            **dict.fromkeys(("model", "small_model"), self._original.trace_model),
            "enabled_providers": list(defined),
            "disabled_providers": [],
            "provider": defined,
            "agent": {agent: {"model": model} for agent, model in self._pinned.items()},
            "share": "disabled",
        }

    def environment(self) -> dict[str, str]:
        return super().environment() | without_logins(self._scratch, ["MODELS_FETCH"]) | _OVER_HTTP

    def adapt(self, client: Client) -> bool:
        """Each agent gets the model that it was recorded with. If it now names another than it did, that is drift."""
        named = _models_named_by_agents(client)
        recorded = {e.agent: e.model for e in self._original.events if e.kind == "model_call" and e.agent and e.model}
        for agent, model in recorded.items():
            if (old := self._named.get(agent)) != (new := named.get(agent)):
                changes = [f"-{old or 'none'}", f"+{new or 'none'}"]
                self._player.findings.drift.append(Drift("settings", f"the model that {agent} names", changes))
            # The agent that is prompted is told its model.
            if named.get(agent, self._original.trace_model) != model and agent != self._original.asked_agent:
                self._pinned[agent] = model
        return bool(self._pinned)

    def check(self, served: list[Json], model: str | None) -> None:
        for provider in served:
            if as_object(provider.get("options")).get("baseURL") != self.proxy.url(provider["id"]):
                cause = f"OpenCode would send requests to the provider {provider['id']}, and not to the recording."
                raise AgentError(cause, "Switch off the plugin or managed setting that gives its base URL.")

    def fault(self, job_name: str) -> Fault | None:
        if reason := self._player.findings.failure(strict=False):
            return Fault(reason)
        if self._original.outcome == "timeout" and not self._realtime and self._player.is_at_its_end:
            return Fault(self._original.outcome_reason or "", outcome="timeout")
        return None

    def finish(self, outcome: Outcome) -> Findings:
        self.proxy.stop()
        return self._player.finish(outcome)


def _models_named_by_agents(client: Client) -> dict[str, str]:
    return {agent["name"]: model for agent in client.agents() if (model := named_model(agent))}


def warn_of_gaps(trace: Trace) -> None:
    heard = {name for event in trace.events if event.exchange for name in as_object((event.extra or {}).get("models"))}
    used = {event.model for event in trace.events if event.kind == "model_call" and event.status == "ok"}
    if unheard := sorted(filter(None, used - heard)):
        log.warning(
            "%s cannot be replayed: the calls to %s went round the proxy, as a login plugin's can. "
            "Record with an API key.",
            trace.case_path,
            " and ".join(unheard),
        )
