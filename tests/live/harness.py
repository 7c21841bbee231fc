"""The `trace` command with the pinned agents, in a copy of the sample project."""

import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import offline
import psutil
import pytest

from tests.support.cli import Done, save
from tests.support.examples import ROOT
from tests.support.scripts import CALLS, OwnModel, write_case
from tracecli.main import main
from tracestore import Store

PATIENCE = 180
PASSWORD = "correct horse"
ON_ONE_SERVER = pytest.mark.xdist_group("opencode-server")


class OwnServer(NamedTuple):
    """A running `opencode serve`, with the model that it is configured to use."""

    url: str
    port: int
    home: Path
    model: OwnModel


def copy_sample_project(root):
    shutil.copytree(ROOT / "evals/project", root, dirs_exist_ok=True)
    save(root / "evals/trace.yaml", "")
    return root


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Live:
    """A machine of its own: a home, a temporary folder and a project, and the processes that are started there."""

    def __init__(self, folder):
        self.folder = folder
        self.root = copy_sample_project(folder / "project")
        self.store = self.root / "traces"
        self.home = folder / "home"
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.environment = offline.environment(self.home) | {"TMPDIR": str(self.temporary)}
        # A short run of OpenCode spends a third of its time on its own list of models, and a tenth on optimising code.
        self.models = save(folder / "models.json", {})
        self.environment |= {"OPENCODE_MODELS_PATH": str(self.models), "BUN_JSC_useDFGJIT": "0"}
        self._started = []

    def write(self, name, content):
        return save(self.root / name, content)

    def case(self, *turns, **keys):
        return write_case(self.root, *turns, **keys)

    def use_own_list_of_models(self):
        del self.environment["OPENCODE_MODELS_PATH"], self.environment["BUN_JSC_useDFGJIT"]

    def start(self, *arguments):
        """Start `trace` as a process of its own, for a test that acts while it runs."""
        return self._spawn([sys.executable, "-m", "tracecli", *map(str, arguments)], subprocess.PIPE)

    def finish(self, process):
        out, err = process.communicate(timeout=PATIENCE)
        assert "Traceback" not in err, err
        return Done(process.returncode, out, err)

    def __call__(self, *arguments):
        """Run `trace` in this process, which has its libraries loaded already."""
        with (
            patch.dict(os.environ, self.environment, clear=True),
            patch.object(tempfile, "tempdir", None),
            patch.object(sys, "argv", ["trace", *map(str, arguments)]),
            chdir(self.root),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
            pytest.raises(SystemExit) as stop,
        ):
            main()
        return Done(stop.value.code or 0, out.getvalue(), err.getvalue())

    def record(self, *arguments, status=0):
        done = self("record", *(arguments or ["--scripted"]))
        assert done.status == status, done.out + done.err
        return done

    def rows(self, query):
        return [tuple(row.values()) for row in Store(self.store).sql(query)]

    def calls(self):
        return self.rows(CALLS)

    @contextmanager
    def own_model(self, *replies):
        """Yield a model that the user's own OpenCode configuration names, as it would a real provider."""
        with OwnModel() as model:
            model.will_give(*replies)
            provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url}}
            provider["models"] = {"m": {"cost": {"input": 1, "output": 2}}}
            config = {"model": "own/m", "enabled_providers": ["own"], "provider": {"own": provider}}
            self.write(self.home / "config/opencode/opencode.json", config | {"share": "disabled"})
            yield model

    @contextmanager
    def own_server(self, model):
        """Yield `opencode serve` as a user starts it."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        log = self.folder / "server.log"
        with log.open("w") as output:
            server = self._spawn(["opencode", "serve", "--hostname", "127.0.0.1", "--port", str(port)], output)
        wait_until(lambda: "listening on" in log.read_text(), "the server")
        yield OwnServer(f"http://127.0.0.1:{port}", port, self.home, model)
        assert server.poll() is None, "the user's server was stopped"
        _kill([*psutil.Process(server.pid).children(recursive=True), server])
        server.wait()

    def processes(self):
        """Return all that were started for this test, which alone has this HOME."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home) and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def running(self, word):
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                found += [process] if word in process.cmdline() else []
        return found

    def close(self):
        left = self.processes()
        _kill(left)
        for process in self._started:
            with process:
                pass
        return left

    def _spawn(self, command, output):
        process = subprocess.Popen(
            command,
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            text=True,
            start_new_session=True,
        )
        self._started.append(process)
        return process


def _kill(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
