"""The importer behind `trace import`, which reads the logs that have changed and stores their traces."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from recorder.formats.base import ImportContext
from recorder.formats.logfile import LogFile
from recorder.formats.written.reader import FORMAT as WRITTEN
from recorder.imports import locations
from recorder.imports.cache import ImportCache, Imported
from recorder.imports.discovery import Bundle, Survey
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from recorder.normalize.gaps import Gaps
from recorder.normalize.ids import content_id
from recorder.normalize.problems import Problems
from recorder.run.recovery import recover
from tracestore.backends.base import Backend
from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project
from tracestore.errors import StoreChangedError
from tracestore.model.events import Trace
from tracestore.model.revisions import RevisionBuilder
from tracestore.query.snapshot import Snapshot, open_snapshot, restarting
from tracestore.write.delete import retire
from tracestore.write.writer import WriteCounts, Writer

Progress = Callable[[int, int], None]  # bytes done, and in all
Hold = Callable[[Bundle, Trace], bool]

_CLASH = (
    "The id '{}' is taken by a stored trace with another agent and first prompt. "
    "Choose another id, or pass --replace to overwrite that one."
)


@dataclass(frozen=True)
class ImportOptions:
    """The options of `trace import`.

    With no `paths`, the agents' usual folders are searched: for this project's sessions, or for `everything`.
    Unless they are `shared`, sessions go into the store's private part. Written traces are nobody's session.
    """

    paths: Sequence[Path] = ()
    everything: bool = False
    case: Path | None = None
    replace: bool = False
    dry_run: bool = False
    shared: bool = False


@dataclass
class ImportResult:
    """The outcome of an import.

    `files` are those that were parsed; `unknown` counts the records of each type that no reader knows.
    `absorbed` counts the stored traces that were deleted, since they turned out to be parts of others.
    `private` are the sessions that were meant for the private part, and `shared` the others, changed or not.
    """

    counts: WriteCounts = field(default_factory=WriteCounts)
    problems: Problems = field(default_factory=Problems)
    gaps: Gaps = field(default_factory=Gaps)
    unknown: Counter[str] = field(default_factory=Counter)
    files: dict[str, str] = field(default_factory=dict)
    skipped_files: int = 0
    absorbed: int = 0
    private: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)


class _Done(NamedTuple):
    bundle: Bundle
    trace_ids: dict[str, list[str]]  # each with those that it absorbs
    is_whole: bool


class Importer:
    """The importer of logs into one store."""

    def __init__(self, request: ImportOptions, backend: Backend, project: Project) -> None:
        self.request = request
        self._backend = backend
        self._project = project
        self._redactor = Redactor(project.settings.redact, os.environ)
        self._case = CaseLoader(project).case(request.case) if request.case else None
        self._cache = ImportCache(backend.home.path)
        self._settings = content_id([self._cache.version, project.settings.model_dump(include={"redact", "tools"})])
        self._names: dict[Path, str] = {}

    def run(self, progress: Progress) -> ImportResult:
        result = ImportResult()
        with self._as_files(self.request.paths) as paths:
            self.store(self.find(paths, result), result, progress, hold=lambda *_: False)
        self.save_cache()
        if not result.counts.traces and not result.problems:
            result.problems.append(self._nothing_found())
        return result

    def find(self, paths: Sequence[Path], result: ImportResult) -> list[Bundle]:
        survey = Survey(self._cache, result.problems, lambda path: LogFile(path, self._names.get(path)), result.gaps)
        for path in dict.fromkeys(paths):
            survey.add_named(path)
        if not paths:
            survey.add_usual()
        result.skipped_files = survey.skipped_files
        return survey.bundles(None if paths or self.request.everything else self._project.root)

    def store(self, bundles: Sequence[Bundle], result: ImportResult, progress: Progress, hold: Hold) -> None:
        """Read the bundles that have changed, and store their traces. One is left out for now if `hold` says so."""
        if not self.request.dry_run:
            recover(self._backend, self._redactor, self._project.settings.tools)
        is_split = not self.request.shared and self._backend.private_folder is not None
        for private, ids in ((False, result.shared), (True, result.private)):
            if own := [bundle for bundle in bundles if (is_split and bundle.format is not WRITTEN) == private]:
                ids.update(self._store(own, self._backend.part(private=private), result, progress, hold))

    def _store(
        self, bundles: Sequence[Bundle], part: Backend, result: ImportResult, progress: Progress, hold: Hold
    ) -> list[str]:
        """Store bundles in one part of the store, and return the ids of their sessions that it now has."""
        request = self.request
        writer = Writer(part, request.replace, request.dry_run, counts=result.counts)
        done: list[_Done] = []
        traces = self._read(bundles, writer, result, progress, hold, done)
        with result.gaps.gathering():
            if first := next(traces, None):  # a mistyped path must not leave an empty store behind
                ingest(writer, chain([first], traces), self._redactor, self._project.settings.tools)
        result.problems += (_CLASH.format(trace_id) for trace_id in writer.clashes)
        if request.dry_run:
            return []
        kept = (parts for each in done for key, parts in each.trace_ids.items() if writer.stored_revisions[key])
        result.absorbed += retire(part, set(chain.from_iterable(kept)))
        for bundle, ids, is_whole in done:
            is_whole &= not {*ids} & {*writer.clashes}
            path, session = _key(bundle)
            standing = {trace_id: writer.stored_revisions[trace_id] for trace_id in ids}
            imported = Imported(stamp=bundle.stamp if is_whole else None, settings=self._settings, traces=standing)
            self._cache.imports.setdefault(path, {})[session] = imported
        sessions = (self._known(bundle) for bundle in bundles if bundle.format is not WRITTEN)
        return [key for known in sessions if known for key, revision in known.traces.items() if revision]

    def save_cache(self) -> None:
        """Save the import cache, unless this is a dry run."""
        if not self.request.dry_run:
            self._cache.save()

    def _read(
        self,
        bundles: Sequence[Bundle],
        writer: Writer,
        result: ImportResult,
        progress: Progress,
        hold: Hold,
        done: list[_Done],
    ) -> Iterator[Trace]:
        with ExitStack() as stack:  # the snapshot is closed with the last trace, before the writer removes any file
            stored = _Stored(lambda: stack.enter_context(open_snapshot(self._backend, missing_ok=True)))
            due = [bundle for bundle in bundles if not self._is_unchanged(bundle, stored, writer)]
            meter = _Meter(sum(bundle.size for bundle in due), progress)
            context = ImportContext(result.problems, result.unknown, query_store=stored.query_store)
            context.open = lambda path: LogFile(path, self._names.get(path), meter.advance)
            for bundle in due:
                problems, ids, is_held = len(result.problems), {}, False
                names = [context.open(log.path).name for log in bundle.logs]
                result.files |= dict.fromkeys(names, bundle.format.name)
                result.gaps.file = names[0]
                context.earlier = self._earlier(bundle)
                with meter.stage(bundle.size), result.problems.noting(names[0]):
                    for trace in bundle.format.read(bundle.logs, context):
                        trace.trace_id = trace.trace_id or RevisionBuilder(trace.events).revision(trace).content_hash
                        if hold(bundle, trace):
                            is_held = True
                            continue
                        if self._case:
                            trace.case_path, trace.prompts_hash = self._case.name, self._case.case.prompts_hash
                        ids[trace.trace_id] = trace.absorbs
                        yield trace
                done.append(_Done(bundle, ids, not is_held and len(result.problems) == problems))

    def _known(self, bundle: Bundle) -> Imported | None:
        path, session = _key(bundle)
        return self._cache.imports.get(path, {}).get(session)

    def _earlier(self, bundle: Bundle) -> set[str]:
        """The ids that a bundle's logs gave before, when some of them may have been in bundles of their own."""
        known = (self._cache.imports.get(os.path.abspath(log.path), {}).get(log.found.session) for log in bundle.logs)
        return {trace_id for each in known if each for trace_id in each.traces}

    def _is_unchanged(self, bundle: Bundle, stored: "_Stored", writer: Writer) -> bool:
        """Whether the store still has just what these very files gave. If so, their traces are counted."""
        if not (known := self._known(bundle)):
            return False
        standing = [key for key, revision in known.traces.items() if stored.revisions.get(key, "") == revision]
        is_same = (known.stamp, known.settings, len(known.traces)) == (bundle.stamp, self._settings, len(standing))
        if not is_same or self.request.replace or self._case:
            writer.reread.update(standing)
            return False
        deleted = sum(revision is None for revision in known.traces.values())
        writer.counts.deleted += deleted
        writer.counts.unchanged += len(known.traces) - deleted
        return True

    @contextmanager
    def _as_files(self, paths: Sequence[Path]) -> Iterator[list[Path]]:
        """`paths`, with each pipe saved to a private temporary file, since logs are read more than once."""
        with ExitStack() as stack:
            files = list(paths)
            for number, path in enumerate(paths):
                if str(path) == "-" or path.is_fifo() or path.is_char_device():
                    saved = stack.enter_context(tempfile.NamedTemporaryFile(prefix="trace-input-"))
                    pipe = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
                    shutil.copyfileobj(pipe, saved)
                    saved.flush()
                    files[number] = Path(saved.name)
                    self._names[files[number]] = "standard input" if str(path) == "-" else str(path)
            yield files

    def _nothing_found(self) -> str:
        if self.request.paths:
            return f"There is no session in {', '.join(map(str, self.request.paths))}."
        folders = ", ".join(map(str, locations.usual_folders()))
        if self.request.everything:
            return f"There is no session in {folders}. If your logs lie elsewhere, name their folder."
        return f"No session in {folders} worked in {self._project.root}. --all imports those of every project."


