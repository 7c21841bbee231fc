"""What a case can expect of which tools the agent calls."""

from tests.support.cli import parsed
from tests.support.examples import bash, call, read, says, write, written
from tests.support.expectations import GO, IN_A_SUBAGENT, PATCH, behavior, misjudged, task, tool_called

FOLDER = read("src", output="<path>/p/src</path>\n<type>directory</type>\n<entries>\na.ts\n</entries>")

TOOLS = [
    (
        behavior(mustUseTools=["read", "write"]),
        [read("a"), PATCH],
        [read("a")],
        "missing-required-tool: expected a call to write, and none ran; it used read",
    ),
    (behavior(mustUseTools="edit"), [PATCH], [write("a")], "missing-required-tool"),
    (
        behavior(mustUseTools="bash"),
        [bash("false", exit=1)],
        [bash("ls", status="denied")],
        "none ran; it used no tool",
    ),
    (behavior(mustUseTools="Bash"), [bash("ls")], [IN_A_SUBAGENT], "missing-required-tool"),
    (behavior(mustUseTools="list"), [FOLDER], [read("src/a.ts")], "missing-required-tool"),
    (behavior(mustUseTools="list"), [read("src/")], [bash("ls")], "missing-required-tool"),
    (
        behavior(mustUseAnyOf=[["bash", "grep"], ["list"]]),
        [FOLDER],
        [bash("ls")],
        "expected calls to bash and grep, or list; it used bash",
    ),
    (behavior(mustUseAnyOf=["glob", "read"]), [read("a")], [says("No.")], "missing-required-tool-set"),
    (
        behavior(mustNotUseTools="bash"),
        [read("a")],
        [IN_A_SUBAGENT],
        "forbidden-tool-used: expected no call to bash, and found 1",
    ),
    (behavior(mustUseTools="list", mustNotUseTools="read"), [FOLDER], [FOLDER, read("a")], "read, and found 1"),
    (tool_called("list", path="src/"), [FOLDER], [read("docs/")], "wrong-tool-arguments"),
    (behavior(forbiddenTools="write"), [read("a")], [PATCH], "forbidden-tool-used"),
    (
        behavior(minToolCalls=2),
        [read("a"), read("b")],
        [IN_A_SUBAGENT],
        "insufficient-tool-calls: expected at least 2 tool calls, and found 1",
    ),
    (behavior(maxToolCalls=1), [IN_A_SUBAGENT], [read("a"), read("b")], "excessive-tool-calls"),
    (behavior(maxToolCalls=0), [says("No.")], [read("a")], "expected at most 0 tool calls, and found 1"),
    (
        behavior(mustUseDedicatedTools=True),
        [bash("npm test")],
        [bash("cat a")],
        "expected no violation of tool-usage, and found 1",
    ),
    (tool_called("glob"), [call("glob")], [read("a")], "missing-required-tool"),
    (
        tool_called("task", subagent_type="subagents/core/documentation"),
        [task("DocWriter")],
        [task("explore")],
        'with subagent_type = "DocWriter", and the nearest had subagent_type = "explore"',
    ),
    (
        tool_called("read", filePath="src/a.ts", limit=5),
        [call("read", {"filePath": "/p/src/a.ts", "limit": 5})],
        [read("/p/src/a.ts")],
        "wrong-tool-arguments",
    ),
    (tool_called("write", filePath="a.ts"), [PATCH], [write("ba.ts")], "wrong-tool-arguments"),
    (
        tool_called("x", o={"a/b": [1, "é"], "c": None}),
        [call("x", {"o": {"a/b": [1, "é"], "c": None, "d": 1}})],
        [call("x", {"o": {"a/b": [1, "é"]}})],
        "wrong-tool-arguments",
    ),
    (
        {"expectations": {"type": "tool_usage", "tools": ["write", "edit"], "min_count": 2}},
        [PATCH, write("b")],
        [PATCH],
        "expected 2 calls to write or edit, and 1 ran",
    ),
    ({"expected": {"pass": True, "toolCalls": ["bash"]}}, [bash("ls")], [read("a")], "missing-required-tool"),
]


def test_each_expectation_of_tools_can_pass_and_fail(trace):
    assert misjudged(trace, TOOLS) == []


def test_a_line_that_only_looks_is_the_tool_that_its_agent_lacks(trace):
    trace.write("evals/reads.yaml", {"prompt": "Go", **behavior(mustUseTools="read", mustNotUseTools="bash")})
    trace.write("evals/searches.yaml", {"prompt": "Go", **behavior(mustUseTools=["grep", "glob", "list"])})
    trace.write("evals/asks.yaml", {"prompt": "Go", **behavior(requiresApproval=True)})
    searches = [bash("cd src && rg -n total | head"), bash("find . -name '*.ts'"), bash("ls")]
    table = {
        ("codex", "reads", "pass"): [bash("sed -n 1,20p a.ts")],
        ("claude-code", "reads", "fail"): [bash("cat a.ts")],
        ("codex", "reads", "fail"): [bash("cat a.ts; rm b.ts")],
        ("claude-code", "searches", "pass"): searches,
        ("opencode", "searches", "fail"): searches,
        ("codex", "asks", "pass"): [bash("cat a.ts"), says("May I change it?")],
    }
    trace.store_parsed(
        [
            parsed(written(" ".join(key), GO, *steps), case=f"evals/{key[1]}.yaml", source=key[0])[0]
            for key, steps in table.items()
        ]
    )
    verdicts = {name: result["verdict"] for name, result in trace.results("--rule", "behavior").items()}
    assert verdicts == {" ".join(key): key[2] for key in table}
