"""The scoring of the viewer's store, as work for a worker."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation import batches
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.results import TraceResult
from replay.evaluation.scorer import score
from replay.evaluation.survey import surveyed
from tracecli.viewer.data.index import Facts, Scores
from tracestore.backends.base import Backend
from tracestore.backends.cache import Cache
from tracestore.backends.files import StoreFile
from tracestore.errors import InputError, QueryError
from tracestore.query.snapshot import Snapshot, contents_of


class StoreScorer(NamedTuple):
    """The scorer of a store, for a worker. The rules that compare traces see all `traces` of the index."""

    backend: Backend
    cache: bool

    def scores(self, evaluators: Evaluators, traces: batches.TracesByFile, judging: bool) -> Iterator[Facts | Scores]:
        """The facts of `traces` and, if `judging`, their scores, a batch at a time.

        A rule's failure is raised last, so that every trace still gets its facts.
        """
        failure, folder = None, self._cache()
        surveying = cache(lambda: self._surveyed(evaluators, traces, folder))
        for snapshot in self._batches(traces, folder):
            yield Facts.of(snapshot, evaluators)
            if judging and not failure:
                try:
                    score(snapshot, surveying())
                    yield Scores.in_tables(snapshot)
                except (InputError, QueryError) as error:
                    failure = error
        if failure:
            raise failure

    def result(
        self, evaluators: Evaluators, traces: batches.TracesByFile, trace_id: str, file: StoreFile
    ) -> Iterator[TraceResult]:
        folder = self._cache()
        surveying = self._surveyed(evaluators, traces, folder)
        for snapshot in self._batches({file: [trace_id]}, folder):
            yield from evaluate_snapshot(snapshot, surveying, figures=False).traces

    def _surveyed(self, evaluators: Evaluators, traces: batches.TracesByFile, folder: Cache | None) -> Evaluators:
        with batches.opened(self.backend, traces if evaluators.comparing else {}) as whole:
            whole.cache = folder
            return surveyed(whole, evaluators)

    def _batches(self, traces: batches.TracesByFile, folder: Cache | None) -> Iterator[Snapshot]:
        for snapshot in batches.each_batch(self.backend, traces):
            snapshot.cache = folder
            yield snapshot

    def _cache(self) -> Cache | None:
        with self.backend.shared():
            return Cache.of(self.backend.path, contents_of(self.backend)[1]) if self.cache else None
