"""What a case can expect of which context files the agent reads."""

from tests.support.examples import CODE_STANDARD, DOCS_STANDARD, bash, read
from tests.support.expectations import IN_A_SUBAGENT, behavior, evaluator, misjudged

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


def test_each_expectation_of_context_can_pass_and_fail(trace):
    assert misjudged(trace, CONTEXT) == []
