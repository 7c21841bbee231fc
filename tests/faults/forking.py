"""Runs each `trace` command in a process of its own, forked from a server that has the libraries loaded already.

pytest's own process has threads, so it cannot be forked safely.
"""

import ctypes
import gc
import importlib
import json
import os
import socket
import socketserver
import subprocess
import sys
import tempfile
import traceback
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest
import typer.main

from evaluators.rulebook.definitions import Rulebook
from tests.support.caching import cache_setup, use_one_duckdb_thread
from tests.support.examples import ROOT
from tests.support.projects import skip_rehearsal
from tracecli.app import app
from tracecli.main import main
from tracestore.config.project import Project, Settings

# What the commands would import as they run. One that is missing here only costs time.
_PRELOADED = """recorder.imports.importer recorder.run.runner replay.traces.browsing replay.runs.plan replay.runs.resume
    tracestore.write.delete tracecli.commands.destination pyarrow.acero httpcore tracecli.output.timeline
    pydantic.type_adapter encodings.idna recorder.drivers.opencode.driver"""


class Step(NamedTuple):
    call: str
    path: str
    new_path: str


class Ended(NamedTuple):
    """`status` is negative for a signal. `steps` are the system calls that changed or locked the project's files."""

    status: int
    out: str
    err: str
    steps: list[Step]


@contextmanager
def fork_server(library):
    """Gives a function that runs a command in the current folder. Several threads may call it at once."""

    def run(*arguments, fault="", step=-1):
        request = {"arguments": [*map(str, arguments)], "cwd": os.getcwd(), "environment": dict(os.environ)}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(json.dumps(request | {"fault": fault, "step": step}).encode() + b"\n")
            with connection.makefile() as answer:
                status, out, err, log = json.loads(answer.readline())
        return Ended(status, out, err, [Step(*line.split("\t")) for line in log.splitlines()])

    with tempfile.TemporaryDirectory() as folder:
        address = os.path.join(folder, "socket")
        command, environment = [sys.executable, "-m", __name__, address], os.environ | {"LD_PRELOAD": str(library)}
        with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout.readline() == b"ready\n"
                yield run
            finally:
                server.terminate()


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    request_queue_size = 64


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        request = json.loads(self.rfile.readline())
        with ExitStack() as stack:
            files = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
            if not (child := os.fork()):
                os._exit(_run_command(*(file.fileno() for file in files), **request))
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            for file in files:
                file.seek(0)
            self.wfile.write(json.dumps([status, *(file.read() for file in files)]).encode() + b"\n")


def _run_command(out, err, log, arguments, cwd, environment, fault, step):
    os.dup2(out, 1)
    os.dup2(err, 2)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["trace", *arguments]
    ctypes.CDLL(None).watch(os.fsencode(cwd), log, fault.encode(), step)
    try:
        main()
    except SystemExit as stop:
        return stop.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        gc.collect()  # as at a real exit, files that were left open are flushed
        sys.stdout.flush()
        sys.stderr.flush()


def _serve(address):
    for name in _PRELOADED.split():
        importlib.import_module(name)
    skip_rehearsal(pytest.MonkeyPatch())
    # Once for all forks.
    cache_setup()
    use_one_duckdb_thread()
    typer.main.get_command(app)
    Rulebook.load(Project(ROOT / "tests", Settings()))
    gc.freeze()
    with _Server(address, _Handler) as server:
        print("ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    _serve(sys.argv[1])
