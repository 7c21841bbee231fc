"""The views of a store's answers: `store.all_answers` has every row, and `store.answers` those that count."""

from collections.abc import Sequence

from tracestore.backends.files import StoreFile
from tracestore.model.answers import ANSWER_COLUMNS
from tracestore.query.connection import Connection, paths_of
from tracestore.query.sqltext import literal

CONTENT_HASH = "split_part(revision, '-', -1)"
# Of two answers to one question, as after a merge, a sound one counts before a bad one, and then the later.
IS_BEST = """row_number() OVER (
    PARTITION BY trace_id, content_hash, question, model, seq
    ORDER BY verdict IS NOT DISTINCT FROM 'unknown', answered_at DESC, verdict DESC, score, reason, events) = 1"""

_NO_ROWS = f"SELECT {', '.join(f'NULL::{kind} AS {name}' for name, kind in ANSWER_COLUMNS.items())}, '' AS filename"


def show_answers(connection: Connection, files: Sequence[StoreFile], judge_model: str | None = None) -> None:
    """Make both views. The answers of `judge_model` are marked as `by_judge`."""
    rows, counting = f"{_NO_ROWS} WHERE false", ""
    if files:
        rows += (
            f" UNION ALL BY NAME FROM read_parquet({paths_of(files)}, "
            "union_by_name = true, hive_partitioning = false, filename = true)"
        )
        scope = f"(SELECT trace_id, {CONTENT_HASH} AS content_hash FROM store.scope)"
        counting = f"SEMI JOIN {scope} USING (trace_id, content_hash) QUALIFY {IS_BEST}"
    connection.execute(f"""
        CREATE OR REPLACE VIEW store.all_answers AS {rows};
        CREATE OR REPLACE VIEW store.answers AS
        SELECT *, model = {literal(judge_model or "")} AS by_judge FROM store.all_answers {counting}""")
