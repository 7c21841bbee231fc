"""The names that the settings give to an agent's own tools."""

from tests.support.examples import call, claude_line, json_lines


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
