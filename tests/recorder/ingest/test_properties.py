"""What holds for any events and any log, on the way into the store and out again."""

import copy
import json
import re
import shlex
import tempfile
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import fuzz
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_logs import samples, save

from recorder.formats.opencode.sessions import Sessions, parse_frame
from recorder.formats.opencode.trace_builder import normalise
from recorder.formats.registry import FORMATS
from recorder.normalize import secret_patterns
from tests.support.examples import OPENCODE, bash, call, json_lines, says, user, written
from tracestore.backends.local import LocalBackend
from tracestore.model import events, schema
from tracestore.model.arrow import compact_json, event_columns, from_rows
from tracestore.model.events import Command, Event, FileEffect, Redirect, Trace
from tracestore.model.revisions import Measure
from tracestore.query.snapshot import open_snapshot
from tracestore.shell import parser
from tracestore.write.prefetch import overlapped
from tracestore.write.writer import Writer

FEW = settings(max_examples=10)
TEXT = st.text(max_size=8) | st.text(st.characters(codec="ascii"), max_size=20)
NUMBER = st.floats(allow_nan=False, allow_infinity=False)
VALUE = st.recursive(st.none() | st.booleans() | st.integers() | NUMBER | TEXT, st.lists, max_leaves=3)
OBJECT = st.dictionaries(TEXT, TEXT, max_size=2) | st.dictionaries(TEXT, VALUE, max_size=2)
TIME = st.datetimes(datetime(1900, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
WORDS, REDIRECTS = (st.lists(each, max_size=2).map(tuple) for each in (TEXT, st.builds(Redirect, TEXT, TEXT)))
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


def test_the_hash_tells_where_one_output_ends_and_the_next_begins():
    splits = [("ab", ""), ("ab", None), ("a", "b"), ("", "ab"), (None, "ab"), ("a", "c")]
    traces = [Trace("t", "written", [Event("other", "t", output=output) for output in pair]) for pair in splits]
    assert len({Measure(trace.events).revision(trace).content_hash for trace in traces}) == len(splits)


def test_every_ascii_character_hashes_as_it_did_in_the_first_format():
    trace = Trace("t", "written", [Event("other", "t", output=f"a{chr(code)}") for code in range(130)])
    assert Measure(trace.events).revision(trace).content_hash == "60958a1074d019c2"


NAMES = "PassWord passwd passphrase _pass -PWD secret \u017fecret to\u212aen api_key SigningKey \u0130".split()  # noqa: SIM905


@given(
    st.lists(st.tuples(st.sampled_from(NAMES), st.text("=: \"'\\\n", max_size=3), TEXT).map("=".join)).map("\n".join)
)
def test_the_quick_search_finds_every_assignment(text):
    expected = [match.span() for match in re.finditer(secret_patterns.ASSIGNMENT, text)]
    assert [match.span() for match in secret_patterns.assignments(text)] == expected


@given(st.lists(st.text("ab '\"\\$*", min_size=1), max_size=4))
def test_quoted_words_come_back_from_a_shell_line(words):
    assert [command.args for command in parser.parse(shlex.join(["echo", *words]))] == [tuple(words)]


@given(st.integers(0, 5), st.integers(0, 5), st.sampled_from(["maker", "consumer"]))
def test_overlapped_work_keeps_its_order_and_stops_at_either_sides_failure(count, bad, side):
    got, ended = [], []

    def checked(numbers, own_side):
        for number in numbers:
            if (number, own_side) == (bad, side):
                raise KeyError(side)
            yield number

    def consume(numbers):
        for number in checked(numbers, "consumer"):
            got.append(number)
        ended.append(True)
        return "done"

    if bad < count:
        with pytest.raises(KeyError, match=side):
            overlapped(consume, checked(range(count), "maker"))
    else:
        assert overlapped(consume, checked(range(count), "maker")) == "done"
    assert (got, bool(ended)) == (list(range(min(bad, count))), bad >= count)


STREAMS = {
    file.parent.name: list(filter(None, map(parse_frame, file.read_text().splitlines())))
    for file in sorted(OPENCODE.glob("*/events.sse"))
}


def gathered(frames):
    sessions = Sessions()
    for frame in frames:
        sessions.apply(frame)
    return sessions


def normalised(sessions):
    top = min(sessions.values(), key=lambda session: (bool(session.info.get("parentID")), session.start))
    return normalise(top.id, sessions)


@given(st.sampled_from(sorted(STREAMS)), st.data())
def test_opencodes_stream_may_end_anywhere(name, data):
    frames = STREAMS[name]
    if sessions := gathered(frames[: data.draw(st.integers(0, len(frames)))]):
        trace = normalised(sessions)
        fuzz.check_trace(trace)
        assert normalised(sessions) == trace


@given(st.sampled_from(sorted(STREAMS)), st.data())
def test_a_late_copy_of_an_earlier_state_undoes_nothing(name, data):
    frames = STREAMS[name]
    unfinished = gathered(frames[: data.draw(st.integers(0, len(frames)))])
    sessions = gathered(frames)
    finished = [event for event in normalised(sessions).events if event.end_ts]
    for session in unfinished.values():
        sessions[session.id].absorb(session)
    after = {(event.kind, event.event_id, event.status, event.end_ts) for event in normalised(sessions).events}
    assert {(event.kind, event.event_id, event.status, event.end_ts) for event in finished} <= after


@given(st.sampled_from(sorted(STREAMS)), st.randoms(use_true_random=True))
def test_opencodes_records_may_come_in_any_order_and_twice(name, chance):
    def loaded(arrange):
        sessions = Sessions()
        for file in arrange(sorted((OPENCODE / name).glob("export*.json"))):
            export = json.loads(file.read_text())
            sessions[export["info"]["id"]].put_info(export["info"])
            sessions.add_messages([each | {"parts": arrange(each["parts"])} for each in arrange(export["messages"])])
        return normalised(sessions)

    assert loaded(lambda items: chance.sample(items * 2, 2 * len(items))) == loaded(list)


def read(files):
    with tempfile.TemporaryDirectory() as scratch:
        return {trace.trace_id: trace for trace in fuzz.check_reading(save(files, Path(scratch)))}


@pytest.mark.parametrize("form", ["claude-code", "claude-code-stream", "codex"])
@FEW
@given(st.data())
def test_a_log_that_has_grown_has_no_fewer_prompts_and_no_earlier_end(form, data):
    files = samples()[form][data.draw(st.integers(0, len(samples()[form]) - 1))]
    name = data.draw(st.sampled_from([name for name in files if name.endswith(".jsonl")]))
    whole = read({name: files[name]})
    for trace_id, cut in read({name: files[name][: data.draw(st.integers(0, len(files[name])))]}).items():
        assert cut.events[-1].turn <= whole[trace_id].events[-1].turn
        assert Measure(cut.events).revision(cut)[:3] <= Measure(whole[trace_id].events).revision(whole[trace_id])[:3]


@FEW
@given(st.sampled_from(range(len(samples()["otel"]))), st.randoms(use_true_random=True))
def test_spans_may_come_in_any_order_and_twice(number, chance):
    [(name, data)] = samples()["otel"][number].items()
    exports = [json.loads(text) for text in (data.splitlines() if name.endswith(".jsonl") else [data])]
    for scope in (scope for each in exports for resource in each["resourceSpans"] for scope in resource["scopeSpans"]):
        scope["spans"] = chance.sample(scope["spans"] * 2, 2 * len(scope["spans"]))
    expected = read({name: data})
    assert expected
    assert read({"spans.jsonl": json_lines(*chance.sample(exports, len(exports))).encode()}) == expected


@pytest.mark.parametrize("form", FORMATS)
def test_every_sample_is_sound_and_of_its_format(form):
    sources = {trace.source for files in samples()[form][::3] for trace in read(files).values()}
    assert sources == {form.removesuffix("-stream")}


STEP = st.sampled_from(
    [
        *(user("Go") | {"author": author} for author in get_args(events.Author)),
        says("Done."),
        bash("ls"),
        bash("pwd", parallel=True),
        {"kind": "permission", "tool": "bash", "reply": "reject"},
    ]
)
STEPS = st.recursive(STEP, lambda inner: st.lists(inner, max_size=4).map(lambda child: call("task", child=child)))


@given(st.lists(STEPS, min_size=1, max_size=8))
def test_any_written_steps_make_a_sound_trace_in_their_order(steps):
    def flat(listed, depth):
        return [
            each for step in listed for each in [(depth, step.get("tool")), *flat(step.get("child", []), depth + 1)]
        ]

    trace = read({"t.json": json.dumps(written("t", *steps)).encode()})["t"]
    assert [(event.depth, event.tool) for event in trace.events] == flat(steps, 0)
