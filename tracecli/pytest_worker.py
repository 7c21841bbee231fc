"""The process that does the pytest plugin's work. It answers a JSON line on its standard input with one of its own."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from recorder.normalize.jsontext import without
from recorder.proxy.drift import Drift
from recorder.proxy.guard import Refusal
from recorder.proxy.matcher import Miss
from replay.runs.recorded_tests import RecordedTest, StoredTests
from tracecli.reports.replay import drift_lines, stop_lines
from tracestore import Store, TraceError
from tracestore.errors import InputError
from tracestore.model.events import Event, Json

_UNRECORDED = "This test has no recorded trace. Record one with `pytest --record-traces`."
_LEFT = "The test has left its recorded trace, {}. If that is meant, record it again with `pytest --record-traces`."
_SANDBOXED = "If its tools are fakes or sandboxed, mark the test `@pytest.mark.agent_trace(sandboxed=True)`."


class PytestWorker:
    """The answers to the plugin's questions, a method for each. They are about the test that was begun last."""

    def __init__(self, stack: ExitStack) -> None:
        self._stored = cache(lambda path: StoredTests(Store(path, cache=False), stack))
        self._closer = stack.enter_context(ThreadPoolExecutor())
        self._current: RecordedTest | None = None
        self._told: list[Miss | Refusal | Drift] = []

    @property
    def _test(self) -> RecordedTest:
        if not self._current:
            raise InputError("agent_trace was used after its test had ended.")
        return self._current

    def close(self) -> None:
        if self._current:
            self._closer.submit(self._current.close)  # which takes longer than most tests
        self._current, self._told = None, []

    def begin(self, file: str, store: str, environment: dict[str, str], **options: Any) -> Json:
        self.close()
        os.environ.clear()
        os.environ.update(environment)
        self._current = test = RecordedTest(Path(file), stored=self._stored(Store(store).path), **options)
        return {"trace_id": test.trace_id, "variables": test.proxy.variables}

    def has_traces(self, store: str) -> bool:
        return self._stored(Store(store).path).has()

    def learn(self, environment: dict[str, str]) -> None:
        self._test.redactor.learn_variables(environment)

    def route(self, provider: str, upstream: str) -> str:
        return self._test.route(provider, upstream)

    def tool_calls(self) -> list[Json]:
        named = ("seq", "tool", "output", "status")
        calls = self._events("tool_call")
        return [_fields(call, named) | {"name": call.native_tool, "args": call.args or {}} for call in calls]

    def model_calls(self) -> list[Json]:
        named = ("seq", "model", "input_tokens", "output_tokens", "status")
        return [_fields(call, named) for call in self._events("model_call")]

    def score(self) -> Json:
        result = self._test.score()
        return {"rules": result.rules, "violations": [without(asdict(each), "expected") for each in result.violations]}

    def faults(self, phase: str, has_passed: bool) -> list[str]:
        """The lines that tell of the misses, refusals and drift that are new."""
        test = self._test
        found = test.end_phase(phase, has_passed=has_passed)
        stops: list[Miss | Refusal] = [*found.misses, *found.refusals]
        stops = [each for each in stops if each not in self._told]
        drift = [each for each in found.drift if each not in self._told]
        self._told += [*stops, *drift]
        if not (stops or drift):
            return []
        if not test.original:
            return [_UNRECORDED]
        lines = [*drift_lines(drift, True, set()), *(line for stop in stops for line in stop_lines(stop, True))]
        return [*lines, _SANDBOXED] if found.refusals else [_LEFT.format(test.trace_id), *lines]

    def end(self, outcome: str | None) -> list[str]:
        with closing(self):
            return self._test.finish(outcome)

    def _events(self, kind: str) -> list[Event]:
        trace = self._test.trace()
        return [event for event in (trace.events if trace else ()) if event.kind == kind and not event.copied]


def serve() -> None:
    """Answer questions until an empty line, or until the plugin has gone."""
    with ExitStack() as stack, closing(PytestWorker(stack)) as worker:
        while line := sys.stdin.readline().strip():
            number, question, arguments = json.loads(line)
            try:
                reply = {"answer": getattr(worker, question)(**arguments)}
            except (TraceError, OSError) as error:
                reply = {"error": str(error)}
            print(json.dumps(reply | {"number": number}), flush=True)


def _fields(event: Event, names: tuple[str, ...]) -> Json:
    return {name: getattr(event, name) for name in names}
