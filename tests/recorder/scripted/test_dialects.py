"""A script's calls in each agent's terms. The real agents run them in `live/`."""

import pytest

from recorder.drivers.claude_code.dialect import ClaudeDialect
from recorder.drivers.codex.dialect import CodexDialect
from recorder.proxy.request import ModelRequest
from tests.support.cli import save
from tests.support.exchanges import exchange
from tracestore.cases.script import ScriptedCall
from tracestore.config.project import Project

CODEXS = ("exec_command", "apply_patch")


@pytest.fixture
def said(tmp_path):
    save(tmp_path / "src/a.js", "let a = 1;\nlet b = 1;\n")
    save(tmp_path / ".opencode/agent/scout.md", "")

    def translate(dialect, offered, tool, **args):
        asked = ModelRequest(exchange("/responses", {"input": [], "tools": [{"name": name} for name in offered]}, {}))
        return [
            call[:2]
            for call in dialect(tmp_path, Project.at(tmp_path)).calls(ScriptedCall(tool=tool, args=args), asked)
        ]

    return translate


@pytest.mark.parametrize(
    ("tool", "args", "line"),
    [
        ("read", {"filePath": "-a b; c"}, "cat './-a b; c'"),
        ("read", {"filePath": "src"}, "ls src"),
        ("read", {"filePath": "src/a.js", "offset": 2, "limit": 3}, "sed -n 2,4p src/a.js"),
        ("glob", {"pattern": "**/*.js"}, "rg --files --glob '**/*.js' ."),
        ("grep", {"pattern": "-x", "include": "*.js", "path": "src"}, "rg -n --glob '*.js' -e -x src"),
        ("skill", {"name": "tidy"}, "cat .agents/skills/tidy/SKILL.md"),
    ],
)
def test_codex_reads_through_its_shell(said, tool, args, line):
    [(name, arguments)] = said(CodexDialect, CODEXS, tool, **args)
    assert (name, arguments["cmd"]) == ("exec_command", line)


@pytest.mark.parametrize(
    ("args", "changed"),
    [
        ({"oldString": "b = 1"}, [" let a = 1;", "-let b = 1;", "+let 2;"]),
        ({"oldString": "1", "replaceAll": True}, ["-let a = 1;", "-let b = 1;", "+let a = 2;", "+let b = 2;"]),
        ({"oldString": "absent"}, ["-absent", "+2"]),
    ],
)
def test_an_edit_is_a_patch_of_whole_lines(said, args, changed):
    [(name, patch)] = said(CodexDialect, CODEXS, "edit", filePath="src/a.js", newString="2", **args)
    assert (name, patch.split("\n")[1:-1]) == ("apply_patch", ["*** Update File: src/a.js", "@@", *changed])


def test_codex_is_told_in_the_way_that_its_model_offers(said):
    [(name, code)] = said(CodexDialect, ["exec"], "bash", command='echo "a"')
    assert (name, code.startswith(r'text(await tools.exec_command({"cmd": "echo \"a\""')) == ("exec", True)
    [(name, arguments)] = said(CodexDialect, ["exec_command"], "write", filePath="a", content="b\n")
    assert (name, arguments["cmd"].split("\n")[2:4]) == ("exec_command", ["*** Add File: a", "+b"])


def test_another_programs_subagent_is_the_general_one_and_nobody_waits_for_an_unknown_one(said):
    [(_, arguments)] = said(ClaudeDialect, ["Agent"], "task", subagent_type="scout", prompt="Look")
    assert (arguments["subagent_type"], arguments["run_in_background"]) == ("general-purpose", False)
    for subagent, calls in (("scout", ["spawn_agent", "wait_agent"]), ("nobody", ["spawn_agent"])):
        assert [name for name, _ in said(CodexDialect, CODEXS, "task", subagent_type=subagent)] == calls


def test_claude_code_searches_with_the_tools_that_it_has(said):
    assert said(ClaudeDialect, ["Grep"], "grep", pattern="a", include="*.js") == [
        ("Grep", {"pattern": "a", "glob": "*.js"})
    ]
    assert said(ClaudeDialect, ["Read"], "grep", pattern="a") == [("Bash", {"command": "rg -n -e a ."})]
