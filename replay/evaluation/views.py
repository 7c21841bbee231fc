"""The views that a user's own query may name, made only when it does."""

import logging
import re
from contextlib import nullcontext
from pathlib import Path

from evaluators.rulebook.definitions import SCORED_VIEWS, Rulebook, names_in
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.labels import LabelFiles
from replay.evaluation.scorer import attach_cases, attach_labels, build_views, score
from tracestore.config.project import Project
from tracestore.query.snapshot import Snapshot

log = logging.getLogger(__name__)

_LISTS_TABLES = re.compile(r"(?i)\b(?:show|information_schema|duckdb_(?:views|columns))\b")
VERDICT_VIEWS = {
    "verdicts": "SELECT trace_id, rule, verdict, if(verdict = 'unknown', why, NULL) AS reason FROM scores.verdicts",
    "violations": "SELECT trace_id, rule, type, severity, seq, message, expected FROM scores.violations",
    "trace_verdicts": "SELECT trace_id, verdict, reason FROM scores.trace_verdicts",
}


def make_views(
    snapshot: Snapshot,
    store: Path | str,
    sql: str,
    project: Project,
    rulebook: Rulebook,
    profile: str | None,
    *,
    scored: bool = False,
) -> None:
    """Make the views that `sql` names, and no others. `scored` means that the caller has made the `VERDICT_VIEWS`."""
    lists_tables = bool(_LISTS_TABLES.search(sql))
    named = names_reached_by(sql, rulebook)
    needs_cases = lists_tables or bool(named & {"cases", *SCORED_VIEWS})
    evaluators = Evaluators.load(project, rulebook, snapshot.case_paths() if needs_cases else (), profile=profile)
    for error in evaluators.cases.errors:
        log.warning("%s", error)
    if needs_cases:
        attach_cases(snapshot, evaluators)
    if lists_tables or "labels" in named:
        attach_labels(snapshot, LabelFiles(project, store).read())
    if not scored and ((needs_rows := named & VERDICT_VIEWS.keys()) or lists_tables):
        with nullcontext() if needs_rows else snapshot.narrowed("false"):  # a listing needs only their columns
            score(snapshot, evaluators)
        for name, definition in VERDICT_VIEWS.items():
            snapshot.execute(f"CREATE VIEW {name} AS {definition}")
    build_views(snapshot, evaluators, sql, rulebook.views if lists_tables else ())
    snapshot.views = [*rulebook.public_views, *SCORED_VIEWS]


def names_reached_by(sql: str, rulebook: Rulebook) -> set[str]:
    return names_in(sql).union(*(view.names for view in rulebook.views_used_by(sql)))
