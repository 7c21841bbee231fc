"""What holds for any log: cut short, shuffled or repeated."""

import json
import tempfile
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
from tests.support.examples import OPENCODE, bash, call, json_lines, says, user, written
from tracestore.model import events
from tracestore.model.revisions import RevisionBuilder

FEW = settings(max_examples=10)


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
        assert (
            RevisionBuilder(cut.events).revision(cut)[:3]
            <= RevisionBuilder(whole[trace_id].events).revision(whole[trace_id])[:3]
        )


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
