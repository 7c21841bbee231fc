import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from hypothesis import settings

from tracecli.main import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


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

    def files(self):
        return sorted(self.store.rglob("*.parquet"))


@pytest.fixture
def trace(tmp_path, monkeypatch, capsys):
    root = Path(os.path.realpath(tmp_path)) / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TRACE_STORE", raising=False)
    return Cli(root, monkeypatch, capsys)
