"""The writer, which adds a trace to a store only if it outranks the copy that is there."""

import tempfile
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter, itemgetter
from typing import NamedTuple

import pyarrow as pa

from tracestore.backends.base import Backend
from tracestore.errors import StoreChangedError
from tracestore.model.arrow import TraceRows, event_columns, event_of, from_rows, with_trace_columns
from tracestore.model.events import CONTENTS, MARK, Event, Json, Trace
from tracestore.model.revisions import Revision, RevisionBuilder
from tracestore.query.health import duplicate_copies
from tracestore.query.snapshot import Snapshot, TraceReader, open_snapshot
from tracestore.write.compaction import drop_duplicates
from tracestore.write.editing import Edit, edited
from tracestore.write.forks import DeletedHistory
from tracestore.write.merge import combine, reread
from tracestore.write.parquet import TracesByFile, pack, repack

_FACTS = f"""
    revision, case_path, prompts_hash, source, run_id, trace_agent, coalesce(reader_version, 0),
    contains(title, '{MARK}')"""
_IDENTITY = ("session_id", "kind", "event_id", "ts")  # by which an event is known again
_EXPORTED_FORMS = ("atif", "written", "vcr")  # a trace that comes back in one of these has lost something
_EDITED_FORMS = ("written", "vcr")


@dataclass
class WriteCounts:
    """The number of traces that a write met with each outcome, and of secrets redacted in those that it stored.

    `outranked` traces lost to the stored copy, and `deleted` ones to a tombstone.
    """

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    outranked: int = 0
    deleted: int = 0
    redactions: int = 0

    @property
    def traces(self) -> int:
        return self.added + self.updated + self.unchanged + self.outranked + self.deleted


class _StoredCopy(NamedTuple):
    revision: Revision
    case_path: str | None
    prompts_hash: str | None
    source: str
    run_id: str | None
    trace_agent: str | None
    reader_version: int
    has_hidden_title: bool | None

    def is_outdated_by(self, new: Trace) -> bool:
        """Whether it was imported by an earlier reader of the source that `new` comes from."""
        is_older = self.reader_version < (new.reader_version or 0)
        return is_older and self.source == new.source and not self.revision.recorded


