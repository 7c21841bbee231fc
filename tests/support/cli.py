"""The `trace` command, run inside the test process."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from recorder.formats.written.reader import parse_written
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from tracecli.main import main
from tracestore.backends.local import LocalBackend
from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project


class Done(NamedTuple):
    status: int
    out: str
    err: str


def save(path, content):
    """Anything but text is written as JSON or YAML, by the file's suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str):
        content = json.dumps(content) if path.suffix == ".json" else yaml.safe_dump(content, sort_keys=False)
    path.write_text(content)
    return path


def parsed(*traces, case=None, **facts):
    """Written traces, with facts that only a recording has. `case` is a case's path."""
    if case:
        facts = {"run_id": "run"} | facts
        facts |= {"case_path": case, "prompts_hash": CaseLoader(Project.find()).case(Path(case)).case.prompts_hash}
    return [dataclasses.replace(parse_written(each, "test"), **facts) for each in traces]


class Cli:
    """The `trace` command, run in this process in an empty project."""

    def __init__(self, root, monkeypatch, capsys):
        self.root = root
        self.store = root / "traces"
        self._monkeypatch = monkeypatch
        self._capsys = capsys

    def __call__(self, *arguments):
        self._monkeypatch.setattr(sys, "argv", ["trace", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Done(stop.value.code or 0, *self._capsys.readouterr())

    def json(self, *arguments):
        done = self(*arguments, "--format", "json")
        assert done.out, done.err
        return json.loads(done.out)

    def rows(self, query, *arguments):
        return [tuple(row.values()) for row in self.json("sql", query, *arguments)]

    def write(self, name, content):
        return save(self.root / name, content)

    def add(self, *traces, options=()):
        """Import written traces."""
        done = self("import", self.write("written.json", list(traces)), *options)
        assert done.status == 0, done.err
        return done

    def results(self, *arguments):
        return {trace["trace_id"]: trace for trace in self.json("evaluate", *arguments)["traces"]}

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
        done = subprocess.run(["git", *identity, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        """Everything, in a repository that is made if need be."""
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def store_written(self, *traces, case=None, **facts):
        """As `add`, with facts that only a recording has. `case` is a case's path."""
        self.store_parsed(parsed(*traces, case=case, **facts))

    def store_cases(self, cases):
        """Of each (keys, traces), write a case, whose prompt is "Go" by default, and store its traces."""
        together = []
        for number, (keys, traces) in enumerate(cases):
            self.write(name := f"evals/{number}.yaml", ({} if "prompts" in keys else {"prompt": "Go"}) | keys)
            together += parsed(*traces, case=name)
        self.store_parsed(together)

    def store_parsed(self, traces):
        """In one write, which is much quicker than one for each."""
        ingest(LocalBackend(self.store), traces, Redactor([], {}))

    def files(self):
        return sorted(self.store.rglob("*.parquet"))
