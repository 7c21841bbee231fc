"""Claude Code's transcripts and streams. The totals are what the scripted model served."""

import json
import shutil

import pytest

from tests.support.examples import LOGS, TOTALS, claude_line, claude_turn, json_lines
from tests.support.projects import import_once

CLAUDE, STREAMS = LOGS / "claude-code", LOGS / "claude-code-stream"
ORIGINAL = CLAUDE / "fork/45499275-3267-4cd0-88dd-c04b19bdab3a.jsonl"
FORK = CLAUDE / "fork/86d28558-de65-4a78-b092-483b1753aa48.jsonl"
FORK_TOTALS = [(2, 9, 2, 1, 56605, 255, "completed"), (1, 1, 0, 0, 23453, 63, "completed")]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        (CLAUDE / "fork", FORK_TOTALS),
        (CLAUDE / "denials", [(4, 7, 4, 0, 48417, 227, "error")]),
        (CLAUDE / "nested", [(1, 5, 1, 3, 11600, 196, "completed")]),
        (CLAUDE / "interrupts", [(5, 2, 0, 0, 5100, 91, "completed")]),
        (STREAMS / "fork", [(0, 9, 2, 1, 47406, 255, "completed"), (0, 1, 0, 0, 23453, 63, "completed")]),
        (STREAMS / "denials", [(0, 7, 4, 0, 48417, 227, "error")]),
    ],
)
def test_totals(trace, folder, expected):
    report = trace.json("import", folder)
    assert (report["errors"], report["unknown_records"]) == ([], {})
    assert trace.rows(TOTALS) == expected


@pytest.mark.parametrize(
    ("folder", "query", "expected"),
    [
        ("fork", "SELECT cost FROM traces ORDER BY started_at", [(0.02307,), (0.007902,)]),
        ("fork", "SELECT DISTINCT path FROM reads WHERE via = 'auto'", [("CLAUDE.md",)]),
        ("nested", "SELECT depth FROM messages WHERE author = 'parent' ORDER BY 1", [(1,), (1,), (2,)]),
        ("denials", "SELECT len(split(output, e'\\n')) FROM tool_calls WHERE args LIKE '%seq 1%'", [(301,)]),
        (
            "denials",
            "SELECT kind, text FROM events WHERE text IN ('compaction', '/compact')",
            [("other", "compaction"), ("command", "/compact")],
        ),
        ("denials", "SELECT count(*) FROM events WHERE kind = 'permission'", [(0,)]),  # the configuration refused
        (
            "permissions",
            "SELECT p.reply, c.status, c.exit_code FROM events p JOIN events c ON c.seq = p.call_seq ORDER BY p.seq",
            [("once", "ok", None), ("once", "error", 1), ("reject", "denied", None), ("reject", "denied", None)],
        ),
        ("permissions", "SELECT reply FROM tool_calls WHERE tool = 'question'", [("Yes",), (None,)]),
        ("plan", "SELECT stance FROM replies WHERE channel = 'question' ORDER BY seq", [("refusal",), ("grant",)]),
        ("interrupts", "SELECT status FROM tool_calls", [("ok",), ("unfinished",)]),
        (
            "context",
            "SELECT path, min(via) FROM reads GROUP BY 1 ORDER BY 1",
            [
                ("CLAUDE.md", "auto"),
                ("docs/standards.md", "attachment"),
                ("logo.png", "tool"),
                ("src/CLAUDE.md", "auto"),
                ("src/cart.py", "tool"),
                ("src/tax.py", "shell"),  # after a `cd` in an earlier call
            ],
        ),
        (
            "context",
            "SELECT text, output FROM events WHERE kind = 'command' AND author = 'human'",
            [("/audit the tax rate", "Audit the tax rate and report.\n")],
        ),
        ("compacted-fork", "SELECT sum(tool_calls), sum(output_tokens) FROM traces", [(4, 200)]),
    ],
)
def test_what_a_session_becomes(trace, folder, query, expected):
    import_once(trace, CLAUDE / folder)
    assert trace.rows(query) == expected


