"""The `opencode serve` of one attempt, and the configuration that the job adds to the user's."""

import json
import os
import re
import secrets
import shlex
import shutil
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import reduce
from pathlib import Path

from recorder.drivers.base import START_SECONDS, StartContext
from recorder.drivers.ending import CannotStartError, last_words
from recorder.drivers.installation import Installation
from recorder.drivers.job import Job
from recorder.drivers.opencode.client import Client
from recorder.drivers.opencode.model_routing import ModelRoute
from recorder.normalize.jsontext import as_object
from recorder.process.scratch import kill
from recorder.process.signals import Stop
from tracestore.errors import InputError
from tracestore.git.repository import detached_environment
from tracestore.model.events import Json

# For this process's servers: the agent's shell can be reached through the API, by anyone on the machine.
PASSWORD = secrets.token_urlsafe(24)
_LISTENING = re.compile(r"listening on (http://[\w.:]+)\s")
_LOGGED_ERROR = re.compile(r'level=ERROR .*? error="((?:[^"\\]|\\.)*)"')
INSTALLATION = Installation("OpenCode", "opencode", "opencode-ai", "1.19.5", "XDG_DATA_HOME")


@contextmanager
def start(job: Job, context: StartContext, routes: Sequence[ModelRoute]) -> Iterator[Client]:
    """Start a server, and yield a client of it. It is started a second time if a route learns from the first."""
    variant = _variant_config(job, context.scratch.path)
    shell = _shell_with_one_output(context.scratch.path) if job.cassette or job.playback else {}

    def serve() -> tuple[OpenCodeServer, Client]:
        environment = shell | {name: value for route in routes for name, value in route.environment().items()}
        if configs := [*variant, *(route.config() for route in routes)]:
            environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(reduce(_merged, configs, _inline_config()))
        server = OpenCodeServer(context, environment)
        client = Client(server.url, context.directory, "opencode", PASSWORD)
        client.logged_error = server.logged_error
        return server, client

    server, client = serve()
    with closing(client):
        if not any(context.stop.wait_for(lambda: [route.adapt(client) for route in routes])):
            yield client
            return
    server.stop()
    with closing(serve()[1]) as client:
        yield client


class OpenCodeServer:
    """A running `opencode serve`, with the user's own configuration and logins. It ends with the attempt's scratch."""

    def __init__(self, context: StartContext, overrides: dict[str, str]) -> None:
        scratch, directory = context.scratch, context.directory
        environment = detached_environment() | {
            "PWD": str(directory),
            "OPENCODE_SERVER_USERNAME": "opencode",
            "OPENCODE_SERVER_PASSWORD": PASSWORD,
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            **overrides,
        }
        command = [INSTALLATION.find(), "serve", "--hostname", "127.0.0.1", "--port", str(_free_port())]
        command += ["--print-logs", "--log-level", "ERROR"]
        self._log = scratch.path / f"server-{secrets.token_hex(4)}.log"
        try:
            with self._log.open("wb") as output:
                self._process = scratch.start(command, directory, environment, output)
        except OSError as error:
            raise CannotStartError(f"Cannot run {command[0]}: {error.strerror}.", "Install OpenCode again.") from error
        self.url = self._await_url(context.stop)

    def stop(self) -> None:
        """Kill the server, and wait until it has gone."""
        kill(self._process)

    def logged_error(self) -> str | None:
        """Return the latest error in its log."""
        found = _LOGGED_ERROR.findall(self._log.read_text(errors="replace"))
        return found[-1].replace('\\"', '"').replace("\\n", "\n") if found else None

    def _await_url(self, stop: Stop) -> str:
        deadline = time.monotonic() + START_SECONDS
        while True:
            status = self._process.poll()
            output = self._log.read_text(errors="replace")
            if listening := _LISTENING.search(output):
                return listening[1]
            if status is not None or time.monotonic() > deadline:
                how = f"did not listen within {START_SECONDS} s" if status is None else f"exited with status {status}"
                cause = f"`opencode serve` {how}.\n{last_words(self._log)}".strip()
                raise CannotStartError(cause, "Check that it starts in your project.")
            stop.sleep(0.05)


def _free_port() -> int:
    """Return a port that is free now. OpenCode takes `--port 0` to mean 4096."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _variant_config(job: Job, scratch: Path) -> list[Json]:
    """Return the prompt variant as configuration, so that no file of the project changes, even under `--in-place`."""
    if not job.variant:
        return []
    file = scratch / "variant.md"
    file.write_text(job.variant.prompt, encoding="utf-8")
    return [{"agent": {job.agent: job.variant.settings | {"prompt": f"{{file:{file}}}"}}}]


def _shell_with_one_output(scratch: Path) -> dict[str, str]:
    """Return the variable that gives OpenCode the user's shell with its errors sent to its output.

    From two pipes, OpenCode joins the lines in another order each time, which a replay could not tell from drift.
    """
    if not (shell := shutil.which(os.environ.get("SHELL") or "bash")):
        return {}
    stand_in = scratch / "shell" / Path(shell).name  # OpenCode tells the model this name
    stand_in.parent.mkdir()
    stand_in.write_text(f'#!/bin/sh\nSHELL={shlex.quote(shell)}\nexport SHELL\nexec "$SHELL" "$@" 2>&1\n')
    stand_in.chmod(0o700)
    return {"SHELL": str(stand_in)} if os.access(stand_in, os.X_OK) else {}


def _inline_config() -> Json:
    try:
        return as_object(json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"))
    except ValueError as error:
        raise InputError(f"OPENCODE_CONFIG_CONTENT is not JSON: {error}.", "Correct or unset it.") from error


def _merged(base: Json, overrides: Json) -> Json:
    return base | {k: _merged(as_object(base.get(k)), v) if isinstance(v, dict) else v for k, v in overrides.items()}
