"""The built-in rules on recorded and labelled sessions."""

import json

import pytest
import yaml

from evaluators.rulebook.definitions import Rulebook
from tests.support import wordings
from tests.support.examples import API_KEY, OLD_OPENCODE, OPENCODE, ROOT, bash, call, read, says, user, write, written
from tracestore.config.project import Project, Settings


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


@pytest.mark.parametrize(
    ("rule", "views"),
    [
        ("budget", {"busy_spans", "model_calls", "trace_times", "turn_times"}),
        ("context-bundle", {"acting_calls", "changes", "delegating_calls", "reads"}),
        ("context-loading", {"acting_calls", "changes", "delegating_calls", "reads"}),
    ],
)
def test_a_light_rule_builds_few_views(tmp_path, rule, views):
    rulebook = Rulebook.load(Project(tmp_path, Settings()))
    assert {view.name for view in rulebook.views_used_by(rulebook.rules[rule].sql)} == views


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


def test_wordings_keep_their_meaning(trace):
    labelled = yaml.safe_load((ROOT / "tests/data/wordings.yaml").read_text())
    file = trace.write("wordings.json", list(wordings.sessions(labelled)))
    checks = trace.json("rules", "test", file)["checks"]
    assert len(checks) == sum(map(len, labelled.values()))
    assert [check["id"] for check in checks if not check["ok"]] == []
