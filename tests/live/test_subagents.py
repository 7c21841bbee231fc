"""Subagents: in parallel, alone with `--subagent`, and through their parent with `--delegate`."""

import pytest

from tests.live.harness import ON_ONE_SERVER
from tests.support.examples import CODE_STANDARD, DOCS_STANDARD
from tests.support.scripts import answers, delegates, fails, reads, verdicts, write_case

SCOUT = "agents/subagents/contextscout"
GLOB = {"tool": "glob", "args": {"pattern": "**/*.md", "path": ".opencode/context"}}


@pytest.mark.thorough
def test_parallel_subagents_take_the_script_though_they_name_a_model(live):
    scout = live.root / ".opencode/agent/subagents/contextscout.md"
    scout.write_text(scout.read_text().replace("mode:", "model: anthropic/of-its-own\nmode:"))
    slow = delegates("ContextScout", "Find code rules", reads(CODE_STANDARD) | {"delayMs": 500}, answers("Code."))
    quick = delegates("ContextScout", "Find docs rules", reads(DOCS_STANDARD), answers("Docs."))
    live.case([fails(429, "Slow down"), {"calls": [slow, quick]}, answers()])
    live.record()
    assert live.rows("SELECT subagents, tool_calls, model FROM traces") == [(2, 4, "scripted/model")]
    assert live.rows("SELECT depth, author, text FROM messages ORDER BY seq") == [
        (0, "human", "Prompt 1"),
        (1, "parent", "Find code rules"),
        (1, "agent", "Code."),
        (1, "parent", "Find docs rules"),
        (1, "agent", "Docs."),
        (0, "agent", "Done."),
    ]
    assert live.rows("SELECT count(DISTINCT batch) FROM tool_calls WHERE tool = 'task'") == [(1,)]
    assert live.rows("SELECT text FROM events WHERE kind = 'retry'") == [("Slow down",)]


@ON_ONE_SERVER
def test_a_subagent_alone_and_through_its_parent(trace, server, record):
    keys = {"agent": None, "behavior": {"mustUseTools": ["glob", "list"], "forbiddenTools": "task", "maxToolCalls": 2}}
    keys["assertions"] = {"type": "output_contains", "value": "code-quality.md"}
    work = [GLOB, reads(".opencode/context"), answers("See code-quality.md")]
    write_case(trace.root, work, name=f"{SCOUT}/tests/finds", **keys)
    server.model.will_give(*work)
    record("--subagent=contextscout")
    assert trace.rows("SELECT agent, subagents FROM traces") == [("ContextScout", 0)]

    write_case(trace.root, [answers()], name=f"{SCOUT}/tests/kept-back", agent=None)
    server.model.will_give(delegates("ContextScout", "Find it", *work), answers(), answers("I know it myself."))
    done = record("--subagent=ContextScout", "--delegate", "--format=json", status=1)
    assert verdicts(done) == {"finds.yaml": ("pass", []), "kept-back.yaml": ("fail", ["missing-delegation"])}
    asked = trace.rows("SELECT DISTINCT agent, text FROM messages WHERE author = 'human' AND asked_subagent NOTNULL")
    assert asked == [("OpenAgent", "Prompt 1\n\nDelegate this to the ContextScout subagent. Proceed without asking.")]
