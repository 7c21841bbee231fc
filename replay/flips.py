"""Reads the tables of `flips.sql`, and tells a fix from a regression."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, Literal

from evaluators.definitions import BEHAVIOR
from replay.differences import Flip, TraceFlip, ViolationChange
from replay.results import Violation
from tracestore.snapshot import Snapshot

FailOn = Literal["flip", "regression", "never"]

_VIOLATION = "rule, type, severity, seq, message, expected"
_IN_ORDER = "seq NULLS LAST, rule, type, message, severity"
_OLDEST_FIRST = "started_at NULLS FIRST, trace_id"
# What `behavior` reports when a rule does not answer as the case expects.
_OF_ONE_RULE = {"missing-expected-violation", "unexpected-violation"}
_OF_RULES = {*_OF_ONE_RULE, "missing-expected-failure"}


def read_flips(snapshot: Snapshot, changed_cases: Collection[str], fail_on: FailOn) -> list[Flip]:
    """By rule and direction. The snapshot must have the view `labels`."""
    evidence: dict[tuple[str, str], list[Violation]] = defaultdict(list)
    for trace_id, *values in snapshot.rows(f"""
        SELECT trace_id, {_VIOLATION} FROM internal.both_violations SEMI JOIN internal.flips USING (trace_id, rule)
        ORDER BY {_IN_ORDER}"""):
        evidence[trace_id, values[0]].append(Violation(*values))
    rows = snapshot.rows(f"""
        SELECT trace_id, rule, old, new, case_path, reason, label, labelled_by, note,
            [e.type FOR e IN coalesce(expected_violations, []) IF e.rule = rule AND NOT e.should_violate]
        FROM internal.flips JOIN internal.compared USING (trace_id) LEFT JOIN labels USING (trace_id, rule)
        LEFT JOIN (SELECT trace_id, expected_violations FROM cases) USING (trace_id)
        ORDER BY rule, old, new, {_OLDEST_FIRST}""")
    on_trace, edited = Counter(row[0] for row in rows), set(changed_cases)
    flips = []
    for trace_id, rule, old, new, case_path, reason, label, labelled_by, note, forbidden in rows:
        violations = evidence[trace_id, rule]
        types = {violation.type for violation in violations}
        if rule == BEHAVIOR and case_path not in edited:
            if types and types <= _OF_ONE_RULE and on_trace[trace_id] > 1:
                continue  # it only repeats the rule's flip
            forbidden = _OF_RULES
        if not label and types and types <= set(forbidden):
            label, labelled_by = "pass", "case"
        effect = _effect(old, new, label)
        ok = fail_on == "never" or (fail_on == "regression" and effect != "regressed")
        flips.append(
            Flip(trace_id, rule, old, new, effect, case_path, violations, reason, label, labelled_by, note, ok)
        )
    return flips


def read_trace_flips(snapshot: Snapshot, flips: list[Flip], fail_on: FailOn) -> list[TraceFlip]:
    explained = {flip.trace_id for flip in flips if "violate" in (flip.old, flip.new)}
    rows: list[Any] = snapshot.rows(f"""
        SELECT trace_id, case_path, old.verdict, new.verdict, coalesce(new.reason, 'was: ' || old.reason)
        FROM (FROM internal.both_trace_verdicts WHERE NOT is_new) old
        JOIN (FROM internal.both_trace_verdicts WHERE is_new) new USING (trace_id)
        JOIN internal.compared USING (trace_id)
        WHERE old.verdict <> new.verdict ORDER BY old.verdict, new.verdict, {_OLDEST_FIRST}""")
    return [
        TraceFlip(trace_id, case_path, old, new, reason, fail_on != "flip")
        for trace_id, case_path, old, new, reason in rows
        if trace_id not in explained
    ]


def read_violation_changes(snapshot: Snapshot) -> list[ViolationChange]:
    rows = snapshot.rows(f"""
        SELECT trace_id, case_path, if(is_new, 'appeared', 'vanished'), {_VIOLATION}
        FROM internal.violation_changes JOIN internal.compared USING (trace_id)
        JOIN (SELECT DISTINCT is_new, trace_id, rule, type, severity, expected FROM internal.both_violations)
            USING (is_new, trace_id, rule, type, severity)
        ORDER BY rule, {_OLDEST_FIRST}, is_new, {_IN_ORDER}""")
    return [ViolationChange(trace_id, case, change, Violation(*values)) for trace_id, case, change, *values in rows]


def _effect(old: str, new: str, label: str | None) -> Literal["fixed", "regressed"] | None:
    """`unknown` lies between wrong and right, and only a right answer is a fix."""
    if label is None:
        return None
    before, after = (0.5 if each == "unknown" else (each == "violate") == (label == "violate") for each in (old, new))
    return "regressed" if after < before else "fixed" if before < after == 1 else None
