"""What a case can expect of the rules' verdicts."""

from tests.support.examples import CODE_STANDARD, DOCS_STANDARD, bash, read, says, write
from tests.support.expectations import BUNDLE, behavior, misjudged, task, violation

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


def test_each_expectation_of_rules_can_pass_and_fail(trace):
    assert misjudged(trace, RULES) == []
