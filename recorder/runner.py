"""`trace record`: runs cases on a live OpenCode, and stores their traces."""

import os
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from recorder.ingest import ingest
from recorder.journal import Journal
from recorder.opencode import launch
from recorder.opencode.agents import Agent, resolve_agent
from recorder.opencode.client import Client, ServerLostError
from recorder.opencode.driver import Driver, Ending
from recorder.opencode.recording import Recording
from recorder.opencode.server import find_program
from recorder.recovery import recover
from recorder.redaction import Redactor
from recorder.scratch import Scratch
from recorder.script import Script
from recorder.scripted_model import PROVIDER, ScriptedModel
from recorder.signals import uninterrupted
from recorder.workspace import Workspace
from tracestore.cases import Case
from tracestore.errors import AgentError, InputError, TraceError
from tracestore.events import Json, Trace
from tracestore.folder import Folder
from tracestore.git import git
from tracestore.project import Project
from tracestore.snapshot import open_snapshot

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Job:
    name: str
    case: Case
    script: Script | None = None

    @property
    def model(self) -> str | None:
        return f"{PROVIDER}/{self.script.model}" if self.script else self.case.model


class Run:
    """Each case gets its own copy of the project and its own server, so that none inherits from another."""

    def __init__(self, project: Project, folder: Folder, url: str | None) -> None:
        self.id = f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"
        self.trace_ids: list[str] = []
        self.redactions = 0
        self._project = project
        self._folder = folder
        self._url = url
        # The agent's shell inherits the server's password, and may print it.
        self._redactor = Redactor(project.settings.redact, {**os.environ, "OWN_PASSWORD": launch.SERVER_PASSWORD})

    def record(self, jobs: Sequence[Job], progress: Progress) -> None:
        """Whatever this raises, the traces in `trace_ids` are in the store."""
        if not self._url:
            find_program()
        self._folder.create()
        with open_snapshot(self._folder):  # a damaged store must show before any money is spent
            pass
        recover(self._folder, self._redactor)
        for number, job in enumerate(jobs, 1):
            self._record(job, _under(f"[{number}/{len(jobs)}] {job.name}: ", progress))

    def _record(self, job: Job, progress: Progress) -> None:
        project = self._project
        progress("starting OpenCode")
        with ExitStack() as stack:
            scratch = stack.enter_context(Scratch())
            stores = [self._folder.path, project.store.resolve()]
            workspace = Workspace(project.workdir, scratch.path / "project", project.settings.exclude, stores)
            workspace.create()
            scripted = stack.enter_context(ScriptedModel(job.script)) if job.script else None
            client = stack.enter_context(launch.connect(scratch, workspace.path, self._url, scripted))
            agent = self._prepare(job, client)
            workspace.mark()

            session = client.create_session(job.case.name or job.case.id or job.name, agent.session_permissions)
            journal = stack.enter_context(closing(Journal(self._folder, self._redactor)))
            recording = Recording(journal.append)
            recording.begin(session["id"], self._facts(job, agent))
            recording.add({"type": "session.created", "properties": {"info": session}})
            driver = stack.enter_context(Driver(client, recording, session["id"], job.case.approval_strategy))

            ending, stop = _play(driver, job, agent, scripted, progress)
            with uninterrupted():
                with suppress(AgentError):
                    driver.finish_turn()
                changes = [change for change in workspace.changes() if change.path not in launch.OWN_FILES]
                recording.end(ending.outcome, ending.reason, changes)
                # A model that refuses outright leaves nothing to judge, only a failure in every later report.
                if (trace := recording.trace()) and not (launch.refusal(ending.error, None) and _is_blank(trace)):
                    self.redactions += ingest(self._folder, [trace], self._redactor).redactions
                    self.trace_ids.append(trace.trace_id)
                journal.remove()
            if stop:
                raise stop

    def _prepare(self, job: Job, client: Client) -> Agent:
        agent = resolve_agent(job.case.agent, client.agents(), self._project.workdir)
        offered = client.models()
        if model := job.model or agent.model:
            launch.check_model(model, offered)
        client.load_tools()
        return agent

    def _facts(self, job: Job, agent: Agent) -> Json:
        agent_file = self._project.relative(agent.file) if agent.file else None
        return {
            "case_path": job.name,
            "prompts_hash": job.case.prompts_hash,
            "run_id": self.id,
            "git_commit": git(self._project.workdir, "rev-parse", "--verify", "HEAD"),
            "agent_file": agent_file,
            "agent_hash": self._project.file_hash(agent_file) if agent_file else None,
        }


def _play(
    driver: Driver, job: Job, agent: Agent, scripted: ScriptedModel | None, progress: Progress
) -> tuple[Ending, TraceError | KeyboardInterrupt | None]:
    """How the case ended, and what must stop the whole run once its trace is stored."""
    turns = job.case.turns
    try:
        for number, turn in enumerate(turns, 1):
            progress(heading := f"turn {number}/{len(turns)}")
            if number > 1:
                time.sleep(turn.delay_ms / 1000)
            if scripted:
                scripted.begin_turn(number)
            on_tool = _under(f"{heading}, ", progress)
            ending = driver.play(turn.text, agent.name, job.model, job.case.timeout / 1000, on_tool)
            if scripted and scripted.ran_out:
                remedy = "A turn, or a subagent's `child`, ends with a reply that calls no tool."
                return Ending("error", scripted.ran_out), InputError(f"{job.name}: {scripted.ran_out}", remedy)
            if ending.outcome != "completed":
                refusal = launch.refusal(ending.error, job.model or agent.model)
                return ending._replace(reason=f"turn {number}: {ending.reason}"), refusal
    except KeyboardInterrupt as interrupt:
        return Ending("interrupted", "stopped by a signal"), interrupt
    except ServerLostError as error:
        return Ending("error", "the OpenCode server died"), error
    except AgentError as error:
        return Ending("error", error.cause), error
    return Ending(), None


def _under(heading: str, progress: Progress) -> Progress:
    return lambda activity: progress(heading + activity)


def _is_blank(trace: Trace) -> bool:
    return not any(event.kind == "tool_call" or event.author == "agent" for event in trace.events)
