"""The refreshing of the viewer's verdicts while the store, the rules and the cases change."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from evaluators.rulebook.case_table import CaseTable
from evaluators.rulebook.definitions import BUILT_IN, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation import batches
from replay.evaluation.evaluate import evaluate_snapshot
from replay.evaluation.survey import surveyed
from tracecli.viewer.data.index import Scores, TraceIndex, catalogue_of
from tracecli.viewer.data.workers import Workers, WorkerTask
from tracestore import TraceError
from tracestore.backends.local import LocalBackend
from tracestore.config.project import Project, Settings
from tracestore.errors import InputError, QueryError
from tracestore.model.answers import ANSWERS_SUFFIX
from tracestore.query.snapshot import STORE_SUFFIXES, Snapshot, snapshot_of


@dataclass(frozen=True)
class State:
    """What the viewer knows at one moment.

    `listing` stands for the store's content. If the rules are `unreadable`, `evaluators` are the last that were not.
    """

    index: TraceIndex
    evaluators: Evaluators
    listing: tuple[Path, ...]
    traces: int
    pending: int
    scoring: WorkerTask[Scores] | None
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
        backend: LocalBackend,
        profile: str | None,
        rules_dirs: Sequence[Path],
        workers: Workers,
        outdated: Callable[[], None],
    ) -> None:
        self._backend, self._options, self._workers, self._outdated = backend, (profile, rules_dirs), workers, outdated
        self._lock = threading.Lock()
        self._evaluators = _first_evaluators(profile, rules_dirs)
        self._unreadable: str | None = None
        self._listing: tuple[Path, ...] | None = None
        self._index = TraceIndex()
        self._scoring: WorkerTask[Scores] | None = None
        self._scoring_listing: tuple[Path, ...] | None = None

    def refresh(self) -> State:
        with self._following_the_store() as listing:
            self._follow_the_rules()
            if not self._unreadable and self._may_score():
                self._start_scoring()
            traces = len(self._catalogue)
            state = State(self._index, self._evaluators, listing, traces, traces, self._scoring, self._unreadable, None)
        return state.after(0)

    def current_index(self) -> TraceIndex:
        """The index as the store is now. Its files are there for as long as the caller holds the store's lock."""
        with self._following_the_store():
            return self._index

    @contextmanager
    def _following_the_store(self) -> Iterator[tuple[Path, ...]]:
        exists = self._backend.path.exists()
        with self._backend.shared() if exists else nullcontext(), self._lock:
            listing = tuple(self._backend.files(STORE_SUFFIXES)) if exists else ()
            if listing != self._listing:
                with closing(snapshot_of(self._backend) if exists else Snapshot([])) as snapshot:
                    self._catalogue = catalogue_of(snapshot)
                has_answers = any(file.suffix == ANSWERS_SUFFIX for file in {*listing} ^ {*(self._listing or ())})
                self._listing = listing
                if self._evaluators.comparing or has_answers:  # any verdict may change with those, or other traces
                    self._start_afresh()
                else:
                    self._index.set_catalogue(self._catalogue)
            yield listing

    def _follow_the_rules(self) -> None:
        case_paths = sorted(self._catalogue["case_path"].drop_null().unique().to_pylist())
        try:
            evaluators, unreadable = load_evaluators(case_paths, *self._options), None
            evaluators.check_agents(self._catalogue["trace_agent"].drop_null().unique().to_pylist())
        except (TraceError, OSError) as error:
            evaluators, unreadable = self._evaluators, str(error)
        if not evaluators.agree_with(self._evaluators) or bool(unreadable) != bool(self._unreadable):
            self._start_afresh()
            self._outdated()
        self._evaluators, self._unreadable = evaluators, unreadable
        self._index.set_categories(evaluators.cases.categories)

    def _start_afresh(self) -> None:
        if self._scoring:
            self._scoring.cancel()
        self._index, self._scoring = TraceIndex(), None
        self._index.set_catalogue(self._catalogue)

    def _may_score(self) -> bool:
        """Whether to start a scoring: not two at once, and after a failure only if there is hope."""
        if not (last := self._scoring):
            return True
        if not last.wait():
            return False
        return not last.failure or self._scoring_listing != self._listing or (last.told and not last.failure.lasting)

    def _start_scoring(self) -> None:
        self._scoring, self._scoring_listing = None, self._listing
        if self._index.pending():
            among = self._index.by_file() if self._evaluators.comparing else None
            work = partial(
                score_batches, self._backend, self._index.by_file(only_pending=True), self._evaluators, among
            )
            self._scoring = self._workers.start(work, self._index.add, background=True)


def score_batches(
    backend: LocalBackend, traces: batches.TracesByFile, evaluators: Evaluators, among: batches.TracesByFile | None
) -> Iterator[Scores]:
    """The scores of `traces`, a batch at a time. The rules that compare traces see those that they are `among`."""
    with batches.opened(backend, among or {}) as whole:
        evaluators = surveyed(whole, evaluators)
    for snapshot in batches.each_batch(backend, traces):
        yield Scores.of(snapshot, list(evaluate_snapshot(snapshot, evaluators, figures=False).traces))


def load_evaluators(case_paths: Iterable[str], profile: str | None, rules_dirs: Sequence[Path]) -> Evaluators:
    """The evaluators as the working tree has them now."""
    project = Project.find()
    return Evaluators.load(project, Rulebook.load(project, rules_dirs), case_paths, profile=profile)


def _first_evaluators(profile: str | None, rules_dirs: Sequence[Path]) -> Evaluators:
    """The evaluators to start with: the built-in ones if the project's cannot be read. Wrong options are refused."""
    try:
        plain = load_evaluators((), None, ())
    except (InputError, QueryError):
        return Evaluators(
            Project.find(), Rulebook.load(Project(BUILT_IN, Settings())), {}, CaseTable({}, {}, [], [], {}, {})
        )
    return load_evaluators((), profile, rules_dirs) if profile is not None or rules_dirs else plain
