"""The accuracy of rules: how often each is right, by the labels and by what the cases expect."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evaluators.rulebook.definitions import BEHAVIOR, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.labels import LabelFiles, unknown_rule_warnings
from replay.evaluation.scorer import attach_labels, score
from tracestore import Store
from tracestore.config.project import Project
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import restarting

# The arguments of `rule_accuracy`, from a rule's verdicts, each with its `label` and whether it `is_right`.
COUNTS = """count(verdict), count(*) FILTER (verdict <> 'n/a'), count(*) FILTER (verdict = 'violate'), count(label),
    count(*) FILTER (label = 'violate' AND is_right), count(*) FILTER (label = 'pass' AND NOT is_right),
    count(*) FILTER (label = 'violate' AND NOT is_right),
    count(*) FILTER (label = 'pass' AND is_right AND verdict <> 'unknown')"""


@dataclass(frozen=True)
class RuleAccuracy:
    """One rule's precision and recall, with the counts behind them.

    The first three count traces, and the next five labels. A violation that gets `unknown` is missed.
    """

    rule: str
    judged: int
    applied: int
    fired: int
    labelled: int
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Mistake:
    """A verdict that a label or a case contradicts."""

    trace_id: str
    case_path: str | None
    rule: str
    verdict: str
    label: str
    labelled_by: str
    note: str | None
    message: str | None


@dataclass(frozen=True)
class Accuracy:
    """The result of `trace rules score`."""

    traces: int
    rules: list[RuleAccuracy]
    never_fired: list[str]
    mistakes: list[Mistake]
    warnings: list[str]
    errors: list[str]
    ok: bool


@restarting
def measure_accuracy(
    store: Store, selection: Selection, only: Sequence[str], profile: str | None, rules_dirs: Sequence[Path]
) -> Accuracy:
    project = Project.find()
    rulebook, labels = Rulebook.load(project, rules_dirs), LabelFiles(project, store.path).read()
    with read_selected(store.path, selection, project, cache=store.cache) as (snapshot, traces, _):
        evaluators = Evaluators.load(project, rulebook, snapshot.case_paths(), only, profile)
        rulebook = evaluators.rulebook
        names = sorted(set(only) or {*rulebook.rules, *(label.rule for label in labels if label.rule == BEHAVIOR)})
        score(snapshot, evaluators)
        attach_labels(snapshot, labels)
        snapshot.execute("""
            CREATE TEMP TABLE graded AS
            SELECT *, is_right(label, types, found) AS is_right
            FROM scores.verdicts LEFT JOIN scores.right_answers USING (trace_id, rule)
            LEFT JOIN (
                SELECT trace_id, rule, list(DISTINCT type) AS found, first(message ORDER BY seq, message) AS message
                FROM scores.violations GROUP BY ALL
            ) USING (trace_id, rule)""")
        counts = snapshot.rows(
            f"""
            SELECT rule, {COUNTS}
            FROM (SELECT unnest(?) AS rule) LEFT JOIN graded USING (rule) GROUP BY rule ORDER BY rule""",
            names,
        )
        mistakes = snapshot.rows("""
            SELECT trace_id, case_path, rule, verdict, label, labelled_by, note, coalesce(message, why)
            FROM graded JOIN store.selected USING (trace_id)
            WHERE NOT is_right ORDER BY rule, label, started_at NULLS FIRST, trace_id""")
        [(unjudged, unstored)] = snapshot.rows(
            """
            SELECT count(*) FILTER (trace_id IN (SELECT trace_id FROM store.selected)),
                count(*) FILTER (trace_id NOT IN (SELECT trace_id FROM store.copies))
            FROM (SELECT unnest(?::VARCHAR[]) AS trace_id, unnest(?::VARCHAR[]) AS rule)
            ANTI JOIN graded USING (trace_id, rule) WHERE list_contains(?, rule)""",
            [label.trace_id for label in labels],
            [label.rule for label in labels],
            names,
        )
    warnings = unknown_rule_warnings(labels, rulebook.rules)
    if unjudged:
        warnings.append(f"Left out {unjudged:,} of the labels, whose rule does not judge their trace; try --profile.")
    if unstored:
        warnings.append(f"Left out {unstored:,} of the labels, whose trace is not in this store.")
    rules = [rule_accuracy(*row) for row in counts]
    errors = evaluators.cases.errors
    silent = [each.rule for each in rules if not each.fired]
    return Accuracy(traces, rules, silent, [Mistake(*row) for row in mistakes], warnings, errors, not errors)


def rule_accuracy(rule: str, judged: int, applied: int, fired: int, labelled: int, *outcomes: int) -> RuleAccuracy:
    caught, false_alarms, missed, cleared = outcomes
    precision, recall = (caught / (caught + wrong) if caught + wrong else None for wrong in (false_alarms, missed))
    return RuleAccuracy(
        rule, judged, applied, fired, labelled, caught, false_alarms, missed, cleared, precision, recall
    )
