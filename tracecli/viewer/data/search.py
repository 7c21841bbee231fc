"""The search for a text in events, as a page shows them and in any letter case."""

import json
from collections.abc import Iterator

import pyarrow as pa

from replay.evaluation.batches import TracesByFile, each_batch
from tracestore.backends.base import Backend
from tracestore.query.snapshot import Snapshot

# A terminal's codes for colours, for the cursor, and for links. Both Python and DuckDB read this.
STYLING = r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\]8;[^\x07\x1b]*(?:\x07|\x1b\\))"
_BEFORE_A_HIT, _SNIPPET = 50, 180  # characters
# For each event that holds the text, the part that does. $2 is the text as JSON spells it.
_HITS = f"""
    SELECT trace_id, seq, CASE
        WHEN contains(lower(tools), lower($1)) THEN concat_ws(' ', nullif(tool, native_tool), native_tool, args)
        WHEN contains(lower(said), lower($1)) THEN said
        WHEN contains(lower(args), lower($2)) THEN args
        WHEN contains(lower(printed), lower($1)) THEN printed
        WHEN contains(lower(reply), lower($1)) THEN reply
        WHEN contains(lower(patch), lower($1)) THEN patch END AS found
    FROM (
        SELECT *, concat_ws(chr(10), tool, native_tool) AS tools,
            if(contains(text, chr(27)), regexp_replace(text, '{STYLING}', '', 'g'), text) AS said,
            if(contains(output, chr(27)), regexp_replace(output, '{STYLING}', '', 'g'), output) AS printed
        FROM events)
    WHERE found NOTNULL"""


def hits(backend: Backend, traces: TracesByFile, text: str) -> Iterator[tuple[int, pa.Table]]:
    """How many traces were searched, and for each that holds `text`, in how many events and the first place."""
    query = f"""
        SELECT trace_id, seq, hits, start > 1 AS cut, substr(found, start, {_SNIPPET}) AS snippet
        FROM (
            SELECT trace_id, min(seq) AS seq, count(*) AS hits, arg_min(found, seq) AS found
            FROM ({_HITS}) GROUP BY trace_id
        ), LATERAL (
            SELECT coalesce(nullif(instr(lower(found), lower($1)), 0), instr(lower(found), lower($2))) AS place,
                greatest(1, place - {_BEFORE_A_HIT}) AS start)"""
    for snapshot in each_batch(backend, traces):
        yield snapshot.count(), snapshot.arrow(query, *_spellings(text))


def events_holding(snapshot: Snapshot, text: str) -> set[int]:
    """The `seq` of each event that holds `text`, in a snapshot of one trace."""
    return {seq for (seq,) in snapshot.rows(f"SELECT seq FROM ({_HITS})", *_spellings(text))}


def _spellings(text: str) -> tuple[str, str]:
    return text, json.dumps(text, ensure_ascii=False)[1:-1]
