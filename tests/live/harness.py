"""The `trace` command as a process of its own, with the pinned OpenCode, in a copy of the sample project."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import offline
import psutil

from recorder.proxy.scripted_model import ScriptedModel
from tests.support.cli import Done, save
from tests.support.examples import ROOT
from tracestore import Store
from tracestore.cases.script import Script

PATIENCE = 180


def reads(path):
    return {"tool": "read", "args": {"filePath": str(path)}}


def writes(path, content="text\n"):
    return {"tool": "write", "args": {"filePath": str(path), "content": content}}


def runs(command):
    return {"tool": "bash", "args": {"command": command, "description": "Run it"}}


def delegates(agent, brief, *replies):
    args = {"subagent_type": agent, "description": "Help", "prompt": brief}
    return {"tool": "task", "args": args, "child": list(replies)}


def answers(text="Done."):
    return {"text": text}


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Live:
    def __init__(self, folder):
        self.folder = folder
        self.root = shutil.copytree(ROOT / "evals/project", folder / "project")
        self.store = self.root / "traces"
        self.home = folder / "home"
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.environment = offline.environment(self.home) | {"TMPDIR": str(self.temporary)}
        self.write("evals/trace.yaml", "")
        self._started = []

    def write(self, name, content):
        return save(self.root / name, content)

    def case(self, *turns, name="case", **keys):
        """Each of `turns` lists the replies to one prompt."""
        self.write(f"evals/{name}.script.yaml", {"turns": [{"replies": list(replies)} for replies in turns]})
        prompts = [f"Prompt {number}" for number in range(1, len(turns) + 1)]
        return self.write(f"evals/{name}.yaml", {"agent": "openagent", "prompts": prompts, **keys})

    def start(self, *arguments):
        return self._spawn([sys.executable, "-m", "tracecli", *map(str, arguments)], subprocess.PIPE)

    def finish(self, process):
        out, err = process.communicate(timeout=PATIENCE)
        assert "Traceback" not in err, err
        return Done(process.returncode, out, err)

    def __call__(self, *arguments):
        return self.finish(self.start(*arguments))

    def record(self, *arguments, status=0):
        done = self("record", *(arguments or ["--scripted"]))
        assert done.status == status, done.out + done.err
        return done

    def rows(self, query):
        return [tuple(row.values()) for row in Store(self.store).sql(query)]

    def calls(self):
        return self.rows("SELECT tool, status FROM tool_calls ORDER BY started_at, seq")

    @contextmanager
    def own_model(self, *replies):
        """A model that the user's own OpenCode configuration names, as it would a real provider.

        Yields the requests that it gets.
        """
        with ScriptedModel(Script.model_validate({"turns": [{"replies": list(replies)}]})) as model:
            model.begin_turn(1)
            requests, reply_to = [], model.reply_to
            model.reply_to = lambda request, session: requests.append(request) or reply_to(request, session)
            provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url}}
            provider["models"] = {"m": {"cost": {"input": 1, "output": 2}}}
            config = {"model": "own/m", "enabled_providers": ["own"], "provider": {"own": provider}}
            self.write(self.home / "config/opencode/opencode.json", config | {"share": "disabled"})
            yield requests

    @contextmanager
    def own_server(self):
        """`opencode serve` as a user starts it. Yields its port."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        log = self.folder / "server.log"
        with log.open("w") as output:
            server = self._spawn(["opencode", "serve", "--hostname", "127.0.0.1", "--port", str(port)], output)
        wait_until(lambda: "listening on" in log.read_text(), "the server")
        yield port
        assert server.poll() is None, "the user's server was stopped"
        _kill([*psutil.Process(server.pid).children(recursive=True), server])
        server.wait()

    def processes(self):
        """All that were started for this test, which alone has this HOME."""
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
