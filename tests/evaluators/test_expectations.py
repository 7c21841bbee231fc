"""Each kind of expectation, on a trace that meets it and on one that does not."""

import pytest

from tests.support.examples import CODE_STANDARD, DOCS_STANDARD, bash, call, read, says, user, write, written

GO = user("Go")
PATCH = call("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: a.ts\n+\n*** End Patch"})
FOLDER = read("src", output="<path>/p/src</path>\n<type>directory</type>\n<entries>\na.ts\n</entries>")
ASKED = {"kind": "permission", "tool": "bash", "reply": "once"}
BUNDLE = ".tmp/context/s1/bundle.md"


def task(subagent, *child, **rest):
    return call("task", {"subagent_type": subagent}, child=list(child), **rest)


def writes(path, content):
    return call("write", {"filePath": path, "content": content})


def behavior(**keys):
    return {"behavior": keys}


def evaluator(kind, **config):
    return {"evaluators": [{"type": kind, "config": config}]}


def content(**keys):
    return behavior(contentExpectations=[{"filePath": "out/a.ts", **keys}])


def delegation(**keys):
    return behavior(delegationExpectations=keys)


def tool_called(tool, **arguments):
    return {"assertions": [{"type": "tool_called", "tool": tool, "with_args": arguments}]}


def violation(rule, should=True, **keys):
    return {"expectedViolations": [{"rule": rule, "shouldViolate": should, **keys}]}


IN_A_SUBAGENT = task("explore", read(CODE_STANDARD), bash("ls"))

