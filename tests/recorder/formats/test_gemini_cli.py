"""Gemini CLI's sessions. The samples' totals are what the scripted model served: 10,000 in and 25 out for each call."""

import hashlib
import json

import pytest

from tests.support.examples import LOGS, TOTALS, json_lines

GEMINI = LOGS / "gemini-cli"
CALLS = "SELECT tool, status, exit_code FROM tool_calls ORDER BY seq"
FILES = "SELECT f.op, f.path, f.via FROM (SELECT seq, unnest(files) AS f FROM events) ORDER BY seq, 2"
SAID = "SELECT author, text FROM events WHERE kind IN ('message', 'command') ORDER BY seq"
SESSION = "5e551011-0000-4000-8000-000000000000"
NOTED = {"$set": {"lastUpdated": "2026-03-01T14:00:09.000Z"}}


def at(second):
    return f"2026-03-01T14:00:{second:02}.000Z"


def header(session=SESSION, root="/shop", **rest):
    return {"sessionId": session, "projectHash": hashlib.sha256(root.encode()).hexdigest(), "startTime": at(0), **rest}


def message(key, kind, content, second=1, **rest):
    return {"id": key, "timestamp": at(second), "type": kind, "content": content, **rest}


def prompt(key, *texts, **rest):
    return message(key, "user", [{"text": text} for text in texts], **rest)


def reply(key, text="", *calls, **rest):
    facts = {"model": "gemini-2.5-pro", "tokens": {"input": 100, "output": 10}, "toolCalls": list(calls)}
    return message(key, "gemini", text, **{"second": 2} | facts | rest)


def result(key, name, **response):
    return {"functionResponse": {"id": key, "name": name, "response": response}}


def call(key, name, args, output=None, error=None, **rest):
    answer = result(key, name, **({"error": error} if error else {"output": output}))
    status = "error" if error else "success"
    return {"id": key, "name": name, "args": args, "result": [answer], "status": status, "timestamp": at(3), **rest}


def load(trace, *records):
    report = trace.json("import", trace.write("s.jsonl", json_lines(header(), *records)))
    assert (report["errors"], report["unknown_records"]) == ([], {})


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("interactive", (16, 12, 6, 0, 200_000, 500, "interrupted")),  # 0.72.0
        ("subagent", (8, 15, 5, 1, 180_000, 450, "completed")),  # 0.51.0
        ("acp", (2, 3, 3, 0, 40_000, 100, "completed")),  # 0.51.0
        ("document", (7, 2, 1, 0, 70_000, 175, "completed")),  # 0.12.0
    ],
)
def test_totals(trace, folder, expected):
    [main] = (GEMINI / folder / "chats").glob("session-*")
    report = trace.json("import", main)
    assert (report["errors"], report["warnings"], report["unknown_records"]) == ([], [], {})
    assert trace.rows(TOTALS) == [expected]
    assert trace.rows("SELECT DISTINCT root, blind_spots FROM events") == [
        ("/home/dev/shop", ["file_contents", "permissions"])
    ]


def test_what_the_person_did(trace):
    trace("import", GEMINI / "interactive")
    stops = """SELECT kind, turn FROM events
        WHERE kind IN ('permission', 'interruption', 'error', 'rewind') OR text = 'compaction' ORDER BY seq"""
    assert trace.rows(stops) == [
        *[("permission", 2), ("interruption", 4), ("interruption", 5), ("error", 6), ("rewind", 8), ("other", 9)],
        *[("permission", 14), ("error", 16), ("permission", 17), ("permission", 17)],
    ]
    pointed_at = """SELECT event.kind, target.text FROM events AS event JOIN events AS target
        ON target.seq = event.call_seq WHERE event.kind <> 'permission' ORDER BY event.seq"""
    assert trace.rows(pointed_at) == [("rewind", "Thanks two."), ("message", "# Plan\nDo it.\n")]
    assert trace.rows("SELECT status, reply FROM events WHERE tool = 'question' ORDER BY seq") == [
        *[("ok", "Red"), ("denied", "No"), ("ok", "Approved"), ("denied", None)]
    ]
    assert trace.rows("SELECT author, text, output FROM events WHERE kind = 'command' ORDER BY seq") == [
        ("human", "/review a.py", "Review the thing: a.py"),
        (None, "!echo `echo hi`", None),
    ]
    [(plan,)] = trace.rows("SELECT files[1].path FROM events WHERE tool = 'write'")
    assert plan.startswith("/home/dev/.gemini/tmp/shop/")