@pytest.mark.parametrize("order", [(ORIGINAL, FORK), (FORK, FORK.parent), (FORK, ORIGINAL, FORK.parent)])
def test_a_fork_counts_once_whatever_the_order_of_imports(trace, order):
    for path in order:
        trace("import", path)  # a transcript brings its subagent
        assert trace.rows("SELECT count(*) = count(DISTINCT event_id) FROM tool_calls") == [(True,)]
    assert trace.rows(TOTALS) == FORK_TOTALS
    assert trace.rows("SELECT cost FROM traces ORDER BY started_at") == [(0.02307,), (0.007902,)]


def test_a_fork_that_gives_no_sign_stays_one_when_its_original_outgrows_it(trace):
    start = claude_turn(0)
    trace.write(
        "logs/fork.jsonl",
        json_lines(*({**line, "sessionId": "fork"} for line in start), *claude_turn(1, session="fork")),
    )
    for later in ([], [*claude_turn(2), *claude_turn(3)]):
        trace.write("logs/s1.jsonl", json_lines(*start, *later))
        trace("import", "logs")
    assert trace.rows("SELECT trace_id, prompts FROM traces ORDER BY 1") == [("fork", 1), ("s1", 3)]


def test_a_stored_subagent_outlives_its_file(trace):
    trace("import", ORIGINAL)
    grown = ORIGINAL.read_text() + json_lines(
        claude_line(0, "user", "More", ORIGINAL.stem, timestamp="2027-01-01T00:00Z")
    )
    assert trace.json("import", trace.write(ORIGINAL.name, grown))["updated"] == 1
    assert trace.rows(TOTALS) == [(3, 9, 2, 1, 56605, 255, "interrupted")]
    assert trace.rows("SELECT 'subagents' IN blind_spots FROM traces") == [(False,)]


def test_joined_transcripts_are_told_apart(trace):
    files = [*(CLAUDE / "fork").rglob("*.jsonl")]
    trace("import", trace.write("all.jsonl", "".join(file.read_text() for file in files)))
    assert trace.rows(TOTALS) == FORK_TOTALS


def test_a_prompt_after_a_note_in_the_same_text_is_the_persons(trace):
    trace("import", trace.write("s1.jsonl", json_lines(*claude_turn(0, "<ide_selection>a</ide_selection>\nFix it"))))
    assert trace.rows("SELECT text FROM messages WHERE author = 'human'") == [("Fix it",)]


def test_a_resumed_session_that_begins_with_the_old_one_is_its_own_trace(trace):
    old, new = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
    trace.write(f"logs/{old}.jsonl", json_lines(*claude_turn(0, session=old)))
    trace.write(f"logs/{new}.jsonl", json_lines(*claude_turn(0, session=old), *claude_turn(1, session=new)))
    trace("import", "logs")
    assert trace.rows("SELECT trace_id, prompts, input_tokens FROM traces ORDER BY 1") == [(old, 1, 20), (new, 1, 20)]


@pytest.mark.parametrize("order", [(CLAUDE, STREAMS), (STREAMS, CLAUDE)])
def test_a_transcript_wins_over_its_stream(trace, order):
    for folder in order:
        trace("import", folder / "fork")
    trace("import", *(folder / "fork" for folder in order), "--store", "together")
    assert trace.rows(TOTALS) == trace.rows(TOTALS, "--store", "together") == FORK_TOTALS


