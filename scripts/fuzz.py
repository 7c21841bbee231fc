"""Imports damaged copies of sample logs for a while, and keeps those that show a fault.

A fault is a traceback, a hang, a stored trace that is unreadable or not whole, or a second import that writes.
"""

import argparse
import json
import logging
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pyarrow.parquet as pq
from mutations import mutate
from sample_logs import Files, samples, save

from recorder.formats.base import ImportContext
from recorder.formats.logfile import LogFile
from recorder.formats.registry import FORMATS
from recorder.imports.cache import ImportCache
from recorder.imports.discovery import Survey
from recorder.imports.importer import Importer, ImportOptions, ImportResult
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from tracestore.backends.integrity import check_fully
from tracestore.backends.local import LocalBackend
from tracestore.config.project import Project
from tracestore.model.arrow import TraceRows, event_columns, from_rows, with_trace_columns
from tracestore.model.events import STATUSES, Json, Trace
from tracestore.model.revisions import RevisionBuilder
from tracestore.query.snapshot import open_snapshot
from tracestore.write.writer import WriteCounts, Writer

_PATIENCE_SECONDS = 20  # of processor time
_IMPORTED_ONE_IN = 25  # the others are only read
_REDACTOR = Redactor([], {})


class FaultError(Exception):
    """The error for an import that did what none may do."""


@dataclass
class _Keeper(Writer):
    traces: list[Trace] = field(default_factory=list)

    def write(self, batches: Iterable[list[Trace]]) -> WriteCounts:
        self.traces += chain.from_iterable(batches)
        return self.counts


def check_import(logs: Path, store: Path) -> ImportResult:
    """Import `logs` twice, and raise at a fault."""
    first = _import(logs, store)
    files = sorted(store.rglob("*.parquet"))
    _require(not any(map(check_fully, files)), "a file of the store is damaged")
    traces = stored_traces(store)
    _require(len(traces) == first.counts.added, "the count of new traces is not what the store has")
    for trace in traces:
        _require(bool(trace.trace_id), "a trace has no id")
        check_trace(trace)
    if traces:
        with open_snapshot(LocalBackend(store)) as snapshot:
            _require(len(snapshot.rows("FROM traces")) == len(traces), "a trace is missing from the views")
    shutil.rmtree(store / ".cache", ignore_errors=True)  # or the logs would not be opened
    again = _import(logs, store)
    _require(sorted(store.rglob("*.parquet")) == files, "a second import wrote to the store")
    _require(again.problems == first.problems, "a second import found other problems")
    return first


def check_reading(logs: Path) -> list[Trace]:
    """The traces of `logs`, ready to be stored. With no store to open, this is many times quicker than an import."""
    context, keeper = ImportContext(), _Keeper(LocalBackend(logs))
    survey = Survey(ImportCache(logs), context.problems, LogFile)
    survey.add_named(logs)

    def read() -> Iterator[Trace]:
        for bundle in survey.bundles():
            with context.problems.noting(logs):
                yield from bundle.format.read(bundle.logs, context)

    ingest(keeper, read(), _REDACTOR)
    for trace in keeper.traces:
        share = TraceRows(trace, RevisionBuilder(trace.events).revision(trace), len(trace.events), len(trace.events))
        check_trace(from_rows(with_trace_columns(event_columns(trace.events), [share]).to_pylist()))
    return keeper.traces


def stored_traces(store: Path) -> list[Trace]:
    rows: dict[str, list[Json]] = {}
    for file in store.rglob("*.parquet"):
        with pq.ParquetFile(file) as parquet:
            for row in parquet.read().to_pylist():
                rows.setdefault(row["trace_id"], []).append(row)
    return [from_rows(rows[trace_id]) for trace_id in sorted(rows)]


def check_trace(trace: Trace) -> None:
    """Raise unless `trace` keeps the invariants that every rule may take for granted."""
    events, turn = trace.events, 0
    _require([event.seq for event in events] == list(range(len(events))), "seq has a gap or a double")
    for event in events:
        turn += event.kind == "message" and event.author == "human"
        _require(event.turn == turn, "turn does not count the prompts")
        _require(0 <= event.batch <= event.seq, "a batch begins after its event")
        _require(events[event.batch].session_id == event.session_id, "a batch spans two sessions")
        _require(event.status in (None, *STATUSES), "a status is unknown")
        _require(event.kind != "tool_call" or event.status is not None, "a call has no status")
        json.dumps([event.args, event.extra, event.exchange, event.cost], allow_nan=False)  # no infinity
        if event.parent_seq is not None:
            _require(event.parent_seq < event.seq, "a subagent precedes its call")
            _require(events[event.parent_seq].depth == event.depth - 1, "a subagent is not one below its call")
        if event.kind == "rewind":
            _require(event.call_seq is not None and event.call_seq < event.seq, "a rewind takes back nothing")
        elif event.kind == "message" and event.call_seq is not None:
            _require(event.call_seq < event.seq, "the words of a rejection precede its call")
        elif event.call_seq is not None:
            _require(event.seq < event.call_seq < len(events), "a permission follows its call")


def fuzz(form: str, seconds: float, seed: int, finds: Path) -> int:
    """Fuzz one format, and return the number of different faults. The first input to show each is kept in `finds`."""
    chance, originals = random.Random(f"{form} {seed}"), samples()[form]
    faults: set[str] = set()
    runs = stored = 0
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        runs += 1
        files = mutate(chance.choice(originals), chance)
        try:
            stored += _gives_a_trace(files, whole_way=runs % _IMPORTED_ONE_IN == 0)
        except Exception as error:
            if (fault := _named(error)) not in faults:
                faults.add(fault)
                kept = save(files, finds / f"{form}-{seed}-{runs}" / "logs").parent
                (kept / "fault.txt").write_text(traceback.format_exc(), errors="backslashreplace")
                print(f"{kept}: {fault}", flush=True)
    print(f"{form}: {runs} inputs, {stored} gave a trace, {len(faults)} faults", flush=True)
    return len(faults)


def _gives_a_trace(files: Files, *, whole_way: bool) -> bool:
    with tempfile.TemporaryDirectory(prefix="trace-fuzz-") as scratch, _patience():
        logs = save(files, Path(scratch, "logs"))
        traces = check_reading(logs)
        # Two copies of one trace are merged, which only a store does.
        if whole_way or len({trace.trace_id for trace in traces}) < len(traces):
            check_import(logs, Path(scratch, "store"))
        return bool(traces)


def _import(logs: Path, store: Path) -> ImportResult:
    return Importer(ImportOptions([logs]), LocalBackend(store), Project.find()).run(lambda *_: None)


@contextmanager
def _patience() -> Iterator[None]:
    signal.signal(signal.SIGPROF, lambda *_: _require(False, "the import hangs"))
    signal.setitimer(signal.ITIMER_PROF, _PATIENCE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise FaultError(fault)


def _named(error: Exception) -> str:
    if isinstance(error, FaultError):
        return str(error)
    ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
    return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=f"of {', '.join(FORMATS)}; default: all")
    parser.add_argument("--seconds", type=float, default=60, help="of processor time, for each format")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="repeats an earlier run")
    parser.add_argument("--finds", type=Path, default=Path(".fuzz"), help="the folder for inputs that show a fault")
    options = parser.parse_args()
    if unknown := [form for form in options.formats if form not in FORMATS]:
        parser.error(f"there is no format {unknown[0]}; choose from {', '.join(FORMATS)}")
    logging.disable(logging.WARNING)
    print(f"--seed {options.seed}")
    faults = sum(fuzz(form, options.seconds, options.seed, options.finds) for form in options.formats or FORMATS)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
