"""OpenCode's permission prompts and questions, answered by a case's strategy."""

import json

import pytest

from tests.live.harness import ON_ONE_SERVER
from tests.support.scripts import CALLS, answers, delegates, reads, runs, write_case, writes

pytestmark = ON_ONE_SERVER

QUESTION = {
    "tool": "question",
    "args": {
        "questions": [
            {
                "question": "May I list the files?",
                "header": "Approval",
                "options": [{"label": "No", "description": "Stop"}, {"label": "Yes", "description": "Go on"}],
            }
        ]
    },
}


def test_the_strategy_answers_questions_and_permission_prompts(trace, server, record):
    asks = trace.root / ".opencode/agent/core/opencoder.md"
    asks.write_text(asks.read_text().replace("  bash: ask", "  bash: ask\n  question: allow"))
    write_case(trace.root, [answers()], name="a-agreed", behavior={"requiresApproval": True})
    write_case(trace.root, [answers()], name="b-granted", agent="opencoder")
    write_case(trace.root, [answers()], [answers()], name="c-refused", agent="opencoder", approvalStrategy="auto-deny")
    server.model.will_give(
        *(QUESTION, runs("ls"), answers()), *(runs("touch made"), answers()), *(QUESTION, runs("touch made"), answers())
    )
    record()
    assert trace.rows("""
        SELECT case_path[7], kind, tool, status, reply FROM events
        WHERE kind IN ('tool_call', 'permission', 'file') ORDER BY case_path, seq""") == [
        ("a", "tool_call", "question", "ok", "Yes"),
        ("a", "tool_call", "bash", "ok", None),
        ("b", "permission", "bash", "ok", "once"),
        ("b", "tool_call", "bash", "ok", None),
        ("b", "file", None, None, None),
        ("c", "tool_call", "question", "ok", "No"),
        ("c", "permission", "bash", "denied", "reject"),
        ("c", "tool_call", "bash", "denied", None),
    ]


def test_access_outside_the_copy_is_refused_even_where_all_is_allowed(trace, server, record):
    trace.write("opencode.json", json.dumps({"permission": "allow"}))
    private = trace.write(trace.root.with_name("private") / "note.txt", "private words")
    helper = delegates("ContextScout", "Read it", reads(private), answers())
    write_case(trace.root, [answers()])
    server.model.will_give(reads(private), writes(trace.root / ".tmp/escaped"), helper, answers())
    record()
    assert trace.rows(CALLS) == [("read", "denied"), ("write", "denied"), ("task", "ok"), ("read", "denied")]
    assert not (trace.root / ".tmp").exists()
    assert "private words" not in str(trace.rows("FROM events"))


@pytest.mark.thorough
def test_the_smart_strategy_tells_tools_and_commands_apart(live):
    options = {"allowedTools": "write", "approvePatterns": "^ls", "defaultDecision": False, "maxApprovals": 2}
    edit = {"tool": "edit", "args": {"filePath": ".tmp/a", "oldString": "text", "newString": "more"}}
    turns = [[writes(".tmp/a"), edit], [runs("ls; touch b")], [runs("ls src"), runs("ls docs")]]
    live.case(*turns, agent="opencoder", approvalStrategy={"type": "smart", "config": options})
    done = live.record("--scripted", "--no-evaluators")
    assert (done.out.split()[0], "Nothing was scored" in done.err) == ("completed", True)
    assert live.calls() == [("write", "ok"), ("edit", "denied"), ("bash", "denied"), ("bash", "ok"), ("bash", "denied")]
