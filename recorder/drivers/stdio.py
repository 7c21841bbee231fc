"""An agent's program that is spoken to in JSON lines, on its standard input and output."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from recorder.drivers.base import START_SECONDS, StartContext
from recorder.drivers.ending import AgentLostError, CannotStartError, last_words
from recorder.normalize import jsontext
from tracestore.model.events import Json

_GLANCE_SECONDS = 0.05
_EXIT_SECONDS = 5


class StdioProgram:
    """A running program, which ends with the attempt's scratch. `title` is its name in messages."""

    def __init__(
        self, title: str, command: Sequence[str], environment: Mapping[str, str], context: StartContext
    ) -> None:
        self._title, self._stop = title, context.stop
        self._log = context.scratch.path / "agent.log"
        self._messages: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._deadline = time.monotonic() + START_SECONDS
        try:
            with self._log.open("ab") as errors:
                self._process = context.scratch.start(command, context.directory, environment, errors, subprocess.PIPE)
        except OSError as error:
            raise CannotStartError(f"Cannot run {command[0]}: {error.strerror}.", f"Install {title} again.") from error
        # Each in a thread, so that a program which stops reading or writing holds up neither a timeout nor Ctrl-C.
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()

    def send(self, message: Json) -> None:
        self._outgoing.put(json.dumps(message, default=str).encode() + b"\n")

    def receive(self) -> Json:
        """Return the next message, or an empty one after a moment. Raises `AgentLostError` if the program has gone."""
        try:
            message = self._messages.get(timeout=_GLANCE_SECONDS)
        except queue.Empty:
            # What it started may outlive it, and hold its output open.
            message = {} if self._process.poll() is None or not self._messages.empty() else None
        if message is None:
            self._messages.put(None)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
            raise AgentLostError(self.told(f"exited with status {self._process.returncode}"))
        return message

    def receive_at_start(self) -> Json:
        """Return the next message of a program that is still starting. Raises `CannotStartError` if it cannot."""
        self._stop.check()
        try:
            if time.monotonic() < self._deadline:
                return self.receive()
            cause = self.told(f"did not start within {START_SECONDS} s")
        except AgentLostError as error:
            cause = error.cause
        raise CannotStartError(cause, f"Check that {self._title} starts in your project.")

    def told(self, what: str) -> str:
        """Return a sentence on what the program did, and below it the end of what it printed."""
        return f"{self._title} {what}.\n{last_words(self._log)}".strip()

    def close(self) -> None:
        """End the program's input, and give it time to finish its logs."""
        self._outgoing.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)

    def _read(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                try:
                    self._messages.put(jsontext.as_object(jsontext.loads(line)))
                except ValueError:  # such as a wrapper's greeting, or an error
                    with suppress(OSError), self._log.open("ab") as errors:
                        errors.write(line)
        self._messages.put(None)

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:  # the reader tells of a program that has gone
            for data in iter(self._outgoing.get, b""):
                stream.write(data)
                stream.flush()
