"""The plugin as pytest sees it: its options, its fixture, and its part in each phase of a test."""

import os
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from tracecli.pytest_plugin.agent_trace import AgentTrace
from tracecli.pytest_plugin.sdks import Sdks
from tracecli.pytest_plugin.worker import WorkerProcess

if TYPE_CHECKING:
    from tracecli.pytest_plugin.diversion import Diversion

_NAME = "agent_trace"
_MARKER = (
    "agent_trace(agent='pytest', sandboxed=False): use that fixture. `agent` chooses the profile of rules. "
    "`sandboxed` says that the tools are fakes or in a sandbox, so that a recorded call may name any path."
)


class _Session:
    """What the tests of one process share."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self.is_collecting = config, True
        self.sdks, self.worker = Sdks(self._needs_no_key), WorkerProcess(config.rootpath)
        config.add_cleanup(self.sdks.close)
        config.add_cleanup(self.worker.close)

    @property
    def is_recording(self) -> bool:
        """Whether --record-traces was given. The first conftests are imported before all options are parsed."""
        parsed = (self._config.option, self._config.known_args_namespace)
        return any(getattr(options, "record_traces", False) for options in parsed)

    @property
    def store(self) -> str:
        named = self._config.getini("trace_store")
        return str(self._config.rootpath / named) if named else ""

    def divert(self) -> "Diversion":
        from tracecli.pytest_plugin.diversion import Diversion  # which other tests need not wait for

        return Diversion(self.sdks, self.worker, is_recording=self.is_recording)

    def _needs_no_key(self, builder: Path) -> bool:
        """Whether a client that the file `builder` builds now may be for playing back."""
        if self.is_recording:
            return False
        if not self.is_collecting:  # once a test has begun, the variable holds a dummy
            return bool(self.sdks.watcher and not self.sdks.watcher.has_proxy)
        if any(map(builder.match, self._config.getini("python_files"))):
            return _NAME.encode() in builder.read_bytes()
        return self._has_traces

    @cached_property
    def _has_traces(self) -> bool:
        return bool(self.worker.ask("has_traces", store=self.store))


@dataclass
class _Test:
    """What is known of a test that takes `agent_trace`. Its `outcome` is None until its body has run to an end."""

    diversion: "Diversion"
    outcome: str | None = None
    last_faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


_SESSION, _TEST, _IN_BODY = pytest.StashKey[_Session](), pytest.StashKey[_Test](), pytest.StashKey[bool]()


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
    _session(session.config).is_collecting = False


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if _NAME in getattr(item, "fixturenames", ()) or item.get_closest_marker(_NAME):
        item.stash[_TEST] = _Test(_session(item.config).divert())


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(request: pytest.FixtureRequest) -> Generator[None, object, object]:
    """A fixture of ours that outlives its test may no more call a model at its end than at its start."""
    session = _session(request.config)
    if request.scope == "function" or not session.sdks.watcher:
        return (yield)
    ending = ExitStack()
    request.addfinalizer(ending.close)  # they run in reverse
    value = yield
    request.addfinalizer(lambda: ending.enter_context(closing(session.divert())))
    return value


@pytest.fixture(autouse=True)
def _agent_trace_first(request: pytest.FixtureRequest) -> None:
    """Another of the test's fixtures may run the agent."""
    if _TEST in request.node.stash:
        request.getfixturevalue(_NAME)


@pytest.fixture
def agent_trace(request: pytest.FixtureRequest) -> Iterator[AgentTrace]:
    """The test's traffic with OpenAI or Anthropic, which --record-traces records and which is otherwise played back."""
    item, session = request.node, _session(request.config)
    if _TEST not in item.stash:  # it was asked for by `getfixturevalue`
        item.stash[_TEST] = _Test(session.divert())
    test = item.stash[_TEST]
    begun = session.worker.ask(
        "begin",
        file=str(item.path),
        names=[node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item)],
        store=session.store,
        is_recording=session.is_recording,
        folders=_temporary_folders(request),
        environment=dict(os.environ),
        **_options(item),
    )
    test.diversion.begin(begun["variables"])
    yield AgentTrace(begun["trace_id"], session.worker)
    test.last_faults = _faults(item, "teardown", has_passed=test.outcome == "passed")
    with closing(test.diversion):
        test.notes = session.worker.ask("end", outcome=test.outcome)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """A report that is made meanwhile is a subtest's, and ends no phase."""
    item.stash[_IN_BODY] = True
    try:
        return (yield)
    finally:
        del item.stash[_IN_BODY]


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    """Fail a phase in which the traffic left the recording, even if it was expected to fail."""
    report = yield
    if not (test := item.stash.get(_TEST, None)) or _IN_BODY in item.stash:
        return report
    if faults := test.last_faults + _faults(item, call.when, has_passed=report.passed):
        if (error := call.excinfo) and str(error.value) not in faults:
            faults.append(f"The test then raised {error.typename}: {error.value}")
        report.outcome, report.longrepr = "failed", "\n".join(faults)
        vars(report).pop("wasxfail", None)
    if call.when == "call":
        test.outcome = "failed" if hasattr(report, "wasxfail") and report.skipped else report.outcome
    elif call.when == "teardown":
        report.trace_notes = test.notes  # xdist carries a report's attributes to the process that prints
        test.diversion.close()  # if the setup never came to the fixture
        del item.stash[_TEST]
    return report


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (report for listed in terminalreporter.stats.values() for report in listed)
    if notes := Counter(note for report in reports for note in getattr(report, "trace_notes", ())):
        terminalreporter.section("traces")
        for note, tests in notes.items():
            terminalreporter.line(f"{tests:,} test{'s' * (tests > 1)}: {note}")


def _session(config: pytest.Config) -> _Session:
    if _SESSION not in config.stash:
        config.stash[_SESSION] = _Session(config)
    return config.stash[_SESSION]


def _faults(item: pytest.Item, phase: str, *, has_passed: bool) -> list[str]:
    """The lines that tell what has gone wrong since the last look, at the end of one of the test's phases."""
    test, worker = item.stash[_TEST], _session(item.config).worker
    faults = list(dict.fromkeys(test.diversion.refusals))
    test.diversion.refusals.clear()
    if test.diversion.has_proxy:
        try:
            test.diversion.share_environment()
            faults += worker.ask("faults", phase=phase, has_passed=has_passed)
        except pytest.fail.Exception as error:
            faults.append(str(error))
    return faults


def _options(item: pytest.Item) -> dict[str, Any]:
    options = {"agent": "pytest", "sandboxed": False}
    for marker in reversed(list(item.iter_markers(_NAME))):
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
