"""How a case's strategy answers Codex, which asks about everything."""

import shlex

import pytest

from recorder.drivers.approval import Approver
from recorder.drivers.codex.approvals import on_command, on_patch
from recorder.drivers.fence import Fence
from recorder.proxy.player import Surroundings
from tracestore.cases.case import ApprovalStrategy

PROJECT = "/srv/shop"
FENCE = Fence(Surroundings({"project": PROJECT, "own": "/srv/agent", "home": "/srv/home"}))


def smart(**config):
    return Approver(ApprovalStrategy.model_validate({"type": "smart", "config": config}))


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("pwd; git status && echo -- && sed -n 1,5p a | wc -l 2>/dev/null", "unasked"),
        ("git commit -m a", "refused"),
        ("cat a > b", "refused"),
        ("sed -i s/a/b/ a", "refused"),
        ("find . -delete", "refused"),
        ("./cat a", "refused"),
        ("npm test", "granted"),
        ("npm test > a.js", "refused"),
        ("npm test; rm a", "refused"),
        ("touch ../other/a", "outside"),
    ],
)
def test_a_command(line, decision):
    request = {"itemId": "1", "command": shlex.join(["/bin/bash", "-lc", line]), "cwd": PROJECT}
    assert on_command(request, smart(approvePatterns="^npm test$", defaultDecision=False), FENCE).decision == decision


@pytest.mark.parametrize(
    ("denied", "kinds", "path", "decision"),
    [
        ("write", ["add"], "a", "refused"),
        ("write", ["update"], "a", "granted"),
        ("write", ["update", "add"], "a", "refused"),
        ("edit", ["update"], "a", "refused"),
        ("apply_patch", ["update"], "a", "refused"),
        ("bash", ["add"], "/tmp/a", "outside"),
    ],
)
def test_a_patch(denied, kinds, path, decision):
    changes = [{"path": f"{path}{number}", "kind": {"type": kind}} for number, kind in enumerate(kinds)]
    assert on_patch({"id": "1", "changes": changes}, smart(deniedTools=denied), FENCE).decision == decision
