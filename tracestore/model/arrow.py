"""Traces as Arrow tables, and back."""

import json
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa
from pydantic_core import to_json

from tracestore.model import schema
from tracestore.model.events import Command, Event, FileEffect, Invocation, Json, Redirect, Touch, Trace
from tracestore.model.revisions import Revision

_STRING = pa.string()
_STRINGS = pa.list_(_STRING)
_FILE_EFFECTS = pa.list_(pa.struct({"op": _STRING, "path": _STRING, "via": _STRING}))
ARROW_TYPES = {
    schema.TEXT: _STRING,
    schema.INT: pa.int32(),
    schema.BIGINT: pa.int64(),
    schema.TIME: pa.timestamp("us", "UTC"),
    schema.FLAG: pa.bool_(),
    "DOUBLE": pa.float64(),
    "VARCHAR[]": _STRINGS,
    "INTEGER[]": pa.list_(pa.int32()),
    schema.FILE_EFFECTS: _FILE_EFFECTS,
    schema.COMMANDS: pa.list_(
        pa.struct(
            {
                "program": _STRING,
                "args": _STRINGS,
                "redirects": pa.list_(pa.struct({"op": _STRING, "target": _STRING})),
                "piped_in": pa.bool_(),
                "piped_out": pa.bool_(),
                "cwd": _STRING,
            }
        )
    ),
    schema.INVOCATIONS: pa.list_(
        pa.struct(
            {
                **dict.fromkeys(("program", "subcommand"), _STRING),
                **dict.fromkeys(("args", "flags", "operands", "wrappers", "variables"), _STRINGS),
                **dict.fromkeys(("folder", "follows"), _STRING),
                "files": _FILE_EFFECTS,
            }
        )
    ),
    schema.TOUCHES: pa.list_(
        pa.struct({"place": pa.int32(), "op": _STRING, "path": _STRING, "added": _STRING, "is_certain": pa.bool_()})
    ),
}
ARROW_SCHEMA = pa.schema({column.name: ARROW_TYPES[column.type] for column in schema.COLUMNS})

_JSON_COLUMNS = ("args", "extra", "exchange")
compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_strict_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


class TraceRows(NamedTuple):
    """One trace's share of a table: how many of its `rows` are there, and what each of them repeats."""

    trace: Trace
    revision: Revision
    event_count: int
    rows: int


def event_columns(events: Sequence[Event]) -> pa.Table:
    """A table of the event-level columns, with a row for each event."""
    columns = {column.name: list(map(attrgetter(column.name), events)) for column in schema.EVENT_COLUMNS}
    for name in _JSON_COLUMNS:
        columns[name] = [None if value is None else _as_json(value) for value in columns[name]]
    return pa.table({name: pa.array(values, ARROW_SCHEMA.field(name).type) for name, values in columns.items()})


def _as_json(value: Json) -> str | bytes:
    if {*map(type, value.values())} == {str}:  # pydantic writes text as the standard library does, and faster
        return to_json(value)
    try:
        return _strict_json(value)
    except ValueError:  # a number such as 1e999 is read as infinity, which JSON lacks
        return _strict_json(json.loads(compact_json(value), parse_constant=lambda _: None))


def with_trace_columns(events: pa.Table, shares: Sequence[TraceRows]) -> pa.Table:
    """`events` with the trace-level columns added. The file that takes the table fills in `file_id`."""
    traces = [share.trace for share in shares]
    facts = {c.name: list(map(attrgetter(c.name), traces)) for c in (schema.TRACE_ID, *schema.TRACE_COLUMNS)}
    facts["revision"] = [str(share.revision) for share in shares]
    facts["event_count"] = [share.event_count for share in shares]
    facts["file_id"] = [None] * len(shares)
    owner = pa.array([number for number, share in enumerate(shares) for _ in range(share.rows)], pa.int32())
    columns = [
        pa.array(facts[field.name], field.type).take(owner) if field.name in facts else events[field.name]
        for field in ARROW_SCHEMA
    ]
    return pa.Table.from_arrays(columns, schema=ARROW_SCHEMA)


def from_rows(rows: Sequence[Json]) -> Trace:
    """The trace that stored `rows` make up. They must be those of one trace, in order."""
    facts = {column.name: rows[0][column.name] for column in (schema.TRACE_ID, *schema.TRACE_COLUMNS)}
    return Trace(**facts, events=list(map(event_of, rows)))


def event_of(row: Json) -> Event:
    values = {column.name: row[column.name] for column in schema.EVENT_COLUMNS}
    values |= {name: json.loads(row[name]) for name in _JSON_COLUMNS if row[name] is not None}
    event = Event(**values)
    event.files = row["files"] and [FileEffect(**effect) for effect in row["files"]]
    event.commands = row["commands"] and list(map(_command, row["commands"]))
    event.invocations = row["invocations"] and [each and _invocation(each) for each in row["invocations"]]
    event.touches = row["touches"] and [Touch(**touch) for touch in row["touches"]]
    return event


def _command(row: Json) -> Command:
    redirects = tuple(Redirect(**redirect) for redirect in row["redirects"])
    return Command(**row)._replace(args=tuple(row["args"]), redirects=redirects)


def _invocation(row: Json) -> Invocation:
    fields: Json = {name: tuple(value) if isinstance(value, list) else value for name, value in row.items()}
    return Invocation(**fields)._replace(files=tuple(FileEffect(**effect) for effect in row["files"]))