def test_what_the_tools_did(trace):
    trace("import", GEMINI / "subagent")
    assert trace.rows("SELECT status, exit_code, output[:12] FROM events WHERE tool = 'bash' ORDER BY seq") == [
        *[("error", 3, "y = 1"), ("error", 2, "Command move"), ("ok", 0, ""), ("unfinished", None, "[Operation C")]
    ]
    assert trace.rows("SELECT patch, extra FROM events WHERE patch IS NOT NULL ORDER BY seq") == [
        ("@@ -1,1 +1,1 @@\n-x = 1\n+x = 2\n", None),
    ]
    assert trace.rows(FILES)[:6] == [
        *[("read", "GEMINI.md", "auto"), ("read", "src/GEMINI.md", "auto"), ("read", "src/b.py", "attachment")],
        *[("read", "src/a.py", "tool"), ("read", "src/b.py", "shell"), ("write", "src/a.py", "tool")],
    ]
    assert trace.rows("SELECT agent, text FROM events WHERE author = 'parent'") == [("generalist", "Count the files.")]
    assert trace.rows("SELECT count(*) FROM events WHERE output LIKE '%[image/png, 70 bytes%'") == [(1,)]


def test_a_call_that_is_logged_in_an_earlier_message_stays_in_its_turn(trace):
    trace("import", GEMINI / "acp")
    calls = trace.rows("SELECT turn, tool, status FROM tool_calls ORDER BY seq")
    assert calls == [(1, "bash", "error"), (1, "bash", "denied"), (2, "task", "denied")]


def test_the_last_of_a_repeated_message_counts_with_all_its_tokens(trace):
    tokens = {"input": 100, "cached": 60, "output": 10, "thoughts": 4, "tool": 7, "total": 121}
    load(trace, prompt("u", "Hi"), reply("a", "He", tokens=None), reply("a", "Hello", tokens=tokens), NOTED)
    step = """SELECT model, input_tokens, cache_read_tokens, output_tokens, reasoning_tokens, second(ts), second(end_ts)
        FROM events WHERE kind = 'model_call'"""
    assert trace.rows(step) == [("gemini-2.5-pro", 107, 60, 14, 4, 1, 2)]
    assert trace.rows(SAID) == [("human", "Hi"), ("agent", "Hello")]


@pytest.mark.parametrize(
    ("output", "error", "expected"),
    [
        ("Output: Exit Code: 1\nfine\nProcess Group PGID: 7", None, ("ok", 0)),
        ("Command: a\nDirectory: (root)\nOutput: b\nError: (none)\nExit Code: 2\nSignal: 0", None, ("error", 2)),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", None, ("error", None)),
        ("Output: b\nExit Code: 1\nProcess Group PGID: 7\n\n<hook_context>c</hook_context>", None, ("error", 1)),
        ("Command is running in background. PID: 7. Initial output:\n", None, ("unknown", None)),
        ("Command was automatically cancelled because it exceeded the timeout", None, ("unfinished", None)),
        ("Command injection detected: no", None, ("denied", None)),
        (None, "Tool execution denied by policy.", ("denied", None)),
        (None, "Tool execution blocked: not today", ("denied", None)),
        (None, "[Operation Cancelled] Reason: User cancelled operation", ("denied", None)),
        (None, "params must have a command", ("error", None)),
    ],
)
def test_how_a_command_ended(trace, output, error, expected):
    load(trace, prompt("u", "Go"), reply("a", "", call("c", "run_shell_command", {"command": "a"}, output, error)))
    assert trace.rows("SELECT status, exit_code FROM events WHERE tool = 'bash'") == [expected]


