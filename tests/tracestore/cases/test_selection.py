"""Which cases `trace record` takes, and with which agent, model and timeout."""

from pathlib import Path

import pytest

from tests.support.projects import skip_rehearsal

OPENAGENT, SCOUT = "evals/agents/core/openagent", "evals/agents/subagents/core/contextscout"
TO_THE_SCOUT = [{"type": "tool_called", "tool": "task", "with_args": {"subagent_type": "ContextScout"}}]
FILES = {
    ".opencode/agent/core/openagent.md": "---\nname: OpenAgent\n---\n",
    ".opencode/agent/core/opencoder.md": "---\nname: OpenCoder\n---\n",
    ".opencode/agent/subagents/core/contextscout.md": "---\nname: ContextScout\n---\n",
    ".opencode/agent/subagents/code/tester.md": "---\nname: TestEngineer\n---\n",
    ".opencode/prompts/core/openagent/gpt.md": "---\nrecommended_models: [v/first, v/second]\n---\nBe brief.\n",
    f"{OPENAGENT}/config/config.yaml": {"agent": "core/openagent", "model": "config/m", "timeout": 5},
    f"{OPENAGENT}/config/core-suite.json": {
        "agent": "core/openagent",
        "tests": [{"path": "gate/b.yaml"}, {"path": "a.yaml"}],
    },
    f"{OPENAGENT}/tests/a.yaml": {"prompt": "Go", "agent": "openagent", "tags": ["Smoke"]},
    f"{OPENAGENT}/tests/gate/b.yaml": {"prompt": "Go", "model": "case/m", "timeout": 7},
    f"{OPENAGENT}/tests/scouting.yaml": {"prompt": "Go", "assertions": TO_THE_SCOUT},
    f"{OPENAGENT}/tests/_archive/old.yaml": {"prompt": "Go"},
    "evals/agents/core/opencoder/tests/c.yml": {
        "tags": "smoke",
        "test_cases": [{"id": n, "prompt": "Go"} for n in "xy"],
    },
    "evals/agents/shared/tests/common/s.yaml": {"prompt": "Go", "agent": "openagent"},
    f"{SCOUT}/tests/alone/d.yaml": {"prompt": "Go"},
    "evals/agents/subagents/code/tester/tests/t.yaml": {"prompt": "Go"},
}


@pytest.fixture
def project(trace, monkeypatch):
    skip_rehearsal(monkeypatch)
    for name, content in FILES.items():
        trace.write(name, content)
    return trace


def planned(trace, options, *columns):
    jobs = trace.json("record", "--dry-run", *options.split())
    names = (Path(job["case_path"]).name.replace(".yaml", "").replace(".yml", "") for job in jobs)
    return " ".join(":".join([name, *(str(job[c]) for c in columns)]) for name, job in zip(names, jobs, strict=True))


@pytest.mark.parametrize(
    ("options", "jobs"),
    [
        (
            "",
            "a:OpenAgent b:OpenAgent scouting:OpenAgent c#x:OpenCoder c#y:OpenCoder "
            "s:OpenAgent t:TestEngineer d:ContextScout",
        ),
        ("--agent=opencoder", "c#x:OpenCoder c#y:OpenCoder s:OpenCoder"),
        ("--agent core/openagent --agent OpenAgent", "a:OpenAgent b:OpenAgent scouting:OpenAgent s:OpenAgent"),
        ("--agent openagent --agent opencoder --pattern shared/**/*.yaml", "s:OpenAgent s:OpenCoder"),
        ("--pattern gate/*.yaml", "b:OpenAgent"),
        ("--pattern core/openagent/tests/gate/b.yaml", "b:OpenAgent"),
        ("--pattern openagent/gate/*.yaml --pattern alone/", "b:OpenAgent d:ContextScout"),
        ("--pattern {a,b}.yaml", "a:OpenAgent"),
        ("--tag smoke", "a:OpenAgent c#x:OpenCoder c#y:OpenCoder"),
        ("--core", "b:OpenAgent a:OpenAgent"),
        ("--suite core --agent openagent --tag smoke", "a:OpenAgent"),
        ("--core --agent opencoder --agent openagent", "b:OpenCoder b:OpenAgent a:OpenCoder a:OpenAgent"),
        (f"{OPENAGENT}/config/core-suite.json", "b:OpenAgent a:OpenAgent"),
        (f"{OPENAGENT}/tests/a.yaml --agent opencoder --repeat 2", "a:OpenCoder a:OpenCoder"),
        (f"{OPENAGENT}/tests/_archive", "old:OpenAgent"),
        ("evals/agents/core/opencoder/tests/c.yml#y", "c#y:OpenCoder"),
        ("--subagent contextscout", "d:ContextScout"),
        ("--subagent TestEngineer", "t:TestEngineer"),
        ("--subagent contextscout --delegate", "scouting:OpenAgent d:OpenAgent"),
        ("--subagent tester --delegate", "t:OpenCoder"),
        ("--subagent tester --delegate --agent openagent", "t:OpenAgent"),
    ],
)
def test_cases_and_their_agents(project, options, jobs):
    assert planned(project, options, "agent") == jobs


@pytest.mark.parametrize(
    ("options", "jobs"),
    [
        ("--core", "b:case/m:7 a:config/m:5"),
        ("--core --model f/1 --model f/2 --timeout 9", "b:f/1:9 b:f/2:9 a:f/1:9 a:f/2:9"),
        ("--core --prompt-variant gpt", "b:case/m:7 a:v/first:5"),
        ("--pattern common/* --agent openagent --agent opencoder", "s:config/m:5 s:None:60000"),
    ],
)
def test_the_flag_beats_the_case_which_beats_the_config(project, options, jobs):
    assert planned(project, options, "model", "timeout") == jobs


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--tag smok", "Did you mean"),
        ("--pattern nothing/*.yaml", "fits --pattern nothing/*.yaml"),
        ("--suite cor", "Did you mean 'core'?"),
        ("--core --agent opencoder", "no suite 'core' for OpenCoder"),
        ("--subagent contextscot", "Did you mean 'ContextScout'?"),
        ("--delegate", "needs a subagent"),
        ("--subagent tester --agent openagent", "add --delegate"),
        ("--core --prompt-variant gtp", "has no prompt variant 'gtp'"),
        ("--in-place --jobs 2", "Leave out --jobs"),
        ("--model sonnet", "PROVIDER/NAME"),
        ("gone.yaml", "There is no file gone.yaml"),
        ("evals/agents/core/opencoder/tests/c.yml#z", "has no case 'z'"),
    ],
)
def test_a_choice_that_cannot_run_is_an_error(project, options, message):
    done = project("record", "--dry-run", *options.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_broken_file_is_named_and_stops_only_itself(project):
    project.write(f"{OPENAGENT}/tests/a.yaml", "promt: Go")
    done = project("record", "--dry-run", "--agent", "openagent")
    assert (done.status, "a.yaml:1: unknown key 'promt'" in done.err, "gate/b.yaml" in done.out) == (2, True, True)
    assert project("record", "--dry-run", "--agent", "opencoder").status == 0


def test_an_attachment_that_in_place_would_delete_is_refused(project):
    project.write("evals/test_tmp/a.txt", "")
    case = project.write("evals/a.yaml", {"prompt": "Go", "attachments": "evals/test_tmp/a.txt"})
    assert project("record", "--dry-run", case).status == 0
    assert "would delete an attachment" in project("record", "--dry-run", "--in-place", case).err
