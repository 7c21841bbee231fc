"""What a diff says of the verdicts that stayed: how their violations differ, and which are still wrong."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator
from itertools import groupby

from replay.diffs.flips import IN_ORDER, OLDEST_FIRST, VIOLATION
from replay.diffs.results import UnmetLabel, ViolationChange, ViolationRevision
from replay.evaluation.results import Violation
from tracestore.query.snapshot import Snapshot

# What makes two violations one, the surest first. A message may name its own event.
_LIKENESSES: tuple[Callable[[Violation], Hashable], ...] = (
    lambda each: (each.seq, each.message),
    lambda each: (each.seq, each.type, each.severity),
    lambda each: re.sub(r"#\d+", "#", each.message),
    lambda each: each.seq,
)


def read_violation_changes(snapshot: Snapshot) -> tuple[list[ViolationChange], list[ViolationRevision]]:
    """The violations that came or went by more than their wording, and those that were revised in any way."""
    rows = snapshot.rows(f"""
        SELECT reworded, trace_id, case_path, if(is_new, 'appeared', 'vanished'), {VIOLATION}
        FROM scores.odd_violations JOIN store.selected USING (trace_id)
        ORDER BY rule, {OLDEST_FIRST}, is_new, {IN_ORDER}""")
    odd = [ViolationChange(trace_id, case, change, Violation(*values)) for _, trace_id, case, change, *values in rows]
    return [each for each, (reworded, *_) in zip(odd, rows, strict=True) if not reworded], list(_revisions(odd))


def read_unmet_labels(snapshot: Snapshot, reached: Collection[str]) -> list[UnmetLabel]:
    rows = snapshot.rows(
        f"""
        SELECT trace_id, case_path, rule, verdict, label, labelled_by, note
        FROM scores.both_verdicts JOIN scores.right_answers USING (trace_id, rule) JOIN store.selected USING (trace_id)
        ANTI JOIN scores.flips USING (trace_id, rule)
        LEFT JOIN (SELECT trace_id, rule, list(type) AS found FROM scores.both_violations WHERE is_new GROUP BY ALL)
            USING (trace_id, rule)
        WHERE is_new AND rule IN (SELECT unnest(?::VARCHAR[])) AND NOT is_right(label, types, found)
        ORDER BY rule, {OLDEST_FIRST}""",
        list(reached),
    )
    return [UnmetLabel(*row) for row in rows]


def _revisions(odd: list[ViolationChange]) -> Iterator[ViolationRevision]:
    for (trace_id, case, _), group in groupby(odd, lambda each: (each.trace_id, each.case_path, each.violation.rule)):
        changes = list(group)
        old, new = ([each.violation for each in changes if each.change == side] for side in ("vanished", "appeared"))
        for pair in sorted(_pairs(old, new), key=lambda pair: pair[1].seq or 0):
            yield ViolationRevision(trace_id, case, *pair)


def _pairs(old: list[Violation], new: list[Violation]) -> Iterator[tuple[Violation, Violation]]:
    """The violations of one rule on one trace that stand for the same thing."""
    for likeness in _LIKENESSES:
        waiting: dict[Hashable, deque[Violation]] = defaultdict(deque)
        for each in old:
            waiting[likeness(each)].append(each)
        unpaired = []
        for each in new:
            if alike := waiting[likeness(each)]:
                yield alike.popleft(), each
            else:
                unpaired.append(each)
        old, new = [each for alike in waiting.values() for each in alike], unpaired