def test_a_scheduled_call_ends_as_the_next_message_says(trace):
    asked = [{"id": key, "name": "run_shell_command", "args": {"command": key}, "status": "scheduled"} for key in "abc"]
    answers = [
        result("a", "run_shell_command", error='Tool "run_shell_command" was canceled by the user.'),
        result("b", "run_shell_command", output="Output: b"),
    ]
    load(trace, prompt("u", "Go"), reply("r", "", *asked), message("v", "user", answers))
    assert trace.rows(CALLS) == [("bash", "denied", None), ("bash", "ok", 0), ("bash", "unfinished", None)]
    assert trace.rows("SELECT reply FROM events WHERE kind = 'permission'") == [("reject",)]


def test_files_under_older_names_of_arguments(trace):
    calls = [
        call("a", "read_file", {"absolute_path": "/shop/a.py"}, "a"),
        call("b", "read_many_files", {"paths": ["*.md"]}, "--- /shop/b.md ---\n\nb\n\n\n--- End of content ---"),
        call("c", "read_many_files", {"include": ["*.txt"]}, "cut", resultDisplay={"files": ["c.txt"]}),
        call("d", "run_shell_command", {"command": "rm d.py", "directory": "src"}, "Output: (empty)"),
    ]
    load(trace, prompt("u", "Go"), reply("r", "", *calls))
    assert [path for _, path, _ in trace.rows(FILES)] == ["a.py", "b.md", "c.txt", "src/d.py"]


def test_the_programs_words_are_not_the_persons(trace):
    load(
        trace,
        prompt("a", "<hook_context>Yes.</hook_context>\n\nFix it"),
        prompt("b", "System: Please continue."),
        prompt("c", "Here is the user's editor context as a JSON object."),
        prompt("d", "User steering update:\n<user_input>\nNot that file\n</user_input>\nInternal instruction"),
        prompt("e", "/etc is in @src/**", displayContent=[{"text": "/etc is in @src/"}]),
    )
    said = trace.rows(SAID)
    assert [text for author, text in said if author == "human"] == ["Fix it", "Not that file", "/etc is in @src/"]
    assert trace.rows("SELECT prompts FROM traces") == [(3,)]


def test_older_versions_put_steps_together_and_repeat_thoughts(trace):
    thoughts = [{"subject": "Next", "description": "Then this.", "timestamp": at(8)}]
    later = call("glob-1772373605000-b", "glob", {}, "none", timestamp=at(6))
    first = reply("a", "", call("glob-1772373601000-a", "glob", {}, "none"), later, thoughts=thoughts)
    load(trace, prompt("u", "Go"), first, reply("b", "Done.", second=9, thoughts=thoughts))
    assert trace.rows("SELECT kind, batch FROM events WHERE seq > 0 ORDER BY seq") == [
        *[("model_call", 1), ("tool_call", 1), ("model_call", 3), ("tool_call", 3)],
        *[("model_call", 5), ("reasoning", 5), ("message", 5)],
    ]


def test_one_session_in_several_files_and_both_forms(trace):
    turn = [prompt("u", "One"), reply("a", "Done.")]
    named = trace.write("chats/session-1-5e551011.json", header(messages=turn))
    trace.write("chats/session-1-5e551011.jsonl", json_lines(header(), *turn, prompt("v", "Two"), reply("b", "Too.")))
    trace.write("chats/session-2-5e551011.json", header(startTime=at(5), messages=[prompt("w", "3"), reply("c", "3")]))
    trace("import", named)
    assert trace.rows(TOTALS) == [(3, 0, 0, 0, 300, 30, "completed")]


