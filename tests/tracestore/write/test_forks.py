"""The erasing of a deleted trace's history from its forks."""

import pytest

from tests.support.examples import LOGS, bash, claude_turn, json_lines, says, user, written
from tests.support.stores import on_disk


def copied(*steps):
    return [step | {"copied": True} for step in steps]


def test_only_the_deleted_trace_s_own_history_is_erased(trace):
    history = user("Private words"), bash("cat diary", output="Dear diary"), user("yes")
    other = user("Public words"), user("yes")
    trace.add(
        written("original", *history),
        written("fork", *copied(*history), user("Own words"), says("Hm."), note="Private words"),
        written("other", *other),
        written("other fork", *copied(*other), says("Hm.")),
    )
    assert trace.json("delete", "original", "--dry-run")["forks"] == ["fork"]
    assert "erased from 1 fork: fork" in trace("delete", "original", "--yes").err
    assert [word for word in ("Private", "diary", "Own words") if word in on_disk(trace.store)] == ["Own words"]
    assert trace.rows("SELECT text FROM events WHERE trace_id = 'other fork' AND copied") == [
        ("Public words",),
        ("yes",),
    ]
    assert trace.json("delete", "other fork", "--yes")["forks"] == []
    assert (trace("show", "fork").status, trace("evaluate", "fork").status, trace("verify").status) == (0, 0, 0)


@pytest.mark.parametrize("alone", [False, True])
def test_the_fork_s_log_does_not_bring_it_back(trace, alone):
    history = claude_turn(0, "Private words", output="Dear diary")
    trace.write("logs/s1.jsonl", json_lines(*history, *claude_turn(1, "More")))
    lines = [*(line | {"sessionId": "s2"} for line in history), *claude_turn(2, session="s2")]
    fork = trace.write("logs/s2.jsonl", json_lines(*lines))
    trace("import", "logs")
    trace("delete", "s1", "--yes")
    fork.write_text(json_lines(*lines, *claude_turn(3, session="s2")))
    trace("import", fork if alone else "logs")
    assert [word for word in ("Private", "diary") if word in on_disk(trace.store)] == []
    assert trace.rows("SELECT trace_id, prompts, input_tokens FROM traces") == [("s2", 2, 40)]


def test_a_fork_that_is_first_imported_after_the_deletion(trace):
    history = claude_turn(0, "Private words", output="Dear diary")
    trace.write("logs/s1.jsonl", json_lines(*history, *claude_turn(1, "More")))
    trace("import", "logs")
    trace("delete", "s1", "--yes")
    lines = [*(line | {"sessionId": "s2"} for line in history), *claude_turn(2, session="s2")]
    trace.write("logs/s2.jsonl", json_lines(*lines))
    assert trace.json("import", "logs")["added"] == 1
    assert [word for word in ("Private", "diary") if word in on_disk(trace.store)] == []


def test_a_fork_that_claude_code_made_of_a_compacted_session(trace):
    trace("import", LOGS / "claude-code/compacted-fork")
    [(fork,)] = trace.rows("SELECT DISTINCT trace_id FROM events WHERE copied")
    trace("delete", "--where", f"trace_id <> '{fork}'", "--yes")
    left = "SELECT DISTINCT coalesce(text, args, output) FROM events WHERE copied"
    assert set(trace.rows(left)) - {(None,)} == {("[REDACTED:deleted]",)}


def test_saved_replays_are_named(trace):
    trace.add(written("original"))
    trace.store_written(written("again"), replay_of="original")
    assert "stay unless you delete them too: again" in trace("delete", "original", "--yes").err
