"""What `make fuzz` has found, and that it can find it."""

import gzip
import json
import os
import random

import fuzz
import pytest
from mutations import mutate
from sample_logs import samples, save

from recorder.formats.registry import FORMATS
from tests.support.examples import LOGS, OPENCODE, ROOT, call, claude_line, json_lines, says, written
from tests.support.spans import agent, chat, export, turn
from tracestore.model.events import Trace


@pytest.mark.parametrize("form", FORMATS)
def test_damaged_logs_give_sound_traces(tmp_path, form):
    chance = random.Random(form)
    inputs = (mutate(chance.choice(samples()[form]), chance) for _ in range(10))
    assert sum(len(fuzz.check_reading(save(files, tmp_path / str(n)))) for n, files in enumerate(inputs))


def test_the_fuzzer_keeps_an_input_that_shows_a_fault(trace, monkeypatch):
    monkeypatch.setattr(Trace, "append", lambda self, event, batch=None: self.events.append(event) or event)
    monkeypatch.setattr(fuzz, "mutate", lambda *_: {"t.json": json.dumps(written("t")).encode()})
    monkeypatch.setattr(fuzz.time, "process_time", iter([0, 0, 0, 9]).__next__)
    assert fuzz.fuzz("written", 1, 0, trace.root / "finds") == 1
    [find] = (trace.root / "finds").iterdir()
    assert "seq has a gap" in (find / "fault.txt").read_text()
    assert json.loads((find / "logs/t.json").read_text()) == written("t")


def test_a_number_beyond_all_floats_is_null(trace):
    text = json.dumps(written("t", call("measure", {"a": "BIG", "b": ["BIG", 1.5]}))).replace('"BIG"', "1e999")
    session = (OPENCODE / "question/export.json").read_text().replace('"cost":', '"cost": 1e999, "was":')
    trace("import", trace.write("t.json", text), trace.write("session.json", session))
    assert trace.rows("SELECT args FROM events WHERE trace_id = 't'") == [('{"a":null,"b":[null,1.5]}',)]
    assert trace.rows("SELECT DISTINCT cost FROM events WHERE kind = 'model_call'") == [(None,)]


def test_yaml_that_json_cannot_say_costs_only_its_own_trace(trace):
    values = {"keys": "{1: a, b: !!float .nan}", "set": "{a: !!set {b}}", "bytes": "{a: !!binary /w==}"}
    text = "".join(f"- {{id: {key}, steps: [{{kind: tool, tool: x, args: {args}}}]}}\n" for key, args in values.items())
    done = trace("import", trace.write("t.yaml", text))
    assert (done.status, done.err.count("a value that JSON cannot")) == (2, 2)
    assert trace.rows("SELECT trace_id, args FROM events") == [("keys", '{"1":"a","b":null}')]


def test_a_count_that_fits_no_column_costs_only_its_own_trace(trace):
    traces = [written("a", says("Hi") | {"input_tokens": 2**63}), written("b")]
    report = trace.json("import", trace.write("t.json", traces))
    [error] = report["errors"]
    assert (report["added"], error.endswith("item 1: step 1: 'input_tokens' is too large.")) == (1, True)


def test_spans_with_an_empty_id_or_a_circle_of_parents(trace):
    inner, outer = turn(agent(chat([{"role": "user", "parts": [{"type": "text", "content": "Hi"}]}], None)))
    spans = [inner, outer | {"parentSpanId": inner["spanId"]}, outer | {"spanId": []}]
    report = trace.json("import", trace.write("spans.json", export(spans)))
    assert ["its id is empty" in error for error in report["errors"]] == [True]
    assert trace.rows("SELECT text FROM messages") == [("Hi",)]


def test_a_session_without_an_id_is_known_by_its_content(trace):
    meta, *rest = map(json.loads, (LOGS / "scenario/codex-direct.jsonl").read_text().splitlines())
    meta["payload"]["id"] = ""
    trace.write("logs/rollout.jsonl", json_lines(meta, *rest))
    assert fuzz.check_import(trace.root / "logs", trace.store).counts.added == 1


def test_bad_bytes_in_an_id_or_a_name(tmp_path):
    stream = (LOGS / "claude-code-stream/denials/turn1.jsonl").read_bytes()
    transcript = json_lines(claude_line(0, "user", "Hi"), claude_line(1, "user", "Hi", subtype="compact_boundary"))
    files = {
        "stream.jsonl": stream.replace(b'"session_id":"', b'"session_id":"\xff'),
        "transcript.jsonl": transcript.encode().replace(b'"s1', b'"\xff'),
        os.fsdecode(b"\xff.gz"): gzip.compress((ROOT / "tests/data/made/vcr/chat/cassette.yaml").read_bytes()),
    }
    assert b"\xff" in files["stream.jsonl"]
    assert len(fuzz.check_reading(save(files, tmp_path))) == 3


def test_a_fork_whose_boundary_line_is_lost_is_still_read_with_its_original(trace):
    for file in (LOGS / "claude-code/compacted-fork").glob("*.jsonl"):
        lines = file.read_text().splitlines(keepends=True)
        trace.write(f"logs/{file.name}", "".join(line for line in lines if '"compact_boundary"' not in line))
    fuzz.check_import(trace.root / "logs", trace.store)
    assert trace.rows("SELECT count(DISTINCT trace_id) FROM events WHERE copied") == [(1,)]


def test_of_cassettes_with_one_id_the_first_is_kept(trace):
    cassette = json.loads((ROOT / "tests/data/made/vcr/messages/cassette.json").read_text())
    cassette["interactions"][0]["response"]["tracestore"] = {"trace_id": "exported"}
    trace.write("logs/a.json", cassette)
    trace.write("logs/copy.json", cassette)
    trace.write("logs/edited.json", cassette | {"interactions": cassette["interactions"][:1]})
    [problem] = fuzz.check_import(trace.root / "logs", trace.store).problems
    assert "edited.json: the id 'exported' is taken by" in problem
    assert trace.rows("SELECT title, exchanges FROM traces") == [("a.json", 4)]
