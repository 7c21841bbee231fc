"""The plugin's end of the line to `tracecli.pytest_worker`."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import pytest

# Isolated, so that the project's folders come after the installed packages, and its `replay` does not hide ours.
_START = "import sys; sys.path += sys.argv[1:]; from tracecli.pytest_worker import serve; serve()"
_HOME = str(Path(__file__).parents[2])


class WorkerProcess:
    """The process that records, plays and scores. It starts with the first question, and any thread may ask one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock, self._numbers = folder, threading.Lock(), count()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: str, **arguments: object) -> Any:
        """The worker's answer. If it has none, the test fails with the cause."""
        __tracebackhide__ = True
        with self._lock:
            process, number = self._started(), next(self._numbers)
            assert process.stdin
            assert process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps([number, question, arguments]).encode() + b"\n")
                process.stdin.flush()
            # A timeout may have left an earlier answer unread.
            reply = next((each for each in map(json.loads, process.stdout) if each["number"] == number), None)
        if not reply:
            self.close()
            pytest.fail("tracestore's worker process has ended. Its error is in the captured output.", pytrace=False)
        if "error" in reply:
            pytest.fail(reply["error"], pytrace=False)
        return reply["answer"]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.communicate(b"\n")  # a line, since a forked child of a test may keep the pipe open

    def _started(self) -> "subprocess.Popen[bytes]":
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-I", "-c", _START, _HOME, *sys.path],
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is pytest's to answer
        )
        return self._process
