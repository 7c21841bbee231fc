"""Claude Code as a `Driver`."""

import re
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager

from recorder.drivers.base import AgentInfo, Driver, StartContext
from recorder.drivers.claude_code.dialect import ClaudeDialect
from recorder.drivers.claude_code.home import ClaudeHome, check_settings
from recorder.drivers.claude_code.session import ClaudeSession
from recorder.drivers.ending import CannotStartError, UnknownAgentError
from recorder.drivers.installation import Installation
from recorder.drivers.job import Job
from recorder.drivers.log_files import CopiedLogs, LogTail
from recorder.drivers.stdio import StdioProgram
from recorder.formats.claude_code.reader import FORMAT
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text
from tracestore.errors import suggest
from tracestore.model.events import Json

INSTALLATION = Installation("Claude Code", "claude", "@anthropic-ai/claude-code", "2.1.358", "CLAUDE_CONFIG_DIR")
_OPTIONS = (
    *("--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--permission-mode", "manual", "--permission-prompt-tool", "stdio"),
)
_ANOTHERS_MODEL = re.compile(r"(?!anthropic/|arn:).*/|gpt-|o\d|codex")


class ClaudeCodeDriver(Driver):
    """The driver that gives each attempt a new `claude`, and builds the trace from its transcripts."""

    name = FORMAT.name
    title = INSTALLATION.title
    supports = frozenset({"permissions", "attachments", "subagents"})
    own_files = frozenset({".claude/scheduled_tasks.lock"})
    model_names = "Write it as `claude --model` takes it, or as anthropic/NAME."

    def check_installed(self) -> None:
        INSTALLATION.check()

    def own_model(self, model: str) -> str | None:
        return None if _ANOTHERS_MODEL.match(model) else model.removeprefix("anthropic/")

    def new_log(self) -> CopiedLogs:
        return CopiedLogs(FORMAT)

    @contextmanager
    def start(self, job: Job, context: StartContext) -> Iterator[ClaudeSession]:
        agents, session_id = context.project.agents_of(self.name), str(uuid.uuid4())
        check_settings(context.project.workdir)
        model = job.given_model
        home = ClaudeHome(context, model, job.recorded_setup)
        if scripted := context.endpoints.scripted:
            scripted.dialect = ClaudeDialect(context.directory, context.project)
        agent, subagent = (name and agents.name(name) for name in (job.agent, job.subagent))
        named = {"session-id": session_id, "settings": home.overrides, "agent": agent, "model": model}
        command = [INSTALLATION.find(), *_OPTIONS, *(f"--{option}={value}" for option, value in named.items() if value)]
        with closing(StdioProgram(self.title, command, home.environment, context)) as program:
            session = ClaudeSession(session_id, program, self.new_log(), LogTail(home.path / "projects"), context)
            offer = session.initialize()
            offered = [each["name"] for each in objects(offer.get("agents"))]
            if unknown := next((name for name in (agent, subagent) if name and name not in offered), None):
                cause = f"Claude Code has no agent '{unknown}' in {context.project.workdir}."
                raise UnknownAgentError(cause, suggest(unknown, offered))
            settings = session.ask("get_settings")
            _check_route(settings, home.base_url)
            chosen = as_text(as_object(settings.get("applied")).get("model")) or model
            [file, *_] = agents.files.get(subagent or agent or "", [None])
            session.info = AgentInfo(agent or self.name, subagent, file, chosen)
            account = {key: as_object(offer.get("account")).get(key) for key in ("subscriptionType", "tokenSource")}
            session.setup = {"model": model, "choices": home.choices, "account": account}
            yield session


def _check_route(settings: Json, base_url: str | None) -> None:
    """Raise if an administrator's settings, which outrank ours, send the requests elsewhere."""
    variables, provider = as_object(settings["effective"].get("env")), settings["applied"].get("apiProvider")
    if base_url and (variables.get("ANTHROPIC_BASE_URL") != base_url or provider not in (None, "firstParty")):
        cause = "Claude Code's managed settings send its requests past the script, the cassette or the recording."
        raise CannotStartError(cause, "Run it where they name no provider, such as in a container.")
