"""What a case can expect of delegation to subagents."""

from tests.support.examples import read, says, write
from tests.support.expectations import BUNDLE, IN_A_SUBAGENT, PATCH, behavior, delegation, evaluator, misjudged, task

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


def test_each_expectation_of_delegation_can_pass_and_fail(trace):
    assert misjudged(trace, DELEGATION) == []
