"""Runs one job once on a live OpenCode, and stores its trace."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from recorder.drivers.approval import Approver
from recorder.drivers.job import Job
from recorder.drivers.opencode import cassettes, faults, launch
from recorder.drivers.opencode.agents import Agent, resolve_agent
from recorder.drivers.opencode.client import Client, PromptRequest, ServerLostError
from recorder.drivers.opencode.driver import Driver, Ending
from recorder.drivers.opencode.model_routing import Fault, Scripted, Wiring
from recorder.drivers.opencode.recording import Recording, summary
from recorder.drivers.workspace import Workspace
from recorder.ingest.journal import Journal
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import as_object
from recorder.process.scratch import Scratch
from recorder.process.signals import Stop, StoppedError
from recorder.proxy.matcher import Findings
from recorder.proxy.scripted_model import ScriptedModel
from tracestore.backends.base import Backend
from tracestore.config.project import Project
from tracestore.errors import AgentError, TraceError
from tracestore.git.repository import git
from tracestore.model.events import Json, Trace

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Setting:
    """Where a run's jobs take place. `debug` is told of each event. `left_out` is kept from the project's copy."""

    project: Project
    backend: Backend
    url: str | None = None
    in_place: bool = False
    debug: Progress | None = None
    left_out: Sequence[Path | str] = ()


class Attempt(NamedTuple):
    """`trace` is None if none was stored. `problem` matters beyond this trace's verdict. A replay has `findings`."""

    trace: Trace | None
    ending: Ending
    retry: bool
    cost: float
    redactions: int
    problem: TraceError | None
    findings: Findings | None


class _Cast(NamedTuple):
    agent: Agent
    subagent: Agent | None
    model: str | None


