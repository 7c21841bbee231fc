"""Traces as Arrow tables."""

import json
from collections.abc import Sequence
from operator import attrgetter

import pyarrow as pa

from tracestore import schema
from tracestore.events import Trace
from tracestore.revisions import Revision

_STRING = pa.string()
_ARROW_TYPES = {
    schema.TEXT: _STRING,
    schema.INT: pa.int32(),
    schema.BIGINT: pa.int64(),
    schema.TIME: pa.timestamp("us", "UTC"),
    schema.FLAG: pa.bool_(),
    "DOUBLE": pa.float64(),
    "VARCHAR[]": pa.list_(_STRING),
    schema.FILE_EFFECTS: pa.list_(pa.struct({"op": _STRING, "path": _STRING, "via": _STRING})),
    schema.COMMANDS: pa.list_(
        pa.struct(
            {
                "program": _STRING,
                "args": pa.list_(_STRING),
                "redirects": pa.list_(pa.struct({"op": _STRING, "target": _STRING})),
                "piped_in": pa.bool_(),
                "piped_out": pa.bool_(),
                "cwd": _STRING,
            }
        )
    ),
}
ARROW_SCHEMA = pa.schema({column.name: _ARROW_TYPES[column.type] for column in schema.COLUMNS})

_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def to_table(revisions: Sequence[tuple[Trace, Revision]]) -> pa.Table:
    """One row for each event, with the facts of its trace. The file that takes the table fills in `file_id`."""
    traces = [trace for trace, _ in revisions]
    events = [event for trace in traces for event in trace.events]
    per_event = {column.name: list(map(attrgetter(column.name), events)) for column in schema.EVENT_COLUMNS}
    for name in ("args", "extra"):
        per_event[name] = [None if value is None else _compact_json(value) for value in per_event[name]]

    per_trace = {c.name: list(map(attrgetter(c.name), traces)) for c in (schema.TRACE_ID, *schema.TRACE_COLUMNS)}
    per_trace["revision"] = [str(revision) for _, revision in revisions]
    per_trace["event_count"] = [len(trace.events) for trace in traces]
    per_trace["file_id"] = [None] * len(traces)
    owner = pa.array([number for number, trace in enumerate(traces) for _ in trace.events], pa.int32())

    columns = [
        pa.array(per_event[field.name], field.type)
        if field.name in per_event
        else pa.array(per_trace[field.name], field.type).take(owner)
        for field in ARROW_SCHEMA
    ]
    return pa.Table.from_arrays(columns, schema=ARROW_SCHEMA)
