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
from tests.support.projects import module_project

pytestmark = pytest.mark.xdist_group("blind spots")

# The case, the steps, what the source lacks, and part of the reason.
UNSEEN = [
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
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with module_project(tmp_path_factory) as trace:
        trace.store_cases(
            (case, [written(str(number), GO, *steps, agent="build", blind_spots=blind_spots)])
            for number, (case, steps, blind_spots, _) in enumerate(UNSEEN)
        )
        return trace.results("--rule", "behavior")


@pytest.mark.parametrize(("number", "reason"), list(enumerate(reason for *_, reason in UNSEEN)))
def test_what_a_trace_cannot_show_is_no_pass(results, number, reason):
    result = results[str(number)]
    assert result["verdict"] == "inconclusive"
    assert reason in result["reason"]
