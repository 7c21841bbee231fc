"""The editing of stored traces, as by a redaction. An edited trace gets a revision that outranks its old one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tracestore.model.arrow import ARROW_SCHEMA, TraceRows, event_columns, from_rows, with_trace_columns
from tracestore.model.events import Json, Trace
from tracestore.model.revisions import Revision, RevisionBuilder

Edit = Callable[[list[Trace]], None]  # changes traces in place, and adds or removes no event


class Edited(NamedTuple):
    """One trace's rows after an edit, with its revision before and after."""

    trace_id: str
    rows: pa.Table
    before: Revision
    after: Revision


def edited(tables: Iterable[pa.Table], edit: Edit) -> Iterator[Edited]:
    """Each trace in `tables` as `edit` leaves it. A trace may run on from one table into the next."""
    for table in _whole_traces(tables):
        groups = [list(rows) for _, rows in groupby(table.to_pylist(), itemgetter("trace_id"))]
        traces = list(map(from_rows, groups))
        measures = list(map(_measure, traces))
        edit(traces)
        start = 0
        for group, trace, measure in zip(groups, traces, measures, strict=True):
            rows, before = table.slice(start, len(group)), Revision.parse(group[0]["revision"])
            start += len(group)
            if (now := _measure(trace)) == measure:
                yield Edited(trace.trace_id, rows, before, before)
                continue
            # A raised edition would also beat a deletion or a longer copy on another branch, so it is the last resort.
            after = now._replace(edition=before.edition + (now[1:-1] <= before[1:-1]))
            yield Edited(trace.trace_id, _rows_of(trace, after, rows), before, after)


def with_edits(tables: Iterator[pa.Table], trace_ids: Collection[str], edit: Edit) -> Iterator[pa.Table]:
    """`tables`, with the given traces as `edit` leaves them."""
    wanted = pa.array(sorted(trace_ids), pa.string())
    for are_edited, run in groupby(_cut_at(tables, wanted), itemgetter(0)):
        pieces = map(itemgetter(1), run)
        yield from (each.rows for each in edited(pieces, edit)) if are_edited else pieces


def edited_rows(rows: Sequence[Json], edit: Edit) -> list[Json]:
    """The rows of one trace, in order, as `edit` leaves them."""
    [result] = edited([pa.Table.from_pylist(rows, ARROW_SCHEMA)], edit)
    return list(rows) if result.after == result.before else result.rows.to_pylist()


def _cut_at(tables: Iterator[pa.Table], wanted: pa.Array) -> Iterator[tuple[bool, pa.Table]]:
    """The tables in slices, each of only `wanted` traces or of none, which spares the others being decoded."""
    for table in tables:
        start = 0
        for is_wanted, run in groupby(pc.is_in(table["trace_id"], wanted).to_pylist()):
            yield is_wanted, (rows := table.slice(start, len(list(run))))
            start += len(rows)


def _measure(trace: Trace) -> Revision:
    return RevisionBuilder(trace.events).revision(trace)


def _rows_of(trace: Trace, revision: Revision, old: pa.Table) -> pa.Table:
    """The rows of `trace`, with any column of its `old` ones that a later tracestore added."""
    rows = with_trace_columns(event_columns(trace.events), [TraceRows(trace, revision, len(old), len(old))])
    for name in old.column_names:
        rows = rows if name in ARROW_SCHEMA.names else rows.append_column(name, old[name])
    return rows


def _whole_traces(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    for table in filter(len, tables):
        last = table.slice(len(table) - 1).select(["seq", "event_count"]).to_pylist()[0]
        unfinished = 0 if last["seq"] + 1 == last["event_count"] else last["seq"] + 1
        if (whole := len(table) - unfinished) > 0:
            yield pa.concat_tables([*waiting, table.slice(0, whole)])
            waiting = []
        waiting.append(table.slice(max(whole, 0)))
