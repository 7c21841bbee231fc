"""`trace validate`."""

import json
import os

import jsonschema
import pytest
import yaml

from tests.support.examples import ROOT
from tests.support.projects import use_own_rules_only

READS = "prompt: Go\nbehavior:\n  mustUseTools: read\n"
ASKS = "prompt: Go\nbehavior:\n  requiresApproval: true\n"
GATED = READS.replace("read", "write") + "expectedViolations: {rule: approval-gate, shouldViolate: false}"


FILES = {
    "sound.yaml": (READS, None, None),
    "config/config.yaml": (READS, None, None),
    "config/typo.yaml": ("promt: Go", "Did you mean 'prompt'?", None),
    "two-faults.yaml": ("prompt: Go\ntimeout: soon\ntgas: []", ":3: unknown key 'tgas'. Did you mean 'tags'?", None),
    "rule.yaml": (
        READS + "expectedViolations:\n- {rule: aproval-gate, shouldViolate: no}",
        ":5: there is no rule",
        None,
    ),
    "attached.yaml": (READS + "attachments: gone.md", ":4: there is no file gone.md", None),
    "scripted.yaml": (READS, "has 0 turn(s)", None),
    "idle.yaml": (
        "prompt: Go\nbehavior: {mustNotUseTools: bash, expectedModel: a/b}\nagent: eval-runner",
        None,
        ":1: an agent that does nothing would pass",
    ),
    "tool.yaml": (
        READS + "  mustNotUseTools:\n  - jira_search\n  - mine\n  - wirte",
        ":7: 'wirte' is no known tool",
        None,
    ),
    "own.yaml": (READS + "  mustNotUseTools: deploy", None, ":4: 'deploy' is no known tool"),
    "prose.yaml": (READS + "expected_behavior: [Is polite]", None, ":4: expected_behavior is not checked: it is prose"),
    "graded.yaml": (
        READS + "  approvalExpectations: {minConfidence: high}",
        None,
        ":4: behavior.approvalExpectations.min",
    ),
    "may.yaml": (READS + "  mayUseTools: glob", None, ":4: behavior.mayUseTools is not checked"),
    "both.yaml": (READS + "prompts: [Stop]", "'prompt' would not be sent", None),
    "never.yaml": (READS + "  forbiddenTools: read", None, "can never pass: read is both required and forbidden"),
    "bounds.yaml": (READS + "  maxToolCalls: 0", None, "at least 1 tool calls, and allows at most 0"),
    "agent.yaml": (READS + "agent: opnagent", ":4: no agent file is 'opnagent'. Did you mean 'OpenAgent'?", None),
    "stranger.yaml": (READS + "agent: planner", None, ":4: no agent file is 'planner'"),
    "outside.yaml": (READS.replace("Go", "Read /tmp/a.txt."), None, ":1: /tmp/a.txt lies outside the project"),
    "off.yaml": (
        READS + "  requiresApproval: false\nexpectedViolations: {rule: approval-gate, shouldViolate: false}",
        None,
        ":5: expectedViolations[0] is not checked: the case switches approval-gate off",
    ),
    "type.yaml": (
        READS + "expectedViolations: {rule: approval-gate, shouldViolate: false, violationType: mising-approval}",
        "Did you mean 'missing-approval'?",
        None,
    ),
    "severity.yaml": (
        READS + "expectedViolations: {rule: tool-usage, shouldViolate: false, severity: error}",
        None,
        "severity 'error' is not checked",
    ),
    "skill.yaml": (READS + "  mustNotUseSkills: relase", ":4: the project has no skill 'relase'. Did you mean", None),
    "far-skill.yaml": (READS + "  mustUseSkills: [/Ship, 'kit:a', pdf]", None, "the project has no skill 'pdf'"),
    "two-skills.yaml": (READS + "  mustUseSkills: a, b", "'a, b' is no skill's name", None),
    "both-skills.yaml": (READS + "  mustUseSkills: ship\n  mustNotUseSkills: release", None, "ship is both required"),
    "both-texts.yaml": (READS + "  mustContain: not done\n  mustNotContain: done", None, "'not done' is both"),
    "first.yaml": ("prompts: [{text: Go, onlyIfAsked: true}]", "the first prompt cannot have 'onlyIfAsked'", None),
    "comment.yaml": (READS + "postConditions: {command: '# make'}", ":4: postConditions[0].command: it runs no", None),
    "driver.yaml": (READS + "driver: command", ":4: `driver: command` needs a `command`", None),
    "unanswered.yaml": (ASKS + "  mustUseAnyOf: [[read, edit], bash]", None, "no second prompt answers it"),
    "new-file.yaml": (ASKS + "postConditions: {fileExists: a.txt}", None, "no second prompt answers it"),
    "gate.yaml": (GATED, None, "no second prompt answers it"),
    "waived.yaml": (GATED.replace("Go", "Go, and do not ask for approval."), None, None),
    "answered.yaml": (GATED.replace("prompt: Go", "prompts: [Go, {text: Yes, onlyIfAsked: true}]"), None, None),
    "looks.yaml": (ASKS + "  mustUseAnyOf: [read, bash]", None, None),
    "../config/config.yaml": (
        "agent: core/openagent\nsuites: [core, smoke]",
        None,
        ":2: --suite finds no JSON file for smoke",
    ),
    "../config/core-suite.json": (
        '{\n\t"tests": [\n\t\t{"path": "sound.yaml"},\n\t\t{"path": "gone.yaml"},\n{"path": "b", "required": false}]}',
        ":4: there is no case evals/agents/core/openagent/tests/gone.yaml",
        ":5: there is no case",
    ),
    "../config/suites/cut.json": ('{"tests": [\n', ":2: not valid JSON", None),
    "../config/suites/total.json": (
        '{"totalTests": 2, "tests": ["sound.yaml"]}',
        None,
        "totalTests is 2, but 1 are listed",
    ),
}


