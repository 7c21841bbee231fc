"""Any trace goes into the store's columns and comes back the same."""

import copy
import tempfile
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path

import fuzz
from hypothesis import given, settings
from hypothesis import strategies as st

from tracestore.backends.local import LocalBackend
from tracestore.model import events, schema
from tracestore.model.arrow import compact_json, event_columns, from_rows
from tracestore.model.events import Command, Event, FileEffect, Invocation, Redirect, Touch, Trace
from tracestore.query.snapshot import open_snapshot
from tracestore.write.writer import Writer

TEXT = st.text(max_size=8) | st.text(st.characters(codec="ascii"), max_size=20)
NUMBER = st.floats(allow_nan=False, allow_infinity=False)
VALUE = st.recursive(st.none() | st.booleans() | st.integers() | NUMBER | TEXT, st.lists, max_leaves=3)
OBJECT = st.dictionaries(TEXT, TEXT, max_size=2) | st.dictionaries(TEXT, VALUE, max_size=2)
TIME = st.datetimes(datetime(1900, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
WORDS, REDIRECTS = (st.lists(each, max_size=2).map(tuple) for each in (TEXT, st.builds(Redirect, TEXT, TEXT)))
FILES = st.lists(st.builds(FileEffect, path=TEXT), max_size=1).map(tuple)
BY_TYPE = {
    schema.TEXT: TEXT,
    schema.INT: st.integers(0, 2**20),
    schema.BIGINT: st.integers(-(2**63), 2**63 - 1),
    schema.TIME: TIME,
    schema.FLAG: st.booleans(),
    "DOUBLE": NUMBER,
    "VARCHAR[]": st.lists(st.sampled_from(events.BLIND_SPOTS), max_size=2),
    schema.FILE_EFFECTS: st.lists(st.builds(FileEffect, path=TEXT), max_size=2),
    schema.COMMANDS: st.lists(st.builds(Command, TEXT, WORDS, REDIRECTS), max_size=2),
    schema.INVOCATIONS: st.lists(
        st.none() | st.builds(Invocation, TEXT, TEXT, *[WORDS] * 5, TEXT, TEXT, FILES), max_size=2
    ),
    schema.TOUCHES: st.lists(st.builds(Touch, st.integers(1, 99), path=st.none() | TEXT, added=TEXT), max_size=2),
}


def any_values(kind, columns):
    """For every column that there is, so that a new one is covered."""
    nullable = {field.name for field in fields(kind) if field.default is None}
    values = {c.name: OBJECT if c.name in ("args", "extra", "exchange") else BY_TYPE[c.type] for c in columns}
    return {name: st.none() | value if name in nullable else value for name, value in values.items()}


EVENTS = st.lists(st.builds(Event, **any_values(Event, schema.EVENT_COLUMNS)), min_size=1, max_size=3).map(
    lambda listed: [replace(event, seq=seq) for seq, event in enumerate(listed)]
)
TRACE = st.builds(Trace, trace_id=TEXT, events=EVENTS, rest=st.none(), **any_values(Trace, schema.TRACE_COLUMNS))


@settings(max_examples=6)
@given(st.lists(TRACE, min_size=1, max_size=3, unique_by=lambda trace: trace.trace_id))
def test_any_trace_comes_back_as_it_went_in_and_is_then_unchanged(traces):
    with tempfile.TemporaryDirectory() as scratch:
        folder = LocalBackend(Path(scratch))
        Writer(folder).write([copy.deepcopy(traces)])
        with open_snapshot(folder) as snapshot:
            back = [from_rows(snapshot.events_of(trace.trace_id)) for trace in traces]
        assert back == traces == sorted(fuzz.stored_traces(folder.path), key=traces.index)
        assert Writer(folder).write([back]).unchanged == len(traces)


@given(st.lists(st.builds(Event, st.just("other"), TEXT, output=st.none() | TEXT, args=OBJECT), max_size=4))
def test_arguments_are_as_the_standard_library_writes_them(listed):
    assert event_columns(listed)["args"].to_pylist() == [compact_json(event.args) for event in listed]
