"""What the records of OpenCode 2 become."""

import pytest

from tests.support.examples import LOGS
from tests.support.opencode_storage import START, TOKENS, new_export, prompt, reply, tool

LS = {"command": "ls"}
ABORT = {"type": "aborted", "message": "Step interrupted"}
SAID = "SELECT kind, author, text FROM events WHERE kind <> 'model_call' ORDER BY seq"


def imported(trace, *records, **info):
    return trace.json("import", trace.write("export.json", new_export(*records, **info)))


def test_real_aborts_and_errors_are_each_told_once(trace):
    assert trace.json("import", LOGS / "opencode")["unknown_records"] == {}
    assert trace.rows("""
        SELECT title, outcome, kind, text, count(*) FROM events WHERE kind IN ('interruption', 'error')
        GROUP BY ALL ORDER BY 1""") == [
        ("errors", "error", "error", "Bad key (HTTP 401)", 1),
        ("stops", "interrupted", "interruption", None, 3),
    ]


def test_every_state_of_a_call_has_its_status(trace):
    expected = [
        (tool("shell", LS, exit=0), "ok", 0),
        (tool("shell", LS, exit=3), "error", 3),
        (tool("shell", LS, signal="SIGKILL"), "error", None),
        (tool("shell", LS, timeout=True), "unfinished", None),
        (tool("shell", LS, status="running", shellID="sh_1"), "unknown", None),
        (tool("shell", LS, "Tool execution interrupted", error="aborted"), "unfinished", None),
        (tool("shell", LS, "Permission denied: shell", error="permission.rejected", took=5000), "denied", None),
        (tool("shell", LS, "Not on Fridays.", error="permission.rejected"), "denied", None),
        (tool("read", {"path": "a"}, "File not found: a", error="tool.execution"), "error", None),
        (tool("edit", {}, "Cannot use edit to modify files outside the Plan directory: /p", error="x"), "denied", None),
        (tool("shell", LS) | {"state": {"status": "running"}}, "unfinished", None),
        (tool("shell", LS) | {"state": {"status": "streaming", "input": '{"comm'}}, "unfinished", None),
    ]
    imported(trace, reply(*(call for call, *_ in expected)))
    assert trace.rows("SELECT status, exit_code FROM events WHERE seq > 0 ORDER BY seq") == [e[1:] for e in expected]


def test_renamed_tools_have_their_files_commands_and_patch(trace):
    diff = {"file": "a.py", "patch": "Index: a.py\n===\n--- a.py\n+++ a.py\n@@ -1 +1 @@\n-a\n+b\n"}
    calls = [
        tool("shell", {"command": "rm b.py"}),
        tool("edit", {"path": "a.py"}, files=[diff]),
        tool("patch", {"patchText": "*** Begin Patch\n*** Add File: c.py\n+c\n*** End Patch"}, files=[diff]),
        tool("read", {"path": "lib"}, "Read directory lib, 0 entries"),
    ]
    imported(trace, reply(*calls), location={"directory": "/shop/src"}, subpath="src")
    assert trace.rows("SELECT tool, files[1].path, commands[1].program, patch FROM tool_calls ORDER BY seq") == [
        ("bash", "src/b.py", "rm", None),
        ("edit", "src/a.py", None, "@@ -1 +1 @@\n-a\n+b\n"),
        ("edit", "src/c.py", None, None),
        ("list", None, None, None),
    ]


def test_a_path_from_before_a_move_is_in_the_old_folder(trace):
    read = reply(tool("read", {"path": "a.py"}))
    old, new = {"directory": "/shop"}, {"directory": "/shop/src"}
    move = {"type": "location-switched", "location": new, "previous": {"location": old}}
    imported(trace, read, move, read, location=new, subpath="src")
    assert trace.rows("SELECT files[1].path FROM tool_calls ORDER BY seq") == [("a.py",), ("src/a.py",)]


def test_a_script_is_followed_by_its_calls(trace):
    script = tool("execute", {"code": "…"}, toolCalls=[{"tool": "shop.pay", "status": "error", "input": {"sum": 1}}])
    script["state"]["metadata"]["error"] = True
    imported(trace, reply(script))
    query = "SELECT tool, status, args ->> 'sum' FROM tool_calls ORDER BY seq"
    assert trace.rows(query) == [("code", "error", None), ("shop.pay", "error", "1")]


def test_refusals_are_the_persons_and_no_interruption(trace):
    imported(
        trace,
        reply(tool("shell", LS, "Use find.", error="permission.rejected", took=4000)),
        reply(tool("question", {"questions": [{"question": "Go?"}]}, answers=[["Yes"]])),
        reply(tool("question", {}, "The user dismissed this question", error="aborted"), error=ABORT),
        reply(tool("shell", LS, "The user declined this tool call", error="aborted"), error=ABORT),
    )
    assert trace.rows("SELECT kind, status, reply, text FROM events WHERE kind <> 'model_call' ORDER BY seq") == [
        ("permission", "denied", "reject", None),
        ("tool_call", "denied", None, None),
        ("message", None, None, "Use find."),
        ("tool_call", "ok", "Yes", "Go?"),
        ("tool_call", "denied", None, None),
        ("permission", "denied", "reject", None),
        ("tool_call", "denied", None, None),
    ]