def test_validate_reports_every_file(trace):
    tests = "evals/agents/core/openagent/tests"
    for name in ("core/openagent", "eval-runner"):
        trace.write(f".opencode/agent/{name}.md", "---\nname: OpenAgent\n---\n")
    trace.write(".opencode/tool/mine.ts", "")
    trace.write(".claude/skills/release/SKILL.md", "---\nname: ship\n---\n")
    trace.write(f"{tests}/scripted.script.yaml", "turns: []")
    for name, (text, *_) in FILES.items():
        trace.write(f"{tests}/{name}", text)
    result = trace.json("validate")
    reports = {os.path.relpath(file["path"], tests): file for file in result["files"]}
    assert reports.keys() == FILES.keys()
    for name, (_, error, warning) in FILES.items():
        report = reports[name]
        assert report["kind"] == ("suite" if ".json" in name else "config" if name.startswith("..") else "case")
        assert error in report["errors"][-1] if error else report["errors"] == [], report
        assert [warning in found for found in report["warnings"]] == [True] * bool(warning), report
    assert len(reports["two-faults.yaml"]["errors"]) == 2
    assert ["have the one name 'OpenAgent'" in warning for warning in result["warnings"]] == [True]


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (READS, ["--strict"], 0),
        ("prompt: Go", [], 0),
        ("prompt: Go", ["--strict"], 1),
        ("a: b", [], 1),
        ("", ["gone"], 2),
    ],
)
def test_validate_exits_1_for_a_bad_file(trace, text, options, status):
    use_own_rules_only(trace)
    trace.write("evals/a.yaml", text)
    assert trace("validate", *options).status == status


def test_frequent_warnings_are_folded_and_the_grave_ones_come_last(trace):
    use_own_rules_only(trace)
    for number in range(4):
        trace.write(f"evals/{number}.yaml", f"prompt: Read /tmp/{number}.txt")
    first, folded, _, heading, *places, _, summary = trace("validate").out.splitlines()
    assert first.startswith("warning: evals/0.yaml:1: /tmp/0.txt lies outside")
    assert ("3 more like it" in folded, "in 4 cases, an agent that does nothing" in heading) == (True, True)
    assert (places, summary[-10:]) == ([f"  evals/{number}.yaml:1" for number in range(4)], "8 warnings")
    assert trace("validate", "--all").out.count("warning: evals/") == 8


def test_the_sample_cases_are_sound(trace, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert trace("validate", "--strict").out.endswith(": 0 errors, 0 warnings\n")


def test_the_schema_agrees_with_the_models(trace):
    schema = json.loads(trace("validate", "--schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    accepts = jsonschema.Draft202012Validator(schema).is_valid
    samples = [path.read_text() for path in ROOT.glob("evals/cases/*/*.yaml") if ".script" not in path.name]
    samples += [READS, "prompts: [a, {text: b}]\napprovalStrategy: smart", "test_cases: [{prompt: a}]"]
    assert [text for text in samples if not accepts(yaml.safe_load(text))] == []
    for text in ("prompt: a\nbehaviour: {}", "prompt: a\nassertions: [{type: tool_called}]", "prompts: [{txt: a}]"):
        assert not accepts(yaml.safe_load(text))
