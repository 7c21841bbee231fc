"""The scoring of the viewer's store, as work for a worker."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation import batches
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.results import TraceResult
from replay.evaluation.scorer import score
from replay.evaluation.survey import surveyed
from tracecli.viewer.data.index import Scores
from tracestore.backends.cache import Cache
from tracestore.backends.local import LocalBackend
from tracestore.query.prices import price_calls
from tracestore.query.snapshot import Snapshot, contents_of


class StoreScorer(NamedTuple):
    """The scorer of a local store, for a worker. The rules that compare traces see all `traces` of the index."""

    backend: LocalBackend
    cache: bool

    def scores(self, evaluators: Evaluators, traces: batches.TracesByFile) -> Iterator[Scores]:
        """The scores of `traces`, a batch at a time."""
        for snapshot, surveying in self._batches(evaluators, traces, traces):
            score(snapshot, surveying)
            price_calls(snapshot, evaluators.project.settings.prices)
            yield Scores.in_tables(snapshot)

    def result(
        self, evaluators: Evaluators, traces: batches.TracesByFile, trace_id: str, file: Path
    ) -> Iterator[TraceResult]:
        for snapshot, surveying in self._batches(evaluators, traces, {file: [trace_id]}):
            yield from evaluate_snapshot(snapshot, surveying, figures=False).traces

    def _batches(
        self, evaluators: Evaluators, traces: batches.TracesByFile, wanted: batches.TracesByFile
    ) -> Iterator[tuple[Snapshot, Evaluators]]:
        with self.backend.shared():
            cache = Cache.of(self.backend.path, contents_of(self.backend)[1]) if self.cache else None
        with batches.opened(self.backend, traces if evaluators.comparing else {}) as whole:
            whole.cache = cache
            evaluators = surveyed(whole, evaluators)
        for snapshot in batches.each_batch(self.backend, wanted):
            snapshot.cache = cache
            yield snapshot, evaluators
