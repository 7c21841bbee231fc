"""Keeps a board current while the store and the rules change, and runs the slow work beside it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evaluators.labels import read_labels
from replay.browsing import VERDICT_VIEWS, names_reached_by
from replay.differences import Diff
from replay.diffing import diff
from replay.results import TraceResult
from replay.viewing import querying, scanning
from replay.viewing.board import Board, Scores, catalogue_of
from replay.viewing.jobs import Job, Recent
from replay.viewing.judges import Judges
from replay.viewing.transcript import Place, Transcript, read_transcript
from tracestore import Store, TraceError
from tracestore.errors import InputError, QueryError
from tracestore.folder import Folder
from tracestore.git import commit_of
from tracestore.selection import resolve_id
from tracestore.snapshot import Snapshot, open_snapshot
from tracestore.sqltext import subquery

# In seconds. A page waits for work that will soon be done; otherwise it shows what there is, and says so.
_SOON = 15.0
_A_MOMENT = 0.5
_ONE_TRACE = 3.0


class State(NamedTuple):
    """`problem` is why `pending` traces will get no verdict. `judges` are the last that could be read."""

    board: Board
    judges: Judges
    traces: int
    pending: int
    problem: str | None


class Search(NamedTuple):
    hits: list[pa.Table]
    searched: int
    done: bool


class Viewer:
    """Any thread may use it. It locks the store only while it reads."""

    def __init__(self, store: Store, profile: str | None = None, rules_dirs: Sequence[Path] = ()) -> None:
        self.store, self._folder, self._profile, self.rules_dirs = store, Folder(store.path), profile, rules_dirs
        self._lock, self._closed = threading.RLock(), False
        self._listing: tuple[Path, ...] | None = None
        self._judges = Judges.load((), profile, rules_dirs)
        self._unreadable: str | None = None
        self._board = Board()
        self._scoring: Job[Scores] | None = None
        self._scored_listing: tuple[Path, ...] | None = None
        self._searches: Recent[tuple[int, pa.Table]] = Recent(3)
        self._queries: Recent[querying.Answer] = Recent(3)
        self._single_scores: Recent[Scores] = Recent(3)
        self._diffs: Recent[Diff] = Recent(1)
        self._schemas: Recent[querying.View] = Recent(1)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop_judging()
            self._searches.clear()
            self._queries.clear()

    def state(self, *, complete: bool = False) -> State:
        """As the files are now. `complete` waits for every verdict, however long that takes."""
        state, job = self._refresh(), self._scoring
        while job and state.pending and not state.problem and (complete or state.pending <= scanning.FIRST_BATCH):
            if not job.wait(None if complete else _SOON):
                break
            state, earlier, job = self._refresh(), job, self._scoring
            if job is earlier:
                break
        return state

    def search(self, text: str, state: State, *, complete: bool = False) -> Search:
        with self._lock:
            job = self._searches.get(
                (text, self._listing), lambda: self._start(scanning.hits, self._folder, self._by_file, text, slow=True)
            )
        done = job.wait(None if complete else _SOON if state.traces <= scanning.FIRST_BATCH else _A_MOMENT)
        if job.error:
            raise QueryError(job.error)
        found = job.items[:]
        return Search([table for _, table in found], sum(searched for searched, _ in found), done)

    def resolve(self, prefix: str) -> str:
        self._refresh()
        return self._find(prefix)[0]

    def transcript(self, prefix: str, place: Place) -> tuple[State, Transcript]:
        state = self._refresh()
        trace_id = self._find(prefix)[0]
        state, result = self._result(state, trace_id)
        with self._folder.shared():
            with self._lock:
                self._refresh_store()  # now that its file cannot go
            file = self._find(trace_id)[1]
            with closing(Snapshot([file])) as snapshot:
                return state, read_transcript(snapshot, trace_id, result, state.judges, place)

    def diff(self) -> tuple[State, Diff | None]:
        """The working tree against `HEAD`, or None while that is being worked out."""
        state = self._refresh()
        if self._unreadable:
            raise InputError(self._unreadable)
        project = state.judges.project
        if not (commit := commit_of(project.root, "HEAD")):
            raise NothingCommittedError(f"{project.root} has no commit to compare with.")
        key = commit, self._listing, repr(read_labels(project)), tuple(state.judges.cases.errors)
        with self._lock:
            job = self._diffs.get(
                key, lambda: self._start(_diff, self.store, self._profile, self.rules_dirs, slow=True)
            )
        job.wait(_SOON if state.traces <= scanning.FIRST_BATCH else _A_MOMENT)
        if job.error:
            raise QueryError(job.error)
        return state, next(iter(job.items), None)

    def schema(self) -> list[querying.View] | None:
        """None while it is being worked out. A broken view ends it early."""
        state = self._refresh()
        with self._lock:
            job = self._schemas.get(None, lambda: self._start(querying.schema, state.judges, _scored(state, set())))
        return job.items if job.wait(_ONE_TRACE) else None

    def query(self, sql: str, page: int, seconds: float, cell: Callable[[Any], Any]) -> tuple[State, querying.Answer]:
        """The state tells of pending traces only if the query reads verdicts."""
        subquery(sql)
        state = self._refresh()
        if named := names_reached_by(sql, state.judges.rulebook) & VERDICT_VIEWS.keys():
            state = self.state()
        if problem := state.problem if named else self._unreadable:
            raise QueryError(problem)
        arguments = self._folder, state.judges, _scored(state, named), sql, page, cell
        with self._lock:
            job = self._queries.get(object(), lambda: self._start(querying.answer, *arguments))
        if not job.wait(seconds):
            job.cancel()
            remedy = "Narrow it, start the viewer with a longer --sql-timeout, or use `trace sql`, which has no limit."
            raise QueryError(f"The query was stopped after {seconds:g} s.", remedy)
        if job.error:
            raise QueryError(job.error)
        return state if named else state._replace(pending=0), job.items[0]

    def _find(self, prefix: str) -> tuple[str, Path]:
        with self._board.tables() as tables:
            try:
                trace_id = resolve_id(tables, prefix, "board.catalogue")
            except InputError as error:
                raise NoSuchTraceError(error.cause, error.remedy) from error
            return trace_id, Path(
                tables.rows("SELECT filename FROM board.catalogue WHERE trace_id = ?", trace_id)[0][0]
            )

    def _result(self, state: State, trace_id: str) -> tuple[State, TraceResult | None]:
        """In a big store, a trace that is asked for does not wait its turn."""
        if not (result := state.board.result(trace_id)) and not state.problem:
            if state.pending <= scanning.FIRST_BATCH:
                state = self.state()
            else:
                file = self._find(trace_id)[1]
                work = scanning.scores, self._folder, {file: [trace_id]}, state.judges
                with self._lock:
                    job = self._single_scores.get((trace_id, file), lambda: self._start(*work, receive=state.board.add))
                job.wait(_ONE_TRACE)
            result = state.board.result(trace_id)
        return state, result

    def _refresh(self) -> State:
        with self._lock:
            self._refresh_store()
            self._refresh_judges()
            idle = not self._scoring or self._scoring.wait()
            if idle and not self._unreadable and self._scored_listing != self._listing:
                self._scored_listing, self._scoring = self._listing, None
                if pending := self._board.pending_by_file():
                    work = scanning.scores, self._folder, pending, self._judges
                    self._scoring = self._start(*work, receive=self._board.add, slow=True)
            problem = self._unreadable or (self._scoring.error if self._scoring else None)
            return State(self._board, self._judges, len(self._catalogue), self._board.pending(), problem)

    def _refresh_store(self) -> None:
        exists = self._folder.path.exists()
        with self._folder.shared() if exists else nullcontext():
            listing = (*self._folder.files(), *self._folder.files(".deleted")) if exists else ()
            if listing == self._listing:
                return
            with open_snapshot(self._folder, missing_ok=True) as snapshot:
                self._catalogue = catalogue_of(snapshot)
                self._by_file = dict(reversed(snapshot.selected_by_file().items()))
        self._listing = listing
        self._board.set_catalogue(self._catalogue)

    def _refresh_judges(self) -> None:
        case_paths = sorted(self._catalogue["case_path"].drop_null().unique().to_pylist())
        try:
            judges, unreadable = Judges.load(case_paths, self._profile, self.rules_dirs), None
        except (TraceError, OSError) as error:
            judges, unreadable = self._judges, str(error)
        if not judges.agree_with(self._judges) or bool(unreadable) != bool(self._unreadable):
            self._stop_judging()
            self._board = Board()
            self._board.set_catalogue(self._catalogue)
        self._judges, self._unreadable = judges, unreadable
        self._board.set_categories(judges.cases.categories)

    def _stop_judging(self) -> None:
        if self._scoring:
            self._scoring.cancel()
        self._scoring = self._scored_listing = None
        for jobs in (self._single_scores, self._diffs, self._schemas):
            jobs.clear()

    def _start(self, *work: Any, receive: Callable[[Any], None] | None = None, slow: bool = False) -> Job[Any]:
        if self._closed:
            raise TraceError("The viewer has stopped.")
        return Job(*work, receive=receive, background=slow)


class NoSuchTraceError(InputError):
    pass


class NothingCommittedError(InputError):
    pass


def _diff(store: Store, profile: str | None, rules_dirs: Sequence[Path]) -> Iterator[Diff]:
    yield diff(store=store, profile=profile, rules_dirs=rules_dirs, allow_empty=True)


def _scored(state: State, named: set[str]) -> dict[str, pa.Table]:
    """The views of verdicts, with rows in those that are `named`."""
    with state.board.tables() as tables:
        return {name: tables.arrow(f"FROM board.{name} WHERE ?", name in named) for name in VERDICT_VIEWS}
