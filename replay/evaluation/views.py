"""The views that a user's own query may name, made only when it does."""

import logging
import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from evaluators.rulebook.definitions import SCORED_VIEWS, Rulebook, names_in
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.labels import LabelFiles
from replay.evaluation.scorer import attach_cases, attach_labels, build_views, score
from tracestore.config.project import Project
from tracestore.errors import InputError, QueryError
from tracestore.query.snapshot import Snapshot

log = logging.getLogger(__name__)

_LISTS_TABLES = re.compile(r"(?i)\b(?:show|information_schema|duckdb_(?:views|columns))\b")
_OF_CASES = {"cases", *SCORED_VIEWS}
VERDICT_VIEWS = {
    "verdicts": "SELECT trace_id, rule, verdict, if(verdict = 'unknown', why, NULL) AS reason FROM scores.verdicts",
    "violations": "SELECT trace_id, rule, type, severity, seq, message, expected FROM scores.violations",
    "trace_verdicts": "SELECT trace_id, verdict, reason FROM scores.trace_verdicts",
}


def evaluators_for(sql: str, snapshot: Snapshot, rules_dirs: Sequence[Path], profile: str | None) -> Evaluators:
    """What a query needs. A rule that cannot be read is only a warning, unless the query reads verdicts or cases."""
    project = Project.find()
    try:
        rulebook = Rulebook.load(project, rules_dirs)
        case_paths = snapshot.case_paths() if _needs_cases(sql, rulebook) else ()
        evaluators = Evaluators.load(project, rulebook, case_paths, profile=profile)
    except (InputError, QueryError) as error:
        evaluators = Evaluators.of_views(project, rules_dirs, profile)
        if names_reached_by(sql, evaluators.rulebook) & _OF_CASES:
            raise
        log.warning("%s", error)
    for problem in evaluators.cases.errors:
        log.warning("%s", problem)
    return evaluators


def make_views(
    snapshot: Snapshot, store: Path | str, sql: str, evaluators: Evaluators, *, scored: bool = False
) -> None:
    """Make the views that `sql` names, and no others. `scored` means that the caller has made the `VERDICT_VIEWS`."""
    project, rulebook = evaluators.project, evaluators.rulebook
    lists_tables, named = bool(_LISTS_TABLES.search(sql)), names_reached_by(sql, rulebook)
    if _needs_cases(sql, rulebook):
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


def _needs_cases(sql: str, rulebook: Rulebook) -> bool:
    return bool(_LISTS_TABLES.search(sql) or names_reached_by(sql, rulebook) & _OF_CASES)
