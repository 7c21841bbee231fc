"""The plugin's end of the line to `tracecli.pytest_worker`."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from json import dumps, loads  # by name, since a test may mock the module's
from pathlib import Path
from typing import IO, Any

import pytest

# Isolated, so that the project's folders come after the installed packages, and its `replay` does not hide ours.
_START = "import sys; sys.path += sys.argv[1:]; from tracecli.pytest_worker import serve; serve()"
_HOME = str(Path(__file__).parents[2])


class WorkerProcess:
    """The process that records, plays and scores. It starts with the first question."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock, self._numbers = folder, threading.Lock(), count()
        self._stack = ExitStack()
        self._files: tuple[IO[bytes], IO[bytes], IO[bytes]] | None = None

    def ask(self, question: str, **arguments: object) -> Any:
        """The worker's answer. If it has none, the test fails with the cause."""
        number = [os.getpid(), next(self._numbers)]
        with self._turn() as (questions, answers):
            with suppress(BrokenPipeError):
                questions.write(dumps([number, question, arguments]).encode() + b"\n")
                questions.flush()
            # A timeout may have left an earlier answer unread.
            reply = next((each for each in map(loads, answers) if each["number"] == number), None)
        if not reply:
            self.close()
            pytest.fail("tracestore's worker process has ended. Its error is in the captured output.", pytrace=False)
        if "error" in reply:
            pytest.fail(reply["error"], pytrace=False)
        return reply["answer"]

    def close(self) -> None:
        self._files = None
        self._stack.close()

    @contextmanager
    def _turn(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The two pipes, for one thread of one process at a time, since a test may fork."""
        with self._lock:
            questions, answers, locked = self._files = self._files or self._start()
            os.lockf(locked.fileno(), os.F_LOCK, 0)
            try:
                yield questions, answers
            finally:
                os.lockf(locked.fileno(), os.F_ULOCK, 0)

    def _start(self) -> tuple[IO[bytes], IO[bytes], IO[bytes]]:
        process = subprocess.Popen(
            [sys.executable, "-I", "-c", _START, _HOME, *sys.path],
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is pytest's to answer
        )
        self._stack.callback(process.communicate, b"\n")  # a line, since a forked child may keep the pipe open
        assert process.stdin
        assert process.stdout
        return process.stdin, process.stdout, self._stack.enter_context(tempfile.TemporaryFile())
