import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.cli import Cli

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def trace(tmp_path, monkeypatch, capsys):
    root = Path(os.path.realpath(tmp_path)) / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for variable in ("TRACE_STORE", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(variable, raising=False)
    for variable in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(variable)
    return Cli(root, monkeypatch, capsys)


@pytest.fixture(scope="session")
def s3_server():
    from tests.support.bucket import Server

    with closing(Server()) as server:
        yield server


@pytest.fixture
def s3(s3_server, tmp_path, monkeypatch):
    """The server, with the `url` of a store in a new bucket. Nothing of this machine's AWS settings is left."""
    for variable in [name for name in os.environ if name.startswith("AWS_") or name == "XDG_STATE_HOME"]:
        monkeypatch.delenv(variable)
    for variable, value in (s3_server.environment() | {"HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(variable, value)
    s3_server.url = f"s3://{s3_server.new_bucket()}/history"
    return s3_server
