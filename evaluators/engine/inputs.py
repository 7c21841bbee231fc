"""Cases and labels as tables, which the engine sets its findings against."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from evaluators.rulebook.case_table import CaseTable
from evaluators.rulebook.labels import Label
from tracestore.cases.expectations import Expectations
from tracestore.cases.prompts import fit
from tracestore.query.snapshot import Snapshot

# `internal` holds the engine's working tables, and `scores` its results. Shared views, those of older commits too, find
# the facts of each trace in `internal.scope`.
SCHEMAS = """
    CREATE SCHEMA IF NOT EXISTS internal; CREATE SCHEMA IF NOT EXISTS scores;
    CREATE VIEW IF NOT EXISTS internal.scope AS FROM store.scope"""
_SQL_TYPES = {str: "VARCHAR", int: "INTEGER", bool: "BOOLEAN"}


def install_cases(snapshot: Snapshot, table: CaseTable) -> None:
    """Make `internal.cases`, a row for each case, and the view `cases`, one for each trace that its case can judge."""
    rows = [row | {"case_path": name} for name, row in table.rows.items()]
    columns = {"case_path": "VARCHAR", "problem": "VARCHAR"} | _structure(Expectations)
    snapshot.execute(SCHEMAS)
    snapshot.make_table("internal.cases", columns, rows)
    columns = {"trace_id": "VARCHAR", "why": "VARCHAR", "skipped_prompts": ["INTEGER"]}
    snapshot.make_table("internal.fits", columns, _fits(snapshot, table))
    # A subagent's case that was run through its parent is about the subagent's session, unless it asks for the call.
    snapshot.execute("""
        CREATE OR REPLACE VIEW internal.misprompted AS SELECT trace_id, why FROM internal.fits WHERE why NOTNULL;
        CREATE OR REPLACE VIEW cases AS
        SELECT trace_id, blind_spots, asked_agent, asked_subagent, c.* EXCLUDE (problem, prompts_hash), skipped_prompts,
            (asked_subagent IS NOT NULL AND NOT expects_delegation)::INTEGER AS subject_depth
        FROM store.scope JOIN internal.cases c USING (case_path, prompts_hash)
        LEFT JOIN internal.fits USING (trace_id) WHERE why IS NULL""")


def _fits(snapshot: Snapshot, table: CaseTable) -> Iterator[dict[str, Any]]:
    """How the prompts of each trace that somebody tied to a case fit that case's. A run sends a case's own."""
    tied = """case_path NOTNULL AND (run_id IS NULL OR source = 'proxy')
        AND NOT list_has_any(blind_spots, ['prompts', 'content'])"""
    if not table.prompts or not snapshot.rows(f"SELECT 1 FROM store.scope WHERE {tied} LIMIT 1"):
        return
    for name, source, completed, given, trace_ids in snapshot.rows(f"""
        SELECT case_path, source, completed, given, list(trace_id) FROM (
            SELECT trace_id, case_path, source, outcome = 'completed' AS completed, list(text ORDER BY seq) AS given
            FROM events
            WHERE {tied} AND author = 'human' AND depth = 0 AND call_seq IS NULL AND NOT copied AND text NOTNULL
            GROUP BY ALL)
        GROUP BY ALL"""):
        if name in table.prompts:
            why, skipped = fit(table.prompts[name], given, source, completed=completed)
            yield from ({"trace_id": trace_id, "why": why, "skipped_prompts": skipped} for trace_id in trace_ids)


def install_labels(snapshot: Snapshot, labels: Iterable[Label]) -> None:
    """Make the table of labels and the views of `labels.sql`, which need the view `cases`."""
    columns = dict.fromkeys(Label.model_fields, "VARCHAR")
    snapshot.make_table("internal.labels", columns, (label.model_dump() for label in labels))
    run_script(snapshot, "labels.sql")


def run_script(snapshot: Snapshot, name: str) -> None:
    snapshot.execute(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _structure(annotation: Any) -> Any:
    """A type as DuckDB's `from_json` wants it."""
    if is_dataclass(annotation):
        return {name: _structure(hint) for name, hint in get_type_hints(annotation).items()}
    if arguments := get_args(annotation):
        return [_structure(arguments[0])] if get_origin(annotation) is list else _structure(arguments[0])
    return _SQL_TYPES[annotation]
