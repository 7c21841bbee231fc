"""A case's own commands, run on what the agent left behind. Their results are stored, and judged at scoring time."""

import os
import select
import time

from recorder.drivers.base import Progress, StartContext
from recorder.drivers.ending import Ending
from recorder.drivers.job import Job
from recorder.drivers.recording import Recording
from recorder.process.scratch import kill
from recorder.process.signals import StoppedError
from tracestore.cases.notes import command_note
from tracestore.model.events import Json

_KEPT_BYTES = 1 << 16
_GLANCE_SECONDS = 0.05


def run_postconditions(
    job: Job, ending: Ending, context: StartContext, recording: Recording, progress: Progress
) -> Ending:
    """Run each command of the case's `postConditions`, and return how the attempt has now ended."""
    if ending.outcome == "interrupted" or ending.problem or ending.provider_fault:
        return ending
    commands = job.case.commands
    try:
        for number, command in enumerate(commands, 1):
            context.stop.check()
            progress(f"postcondition {number}/{len(commands)}")
            recording.add_event(**command_note(command), **_run(command, job.timeout / 1000, context))
    except StoppedError:
        return Ending("interrupted", "stopped by a signal")
    return ending


def _run(command: str, seconds: float, context: StartContext) -> Json:
    """Return a command's result as fields of an event. One that ran out of time has no exit code."""
    environment, deadline = context.environment, time.monotonic() + seconds
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0) as source, open(writing, "wb") as sink:
        try:
            process = context.scratch.start(["/bin/sh", "-c", command], context.directory, environment, sink)
        except OSError as error:  # the agent may have removed its own folder
            return {"status": "error", "output": f"Cannot start it: {error.strerror}."}
        output, code = b"", None
        try:
            # A process that it left in the background may hold the pipe open, so the pipe's end is no sign.
            while code is None and time.monotonic() < deadline:
                context.stop.check()
                code = process.poll()
                if select.select([source], [], [], _GLANCE_SECONDS if code is None else 0)[0]:
                    output = (output + source.read(_KEPT_BYTES))[-2 * _KEPT_BYTES :]
        finally:
            if code is None:
                kill(process)
    status = "unfinished" if code is None else "error" if code else "ok"
    return {"status": status, "exit_code": code, "output": _last_lines(output)}


def _last_lines(output: bytes) -> str:
    """Return the end of the output. It is cut between lines, since half a secret matches no pattern."""
    if len(output) > _KEPT_BYTES:
        output = b"[earlier output left out]\n" + output[-_KEPT_BYTES:].partition(b"\n")[2]
    return output.decode(errors="replace")
