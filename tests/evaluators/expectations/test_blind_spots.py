"""An expectation that the trace cannot confirm is inconclusive."""

import pytest

from tests.support.examples import bash, call, says, write, written
from tests.support.expectations import (
    GO,
    behavior,
    content,
    delegation,
    task,
    writes,
)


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
