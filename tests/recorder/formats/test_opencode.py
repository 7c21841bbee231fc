"""OpenCode's exports, event streams, database and tree of files."""

import shutil
from contextlib import closing

import pytest

from recorder.formats.opencode.database import Database
from recorder.normalize.problems import Problems
from tests.support.examples import OLD_OPENCODE, OPENCODE
from tests.support.opencode_storage import load, make_database, make_tree
from tests.support.projects import import_once
from tracestore.errors import InputError

EXPORTS = sorted(OPENCODE.glob("*/export*.json"))
# What every source sees alike.
CONTENT = """
    SELECT trace_id, session_id, depth, turn, ts, kind, author, text, tool, args, status, exit_code, files,
        input_tokens, output_tokens, cost, root, trace_agent, trace_model, started_at, outcome
    FROM events WHERE kind NOT IN ('permission', 'retry') ORDER BY trace_id, seq"""


def test_all_four_formats_give_the_same_events(trace):
    make_database(trace.root / "opencode.db", EXPORTS).close()
    sources = {
        "exports": EXPORTS,
        "streams": sorted(OPENCODE.glob("*/events.sse")),
        "database": [trace.root / "opencode.db"],
        "tree": [make_tree(trace, EXPORTS)],
        "together": [OPENCODE, trace.root / "opencode.db"],
    }
    found = {}
    for name, paths in sources.items():
        assert trace.json("import", *paths, "--store", name)["added"] == 14
        found[name] = trace.rows(CONTENT, "--store", name)
    assert [name for name, rows in found.items() if rows != found["exports"]] == []
    assert sorted(path.name for path in trace.root.glob("opencode.db*")) == ["opencode.db"]


def test_a_database_in_use_is_read_with_its_log_and_left_unchanged(trace):
    path = trace.root / "opencode.db"
    with closing(make_database(path, EXPORTS)) as running:
        running.execute("BEGIN IMMEDIATE")
        before = path.read_bytes()
        assert trace.json("import", path)["added"] == 14
        assert path.read_bytes() == before


def test_logins_cannot_be_read(trace):
    make_database(trace.root / "opencode.db", []).close()
    with (
        pytest.raises(InputError, match="prohibited"),
        Database(trace.root / "opencode.db", Problems())._reading() as db,
    ):
        db.execute("SELECT value FROM credential")


def test_only_sessions_are_opened_in_the_data_folder(trace):
    data = make_tree(trace, [OPENCODE / "401/export.json"])
    for name in ("auth.json", "snapshot/a.json"):
        trace.write(f"data/{name}", (OPENCODE / "question/export.json").read_text())
    assert trace.json("import", data)["added"] == 1


def test_totals_count_each_model_call_once_with_cache_and_children(trace):
    folder = OPENCODE / "delegation"
    import_once(trace, folder)
    sessions = [load(path)["info"] for path in folder.glob("export*.json")]
    tokens = sum(info["tokens"]["input"] + info["tokens"]["cache"]["read"] for info in sessions)
    [row] = trace.rows("SELECT prompts, tool_calls, subagents, input_tokens, cost FROM traces")
    assert row == (1, 7, 2, tokens, pytest.approx(sum(info["cost"] for info in sessions)))


def test_a_subagent_follows_its_task_call(trace):
    import_once(trace, OPENCODE / "delegation")
    assert trace.rows("""
        SELECT task.subagent, brief.agent, brief.author, brief.depth, brief.turn, brief.seq - task.seq
        FROM messages brief JOIN tool_calls task ON task.seq = brief.parent_seq
        WHERE brief.text = task.args ->> 'prompt' ORDER BY task.seq""") == [
        ("contextscout", "contextscout", "parent", 1, 1, 1),
        ("task-manager", "task-manager", "parent", 1, 1, 1),
    ]


def test_a_child_without_its_parent_stays_a_child(trace):
    trace("import", OPENCODE / "delegation/export.child1.json")
    assert trace.rows("SELECT DISTINCT depth, turn FROM events") == [(1, 0)]
    trace("import", OPENCODE / "delegation")
    assert trace.rows("SELECT subagents FROM traces") == [(2,)]


def test_a_missing_child_is_a_blind_spot(trace):
    assert "not in the input" in trace("import", OPENCODE / "delegation/export.json").err
    assert trace.rows("SELECT blind_spots FROM traces") == [(["file_contents", "permissions", "subagents"],)]


def test_a_child_that_its_call_does_not_name_is_found_by_its_brief(trace):
    shutil.copytree(OPENCODE / "delegation", "logs", ignore=shutil.ignore_patterns("*.sse"))
    parent = trace.root / "logs/export.json"
    parent.write_text(parent.read_text().replace('"sessionId"', '"forgotten"'))
    trace("import", "logs")
    assert trace.rows("SELECT DISTINCT parent_seq FROM events WHERE depth = 1 ORDER BY 1") == [(2,), (15,)]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        (OPENCODE / "permission-in-child", [("once", "ok", "ok", 1)]),
        (OPENCODE / "rejected-with-message", [("reject", "denied", "denied", 0)]),
        (OLD_OPENCODE / "permission-once", [("once", "ok", "ok", 0)]),
        (OLD_OPENCODE / "permission-rejected", [("reject", "denied", "denied", 0)]),
    ],
)
def test_a_permission_stands_before_the_call_that_it_guards(trace, folder, expected):
    trace("import", folder)
    query = """SELECT p.reply, p.status AS asked, c.status, c.depth FROM events p
        JOIN tool_calls c ON c.seq = p.call_seq AND c.seq = p.seq + 1"""
    assert trace.rows(query) == expected