def test_a_background_command_gets_its_end_from_the_notice(trace):
    report = {"source": "shell", "shellID": "sh_1", "state": "completed", "exit": 2}
    started = reply(tool("shell", LS, "Started.", status="running", shellID="sh_1"))
    imported(trace, started, {"type": "synthetic", "text": "No such file", "metadata": report})
    assert trace.rows("SELECT status, exit_code, output FROM tool_calls") == [("error", 2, "Started.\nNo such file")]


@pytest.mark.parametrize("named", [{"sessionID": "ses_b"}, {}])
def test_a_subagent_follows_its_call(trace, named):
    child = new_export(prompt("A preamble.\nLook."), reply("Seen."), session="ses_b", parentID="ses_a", start=START + 1)
    parent = new_export(reply(tool("subagent", {"agent": "explore", "prompt": "Look."}, **named)))
    trace("import", trace.write("a.json", parent), trace.write("b.json", child))
    assert trace.rows("SELECT tool, subagent FROM tool_calls") == [("task", "explore")]
    assert trace.rows("SELECT author, parent_seq FROM messages ORDER BY seq") == [("parent", 1), ("agent", 1)]


def test_only_what_the_person_typed_is_a_prompt(trace):
    file = {"data": "YWJj", "mime": "text/plain", "source": {"type": "uri", "uri": "file:///shop/a.txt"}}
    report = imported(
        trace,
        prompt("Tidy up.", files=[file], skills=[{"id": "tidy", "text": "Be tidy."}]),
        reply("Done."),
        {"type": "synthetic", "text": "Rules.", "metadata": {"instruction": {"paths": ["/shop/AGENTS.md"]}}},
        {"type": "system", "text": "A new day."},
        {"type": "skill", "skill": "brief", "text": "Be brief."},
        {"type": "shell", "command": "pwd", "exit": 0, "output": {"output": "/shop"}},
        {"type": "agent-switched", "agent": "plan"},
        {"type": "idle", "outcome": "succeeded"},
        {"type": "hologram"},
    )
    assert report["unknown_records"] == {"opencode: hologram": 1}
    assert trace.rows(SAID) == [
        ("message", "human", "Tidy up."),
        ("message", "system", "Be tidy."),
        ("message", "agent", "Done."),
        *(("message", "system", text) for text in ("Rules.", "A new day.", "Be brief.")),
        ("command", None, "!pwd"),
        ("other", None, "agent-switched"),
        ("other", None, "hologram"),
    ]
    assert trace.rows("SELECT path, via FROM reads ORDER BY seq") == [("a.txt", "attachment"), ("AGENTS.md", "auto")]
    assert trace.rows("SELECT DISTINCT agent, model, outcome FROM events") == [("build", "mock/m", "completed")]


def test_a_compaction_is_a_model_call(trace):
    compaction = {"type": "compaction", "status": "completed", "summary": "So far.", "tokens": TOKENS, "cost": 0.5}
    compaction |= {"model": {"providerID": "mock", "id": "small"}, "time": {"created": START + 5}}
    imported(trace, reply(native={"serviceTier": "priority"}), compaction)
    assert trace.rows("""
        SELECT agent, model, status, input_tokens, output_tokens, cost, service_tier
        FROM events WHERE kind = 'model_call' ORDER BY seq""") == [
        ("build", "mock/m", "ok", 100, 7, None, "priority"),
        ("compaction", "mock/small", "ok", 100, 7, 0.5, None),
    ]
    assert trace.rows("SELECT author, text FROM messages") == [("system", "So far.")]


def test_a_retry_and_a_failure_outside_any_reply_are_kept(trace):
    waiting = reply(retry={"attempt": 1, "error": {"type": "provider.rate-limit", "message": "Slow", "status": 429}})
    failed = {"type": "idle", "outcome": "failed", "error": {"type": "provider.no-route", "message": "No model"}}
    imported(trace, waiting, failed)
    assert trace.rows(SAID) == [("retry", None, "Slow (HTTP 429)"), ("error", None, "No model")]
    assert trace.rows("SELECT outcome FROM traces") == [("error",)]


def test_a_fork_counts_only_its_own_turn_and_a_revert_is_a_rewind(trace):
    time = {"created": START + 15_000, "updated": START + 50_000}
    imported(trace, prompt("One"), reply("1"), prompt("Two"), reply("2"), time=time, revert={"messageID": "msg_2"})
    assert trace.rows("SELECT prompts, input_tokens FROM traces") == [(1, 100)]
    assert trace.rows("SELECT call_seq FROM events WHERE kind = 'rewind'") == [(3,)]


def test_an_upgraded_reply_keeps_the_meaning_of_its_tokens(trace):
    upgraded = reply(model={"providerID": "openai", "id": "gpt-5", "variant": "default"})
    imported(trace, upgraded, upgraded | {"time": {"created": START}}, start=1_770_000_000_000)
    assert trace.rows("SELECT output_tokens FROM events ORDER BY seq") == [(4,), (7,)]


def test_a_bad_record_is_named_and_loses_nothing_else(trace):
    done = trace("import", trace.write("a.json", new_export({"type": "user"}, prompt("Hi"))))
    assert (done.status, "a.json: message msg_0: a record lacks the key 'text'" in done.err) == (2, True)
    assert trace.rows("SELECT text FROM events") == [("Hi",)]


def test_an_event_stream_is_named_as_not_read(trace):
    done = trace("import", trace.write("a.sse", 'data: {"type":"session.created","data":{"sessionID":"ses_a"}}\n'))
    assert (done.status, "event stream of OpenCode 2" in done.err) == (2, True)
