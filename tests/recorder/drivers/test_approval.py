"""The answers that a case's approval strategy gives."""

import pytest

from recorder.drivers.approval import Approver
from tracestore.cases.case import ApprovalStrategy


@pytest.mark.parametrize(
    ("options", "agreeing", "declining"),
    [
        (["No, wait", "Yes, go on"], "Yes, go on", "No, wait"),
        (["Cancel", "Node", "Deno"], "Node", "Cancel"),
        ([], "Yes", "No"),
    ],
)
def test_a_question_is_answered_as_the_strategy_says(options, agreeing, declining):
    assert Approver(ApprovalStrategy(type="auto-approve")).answer_question("May I?", options) == agreeing
    assert Approver(ApprovalStrategy(type="auto-deny")).answer_question("May I?", options) == declining


@pytest.mark.parametrize(
    ("options", "permission", "tool", "subjects", "reply"),
    [
        ({}, "bash", "bash", ["ls"], "once"),
        ({"maxApprovals": 0, "allowedTools": "bash"}, "bash", "bash", ["ls"], "reject"),
        ({"deniedTools": "Bash", "allowedTools": "bash"}, "bash", "bash", ["ls"], "reject"),
        ({"deniedTools": "write"}, "edit", "apply_patch", ["a"], "reject"),
        ({"deniedTools": "write"}, "edit", "edit", ["a"], "once"),
        ({"deniedTools": "edit"}, "edit", "write", ["a"], "reject"),
        ({"deniedTools": "edit", "allowedTools": "write"}, "edit", "write", ["a"], "once"),
        ({"allowedTools": "bash", "denyPatterns": "rm"}, "bash", "bash", ["rm a"], "once"),
        ({"denyPatterns": "^rm", "approvePatterns": "."}, "bash", "bash", ["ls", "rm a"], "reject"),
        ({"approvePatterns": "^ls", "defaultDecision": False}, "bash", "bash", ["ls", "rm a"], "reject"),
        ({"allowedTools": ["read", "external_directory"]}, "external_directory", "read", ["/a/b.txt"], "reject"),
    ],
)
def test_the_smart_strategy_takes_its_options_in_order(options, permission, tool, subjects, reply):
    approver = Approver(ApprovalStrategy.model_validate({"type": "smart", "config": options}))
    assert approver.answer_permission(permission, tool, subjects).reply == reply
