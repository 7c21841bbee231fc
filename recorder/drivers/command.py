"""`trace proxy`: runs any program behind the proxy, and makes a trace of its model traffic."""

import os
import re
import secrets
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from recorder.cassette.codec import Packer
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.normalize.secret_patterns import is_secret_literal, mark
from recorder.process.signals import handling_signals
from recorder.proxy.addresses import ANTHROPIC, OPENAI, bypassing_proxies
from recorder.proxy.matcher import Findings, Miss
from recorder.proxy.player import Playback, Player
from recorder.proxy.recording import TrafficRecording
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from recorder.run.recovery import prepare_to_record
from tracestore.backends.base import Backend
from tracestore.cases.loader import CaseEntry
from tracestore.config.project import Project
from tracestore.errors import AgentError, InputError
from tracestore.git.repository import git
from tracestore.model.events import Json, Outcome, Trace


class _Provider(NamedTuple):
    """`variables` hold its base URL: the SDK's own first, then LiteLLM's and LangChain's."""

    default: str
    variables: tuple[str, ...]
    keys: tuple[str, ...]


_PROVIDERS = {
    "openai": _Provider(OPENAI, ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)),
    "anthropic": _Provider(
        ANTHROPIC,
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
}
_SIGNALLED = 128  # what a shell adds to the signal's number


class Wrapped(NamedTuple):
    """`trace` is None if none was stored. `findings` are a replay's."""

    status: int
    requests: int
    trace: Trace | None
    redactions: int
    findings: Findings | None = None


class Wrapper:
    def __init__(self, command: Sequence[str], backend: Backend, project: Project) -> None:
        self._command, self._backend, self._project = command, backend, project
        self._redactor = Redactor(project.settings.redact, os.environ)
        self._places = {"cwd": str(Path.cwd()), "project": str(project.root), "home": os.path.expanduser("~")}

    def record(self, agent: str | None, case: CaseEntry | None) -> Wrapped:
        facts: Json = {"trace_agent": agent or Path(self._command[0]).name}
        facts |= {"case_path": case.name, "prompts_hash": case.case.prompts_hash} if case else {}
        upstreams = {name: _upstream(provider, self._project) for name, provider in _PROVIDERS.items()}
        prepare_to_record(self._backend, self._redactor, self._project.settings.tools)
        with ExitStack() as stack:
            journal = stack.enter_context(closing(Journal(self._backend, self._redactor)))
            recording = self._begin(facts, journal.append)
            tap = stack.enter_context(Tap(lambda exchange: recording.add_exchange(exchange, {"places": self._places})))
            try:
                urls = {name: tap.route(name, upstream) for name, upstream in upstreams.items()}
                status = self._run(_pointing_at(urls), stack)
            except BaseException:
                journal.remove()
                raise
            tap.finish()
            recording.end(*_ending(status))
            trace = recording.trace()
            redactions = self._store(trace)
            journal.remove()
        return Wrapped(status, len(recording.exchanges), trace, redactions)

    def replay(self, playback: Playback, on_miss: Callable[[Miss], None], *, save: bool) -> Wrapped:
        original, packer = playback.original, Packer()
        recording = self._begin(
            {name: getattr(original, name) for name in ("trace_agent", "case_path", "prompts_hash")}
            | {"replay_of": original.trace_id}
        )
        player = Player(playback, self._places, self._redactor, halts=False)
        player.on_miss = on_miss
        if save:
            player.on_played = lambda call, answer: recording.add_exchange(packer.pack(call, "", answer), None)
        with ExitStack() as stack:
            proxy = stack.enter_context(Proxy(player))
            # The SDKs do not start without a key.
            keys = {p.keys[0]: "replay" for p in _PROVIDERS.values() if not any(map(os.environ.get, p.keys))}
            status = self._run(_pointing_at({name: proxy.url(name) for name in _PROVIDERS}) | keys, stack)
            proxy.stop()
            findings = player.finish(_ending(status)[0])
            recording.end(*(("error", failure) if (failure := findings.failure(strict=False)) else _ending(status)))
            trace = recording.trace()
            return Wrapped(status, findings.requests, trace, self._store(trace), findings)

    def _begin(self, facts: Json, journal: Callable[[Json], None] | None = None) -> TrafficRecording:
        recording = TrafficRecording(journal)
        shared = {
            "trace_id": f"proxy_{secrets.token_hex(10)}",
            "title": _title(self._command),
            "root": self._places["project"],
            "cwd": self._places["cwd"],
            "run_id": f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}",
            "git_commit": git(self._project.root, "rev-parse", "--verify", "HEAD"),
        }
        recording.begin(shared | facts)
        return recording

    def _store(self, trace: Trace | None) -> int:
        """Returns the number of redactions."""
        return ingest(self._backend, [trace], self._redactor, self._project.settings.tools).redactions if trace else 0

    def _run(self, variables: dict[str, str], stack: ExitStack) -> int:
        """A signal is the program's to answer. It does not stop us until `stack` closes, when the trace is stored."""
        processes: list[subprocess.Popen[bytes]] = []

        def pass_on(number: int, _: FrameType | None) -> None:
            if processes and not (number == signal.SIGINT and _is_in_the_foreground()):  # Ctrl-C reaches both
                processes[0].send_signal(number)

        stack.enter_context(handling_signals(pass_on))
        try:
            processes.append(subprocess.Popen(self._command, env=os.environ | variables))
        except OSError as error:
            cause = f"Cannot run {self._command[0]}: {error.strerror}."
            raise AgentError(
                cause, "Give the program and its arguments after --, as a shell would take them."
            ) from error
        status = processes[0].wait()
        return status if status >= 0 else _SIGNALLED - status


def _upstream(provider: _Provider, project: Project) -> str:
    """A program's `.env` cannot override the variables that point at the proxy, but its key would still be loaded."""
    if url := next(filter(None, map(os.environ.get, provider.variables)), None):
        return url
    assignment = re.compile(rf"(?m)^[ \t]*(?:export +)?({'|'.join(provider.variables)}) *= *['\"]?\w")
    for file in (folder / name for folder in (Path.cwd(), project.root) for name in (".env", ".env.local")):
        if file.is_file() and (found := assignment.search(file.read_text("utf-8-sig", errors="replace"))):
            cause = f"{file} sets {found[1]}, and this shell does not, so its key could be sent to {provider.default}."
            raise InputError(cause, f"Export {found[1]} first.")
    return provider.default


def _title(command: Sequence[str]) -> str:
    """Redaction knows `--password=VALUE`, and not `--password VALUE`."""
    words = (
        mark("secret") if flag[:1] == "-" and is_secret_literal(flag, word) else word
        for flag, word in pairwise(["", *command])
    )
    return " ".join(words).encode(errors="replace").decode()


def _pointing_at(urls: dict[str, str]) -> dict[str, str]:
    variables = {variable: urls[name] for name, provider in _PROVIDERS.items() for variable in provider.variables}
    return variables | bypassing_proxies(os.environ)


def _ending(status: int) -> tuple[Outcome, str | None]:
    if status - _SIGNALLED in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
        return "interrupted", "stopped by a signal"
    return ("error", f"the program exited with status {status}") if status else ("completed", None)


def _is_in_the_foreground() -> bool:
    for stream in (sys.stdin, sys.stderr, sys.stdout):
        with suppress(OSError, ValueError):
            return os.tcgetpgrp(stream.fileno()) == os.getpgrp()
    return False
