"""Gets an OpenCode ready for a job: a server, and the configuration that the job adds to the user's."""

import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import reduce
from pathlib import Path

from recorder.drivers.job import Job
from recorder.drivers.opencode.client import Client
from recorder.drivers.opencode.model_routing import Wiring
from recorder.drivers.opencode.server import OpenCodeServer
from recorder.normalize.jsontext import as_object
from recorder.process.scratch import Scratch
from recorder.process.signals import Stop
from tracestore.errors import InputError
from tracestore.model.events import Json

# What OpenCode writes into a project by itself, some of it in the background.
OWN_FILES = frozenset(
    f".opencode/{name}" for name in (".gitignore", "package.json", "package-lock.json", "bun.lock", "bun.lockb")
)
# For this process's servers: the agent's shell can be reached through the API, by anyone on the machine.
SERVER_PASSWORD = secrets.token_urlsafe(24)


def connect(url: str, directory: Path) -> Client:
    """To the user's own server."""
    return Client(url, directory, *credentials())


def credentials() -> tuple[str, str | None]:
    """The name and password for the user's own server."""
    return os.environ.get("OPENCODE_SERVER_USERNAME") or "opencode", os.environ.get("OPENCODE_SERVER_PASSWORD")


@contextmanager
def start(job: Job, scratch: Scratch, directory: Path, wirings: Sequence[Wiring], stop: Stop) -> Iterator[Client]:
    """A new server, which ends with `scratch`. Later `wirings` override earlier ones."""
    variant = _variant_config(job, scratch.path)

    def serve() -> tuple[OpenCodeServer, Client]:
        environment = {name: value for wiring in wirings for name, value in wiring.environment().items()}
        if configs := [*variant, *(wiring.config() for wiring in wirings)]:
            environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(reduce(_merged, configs, _inline_config()))
        server = OpenCodeServer(scratch, directory, SERVER_PASSWORD, environment, stop)
        return server, Client(server.url, directory, "opencode", SERVER_PASSWORD)

    server, client = serve()
    with closing(client):
        if not any(stop.wait_for(lambda: [wiring.adapt(client) for wiring in wirings])):
            yield client
            return
    server.stop()
    with closing(serve()[1]) as client:
        yield client


def _variant_config(job: Job, scratch: Path) -> list[Json]:
    """Through the configuration, so that no file of the project changes, even under `--in-place`."""
    if not job.variant:
        return []
    file = scratch / "variant.md"
    file.write_text(job.variant.prompt, encoding="utf-8")
    return [{"agent": {job.agent: job.variant.settings | {"prompt": f"{{file:{file}}}"}}}]


def _inline_config() -> Json:
    try:
        return as_object(json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"))
    except ValueError as error:
        raise InputError(f"OPENCODE_CONFIG_CONTENT is not JSON: {error}.", "Correct or unset it.") from error


def _merged(base: Json, overrides: Json) -> Json:
    return base | {k: _merged(as_object(base.get(k)), v) if isinstance(v, dict) else v for k, v in overrides.items()}
