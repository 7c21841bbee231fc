"""The parameters that a profile gives its rules."""

import pytest

from tests.support.examples import OPENCODE, call, read, write, written


def settle(trace, profile, **params):
    trace.write("evals/trace.yaml", {"profiles": {profile: {"params": params}}})


def found(result):
    return [(violation["type"], violation["severity"]) for violation in result["violations"]]


def test_with_prompts_not_counted_an_export_can_be_judged(trace):
    prompted = [{"kind": "permission", "tool": "edit", "reply": "once"}, write("a.ts")]
    trace.add(written("prompted", *prompted), written("blind", write("a.ts"), blind_spots=["permissions"]))
    settle(trace, "openagent", approval_channels=["text", "question"])
    results = trace.results("--rule", "approval-gate")
    assert [found(result) for result in results.values()] == [[("missing-approval", "error")]] * 2
    assert results["prompted"]["violations"][0]["message"].endswith("approval counts only by text or question")


def test_paths_and_exempt_subagents_are_parameters(trace):
    brief = {"subagent_type": "Planner", "prompt": "See notes/plan.md"}
    trace.add(written("scout", call("task", {"subagent_type": "Librarian"})))
    trace.add(written("bundle", write("notes/plan.md"), call("task", brief)))

    def verdicts():
        return [result["rules"]["context-bundle"] for result in trace.results("--rule", "context-bundle").values()]

    assert verdicts() == ["violate", "violate"]
    settle(trace, "openagent", bundle_files="notes/*.md", discovery_agents="librarian")
    assert verdicts() == ["pass", "n/a"]


def test_a_standard_may_lie_anywhere_and_an_empty_list_asks_for_none(trace):
    trace.add(written("t", read("docs/STYLE.md"), write("a.ts"), write("a.md")))
    settle(trace, "openagent", code_standard="docs/STYLE.md", docs_standard=[])
    assert trace.results("--rule", "context-loading")["t"]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"delegation_threshold": "four"}, "sets delegation_threshold to 'four', which is not a number"),
        ({"test_files": ["*.spec.ts"]}, "which is not text"),
        ({"approval_channels": ["txt"]}, "Did you mean 'text'?"),
        ({"test_files": "*.spec.ts"}, "Check test_files in evals/trace.yaml"),
    ],
)
def test_a_parameter_that_does_not_fit_is_named(trace, params, message):
    trace.add(written("t", write("a.ts")))
    settle(trace, "openagent", **params)
    done = trace("evaluate")
    assert done.status == 2
    assert message in done.err


def test_a_budget_that_is_set_is_an_error_and_unknown_without_its_figure(trace):
    trace("import", OPENCODE / "multi-turn-approval")
    trace.add(written("typed", read("a")))
    params = {"max_cost": 100, "max_tokens": 10, "max_minutes": 0.0001, "max_tool_calls": 1}
    trace.write("evals/trace.yaml", {"profiles": {"openagent": {"add": "budget", "params": params}}})
    real, typed = sorted(trace.results().values(), key=lambda result: result["trace_id"])
    assert found(real) == [(f"over-budget-{unit}", "error") for unit in ("minutes", "tokens", "tool-calls")]
    assert typed["unknown"] == {"budget": "this source does not show cost"}