class _Stored:
    """A view of the store as it was before the import. It is opened only when it is first asked."""

    def __init__(self, open_store: Callable[[], Snapshot]) -> None:
        self._open = open_store

    @cached_property
    def _snapshot(self) -> Snapshot:
        return self._open()

    @cached_property
    def revisions(self) -> dict[str, str | None]:
        standing = self._snapshot.rows("SELECT trace_id, revision FROM store.selected")
        return {**dict.fromkeys(self._snapshot.deleted), **dict(standing)}

    @restarting
    def query_store(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        snapshot = self._snapshot
        try:
            return snapshot.rows(sql, *parameters)
        except StoreChangedError:
            del self._snapshot
            raise


@dataclass
class _Meter:
    """A progress meter in bytes.

    Not every file is read through `advance`, or to its end, so each bundle counts for just its size.
    """

    total: int
    report: Progress
    done: int = 0
    limit: int = 0

    @contextmanager
    def stage(self, size: int) -> Iterator[None]:
        self.limit += size
        yield
        self.advance(size)

    def advance(self, size: int) -> None:
        self.done = min(self.done + size, self.limit)
        self.report(self.done, self.total)


def _key(bundle: Bundle) -> tuple[str, str]:
    return min((os.path.abspath(log.path), log.found.session) for log in bundle.logs)
