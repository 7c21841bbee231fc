"""Starts `opencode serve` for one case."""

import os
import re
import secrets
import shutil
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

from recorder.process.scratch import Scratch
from recorder.process.signals import Stop
from tracestore.errors import AgentError
from tracestore.git.repository import detached_environment

START_SECONDS = 300  # installing plugins can take minutes
_LISTENING = re.compile(r"listening on (http://[\w.:]+)\s")


def find_program() -> str:
    if program := shutil.which("opencode"):
        return os.path.abspath(program)
    remedy = "Install it (npm install -g opencode-ai), or name a running server with --url."
    raise AgentError("OpenCode was not found: there is no `opencode` on PATH.", remedy)


class OpenCodeServer:
    """Runs with the user's own configuration and logins. The scratch that it is started in ends it."""

    def __init__(self, scratch: Scratch, directory: Path, password: str, overrides: dict[str, str], stop: Stop) -> None:
        environment = detached_environment() | {
            "PWD": str(directory),
            "OPENCODE_SERVER_USERNAME": "opencode",
            "OPENCODE_SERVER_PASSWORD": password,
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            **overrides,
        }
        command = [find_program(), "serve", "--hostname", "127.0.0.1", "--port", str(_free_port())]
        self._log = scratch.path / f"server-{secrets.token_hex(4)}.log"
        try:
            with self._log.open("wb") as output:
                self._process = scratch.start(command, directory, environment, output)
        except OSError as error:
            raise AgentError(f"Cannot run {command[0]}: {error.strerror}.", "Install OpenCode again.") from error
        self.url = self._await_url(stop)

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _await_url(self, stop: Stop) -> str:
        deadline = time.monotonic() + START_SECONDS
        while True:
            status = self._process.poll()
            output = self._log.read_text(errors="replace")
            if listening := _LISTENING.search(output):
                return listening[1]
            if status is not None or time.monotonic() > deadline:
                how = f"did not listen within {START_SECONDS} s" if status is None else f"exited with status {status}"
                said = re.sub(r"\x1b\[[0-9;]*m", "", output).strip()[-1000:]
                raise AgentError(f"`opencode serve` {how}.\n{said}".strip(), "Check that it starts in your project.")
            stop.sleep(0.05)


def _free_port() -> int:
    """OpenCode takes `--port 0` to mean 4096."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
