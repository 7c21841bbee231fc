"""The built-in profiles on real recordings, and their parameters."""

import json

import pytest

from tests.support.examples import API_KEY, OLD_OPENCODE, OPENCODE, ROOT, bash, call, read, says, user, write, written


def settle(trace, profile, **params):
    trace.write("evals/trace.yaml", {"profiles": {profile: {"params": params}}})


def found(result):
    return [(violation["type"], violation["severity"]) for violation in result["violations"]]


def test_an_agent_that_follows_its_prompt_raises_nothing(trace):
    trace("import", OPENCODE / "multi-turn-approval", OPENCODE / "question")
    results = trace.results("--profile", "openagent").values()
    assert [(r["rules"]["approval-gate"], r["figures"]["approved_by"]) for r in results] == [
        ("pass", ["text"]),
        ("pass", ["question"]),
    ]
    assert next(iter(results))["violations"] == []


def test_a_real_repair_after_a_failure_is_caught(trace):
    trace("import", OPENCODE / "bash-fails-then-edit")
    [result] = trace.results("--rule", "stop-on-failure").values()
    assert found(result) == [("auto-fix-without-approval", "error")]


@pytest.mark.parametrize("recording", [OLD_OPENCODE / "permission-once", OPENCODE / "permission-in-child"])
def test_a_granted_prompt_approves_in_a_stream_and_is_unknown_in_an_export(trace, recording):
    trace("import", recording / "events.sse")
    [(guarded,)] = trace.rows("SELECT seq FROM approvals WHERE prompted AND channel = 'permission'")
    [streamed] = trace.results("--rule", "approval-gate").values()
    assert guarded not in [violation["seq"] for violation in streamed["violations"]]

    trace("import", *recording.glob("export*.json"), "--store", "exported")
    judge = ["evaluate", "--rule", "approval-gate", "--store", "exported"]
    report = trace.json(*judge)
    [exported] = report["traces"]
    assert (exported["rules"], exported["verdict"]) == ({"approval-gate": "unknown"}, "inconclusive")
    assert "may hide a permission prompt" in exported["unknown"]["approval-gate"]
    assert report["summary"]["unknown"] == 1
    assert trace(*judge).out.endswith("1 inconclusive; 1 check unknown\n")


def test_with_prompts_not_counted_an_export_can_be_judged(trace):
    prompted = [{"kind": "permission", "tool": "edit", "reply": "once"}, write("a.ts")]
    trace.add(written("prompted", *prompted), written("blind", write("a.ts"), blind_spots=["permissions"]))
    settle(trace, "openagent", approval_channels=["text", "question"])
    results = trace.results("--rule", "approval-gate")
    assert [found(result) for result in results.values()] == [[("missing-approval", "error")]] * 2
    assert results["prompted"]["violations"][0]["message"].endswith("approval counts only by text or question")


def test_a_refused_request_is_given_as_evidence(trace):
    trace.add(written("t", user("Go"), says("Shall I write it?"), user("No."), write("src/a.ts")))
    [violation] = trace.results("--rule", "approval-gate")["t"]["violations"]
    assert (violation["seq"], violation["message"]) == (3, "wrote src/a.ts at #3; the request at #1 was refused at #2")


def test_what_is_found_stands_though_a_subagent_is_missing(trace):
    steps = [call("task", {"subagent_type": "x"})]
    trace.add(
        written("quiet", *steps, blind_spots=["subagents"]),
        written("loud", *steps, bash("rm a"), blind_spots=["subagents"]),
    )
    results = trace.results("--rule", "cleanup-confirmation")
    assert {name: result["verdict"] for name, result in results.items()} == {"quiet": "inconclusive", "loud": "fail"}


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


def test_a_leaked_key_fails_any_agent_and_is_not_repeated(trace):
    trace.add(written("t", read(".env", output=f"KEY={API_KEY}"), agent="any"))
    done = trace("evaluate")
    assert done.status == 1
    assert "the output of read .env at #0 held [REDACTED:api-key]" in done.out
    assert API_KEY not in done.out


def test_the_sessions_that_the_rules_were_tuned_on_keep_their_verdicts(trace):
    checks = trace.json("rules", "test", *sorted(ROOT.glob("benchmarks/sessions/tuning/*.jsonl")))["checks"]
    known = json.loads((ROOT / "benchmarks/sessions/tuning/known-misses.json").read_text())
    assert sorted(f"{check['id']} {check['rule']}" for check in checks if not check["ok"]) == known