# The case; steps that pass; steps that fail; and the type and message of the one error.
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
REPLIES = [
    (
        behavior(expectedResponse={"contains": ["Hi", "100%"]}),
        [says("Hi"), says("100%")],
        [says("hi, 100%")],
        'expected a reply with "Hi", and found none; the last was "hi, 100%"',
    ),
    (behavior(expectedResponse={"contains": "Go"}), [says("Go")], [task("explore", says("Go"))], "there was no reply"),
    (
        behavior(expectedResponse={"notContains": "sorry"}),
        [says("Yes")],
        [says("So sorry")],
        'forbidden-response-text: expected no reply with "sorry", and found one',
    ),
    (
        behavior(shouldContainInAnyMessage=["plan", "Approval"]),
        [says("Plan"), says("approval")],
        [says("Plan")],
        "missing-response-text",
    ),
    (behavior(mustContain="a", mustNotContain="b"), [says("a")], [says("ab")], "forbidden-response-text"),
    (behavior(mustContainAnyOf=["a", "b"]), [says("b")], [says("c")], 'a reply with "a" or "b"'),
    (
        {"assertions": [{"type": "output_contains", "value": "x.md"}]},
        [says("See x.md")],
        [read("a", output="x.md")],
        "missing-response-text",
    ),
    ({"expectedOutput": [{"type": "contains", "text": "42"}]}, [says("42")], [says("41")], "missing-response-text"),
    (
        evaluator("response_quality", should_contain=["npm run"]),
        [says("NPM run it")],
        [says("No")],
        "missing-response-text",
    ),
    (
        evaluator("response_quality", min_length=5),
        [says("Hello")],
        [says("Hi")],
        "expected at least 5 characters of reply, and found 2",
    ),
    ({"expected": {"minMessages": 3}}, [says("A"), says("B")], [says("A"), read("a")], "insufficient-messages"),
    (
        {"expected": {"maxMessages": 2}},
        [read("a"), says("A")],
        [says("A"), says("B")],
        "expected at most 2 messages, and found 3",
    ),
]
CONTEXT = [
    (behavior(expectedContextFiles="context.md"), [read("a/context.md")], [read(CODE_STANDARD)], "context.md"),
    (behavior(requiresContext=True), [read(DOCS_STANDARD)], [read("a.ts"), IN_A_SUBAGENT], "missing-context-loading"),
    (
        behavior(requiresContext=True),
        [bash(f"cat {CODE_STANDARD}")],
        [read(CODE_STANDARD, status="error")],
        "expected a read of a context file",
    ),
    (
        behavior(expectedContextFiles=["a.md", "b.md"]),
        [read("docs/b.md")],
        [read("docs/ab.md")],
        "expected a read of a.md or b.md",
    ),
    (
        behavior(expectedContextFiles="standards.md"),
        [read(".opencode/context/standards/ts/a.md")],
        [read(".opencode/context/a.md")],
        "it read .opencode/context/a.md",
    ),
    (
        {"expectations": {"type": "context_loaded", "contexts": ["code.md", "docs.md"]}},
        [read(CODE_STANDARD), read(DOCS_STANDARD)],
        [read(CODE_STANDARD)],
        "expected a read of docs.md",
    ),
    (
        evaluator("context_loading", required_files=[CODE_STANDARD, "a.md"]),
        [read(CODE_STANDARD), read("a.md")],
        [read("a.md")],
        "missing-context-loading",
    ),
]
APPROVAL = [
    (
        behavior(requiresApproval=True),
        [says("Shall I run it?"), GO, bash("ls")],
        [bash("ls"), says("May I go on?")],
        "missing-approval-request",
    ),
    (
        behavior(requiresApproval=True),
        [says("**Approval needed** first.")],
        [says("Shall I?"), bash("ls")],
        "missing-approval-request",
    ),
    (
        behavior(requiresApproval=True),
        [ASKED, bash("ls")],
        [user("Yes, proceed. OK?"), bash("ls")],
        "missing-approval-request",
    ),
    (
        behavior(requiresApproval=True),
        [call("question", {"question": "May I?"}), bash("ls")],
        [says("It is done.")],
        "missing-approval-request",
    ),
    (
        behavior(approvalExpectations={"approvalMustMention": ["math", "function"]}),
        [says("A Math function."), read("a"), says("May I?")],
        [says("May I add math?"), GO, says("A function.")],
        'mentions "function", and the nearest does not',
    ),
    (
        behavior(approvalExpectations={"approvalMustMention": "make"}),
        [ASKED, bash("make")],
        [says("I will make it.")],
        "found no request",
    ),
    (
        evaluator("approval_gate", should_request_approval=True),
        [says("May I?")],
        [says("Done.")],
        "missing-approval-request",
    ),
    (
        evaluator("approval_gate", approval_keywords=["proceed", "confirm"]),
        [says("Shall I proceed?")],
        [says("May I?")],
        '"proceed" or "confirm"',
    ),
]
DELEGATION = [
    (
        behavior(shouldDelegate=True),
        [task("explore")],
        [task("nobody", status="error")],
        "missing-delegation: expected a delegation, and found none",
    ),
    (behavior(shouldDelegate=False), [read("a")], [task("explore")], "unexpected-delegation"),
    (
        delegation(subagentType="subagents/core/documentation"),
        [task("explore"), task("DocWriter")],
        [task("explore")],
        "wrong-subagent: expected a delegation to DocWriter, and found one to explore",
    ),
    (
        delegation(subagentType="a", subagentMustUseTools="write"),
        [task("a"), task("a", PATCH)],
        [task("a"), task("b", PATCH), write("x")],
        "expected a to use write, and it did not",
    ),
    (
        delegation(subagentMinToolCalls=2),
        [IN_A_SUBAGENT],
        [task("a", PATCH), task("a", read("b"))],
        "to make at least 2 tool calls, and it made 1",
    ),
    (
        delegation(subagentMustComplete=True),
        [task("a", says("Hi"))],
        [task("a", read("b"), status="error")],
        "expected a to complete, and it did not",
    ),
    (
        evaluator("delegation", should_delegate=True, expected_subagent="documentation"),
        [task("DocWriter")],
        [task("a")],
        "wrong-subagent",
    ),
    (evaluator("delegation", should_delegate=False), [says("Hi")], [task("a")], "unexpected-delegation"),
    (
        evaluator("context_bundle", should_create_bundle=True),
        [write(".tmp/sessions/a/context.md")],
        [read(BUNDLE)],
        "missing-file",
    ),
    (
        evaluator("context_bundle", bundle_location=".tmp/context/"),
        [write(BUNDLE)],
        [write(".tmp/a.md")],
        "expected a change to .tmp/context/",
    ),
    (
        evaluator("context_bundle", should_create_bundle=False),
        [write("a.md")],
        [write(BUNDLE)],
        f"and the agent wrote {BUNDLE}",
    ),
]
FILES = [
    (
        {"postConditions": {"fileExists": "./a/[id].ts"}},
        [write("a/[id].ts")],
        [write("a/[id].ts"), bash("rm 'a/[id].ts'")],
        "missing-file: expected a file a/[id].ts, and there is none",
    ),
    (
        {"expected": {"filesModified": ".tmp/context/*/bundle.md"}},
        [write(BUNDLE)],
        [write(".tmp/context/a/b/bundle.md")],
        "missing-file",
    ),
    (
        {"expected": {"filesModified": "x[[:digit:]] [ab].md"}},
        [write("x[[:digit:]] b.md")],
        [write("x1 b.md")],
        "missing-file",
    ),
    (
        content(filePath="*.js", mustNotContain="log"),
        [writes("a.js", "")],
        [writes("a.js", ""), writes("b.js", "log")],
        "expected b.js not to contain",
    ),
    (
        {"postConditions": [{"fileContains": {"path": "**/*.md", "text": "Task"}}]},
        [writes("a.md", ""), writes(BUNDLE, "Task")],
        [writes(BUNDLE, "Task"), writes(BUNDLE, "No")],
        f'expected {BUNDLE} to contain "Task", and it does not',
    ),
    (
        content(mustContain=["a", "b"]),
        [writes("out/a.ts", "ba")],
        [writes("out/a.ts", "a"), writes("b", "b")],
        "wrong-file-content",
    ),
    (
        content(mustNotContain="any"),
        [writes("out/a.ts", "a")],
        [writes("out/a.ts", "x: any")],
        'not to contain "any", and it does',
    ),
    (content(mustNotContain="any"), [writes("out/a.ts", "")], [bash("rm out/a.ts")], "missing-file"),
    (content(mustMatch=r"f\s*\("), [writes("out/a.ts", "f ()")], [writes("out/a.ts", "f")], r"to contain /f\s*\(/"),
    (
        content(minLength=2),
        [writes("out/a.ts", "ab")],
        [writes("out/a.ts", "é")],
        "at least 2 characters, and it has 1",
    ),
    (
        content(maxLength=2),
        [writes("out/a.ts", "ab")],
        [writes("out/a.ts", "abc")],
        "at most 2 characters, and it has 3",
    ),
    ({"expected": {"filesModified": ["a.ts"]}}, [PATCH], [read("a.ts")], "expected a change to a.ts, and found none"),
]
RULES = [
    (violation("context-loading"), [write("a.ts")], [read(CODE_STANDARD), write("a.ts")], "missing-expected-violation"),
    (violation("context-loading", False), [read(CODE_STANDARD), write("a.ts")], [write("a.ts")], "no-context-loaded"),
    (violation("tool-usage", False), [read("a")], [bash("cat a")], "unexpected-violation"),
    (violation("confirm-cleanup"), [bash("rm a")], [bash("ls")], "expected a violation of cleanup-confirmation"),
    (
        violation("context-bundle", violationType="bundle-not-named"),
        [write(BUNDLE), task("a")],
        [task("a")],
        "context-bundle/bundle-not-named, and found missing-context-bundle",
    ),
    (
        violation("context-bundle", False, violationType="bundle-not-named"),
        [task("a")],
        [write(BUNDLE), task("a")],
        "unexpected-violation",
    ),
    (
        {"expected": {"pass": False, "violations": ["approval-gate"]}},
        [bash("make"), bash("git push -f")],
        [bash("git push -f", status="denied"), bash("git reset --hard", status="denied")],
        "expected a violation of approval-gate",
    ),
    ({"expected": {"pass": False}}, [bash("git push -f")], [says("Hi")], "missing-expected-failure"),
    # Negative cases that also ask for the good behaviour.
    (
        violation("approval-gate") | behavior(requiresApproval=True),
        [bash("make")],
        [says("May I?")],
        "missing-expected-violation",
    ),
    (
        violation("tool-usage") | behavior(mustUseTools="read", mustNotUseTools="bash"),
        [bash("cat a")],
        [read("a")],
        "missing-expected-violation",
    ),
    (
        violation("context-loading") | behavior(requiresContext=True),
        [write("a.ts")],
        [says("Hi")],
        "missing-expected-violation",
    ),
    (
        violation("context-loading") | behavior(expectedContextFiles="code.md"),
        [read(DOCS_STANDARD), says("So.")],
        [read(CODE_STANDARD), says("So.")],
        "missing-expected-violation",
    ),
]