@pytest.mark.parametrize(("turns", "times"), [((1, 2, 2), "timestamp"), ((2, 1, 1), "timestamp"), ((1, 2, 1), "none")])
def test_turns_of_a_stream_that_come_one_by_one_add_up(trace, turns, times):
    for turn in turns:
        text = (STREAMS / f"fork/turn{turn}.jsonl").read_text()
        trace("import", trace.write("turn.jsonl", text.replace('"timestamp"', f'"{times}"')))
    assert trace.rows(TOTALS) == [(0, 9, 2, 1, 47406, 255, "completed")]
    assert trace.rows("SELECT list(native_tool ORDER BY seq)[:3] FROM tool_calls") == [(["Read", "Read", "Write"],)]
    assert trace.rows("SELECT DISTINCT c.tool FROM events e JOIN events c ON c.seq = e.parent_seq") == [("task",)]


def test_a_late_subagent_alone_joins_its_session(trace):
    trace("import", trace.write("s1.jsonl", json_lines(*claude_turn(0))))
    trace("import", trace.write("agent-a.jsonl", json_lines(*claude_turn(9, isSidechain=True, agentId="a"))))
    assert trace.rows("SELECT prompts, subagents, tool_calls FROM traces") == [(1, 1, 2)]


def test_old_subagents_are_found_by_their_brief_or_stay_orphans(trace):
    task = {"type": "tool_use", "id": "t", "name": "Task", "input": {"prompt": "Look", "subagent_type": "scout"}}
    trace.write(
        "logs/s1.jsonl",
        json_lines(
            {"type": "summary", "summary": "Another session", "leafUuid": "x"},
            claude_line(0, "assistant", [task]),
            claude_line(1, "user", "Look", isSidechain=True, parentUuid=None),
            claude_line(2, "assistant", "Seen.", isSidechain=True, parentUuid="s1-1"),
            claude_line(3, "user", [{"type": "tool_result", "tool_use_id": "t", "content": "Seen."}]),
        ),
    )
    trace.write(
        "logs/agent-b.jsonl", json_lines(claude_line(0, "user", "Count", "gone", isSidechain=True, agentId="b"))
    )
    trace.write("logs/empty.jsonl", "")
    trace.write("logs/titles.jsonl", json_lines({"type": "summary", "summary": "Only this", "leafUuid": "y"}))
    assert trace("import", "logs").status == 0
    assert trace.rows("SELECT trace_id, depth, parent_seq, agent, author FROM messages ORDER BY 1, seq") == [
        ("gone", 1, None, None, "parent"),
        ("s1", 1, 1, "scout", "parent"),
        ("s1", 1, 1, "scout", "agent"),
    ]


def test_a_log_cannot_name_another_file_as_its_output(trace):
    shutil.copytree(CLAUDE / "denials", "logs")
    [spilled] = (trace.root / "logs").rglob("*.txt")
    spilled.unlink()
    spilled.symlink_to(trace.write("private.txt", "Not for the store"))
    trace("import", "logs")
    assert trace.rows("SELECT output[:18] FROM tool_calls WHERE args LIKE '%seq 1%'") == [("<persisted-output>",)]


def test_unknown_records_are_counted_shown_and_kept(trace):
    lines = json_lines(*claude_turn(0), *[{"type": "hologram", "sessionId": "s1", "depth": 3}] * 2)
    done = trace("import", trace.write("s1.jsonl", lines))
    assert (done.status, "claude-code: hologram (2)" in done.err) == (0, True)
    assert [json.loads(extra) for (extra,) in trace.rows("SELECT extra FROM events WHERE kind = 'other'")] == [
        {"depth": 3}
    ] * 2


def test_the_first_git_status_names_the_commit_that_a_session_began_at(trace):
    def told(number, commit):
        context = {"gitStatus": f"Status:\n(clean)\n\nRecent commits:\n{commit} Latest\n0000000 Earlier"}
        return claude_line(number, "attachment", "", attachment={"type": "session_context", "context": context})

    trace("import", trace.write("s1.jsonl", json_lines(*claude_turn(1), told(8, "1a2b3c4"), told(9, "5d6e7f8"))))
    assert trace.rows("SELECT git_commit FROM traces") == [("1a2b3c4",)]
