"""The configuration that leads OpenCode to an attempt's endpoints: a script, the recording proxy, or a cassette."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from recorder.drivers.base import StartContext
from recorder.drivers.ending import ModelRefusedError
from recorder.drivers.job import Job
from recorder.drivers.opencode import providers
from recorder.drivers.opencode.agents import named_model
from recorder.drivers.opencode.client import Client
from recorder.normalize.jsontext import as_object
from recorder.proxy.addresses import DUMMY_KEY, bypassing_proxies, dummy_keys
from recorder.proxy.drift import Drift
from recorder.proxy.matcher import Findings
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from recorder.scripted.dialect import SIDE_MODEL
from recorder.scripted.model import ScriptedModel
from tracestore.cases.script import PROVIDER
from tracestore.errors import AgentError
from tracestore.model.events import Json, Trace

_OVER_HTTP = {"OPENCODE_EXPERIMENTAL_WEBSOCKETS": "false"}


class ModelRoute:
    """What OpenCode is told so that it uses one endpoint."""

    def config(self) -> Json:
        """Return what to lay over the user's configuration."""
        return {}

    def environment(self) -> dict[str, str]:
        """Return the variables to set for the server."""
        return bypassing_proxies(os.environ)

    def adapt(self, client: Client) -> bool:
        """Ask a first server what only OpenCode knows. True if `config` changed, which it reads only at its start."""
        return False

    def check(self, served: list[Json], model: str | None) -> None:
        """Raise if the job must not start. `served` are OpenCode's providers."""

    def describe_exchange(self, exchange: Json) -> Json:
        """Return what a replay needs besides the exchange."""
        return {}


def routes_to(job: Job, context: StartContext) -> list[ModelRoute]:
    """Return a route for each of the attempt's endpoints. Later ones override earlier ones."""
    endpoints, scratch = context.endpoints, context.scratch.path
    routes: list[ModelRoute] = []
    if endpoints.scripted:
        routes.append(ScriptRoute(endpoints.scripted, scratch))
    if endpoints.tap:
        routes.append(TapRoute(endpoints.tap))
    if job.playback and endpoints.replay and endpoints.player:
        routes.append(ReplayRoute(job.playback.original, endpoints.replay, endpoints.player.findings, scratch))
    return routes


class ScriptRoute(ModelRoute):
    """The route that makes the script the only model there is, also for agents that name a model of their own."""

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
        return super().environment() | _without_logins(
            self._scratch, ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        )

    def adapt(self, client: Client) -> bool:
        self._pinned = [agent["name"] for agent in client.agents() if agent.get("model") and not agent.get("hidden")]
        return bool(self._pinned)


class TapRoute(ModelRoute):
    """The route through the recording proxy, for every provider, since a subagent may use any."""

    def __init__(self, tap: Tap) -> None:
        self._tap = tap
        self._config: Json = {}
        self._models: dict[str, Json] = defaultdict(dict)  # for each of the tap's routes
        self._named: dict[str, str] = {}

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

    def describe_exchange(self, exchange: Json) -> Json:
        asked = as_object(exchange["request"]).get("model")
        used = {
            name: providers.definition(model)
            for name, model in self._models[exchange["provider"]].items()
            if model["api"]["id"] == asked or (not asked and model["api"]["id"] in exchange["path"])
        }
        return {"models": used, "agents": self._named}

    def _route(self, provider: str, url: str, models: Json, number: int | None) -> None:
        """A provider's base URL holds for all of its models, so where they differ in theirs, each is told."""
        route = provider if number is None else f"{provider}/{number}"
        address = self._tap.route(route, url)
        self._models[route] = {f"{provider}/{name}": model for name, model in models.items()}
        if number is None:
            self._config[provider] = {"options": {"baseURL": address}}
        else:
            own = self._config.setdefault(provider, {"models": {}})["models"]
            own |= {name: {"provider": {"api": address, "npm": model["api"]["npm"]}} for name, model in models.items()}


class ReplayRoute(ModelRoute):
    """The route to a cassette. Only the recorded providers exist, and there is no login that could lead elsewhere."""

    def __init__(self, original: Trace, proxy: Proxy, findings: Findings, scratch: Path) -> None:
        self._original, self._proxy, self._findings, self._scratch = original, proxy, findings, scratch
        extras = [event.extra or {} for event in original.events if event.exchange]
        self._models = {name: model for extra in extras for name, model in as_object(extra.get("models")).items()}
        self._named = as_object(extras[0].get("agents"))
        self._pinned: dict[str, str] = {}

    def config(self) -> Json:
        defined: Json = {}
        for name, model in self._models.items():
            provider, _, own = name.partition("/")
            options = {"baseURL": self._proxy.url(provider), "apiKey": DUMMY_KEY}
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
        without_keys = _without_logins(self._scratch, ["MODELS_FETCH"]) | dummy_keys(os.environ)
        return super().environment() | without_keys | _OVER_HTTP

    def adapt(self, client: Client) -> bool:
        """Give each agent the model that it was recorded with. If it now names another than it did, that is drift."""
        named = _models_named_by_agents(client)
        recorded = {e.agent: e.model for e in self._original.events if e.kind == "model_call" and e.agent and e.model}
        for agent, model in recorded.items():
            if (old := self._named.get(agent)) != (new := named.get(agent)):
                changes = [f"-{old or 'none'}", f"+{new or 'none'}"]
                self._findings.drift.append(Drift("settings", f"the model that {agent} names", changes))
            # The agent that is prompted is told its model.
            if named.get(agent, self._original.trace_model) != model and agent != self._original.asked_agent:
                self._pinned[agent] = model
        return bool(self._pinned)

    def check(self, served: list[Json], model: str | None) -> None:
        for provider in served:
            if as_object(provider.get("options")).get("baseURL") != self._proxy.url(provider["id"]):
                cause = f"OpenCode would send requests to the provider {provider['id']}, and not to the recording."
                raise AgentError(cause, "Switch off the plugin or managed setting that gives its base URL.")


def _models_named_by_agents(client: Client) -> dict[str, str]:
    return {agent["name"]: model for agent in client.agents() if (model := named_model(agent))}


def _without_logins(scratch: Path, switched_off: Iterable[str]) -> dict[str, str]:
    """Return variables that hide the user's logins, and their history, which lies beside those."""
    switches = {f"OPENCODE_DISABLE_{feature}": "1" for feature in switched_off}
    return {"XDG_DATA_HOME": str(scratch / "data"), "OPENCODE_AUTH_CONTENT": "{}", **switches}
