"""A program that has the terminal to itself, and what any program's exit status means."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from types import FrameType

from recorder.process.signals import handling_signals
from tracestore.errors import AgentError
from tracestore.model.events import Outcome

_SIGNALLED = 128  # what a shell adds to the signal's number


def run_program(command: Sequence[str], variables: Mapping[str, str], stack: ExitStack) -> int:
    """Run the program with these added variables, and return its exit status as a shell would give it.

    A signal is the program's to answer. It does not stop us until `stack` closes, when the trace is stored.
    """
    processes: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, _: FrameType | None) -> None:
        if processes and not (number == signal.SIGINT and _is_in_the_foreground()):  # Ctrl-C reaches both
            processes[0].send_signal(number)

    stack.enter_context(handling_signals(pass_on))
    try:
        processes.append(subprocess.Popen(command, env=os.environ | variables))
    except OSError as error:
        cause = f"Cannot run {command[0]}: {error.strerror}."
        raise AgentError(cause, "Give the program and its arguments after --, as a shell would take them.") from error
    status = processes[0].wait()
    return status if status >= 0 else _SIGNALLED - status


def ending_of(status: int) -> tuple[Outcome, str | None]:
    """Return the outcome that an exit status means, and its reason."""
    if status - _SIGNALLED in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
        return "interrupted", "stopped by a signal"
    return ("error", f"the program exited with status {status}") if status else ("completed", None)


def _is_in_the_foreground() -> bool:
    for stream in (sys.stdin, sys.stderr, sys.stdout):
        with suppress(OSError, ValueError):
            return os.tcgetpgrp(stream.fileno()) == os.getpgrp()
    return False
