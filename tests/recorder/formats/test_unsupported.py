"""Files that look like an agent's log, and are not read."""

import sqlite3
from contextlib import closing

from tests.support.examples import claude_turn, json_lines

FIRST_RECORDS = {
    "codex exec --json": {"type": "thread.started"},
    "Copilot CLI": {"type": "session.start", "data": {"sessionId": "a"}},
    "Pi session": {"type": "session", "version": 3, "id": "a", "cwd": "/shop"},
    "Cursor transcript": {"role": "user", "message": {"content": [{"type": "text", "text": "Go"}]}},
    "Qwen Code": {"type": "user", "uuid": "a", "sessionId": "b", "message": {"parts": [{"text": "Go"}]}},
    "unknown format": {"turns": [{"speaker": "Assistant", "words": "Hello"}]},
}


def test_each_is_named_and_not_counted_among_the_other_files(trace):
    for number, first in enumerate(FIRST_RECORDS.values()):
        trace.write(f"logs/{number}.jsonl", json_lines(first))
    with closing(sqlite3.connect(trace.root / "logs/state.vscdb")) as database:
        database.execute("CREATE TABLE cursorDiskKV (key, value)")
    trace.write("logs/package.json", {"name": "assistant", "type": "module"})
    alone = trace("import", "logs")
    trace.write("logs/s1.jsonl", json_lines(*claude_turn(0)))
    among_others = trace("import", "logs")
    for done, status in ((alone, 2), (among_others, 0)):
        assert (done.status, [name for name in [*FIRST_RECORDS, "Cursor database"] if name not in done.err]) == (
            status,
            [],
        )
    assert "1 other file skipped" in among_others.out
