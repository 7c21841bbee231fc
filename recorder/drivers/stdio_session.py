"""What Claude Code's and Codex's sessions share: the wait for a turn's end, and the copying of their logs."""

import time
from abc import ABC, abstractmethod
from contextlib import suppress

from recorder.drivers.approval import Approver
from recorder.drivers.base import AgentInfo, Progress, StartContext, TurnRequest
from recorder.drivers.ending import AgentLostError, CannotStartError, Ending, model_failure
from recorder.drivers.endpoints import models_heard
from recorder.drivers.fence import Fence
from recorder.drivers.log_files import CopiedLogs, LogTail
from recorder.drivers.recording import Recording
from recorder.drivers.stdio import StdioProgram
from tracestore.model.events import Json

_ABORT_SECONDS = 5.0
_COPYING_SECONDS = 0.2


class StdioSession(ABC):
    """An `AgentSession` with a `StdioProgram`. `setup` is what a replay must know of how the program was started.

    A subclass's `_handle` sets `_is_busy` and `_ending`. `_retry` is the model's error while it is being asked again.
    """

    info: AgentInfo
    log_in: str  # the remedy for a model that refuses

    def __init__(self, program: StdioProgram, log: CopiedLogs, tail: LogTail, context: StartContext) -> None:
        self.log = log
        self.setup: Json = {}
        self._program, self._tail, self._context = program, tail, context
        self._fence = Fence(context.endpoints.here)
        self._on_tool: Progress = lambda _: None
        self._is_busy = self._has_answered = False
        self._ending, self._retry = Ending(), ""
        self._next_copy = 0.0

    def listen(self, recording: Recording, approver: Approver) -> None:
        self._recording, self._approver = recording, approver

    def describe_exchange(self, exchange: Json) -> Json:
        return {"models": models_heard(exchange), "setup": self.setup}

    def send(self, turn: TurnRequest) -> Ending:
        self._on_tool, self._is_busy, self._ending, self._retry = turn.on_tool, True, Ending(), ""
        self._begin_turn(turn)
        deadline = time.monotonic() + turn.timeout
        try:
            while self._is_busy and time.monotonic() < deadline and not (turn.should_end() or self._ending.problem):
                self._context.stop.check()
                self._pump()
        except AgentLostError as error:
            raise error if self._has_answered else CannotStartError(error.cause) from None
        ending = self._ending
        if self._is_busy and not ending.problem:
            retried = f"; the model was retried after: {self._retry}" * bool(self._retry)
            ending = Ending("timeout", f"took over {turn.timeout:g} s{retried}", provider_fault=bool(retried))
        self._abort()
        self._copy_logs()
        return ending

    def finish(self) -> None:
        self._abort()
        self._copy_logs()

    @abstractmethod
    def _begin_turn(self, turn: TurnRequest) -> None:
        """Send the prompt."""

    @abstractmethod
    def _handle(self, message: Json) -> None:
        """Take in a message of the program's, and answer it if it is a request."""

    @abstractmethod
    def _interrupt(self) -> None:
        """Ask the program to stop all its work."""

    def _note_retry(self, status: int | None, error: str) -> None:
        """Note that the model is asked again. A second refusal ends the turn, which could go on for minutes."""
        if self._retry and (failure := model_failure(status, error, self.log_in)).problem:
            self._ending = failure
        self._retry = error

    def _abort(self) -> None:
        if self._is_busy:
            self._interrupt()
        deadline = time.monotonic() + _ABORT_SECONDS
        with suppress(AgentLostError):
            while self._is_busy and time.monotonic() < deadline:
                self._pump()
        self._is_busy = False

    def _pump(self) -> None:
        if message := self._program.receive():
            self._handle(message)
        if time.monotonic() > self._next_copy:
            self._copy_logs()

    def _copy_logs(self) -> None:
        for record in self._tail.records():
            self._recording.add(record)
        self._next_copy = time.monotonic() + _COPYING_SECONDS
