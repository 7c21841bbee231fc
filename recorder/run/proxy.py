"""Any program behind the proxy, as under `trace proxy`, and the trace of its model traffic."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from recorder.drivers.command.process import ending_of, run_program
from recorder.drivers.command.traffic_log import TrafficLog, program_record
from recorder.drivers.command.variables import behind_proxy, new_own_folder
from recorder.drivers.endpoints import Endpoints, ModelSource
from recorder.drivers.recording import Recording
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.proxy.guard import Refusal
from recorder.proxy.masks import Places
from recorder.proxy.matcher import Findings, Miss
from recorder.proxy.player import Playback, Surroundings
from recorder.run.recovery import prepare_to_record
from tracestore.backends.base import Backend
from tracestore.cases.loader import CaseEntry
from tracestore.config.project import Project
from tracestore.errors import AgentError
from tracestore.git.repository import git
from tracestore.model.events import Json, Trace


class ProxyResult(NamedTuple):
    """What came of running a program. `trace` is None if none was stored, and `findings` are a replay's."""

    status: int
    requests: int
    trace: Trace | None
    redactions: int
    findings: Findings | None = None


class ProxySession:
    """A proxy that stands until `stack` closes, with the `variables` that lead a program here to it.

    `places` are the run's folders, with at least the `project`. `extra` is stored with each exchange of a cassette.
    """

    def __init__(
        self,
        stack: ExitStack,
        source: ModelSource,
        project: Project,
        redactor: Redactor,
        places: Places,
        *,
        is_sandboxed: bool = False,
    ) -> None:
        self._project, self._cwd = project, places.get("cwd", places["project"])
        own = os.path.realpath(stack.enter_context(new_own_folder(is_replay=bool(source.playback))))
        places = {**places, "own": own, "home": os.path.expanduser("~")}
        here = Surroundings(places, project.settings.tools, is_sandboxed=is_sandboxed)
        self.extra = None if source.playback else here.stored
        self.endpoints = stack.enter_context(Endpoints(source, here, redactor))
        self.variables = behind_proxy(self.endpoints, Path(own), [Path.cwd(), project.root])

    def record(self, trace_id: str, title: str, facts: Json, journal: Journal | None = None) -> Recording:
        """Begin a recording of the traffic. `facts` are further fields of its trace."""
        recording = Recording(TrafficLog(), journal.append) if journal else Recording(TrafficLog())
        run = {
            "title": title,
            "run_id": f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}",
            "git_commit": git(self._project.root, "rev-parse", "--verify", "HEAD"),
        }
        recording.begin("command", trace_id, {})
        recording.add(program_record("proxy", root=str(self._project.root), cwd=self._cwd, **run, **facts))
        self.endpoints.listen(lambda each: recording.add_exchange(each, self.extra))
        return recording


class ProxyRun:
    """A program that is run behind the proxy once, as the driver `command` does, but here and with the terminal."""

    def __init__(self, command: Sequence[str], backend: Backend, project: Project) -> None:
        self._command, self._backend, self._project = command, backend, project
        self._redactor = Redactor(project.settings.redact, os.environ)

    def record(self, agent: str | None, case: CaseEntry | None) -> ProxyResult:
        """Run the program on its own providers, and store its traffic as a trace."""
        facts: Json = {"trace_agent": agent or Path(self._command[0]).name}
        facts |= {"case_path": case.name, "prompts_hash": case.case.prompts_hash} if case else {}
        return self._run(ModelSource(self._command[0], is_tapped=True), facts, lambda _: None)

    def replay(self, playback: Playback, on_stop: Callable[[Miss | Refusal], None], *, save: bool) -> ProxyResult:
        """Run the program on a cassette, and with `save` store the new trace."""
        facts = {name: getattr(playback.original, name) for name in ("trace_agent", "case_path", "prompts_hash")}
        source = ModelSource(self._command[0], playback=playback, is_tapped=save, halts=False)
        return self._run(source, facts | {"replay_of": playback.original.trace_id}, on_stop)

    def _run(self, source: ModelSource, facts: Json, on_stop: Callable[[Miss | Refusal], None]) -> ProxyResult:
        project, tools = self._project, self._project.settings.tools
        with ExitStack() as stack:
            places = {"cwd": str(Path.cwd()), "project": str(project.root)}
            session = ProxySession(stack, source, project, self._redactor, places)
            endpoints = session.endpoints
            journal = None
            if endpoints.player:
                endpoints.player.on_stop = on_stop
            else:
                prepare_to_record(self._backend, self._redactor, tools)
                journal = stack.enter_context(closing(Journal(self._backend, self._redactor)))
            discard = journal.remove if journal else lambda: None
            words = self._redactor.redact([word.encode(errors="replace").decode() for word in self._command])
            recording = session.record(f"proxy_{secrets.token_hex(10)}", " ".join(words), facts, journal)

            try:
                status = run_program(self._command, session.variables, stack)
            except AgentError:
                discard()
                raise
            outcome, reason = ending_of(status)
            findings = endpoints.finish(outcome)
            if failure := findings and findings.failure(strict=False):
                outcome, reason = "error", failure
            recording.note_ending({} if outcome == "completed" else {"outcome": outcome, "outcome_reason": reason})
            trace = recording.trace()
            redactions = ingest(self._backend, [trace], self._redactor, tools).redactions if trace else 0
            discard()
        return ProxyResult(
            status, findings.requests if findings else len(recording.exchanges), trace, redactions, findings
        )
