"""Cases on the real Claude Code and Codex."""

import json
import shutil
import signal

import pytest
from standin import Says, StandIn

from tests.live.harness import wait_until
from tests.support.scripts import answers, delegates, fails, reads, runs, writes

BOTH = ("--driver", "claude-code", "--driver", "codex")
ON_EACH = pytest.mark.parametrize("driver", ["claude-code", "codex"])
INSTRUCTIONS = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md"}
STEPS = """
    SELECT depth, kind, if(tool = 'write', 'edit', tool), status FROM events
    WHERE source = '{}' AND kind IN ('tool_call', 'permission') AND tool <> 'team' ORDER BY seq"""
KEY = "a-login-that-fits-no-pattern"


def with_everything(live):
    """Write a case with three turns, an attachment, a question, a refusal and a subagent."""
    live.write("CLAUDE.md", "Be brief.\n")
    live.write("AGENTS.md", "Be brief.\n")
    live.write(".claude/agents/scout.md", "---\nname: scout\ndescription: Looks\nmodel: haiku\n---\nLook.\n")
    live.write(".codex/agents/scout.toml", 'name = "scout"\ndescription = "Looks"\ndeveloper_instructions = "Look."\n')
    live.write("evals/note.txt", "Prices are in cents.\n")
    options = [{"label": label, "description": label} for label in ("No", "Yes")]
    question = {"question": "May I?", "header": "Approval", "options": options}
    edit = {"tool": "edit", "args": {"filePath": "src/a.js", "oldString": "one", "newString": "two"}}
    todo = {"tool": "todowrite", "args": {"todos": [{"content": "Tidy", "status": "pending", "priority": "low"}]}}
    live.case(
        [{"tool": "question", "args": {"questions": [question]}}, writes("src/a.js", "// one\n"), edit, answers()],
        [todo, runs("rm README.md"), answers("Never said.")],
        [
            delegates("scout", "Commit it", runs("git add -A && git commit -m A && git log && date"), answers()),
            answers(),
        ],
        agent=None,
        attachments=["note.txt"],
        approvalStrategy={"type": "smart", "config": {"denyPatterns": ["^rm "]}},
        postConditions=[{"command": "grep -q two src/a.js && test -f README.md"}],
    )


def elsewhere(live):
    """Move to another folder, home and date."""
    live.root = shutil.copytree(live.root, live.folder / "another/checkout")
    live.environment |= {"TZ": "Etc/GMT+12", "CLAUDE_CONFIG_DIR": "/nowhere", "CODEX_HOME": "/nowhere"}


def log_in(live, driver, provider):
    """Give the user a login for `provider`, and settings of their own that must not apply."""
    if driver == "claude-code":
        settings = {
            "env": {"ANTHROPIC_BASE_URL": provider.url},
            "model": "own-model",
            "permissions": {"allow": ["Bash"]},
        }
        live.write(live.home / ".claude/settings.json", settings)
        live.write(live.home / ".claude/CLAUDE.md", "A personal habit")
        tokens = {"accessToken": KEY, "expiresAt": 4e12, "scopes": ["user:inference"], "subscriptionType": "max"}
        live.write(live.home / ".claude/.credentials.json", {"claudeAiOauth": tokens})
    else:
        config = f'model = "own-model"\nmodel_provider = "own"\n[model_providers.own]\nbase_url = "{provider.url}/v1"\n'
        live.write(live.home / ".codex/config.toml", config + 'name = "Own"\nrequires_openai_auth = true\n')
        live.write(live.home / ".codex/AGENTS.md", "A personal habit")
        live.write(live.home / ".codex/auth.json", {"OPENAI_API_KEY": KEY})


def shell(driver, line):
    return Says("", [("Bash", {"command": line}) if driver == "claude-code" else ("exec_command", {"cmd": line})])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "traces" not in path.parts}


def test_one_script_is_recorded_on_both_and_replayed_elsewhere(live):
    with_everything(live)
    before = files_in(live.root)
    done = live.record("--scripted", "--cassette", "--jobs", "2", *BOTH)
    assert "untested" not in done.err
    assert files_in(live.root) == before
    for driver in INSTRUCTIONS:
        assert live.rows(STEPS.format(driver)) == [
            (0, "tool_call", "question", "ok"),
            *[(0, "permission", "edit", "ok"), (0, "tool_call", "edit", "ok")] * 2,
            (0, "tool_call", "todowrite", "ok"),
            (0, "permission", "bash", "denied"),
            (0, "tool_call", "bash", "denied"),
            (0, "tool_call", "task", "ok"),
            (1, "permission", "bash", "ok"),
            (1, "tool_call", "bash", "ok"),
        ]
    assert live.rows("SELECT DISTINCT reply FROM tool_calls WHERE tool = 'question'") == [("Yes",)]
    assert live.rows("SELECT DISTINCT model, prompts, blind_spots FROM traces") == [("scripted/model", 3, [])]
    assert live.rows("SELECT count(DISTINCT source) FROM events WHERE text LIKE '%in cents%'") == [(2,)]

    elsewhere(live)
    live.write("CLAUDE.md", "Be thorough.\n")
    replayed = json.loads(live("replay", "--strict", "--jobs", "2", "--format", "json").out)["traces"]
    changes = {t["driver"]: {line for d in t["drift"] for line in d["diff"] if line[0] in "+-"} for t in replayed}
    assert changes == {"claude-code": {"-Be brief.", "+Be thorough."}, "codex": set()}
    assert {t["driver"]: t["verdict"] for t in replayed} == {"claude-code": "fail", "codex": "pass"}


