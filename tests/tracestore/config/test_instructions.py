"""Which of a project's files each driver's agent is told."""

import subprocess

import pytest

from tracestore.config.instructions import Instructions
from tracestore.config.project import Project

FILES = {
    "CLAUDE.md": "See @docs/style.md, not `@docs/code.md`, @../outside.md or @secret.md\n@docs/style.md",
    "docs/style.md": "@more.md and @../CLAUDE.md and @more.md",
    ".claude/rules/deep/tests.md": "",
    ".claude/agents/one.md": "---\nname: reviewer\n---\n",
    ".claude/skills/folder/SKILL.md": "---\nname: release\n---\n",
    ".codex/agents/reviewer.toml": 'name = "reviewer"',
    ".codex/config.toml": 'model = "m"',
    "opencode.jsonc": '{"$schema": "http://x", "instructions": ["guide/*.md", // "docs/code.md"\n],}',
    ".gitignore": "secret.md\nbuild/",
    **dict.fromkeys(("AGENTS.md", "CLAUDE.local.md", "secret.md", "../outside.md", "build/CLAUDE.md"), ""),
    **dict.fromkeys(("docs/more.md", "docs/code.md", "guide/a.md", "api/CLAUDE.md", ".agents/skills/s/SKILL.md"), ""),
}


@pytest.fixture
def told(trace):
    subprocess.run(["git", "init", "--quiet"], cwd=trace.root, check=True)
    for name, text in FILES.items():
        trace.write(name, text)
    return lambda driver: {key: set(files) for key, files in Instructions(Project.find(), driver).hashes.items()}


def test_each_driver_has_its_own_files_and_none_that_is_personal(told):
    claude_skill = {f"skill {name}": {".claude/skills/folder/SKILL.md"} for name in ("folder", "release")}
    shared_skill, nested = {"skill s": {".agents/skills/s/SKILL.md"}}, {"folder api": {"api/CLAUDE.md"}}
    assert told("claude-code") == claude_skill | nested | {
        "always": {"CLAUDE.md", "docs/style.md", "docs/more.md", ".claude/rules/deep/tests.md"},
        "agent reviewer": {".claude/agents/one.md"},
    }
    assert told("codex") == shared_skill | {"always": {"AGENTS.md"}, "agent reviewer": {".codex/agents/reviewer.toml"}}
    assert told("opencode") == claude_skill | shared_skill | nested | {"always": {"AGENTS.md", "guide/a.md"}}
    assert told("command") == {}


def test_another_file_is_read_in_the_place_of_one_that_is_missing(trace, told):
    trace.write("AGENTS.override.md", "")
    trace.write(".codex/config.toml", 'developer_instructions = "Be brief."')
    assert told("codex")["always"] == {"AGENTS.override.md", ".codex/config.toml"}
    (trace.root / "CLAUDE.md").unlink()
    assert told("claude-code")["always"] == {"AGENTS.md", ".claude/rules/deep/tests.md"}
    (trace.root / "AGENTS.md").rename(trace.root / "CLAUDE.md")
    trace.write("opencode.jsonc", "{broken")
    assert told("opencode")["always"] == {"CLAUDE.md"}
