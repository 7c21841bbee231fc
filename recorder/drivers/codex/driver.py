"""Codex as a `Driver`."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recorder.drivers.base import AgentInfo, Driver, StartContext
from recorder.drivers.codex.config import read_toml, usual_home
from recorder.drivers.codex.dialect import OWN_SUBAGENTS, CodexDialect
from recorder.drivers.codex.home import CodexHome
from recorder.drivers.codex.session import CodexSession
from recorder.drivers.ending import ModelRefusedError, UnknownAgentError
from recorder.drivers.installation import Installation
from recorder.drivers.job import Job
from recorder.drivers.log_files import CopiedLogs, LogTail
from recorder.drivers.stdio import StdioProgram
from recorder.formats.codex.reader import FORMAT
from recorder.normalize.jsontext import without
from tracestore.config.agents import AgentFiles
from tracestore.errors import suggest

INSTALLATION = Installation("Codex", "codex", "@openai/codex", "0.177.3", "CODEX_HOME")
_NOT_LAYERED = ("name", "description", "nickname_candidates", "model_provider", "model_providers", "openai_base_url")
_ANOTHERS_MODEL = re.compile(r"(?!openai/).*/|claude|opus|sonnet|haiku|fable")


class CodexDriver(Driver):
    """The driver that gives each attempt a new `codex app-server`, and builds the trace from its rollouts."""

    name = FORMAT.name
    title = INSTALLATION.title
    supports = frozenset({"permissions", "attachments", "subagents"})
    model_names = "Write it as `codex --model` takes it, or as openai/NAME."

    def check_installed(self) -> None:
        INSTALLATION.check()

    def own_model(self, model: str) -> str | None:
        return None if _ANOTHERS_MODEL.match(model) else model.removeprefix("openai/")

    def new_log(self) -> CopiedLogs:
        return CopiedLogs(FORMAT)

    @contextmanager
    def start(self, job: Job, context: StartContext) -> Iterator[CodexSession]:
        agents = context.project.agents_of(self.name)
        agent, subagent = (name and agents.name(name) for name in (job.agent, job.subagent))
        file = _file_of(agent, agents, context) if agent else None
        subagents_file = _file_of(subagent, agents, context) if subagent and subagent not in OWN_SUBAGENTS else None
        # An agent's file is a layer of configuration, which Codex itself applies only to a subagent.
        layer = without(read_toml(file), *_NOT_LAYERED) if file else {}
        model, command = job.given_model, [INSTALLATION.find(), "app-server"]
        home = CodexHome(context, model, job.recorded_setup)
        if scripted := context.endpoints.scripted:
            scripted.dialect = CodexDialect(context.directory, context.project)
        with closing(StdioProgram(self.title, command, home.environment, context)) as program:
            session = CodexSession(program, self.new_log(), LogTail(home.path / "sessions"), context)
            session.initialize()
            _log_in(session)
            chosen = session.open_thread(model, layer)["model"]
            session.info = AgentInfo(agent or self.name, subagent, subagents_file if subagent else file, chosen)
            session.setup = {"model": model, "choices": home.choices}
            yield session


def _file_of(agent: str, agents: AgentFiles, context: StartContext) -> Path:
    if agent not in agents.files:
        remedy = suggest(agent, agents.files) if agents.files else "An agent is a file in .codex/agents."
        raise UnknownAgentError(f"Codex has no agent '{agent}' in {context.project.workdir}.", remedy)
    return agents.files[agent][0]


def _log_in(session: CodexSession) -> None:
    """Raise unless Codex has a login, needs none, or can be given the environment's key."""
    state = session.ask("account/read")
    if state.get("account") or not state.get("requiresOpenaiAuth"):
        return
    if key := os.environ.get("CODEX_API_KEY") or os.environ.get("OPENAI_API_KEY"):  # `app-server` reads neither
        session.ask("account/login/start", type="apiKey", apiKey=key)
        return
    if read_toml(usual_home() / "config.toml").get("cli_auth_credentials_store") in ("keyring", "auto"):
        remedy = 'Set CODEX_API_KEY, or set cli_auth_credentials_store = "file" and run `codex login` again.'
        raise ModelRefusedError("Codex keeps its login in the keyring, for its usual folder alone.", remedy)
    raise ModelRefusedError("Codex is not logged in.", session.log_in)
