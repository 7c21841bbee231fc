"""A temporary folder and the processes started for it, which all go when the recorder does, however it ends.

A watchdog process, which is this file run as a script, does the clearing up once its standard input closes.
That happens at the end of a case, and just as well if the recorder is killed.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

import psutil

# Inherited by all that a server starts. An agent's commands leave its process group, and may outlive it.
_MARKER = "TRACE_SCRATCH"
_GRACE_SECONDS = 2


class Scratch:
    """A context with a temporary folder, `path`. Leaving it ends the processes started in it and removes the folder."""

    def __enter__(self) -> Self:
        self.path = Path(tempfile.mkdtemp(prefix="trace-")).resolve()
        self._started: list[subprocess.Popen[bytes]] = []
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", __file__, str(self.path), str(psutil.Process().create_time())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._watchdog.communicate()
        for process in self._started:
            process.kill()
            process.wait()

    def start(
        self,
        command: Sequence[str],
        cwd: Path,
        environment: Mapping[str, str],
        output: IO[bytes],
        source: IO[bytes] | int = subprocess.DEVNULL,
    ) -> subprocess.Popen[bytes]:
        """Start a process that ends with this context.

        If its input's `source` is a pipe, so is its standard output, and `output` gets only its errors.
        It gets a session of its own, so that Ctrl-C reaches only the recorder, which still has things to ask it.
        """
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**environment, _MARKER: str(self.path)},
            stdin=source,
            stdout=subprocess.PIPE if source == subprocess.PIPE else output,
            stderr=output,
            start_new_session=True,
        )
        self._started.append(process)
        return process


def kill(process: subprocess.Popen[bytes]) -> None:
    """Kill a process that a `Scratch` started, with the rest of its group, and wait until it has gone."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _marked_processes(folder: str, not_before: float) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            ours = process.create_time() >= not_before - 1 and process.uids().real == os.getuid()
            if ours and process.environ().get(_MARKER) == folder:
                found |= {process, *process.children(recursive=True)}
    return found


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _clear_up(folder: str, not_before: float) -> None:
    began = time.monotonic()
    asked: set[psutil.Process] = set()
    while alive := set(filter(_is_alive, asked | _marked_processes(folder, not_before))):
        waited = time.monotonic() - began
        if waited > 3 * _GRACE_SECONDS:
            break
        for process in alive:
            with suppress(psutil.Error):
                if waited > _GRACE_SECONDS:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= alive
        time.sleep(0.02)

    for parent, folders, _ in os.walk(folder):  # some tools make their folders read-only
        for path in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    _clear_up(sys.argv[1], float(sys.argv[2]))
