"""`trace init`."""

import shutil

import pytest

from tracestore.config.project import Project


def test_init_writes_a_sound_project_and_overwrites_nothing(trace):
    assert "evals/trace.yaml" in trace.json("init")["written"]
    assert trace("validate", "--strict").status == 0
    assert "*" not in (trace.store / ".gitignore").read_text().split()
    trace.write("evals/look-around.yaml", "mine")
    assert trace.json("init")["written"] == []
    assert (trace.root / "evals/look-around.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("files", "installed", "driver", "reason"),
    [
        ([], ["claude"], "opencode", "the default"),
        (["CLAUDE.md", "AGENTS.md"], ["codex"], "claude-code", "has CLAUDE.md"),
        ([".codex/config.toml"], [], "codex", "has .codex/"),
        (["opencode.json", "CLAUDE.md"], [], "opencode", "claude-code would fit too"),
        (["opencode.json", "CLAUDE.md"], ["claude"], "claude-code", "`claude` is installed"),
        (["AGENTS.md"], ["opencode", "claude"], "opencode", "`opencode` is installed"),
        (["AGENTS.md"], [], "codex", "has AGENTS.md"),
    ],
)
def test_init_chooses_the_agent_that_the_project_uses(trace, monkeypatch, files, installed, driver, reason):
    monkeypatch.setattr(shutil, "which", lambda program: program if program in installed else None)
    for name in files:
        trace.write(name, "")
    said = trace("init").err
    assert (Project.find().settings.driver, f"The driver is {driver}:" in said, reason in said) == (driver, True, True)


def test_a_named_driver_is_written_only_into_new_settings(trace):
    assert "set `command` in evals/trace.yaml" in trace("init", "--driver", "command").err
    assert "\n# command: [" in (trace.root / "evals/trace.yaml").read_text()
    assert "write `driver: codex` there" in trace("init", "--driver", "codex").err
    assert Project.find().settings.driver == "command"