@dataclass
class Writer:
    """The writer of traces to one store.

    With `replace`, traces win whatever the store holds; with `dry_run`, they are only counted.
    Those in `reread` come from the very files that gave the stored copy, and win a tie.
    `stored_revisions` gives what the store now has of each trace that was offered: its revision, or None if it is
    deleted. `clashes` are the ids of written traces that were refused, since a different trace has that id.
    """

    backend: Backend
    replace: bool = False
    dry_run: bool = False
    reread: set[str] = field(default_factory=set)
    counts: WriteCounts = field(default_factory=WriteCounts)
    stored_revisions: dict[str, str | None] = field(default_factory=dict)
    clashes: list[str] = field(default_factory=list)
    _stored: dict[str, _StoredCopy] = field(default_factory=dict)
    _deleted: Mapping[str, int] = field(default_factory=dict)
    _gone: DeletedHistory = field(default_factory=DeletedHistory)
    _reader: TraceReader = field(init=False)

    def write(self, batches: Iterable[list[Trace]]) -> WriteCounts:
        """Store the traces, merged with their stored copies where needed. They must be redacted already."""
        again: list[Trace] = []
        with self._opened() as snapshot:
            tables = chain.from_iterable(self._tables(batch) for batch in self._once_each(batches, again))
            written = deque(tables, maxlen=0) if self.dry_run else pack(self.backend, tables)
            must_tidy = not self.dry_run and (self.counts.updated or self._may_have_duplicates(snapshot, written))
        if must_tidy:  # looking takes a new snapshot, whose memory grows with the store
            drop_duplicates(self.backend, certain=bool(self.counts.updated))
        if again and not self.dry_run:
            Writer(self.backend, counts=self.counts, stored_revisions=self.stored_revisions).write([again])
        return self.counts

    def copy(self, traces: TracesByFile, edit: Edit) -> WriteCounts:
        """Store traces from another store's files, as `edit` leaves them."""

        def winners(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
            for each in edited(tables, edit):
                if self._wins(each.trace_id, each.after):
                    self.counts.redactions += max(each.after.redactions - each.before.redactions, 0)
                    yield each.rows

        with self._opened():
            written = repack(self.backend, traces, winners)
        if written:
            drop_duplicates(self.backend)
        return self.counts

    def redacted_copy(self, trace_id: str) -> list[Json]:
        """The stored rows of a trace, if it has anything hidden and is not to be replaced. Only for use during `write`.

        The rows have what tells their events apart, and the contents only where something is hidden in them.
        """
        old = None if self.replace else self._stored.get(trace_id)
        if not old or not (old.revision.redactions or old.has_hidden_title):
            return []
        contents = (f"if(redactions > 0, {name}, NULL) AS {name}" for name in CONTENTS)
        return self._reader.events_of(trace_id, ", ".join([*_IDENTITY, "redactions", "copied", "title", *contents]))

    def _may_have_duplicates(self, before: Snapshot | None, written: Collection[object]) -> bool:
        """Whether an earlier writer died after it had committed these very traces, or another is at work."""
        if before and duplicate_copies(self.backend, before):
            return True
        try:
            return bool(written) and {*self.backend.files()} != {*(before.files if before else ()), *written}
        except StoreChangedError:  # in a bucket, another process removed files during the listing
            return True

    @contextmanager
    def _opened(self) -> Iterator[Snapshot | None]:
        """Lock the store, and look up what it holds. A new one holds nothing, and gets no snapshot."""
        is_new = not self.backend.exists()
        if not self.dry_run:
            self.backend.create()
        self._stored, self._deleted = {}, {}
        with ExitStack() as stack:
            snapshot = None
            if not is_new:
                snapshot = stack.enter_context(open_snapshot(self.backend))
                rows = snapshot.rows(f"SELECT trace_id, {_FACTS} FROM store.selected")
                self._stored = {key: _StoredCopy(Revision.parse(revision), *rest) for key, revision, *rest in rows}
                self._deleted = snapshot.deleted
                self._reader = stack.enter_context(closing(TraceReader(self.backend, snapshot)))
            elif not self.dry_run:
                stack.enter_context(self.backend.shared())
            with self.backend.explaining("write to"):
                yield snapshot

    def _once_each(self, batches: Iterable[list[Trace]], again: list[Trace]) -> Iterator[list[Trace]]:
        """The batches with only the first copy of each trace, since a file cannot hold a trace twice.

        Further copies go to `again`.
        """
        seen: set[str] = set()
        for batch in batches:
            firsts = []
            for trace in batch:
                if trace.trace_id not in seen:
                    seen.add(trace.trace_id)
                    firsts.append(trace)
                else:
                    trace.read_rest()
                    again.append(trace)
            yield firsts

    def _tables(self, batch: list[Trace]) -> Iterator[pa.Table]:
        shares = []
        for trace in batch:
            if trace.trace_id in self._deleted and trace.trace_id not in self._stored and not self.replace:
                self._gone.note(trace)
            else:
                self._gone.erase_from(trace)
            if trace.rest:
                yield from self._long_tables(trace, trace.rest)
            elif share := self._share(trace):
                shares.append(share)
        if shares:
            yield with_trace_columns(event_columns([event for share in shares for event in share.trace.events]), shares)

    def _long_tables(self, trace: Trace, rest: Iterator[list[Event]]) -> Iterator[pa.Table]:
        """The tables of a trace that is too long for memory, if it wins.

        Every row holds the revision, which only the last event settles, so the rows wait in a temporary file. They
        come back into memory only to be merged with a stored copy that has events of its own.
        """
        old = None if self.replace else self._stored.get(trace.trace_id)
        only_stored = self._stored_identities(trace.trace_id) if old else set()
        measure = RevisionBuilder([])
        with tempfile.TemporaryFile() as spool:
            options = pa.ipc.IpcWriteOptions(compression="zstd")
            with pa.ipc.new_stream(spool, event_columns([]).schema, options=options) as stream:
                for events in chain([trace.events], rest):
                    measure.add(events)
                    only_stored.difference_update(map(hash, map(attrgetter(*_IDENTITY), events)))
                    stream.write_table(event_columns(events))
            spool.seek(0)
            pieces = pa.ipc.open_stream(spool)
            if only_stored:
                trace.events, trace.rest = [event_of(row) for piece in pieces for row in piece.to_pylist()], None
                yield from self._tables([trace])
                return
            revision = measure.revision(trace)
            mends = bool(old and old.is_outdated_by(trace) and revision.redactions >= old.revision.redactions)
            if winner := self._winning_revision(trace, revision, must_win=mends):
                for piece in pieces:
                    yield with_trace_columns(pa.table(piece), [TraceRows(trace, winner, measure.events, len(piece))])

    def _stored_identities(self, trace_id: str) -> set[int]:
        """The hash of each stored event's `_IDENTITY`."""
        return {hash(itemgetter(*_IDENTITY)(row)) for row in self._reader.events_of(trace_id, ", ".join(_IDENTITY))}

    def _share(self, new: Trace) -> TraceRows | None:
        """The rows to write for `new`, merged with what only the stored copy has; None if it does not win."""
        trace, revision, old = new, RevisionBuilder(new.events).revision(new), self._stored.get(new.trace_id)
        must_win = False
        if old and not self.replace and revision.content_hash != old.revision.content_hash:
            if old.source != new.source and new.source in _EXPORTED_FORMS:
                self._turn_away(new, old)
                return None
            is_mergeable = old.source == new.source and new.source not in _EDITED_FORMS and not old.run_id
            if old.source == new.source == "written" and self._is_another(new, old):
                self.clashes.append(new.trace_id)
                self.stored_revisions[new.trace_id] = str(old.revision)
                return None
            if is_mergeable and (rows := self._reader.events_of(new.trace_id)):
                stored = from_rows(rows)
                trace = (reread(new, stored) if old.is_outdated_by(new) else None) or combine(
                    new, stored, new_is_higher=self._is_higher(new, revision, stored, old.revision)
                )
                if trace is stored and new.case_path is None:
                    self._turn_away(new, old)
                    return None
                trace.case_path, trace.prompts_hash = new.case_path, new.prompts_hash
                revision, must_win = revision if trace is new else RevisionBuilder(trace.events).revision(trace), True
        winner = self._winning_revision(trace, revision, must_win=must_win)
        return winner and TraceRows(trace, winner, len(trace.events), len(trace.events))

    def _is_another(self, new: Trace, old: _StoredCopy) -> bool:
        """Whether `new` is no edit of the stored trace, since its agent and its first prompt both differ."""
        if new.trace_agent == old.trace_agent:
            return False
        rows = self._reader.events_of(new.trace_id, "author, text")
        stored = (row["text"] for row in rows if row["author"] == "human")
        return next(stored, None) != next((event.text for event in new.events if event.author == "human"), None)

    def _is_higher(self, new: Trace, revision: Revision, stored: Trace, old: Revision) -> bool:
        revision = revision._replace(edition=old.edition)
        if not revision.ties(old):
            return revision > old
        # A reader decides which events are `copied` in view of the whole store, so its latest decision holds.
        if sum(event.copied for event in new.events) != sum(event.copied for event in stored.events):
            return True
        return (_detail(new), new.trace_id in self.reread or revision > old) > (_detail(stored), False)

    def _turn_away(self, new: Trace, old: _StoredCopy) -> None:
        self.counts.outranked += 1
        self.stored_revisions[new.trace_id] = str(old.revision)

    def _winning_revision(self, trace: Trace, revision: Revision, *, must_win: bool = False) -> Revision | None:
        if old := self._stored.get(trace.trace_id):
            if trace.case_path is None:
                trace.case_path, trace.prompts_hash = old.case_path, old.prompts_hash
            revision = revision._replace(edition=old.revision.edition)
            has_new_case = (trace.case_path, trace.prompts_hash) != (old.case_path, old.prompts_hash)
            # A log only grows, but a written trace or a cassette may be edited into a shorter one.
            is_replaced = self.replace or (trace.source == old.source and trace.source in _EDITED_FORMS)
            differs = revision.content_hash != old.revision.content_hash
            if has_new_case or (differs and (is_replaced or (must_win and revision < old.revision))):
                revision = revision._replace(edition=revision.edition + 1)
        elif self.replace and trace.trace_id in self._deleted:
            revision = revision._replace(edition=self._deleted[trace.trace_id] + 1)
        if not self._wins(trace.trace_id, revision):
            return None
        self.counts.redactions += revision.redactions
        return revision

    def _wins(self, trace_id: str, revision: Revision) -> bool:
        """Whether this revision beats the stored copy and any tombstone. The outcome is also counted."""
        old = self._stored.get(trace_id)
        if not old and revision.edition <= self._deleted.get(trace_id, -1):
            self.counts.deleted += 1
            self.stored_revisions[trace_id] = None
            return False
        self.stored_revisions[trace_id] = str(max(revision, old.revision) if old else revision)
        if old and revision <= old.revision:
            self.counts.unchanged += revision == old.revision
            self.counts.outranked += revision < old.revision
            return False
        self.counts.updated += bool(old)
        self.counts.added += not old
        return True


def _detail(trace: Trace) -> tuple[int, int]:
    """A measure of a copy's detail: how many of its events are tied to a `task` call, and how much output it has."""
    return sum(e.parent_seq is not None for e in trace.events), sum(len(e.output or "") for e in trace.events)
