"""The refreshing of the viewer's verdicts. After any change it scores the store again, which the cache makes quick."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from evaluators.rulebook.definitions import BUILT_IN, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation import batches
from tracecli.viewer.data.index import Catalogue, Facts, Scores, TraceIndex
from tracecli.viewer.data.scoring import StoreScorer
from tracecli.viewer.data.workers import Workers, WorkerTask
from tracestore import TraceError
from tracestore.backends.files import StoreFile
from tracestore.config.project import Project, Settings
from tracestore.errors import InputError, QueryError
from tracestore.query.snapshot import STORE_SUFFIXES, Snapshot, restarting, snapshot_of


@dataclass(frozen=True)
class State:
    """What the viewer knows at one moment.

    `listing` stands for the store's content. If the rules are `unreadable`, `evaluators` have only the views.
    """

    index: TraceIndex
    evaluators: Evaluators
    listing: tuple[StoreFile, ...]
    traces: int
    pending: int
    scoring: WorkerTask[Facts | Scores] | None
    unreadable: str | None
    failure: str | None

    @property
    def problem(self) -> str | None:
        """Why the `pending` traces will get no verdict."""
        return self.unreadable or self.failure

    @property
    def is_small(self) -> bool:
        return self.traces <= batches.FIRST_BATCH

    def after(self, age: float | None) -> Self:
        """The state once the scoring has ended, or is so many seconds old."""
        failure = self.scoring.tell() if self.scoring and self.scoring.wait(age) else None
        return replace(self, failure=failure, pending=self.index.pending())


class Refresher:
    """The owner of the index, which notices changes and has them scored.

    Any thread may use it. `outdated` is called when the rules have changed.
    """

    def __init__(
        self,
        scorer: StoreScorer,
        profile: str | None,
        rules_dirs: Sequence[Path],
        workers: Workers,
        outdated: Callable[[], None],
    ) -> None:
        self._scorer, self._options, self._workers, self._outdated = scorer, (profile, rules_dirs), workers, outdated
        self._lock = threading.Lock()
        self._evaluators = _first_evaluators(profile, rules_dirs)
        self._unreadable: str | None = None
        self._listing: tuple[StoreFile, ...] | None = None
        self._scoring: WorkerTask[Facts | Scores] | None = None

    @restarting
    def refresh(self) -> State:
        with self._following_the_store() as listing:
            self._follow_the_rules()
            if (last := self._scoring) and last.told and last.failure and not last.failure.lasting:
                self._start_afresh()
            self._index.set_categories(self._evaluators.cases.categories)
            if (traces := len(self._catalogue.traces)) and not self._scoring:
                work = partial(self._scorer.scores, self._evaluators, self._index.by_file(), not self._unreadable)
                self._scoring = self._workers.start(work, self._index.add, background=True)
            state = State(self._index, self._evaluators, listing, traces, traces, self._scoring, self._unreadable, None)
        return state.after(0)

    def current_index(self) -> TraceIndex:
        """The index as the store is now. Its files are there for as long as the caller holds the store's lock."""
        with self._following_the_store():
            return self._index

    @contextmanager
    def _following_the_store(self) -> Iterator[tuple[StoreFile, ...]]:
        exists = (backend := self._scorer.backend).exists()
        with backend.shared() if exists else nullcontext(), self._lock:
            listing = tuple(backend.files(STORE_SUFFIXES)) if exists else ()
            if listing != self._listing:
                with closing(snapshot_of(backend) if exists else Snapshot([])) as snapshot:
                    self._catalogue, self._listing = Catalogue.of(snapshot), listing
                self._start_afresh()
            yield listing

    def _follow_the_rules(self) -> None:
        case_paths = sorted(self._catalogue.traces["case_path"].drop_null().unique().to_pylist())
        try:
            evaluators, unreadable = load_evaluators(case_paths, *self._options), None
            evaluators.check_agents(self._catalogue.traces["trace_agent"].drop_null().unique().to_pylist())
        except (TraceError, OSError) as error:
            evaluators, unreadable = self._evaluators, str(error)
            with suppress(TraceError, OSError):
                evaluators = Evaluators.of_views(Project.find(), self._options[1], self._options[0])
        if evaluators != self._evaluators or bool(unreadable) != bool(self._unreadable):
            self._start_afresh()
            self._outdated()
        self._evaluators, self._unreadable = evaluators, unreadable

    def _start_afresh(self) -> None:
        if self._scoring:
            self._scoring.cancel()
        self._index, self._scoring = TraceIndex(self._catalogue), None


def load_evaluators(case_paths: Iterable[str], profile: str | None, rules_dirs: Sequence[Path]) -> Evaluators:
    """The evaluators as the working tree has them now."""
    project = Project.find()
    return Evaluators.load(project, Rulebook.load(project, rules_dirs), case_paths, profile=profile)


def _first_evaluators(profile: str | None, rules_dirs: Sequence[Path]) -> Evaluators:
    """The evaluators to start with: the built-in ones if the project's cannot be read. Wrong options are refused."""
    try:
        plain = load_evaluators((), None, ())
    except (InputError, QueryError):
        return replace(Evaluators.of_views(Project(BUILT_IN, Settings()), (), None), project=Project.find())
    return load_evaluators((), profile, rules_dirs) if profile is not None or rules_dirs else plain
