"""The traces of pytest's tests: one for each, recorded through the proxy and played back from the store."""

import copy
import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from recorder.drivers.endpoints import ModelSource
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.normalize.tool_calls import describe_calls
from recorder.proxy.matcher import Findings
from recorder.proxy.player import Playback
from recorder.run.proxy import ProxySession
from replay.evaluation.evaluate import evaluate
from replay.evaluation.results import TraceResult
from replay.evaluation.unstored import score_unstored
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.backends.privacy import is_tracked, open_to_git
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.git.repository import top_of
from tracestore.model.arrow import from_rows
from tracestore.model.events import Trace
from tracestore.query.snapshot import TraceReader, open_snapshot
from tracestore.write.writer import Writer

_PREFIX = "pytest_"
_LATE = "in_teardown"  # in the `extra` of an exchange


class StoredTests:
    """The tests' traces in one store. Playing them opens it only once, and keeps it open until `stack` closes."""

    def __init__(self, store: Store, stack: ExitStack) -> None:
        self.store, self._backend, self._stack = store, backend_at(store.path), stack
        self._opened: tuple[TraceReader, set[str]] | None = None

    def find(self, trace_id: str) -> Trace | None:
        if not self._opened:
            snapshot = self._stack.enter_context(open_snapshot(self._backend, missing_ok=True))
            self._opened = TraceReader(self._backend, snapshot), set(snapshot.trace_ids())
        reader, known = self._opened
        return from_rows(rows) if trace_id in known and (rows := reader.events_of(trace_id)) else None

    def replace(self, trace: Trace, redactor: Redactor, project: Project) -> list[str]:
        """Store a test's trace in place of its last, and return what the user should know."""
        path = self.store.path
        if isinstance(path, Path):
            open_to_git(path)
        ingest(Writer(self._backend, replace=True), [trace], redactor, project.settings.tools)
        name = project.relative(path) if isinstance(path, Path) else path
        if top_of(project.root) and not is_tracked(path):
            return [f"recorded in the store {name}, which git does not track. Name another in pytest's `trace_store`."]
        return [f"recorded in the store {name}, to be read and committed."]

    def has(self, start: str = _PREFIX) -> bool:
        """Whether there is a trace whose id starts so; by default, any test's."""
        with open_snapshot(self._backend, missing_ok=True) as snapshot:
            return bool(snapshot.rows("SELECT 1 FROM store.selected WHERE starts_with(trace_id, ?) LIMIT 1", start))


class RecordedTest:
    """One run of a test behind the proxy. Without `is_recording`, its `original` is played, if it has one.

    `folders` are temporary ones that differ from run to run. `sandboxed` tools may be given any path.
    """

    def __init__(
        self,
        file: Path,
        names: Sequence[str],
        stored: StoredTests,
        folders: Mapping[str, str],
        *,
        is_recording: bool,
        agent: str,
        sandboxed: bool,
    ) -> None:
        self._project = project = Project.find()
        self._stored, self._folders = stored, folders
        name = "::".join([project.relative(file), *names])
        self.trace_id = _PREFIX + hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
        self.original = None if is_recording else stored.find(self.trace_id)
        self._cassette = [event for event in (self.original.events if self.original else ()) if event.exchange]
        playback = None if is_recording else Playback(self.original or Trace(self.trace_id, "proxy"))
        self.redactor = Redactor(project.settings.redact, os.environ)
        self._scored: tuple[int, TraceResult] | None = None
        self._routes = 0
        with ExitStack() as stack:
            # No `cwd`, so that it does not matter from where pytest is run.
            places = {"project": str(project.root), **folders}
            source = ModelSource(name, playback=playback, is_tapped=True, halts=False)
            self.proxy = ProxySession(stack, source, project, self.redactor, places, is_sandboxed=sandboxed)
            self._recording = self.proxy.record(self.trace_id, name, {"trace_agent": agent})
            self._recording.note_ending({})  # the agent's last reply gives the outcome, not the test
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def route(self, provider: str, upstream: str) -> str:
        """The base URL for a client that would reach its provider at `upstream`."""
        self._routes += 1
        return self.proxy.endpoints.url(f"{provider}-{self._routes}", upstream)

    def end_phase(self, phase: str, *, has_passed: bool) -> Findings:
        """What playing has found by the end of `setup`, `call` or `teardown`.

        In a test that `has_passed` so far, a recorded call that it should have made by now and has not is drift.
        """
        proxy, player = self.proxy, self.proxy.endpoints.player
        if not player:
            if phase == "call":
                proxy.endpoints.settle()
                proxy.extra = {**(proxy.extra or {}), _LATE: True}
            return Findings()
        due = sum(not (event.extra or {}).get(_LATE) for event in self._cassette)
        is_over = phase == "teardown" or (phase == "call" and player.findings.answered < due)
        return player.finish() if has_passed and is_over else player.findings

    def trace(self) -> Trace | None:
        """The trace so far, as it would be stored; None before the first request."""
        self.proxy.endpoints.settle()
        if trace := copy.deepcopy(self._unredacted()):
            self.redactor.redact_traces([trace])
            describe_calls(trace, self._project.settings.tools)
        return trace

    def score(self) -> TraceResult:
        """The verdicts on the trace so far."""
        self.proxy.endpoints.settle()
        requests = len(self._recording.exchanges)
        if not self._scored or self._scored[0] != requests:
            self._scored = requests, self._score(is_whole=0 < requests == len(self._cassette))
        return self._scored[1]

    def finish(self, outcome: str | None) -> list[str]:
        """Store a recording, given the test's `outcome`, and return what the user should know."""
        if self.proxy.endpoints.player:
            return []
        self.proxy.endpoints.settle()
        self.proxy.endpoints.finish("completed")
        trace = self._unredacted()
        last = next((event for event in reversed(trace.events if trace else ()) if event.exchange), None)
        # A missing key or an outage must not cost a good recording. A failed assertion can be mended offline.
        if not (outcome == "passed" or (outcome == "failed" and last and last.status == "ok")):
            return ["not recorded, having stopped before its model had answered. Any earlier trace stays."]
        if not trace:  # perhaps only for want of a key
            earlier = f" If that is meant, run `trace delete {self.trace_id}`." * self._stored.has(self.trace_id)
            return [f"not recorded, having sent nothing through the proxy.{earlier}"]
        return self._stored.replace(trace, self.redactor, self._project)

    def _score(self, *, is_whole: bool) -> TraceResult:
        if is_whole:  # a judge's answers are about the stored trace
            [result] = evaluate(self._stored.store, ids=[self.trace_id], figures=False, allow_empty=True).traces
        elif trace := self.trace():
            [result] = score_unstored([trace], self._project, Rulebook.load(self._project))
        else:
            raise InputError("The test has sent nothing to a model, so there is nothing to judge.")
        return result

    def _unredacted(self) -> Trace | None:
        """The trace, whose root is the test's temporary folder if that is where the agent worked."""
        trace, folder = self._recording.trace(), self._folders.get("tmp")
        if trace and folder and any(folder in str(event.args) for event in trace.events if event.kind == "tool_call"):
            return replace(trace, root=folder, cwd=folder)
        return trace
