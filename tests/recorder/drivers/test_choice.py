"""Which driver, agent and model run a case, and what is said when a program is missing or cannot start."""

import pytest

from tests.support.scripts import answers, delegates, reads, write_case

pytestmark = pytest.mark.usefixtures("unrehearsed")
ALL_THREE = ("--driver", "opencode", "--driver", "claude-code", "--driver", "codex")


def planned(trace, *options):
    return [(job["driver"], job["agent"], job["model"]) for job in trace.json("record", "--dry-run", *options)]


@pytest.fixture
def install(trace, tmp_path, monkeypatch):
    """A function that makes a shell script the only program on PATH."""
    monkeypatch.setenv("PATH", str(folder := tmp_path / "bin"))
    return lambda name, script: trace.write(folder / name, f"#!/bin/sh\n{script}\n").chmod(0o700)


def test_the_option_outranks_the_case_its_config_and_the_settings(trace):
    trace.write("evals/trace.yaml", {"driver": "codex"})
    trace.write("evals/agents/a/config/config.yaml", {"driver": "claude-code"})
    trace.write("evals/agents/a/tests/1.yaml", {"prompt": "Go", "driver": "opencode"})
    trace.write("evals/agents/a/tests/2.yaml", {"prompt": "Go"})
    trace.write("evals/z.yaml", {"prompt": "Go"})
    assert sorted(job[0] for job in planned(trace)) == ["claude-code", "codex", "opencode"]
    assert {job[0] for job in planned(trace, "--driver", "command")} == {"command"}
    assert "Did you mean 'claude-code'?" in trace("record", "--driver", "claudecode").err


def test_each_driver_takes_the_agent_and_the_models_that_are_its_own(trace):
    trace.write(".opencode/agent/core/reviewer.md", "---\nname: Reviewer\n---\n")
    trace.write(".codex/agents/review.toml", 'name = "reviewer"\n')
    trace.write("evals/a.yaml", {"prompt": "Go", "agent": "reviewer", "model": "anthropic/claude-x"})
    assert planned(trace, *ALL_THREE) == [
        ("opencode", "Reviewer", "anthropic/claude-x"),
        ("claude-code", None, "claude-x"),
        ("codex", "reviewer", None),
    ]
    warnings = trace("record", "--dry-run", *ALL_THREE).err
    assert ("so Claude Code runs its cases as itself" in warnings, "is no model for Codex" in warnings) == (True, True)
    models = planned(trace, *ALL_THREE[2:], "--model", "sonnet", "--model", "openai/gpt-x")
    assert [job[2] for job in models] == ["sonnet", "gpt-x"]
    done = trace("record", "--dry-run", "--driver", "codex", "--model", "gpt-x", "--model", "sonnet")
    assert (done.status, "--model sonnet is no model for any" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("driver", "program"), [("claude-code", "claude"), ("codex", "codex"), ("opencode", "opencode")]
)
def test_a_program_that_cannot_start_shows_its_own_error(trace, install, driver, program):
    install(program, '[ "$1" = --version ] && echo 0.0.7 && exit; echo "unknown option" >&2; exit 3')
    write_case(trace.root, [answers()], agent=None)
    write_case(trace.root, [answers()], agent=None, name="later")
    done = trace("record", "--scripted", "--driver", driver)
    assert (done.status, done.out, trace.rows("FROM traces")) == (2, "", [])
    assert "exited with status 3.\nunknown option" in done.err
    assert "0.0.7 is untested" in done.err
    assert f"Skipped 2 cases: {driver} cannot start" in done.err


@pytest.mark.usefixtures("install")
def test_a_missing_program_is_named_and_the_others_run(trace, fake):
    write_case(trace.root, [answers()])
    done = trace("record", "--scripted", "--no-evaluators", *ALL_THREE[:4])
    assert (done.status, "npm install -g @anthropic-ai/claude-code" in done.err) == (2, True)
    assert trace.rows("SELECT source FROM traces") == [("opencode",)]


def test_a_subagents_script_is_played_by_the_subagent_under_delegate(trace, fake):
    trace.write(".opencode/agent/scout.md", "---\nmode: subagent\n---\n")
    write_case(trace.root, [reads("a"), answers("Found.")], agent="scout", name="its-own")
    write_case(trace.root, [delegates("scout", "Look", answers()), answers()], agent="scout", name="the-parents")
    scripts = []
    fake.on_start = lambda context: scripts.append(context.endpoints.scripted.script.turns[0].replies)
    trace("record", "--scripted", "--subagent", "scout", "--delegate", "--no-evaluators")
    judged = trace.results("--rule", "context-loading").values()
    assert {each["case_path"]: len(each["violations"]) for each in judged} == {
        "evals/its-own.yaml": 0,
        "evals/the-parents.yaml": 1,
    }
    [[task, last], [as_written, _]] = scripts
    assert (task.args["subagent_type"], [reply.tool for reply in task.child], last.text) == (
        "scout",
        ["read", None],
        "Found.",
    )
    assert as_written.args["prompt"] == "Look"
