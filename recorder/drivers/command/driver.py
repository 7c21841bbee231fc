"""The user's own program as a `Driver`."""

import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recorder.drivers.approval import Approver
from recorder.drivers.base import AgentInfo, Driver, StartContext, TurnRequest
from recorder.drivers.command.traffic_log import TrafficLog, program_record
from recorder.drivers.command.variables import NO_REQUEST, behind_proxy
from recorder.drivers.ending import CannotStartError, Ending, last_words, model_failure
from recorder.drivers.endpoints import models_heard
from recorder.drivers.job import Job
from recorder.drivers.recording import Recording
from recorder.process.scratch import kill
from tracestore.config.project import SETTINGS_FILE
from tracestore.errors import InputError
from tracestore.model.events import Json

_NAME = "command"
_PROMPT = "{prompt}"
_GLANCE_SECONDS = 0.02


class CommandDriver(Driver):
    """The driver that runs the settings' `command` once for each prompt, and builds the trace from its traffic."""

    name = _NAME
    title = "the command"
    is_known_by_traffic = True
    model_names = "The program chooses its own."

    def check_installed(self) -> None:
        """Nothing: the program may lie in the project, which is not copied yet."""

    def own_model(self, model: str) -> None:
        return None

    def new_log(self) -> TrafficLog:
        return TrafficLog()

    @contextmanager
    def start(self, job: Job, context: StartContext) -> Iterator["CommandSession"]:
        if not context.project.settings.command:
            remedy = f'Write its words in {SETTINGS_FILE}, as in `command: [python3, agent.py, "{_PROMPT}"]`.'
            raise InputError("The driver `command` has no program to run.", remedy)
        yield CommandSession(job, context)


class CommandSession:
    """The `AgentSession` of a program that runs anew in each turn. Only its files carry over to the next."""

    def __init__(self, job: Job, context: StartContext) -> None:
        self._context, self._words = context, context.project.settings.command
        self.info = AgentInfo(job.agent or Path(self._words[0]).name, None, None, job.model)
        self.log = TrafficLog()
        variables = behind_proxy(context.endpoints, context.own_folder, [context.directory])
        self._environment = context.environment | variables
        self._statuses: list[int | None] = []  # of the exchanges so far
        self._process: subprocess.Popen[bytes] | None = None

    def create(self) -> str:
        return f"{_NAME}_{secrets.token_hex(10)}"

    def listen(self, recording: Recording, approver: Approver) -> None:
        folder = str(self._context.directory)
        recording.add(program_record(_NAME, trace_agent=self.info.agent, root=folder, cwd=folder))

    def describe_exchange(self, exchange: Json) -> Json:
        self._statuses.append(exchange["status"])
        return {"models": models_heard(exchange)}

    def send(self, turn: TurnRequest) -> Ending:
        context, earlier = self._context, len(self._statuses)
        process = self._process = self._start(turn.text, output := context.scratch.path / "program.log")
        deadline = time.monotonic() + turn.timeout
        while process.poll() is None and time.monotonic() < deadline and not turn.should_end():
            context.stop.sleep(_GLANCE_SECONDS)
        status = process.poll()
        self.finish()
        context.endpoints.settle()
        if status is None:
            return Ending("timeout", f"took over {turn.timeout:g} s")
        ended = f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
        if not self._statuses:
            cause = f"{self._words[0]} {ended}, and sent no request to a model.\n{last_words(output)}".strip()
            raise CannotStartError(cause, None if status else NO_REQUEST)
        if not status:
            return Ending()
        reason = ": ".join([f"the program {ended}", *last_words(output).splitlines()[-1:]])
        if len(self._statuses) > earlier and (last := self._statuses[-1] or 0) >= 400:
            return model_failure(last, reason, "Check the program's key and model, or try --scripted.")
        return Ending("error", reason)

    def finish(self) -> None:
        if self._process and self._process.poll() is None:
            kill(self._process)

    def _start(self, prompt: str, output: Path) -> subprocess.Popen[bytes]:
        """Start the program with the prompt in its words, or else on its standard input."""
        context, given = self._context, self._context.scratch.path / "prompt.txt"
        given.write_text("" if any(_PROMPT in word for word in self._words) else prompt, encoding="utf-8")
        program, *rest = (word.replace(_PROMPT, prompt) for word in self._words)
        # A virtual environment, or `node_modules`, is not in the copy.
        if "/" in program and not (context.directory / program).exists():
            program = str(context.project.workdir / program)
        try:
            with given.open("rb") as source, output.open("wb") as sink:
                return context.scratch.start([program, *rest], context.directory, self._environment, sink, source)
        except (OSError, ValueError) as error:
            cause = f"Cannot run {self._words[0]}: {getattr(error, 'strerror', error)}."
            raise CannotStartError(cause, f"Correct `command` in {SETTINGS_FILE}. It is a list of words.") from error
