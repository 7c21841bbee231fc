"""What a recording holds when all goes well."""

import json
import os
import subprocess

import pytest

from tests.support.examples import API_KEY, CODE_STANDARD, DOCS_STANDARD
from tests.support.scripts import answers, reads, runs, writes


@pytest.mark.thorough
def test_three_turns_on_the_user_s_own_model(live):
    case = {
        "agent": "core/openagent",
        "prompts": [
            {"text": "What are the rules for code?", "expectContext": True, "contextFile": "code-quality.md"},
            {"text": "Document the basket.", "contextFile": "documentation.md"},
            {"text": "Yes.", "delayMs": 1500},
        ],
        "behavior": {"mustUseTools": ["read", "write"], "requiresApproval": True},
    }
    path = live.write("evals/docs.yaml", case)
    replies = [reads(CODE_STANDARD), answers("Whole cents."), reads(DOCS_STANDARD), answers("May I write it?")]
    with live.own_model(*replies, writes("docs/new.md", "# Basket\n"), answers() | {"reasoning": "That was all."}):
        done = live.record(path)
    assert done.out.startswith("PASS")
    assert "evals/docs.yaml: turn 3/3, write" in done.err
    assert not (live.root / "docs/new.md").exists()

    [facts] = live.rows(
        "SELECT agent, model, outcome, prompts, tool_calls, cost, input_tokens, output_tokens FROM traces"
    )
    assert facts[:5] == ("OpenAgent", "own/m", "completed", 3, 3)
    assert facts[5] == round((facts[6] + 2 * facts[7]) / 1e6, 10) > 0
    assert live.rows("SELECT text FROM events WHERE kind = 'reasoning'") == [("That was all.",)]
    assert live.rows("SELECT files[1].path, output FROM events WHERE kind = 'file'") == [("docs/new.md", "# Basket\n")]
    [(pause,)] = live.rows("SELECT epoch_ms(min(ts) FILTER (turn = 3) - max(ts) FILTER (turn = 2)) FROM messages")
    assert pause >= 1500
    assert live.rows("SELECT DISTINCT agent_file FROM events") == [(".opencode/agent/core/openagent.md",)]

    # The session is in the user's own history too, where it shows less than the recording does.
    assert "1 already stored in a fuller form" in live("import", live.home / "data/opencode").out


def test_the_agent_gets_a_copy_and_its_changes_are_kept(live):
    live.write(".env.local", "A=1\n")
    live.write("node_modules/left/index.js", "")
    live.write("opencode.json", "{}\n")  # OpenCode adds a key to it
    os.symlink("src/basket.js", live.root / "link.js")
    for command in (["init", "--quiet"], ["remote", "add", "origin", "/nowhere"]):
        subprocess.run(["git", *command], cwd=live.root, env=live.environment, check=True)
    live.environment["SHOP_API_TOKEN"] = secret = "kT9wq2Lm7Zp4Xv8Rb3"
    look = runs("LC_ALL=C ls -A; readlink link.js; git remote; git status --short src")
    leak = runs(f"echo $SHOP_API_TOKEN {API_KEY} $OPENCODE_SERVER_PASSWORD | tee .tmp/leak")
    live.case([look, writes(".tmp/notes.md"), leak, runs("rm docs/basket.md; chmod +x README.md"), answers()])
    assert "secrets redacted" in live.record(status=1).err  # it asked for none of this

    listing, _, leaked, _ = (output for (output,) in live.rows("SELECT output FROM tool_calls ORDER BY seq"))
    assert listing.split() == [
        *(".git", ".gitignore", ".opencode", "README.md", "docs", "evals", "link.js", "opencode.json"),
        *("package.json", "src", "tests", "src/basket.js"),
    ]
    assert [word.startswith("[REDACTED:") for word in leaked.split()] == [True] * 3
    assert live.rows("SELECT files[1].op, files[1].path FROM events WHERE kind = 'file' ORDER BY seq") == [
        ("write", ".tmp/leak"),
        ("write", ".tmp/notes.md"),
        ("delete", "docs/basket.md"),
    ]
    everything = str(live.rows("FROM events"))
    assert secret not in everything
    assert API_KEY not in everything
    assert (live.root / "docs/basket.md").exists()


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
    live.write("evals/case.yaml", case)
    agent = (live.root / ".opencode/agent/core/openagent.md").read_bytes()
    replies = [
        reads("evals/test_tmp"),
        reads(named),
        reads(other),
        writes("evals/test_tmp/new.js"),
        writes("src/kept.js"),
    ]
    with live.own_model(*replies, answers()) as model:
        done = live.record("--prompt-variant=gpt", "--in-place", "--format=oac", "--debug")

    assert json.loads(done.out)["meta"].items() >= {"prompt_variant": "gpt", "model_family": "gpt"}.items()
    assert ("evals/case.yaml: permission.asked" in done.err, "OpenAgent · own/m" in done.err) == (True, True)
    sent = json.dumps(model.requests[0])
    assert ("Be {env:HOME} terse." in sent, "You look after" in sent, "cents" in sent) == (True, False, True)
    assert "bash" not in [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert "stable" not in model.requests[0].values()
    assert live.calls() == [("list", "ok"), ("read", "ok"), ("read", "denied"), ("write", "ok"), ("write", "ok")]
    assert "stale" not in str(live.rows("SELECT output FROM tool_calls"))
    assert sorted(os.listdir(live.root / "evals/test_tmp")) == [".gitignore", "README.md", "link", "stale"]
    assert sorted(os.listdir(live.root / "src")) == ["basket.js", "kept.js"]
    assert (live.root / ".opencode/agent/core/openagent.md").read_bytes() == agent


@pytest.mark.thorough
def test_parallel_servers_share_a_database_that_does_not_exist_yet(live):
    live.case([answers()])
    with live.own_model(*[answers()] * 4):
        assert "4 passed" in live.record("--repeat", "4", "--jobs", "4").out


@pytest.mark.thorough
def test_the_case_that_init_writes_runs(live):
    live.root = live.folder / "new"
    live.root.mkdir()
    assert live("init").status == 0
    assert live.record().out.startswith("PASS")


@pytest.mark.thorough
def test_a_slow_plugin_does_not_count_against_the_timeout(live):
    plugin = "export const Slow = async () => { await new Promise((done) => setTimeout(done, 6000)); return {}; };"
    live.write(".opencode/plugin/slow.js", plugin)
    live.case([answers()], timeout=5000)
    live.record()
    assert live.rows("SELECT outcome FROM traces") == [("completed",)]
    assert live.rows("FROM events WHERE kind = 'file'") == []
