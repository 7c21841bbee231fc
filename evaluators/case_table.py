"""The cases of the selected traces, as they are now, in a form that SQL can join."""

import json
from typing import Any

from evaluators.definitions import Rulebook
from tracestore.cases import Case, load_case
from tracestore.errors import InputError, suggest
from tracestore.project import Project
from tracestore.snapshot import Snapshot

_COLUMNS = {
    "case_path": "VARCHAR",
    "problem": "VARCHAR",
    "prompts_hash": "VARCHAR",
    "must_use_tools": ["VARCHAR"],
    "must_not_use_tools": ["VARCHAR"],
    "min_tool_calls": "HUGEINT",
    "max_tool_calls": "HUGEINT",
    "requires_approval": "BOOLEAN",
    "requires_context": "BOOLEAN",
    "expected_context_files": ["VARCHAR"],
    "context_turns": [{"turn": "INTEGER", "files": ["VARCHAR"]}],
    "expected_violations": [{"rule": "VARCHAR", "should_violate": "BOOLEAN"}],
    "rules_off": ["VARCHAR"],
}


def check_rules_exist(case: Case, name: str, rulebook: Rulebook) -> None:
    for expected in case.expected_violations:
        if expected.rule not in rulebook.rules:
            cause = f"{name}: expectedViolations names the unknown rule '{expected.rule}'."
            raise InputError(cause, suggest(expected.rule, rulebook.rules))


def load_cases(snapshot: Snapshot, project: Project, rulebook: Rulebook) -> list[str]:
    """Make `internal.cases`, a row for each file, and the view `cases`, a row for each trace whose case can judge it.

    Returns what is wrong with the broken files. They do not stop the others.
    """
    rows: list[dict[str, Any]] = []
    errors = []
    for (name,) in snapshot.rows("SELECT DISTINCT case_path FROM internal.selected WHERE case_path NOTNULL ORDER BY 1"):
        row: dict[str, Any] = {"problem": "its case file is missing"}
        if (project.root / name).exists():
            try:
                case = load_case(project.root / name, name)
                check_rules_exist(case, name, rulebook)
                row = _row(case)
            except InputError as error:
                row = {"problem": "its case file is broken"}
                errors.append(str(error))
        rows.append(row | {"case_path": name})

    query = f"SELECT unnest(from_json(?, '{json.dumps([_COLUMNS])}'), max_depth := 2)"
    snapshot.execute(f"CREATE TABLE internal.cases AS {query}", json.dumps(rows))
    snapshot.execute("""
        CREATE VIEW cases AS SELECT trace_id, blind_spots, c.* EXCLUDE (problem, prompts_hash)
        FROM internal.scope JOIN internal.cases c USING (case_path, prompts_hash)""")
    return errors


def _row(case: Case) -> dict[str, Any]:
    behavior = case.behavior
    switches = {"context-loading": behavior.requires_context, "approval-gate": behavior.requires_approval}
    awaited = {expected.rule for expected in case.expected_violations if expected.should_violate}
    return behavior.model_dump() | {
        "prompts_hash": case.prompts_hash,
        "context_turns": [
            {"turn": number, "files": [turn.context_file] if turn.context_file else []}
            for number, turn in enumerate(case.turns, 1)
            if turn.expect_context or (turn.context_file and turn.expect_context is None)
        ],
        "expected_violations": [expected.model_dump() for expected in case.expected_violations],
        "rules_off": [rule for rule, required in switches.items() if required is False and rule not in awaited],
    }
