"""Gets an OpenCode ready for a job: a server, and the configuration that the job adds to the user's."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import reduce
from pathlib import Path

from recorder.job import Job
from recorder.jsontext import as_object
from recorder.opencode.client import Client
from recorder.opencode.server import Server
from recorder.scratch import Scratch
from recorder.scripted_model import PROVIDER, SIDE_MODEL, ScriptedModel
from recorder.stopping import Stop
from tracestore.errors import InputError
from tracestore.events import Json

# What OpenCode writes into a project by itself, some of it in the background.
OWN_FILES = frozenset(
    f".opencode/{name}" for name in (".gitignore", "package.json", "package-lock.json", "bun.lock", "bun.lockb")
)
# For this process's servers: the agent's shell can be reached through the API, by anyone on the machine.
SERVER_PASSWORD = secrets.token_urlsafe(24)
_SWITCHED_OFF_WHEN_SCRIPTED = ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")


def connect(url: str, directory: Path) -> Client:
    """To the user's own server."""
    return Client(url, directory, *credentials())


def credentials() -> tuple[str, str | None]:
    """The name and password for the user's own server."""
    return os.environ.get("OPENCODE_SERVER_USERNAME") or "opencode", os.environ.get("OPENCODE_SERVER_PASSWORD")


@contextmanager
def start(job: Job, scratch: Scratch, directory: Path, scripted: ScriptedModel | None, stop: Stop) -> Iterator[Client]:
    """A new server, which ends with `scratch`."""
    variant = _variant_config(job, scratch.path)

    def serve(pinned: Iterable[str]) -> Server:
        environment = _scripted_environment(scratch.path) if scripted else {}
        if configs := [*variant, *([_scripted_config(scripted, pinned)] if scripted else [])]:
            environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(reduce(_merged, configs, _inline_config()))
        return Server(scratch, directory, SERVER_PASSWORD, environment, stop)

    server = serve(())
    if scripted:
        # Only OpenCode knows which agents name a model of their own, and it reads its configuration once.
        with closing(Client(server.url, directory, "opencode", SERVER_PASSWORD)) as client:
            agents = stop.wait_for(client.agents)
        if pinned := [agent["name"] for agent in agents if agent.get("model") and not agent.get("hidden")]:
            server.stop()
            server = serve(pinned)
    with closing(Client(server.url, directory, "opencode", SERVER_PASSWORD)) as client:
        yield client


def _variant_config(job: Job, scratch: Path) -> list[Json]:
    """Through the configuration, so that no file of the project changes, even under `--in-place`."""
    if not job.variant:
        return []
    file = scratch / "variant.md"
    file.write_text(job.variant.prompt, encoding="utf-8")
    return [{"agent": {job.agent: job.variant.settings | {"prompt": f"{{file:{file}}}"}}}]


def _scripted_config(model: ScriptedModel, pinned_agents: Iterable[str]) -> Json:
    """Makes the script the only model there is, also for agents that name a model of their own."""
    name = f"{PROVIDER}/{model.script.model}"
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": model.url},
        "models": {model.script.model: {}, SIDE_MODEL: {}},
    }
    return {
        "model": name,
        "small_model": f"{PROVIDER}/{SIDE_MODEL}",
        "enabled_providers": [PROVIDER],
        "provider": {PROVIDER: provider},
        "agent": {agent: {"model": name} for agent in pinned_agents},
        "share": "disabled",
    }


def _scripted_environment(scratch: Path) -> dict[str, str]:
    no_proxy = ",".join(filter(None, [os.environ.get("NO_PROXY") or os.environ.get("no_proxy"), "127.0.0.1"]))
    return {
        "XDG_DATA_HOME": str(scratch / "data"),  # no logins are needed, and the user's history stays their own
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF_WHEN_SCRIPTED},
    }


def _inline_config() -> Json:
    try:
        return as_object(json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"))
    except ValueError as error:
        raise InputError(f"OPENCODE_CONFIG_CONTENT is not JSON: {error}.", "Correct or unset it.") from error


def _merged(base: Json, overrides: Json) -> Json:
    return base | {k: _merged(as_object(base.get(k)), v) if isinstance(v, dict) else v for k, v in overrides.items()}