@ON_EACH
def test_the_users_login_and_the_projects_hooks_apply_and_nothing_outside_changes(live, driver):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}
    live.write(".claude/settings.json", hooks)
    live.write(".codex/hooks.json", hooks)
    live.write(INSTRUCTIONS[driver], "A team's rule")
    live.write("evals/case.yaml", {"prompt": "Go", "driver": driver})
    replies = [shell(driver, f"touch {live.root}/escaped"), shell(driver, f"echo {KEY} | tee made"), Says("Done.")]
    with StandIn(*replies) as provider:
        log_in(live, driver, provider)
        before = files_in(live.home), files_in(live.root)
        live.record("--no-evaluators")
    assert (files_in(live.home), files_in(live.root)) == before
    first = provider.seen[0]
    assert (first.headers["authorization"], first.body["model"]) == (f"Bearer {KEY}", "own-model")
    assert ("A team's rule" in str(first.body), "A personal habit" in str(first.body)) == (True, False)
    assert live.calls() == [("bash", "denied"), ("bash", "ok")]
    assert live.rows("SELECT count(*) FROM events WHERE kind = 'permission' AND status = 'ok'") == [(1,)]
    assert live.rows("SELECT files[1].path FROM events WHERE kind = 'file' ORDER BY 1") == [("hooked",), ("made",)]
    assert KEY not in str(live.rows("FROM events"))


def test_a_codex_behind_the_proxy_reaches_its_model_only_while_recording(live):
    codex = ("sh", "-c", "codex exec --skip-git-repo-check Go < /dev/null")
    with StandIn(Says("Hello.")) as provider:
        log_in(live, "codex", provider)
        recorded = json.loads(live("proxy", "--format", "json", "--", *codex).out)
        replayed = live("proxy", "--replay", recorded["trace_id"], "--strict", "--", *codex)
    assert (replayed.status, recorded["requests"], len(provider.seen)) == (0, 1, 1)
    assert len(list(live.home.glob(".codex/sessions/**/rollout-*"))) == 1


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("driver", "model"),
    [("claude-code", "model"), ("codex", "model"), ("codex", "gpt-6.3-astra"), ("opencode", "model")],
)
def test_twenty_replays_have_no_false_drift(live, driver, model):
    edit = {"tool": "edit", "args": {"filePath": "a.js", "oldString": "one", "newString": "two"}}
    search = {"tool": "grep", "args": {"pattern": "basket", "path": "src"}}
    commit = runs("git add -A && git commit -m A && git log && ls -l && date && pwd")
    turns = [
        [{"calls": [reads("README.md"), search]}, writes("a.js", "// one\n"), edit, answers()],
        [runs("rm README.md"), answers()],
        [delegates("general", "Commit it", commit, answers()), answers()],
    ]
    live.case(*turns, agent="build", approvalStrategy={"type": "smart", "config": {"denyPatterns": ["^rm "]}})
    live.write("evals/case.script.yaml", {"model": model, "turns": [{"replies": replies} for replies in turns]})
    live.environment["TZ"] = "Etc/GMT-14"
    live.record("--scripted", "--cassette", "--repeat", "2", "--no-evaluators", "--driver", driver)
    elsewhere(live)
    for _ in range(10):
        replayed = json.loads(live("replay", "--jobs", "2", "--format", "json").out)["traces"]
        assert [(each["drift"], each["misses"], each["refusals"]) for each in replayed] == [([], [], [])] * 2


@pytest.mark.thorough
@ON_EACH
def test_another_model_in_the_projects_settings_is_drift(live, driver):
    live.write("evals/case.yaml", {"prompt": "Go", "driver": driver})
    with StandIn(Says("Done.")) as provider:
        log_in(live, driver, provider)
        live.record("--cassette", "--no-evaluators")
    elsewhere(live)
    assert live("replay", "--strict").status == 0
    live.write(".claude/settings.json", {"model": "another"})
    live.write(".codex/config.toml", 'model = "another"')
    [replayed] = json.loads(live("replay", "--format", "json").out)["traces"]
    assert "+model: another" in [line for drift in replayed["drift"] for line in drift["diff"]]


@pytest.mark.thorough
@ON_EACH
def test_a_timeout_a_refused_key_and_an_unknown_agent(live, driver):
    live.case([runs("sleep 60")], name="a", timeout=2000, agent=None)
    live.case([answers()], name="b", agent="nobody")
    live.case([fails(401, "Bad key")] * 9, name="c", agent=None)
    done = live.record("--scripted", "--no-evaluators", "--driver", driver, status=2)
    assert ("has no agent 'nobody'" in done.err, "The model refused" in done.err) == (True, True)
    assert live.rows("SELECT case_path, outcome FROM traces") == [("evals/a.yaml", "timeout")]
    assert live.calls() == [("bash", "unfinished")]


@pytest.mark.thorough
@ON_EACH
def test_a_killed_recorder_is_recovered(live, driver):
    live.case([writes("a.js"), runs("sleep 61")], agent=None)
    recorder = live.start("record", "--scripted", "--driver", driver)
    wait_until(lambda: any(b"sleep 61" in each.read_bytes() for each in live.store.glob(".*.journal")), "the journal")
    recorder.send_signal(signal.SIGKILL)
    live.finish(recorder)
    wait_until(lambda: not live.processes() and not list(live.temporary.glob("trace-*")), "the watchdog")
    assert "Recovered" in live("compact").err
    assert live.rows("SELECT source, outcome FROM traces") == [(driver, "interrupted")]
    assert [status for _, status in live.calls()] == ["ok", "unfinished"]