@pytest.mark.parametrize(
    ("scenario", "query", "expected"),
    [
        (
            "bash-fails-then-edit",
            "SELECT status, exit_code FROM tool_calls WHERE tool = 'bash' LIMIT 1",
            [("error", 1)],
        ),
        ("bad-tool-calls", "SELECT tool, status FROM tool_calls", [("invalid", "error"), ("read", "error")]),
        ("abort-tool", "SELECT status, outcome FROM tool_calls", [("unfinished", "interrupted")]),
        (
            "server-killed",
            "SELECT status, output, outcome FROM tool_calls",
            [("unfinished", "6066th\n", "interrupted")],
        ),
        ("401", "SELECT text, outcome FROM events WHERE kind = 'error'", [("Invalid API key (HTTP 401)", "error")]),
        ("429-then-ok", "SELECT DISTINCT text FROM events WHERE kind = 'retry'", [("Rate limit reached",)]),
        ("auto-compaction", "SELECT author FROM messages", [("human",), ("system",), ("system",), ("agent",)]),
        ("question", "SELECT reply FROM tool_calls WHERE tool = 'question'", [("Yes",)]),
        ("attached-file", "SELECT path, via FROM reads", [(".opencode/context/core/standards/code.md", "attachment")]),
        (
            "apply-patch",
            "SELECT tool, f.op, f.path FROM (SELECT tool, unnest(files) f FROM tool_calls)",
            [("edit", "write", "NOTES.md"), ("edit", "write", "src/calc.py"), ("edit", "delete", "README.md")],
        ),
    ],
)
def test_what_a_scenario_becomes(trace, scenario, query, expected):
    trace("import", OPENCODE / scenario)
    assert trace.rows(query) == expected


def test_history_that_a_fork_copied_is_context_but_is_not_counted(trace):
    export = load(OPENCODE / "multi-turn-approval/export.json")
    last_prompt = [message for message in export["messages"] if message["info"]["role"] == "user"][-1]
    export["info"]["time"]["created"] = last_prompt["info"]["time"]["created"] - 1
    trace("import", trace.write("fork.json", export))
    assert trace.rows("SELECT prompts, tool_calls FROM traces") == [(1, 1)]
    assert [(t["verdict"], t["violations"]) for t in trace.results().values()] == [("pass", [])]


def test_ids_that_wrapped_around_keep_their_order(trace):
    export = load(OPENCODE / "question/export.json")
    expected = ["First", "Second"]
    message = export["messages"][-1]
    message["info"]["id"] = "msg_000000000001a"
    message["parts"] = [
        {"id": "prt_000000000002a", "type": "text", "text": "Second"},
        {"id": "prt_fffffffffffea", "type": "text", "text": "First"},
    ]
    trace("import", trace.write("wrapped.json", export))
    assert [text for (text,) in trace.rows("SELECT text FROM messages ORDER BY seq")][-2:] == expected


@pytest.mark.parametrize("name", ["export.json", "events.sse"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"Exporting session: ses_1\n{text}".encode(),
        lambda text: f"Exporting session: ses_1{text}".encode(),
    ],
)
def test_files_as_shells_save_them(trace, name, save):
    original = OPENCODE / "question" / name
    import_once(trace, original)
    (trace.root / "saved.txt").write_bytes(save(original.read_text()))
    assert trace.json("import", "saved.txt")["unchanged"] == 1


def test_odd_characters_survive(trace):
    text = (OPENCODE / "question/events.sse").read_text().replace("I created", "a\u2028b\\u0000c\\ud83d \\ud83d\\ude00")
    trace("import", trace.write("odd.sse", text))
    assert trace.rows("SELECT text FROM messages WHERE author = 'agent'") == [("a\u2028b\0c\ufffd 😀 NOTES.md.",)]


def test_a_cut_last_line_is_a_warning_and_a_bad_line_an_error(trace):
    text = (OPENCODE / "question/events.sse").read_text()
    cut = trace("import", trace.write("cut.sse", text.rstrip()[:-9]))
    assert (cut.status, "cut short" in cut.err) == (0, True)
    bad = trace("import", trace.write("bad.sse", 'data: {"type": \n' + text), "--store", "other")
    assert (bad.status, "bad.sse:1: not valid JSON" in bad.err, "1 new" in bad.out) == (2, True, True)


def test_one_bad_file_does_not_stop_the_others(trace):
    trace.write("logs/cut.json", (OPENCODE / "delegation/export.json").read_text()[:3000])
    trace.write("logs/odd.json", {"info": {"id": "ses_1"}, "messages": [{"parts": []}]})
    trace.write("logs/notes.md", "Not a log.")
    (trace.root / "logs/broken.db").write_bytes(b"SQLite format 3\0" + b"x" * 2000)
    shutil.copy(OPENCODE / "question/export.json", "logs")
    report = trace.json("import", "logs", "missing.json")
    assert (report["added"], report["skipped_files"]) == (1, 1)
    assert sorted(error.partition(":")[0] for error in report["errors"]) == [
        "logs/broken.db",
        "logs/cut.json",
        "logs/odd.json",
        "missing.json",
    ]


def test_input_of_no_known_format_is_an_error_and_makes_no_store(trace):
    done = trace("import", trace.write("notes.md", "Hello"))
    assert (done.status, "known format" in done.err, trace.store.exists()) == (2, True, False)
