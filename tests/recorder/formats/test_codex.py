"""Codex's rollouts. The totals are what the scripted model served."""

import json

import pytest

from tests.support.examples import LOGS, TOTALS, json_lines
from tests.support.projects import import_once

CODEX = LOGS / "codex"
CALLS = "SELECT tool, status, exit_code FROM tool_calls ORDER BY seq"


def rollout(*payloads):
    lines = [("session_meta", {"id": "t1", "cwd": "/shop"})]
    lines += [("event_msg" if each["type"] == "token_count" else "response_item", each) for each in payloads]
    return json_lines(*({"timestamp": "2026-03-01T14:00:00Z", "type": kind, "payload": each} for kind, each in lines))


def shell(call_id, command, output, **rest):
    arguments = json.dumps({"command": command, **rest})
    call = {"type": "function_call", "name": "shell", "arguments": arguments, "call_id": call_id}
    return call, {"type": "function_call_output", "call_id": call_id, "output": output}


def tokens(total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return {"type": "token_count", "info": info}


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("fork", [(2, 10, 2, 1, 67166, 286, "completed"), (1, 1, 0, 0, 25225, 65, "completed")]),
        ("denials", [(3, 5, 4, 0, 45945, 225, "error")]),
        ("old-subagent", [(2, 10, 3, 1, 67166, 286, "completed")]),
        ("mcp", [(1, 6, 2, 0, 9800, 168, "completed")]),
    ],
)
def test_totals(trace, folder, expected):
    report = trace.json("import", CODEX / folder)
    assert (report["errors"], report["unknown_records"]) == ([], {})
    assert trace.rows(TOTALS) == expected


@pytest.mark.parametrize(
    ("folder", "query", "expected"),
    [
        (
            "fork",
            "SELECT op, path FROM changes WHERE via <> 'shell' ORDER BY 2",
            [
                ("write", "src/cart.py"),
                ("write", "src/discount.py"),
                ("write", "src/labels.py"),
                ("delete", "src/legacy.py"),
            ],
        ),
        ("fork", "SELECT count(*) FROM events WHERE copied AND text = 'Yes, go ahead.' AND author = 'human'", [(1,)]),
        (
            "denials",
            CALLS,
            [
                ("bash", "denied", 1),
                ("bash", "denied", None),
                ("edit", "denied", None),
                ("bash", "error", -1),
                ("bash", "ok", 0),
            ],
        ),
        ("denials", "SELECT DISTINCT path FROM reads WHERE via = 'auto'", [("AGENTS.md",)]),
        (
            "polls",
            "SELECT args ->> 'command' LIKE '%exit 2', exit_code FROM tool_calls WHERE status = 'error'",
            [(True, 2), (False, 1)],
        ),
        ("blocked", "SELECT status FROM tool_calls ORDER BY seq", [("ok",), ("denied",), ("ok",), *[("denied",)] * 3]),
        (
            "question",
            "SELECT kind, reply FROM events WHERE reply NOTNULL",
            [("tool_call", "Yes"), ("permission", "reject")],
        ),
        (
            "mcp",
            "SELECT tool, status FROM tool_calls WHERE tool LIKE 'mcp%'",
            [("mcp__shop__price", "ok"), ("mcp__shop__price", "error")],
        ),
    ],
)
def test_what_a_session_becomes(trace, folder, query, expected):
    import_once(trace, CODEX / folder)
    assert trace.rows(query) == expected


def test_old_outputs_argument_lists_and_patches_through_the_shell(trace):
    patch = "*** Begin Patch\n*** Update File: b.py\n@@\n-1\n+2\n*** End Patch"
    lines = rollout(
        *shell("a", ["zsh", "-lc", "cat a.py"], '{"output": "x", "metadata": {"exit_code": 0}}', workdir="/shop/src"),
        *shell("b", ["apply_patch", patch], "Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 7"),
        *shell("c", ["bash", "-lc", f"cd src && apply_patch <<'EOF'\n{patch}\nEOF"], "Exit code: 1\nOutput:\n"),
    )
    trace("import", trace.write("rollout.jsonl", lines))
    assert trace.rows("SELECT tool, exit_code, files[1].path, args ->> 'command' = 'cat a.py' FROM tool_calls") == [
        ("bash", 0, "src/a.py", True),
        ("edit", 0, "b.py", False),
        ("edit", 1, "src/b.py", False),
    ]


def test_tokens_count_once_wherever_a_version_tells_them(trace):
    (a, a_output), (b, b_output), (c, c_output) = (shell(key, ["ls"], "") for key in "abc")
    before, between, after = [tokens(105, 5), a, a_output], [b, tokens(112, 7), b_output], [c, c_output, tokens(121, 9)]
    lines = rollout(*before, tokens(105, 5), *between, tokens(112, 7), *after, tokens(121, 9))
    trace("import", trace.write("rollout.jsonl", lines))
    query = "SELECT c.event_id, m.input_tokens FROM tool_calls c JOIN events m ON m.seq = c.batch ORDER BY c.seq"
    assert trace.rows(query) == [("a", 5), ("b", 7), ("c", 9)]
    assert trace.rows("SELECT input_tokens FROM traces") == [(21,)]


def test_of_two_copies_of_a_rollout_the_longer_counts(trace):
    [whole] = (CODEX / "denials").iterdir()
    trace("import", trace.write("cut.jsonl", whole.read_text()[:9000]), whole)
    assert trace.rows("SELECT prompts, input_tokens FROM traces") == [(3, 45945)]


@pytest.mark.parametrize("folder", ["fork", "old-subagent"])
def test_files_one_by_one_or_joined_give_what_their_folder_does(trace, folder):
    files = sorted((CODEX / folder).iterdir())
    query = """SELECT trace_id, depth, parent_seq IS NULL, event_id, input_tokens FROM events
        WHERE NOT copied ORDER BY trace_id, seq"""
    trace("import", CODEX / folder)
    for store, order in (("forwards", files), ("backwards", files[::-1])):
        for file in order:
            trace("import", file, "--store", store)
    trace("import", trace.write("all.jsonl", "".join(file.read_text() for file in files[::-1])), "--store", "joined")
    expected = trace.rows(query)
    assert [
        store for store in ("forwards", "backwards", "joined") if trace.rows(query, "--store", store) != expected
    ] == []


def test_the_earliest_rollouts_wrap_nothing(trace):
    def said(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    context = said("user", "<environment_context>\n  <cwd>/shop</cwd>\n</environment_context>")
    start = [{"id": "t1", "timestamp": "2025-08-01T10:00:00Z"}, {"record_type": "state"}, context, said("user", "Hi")]
    trace(
        "import",
        trace.write("rollout.jsonl", json_lines(*start, *shell("a", ["ls"], "a.py"), said("assistant", "Hi."))),
    )
    assert trace.rows("SELECT prompts, tool_calls, root FROM traces") == [(1, 1, "/shop")]
