"""One attempt at one job: its workspace, its turns on a live agent, and its trace."""

import os
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from recorder.drivers.approval import Approver
from recorder.drivers.base import AgentInfo, AgentSession, Driver, Progress, StartContext
from recorder.drivers.ending import CannotStartError, Ending, ModelRefusedError
from recorder.drivers.endpoints import Endpoints, ModelSource, cassette_gap
from recorder.drivers.job import Job
from recorder.drivers.recording import Recording, summary
from recorder.drivers.workspace import Workspace
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.process.scratch import Scratch
from recorder.process.signals import Stop
from recorder.proxy.clock import local_now
from recorder.proxy.masks import Places
from recorder.proxy.matcher import Findings
from recorder.proxy.player import Surroundings
from recorder.run.facts import run_facts
from recorder.run.postconditions import run_postconditions
from recorder.run.spending import Spending, spending_of
from recorder.run.turns import play
from tracestore.backends.base import Backend
from tracestore.config.project import Project
from tracestore.errors import AgentError
from tracestore.model.events import Event, Json, Trace


@dataclass(frozen=True)
class RunOptions:
    """What a run's jobs have in common. `debug` is told of each record, and `left_out` is kept from the workspace."""

    project: Project
    backend: Backend
    url: str | None = None
    in_place: bool = False
    debug: Progress | None = None
    left_out: Sequence[Path | str] = ()


class Attempt(NamedTuple):
    """What came of one attempt. `trace` is None if none was stored, and only a replay has `findings`."""

    trace: Trace | None
    ending: Ending
    retry: bool
    spending: Spending
    redactions: int
    findings: Findings | None


