"""Traces written by hand, as JSON or YAML."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recorder.formats.written.reader import parse_written
from recorder.formats.written.writer import as_yaml
from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from tests.support.examples import bash, call, read, says, user, write, written
from tests.support.projects import use_own_rules_only
from tracestore import Store
from tracestore.backends.local import LocalBackend
from tracestore.errors import InputError
from tracestore.userfiles import yamlfile


def test_json_json_lines_and_yaml_are_the_same_traces(trace):
    traces = [written("a", user("yes"), read("a.ts"), started_at="2026-03-01T10:00:00+01:00"), written("b")]
    trace.add(*traces)
    for name, content in {
        "lines.jsonl": "".join(json.dumps(each) + "\n" for each in traces),
        "lines.txt": "".join(json.dumps(each) + "\n" for each in traces),
        "list.yaml": traces,
        "documents.yml": "\n---\n".join(map(json.dumps, traces)),
        "indented.json": json.dumps(traces, indent=2),
    }.items():
        assert trace.json("import", trace.write(name, content))["unchanged"] == 2, name
    assert trace.rows("SELECT started_at FROM traces WHERE trace_id = 'a'") == [("2026-03-01T09:00:00+00:00",)]


def test_yaml_values_that_look_like_something_else_stay_text(trace):
    steps = "".join(f"  - {{kind: user, text: {text}}}\n" for text in ("no", "1.10", "2", "010", "2026-01-01"))
    trace("import", trace.write("t.yaml", f"id: 7\nstarted_at: 2026-01-02\nsteps:\n{steps}"))
    assert trace.rows("SELECT any_value(trace_id), list(text ORDER BY seq) FROM events") == [
        ("7", ["no", "1.10", "2", "010", "2026-01-01"])
    ]


def test_an_exit_code_may_have_a_decimal_point(trace):
    trace.add(written("t", bash("false", exit=1.0)))
    assert trace.rows("SELECT exit_code, status FROM tool_calls") == [(1, "error")]


def test_batches_turns_and_links(trace):
    permission = {"kind": "permission", "tool": "bash", "reply": "reject"}
    task = call("task", {"subagent_type": "Scout"}, child=[user("Brief"), read("c")])
    injected = user("Continue") | {"author": "system"}
    steps = [user("Go"), says("Reading."), read("a", parallel=True), read("b", parallel=True), task]
    trace.add(written("t", *steps, injected, user("Again"), permission, bash("ls", status="error")))
    assert trace.rows("SELECT seq, batch, turn, author, parent_seq, call_seq, status FROM events ORDER BY seq") == [
        (0, 0, 1, "human", None, None, None),
        (1, 1, 1, "agent", None, None, None),
        (2, 1, 1, None, None, None, "ok"),
        (3, 1, 1, None, None, None, "ok"),
        (4, 4, 1, None, None, None, "ok"),
        (5, 5, 1, "parent", 4, None, None),
        (6, 6, 1, None, 4, None, "ok"),
        (7, 7, 1, "system", None, None, None),
        (8, 8, 2, "human", None, None, None),
        (9, 9, 2, None, None, 10, "denied"),
        (10, 9, 2, None, None, None, "denied"),
    ]


@pytest.mark.parametrize(
    ("root", "given_path", "stored"),
    [
        ("/srv/shop", "/srv/shop/src/../a.ts", "a.ts"),
        ("/srv/shop/", "./src/a.ts", "src/a.ts"),
        ("/srv/shop", "/srv/shopping/a.ts", "/srv/shopping/a.ts"),
        ("/srv/shop", "../a.ts", "/srv/a.ts"),
        ("C:\\shop", "C:\\shop\\src\\a.ts", "src/a.ts"),
    ],
)
def test_paths_are_relative_to_the_root(trace, root, given_path, stored):
    trace.add(written("t", write(given_path), root=root))
    assert trace.rows("SELECT files[1].path FROM events") == [(stored,)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (written("b", read("a") | {"paralel": True}), "step 1: unknown key 'paralel'. Did you mean 'parallel'?"),
        (written("b", user("Hi"), {"kind": "tool"}), "step 2: 'tool' is missing"),
        (written("b", {"kind": "asistant", "text": "Hi"}), "Did you mean 'assistant'?"),
        (written("b", bash("ls", exit="one")), "'exit' must be a whole number"),
        (written("b", started_at="last week"), "is not an ISO time"),
        (written("a", user("Something else")), "the id 'a' is taken by"),
        ([1], "expected keys and values"),
    ],
)
def test_a_bad_trace_is_named_and_the_rest_is_imported(trace, bad, message):
    done = trace(
        "import", trace.write("t.jsonl", "".join(json.dumps(t) + "\n" for t in (written("a"), bad, written("c"))))
    )
    assert done.status == 2
    assert "t.jsonl:2: " in done.err
    assert message in done.err
    assert trace.rows("SELECT trace_id FROM traces ORDER BY 1") == [("a",), ("c",)]


def test_other_files_with_steps_are_not_traces(trace):
    trace.write("logs/workflow.yml", {"jobs": {"test": {"steps": [{"run": "make"}]}}})
    trace.write("logs/recipe.json", {"steps": [{"do": "stir"}]})
    trace.write("logs/good.yaml", written("a"))
    report = trace.json("import", "logs")
    assert (report["added"], report["skipped_files"], report["errors"]) == (1, 2, [])


@settings(max_examples=6)  # each makes a store, and so has many texts
@given(st.lists(st.text(), min_size=30, max_size=40))
def test_any_text_comes_back_as_it_went_in(texts):
    record = written("t", *(bash(text, output=text) for text in texts))
    with tempfile.TemporaryDirectory() as folder:
        ingest(LocalBackend(Path(folder)), [parse_written(record, "test")], Redactor([], {}))
        rows = Store(folder).sql("SELECT args, output FROM events ORDER BY seq")
    assert [(json.loads(row["args"])["command"], row["output"]) for row in rows] == [(text, text) for text in texts]


@given(st.text(), st.text(min_size=1))
def test_an_example_reads_back_as_it_was_written(text, key):
    example = {"id": text, "steps": [user(text), call("task", {key: [text]}, child=[says(text)])]}
    assert yamlfile.documents(as_yaml(example), "example")[0][0] == [example]


REWOUND = [user("Tidy."), says("Push?"), user("Yes."), {"kind": "interruption"}, {"kind": "rewind"}, user("No.")]


@pytest.mark.parametrize("form", ["written", "atif"])
def test_interruptions_and_rewinds_outlast_an_export(trace, form):
    trace.add(written("t", *REWOUND, {"kind": "rewind", "to": 1}))
    trace("export", "t", "--as", form, "--output", exported := f"t.{'yaml' if form == 'written' else 'json'}")
    trace("import", exported, "--store", "again")
    query = """SELECT mark.kind, first.text FROM events mark LEFT JOIN events first ON first.seq = mark.call_seq
        WHERE mark.kind IN ('interruption', 'rewind') ORDER BY mark.seq"""
    assert trace.rows(query, "--store", "again") == [("interruption", None), ("rewind", "Yes."), ("rewind", "Tidy.")]


def test_interruptions_and_rewinds_are_shown(trace):
    use_own_rules_only(trace)
    trace.add(written("t", *REWOUND))
    shown = trace("show", "t").out
    assert "the person interrupted the agent" in shown
    assert "the person took back everything from #2 on" in shown


@pytest.mark.parametrize("steps", [[{"kind": "rewind"}], [user("Go."), {"kind": "rewind", "to": 2}]])
def test_a_rewind_needs_a_step_to_take_back(steps):
    with pytest.raises(InputError, match=f"step {len(steps)}"):
        parse_written({"steps": steps}, "here")
