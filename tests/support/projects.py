"""Scratch projects, and ways to prepare one that spare a test the work that it does not look at."""

import functools
import io
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from replay.runs import plan
from tests.support.cli import Cli
from tests.support.examples import OWN_RULES_ONLY, written

_NO_APPROVALS = "SELECT '' AS trace_id, '' AS channel, 0 AS answer_seq WHERE false"


def enter_project(folder, monkeypatch):
    """Make an empty project in `folder` the current one, with none of this machine's settings, and give its root."""
    root = Path(os.path.realpath(folder)) / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(folder / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    for variable in (
        "TRACE_STORE",
        "XDG_DATA_HOME",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "OPENCODE_DB",
    ):
        monkeypatch.delenv(variable, raising=False)
    for variable in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(variable)
    return root


@contextmanager
def module_project(tmp_path_factory):
    """As the fixture `trace`, for a fixture that scores many tests' traces at once. Put these in an `xdist_group`."""
    with pytest.MonkeyPatch.context() as patch:
        yield Cli(enter_project(tmp_path_factory.mktemp("module"), patch), patch, _Capture(patch))


class _Capture:
    """As `capsys`, which only a single test can have."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self._begin()

    def readouterr(self):
        printed = sys.stdout.getvalue(), sys.stderr.getvalue()
        self._begin()
        return printed

    def _begin(self):
        for stream in ("stdout", "stderr"):
            self._monkeypatch.setattr(sys, stream, io.StringIO())


def prepared_once(prepare):
    """For `prepare(trace, *arguments)`, which only writes files in the project. Later tests get a copy of them."""
    saved = {}

    def contents(root):
        return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    @functools.wraps(prepare)
    def prepare_or_copy(trace, *arguments):
        assert not trace.store.exists(), "the copy would not be what preparing gives"
        if arguments not in saved:
            before = contents(trace.root)
            prepare(trace, *arguments)
            saved[arguments] = dict(contents(trace.root).items() - before.items())
            return
        for name, data in saved[arguments].items():
            (trace.root / name).parent.mkdir(parents=True, exist_ok=True)
            (trace.root / name).write_bytes(data)

    return prepare_or_copy


@prepared_once
def add_greeting(trace):
    """Store the trace `t`, for a test that needs any."""
    trace.add(written("t"))


@prepared_once
def import_once(trace, *logs):
    """For tests that look at the same logs."""
    done = trace("import", *logs)
    assert done.status == 0, done.err


def use_own_rules_only(trace, folder="evals", **settings):
    """No built-in rule judges, and the figures count no approvals, which are most of the work of a small scoring."""
    trace.write(f"{folder}/trace.yaml", OWN_RULES_ONLY | settings)
    trace.write(f"{folder}/rules/views/approvals.sql", _NO_APPROVALS)


def skip_rehearsal(monkeypatch):
    """`trace record` first tries out every rule, which takes seconds and touches no file."""
    monkeypatch.setattr(plan, "rehearse", lambda _: None)
