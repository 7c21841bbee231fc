"""Case files as people write them, `trace validate` and `trace init`."""

import json
import os

import jsonschema
import pytest
import yaml

from tests.support.examples import ROOT
from tracestore.cases.discovery import find_files
from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project
from tracestore.errors import InputError

READS = "prompt: Go\nbehavior:\n  mustUseTools: read\n"


def load_case(path):
    return CaseLoader(Project.find()).case(path).case


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "prompt: Go\nbehavior:\n  mustUseTool: [read]",
            ":3: unknown key 'behavior.mustUseTool'. Did you mean 'mustUseTools'?",
        ),
        (
            "prompts:\n  - text: a\n  - text: b\n    delayMS: 1",
            ":4: unknown key 'prompts[1].delayMS'. Did you mean 'delayMs'?",
        ),
        ("prompt: Go\ntimeout: soon", ":2: timeout: expected a valid integer"),
        ("prompt: Go\nprompt: Stop", ":2: 'prompt' is given twice"),
        ("name: Nothing", "needs either 'prompt' or 'prompts'"),
        ("prompt: true", "put it in quotes"),
        ("prompt: Do this: now", ":1: not valid YAML"),
        ("name:\xa0A\nprompt: Go", "no-break spaces"),
        ("name: é\nprompt: \x1b[1mGo", ":2: holds the control character U+001B"),
        ("prompt: a\n---\nprompt: b", ":3: a second YAML document"),
        ("prompt: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: &a [*a, *a]", "aliases"),
        ("[" * 5000, "nest"),
        ("prompt: &a " + "x" * 100_000 + "\ntags: [" + "*a, " * 200 + "]", "aliases repeat"),
        ("prompt: " + "x" * 1_100_000, "larger than 1 MB"),
        ("prompt: Go\n1: a", ":2: unknown key"),
        (
            "prompt: Go\nassertions:\n  - type: tool_caled",
            ":3: assertions[0]: unknown type 'tool_caled'. Did you mean 'tool_called'?",
        ),
        ("prompt: Go\nassertions:\n  - tool: read", ":3: 'assertions[0].type' is missing"),
        (
            "test_cases:\n- prompt: Go\n  evaluators:\n  - type: delegation\n    config:\n      should_delegat: true",
            ":6: unknown key 'test_cases[0].evaluators[0].config.should_delegat'. Did you mean 'should_delegate'?",
        ),
        ("test_cases: [{id: a, prompt: A}, {id: a, prompt: B}]", "2 of the test_cases have the id 'a'"),
        ("prompt: Go\nbehavior: {expectedResponse: {contains: ['']}}", "contains[0]: is empty"),
        ("prompt: Go\nbehavior: {mustUseAnyOf: [[]]}", "mustUseAnyOf[0]: is empty"),
        ("prompt: Go\nbehavior: {contentExpectations: {filePath: a, mustMatch: 'a(?=b)'}}", "no lookarounds"),
        ("prompt: Go\npostConditions: [{}]", "needs 'fileExists' or 'fileContains'"),
        ("prompt: Go\napprovalStrategy: {config: {maxApprovals: 1}}", "needs 'type: smart'"),
        ("prompt: Go\napprovalStrategy: {type: smart, config: {denyPatterns: '('}}", "not a regular expression"),
        ("prompt: Go\nid: !!bool x", "does not fit its `!!` tag"),
        ("prompt: Go\ntimeout: true", "timeout: expected a number"),
        ("prompt: Go\napprovalStrategy: {type: smart, config: {denyPatterns: 'a{99999999999999}'}}", "not a regular"),
        ("- prompt: Go", "expected keys and values"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_case_names_its_line_and_cause(trace, text, message):
    with pytest.raises(InputError) as caught:
        load_case(trace.write("case.yaml", text))
    assert message in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_case_as_windows_saves_it(trace, encoding):
    path = trace.root / "case.yml"
    path.write_bytes("prompts:\r\n  - Café?\r\n  - yes\r\nbehavior:\r\n  requiresApproval: yes\r\n".encode(encoding))
    case = load_case(path)
    assert ([turn.text for turn in case.turns], case.behavior.requires_approval) == (["Café?", "yes"], True)


def test_discovery_finds_only_cases_configs_and_suites(trace):
    trace.write("evals/trace.yaml", {"project": "evals/app"})
    wanted = ["a.yaml", "deep/b.yml", "deep/config/config.yaml", "deep/config/suites/s.json", "deep/trace.yaml"]
    others = [
        "a.script.yaml",
        "rules/r.yaml",
        "app/ci.yaml",
        "_archive/c.yaml",
        "test_tmp/d.yaml",
        "results/latest.json",
    ]
    others += ["a.sql", "x/node_modules/e.yaml", "more/r.yaml", "more/r.sql", "deep/config/suite-schema.json"]
    for name in wanted + others:
        trace.write(f"evals/{name}", "- steps: []" if name == "more/r.yaml" else "prompt: List the steps")
    project = Project.find()
    found = find_files([project.evals, project.evals / "a.yaml", project.evals / "a.script.yaml"], project)
    assert [project.relative(path) for path in found] == [f"evals/{name}" for name in wanted]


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
    "tool.yaml": (READS + "  mustNotUseTools:\n  - jira_search\n  - mine\n  - wirte", None, ":7: 'wirte' is no tool"),
    "prose.yaml": (READS + "expected_behavior: [Is polite]", None, ":4: expected_behavior is not checked: it is prose"),
    "graded.yaml": (
        READS + "  approvalExpectations: {minConfidence: high}",
        None,
        ":4: behavior.approvalExpectations.min",
    ),
    "may.yaml": (READS + "  mayUseTools: glob", None, ":4: behavior.mayUseTools is not checked"),
    "both.yaml": (READS + "prompts: [Stop]", None, ":1: prompt is not sent"),
    "never.yaml": (READS + "  forbiddenTools: read", None, "can never pass: read is both required and forbidden"),
    "bounds.yaml": (READS + "  maxToolCalls: 0", None, "at least 1 tool calls, and allows at most 0"),
    "agent.yaml": (READS + "agent: opnagent", None, ":4: no agent file is 'opnagent'. Did you mean 'OpenAgent'?"),
    "outside.yaml": (READS.replace("Go", "Read /tmp/a.txt."), None, ":1: /tmp/a.txt lies outside the project"),
    "off.yaml": (
        READS + "  requiresApproval: false\nexpectedViolations: {rule: approval-gate, shouldViolate: false}",
        None,
        ":5: expectedViolations[0] is not checked: the case switches approval-gate off",
    ),
    "type.yaml": (
        READS + "expectedViolations: {rule: approval-gate, shouldViolate: false, violationType: mising-approval}",
        None,
        "Did you mean 'missing-approval'?",
    ),
    "severity.yaml": (
        READS + "expectedViolations: {rule: tool-usage, shouldViolate: false, severity: error}",
        None,
        "severity 'error' is not checked",
    ),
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
    trace.write("evals/a.yaml", text)
    assert trace("validate", *options).status == status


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


def test_init_writes_a_sound_project_and_overwrites_nothing(trace):
    assert "evals/trace.yaml" in trace.json("init")["written"]
    assert trace("validate", "--strict").status == 0
    assert "*" not in (trace.store / ".gitignore").read_text().split()
    trace.write("evals/look-around.yaml", "mine")
    assert trace.json("init")["written"] == []
    assert (trace.root / "evals/look-around.yaml").read_text() == "mine"
