"""The import cache, which spares reading a log that has not changed."""

import json
import os
from contextlib import closing

from tests.support.examples import OPENCODE, claude_line, claude_turn, json_lines
from tests.support.opencode_storage import make_database

TEXT = json_lines(*claude_turn(0, "Café 🙂"), *claude_turn(1))


def test_unchanged_files_are_not_opened_and_changed_ones_are(trace):
    same = trace.write("logs/s1.jsonl", TEXT)
    grown = trace.write("logs/s2.jsonl", json_lines(*claude_turn(0, session="s2")))
    trace("import", "logs")
    before = same.stat()
    same.write_bytes(b"?" * before.st_size)
    os.utime(same, ns=(before.st_atime_ns, before.st_mtime_ns))
    grown.write_text(grown.read_text() + json_lines(claude_line(9, "user", "More", "s2")))
    report = trace.json("import", "logs")
    assert (report["unchanged"], report["updated"], report["errors"]) == (1, 1, [])
    assert report["files"] == [{"path": "logs/s2.jsonl", "format": "claude-code"}]


def test_what_is_remembered_is_checked_against_the_store(trace):
    log = trace.write("s1.jsonl", TEXT)
    trace("import", log)
    trace.files()[0].unlink()
    assert trace.json("import", log)["added"] == 1
    (trace.store / ".cache/imports.json").write_text(json.dumps({"files": 3}))
    assert trace.json("import", log)["unchanged"] == 1


def test_only_the_changed_sessions_of_a_database_are_read(trace):
    with closing(make_database(trace.root / "opencode.db", sorted(OPENCODE.glob("[aq]*/export.json")))) as running:
        total = trace.json("import", "opencode.db")["added"]
        running.execute("UPDATE part SET data = replace(data, 'I created', 'I have created')")
        running.execute("UPDATE message SET data = replace(data, 'build', 'other')")  # same size and time: not noticed
        running.commit()
        report = trace.json("import", "opencode.db")
    assert (report["unchanged"], report["updated"] + report["outranked"]) == (total - 1, 1)