def test_history_from_another_session_is_copied(trace):
    note = message("import-1", "info", "Imported session from a.json", second=5)
    load(trace, note, prompt("u", "Old"), reply("a", "Was."), prompt("v", "New", second=6), reply("b", "Is.", second=7))
    assert trace.rows(TOTALS) == [(1, 0, 0, 0, 100, 10, "completed")]


def test_a_checkpoint_of_another_session_is_copied(trace):
    saved = [prompt("u", "Old"), message("a", "gemini", [{"text": "Was."}])]
    context = prompt("c", "<session_context>\n</session_context>")
    load(trace, context, *saved, {"$patch": {"removeIds": ["c"]}}, prompt("v", "New"), reply("b", "Is."))
    assert trace.rows("SELECT text FROM events WHERE copied ORDER BY seq") == [("Old",), ("Was.",)]


def test_a_rewind_to_a_compressions_copy_takes_back_the_original(trace):
    summary = prompt("s", "<state_snapshot>Went.</state_snapshot>")
    copies = [summary, prompt("u2", "Go"), message("a2", "gemini", [{"text": "Done."}])]
    load(trace, prompt("u", "Go"), reply("a", "Done."), {"$set": {"messages": copies}}, {"$rewindTo": "u2"})
    assert trace.rows("SELECT call_seq FROM events WHERE kind = 'rewind'") == [(0,)]
    assert trace.rows(TOTALS) == [(1, 0, 0, 0, 100, 10, "completed")]


def test_subagents_that_no_call_names_are_found_by_their_prompts(trace):
    asked = [call(key, "invoke_agent", {"agent_name": key, "prompt": f"Find {key}"}, "Found") for key in "abc"]
    trace.write("chats/session-1.jsonl", json_lines(header(), prompt("u", "Go"), reply("r", "", *asked)))
    for number, key in enumerate("ba"):
        child = [header(key, kind="subagent", startTime=at(number)), prompt("u", f"<task>Find {key}</task>")]
        trace.write(f"chats/{SESSION}/{key}.jsonl", json_lines(*child, reply("r", "Found")))
    trace("import", "chats")
    assert trace.rows("SELECT session_id, agent FROM events WHERE author = 'parent' ORDER BY seq") == [
        *[("a", "a"), ("b", "b")]
    ]
    assert trace.rows("SELECT list_contains(blind_spots, 'subagents'), input_tokens FROM traces") == [(True, 300)]


def test_a_session_without_a_prompt_is_no_trace(trace):
    start = [header("idle"), prompt("c", "<session_context>\n</session_context>"), message("i", "info", "Update!")]
    trace.write("logs/idle.jsonl", json_lines(*start))
    trace.write("logs/used.jsonl", json_lines(header(summary="A greeting"), prompt("u", "Hi")))
    assert trace.json("import", "logs")["errors"] == []
    assert trace.rows("SELECT trace_id, title FROM traces") == [(SESSION, "A greeting")]


def test_unknown_and_bad_records_lose_nothing_else(trace):
    records = [header(), prompt("u", "Go"), {"$fold": 1}, message("n", "note", "?"), {"$set": 1}, reply("a", "Done.")]
    report = trace.json("import", trace.write("s.jsonl", json_lines(*records)))
    assert report["unknown_records"] == {"gemini-cli: $fold": 1, "gemini-cli: note": 1}
    assert "s.jsonl:5" in json.dumps(report["errors"])
    assert trace.rows(TOTALS) == [(1, 0, 0, 0, 100, 10, "completed")]


def test_a_rewind_to_a_missing_message_takes_nothing_back(trace):
    load(trace, prompt("u", "Go"), {"$rewindTo": "lost"})
    assert trace.rows("SELECT kind FROM events ORDER BY seq") == [("message",), ("other",)]
