"""The review of a rule's verdicts: which have a label, which comes next, and how often the rule was right."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from evaluators.rulebook.labels import Label
from replay.rules.accuracy import COUNTS, RuleAccuracy, rule_accuracy
from tracecli.viewer.data.index import Record, TraceIndex
from tracestore.query.snapshot import Snapshot

_NEIGHBOURS = 12  # on either side
# A label outranks what a case expects.
_GRADED = """
    CREATE OR REPLACE VIEW graded AS
    SELECT trace_id, rule, verdict, coalesce(own.label, by_case.label) AS label,
        coalesce((own.label = 'violate') = (verdict = 'violate'), by_case.is_right) AS is_right
    FROM viewer.verdicts LEFT JOIN own_labels AS own USING (trace_id, rule)
    LEFT JOIN viewer.case_answers AS by_case USING (trace_id, rule)"""


class Queue(NamedTuple):
    """The traces on which a rule found something, or else nothing, newest first, as seen from the `current` one.

    Each has its `place` from 1, and `is_right` if it has a label. `upcoming` is the next that has none.
    """

    total: int
    labelled: int
    near: list[Record]
    current: Record | None
    upcoming: str | None

    def beside(self, step: int) -> str | None:
        place = (self.current["place"] if self.current else 0) + step
        return next((each["trace_id"] for each in self.near if each["place"] == place), None)


class Review:
    """The queries behind the review."""

    def __init__(self, tables: Snapshot) -> None:
        self._tables = tables

    def accuracy(self) -> dict[str, RuleAccuracy]:
        """Each rule's figures as `trace rules score` gives them, first the rule with the most left to review."""
        rows = self._tables.rows(f"""
            SELECT rule, {COUNTS} FROM graded GROUP BY rule
            ORDER BY count(*) FILTER (verdict = 'violate' AND label IS NULL) DESC, rule""")
        return {row[0]: rule_accuracy(*row) for row in rows}

    def unlabelled(self) -> dict[str, int]:
        """For each rule, on how many traces its findings have no label."""
        query = "SELECT rule, count(*) FROM graded WHERE verdict = 'violate' AND label IS NULL GROUP BY 1"
        return dict(self._tables.rows(query))

    def queue(self, rule: str, verdict: str, trace_id: str | None) -> Queue:
        """The queue at a trace, else at the first that has no label."""
        self._tables.execute(
            """CREATE OR REPLACE TABLE queue AS
            SELECT row_number() OVER (ORDER BY started_at DESC NULLS LAST, trace_id) AS place, trace_id, name,
                case_path, is_right
            FROM graded JOIN viewer.catalogue USING (trace_id) JOIN viewer.facts USING (trace_id)
            WHERE rule = ? AND verdict IN ?""",
            rule,
            ["violate"] if verdict == "violate" else ["pass", "unknown"],
        )
        [(total, labelled, place)] = self._tables.rows(
            """SELECT count(*), count(is_right), min(place) FILTER (if($1 IS NULL, is_right IS NULL, trace_id = $1))
            FROM queue""",
            trace_id,
        )
        query = f"FROM queue WHERE abs(place - ?) <= {_NEIGHBOURS} ORDER BY place"
        near = self._tables.records(query, place or _NEIGHBOURS)
        query = "SELECT arg_min(trace_id, (place < $1, place)) FROM queue WHERE is_right IS NULL AND place <> $1"
        [(upcoming,)] = self._tables.rows(query, place or 0)
        return Queue(total, labelled, near, next((each for each in near if each["place"] == place), None), upcoming)


@contextmanager
def reviewing(index: TraceIndex, labels: Sequence[Label]) -> Iterator[Review]:
    with index.tables() as tables:
        tables.make_table("own_labels", dict.fromkeys(Label.model_fields, "VARCHAR"), map(Label.model_dump, labels))
        tables.execute(_GRADED)
        yield Review(tables)
