"""What all tests share: the `trace` command in an empty project, a fake agent, an S3 server, and their order."""

import gc
import os
import signal
from contextlib import chdir, closing

import pytest
from hypothesis import settings

from recorder.drivers import registry
from tests.support.caching import cache_setup, use_one_duckdb_thread
from tests.support.cli import Cli
from tests.support.examples import ROOT, SAMPLE_COMMANDS
from tests.support.fake_driver import FakeDriver
from tests.support.projects import enter_project, module_project, skip_rehearsal

# The longest tests and groups are in these, and come first so that no worker is left alone with one at the end.
_FIRST = (
    "tests/live/",
    "tests/replay/evaluation/test_ray.py",
    "tests/tracecli/viewer/",
    "tests/tracestore/backends/s3/",
    "tests/faults/",
    "tests/test_",
)

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
cache_setup()
use_one_duckdb_thread()
# A shell's background job ignores Ctrl-C, and so would the commands that tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in _FIRST])


def pytest_collection_finish():
    gc.freeze()  # so that no later collection walks through the libraries' objects


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Also for the tests that enter no project, since `trace delete` empties all of it."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def trace(tmp_path, monkeypatch, capsys):
    return Cli(enter_project(tmp_path, monkeypatch), monkeypatch, capsys)


@pytest.fixture
def unrehearsed(monkeypatch):
    skip_rehearsal(monkeypatch)


@pytest.fixture
def fake(trace, monkeypatch, unrehearsed):
    """The fake driver, in OpenCode's place, in a project with the agents OpenAgent and OpenCoder."""
    driver = FakeDriver()
    monkeypatch.setitem(registry.DRIVERS, driver.name, lambda: driver)
    for name in ("OpenAgent", "OpenCoder"):
        trace.write(f".opencode/agent/{name.lower()}.md", f"---\nname: {name}\n---\nHelp.\n")
    return driver


@pytest.fixture(scope="session")
def sample_reports(tmp_path_factory):
    """What each of `SAMPLE_COMMANDS` gives, to compare other ways of scoring with. For the xdist group "samples"."""
    with module_project(tmp_path_factory) as trace, chdir(ROOT):
        return {name: trace(*command) for name, command in SAMPLE_COMMANDS.items()}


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
