"""What each of the viewer's pages asks for, and how long it waits."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evaluators.rulebook.labels import LabelFiles
from replay.diffs.diff import diff
from replay.diffs.results import Diff
from replay.evaluation.results import TraceResult
from replay.evaluation.views import VERDICT_VIEWS, names_reached_by
from tracecli.viewer.data import search
from tracecli.viewer.data.refresh import Refresher, State
from tracecli.viewer.data.scoring import StoreScorer
from tracecli.viewer.data.sql import QueryPage, View, query_page, schema
from tracecli.viewer.data.transcript import Place, Transcript, read_transcript
from tracecli.viewer.data.workers import RecentTasks, Workers, WorkerTask
from tracestore import Store
from tracestore.backends.local import LocalBackend
from tracestore.errors import InputError, QueryError
from tracestore.git.repository import commit_of
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import subquery

# In seconds. A page waits for work that will soon be done; otherwise it shows what there is, and says so.
_SOON = 15.0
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

    def __init__(self, store: Store, profile: str | None = None, rules_dirs: Sequence[Path] = ()) -> None:
        if not isinstance(store.path, Path):
            remedy = f"View a copy: trace export --store {store.path} --to FOLDER && trace view --store FOLDER"
            raise InputError("The viewer reads only a local store.", remedy)
        self.store, self._backend, self._workers = store, LocalBackend(store.path), Workers()
        self._diffing = partial(_diff, store, profile, rules_dirs)
        self._scorer = StoreScorer(self._backend, store.cache)
        self._refresher = Refresher(self._scorer, profile, rules_dirs, self._workers, self._forget_verdicts)
        self._searches: RecentTasks[tuple[int, pa.Table]] = RecentTasks(3)
        self._single_scores: RecentTasks[TraceResult] = RecentTasks(3)
        self._diffs: RecentTasks[Diff] = RecentTasks(1)
        self._schemas: RecentTasks[View] = RecentTasks(1)

    def close(self) -> None:
        self._workers.close()

    def now(self) -> State:
        """The state as the files are now."""
        return self._refresher.refresh()

    def state(self, *, complete: bool = False) -> State:
        """The state with the verdicts that will soon be there. `complete` waits for all, however long that takes."""
        while True:
            state = self.now().after(None) if complete else _soon(self.now())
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

    def transcript(self, prefix: str, place: Place) -> tuple[State, Transcript]:
        state = self.now()
        trace_id, file = state.index.find(prefix)
        state = state.after(_SOON) if state.is_small else state
        if not ((result := state.index.result(trace_id)) or state.problem or state.is_small):  # it skips the queue
            work = partial(self._scorer.result, state.evaluators, state.index.by_file(), trace_id, file)
            found, _ = self._single_scores.get((trace_id, state.listing), partial(self._workers.start, work), _SOON)
            result = next(iter(found), None)
        with self._backend.shared(), closing(self._alone(trace_id)) as snapshot:
            return state, read_transcript(snapshot, self.store, trace_id, result, state.evaluators, place)

    def diff(self) -> tuple[State, Diff | None]:
        """The working tree against `HEAD`, or None while that is being worked out."""
        state = self.now()
        if state.unreadable:
            raise InputError(state.unreadable)
        project = state.evaluators.project
        if not (commit := commit_of(project.root, "HEAD")):
            raise NothingCommittedError(f"{project.root} has no commit to compare with.")
        key = (
            commit,
            state.listing,
            repr(LabelFiles(project, self.store.path).read()),
            tuple(state.evaluators.cases.errors),
        )
        found, _ = self._diffs.get(key, partial(self._workers.start, self._diffing, background=True), _patience(state))
        return state, next(iter(found), None)

    def schema(self, state: State) -> list[View]:
        def start() -> WorkerTask[View]:
            return self._workers.start(partial(schema, state.evaluators, _scored(state, set())))

        return self._schemas.get(None, start, _SOON)[0]

    def query(
        self, state: State, sql: str, page: int, seconds: float, cell: Callable[[Any], Any]
    ) -> tuple[State | None, QueryPage]:
        """A page of a query's rows, with the state of the verdicts if the query reads any."""
        subquery(sql)
        if named := names_reached_by(sql, state.evaluators.rulebook) & VERDICT_VIEWS.keys():
            state = _soon(state)
        if problem := state.problem if named else state.unreadable:
            raise QueryError(problem)
        task = self._workers.start(
            partial(query_page, self.store, state.evaluators, _scored(state, named), sql, page, cell)
        )
        task.wait(seconds)
        task.cancel()
        if task.failure:
            raise QueryError(task.failure.message)
        if not task.items:
            remedy = "Narrow it, start the viewer with a longer --sql-timeout, or use `trace sql`, which has no limit."
            raise QueryError(f"The query was stopped after {seconds:g} s.", remedy)
        return state if named else None, task.items[0]

    def _alone(self, trace_id: str) -> Snapshot:
        _, file = self._refresher.current_index().find(trace_id)  # it may have been compacted since
        return Snapshot([file, *self._backend.files(ANSWERS_SUFFIX)], only=trace_id)

    def _forget_verdicts(self) -> None:
        for tasks in (self._single_scores, self._diffs, self._schemas):
            tasks.clear()


def _soon(state: State) -> State:
    return state.after(_SOON if state.is_small else _FROM_THE_CACHE)


def _patience(state: State) -> float:
    return _SOON if state.is_small else _A_MOMENT


def _diff(store: Store, profile: str | None, rules_dirs: Sequence[Path]) -> Iterator[Diff]:
    yield diff(store=store, profile=profile, rules_dirs=rules_dirs, allow_empty=True)


def _scored(state: State, named: set[str]) -> dict[str, pa.Table]:
    """The views of verdicts, with rows in those that are `named`."""
    with state.index.tables() as tables:
        return {name: tables.arrow(f"FROM viewer.{name} WHERE ?", name in named) for name in VERDICT_VIEWS}