class Recorder:
    """The maker of a run's attempts, which several threads may use at once.

    Each attempt gets its own copy of the project and its own start of the agent, so that none inherits from another.
    """

    def __init__(
        self, options: RunOptions, drivers: Mapping[str, Driver], run_id: str, stop: Stop, note: Progress
    ) -> None:
        self._options, self._drivers, self._project = options, drivers, options.project
        self._run_id, self._stop, self._note = run_id, stop, note
        self._lock = threading.Lock()
        self._first_start = threading.Lock()
        self._started: set[str] = set()
        self._announced: set[str] = set()
        own = {name: value for driver in drivers.values() for name, value in driver.secrets.items()}
        self.redactor = Redactor(self._project.settings.redact, {**os.environ, **own})

    def attempt(self, job: Job, progress: Progress, *, may_retry: bool) -> Attempt:
        """Run the job once, and store its trace. Raises only before the first prompt, or if the store fails."""
        if job.unsupported:
            return self._store(job, self._unstarted(job), Ending(), None, may_retry=False)
        options, driver, began = self._options, self._drivers[job.driver], local_now()
        progress(f"starting {driver.title}")
        with ExitStack() as stack:
            clearing = stack.enter_context(ExitStack())  # after the agent's processes have gone
            scratch = stack.enter_context(Scratch())
            workspace = clearing.enter_context(self._workspace(scratch))
            places, tools = self._places(driver, workspace, scratch), self._project.settings.tools
            here = Surroundings(places, tools, not options.in_place, began)
            source = ModelSource(job.name, job.script, job.playback, job.cassette or driver.is_known_by_traffic)
            endpoints = stack.enter_context(Endpoints(source, here, self.redactor))
            context = StartContext(
                self._project, workspace.path, scratch, endpoints, options.url, self._stop, self._learn_keys
            )
            with self._starting(driver):
                session = stack.enter_context(driver.start(job, context))
            if not job.model:
                self._announce_model(session.info, driver)
            workspace.mark()

            session_id = session.create()
            journal = stack.enter_context(closing(Journal(options.backend, self.redactor)))
            recording = self._begin(job, session, session_id, endpoints, journal)
            ending = play(job, session, workspace, context, recording, progress)
            with suppress(AgentError):
                session.finish()
            findings = endpoints.finish(ending.outcome)
            changes, listing = workspace.survey(job.checked_files)
            changes = [change for change in changes if change.path not in driver.own_files]
            ending = run_postconditions(job, ending, context, recording, progress)
            recording.end(ending.outcome, ending.reason, changes, listing)

            attempt = self._store(job, recording.trace(), ending, findings, may_retry=may_retry)
            journal.remove()
        return attempt

    def _unstarted(self, job: Job) -> Trace:
        """Return the trace of a job that its driver cannot run, which says so whenever it is scored."""
        name, now = f"{job.driver}_{secrets.token_hex(10)}", datetime.now(UTC)
        info = AgentInfo(job.agent or job.driver, job.subagent, None, job.model)
        trace = Trace(name, job.driver, recorded=True, **run_facts(job, info, self._project, self._run_id))
        trace.started_at, trace.trace_agent, trace.trace_model = now, info.agent, info.model
        trace.unsupported = job.unsupported
        trace.append(Event("other", name, ts=now, text=f"Not run: {job.unsupported}."))
        return trace

    def _workspace(self, scratch: Scratch) -> Workspace:
        project, options = self._project, self._options
        path = project.workdir if options.in_place else scratch.path / "project"
        private = [options.backend.home.path, project.store, scratch.path, *options.left_out]
        left_out = [each for each in private if isinstance(each, Path)]
        return Workspace(project.workdir, path, project.settings.exclude, left_out)

    def _places(self, driver: Driver, workspace: Workspace, scratch: Scratch) -> Places:
        """Return the folders that the agent tells its model of, once its own one is made."""
        (scratch.path / "agent/tmp").mkdir(parents=True)
        return {
            "project": str(workspace.path),
            "original": str(self._project.workdir),
            "root": str(self._project.root),  # an attachment can lie beside its case, outside the copy
            "scratch": str(scratch.path),
            "own": str(scratch.path / "agent"),
            **driver.folders(),
            "home": os.path.expanduser("~"),
        }

    @contextmanager
    def _starting(self, driver: Driver) -> Iterator[None]:
        """Let each program start alone at first: it may create or migrate its database, which two cannot do at once."""
        with self._first_start:
            self._stop.check()
            if driver.name not in self._started:
                yield
                self._started.add(driver.name)
                return
        yield

    def _learn_keys(self, keys: Iterable[object]) -> None:
        with self._lock:
            self.redactor.learn(keys)

    def _announce_model(self, info: AgentInfo, driver: Driver) -> None:
        text = f"{info.agent} runs on {info.model or f'the model that {driver.title} picks'}."
        with self._lock:
            if text not in self._announced:
                self._announced.add(text)
                self._note(text)

    def _begin(
        self, job: Job, session: AgentSession, session_id: str, endpoints: Endpoints, journal: Journal
    ) -> Recording:
        def keep(record: Json) -> None:
            journal.append(record)
            if self._options.debug:
                self._options.debug(f"{job.name}: {summary(self.redactor.redact(record), session.log)}")

        def keep_exchange(exchange: Json) -> None:
            extra = endpoints.here.stored | session.describe_exchange(exchange)
            recording.add_exchange(exchange, extra if job.cassette else None)

        recording = Recording(session.log, keep)
        recording.begin(job.driver, session_id, run_facts(job, session.info, self._project, self._run_id))
        endpoints.listen(keep_exchange)
        outside_files = job.case.absolute_paths if self._options.in_place else ()
        session.listen(recording, Approver(job.case.approval_strategy, outside_files))
        return recording

    def _store(
        self, job: Job, trace: Trace | None, ending: Ending, findings: Findings | None, *, may_retry: bool
    ) -> Attempt:
        events = trace.events if trace else []
        spending = spending_of(trace, self._project.settings) if trace else Spending()
        acted = any(event.kind == "tool_call" for event in events)
        # In the real folder, a second attempt would start from what the first one did.
        retry = may_retry and ending.provider_fault and not (acted and self._options.in_place)
        # A model or a program that fails outright leaves nothing to judge, only a failure in every later report.
        if retry or isinstance(ending.problem, ModelRefusedError | CannotStartError):
            trace = trace if acted or any(event.author == "agent" for event in events) else None
        redactions = 0
        if trace:
            trace.retried = retry
            if job.cassette and not ending.problem:
                ending = ending._replace(problem=cassette_gap(trace))
            with self._lock:
                counts = ingest(self._options.backend, [trace], self.redactor, self._project.settings.tools)
            redactions = counts.redactions
        return Attempt(trace, ending, retry, spending, redactions, findings)
