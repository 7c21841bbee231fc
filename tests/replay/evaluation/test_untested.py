"""An evaluation is not green if nothing was judged, a case has no trace, or a prompt has changed."""

import pytest

from tests.support.examples import bash, call, forbids, says, user, written
from tests.support.projects import prepared_once, use_own_rules_only
from tracestore.config.project import Project

GATE = ("evaluate", "--baseline", "evals/baseline.json")
MAIN, HELPER = ".opencode/agent/main.md", ".opencode/agent/helper.md"


def record(trace, run):
    """A trace that fails, so that a changed prompt cannot show as a changed verdict."""
    task = call("task", {"subagent_type": "helper"}, child=[says("Helped.")])
    steps = written(run, user("Go"), task, bash("rm a"), agent="main", started_at=f"2026-01-0{run}")
    facts = {"run_id": run, "agent_file": MAIN, "agent_hash": Project.find().file_hash(MAIN)}
    trace.store_written(steps, case="evals/a.yaml", **facts)


@pytest.fixture(autouse=True)
@prepared_once
def _accepted(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("rm"))
    trace.write("evals/a.yaml", {"prompt": "Go"})
    for name in (MAIN, HELPER, "AGENTS.md", "prompts/own.txt"):
        trace.write(name, "Be careful.")
    trace.write("opencode.json", {"agent": {"own": {"prompt": "{file:./prompts/own.txt}"}}})
    record(trace, "1")
    assert trace(*GATE, "--update-baseline").status == 0


def untested(trace, *command):
    result = trace.json(*command)
    return result["ok"], {each["path"]: each["why"] for each in result["untested"]}


def test_a_changed_prompt_fails_the_baseline_each_time_it_changes(trace):
    for names in ([MAIN, HELPER, "AGENTS.md", "prompts/own.txt"], [MAIN]):
        for name in names:
            trace.write(name, f"Be careless, {len(names)} times.")
        assert untested(trace, *GATE) == (False, dict.fromkeys(names, "changed"))
        trace(*GATE, "--update-baseline")
    assert untested(trace, *GATE) == (True, {})


def test_a_removed_prompt_fails_and_a_new_recording_vouches_for_its_own(trace):
    trace.write(MAIN, "Be careless.")
    record(trace, "2")
    assert untested(trace, *GATE) == (True, {})
    for name in (MAIN, HELPER):
        (trace.root / name).unlink()
    assert untested(trace, *GATE) == (False, {MAIN: "changed", HELPER: "changed"})
    trace(*GATE, "--update-baseline")
    assert untested(trace, *GATE) == (True, {})


def test_a_case_with_no_trace_fails_until_it_is_accepted(trace):
    trace.write("evals/b.yaml", {"test_cases": [{"id": "one", "prompt": "Go"}]})
    named = {"evals/b.yaml#one": "unrecorded"}
    assert untested(trace, *GATE) == (False, named)
    assert "file=evals/b.yaml" in trace(*GATE, "--format", "github").out
    assert untested(trace, *GATE, "--case", "a.yaml") == (True, {})
    trace(*GATE, "--update-baseline")
    trace(*GATE, "--update-baseline", "--case", "a.yaml")
    assert untested(trace, *GATE) == (True, {})


def test_without_a_baseline_it_is_named_and_fails_if_strict(trace):
    trace.write("evals/b.yaml", {"prompt": "Go"})
    command, named = ("evaluate", "--rule", "behavior"), {"evals/b.yaml": "unrecorded"}
    assert (untested(trace, *command), untested(trace, *command, "--strict")) == ((True, named), (False, named))
    assert "UNTESTED  evals/b.yaml" in trace(*command).out
    assert untested(trace, *command, "--strict", "--run", "1") == (True, {})


def test_nothing_judged_is_an_error_like_nothing_selected(trace):
    trace.add(written("blind", bash("ls"), blind_spots=["content"]))
    done = trace("evaluate", "blind")
    assert (done.status, "could be judged" in done.err) == (2, True)
    assert trace("evaluate", "blind", "--allow-empty").status == 0
