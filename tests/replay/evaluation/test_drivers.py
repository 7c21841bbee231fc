"""One case on three drivers, whose agents and models have the same names."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from recorder.drivers.base import AgentInfo
from recorder.drivers.job import Job
from recorder.run.facts import run_facts
from replay.evaluation.outdated import changed_files
from replay.runs.resume import remainder
from tests.support.cli import parsed
from tests.support.examples import bash, call, forbids, read, says, user, written
from tests.support.projects import prepared_once, use_own_rules_only
from tracestore import Store
from tracestore.cases.case import Case
from tracestore.cases.discovery import BASELINE_KEY
from tracestore.config.project import Project
from tracestore.model.events import Event
from tracestore.query.reader import read as read_store

CASE, BASELINE = "evals/a.yaml", "evals/baseline.json"
GATE = ("evaluate", "--rule", "careful", "--baseline", BASELINE)
STEPS = {
    "opencode": [bash("ls"), read("api/app.py")],
    "claude-code": [call("skill", {"skill": "ship"}), call("task", {"subagent_type": "helper"}, child=[says("Hi.")])],
    "codex": [bash("cat .agents/skills/ship/SKILL.md"), bash("rm a")],
}


def job(driver):
    return Job(CASE, Case.model_validate({"prompt": "Go"}), driver, "reviewer", "p/m", 1, asked_for_approval=bool)


def recording(driver, run, agent="reviewer"):
    facts = run_facts(job(driver), AgentInfo(agent, None, None, "p/m"), Project.find(), run)
    about = {"agent": agent, "model": "p/m", "started_at": f"2026-01-0{run}"}
    steps = written(f"{driver}-{run}", user("Go"), *STEPS[driver], **about)
    return parsed(steps, source=driver, recorded=True, **facts)[0]


@pytest.fixture(autouse=True)
@prepared_once
def _recorded(trace):
    use_own_rules_only(trace, profiles={"general": {"rules": ["careful"]}})
    trace.write("evals/rules/careful.sql", forbids("rm "))
    trace.write(CASE, {"prompt": "Go"})
    for name in ("AGENTS.md", "CLAUDE.md", ".claude/agents/helper.md"):
        trace.write(name, "Be careful.")
    trace.store_parsed([recording(driver, "1") for driver in STEPS])


def test_reports_keep_the_drivers_apart(trace):
    result = trace.json("evaluate", "--latest")
    rates = [("claude-code", 1), ("codex", 0), ("opencode", 1)]
    assert [(case["driver"], case["pass_rate"]) for case in result["cases"] if not case["flaky"]] == rates
    assert [(each["driver"], each["pass_rate"]) for each in result["groups"] if each["grouped_by"] == "both"] == rates
    text = trace("evaluate", "--output", "report.xml", "--driver", "codex", "--driver", "opencode", "--rule", "careful")
    names = {test.get("name") for test in ElementTree.parse("report.xml").iter("testcase")}
    assert (text.status, names) == (1, {"codex/reviewer on p/m", "opencode/reviewer on p/m"})


def test_compare_pairs_two_drivers_whatever_their_agents_are_called(trace):
    trace.store_parsed([recording("opencode", "2", "build"), recording("codex", "2", "codex")])
    result = trace.json("compare", "opencode", "codex")
    assert (result["b"]["kind"], result["b"]["traces"]) == ("driver", 2)
    assert [(case["agent"], case["change"]) for case in result["cases"]] == [(None, "worse"), ("reviewer", "worse")]


def test_a_baseline_that_names_no_driver_holds_opencode_and_imported_sessions(trace):
    trace.store_written(written("log", user("Go"), bash("ls"), agent="old"), case=CASE, source="codex", run_id=None)
    entries = [{"agent": "reviewer", "model": "p/m"}, {"agent": "old"}]
    entries = [entry | {"case": CASE, "verdict": "pass"} for entry in entries]
    trace.write(BASELINE, json.dumps({BASELINE_KEY: 1, "rules": ["careful"], "entries": entries}))
    baseline = trace.json(*GATE)["baseline"]
    changes = [(change["driver"], change["old"], change["new"]) for change in baseline["changes"]]
    assert (baseline["unchanged"], changes) == (2, [("claude-code", None, "pass"), ("codex", None, "fail")])


def test_a_file_outdates_only_the_traces_that_were_told_it(trace):
    added = ("api/AGENTS.md", "web/AGENTS.md", ".claude/agents/idle.md", ".claude/skills/idle/SKILL.md")
    for name in (
        "CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/skills/ship/SKILL.md",
        ".agents/skills/ship/SKILL.md",
        *added,
    ):
        trace.write(name, "Be quick.")
    (trace.root / ".claude/agents/helper.md").unlink()
    with read_store(trace.store) as snapshot:
        assert changed_files(snapshot, Project.find()) == {
            "CLAUDE.md": {"claude-code-1"},
            ".claude/agents/helper.md": {"claude-code-1"},
            ".claude/skills/ship/SKILL.md": {"claude-code-1"},
            ".agents/skills/ship/SKILL.md": {"codex-1"},
            "api/AGENTS.md": {"opencode-1"},
        }


def test_a_skill_that_was_loaded_with_no_call_outdates_its_trace(trace):
    for driver, author in (("claude-code", "system"), ("opencode", "human")):
        told = recording(driver, "2")
        text = "Base directory for this skill: /home/me/shop/.claude/skills/notes\nWrite."
        told.append(Event("message", told.trace_id, author=author, text=text))
        trace.store_parsed([told])
    trace.write(".claude/skills/notes/SKILL.md", "Be quick.")
    with read_store(trace.store) as snapshot:
        changed = changed_files(snapshot, Project.find())
    assert changed == {".claude/skills/notes/SKILL.md": {"claude-code-2", "opencode-2"}}


def test_resume_runs_what_is_out_of_date_or_ran_on_another_driver(trace):
    trace.write("CLAUDE.md", "Be quick.")
    left = remainder([job(driver) for driver in ("command", *STEPS)], Store(), Project.find())
    assert [each.driver for each in left.jobs] == ["command", "claude-code"]


def test_resume_knows_a_model_of_claude_code_by_its_short_name(trace):
    trace.store_parsed([replace(recording("claude-code", "2"), trace_model="claude-sonnet-4-6")])
    left = remainder([replace(job("claude-code"), model=name) for name in ("opus", "sonnet")], Store(), Project.find())
    assert [each.model for each in left.jobs] == ["opus"]


def test_an_edit_is_told_once_and_recording_again_settles_it(trace):
    trace(*GATE, "--update-baseline")
    trace.write("CLAUDE.md", "Be quick.")
    for command, status in ((GATE, 1), ((*GATE, "--strict"), 1), ((*GATE[:3], "--driver", "claude-code"), 0)):
        done = trace(*command)
        assert (done.status, (done.out + done.err).count("CLAUDE.md")) == (status, 1)
    trace.store_parsed([replace(recording("claude-code", "2"), run_id="1")])  # as `--resume` does
    done = trace(*GATE)
    assert (done.status, done.err) == (0, "")
