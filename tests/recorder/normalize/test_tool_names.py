"""The neutral names of built-in tools, and those that the settings give to others."""

import re

from recorder.normalize.tool_names import neutral_name
from tests.support.examples import ROOT, call, claude_line, json_lines


def test_the_settings_name_more_tools_and_a_new_import_applies_them(trace):
    steps = [call("peek", {"location": "a.py"}), call("sandbox", {"code": "rm b.py"})]
    blocks = [{"type": "tool_use", "id": s["tool"], "name": s["tool"], "input": s["args"]} for s in steps]
    log = trace.write("s1.jsonl", json_lines(claude_line(0, "assistant", blocks)))
    trace("import", log)
    query = "SELECT tool, files[1].op, files[1].path FROM tool_calls ORDER BY seq"
    for tools, expected in (
        ({"peek": "glob"}, [("glob", None, None), ("sandbox", None, None)]),
        (
            {"peek": {"tool": "read", "path": "location"}, "sandbox": {"tool": "bash", "command": "code"}},
            [("read", "read", "a.py"), ("bash", "delete", "b.py")],
        ),
        ({}, [("peek", None, None), ("sandbox", None, None)]),
    ):
        trace.write("evals/trace.yaml", {"tools": tools})
        assert trace.json("import", log)["updated"] == 1
        assert trace.rows(query) == expected


BUILT_IN = """
    Agent Artifact AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
    ExitPlanMode ExitWorktree Glob Grep KillShell ListAgents ListMcpResourcesTool LS LSP Monitor MultiEdit NotebookEdit
    PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger ReportFindings ScheduleWakeup SendMessage Skill
    SlashCommand StructuredOutput Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete
    TodoWrite ToolSearch WebFetch WebSearch Workflow Write
    apply_patch close_agent create_goal curr_time exec exec_command followup_task get_goal image_gen__imagegen js_repl
    list_agents list_mcp_resources memories__read read_mcp_resource request_permissions request_user_input resume_agent
    send_input send_message skills__read sleep spawn_agent tool_search update_plan view_image wait wait_agent web__run
    write_stdin"""


def test_each_built_in_tool_of_claude_code_and_codex_has_a_name_that_the_manual_lists():
    section = (ROOT / "docs/importing.md").read_text().partition("## Tool names")[2].partition("\n## ")[0]
    listed = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|[^|]+", section))))
    assert [name for name in BUILT_IN.split() if neutral_name(name) not in listed] == []
    assert neutral_name("mcp__web__run") == "mcp__web__run"