class Recorder:
    """Each attempt gets its own copy of the project and its own server, so that none inherits from another.

    Several threads may use it at once.
    """

    def __init__(self, setting: Setting, run_id: str, stop: Stop, note: Progress) -> None:
        self._setting, self._project = setting, setting.project
        self._run_id, self._stop, self._note = run_id, stop, note
        self._lock = threading.Lock()
        self._first_start = threading.Lock()
        self._has_started = False
        self._announced: set[str] = set()
        # The agent's shell inherits the server's password, and may print it.
        secrets = {**os.environ, "OWN_PASSWORD": launch.SERVER_PASSWORD}
        self.redactor = Redactor(setting.project.settings.redact, secrets)

    def attempt(self, job: Job, progress: Progress, *, may_retry: bool) -> Attempt:
        """Raises only before the first prompt, or if the trace cannot be stored."""
        project, setting = self._project, self._setting
        progress("starting OpenCode")
        with ExitStack() as stack:
            clearing = stack.enter_context(ExitStack())  # after the agent's processes have gone
            scratch = stack.enter_context(Scratch())
            place = project.workdir if setting.in_place else scratch.path / "project"
            private = [setting.backend.home.path, project.store, scratch.path, *setting.left_out]
            left_out = [path for path in private if isinstance(path, Path)]
            workspace = clearing.enter_context(Workspace(project.workdir, place, project.settings.exclude, left_out))
            wirings = self._wire(job, place, scratch.path, stack)
            with self._starting():
                client = stack.enter_context(
                    closing(launch.connect(setting.url, place))
                    if setting.url
                    else launch.start(job, scratch, place, wirings, self._stop)
                )
                cast = self._stop.wait_for(lambda: self._prepare(job, client, wirings))
            workspace.mark()

            session = client.create_session(job.case.name or job.case.id or job.name, cast.agent.session_permissions)
            journal = stack.enter_context(closing(Journal(setting.backend, self.redactor)))
            recording = Recording(lambda record: self._keep(record, journal, job))
            recording.begin(session["id"], self._facts(job, cast))
            recording.add({"type": "session.created", "properties": {"info": session}})
            for wiring in wirings:
                wiring.begin(recording)
            approver = Approver(job.case.approval_strategy, job.case.absolute_paths if setting.in_place else ())
            driver = stack.enter_context(Driver(client, recording, session["id"], approver, self._stop))

            attached = [workspace.counterpart(file) for file in job.attachments]
            ending, problem = self._play(driver, job, cast, attached, wirings, progress)
            with suppress(AgentError):
                driver.finish_turn()
            findings = next(filter(None, [wiring.finish(ending.outcome) for wiring in wirings]), None)
            changes, listing = workspace.survey(job.checked_files)
            changes = [change for change in changes if change.path not in launch.OWN_FILES]
            recording.end(ending.outcome, ending.reason, changes, listing)
            trace, redactions = recording.trace(), 0
            events = trace.events if trace else []
            acted = any(event.kind == "tool_call" for event in events)
            # In the real folder, a second attempt would start from what the first one did.
            retry = may_retry and ending.provider_fault and not (acted and setting.in_place)
            # A model that fails outright leaves nothing to judge, only a failure in every later report.
            if retry or isinstance(problem, faults.ModelRefusedError):
                trace = trace if acted or any(event.author == "agent" for event in events) else None
            if trace:
                trace.retried = retry
                if job.cassette:
                    cassettes.warn_of_gaps(trace)
                with self._lock:
                    redactions = ingest(
                        setting.backend, [trace], self.redactor, setting.project.settings.tools
                    ).redactions
            journal.remove()
        return Attempt(trace, ending, retry, sum(event.cost or 0 for event in events), redactions, problem, findings)

    def _wire(self, job: Job, place: Path, scratch: Path, stack: ExitStack) -> list[Wiring]:
        wirings: list[Wiring] = []
        places = cassettes.places(place, self._project, scratch)
        if job.script:
            wirings.append(Scripted(stack.enter_context(ScriptedModel(job.script)), scratch))
        if job.cassette:
            wirings.append(tapped := cassettes.Tapped(places))
            stack.enter_context(tapped.tap)
        if job.playback:
            wirings.append(replayed := cassettes.Replayed(job.playback, places, self.redactor, scratch))
            stack.enter_context(replayed.proxy)
        return wirings

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """The first server starts alone: it may create or migrate OpenCode's database, which two cannot do at once."""
        with self._first_start:
            self._stop.check()
            if not self._has_started:
                yield
                self._has_started = True
                return
        yield

    def _prepare(self, job: Job, client: Client, wirings: list[Wiring]) -> _Cast:
        agents = client.agents()
        agent = resolve_agent(job.agent, agents, self._project)
        subagent = resolve_agent(job.subagent, agents, self._project) if job.subagent else None
        served = client.providers()
        with self._lock:
            self.redactor.learn(
                key for each in served for key in (each.get("key"), as_object(each.get("options")).get("apiKey"))
            )
        if model := job.model or agent.model or client.default_model():
            faults.check_model(model, [f"{each['id']}/{name}" for each in served for name in each["models"]])
        for wiring in wirings:
            wiring.check(served, model)
        if not job.model:
            self._announce(f"{agent.name} runs on {model or 'the model that OpenCode picks'}.")
        client.load_tools()
        return _Cast(agent, subagent, model)

    def _announce(self, text: str) -> None:
        with self._lock:
            if text not in self._announced:
                self._announced.add(text)
                self._note(text)

    def _keep(self, record: Json, journal: Journal, job: Job) -> None:
        journal.append(record)
        if self._setting.debug:
            self._setting.debug(f"{job.name}: {summary(self.redactor.redact(record))}")

    def _facts(self, job: Job, cast: _Cast) -> Json:
        file = job.variant.file if job.variant else (cast.subagent or cast.agent).file
        agent_file = self._project.relative(file) if file else None
        return {
            "case_path": job.name,
            "prompts_hash": job.case.prompts_hash,
            "run_id": self._run_id,
            "git_commit": git(self._project.workdir, "rev-parse", "--verify", "HEAD"),
            "agent_file": agent_file,
            "agent_hash": self._project.file_hash(agent_file) if agent_file else None,
            "asked_agent": cast.agent.name,
            "asked_subagent": cast.subagent.name if cast.subagent else None,
            "prompt_variant": job.variant.file.stem if job.variant else None,
            "replay_of": job.playback.original.trace_id if job.playback else None,
        }

    def _play(
        self,
        driver: Driver,
        job: Job,
        cast: _Cast,
        attached: list[Path],
        wirings: list[Wiring],
        progress: Progress,
    ) -> tuple[Ending, TraceError | None]:
        turns = job.case.turns

        def first_fault() -> Fault | None:
            return next(filter(None, (wiring.fault(job.name) for wiring in wirings)), None)

        try:
            for number, turn in enumerate(turns, 1):
                self._stop.check()
                progress(heading := f"turn {number}/{len(turns)}")
                if number > 1:
                    self._stop.sleep(turn.delay_ms / 1000)
                for wiring in wirings:
                    wiring.begin_turn(number)
                prompt = PromptRequest(turn.text, cast.agent.name, job.model)
                if number == 1:
                    prompt = prompt._replace(text=turn.text + job.handover, attachments=attached)
                ending = driver.play(prompt, job.timeout / 1000, under(f"{heading}, ", progress), first_fault)
                if fault := first_fault():
                    return Ending(fault.outcome, fault.reason), fault.problem
                if ending.outcome != "completed":
                    # A refusal that is played back says nothing about the other jobs.
                    refusal = None if job.playback else faults.refusal(ending.error, cast.model)
                    return ending._replace(reason=f"turn {number}: {ending.reason}"), refusal
        except StoppedError:
            return Ending("interrupted", "stopped by a signal"), None
        except ServerLostError as error:
            return Ending("error", "the OpenCode server died"), error
        except AgentError as error:
            return Ending("error", error.cause), error
        return Ending(), None


def under(heading: str, progress: Progress) -> Progress:
    return lambda activity: progress(heading + activity)
