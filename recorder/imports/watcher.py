"""The watcher behind `trace import --watch`."""

import time
from collections.abc import Iterator
from contextlib import suppress

from recorder.imports.discovery import Bundle
from recorder.imports.importer import Importer, ImportResult
from recorder.process.signals import Stop, StoppedError
from tracestore.model.events import MID_TURN, Trace
from tracestore.write.merge import span_of

_PAUSE_SECONDS = 1.0
_ABANDONED_SECONDS = 600


class Watcher:
    """A loop that looks at the logs again and again, and stores a session whenever a turn of it has ended."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer
        self._seen: set[str] | None = None
        self._due: dict[str, float] = {}  # by stamp: when a bundle that was read is worth reading again, unchanged
        self._reported: set[str] = set()

    def follow(self) -> Iterator[ImportResult]:
        """The result of each round, until Ctrl-C."""
        stop = Stop()
        with stop.on_signals(), suppress(StoppedError):
            while True:
                began = time.monotonic()
                yield self.round()
                stop.sleep(min(max(_PAUSE_SECONDS, 3 * (time.monotonic() - began)), 10 * _PAUSE_SECONDS))
        self._seen = None
        yield self.round()

    def round(self) -> ImportResult:
        """Import the logs that are due.

        One is read once it is the same for two rounds, so a busy agent costs little.
        """
        result = ImportResult()
        bundles = self._importer.find(self._importer.request.paths, result)
        stamps = {bundle.stamp for bundle in bundles}
        quiet = stamps if self._seen is None else stamps & self._seen
        due = [bundle for bundle in bundles if bundle.stamp in quiet and self._due.get(bundle.stamp, 0) <= time.time()]
        self._seen = stamps
        self._due = {stamp: when for stamp, when in self._due.items() if stamp in stamps}
        if due:
            self._due |= {bundle.stamp: float("inf") for bundle in due}
            self._importer.store(due, result, progress=lambda *_: None, hold=self._is_in_a_turn)
            self._importer.save_cache()
        result.problems[:] = [problem for problem in result.problems if problem not in self._reported]
        self._reported.update(result.problems)
        for gap, places in result.gaps.found.items():
            new = {place: file for place, file in places.items() if gap.describe([place]) not in self._reported}
            self._reported.update(gap.describe([place]) for place in new)
            result.gaps.found[gap] = new
        result.gaps.found = {gap: places for gap, places in result.gaps.found.items() if places}
        return result

    def _is_in_a_turn(self, bundle: Bundle, trace: Trace) -> bool:
        span = span_of(trace) if trace.outcome_reason == MID_TURN else None
        if not span or (abandoned := span.last.timestamp() + _ABANDONED_SECONDS) <= time.time():
            return False
        self._due[bundle.stamp] = min(abandoned, self._due[bundle.stamp])
        return True
