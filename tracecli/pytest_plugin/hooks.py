"""The plugin as pytest sees it: its options, its fixture, and its part in each phase of a test."""

import os
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pytest

from tracecli.pytest_plugin.agent_trace import AgentTrace
from tracecli.pytest_plugin.diversion import Diversion, NotDivertedError
from tracecli.pytest_plugin.sdks import Sdks
from tracecli.pytest_plugin.worker import WorkerProcess

__tracebackhide__ = True
_MARKER = (
    "agent_trace(agent='pytest', sandboxed=False): the agent's name, which chooses its profile of rules; and whether "
    "its tools are fakes or sandboxed, so that a recorded call may name any path"
)


@dataclass
class _Test:
    """What is known of a test that takes `agent_trace`. Its `outcome` is None until its body has run to an end."""

    diversion: Diversion
    is_running: bool = False
    outcome: str | None = None
    notes: list[str] = field(default_factory=list)


@dataclass
class _Session:
    """What the tests of one process share."""

    sdks: Sdks
    worker: WorkerProcess
    is_recording: bool


_SESSION, _TEST = pytest.StashKey[_Session](), pytest.StashKey[_Test]()


def pytest_addoption(parser: pytest.Parser) -> None:
    told = "Call the real model in the tests that take agent_trace, and replace their stored traces."
    parser.getgroup("tracestore").addoption("--record-traces", action="store_true", help=told)
    parser.addini("trace_store", "The store of the tests' traces. Default: the one that `trace` uses.", default="")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    _session(early_config)  # before a conftest builds a client


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", _MARKER)
    _session(config)


def pytest_collection_finish(session: pytest.Session) -> None:
    _session(session.config).sdks.rest()


@pytest.fixture(autouse=True)
def _agent_trace_first(request: pytest.FixtureRequest) -> None:
    """Another of the test's fixtures may run the agent."""
    if "agent_trace" in request.fixturenames:
        request.getfixturevalue("agent_trace")


@pytest.fixture
def agent_trace(request: pytest.FixtureRequest) -> Iterator[AgentTrace]:
    """The test's traffic with OpenAI or Anthropic, which --record-traces records and which is otherwise played back."""
    item, config, session = request.node, request.config, _session(request.config)
    test = item.stash.get(_TEST, None) or _watch(item)
    store = config.getini("trace_store")
    begun = session.worker.ask(
        "begin",
        file=str(item.path),
        names=[node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item)],
        store=store and str(config.rootpath / store),
        is_recording=session.is_recording,
        folders=_temporary_folders(request),
        environment=dict(os.environ),
        **_options(item),
    )
    test.diversion.begin(begun["variables"], begun["upstreams"])
    test.is_running = True
    yield AgentTrace(begun["trace_id"], session.worker)
    try:
        with _checking(item):
            test.diversion.end()
    finally:
        test.is_running = False
        session.sdks.rest()
        test.notes += session.worker.ask("end", outcome=test.outcome, environment=dict(os.environ))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    if "agent_trace" in getattr(item, "fixturenames", ()):
        _watch(item)
    with _checking(item):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    with _checking(item, is_last=True):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    if test := item.stash.get(_TEST, None):
        if call.when == "call":
            test.outcome = "failed" if hasattr(report, "wasxfail") and report.skipped else report.outcome
        elif call.when == "teardown":
            report.trace_notes = test.notes  # xdist carries a report's attributes to the process that prints
            _session(item.config).sdks.rest()  # if its setup never came to the fixture
            del item.stash[_TEST]
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = (report for listed in terminalreporter.stats.values() for report in listed)
    if notes := Counter(note for report in reports for note in getattr(report, "trace_notes", ())):
        terminalreporter.section("traces")
        for note, tests in notes.items():
            terminalreporter.line(f"{tests:,} test{'s' * (tests > 1)}: {note}")


def _session(config: pytest.Config) -> _Session:
    if _SESSION not in config.stash:
        patch, is_recording = pytest.MonkeyPatch(), getattr(config.known_args_namespace, "record_traces", False)
        session = config.stash[_SESSION] = _Session(Sdks(patch), WorkerProcess(config.rootpath), is_recording)
        session.sdks.needs_no_key = not is_recording
        for close in (patch.undo, session.sdks.close, session.worker.close):
            config.add_cleanup(close)
    return config.stash[_SESSION]


def _watch(item: pytest.Item) -> _Test:
    """Have the SDKs' clients watched until the test has been torn down."""
    session = _session(item.config)
    test = item.stash[_TEST] = _Test(Diversion(session.worker, is_recording=session.is_recording))
    session.sdks.watcher, session.sdks.needs_no_key = test.diversion, not session.is_recording
    return test


@contextmanager
def _checking(item: pytest.Item, *, is_last: bool = False) -> Iterator[None]:
    """Fail a phase of a test in which its traffic left the recording. That is also the cause of any other error."""
    error = None
    try:
        yield
    except (Exception, pytest.fail.Exception) as raised:
        error = raised
    if (test := item.stash.get(_TEST, None)) and (faults := _faults(item, test, is_over=is_last and not error)):
        is_news = error and not isinstance(error, NotDivertedError)
        then = [f"The test then raised {type(error).__name__}: {error}"] if is_news else []
        raise pytest.fail.Exception("\n".join([*faults, *then]), pytrace=False) from None
    if error:
        raise error


def _faults(item: pytest.Item, test: _Test, *, is_over: bool) -> list[str]:
    """The lines that tell what has gone wrong since the last look."""
    refusals = list(dict.fromkeys(test.diversion.refusals))
    test.diversion.refusals.clear()
    return refusals + (_session(item.config).worker.ask("faults", is_over=is_over) if test.is_running else [])


def _options(item: pytest.Item) -> dict[str, Any]:
    options = {"agent": "pytest", "sandboxed": False}
    for marker in reversed(list(item.iter_markers("agent_trace"))):
        if marker.args or marker.kwargs.keys() - options.keys():
            pytest.fail("The marker agent_trace takes only agent=NAME and sandboxed=True.", pytrace=False)
        options |= marker.kwargs
    return options


def _temporary_folders(request: pytest.FixtureRequest) -> dict[str, str]:
    """The folders that pytest makes anew for each run, as far as the test uses them."""
    folders = {}
    if "tmp_path" in request.fixturenames:
        folders["tmp"] = str(request.getfixturevalue("tmp_path"))
    if "tmp_path_factory" in request.fixturenames:
        folders["basetemp"] = str(request.getfixturevalue("tmp_path_factory").getbasetemp())
    return folders
