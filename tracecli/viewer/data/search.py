"""The jobs that go through a store a few files at a time, so that results come early and writers get their turn."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from replay.evaluation.evaluate import score
from replay.evaluation.evaluators import Judges
from tracecli.viewer.data.index import Scores
from tracestore.backends.local import LocalBackend
from tracestore.query.snapshot import Snapshot

FIRST_BATCH = 1_000  # traces
_LATER_BATCHES = 5_000
_WRITERS_TURN = 0.05  # seconds; longer than a writer waits between its tries at the lock
_BEFORE_A_HIT, _SNIPPET = 50, 180  # characters

TracesByFile = Mapping[Path, Sequence[str]]


def scores(backend: LocalBackend, traces: TracesByFile, judges: Judges) -> Iterator[Scores]:
    for snapshot in _batches(backend, traces):
        evaluation = score(
            snapshot, judges.project, judges.rulebook, profile=judges.profile, figures=False, cases=judges.cases
        )
        yield Scores.of(snapshot, list(evaluation.traces))


def hits(backend: LocalBackend, traces: TracesByFile, text: str) -> Iterator[tuple[int, pa.Table]]:
    """How many traces were searched, and for each that holds `text` in any letter case, the first place."""
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    for snapshot in _batches(backend, traces):
        [(searched,)] = snapshot.rows("SELECT count(*) FROM store.scope")
        query = f"""
            SELECT trace_id, seq, start > 1 AS cut, substr(found, start, {_SNIPPET}) AS snippet
            FROM (
                SELECT trace_id, min(seq) AS seq, arg_min(found, seq) AS found
                FROM (
                    SELECT trace_id, seq, CASE
                        WHEN contains(lower(text), lower($1)) THEN text
                        WHEN contains(lower(args), lower($2)) THEN args
                        WHEN contains(lower(output), lower($1)) THEN output END AS found
                    FROM events)
                WHERE found NOTNULL GROUP BY trace_id
            ), LATERAL (
                SELECT coalesce(nullif(instr(lower(found), lower($1)), 0), instr(lower(found), lower($2))) AS place,
                    greatest(1, place - {_BEFORE_A_HIT}) AS start)"""
        yield searched, snapshot.arrow(query, text, in_json)


def _batches(backend: LocalBackend, traces: TracesByFile) -> Iterator[Snapshot]:
    """A file that has gone since is left out. Whoever asked will see that the store has changed."""
    waiting, size = list(traces)[::-1], FIRST_BATCH
    while waiting:
        files: list[Path] = []
        wanted: list[str] = []
        while waiting and len(wanted) < size:
            files.append(file := waiting.pop())
            wanted += traces[file]
        with backend.shared(), closing(Snapshot([file for file in files if file.exists()])) as snapshot:
            snapshot.keep_only(wanted)
            yield snapshot
        size = _LATER_BATCHES
        time.sleep(_WRITERS_TURN if waiting else 0)
