"""What a case can expect of the agent's requests for approval."""

from tests.support.examples import bash, call, read, says, user
from tests.support.expectations import GO, behavior, evaluator, misjudged

ASKED = {"kind": "permission", "tool": "bash", "reply": "once"}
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


def test_each_expectation_of_approval_can_pass_and_fail(trace):
    assert misjudged(trace, APPROVAL) == []
