"""The search for a text in every event, a batch at a time."""

import json
from collections.abc import Iterator

import pyarrow as pa

from replay.evaluation.batches import TracesByFile, each_batch
from tracestore.backends.local import LocalBackend

_BEFORE_A_HIT, _SNIPPET = 50, 180  # characters


def hits(backend: LocalBackend, traces: TracesByFile, text: str) -> Iterator[tuple[int, pa.Table]]:
    """How many traces were searched, and for each that holds `text` in any letter case, the first place."""
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    for snapshot in each_batch(backend, traces):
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
        yield snapshot.count(), snapshot.arrow(query, text, in_json)
