"""A run of `trace proxy`: any program behind the proxy, and the trace of its model traffic."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from recorder.cassette.codec import Packer
from recorder.drivers.command import PROVIDERS, ending_of, find_upstreams, placeholder_keys, pointing_at, run_program
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.proxy.guard import Refusal
from recorder.proxy.matcher import Findings, Miss
from recorder.proxy.player import Playback, Player, Surroundings
from recorder.proxy.recording import TrafficRecording
from recorder.proxy.server import Proxy
from recorder.proxy.tap import Tap
from recorder.run.recovery import prepare_to_record
from tracestore.backends.base import Backend
from tracestore.cases.loader import CaseEntry
from tracestore.config.project import Project
from tracestore.git.repository import git
from tracestore.model.events import Json, Trace


class ProxyResult(NamedTuple):
    """What came of running a program. `trace` is None if none was stored, and `findings` are a replay's."""

    status: int
    requests: int
    trace: Trace | None
    redactions: int
    findings: Findings | None = None


class ProxyRun:
    """A program that is run behind the proxy, once."""

    def __init__(self, command: Sequence[str], backend: Backend, project: Project) -> None:
        self._command, self._backend, self._project = command, backend, project
        self._redactor = Redactor(project.settings.redact, os.environ)
        places = {"cwd": str(Path.cwd()), "project": str(project.root), "home": os.path.expanduser("~")}
        self._here = Surroundings(places, project.settings.tools)

    def record(self, agent: str | None, case: CaseEntry | None) -> ProxyResult:
        """Run the program on its own providers, and store its traffic as a trace."""
        facts: Json = {"trace_agent": agent or Path(self._command[0]).name}
        facts |= {"case_path": case.name, "prompts_hash": case.case.prompts_hash} if case else {}
        upstreams = find_upstreams(self._project)
        prepare_to_record(self._backend, self._redactor, self._project.settings.tools)
        with ExitStack() as stack:
            journal = stack.enter_context(closing(Journal(self._backend, self._redactor)))
            recording = self._begin(facts, journal.append)
            tap = stack.enter_context(Tap(lambda exchange: recording.add_exchange(exchange, self._here.stored)))
            try:
                urls = {name: tap.route(name, upstream) for name, upstream in upstreams.items()}
                status = run_program(self._command, pointing_at(urls), stack)
            except BaseException:
                journal.remove()
                raise
            tap.finish()
            recording.end(*ending_of(status))
            trace = recording.trace()
            redactions = self._store(trace)
            journal.remove()
        return ProxyResult(status, len(recording.exchanges), trace, redactions)

    def replay(self, playback: Playback, on_stop: Callable[[Miss | Refusal], None], *, save: bool) -> ProxyResult:
        """Run the program on a cassette, and with `save` store the new trace."""
        original, packer = playback.original, Packer()
        recording = self._begin(
            {name: getattr(original, name) for name in ("trace_agent", "case_path", "prompts_hash")}
            | {"replay_of": original.trace_id}
        )
        player = Player(playback, self._here, self._redactor, halts=False)
        player.on_stop = on_stop
        if save:
            player.on_played = lambda call, answer: recording.add_exchange(packer.pack(call, "", answer), None)
        with ExitStack() as stack:
            proxy = stack.enter_context(Proxy(player))
            variables = pointing_at({name: proxy.url(name) for name in PROVIDERS}) | placeholder_keys()
            status = run_program(self._command, variables, stack)
            proxy.stop()
            findings = player.finish(ending_of(status)[0])
            recording.end(*(("error", failure) if (failure := findings.failure(strict=False)) else ending_of(status)))
            trace = recording.trace()
            return ProxyResult(status, findings.requests, trace, self._store(trace), findings)

    def _begin(self, facts: Json, journal: Callable[[Json], None] | None = None) -> TrafficRecording:
        recording = TrafficRecording(journal)
        words = [word.encode(errors="replace").decode() for word in self._command]
        shared = {
            "trace_id": f"proxy_{secrets.token_hex(10)}",
            "title": " ".join(self._redactor.redact(words)),
            "root": self._here.places["project"],
            "cwd": self._here.places["cwd"],
            "run_id": f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}",
            "git_commit": git(self._project.root, "rev-parse", "--verify", "HEAD"),
        }
        recording.begin(shared | facts)
        return recording

    def _store(self, trace: Trace | None) -> int:
        """Store the trace, and return the number of redactions."""
        return ingest(self._backend, [trace], self._redactor, self._project.settings.tools).redactions if trace else 0
