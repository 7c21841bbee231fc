"""A driver whose agent runs in the test's process, for tests of what the runner does with any agent."""

import secrets
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from recorder.drivers.base import AgentInfo, Driver
from recorder.drivers.ending import Ending, ModelRefusedError, UnknownAgentError
from recorder.formats.written.reader import parse_written
from tests.support.examples import call, says, user
from tests.support.scripts import OwnModel

MODEL = "own/m"


class FakeDriver(Driver):
    """The fake agent. It plays a case's script, or else the replies of its own `model`, each text with `usage`.

    Of its tools, `write` writes. `bash` calls the function that `commands` has for its line, and hangs if the line ends
    with `sleep`. `on_start` is called with the context of each start, and `started` lists the jobs' names.
    """

    name, title, model_names = "opencode", "Fake", ""
    supports = frozenset({"permissions", "attachments", "subagents", "variants", "servers"})

    def __init__(self):
        self.model, self.usage = OwnModel(), {"cost": 0.01}
        self.commands, self.started = {}, []
        self.on_start = lambda context: None

    def check_installed(self):
        pass

    def own_model(self, model):
        return model

    def new_log(self):
        return _Log()

    @contextmanager
    def start(self, job, context):
        self.started.append(job.name)
        self.on_start(context)
        agents = context.project.agents
        agent = agents.name(job.agent or "build")
        if agent not in ("build", *agents.files):
            raise UnknownAgentError(f"Fake has no agent '{agent}'.")
        if not job.script and job.model not in (None, MODEL):
            raise ModelRefusedError(f"Fake does not offer the model '{job.model}'.")
        [file] = agents.files.get(job.subagent or agent, [None])
        yield _Session(self, AgentInfo(agent, job.subagent, file, job.model or MODEL), context)


class _Log:
    """The steps of a written trace, which makes the reader of those the fake's importer."""

    def __init__(self):
        self._facts, self._steps = {}, []

    def add(self, record):
        self._facts |= record.get("facts", {})
        self._steps += [record["step"]] if "step" in record else []
        return record

    def to_trace(self, session_id, exchanges):
        written = {"id": session_id, **self._facts, "steps": self._steps}
        return replace(parse_written(written, "the fake"), source=FakeDriver.name) if self._steps else None

    def gist(self, record):
        return record.get("step", {})


class _Session:
    def __init__(self, driver, info, context):
        self.info, self.log = info, _Log()
        self._driver, self._context = driver, context
        self._model = context.endpoints.scripted or driver.model

    def create(self):
        return f"fake_{secrets.token_hex(6)}"

    def listen(self, recording, approver):
        self._recording, self._approver = recording, approver
        facts = {"agent": self.info.agent, "model": self.info.model, "root": str(self._context.directory)}
        recording.add({"type": "session", "facts": facts | {"started_at": datetime.now(UTC).isoformat()}})

    def send(self, turn):
        self._add(user(turn.text))
        while True:
            reply = self._model.reply_to({"messages": [{"role": "user", "content": turn.text}]}, "")
            if failure := reply.error:
                refusal = ModelRefusedError(f"The model refused: {failure.message}") if failure.status == 401 else None
                return Ending("error", failure.message, refusal, provider_fault=failure.status >= 500)
            if reply.text:
                self._add(says(reply.text) | self._driver.usage)
            if not reply.all_calls:
                return Ending()
            for each in reply.all_calls:
                turn.on_tool(each.tool)
                if not self._use(each.tool, each.args, turn.timeout):
                    return Ending("timeout", f"took over {turn.timeout:g} s")

    def finish(self):
        pass

    def _use(self, tool, args, timeout):
        """Run a tool, and return whether it ended in time."""
        subject, status = args.get("command") or args.get("filePath") or tool, "unfinished"
        deadline = time.monotonic() + timeout
        try:
            if self._approver.answer_permission(tool, tool, [subject]).reply == "reject":
                status = "denied"
                return True
            if tool == "write":
                (self._context.directory / subject).write_text(args["content"])
            self._driver.commands.get(subject, lambda: None)()
            if subject.endswith("sleep"):
                self._context.stop.sleep(deadline - time.monotonic())
                return False
            status = "ok"
            return True
        finally:
            self._add(call(tool, args, status=status))

    def _add(self, step):
        self._recording.add({"type": "step", "step": step})
