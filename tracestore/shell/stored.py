"""Shell lines that an earlier version stored, parsed again."""

import json

import pyarrow as pa

from tracestore.model.arrow import ARROW_SCHEMA
from tracestore.model.events import FileEffect, Json
from tracestore.shell.facts import facts_of

INPUTS = ("args", "commands", "files", "root", "cwd")
OUTPUTS = ("files", "commands", "invocations", "touches")


def parsed_again(events: pa.Table) -> pa.Table:
    """`events` with today's `OUTPUTS` for each row that has commands. It must have those columns, and the `INPUTS`."""
    is_line = events["commands"].combine_chunks().is_valid()
    lines = list(map(_outputs, events.select(INPUTS).filter(is_line).to_pylist()))
    later = iter(range(len(events), len(events) + len(lines)))
    places = pa.array([next(later) if valid else place for place, valid in enumerate(is_line.to_pylist())], pa.int64())
    for number, name in enumerate(OUTPUTS):
        kind = ARROW_SCHEMA.field(name).type
        both = pa.chunked_array([*events[name].cast(kind).chunks, pa.array([line[number] for line in lines], kind)])
        events = events.set_column(events.schema.get_field_index(name), name, both.take(places))
    return events


def _outputs(row: Json) -> tuple[object, ...]:
    folder = row["commands"][0]["cwd"] if row["commands"] else "."
    facts = facts_of(json.loads(row["args"])["command"], folder, row["root"] or "", row["cwd"] or row["root"] or "")
    reported = (FileEffect(**file) for file in row["files"] or () if file["via"] != "shell")
    return (
        list(dict.fromkeys([*facts.files, *reported])) or None,
        facts.commands,
        facts.invocations,
        facts.touches or None,
    )
