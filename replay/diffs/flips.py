"""Flips, read from the tables of `paired.sql`, each told as a fix or a regression."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Literal

from evaluators.rulebook.definitions import BEHAVIOR
from replay.diffs.results import Flip, TraceFlip
from replay.evaluation.results import Violation
from tracestore.query.snapshot import Snapshot

FailOn = Literal["flip", "regression", "never"]

VIOLATION = "rule, type, severity, seq, message, expected"
IN_ORDER = "seq NULLS LAST, rule, type, message, severity"
OLDEST_FIRST = "started_at NULLS FIRST, trace_id"
# What `behavior` reports when a rule does not answer as the case expects.
_OF_ONE_RULE = {"missing-expected-violation", "unexpected-violation"}
_OF_RULES = {*_OF_ONE_RULE, "missing-expected-failure"}


def read_dead_rules(snapshot: Snapshot, reached: Collection[str]) -> list[str]:
    """The rules that no longer find anything, or no error, or that run and decide nothing, where once they did.

    Only those that a change has `reached` were run on every trace. A finding that an added rule repeats has moved.
    """
    rows = snapshot.rows(
        """
        WITH moved AS (
            SELECT trace_id, seq, severity FROM scores.both_violations
            WHERE rule NOT IN (SELECT rule FROM scores.both_verdicts WHERE NOT is_new)
        ), found AS (
            FROM scores.both_violations AS own WHERE is_new OR NOT EXISTS (
                FROM moved WHERE (trace_id, seq, severity) IS NOT DISTINCT FROM (own.trace_id, own.seq, own.severity))
        )
        SELECT rule FROM found GROUP BY rule
        HAVING NOT bool_or(is_new) OR NOT bool_or(is_new) FILTER (severity = 'error')
        UNION
        SELECT rule FROM scores.both_verdicts GROUP BY rule
        HAVING bool_or(is_new) AND NOT bool_or(is_new) FILTER (verdict IN ('pass', 'violate'))"""
    )
    return sorted({rule for (rule,) in rows if rule in reached} - {BEHAVIOR})


def read_flips(
    snapshot: Snapshot, restated_cases: Collection[str], dead: Collection[str], fail_on: FailOn
) -> list[Flip]:
    """The flips, by rule and direction. `restated_cases` expect something else of the rules than they did.

    What a `dead` rule no longer decides counts as a regression, unless a label says that it is right.
    """
    evidence = _violations(snapshot, "SEMI JOIN scores.flips USING (trace_id, rule)")
    rows = snapshot.rows(f"""
        SELECT trace_id, rule, old, new, case_path, reason, label, labelled_by, note,
            is_right(label, types, if(old = 'violate', found, NULL)),
            is_right(label, types, if(new = 'violate', found, NULL))
        FROM scores.flips JOIN store.selected USING (trace_id)
        LEFT JOIN scores.right_answers USING (trace_id, rule)
        LEFT JOIN (SELECT trace_id, rule, list(DISTINCT type) AS found FROM scores.both_violations GROUP BY ALL)
            USING (trace_id, rule)
        ORDER BY rule, old, new, {OLDEST_FIRST}""")
    on_trace = Counter(row[0] for row in rows)
    flips = []
    for trace_id, rule, old, new, case_path, reason, label, labelled_by, note, *right in rows:
        violations = [violation for violation in evidence[trace_id] if violation.rule == rule]
        types = {violation.type for violation in violations}
        if rule == BEHAVIOR and not label and types and types <= _OF_RULES and case_path not in restated_cases:
            if types <= _OF_ONE_RULE and on_trace[trace_id] > 1:
                continue  # it only repeats the rule's flip
            label, labelled_by, right = "pass", "case", [old != "violate", new != "violate"]
        effect = _effect((old, new), right) if label else None
        is_lost = rule in dead and not label and (old == "violate" or (old == "pass" and new != "violate"))
        ok = fail_on == "never" or (fail_on == "regression" and effect != "regressed" and not is_lost)
        flips.append(
            Flip(trace_id, rule, old, new, effect, case_path, violations, reason, label, labelled_by, note, ok)
        )
    return flips


def read_trace_flips(snapshot: Snapshot, flips: list[Flip], dead: Collection[str], fail_on: FailOn) -> list[TraceFlip]:
    explained = {flip.trace_id for flip in flips if "violate" in (flip.old, flip.new)}
    rows = snapshot.rows(f"""
        SELECT trace_id, case_path, old.verdict, new.verdict, coalesce(new.reason, 'was: ' || old.reason)
        FROM (FROM scores.both_trace_verdicts WHERE NOT is_new) old
        JOIN (FROM scores.both_trace_verdicts WHERE is_new) new USING (trace_id)
        JOIN store.selected USING (trace_id)
        WHERE old.verdict <> new.verdict ORDER BY old.verdict, new.verdict, {OLDEST_FIRST}""")
    if not rows:
        return []
    failing = "SEMI JOIN (FROM scores.both_trace_verdicts WHERE verdict = 'fail') USING (is_new, trace_id)"
    errors = _violations(snapshot, f"{failing} WHERE severity = 'error' AND NOT expected")
    trace_flips = []
    for trace_id, case_path, old, new, reason in (row for row in rows if row[0] not in explained):
        is_lost = old == "fail" and any(error.rule in dead for error in errors[trace_id])
        ok = fail_on == "never" or (fail_on == "regression" and not is_lost)
        trace_flips.append(TraceFlip(trace_id, case_path, old, new, errors[trace_id], reason, ok))
    return trace_flips


def _violations(snapshot: Snapshot, narrowing: str) -> dict[str, list[Violation]]:
    found = defaultdict(list)
    query = f"SELECT trace_id, {VIOLATION} FROM scores.both_violations {narrowing} ORDER BY {IN_ORDER}"
    for trace_id, *values in snapshot.rows(query):
        found[trace_id].append(Violation(*values))
    return found


def _effect(verdicts: tuple[str, str], right: list[bool]) -> Literal["fixed", "regressed"] | None:
    """Whether a flip is a fix or a regression.

    `unknown` lies between wrong and right, and only a right answer is a fix.
    """
    before, after = (0.5 if verdict == "unknown" else each for verdict, each in zip(verdicts, right, strict=True))
    return "regressed" if after < before else "fixed" if before < after == 1 else None