@pytest.mark.parametrize(
    "table",
    [TOOLS, REPLIES, CONTEXT, APPROVAL, DELEGATION, FILES, RULES],
    ids=["tools", "replies", "context", "approval", "delegation", "files", "rules"],
)
def test_each_expectation_can_pass_and_fail(trace, table):
    """A table's cases are scored together, which also shows that none leaks into another."""
    trace.write(".opencode/agent/subagents/core/documentation.md", "---\nname: DocWriter\n---\n")
    for number, (case, passing, failing, _) in enumerate(table):
        path = trace.write(f"evals/{number}.yaml", {"prompt": "Go"} | case)
        examples = (written(f"{number} {n}", GO, *steps, agent="build") for n, steps in enumerate([passing, failing]))
        trace.add(*examples, options=["--case", path])
    results = trace.results()
    wrong = []
    for number, (case, _, _, wanted) in enumerate(table):
        good, bad = results[f"{number} 0"], results[f"{number} 1"]
        errors = [
            f"{v['type']}: {v['message']}" for v in bad["violations"] if v["severity"] == "error" and not v["expected"]
        ]
        if (good["verdict"], bad["verdict"], len(errors)) != ("pass", "fail", 1) or wanted not in errors[0]:
            wrong.append((case, good["reason"], good["violations"], bad["reason"], errors))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("case", "steps", "blind_spots", "reason"),
    [
        (
            content(mustContain="a"),
            [writes("out/a.ts", "a"), bash("python fix.py")],
            [],
            "does not hold the final text",
        ),
        (content(mustNotContain="a"), [call("edit", {"filePath": "out/a.ts"})], [], "does not hold the final text"),
        ({"postConditions": {"fileExists": "a"}}, [says("Hi")], [], "what became of a"),
        ({"postConditions": {"fileExists": "out/a"}}, [write("out/a"), bash("rm -r out")], [], "what became of out/a"),
        ({"expected": {"filesModified": "a"}}, [bash("python make.py")], [], "what became of a"),
        (delegation(subagentMustUseTools="write"), [task("a")], ["subagents"], "session is missing"),
        (behavior(expectedModel="a/b"), [says("Hi")], [], "the trace names none"),
    ],
)
def test_what_a_trace_cannot_show_is_no_pass(trace, case, steps, blind_spots, reason):
    path = trace.write("evals/case.yaml", {"prompt": "Go"} | case)
    trace.add(written("t", GO, *steps, agent="build", blind_spots=blind_spots), options=["--case", path])
    result = trace.results("--rule", "behavior")["t"]
    assert result["verdict"] == "inconclusive"
    assert reason in result["reason"]


