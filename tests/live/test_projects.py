"""An OpenAgentsControl project on the real OpenCode: suites, subagents, variants, files and the real folder."""

import json
import os

import pytest

from tests.live.harness import answers, delegates, reads, runs, writes
from tests.support.examples import CODE_STANDARD

OPENAGENT, SCOUT = "agents/core/openagent", "agents/subagents/contextscout"
GLOB = {"tool": "glob", "args": {"pattern": "**/*.md", "path": ".opencode/context"}}


def verdicts(done):
    traces = json.loads(done.out)["traces"]
    return {os.path.basename(t["case_path"]): (t["verdict"], [v["type"] for v in t["violations"]]) for t in traces}


def test_a_suite_runs_in_parallel_past_a_broken_case(live):
    # Each case waits for the other's file, so both end only if they run at once.
    for name, other in ("ab", "ba"):
        meet = runs(f"sh -c 'cd {live.folder}; touch {name}; until test -e {other}; do sleep 0.1; done'")
        live.case([meet, answers()], name=f"{OPENAGENT}/tests/{name}", agent="build", behavior={"mustUseTools": "bash"})
    live.case([answers()], name=f"{OPENAGENT}/tests/unlisted")
    live.write(f"evals/{OPENAGENT}/tests/broken.yaml", "promt: Go")
    live.write(f"evals/{OPENAGENT}/config/suites/quick.json", {"tests": ["broken.yaml", "a.yaml", "b.yaml"]})
    done = live.record("--scripted", "--suite=quick", "--jobs", "2", "--format", "oac", status=2)
    assert "broken.yaml:1: unknown key 'promt'" in done.err
    assert json.loads(done.out)["by_category"] == {"other": {"passed": 2, "total": 2}}
    assert live.calls() == [("bash", "ok")] * 2


@pytest.mark.thorough
def test_a_subagent_alone_and_through_its_parent(live):
    keys = {"agent": None, "behavior": {"mustUseTools": ["glob", "list"], "forbiddenTools": "task", "maxToolCalls": 2}}
    keys["assertions"] = {"type": "output_contains", "value": "code-quality.md"}
    work = [GLOB, reads(".opencode/context"), answers("See code-quality.md")]
    live.case(work, name=f"{SCOUT}/tests/finds", **keys)
    assert "Models: scripted/model (1)." in live.record("--scripted", "--subagent=contextscout").err
    assert live.rows("SELECT agent, subagents FROM traces") == [("ContextScout", 0)]

    live.case([delegates("ContextScout", "Find it", *work), answers()], name=f"{SCOUT}/tests/finds", **keys)
    live.case([answers("I know it myself.")], name=f"{SCOUT}/tests/kept-back", agent=None)
    done = live.record("--scripted", "--subagent=ContextScout", "--delegate", "--format=json", "-j2", status=1)
    assert verdicts(done) == {"finds.yaml": ("pass", []), "kept-back.yaml": ("fail", ["missing-delegation"])}
    prompts = live.rows("SELECT DISTINCT agent, text FROM messages WHERE author = 'human' AND asked_subagent NOTNULL")
    assert prompts == [("OpenAgent", "Prompt 1\n\nDelegate this to the ContextScout subagent. Proceed without asking.")]


@pytest.mark.thorough
def test_a_variant_and_attachments_in_the_real_folder(live):
    front_matter = "model_family: gpt\nrecommended_models: [own/m]\nstatus: stable\ntools: {bash: false}"
    variant = f"---\n{front_matter}\n---\nBe {{env:HOME}} terse."
    live.write(".opencode/prompts/core/openagent/gpt.md", variant)
    for name in ("README.md", ".gitignore", "stale/old.txt"):
        live.write(f"evals/test_tmp/{name}", "")
    live.write("node_modules/a.js", "")
    os.symlink(live.root / "src", live.root / "evals/test_tmp/link")
    named, other = (live.write(live.folder / name, "words") for name in ("named.txt", "other.txt"))
    case = {
        "prompt": f"Just do it, don't ask. Copy {named}.",
        "attachments": [CODE_STANDARD],
        "behavior": {"contentExpectations": {"filePath": "evals/test_tmp/new.js", "mustMatch": r"^\w+\n$"}},
        "postConditions": [{"fileExists": "docs/*.md"}, {"fileContains": {"path": "src/basket.js", "text": "cents"}}],
    }
    path = live.write("evals/case.yaml", case)
    agent = (live.root / ".opencode/agent/core/openagent.md").read_bytes()
    replies = [
        reads("evals/test_tmp"),
        reads(named),
        reads(other),
        writes("evals/test_tmp/new.js"),
        writes("src/kept.js"),
    ]
    with live.own_model(*replies, answers()) as requests:
        done = live.record("--prompt-variant=gpt", "--in-place", "--format=oac", "--debug")

    assert json.loads(done.out)["meta"].items() >= {"prompt_variant": "gpt", "model_family": "gpt"}.items()
    assert ("evals/case.yaml: permission.asked" in done.err, "OpenAgent · own/m" in done.err) == (True, True)
    sent = json.dumps(requests[0])
    assert ("Be {env:HOME} terse." in sent, "You look after" in sent, "cents" in sent) == (True, False, True)
    assert "bash" not in [tool["function"]["name"] for tool in requests[0]["tools"]]
    assert "stable" not in requests[0].values()
    assert live.calls() == [("list", "ok"), ("read", "ok"), ("read", "denied"), ("write", "ok"), ("write", "ok")]
    assert "stale" not in str(live.rows("SELECT output FROM tool_calls"))
    assert sorted(os.listdir(live.root / "evals/test_tmp")) == [".gitignore", "README.md"]
    assert sorted(os.listdir(live.root / "src")) == ["basket.js", "kept.js"]
    assert (live.root / ".opencode/agent/core/openagent.md").read_bytes() == agent

    def outcome(condition):
        live.write(path, case | {"postConditions": condition})
        return verdicts(live("evaluate", "--format=json", "--rule=behavior"))["case.yaml"]

    assert outcome({"fileContains": {"path": "src/kept.js", "text": "absent"}}) == ("fail", ["wrong-file-content"])
    assert outcome({"fileExists": ["README.md", "tests", "src/*/bundle.md"]}) == ("fail", ["missing-file"])
    assert outcome({"fileContains": {"path": "README.md", "text": "a"}}) == ("inconclusive", [])
    assert outcome({"fileExists": "node_modules/a.js"}) == ("inconclusive", [])


@pytest.mark.thorough
def test_the_smart_strategy_tells_tools_and_commands_apart(live):
    options = {"allowedTools": "write", "approvePatterns": "^ls", "defaultDecision": False, "maxApprovals": 2}
    edit = {"tool": "edit", "args": {"filePath": ".tmp/a", "oldString": "text", "newString": "more"}}
    turns = [[writes(".tmp/a"), edit], [runs("ls; touch b")], [runs("ls src"), runs("ls docs")]]
    live.case(*turns, agent="opencoder", approvalStrategy={"type": "smart", "config": options})
    done = live.record("--scripted", "--no-evaluators")
    assert (done.out.split()[0], "Nothing was scored" in done.err) == ("completed", True)
    assert live.calls() == [("write", "ok"), ("edit", "denied"), ("bash", "denied"), ("bash", "ok"), ("bash", "denied")]


@pytest.mark.thorough
def test_the_case_that_init_writes_runs(live):
    live.root = live.folder / "new"
    live.root.mkdir()
    assert live("init").status == 0
    assert live.record().out.startswith("PASS")
