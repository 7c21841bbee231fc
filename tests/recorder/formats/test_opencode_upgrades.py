"""The database of OpenCode 2: a fresh one, an upgraded one, and one of a later shape."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.opencode_storage import (
    START,
    add_new_tables,
    make_database,
    new_export,
    old_export,
    old_prompt,
    old_reply,
    prompt,
    reply,
    tool,
)

TEXTS = "SELECT coalesce(text, kind) FROM events WHERE kind <> 'model_call' ORDER BY seq"
# What an upgrade makes of `old_database`, and a turn that follows it.
NOTICE = {"type": "system", "id": "msg_notice", "text": "New tools.", "time": {"created": START + 30_000}}
COPIES = [prompt("One"), reply("1"), prompt("Two"), reply("2"), NOTICE]
LATER = new_export(prompt("Three", id="msg_x"), reply("3", id="msg_y"), start=START + 90_000)["messages"]


@pytest.fixture
def old_database(trace):
    turns = [
        message
        for asked, said in (("One", "1"), ("Two", "2"))
        for message in (old_prompt(asked), old_reply({"type": "text", "text": said}))
    ]
    make_database(trace.root / "opencode.db", [trace.root / trace.write("old.json", old_export(*turns))]).close()
    return trace.root / "opencode.db"


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize("split", [False, True])
def test_a_fresh_database_gives_what_an_export_gives(trace, split):
    export = new_export(prompt("List."), reply("Looking.", tool("shell", {"command": "ls"}, exit=0)), reply("Done."))
    path = add_new_tables(trace.root / "copy.sqlite", export, split=split)
    before = path.read_bytes()
    trace("import", path)
    trace("import", trace.write("export.json", export), "--store", "other")
    query = "SELECT event_id, ts, kind, text, args, output, status, input_tokens, cwd FROM events ORDER BY seq"
    assert (len(trace.rows(query)), path.read_bytes()) == (6, before)
    assert trace.rows(query) == trace.rows(query, "--store", "other")


def test_an_upgraded_session_is_one_trace_with_its_later_turns(trace, old_database):
    trace("import", old_database)
    add_new_tables(old_database, new_export(*COPIES, *LATER, version="1.19.5"), new_export(reply(), session="ses_b"))
    report = trace.json("import", old_database)
    assert (report["added"], report["updated"]) == (1, 1)
    assert trace.rows("SELECT prompts, input_tokens, output_tokens FROM traces ORDER BY trace_id") == [
        (3, 300, 21),
        (0, 100, 7),
    ]


def test_an_upgrade_alone_changes_no_trace(trace, old_database):
    trace("import", old_database)
    add_new_tables(old_database, new_export(*COPIES, version="1.19.5", time={"created": START, "updated": START}))
    assert trace.json("import", old_database)["unchanged"] == 1


def test_exports_of_both_versions_count_a_turn_once(trace, old_database):
    trace("import", trace.write("new.json", new_export(*COPIES, *LATER)), "old.json")
    assert [text for (text,) in trace.rows(TEXTS)] == ["One", "1", "Two", "2", "Three", "3"]


def test_an_old_turn_that_is_reverted_after_the_upgrade_stays(trace, old_database):
    trace("import", add_new_tables(old_database, new_export(*COPIES[:2], *LATER)))
    assert [text for (text,) in trace.rows(TEXTS)] == ["One", "1", "Two", "2", "rewind", "Three", "3"]


def test_a_message_that_changes_is_read_again(trace):
    path = add_new_tables(trace.root / "opencode.db", new_export(reply("Half")), split=True)
    trace("import", path)
    change(path, "UPDATE session_part SET data = replace(data, 'Half', 'Half and whole')")
    trace("import", path)
    assert trace.rows(TEXTS) == [("Half and whole",)]


def test_messages_of_a_session_that_is_not_listed_are_read(trace):
    path = add_new_tables(trace.root / "opencode.db", new_export(prompt("Hi")))
    change(path, "DELETE FROM session_v2")
    trace("import", path)
    assert trace.rows(TEXTS) == [("Hi",)]


@pytest.mark.parametrize("table", ["session_v3", "session_v2"])
def test_a_table_of_an_unknown_shape_is_named_at_every_import(trace, old_database, table):
    columns = "id, parent_id, directory, title, version, time_created, time_updated"
    change(old_database, f"CREATE TABLE {table} ({columns})")
    for _ in range(2):
        done = trace("import", old_database)
        assert (done.status, "not of a known shape" in done.err, table in done.err) == (2, True, True)
    assert trace.rows("SELECT prompts FROM traces") == [(2,)]


def test_a_database_with_no_known_table_is_never_read_as_empty(trace, old_database):
    (trace.root / "logs").mkdir()
    change(trace.root / "logs/opencode.db", "CREATE TABLE sessions (id)")
    done = trace("import", "logs", old_database)
    assert (done.status, "not of a known shape (sessions)" in done.err) == (2, True)
