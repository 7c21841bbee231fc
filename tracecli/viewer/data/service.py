"""What each of the viewer's pages asks for, and how long it waits."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from evaluators.rulebook.labels import Label, LabelFiles
from replay.diffs.diff import diff
from replay.diffs.results import Diff
from replay.evaluation.results import TraceResult
from tracecli.viewer.data import search
from tracecli.viewer.data.console import Console
from tracecli.viewer.data.glance import Glance, read_glance
from tracecli.viewer.data.refresh import Refresher, State
from tracecli.viewer.data.scoring import StoreScorer
from tracecli.viewer.data.transcript import Place, Transcript, read_transcript
from tracecli.viewer.data.workers import RecentTasks, Workers, WorkerTask
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.errors import InputError, QueryError
from tracestore.git.repository import commit_of
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.query.snapshot import Snapshot, restarting

# In seconds. A page waits for work that will soon be done; otherwise it shows what there is, and says so.
SOON = 15.0
_FROM_THE_CACHE = 2.0
_A_MOMENT = 0.5


class Search(NamedTuple):
    """The hits so far, in so many `searched` traces."""

    hits: list[pa.Table]
    searched: int
    done: bool


class NothingCommittedError(InputError):
    """The error of the Diff page in a project with no commit."""


class Viewer:
    """The service behind the pages. Any thread may use it. It locks the store only while it reads."""

    def __init__(self, store: Store, profile: str | None, rules_dirs: Sequence[Path], sql_seconds: float) -> None:
        self.store, self.rules_dirs = store, rules_dirs
        self._backend, self._workers = backend_at(store.path), Workers()
        self.console = Console(store, profile, rules_dirs, self._workers, sql_seconds)
        self._diffing = partial(_diff, store, profile, rules_dirs)
        self._scorer = StoreScorer(self._backend, store.cache)
        self._refresher = Refresher(self._scorer, profile, rules_dirs, self._workers, self._forget_verdicts)
        self._searches: RecentTasks[tuple[int, pa.Table]] = RecentTasks(3)
        self._single_scores: RecentTasks[TraceResult] = RecentTasks(3)
        self._glances: RecentTasks[Glance] = RecentTasks(5)
        self._diffs: RecentTasks[Diff] = RecentTasks(1)

    def close(self) -> None:
        self._workers.close()

    def now(self) -> State:
        """The state as the files are now."""
        return self._refresher.refresh()

    def state(self, *, complete: bool = False) -> State:
        """The state with the verdicts that will soon be there. `complete` waits for all, however long that takes."""
        while True:
            state = self.now().after(None) if complete else soon(self.now())
            if not (complete and state.pending) or state.problem:
                return state

    def search(self, state: State, text: str, *, complete: bool = False) -> Search:
        def start() -> WorkerTask[tuple[int, pa.Table]]:
            work = partial(search.hits, self._backend, state.index.by_file(), text)
            return self._workers.start(work, background=True)

        while True:
            found, done = self._searches.get((text, state.listing), start, None if complete else _patience(state))
            if done or not complete:
                return Search([table for _, table in found], sum(searched for searched, _ in found), done)

    def resolve(self, prefix: str) -> str:
        return self._refresher.current_index().find(prefix)[0]

    def labels(self, state: State) -> list[Label]:
        return LabelFiles(state.evaluators.project, self.store.path).read()

    def glance(self, state: State, prefix: str) -> Glance:
        trace_id, file = state.index.find(prefix)
        work = partial(read_glance, self._backend, state.evaluators, trace_id, file)
        if not (found := self._glances.get((trace_id, file), partial(self._workers.start, work), SOON)[0]):
            raise QueryError("The summary of this trace is not ready yet.", "Reload.")
        return found[0]

    def result(self, state: State, prefix: str) -> tuple[State, TraceResult | None]:
        """A trace's result, for which it skips the queue of a big store."""
        trace_id, file = state.index.find(prefix)
        state = state.after(SOON) if state.is_small else state
        if not ((result := state.index.result(trace_id)) or state.problem or state.is_small):
            work = partial(self._scorer.result, state.evaluators, state.index.by_file(), trace_id, file)
            try:
                found, _ = self._single_scores.get((trace_id, state.listing), partial(self._workers.start, work), SOON)
            except QueryError as error:
                return replace(state, failure=str(error)), None
            result = next(iter(found), None)
        return state, result

    @restarting
    def transcript(self, state: State, prefix: str, result: TraceResult | None, place: Place) -> Transcript:
        with self._backend.shared():
            trace_id, file = self._refresher.current_index().find(prefix)  # it may have been compacted since
            with closing(Snapshot([file, *self._backend.files(ANSWERS_SUFFIX)], only=trace_id)) as snapshot:
                return read_transcript(snapshot, self.store, state.index, trace_id, result, state.evaluators, place)

    def diff(self) -> tuple[State, Diff | None]:
        """The working tree against `HEAD`, or None while that is being worked out."""
        state = self.now()
        if state.unreadable:
            raise InputError(state.unreadable)
        project = state.evaluators.project
        if not (commit := commit_of(project.root, "HEAD")):
            raise NothingCommittedError(f"{project.root} has no commit to compare with.")
        key = commit, state.listing, repr(self.labels(state)), tuple(state.evaluators.cases.errors)
        found, _ = self._diffs.get(key, partial(self._workers.start, self._diffing, background=True), _patience(state))
        return soon(state), next(iter(found), None)  # for the traces' names

    def _forget_verdicts(self) -> None:
        for tasks in (self._single_scores, self._glances, self._diffs):
            tasks.clear()
        self.console.forget_schema()


def soon(state: State) -> State:
    """The state with the verdicts that are worth a page's wait."""
    return state.after(SOON if state.is_small else _FROM_THE_CACHE)


def _patience(state: State) -> float:
    return SOON if state.is_small else _A_MOMENT


def _diff(store: Store, profile: str | None, rules_dirs: Sequence[Path]) -> Iterator[Diff]:
    yield diff(store=store, profile=profile, rules_dirs=rules_dirs, allow_empty=True)
