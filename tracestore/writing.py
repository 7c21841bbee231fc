"""Adds traces to a store, each only if it outranks the copy that is there."""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from tracestore import damage
from tracestore.compaction import drop_doubles
from tracestore.encoding import Share, event_columns, from_rows, with_facts
from tracestore.events import Event, Trace
from tracestore.folder import Folder
from tracestore.joining import join, span_of
from tracestore.packing import pack, repack
from tracestore.revisions import Measure, Revision
from tracestore.snapshot import Snapshot, open_snapshot

_FACTS = "revision, case_path, prompts_hash, source, started_at, run_id"


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    outranked: int = 0
    deleted: int = 0
    redactions: int = 0

    @property
    def traces(self) -> int:
        return self.added + self.updated + self.unchanged + self.outranked + self.deleted


class _Stored(NamedTuple):
    revision: Revision
    case_path: str | None
    prompts_hash: str | None
    source: str
    started_at: datetime | None
    run_id: str | None


@dataclass
class Writer:
    """With `replace`, traces win whatever the store holds; with `dry_run`, they are only counted.

    Those in `reread` come from unchanged logs under new settings or a new version, and win a tie.
    `standing` gives what the store now has of each trace that was offered: its revision, or None if it is deleted.
    """

    folder: Folder
    replace: bool = False
    dry_run: bool = False
    reread: set[str] = field(default_factory=set)
    tally: Tally = field(default_factory=Tally)
    standing: dict[str, str | None] = field(default_factory=dict)
    _stored: dict[str, _Stored] = field(default_factory=dict)

    def write(self, batches: Iterable[list[Trace]]) -> Tally:
        """The traces must be redacted already."""
        again: list[Trace] = []
        with self._opened() as snapshot:
            tables = chain.from_iterable(self._tables(batch, snapshot) for batch in _once_each(batches, again))
            written = deque(tables, maxlen=0) if self.dry_run else pack(self.folder, tables)
        if written:
            drop_doubles(self.folder)
        if again and not self.dry_run:
            self.replace = False
            self.write([again])
        return self.tally

    def copy(self, source: Snapshot) -> Tally:
        """The traces that `source` has selected, row for row."""
        with self._opened() as snapshot:
            offered = source.rows("SELECT trace_id, revision FROM internal.selected")
            winners = {key for key, revision in offered if self._wins(key, Revision.parse(revision), snapshot)}
            wanted = {file: kept for file, ids in source.selected_by_file().items() if (kept := [*winners & {*ids}])}
            damage.refuse(map(damage.check_fully, wanted))
            written = repack(self.folder, wanted)
        if written:
            drop_doubles(self.folder)
        return self.tally

    @contextmanager
    def _opened(self) -> Iterator[Snapshot]:
        if not self.dry_run:
            self.folder.create()
        with open_snapshot(self.folder, missing_ok=True) as snapshot, self.folder.explaining("write to"):
            rows = snapshot.rows(f"SELECT trace_id, {_FACTS} FROM internal.selected")
            self._stored = {key: _Stored(Revision.parse(revision), *rest) for key, revision, *rest in rows}
            yield snapshot

    def _tables(self, batch: list[Trace], snapshot: Snapshot) -> Iterator[pa.Table]:
        shares = []
        for trace in batch:
            if trace.rest:
                yield from self._long_tables(trace, trace.rest, snapshot)
                continue
            whole = self._joined(trace, snapshot)
            if whole is None:
                self.tally.outranked += 1
                self.standing[trace.trace_id] = str(self._stored[trace.trace_id].revision)
            elif revision := self._winning_revision(whole, Measure(whole.events), snapshot):
                shares.append(Share(whole, revision, len(whole.events), len(whole.events)))
        if shares:
            yield with_facts(event_columns([event for share in shares for event in share.trace.events]), shares)

    def _long_tables(self, trace: Trace, rest: Iterator[list[Event]], snapshot: Snapshot) -> Iterator[pa.Table]:
        """Every row holds the revision, which only the last event settles, so the rows wait in a temporary file."""
        measure, first = Measure(trace.events), event_columns(trace.events)
        with tempfile.TemporaryFile() as spool:
            with pa.ipc.new_stream(spool, first.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
                stream.write_table(first)
                for events in rest:
                    measure.add(events)
                    stream.write_table(event_columns(events))
            if revision := self._winning_revision(trace, measure, snapshot):
                spool.seek(0)
                for rows in pa.ipc.open_stream(spool):
                    yield with_facts(pa.table(rows), [Share(trace, revision, measure.events, len(rows))])

    def _joined(self, trace: Trace, snapshot: Snapshot) -> Trace | None:
        """A log that lacks the stored trace's beginning, or what its recorder saw, can only add to it.

        None if it has nothing to add.
        """
        old = self._stored.get(trace.trace_id)
        if not old or self.replace or old.run_id or old.source != trace.source or trace.source == "written":
            return trace
        if trace.started_at == old.started_at and not old.revision.recorded:
            return trace
        stored = from_rows(snapshot.events_of(trace.trace_id))
        ours, theirs = span_of(trace), span_of(stored)
        if not ours or not theirs:
            return trace
        if ours.last < theirs.first:
            joined = join(trace, stored)
        elif ours.first > theirs.first or stored.recorded:
            joined = join(stored, trace)
        else:
            return trace
        if trace.case_path is not None:
            joined.case_path, joined.prompts_hash = trace.case_path, trace.prompts_hash
        return None if joined is stored and trace.case_path is None else joined

    def _winning_revision(self, trace: Trace, measure: Measure, snapshot: Snapshot) -> Revision | None:
        revision = measure.revision(trace)
        if old := self._stored.get(trace.trace_id):
            if trace.case_path is None:
                trace.case_path, trace.prompts_hash = old.case_path, old.prompts_hash
            revision = revision._replace(edition=old.revision.edition)
            if self._is_new_edition(trace, revision, old) or _has_learned(trace, measure, revision, old, snapshot):
                revision = revision._replace(edition=revision.edition + 1)
        elif self.replace and trace.trace_id in snapshot.deleted:
            revision = revision._replace(edition=snapshot.deleted[trace.trace_id] + 1)
        if not self._wins(trace.trace_id, revision, snapshot):
            return None
        self.tally.redactions += revision.redactions
        return revision

    def _is_new_edition(self, trace: Trace, revision: Revision, old: _Stored) -> bool:
        if (trace.case_path, trace.prompts_hash) != (old.case_path, old.prompts_hash):
            return True
        # A log only grows, but a written trace may be edited into a shorter one.
        edited = trace.source == "written" and not old.revision.recorded
        reread = trace.trace_id in self.reread and revision.ties(old.revision)
        return revision.content_hash != old.revision.content_hash and (self.replace or edited or reread)

    def _wins(self, trace_id: str, revision: Revision, snapshot: Snapshot) -> bool:
        """Counts it, too."""
        old = self._stored.get(trace_id)
        if not old and revision.edition <= snapshot.deleted.get(trace_id, -1):
            self.tally.deleted += 1
            self.standing[trace_id] = None
            return False
        self.standing[trace_id] = str(max(revision, old.revision) if old else revision)
        if old and revision <= old.revision:
            self.tally.unchanged += revision == old.revision
            self.tally.outranked += revision < old.revision
            return False
        self.tally.updated += bool(old)
        self.tally.added += not old
        return True


def _has_learned(trace: Trace, measure: Measure, revision: Revision, old: _Stored, snapshot: Snapshot) -> bool:
    """Whether it is a fork that was stored alone, and has now met its original."""
    if not measure.copied or revision == old.revision or not revision.ties(old.revision):
        return False
    [(copied,)] = snapshot.rows("SELECT count(*) FROM events WHERE trace_id = ? AND copied", trace.trace_id)
    return bool(measure.copied > copied)


def _once_each(batches: Iterable[list[Trace]], again: list[Trace]) -> Iterator[list[Trace]]:
    """A file cannot hold a trace twice, so further copies go to `again`."""
    seen: set[str] = set()
    for batch in batches:
        firsts: list[Trace] = []
        for trace in batch:
            (again if trace.trace_id in seen else firsts).append(trace)
            seen.add(trace.trace_id)
        yield firsts
