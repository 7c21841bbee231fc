"""Any program as an agent: the variables that point it at the proxy, its process, and what its status means."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from recorder.process.signals import handling_signals
from recorder.proxy.addresses import ANTHROPIC, DUMMY_KEY, OPENAI, bypassing_proxies, dummy_keys
from tracestore.config.project import Project
from tracestore.errors import AgentError, InputError
from tracestore.model.events import Outcome


class _Provider(NamedTuple):
    """A model provider. `variables` hold its base URL: the SDK's own first, then LiteLLM's and LangChain's."""

    default: str
    variables: tuple[str, ...]
    keys: tuple[str, ...]


PROVIDERS = {
    "openai": _Provider(OPENAI, ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)),
    "anthropic": _Provider(
        ANTHROPIC,
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
}
_SIGNALLED = 128  # what a shell adds to the signal's number


def run_program(command: Sequence[str], variables: Mapping[str, str], stack: ExitStack) -> int:
    """Run the program with these added variables, and return its exit status as a shell would give it.

    A signal is the program's to answer. It does not stop us until `stack` closes, when the trace is stored.
    """
    processes: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, _: FrameType | None) -> None:
        if processes and not (number == signal.SIGINT and _is_in_the_foreground()):  # Ctrl-C reaches both
            processes[0].send_signal(number)

    stack.enter_context(handling_signals(pass_on))
    try:
        processes.append(subprocess.Popen(command, env=os.environ | variables))
    except OSError as error:
        cause = f"Cannot run {command[0]}: {error.strerror}."
        raise AgentError(cause, "Give the program and its arguments after --, as a shell would take them.") from error
    status = processes[0].wait()
    return status if status >= 0 else _SIGNALLED - status


def find_upstreams(project: Project) -> dict[str, str]:
    """Return the base URL that the program would use for each provider."""
    return {name: _upstream(provider, project) for name, provider in PROVIDERS.items()}


def pointing_at(urls: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that give the program these base URLs, by provider."""
    variables = {variable: urls[name] for name, provider in PROVIDERS.items() for variable in provider.variables}
    return variables | bypassing_proxies(os.environ)


def placeholder_keys() -> dict[str, str]:
    """Return dummies in place of the user's keys, and for each provider that has none: no SDK starts without."""
    missing = (each.keys[0] for each in PROVIDERS.values() if not any(map(os.environ.get, each.keys)))
    return dummy_keys(os.environ) | dict.fromkeys(missing, DUMMY_KEY)


def ending_of(status: int) -> tuple[Outcome, str | None]:
    """Return the outcome that an exit status means, and its reason."""
    if status - _SIGNALLED in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
        return "interrupted", "stopped by a signal"
    return ("error", f"the program exited with status {status}") if status else ("completed", None)


def _upstream(provider: _Provider, project: Project) -> str:
    if url := next(filter(None, map(os.environ.get, provider.variables)), None):
        return url
    # A program's `.env` cannot override the variables that point at the proxy, but its key would still be loaded.
    assignment = re.compile(rf"(?m)^[ \t]*(?:export +)?({'|'.join(provider.variables)}) *= *['\"]?\w")
    for file in (folder / name for folder in (Path.cwd(), project.root) for name in (".env", ".env.local")):
        if file.is_file() and (found := assignment.search(file.read_text("utf-8-sig", errors="replace"))):
            cause = f"{file} sets {found[1]}, and this shell does not, so its key could be sent to {provider.default}."
            raise InputError(cause, f"Export {found[1]} first.")
    return provider.default


def _is_in_the_foreground() -> bool:
    for stream in (sys.stdin, sys.stderr, sys.stdout):
        with suppress(OSError, ValueError):
            return os.tcgetpgrp(stream.fileno()) == os.getpgrp()
    return False