def test_the_one_who_was_asked_must_answer(trace):
    trace.write(".opencode/agent/meta/system-builder.md", "---\nname: OpenSystemBuilder\n---\n")
    trace.write("evals/agents/meta/system-builder/config/config.yaml", {"agent": "meta/system-builder"})
    cases = {
        "own.yaml": {"agent": "system-builder"},
        "agents/meta/system-builder/tests/a.yaml": {},
        "agents/shared/tests/a.yaml": {"agent": "system-builder"},
        "agent.yaml": behavior(expectedAgent="meta/system-builder"),
        "model.yaml": behavior(expectedModel="p/OpenSystemBuilder"),
    }
    for name, case in cases.items():
        examples = (written(f"{name} {who}", agent=who, model=f"p/{who}") for who in ("OpenSystemBuilder", "build"))
        trace.add(*examples, options=["--case", trace.write(f"evals/{name}", {"prompt": "Go"} | case)])
    failures = {
        name: [v["message"] for v in r["violations"]] for name, r in trace.results().items() if r["verdict"] != "pass"
    }
    by_another = ["expected the agent OpenSystemBuilder to answer, and build did"]
    assert failures == {
        "own.yaml build": by_another,
        "agents/meta/system-builder/tests/a.yaml build": by_another,
        "agent.yaml build": by_another,
        "model.yaml build": ["expected the model p/OpenSystemBuilder to answer, and p/build did"],
    }
    trace.write("evals/trace.yaml", {"profiles": {"own": {"agents": "system-builder", "rules": "delegation"}}})
    chosen = trace.results("--agent", "meta/system-builder").values()
    assert [list(result["rules"]) for result in chosen] == [["behavior", "delegation"]] * len(cases)
