"""What a recording holds when all goes well."""

import json
import os
import subprocess

import pytest

from tests.live.harness import answers, delegates, reads, runs, writes
from tests.support.examples import API_KEY, CODE_STANDARD, DOCS_STANDARD

QUESTION = {
    "tool": "question",
    "args": {
        "questions": [
            {
                "question": "May I list the files?",
                "header": "Approval",
                "options": [{"label": "No", "description": "Stop"}, {"label": "Yes", "description": "Go on"}],
            }
        ]
    },
}


def test_three_turns_are_scored_again_after_the_model_has_gone(live):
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

    def verdict(*options):
        [result] = json.loads(live("evaluate", "--since", "7d", "--format", "json", *options).out)["traces"]
        return result["verdict"], [violation["type"] for violation in result["violations"]]

    assert verdict() == ("pass", [])
    live.write(path, case | {"behavior": {"mustUseTools": ["bash"]}})
    assert verdict() == ("fail", ["missing-required-tool"])
    live.write(path, case | {"prompts": ["Something else"]})
    assert verdict() == ("inconclusive", [])

    live.write(path, case)
    agent = live.root / ".opencode/agent/core/openagent.md"
    agent.write_text(agent.read_text() + "Be brief.\n")
    done = live("evaluate")
    assert (done.status, verdict("--strict")) == (0, ("fail", []))
    assert "openagent.md has changed" in done.err

    # The session is in the user's own history too, where it shows less than the recording does.
    assert "1 already stored in a fuller form" in live("import", live.home / "data/opencode").out


def test_the_strategy_answers_questions_and_permission_prompts(live):
    live.case([QUESTION, runs("ls"), answers()], name="a-agreed", behavior={"requiresApproval": True})
    live.case([QUESTION, answers()], name="b-declined", approvalStrategy="auto-deny")
    live.case([runs("touch made"), answers()], name="c-granted", agent="opencoder")
    live.case([runs("touch made")], [answers()], name="d-refused", agent="opencoder", approvalStrategy="auto-deny")
    live.record()
    assert live.rows("""
        SELECT case_path[7], kind, tool, status, reply FROM events
        WHERE kind IN ('tool_call', 'permission', 'file') ORDER BY case_path, seq""") == [
        ("a", "tool_call", "question", "ok", "Yes"),
        ("a", "tool_call", "bash", "ok", None),
        ("b", "tool_call", "question", "ok", "No"),
        ("c", "permission", "bash", "ok", "once"),
        ("c", "tool_call", "bash", "ok", None),
        ("c", "file", None, None, None),
        ("d", "permission", "bash", "denied", "reject"),
        ("d", "tool_call", "bash", "denied", None),
    ]


@pytest.mark.thorough
def test_parallel_subagents_and_a_retry(live):
    scout = live.root / ".opencode/agent/subagents/contextscout.md"
    scout.write_text(scout.read_text().replace("mode:", "model: anthropic/of-its-own\nmode:"))
    slow = delegates("ContextScout", "Find code rules", reads(CODE_STANDARD) | {"delayMs": 500}, answers("Code."))
    quick = delegates("ContextScout", "Find docs rules", reads(DOCS_STANDARD), answers("Docs."))
    live.case([{"error": {"status": 429, "message": "Slow down"}}, {"calls": [slow, quick]}, answers()])
    live.record()
    assert live.rows("SELECT subagents, tool_calls, model FROM traces") == [(2, 4, "scripted/model")]
    assert live.rows("SELECT depth, author, text FROM messages ORDER BY seq") == [
        (0, "human", "Prompt 1"),
        (1, "parent", "Find code rules"),
        (1, "agent", "Code."),
        (1, "parent", "Find docs rules"),
        (1, "agent", "Docs."),
        (0, "agent", "Done."),
    ]
    assert live.rows("SELECT count(DISTINCT batch) FROM tool_calls WHERE tool = 'task'") == [(1,)]
    assert live.rows("SELECT text FROM events WHERE kind = 'retry'") == [("Slow down",)]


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


def test_access_outside_the_copy_is_refused_even_where_all_is_allowed(live):
    live.write("opencode.json", json.dumps({"permission": "allow"}))
    private = live.write(live.folder / "private/note.txt", "private words")
    helper = delegates("ContextScout", "Read it", reads(private), answers())
    live.case([reads(private), writes(live.root / ".tmp/escaped"), helper, answers()])
    live.record()
    assert live.calls() == [("read", "denied"), ("write", "denied"), ("task", "ok"), ("read", "denied")]
    assert not (live.root / ".tmp").exists()
    assert "private words" not in str(live.rows("FROM events"))


@pytest.mark.thorough
def test_a_slow_plugin_does_not_count_against_the_timeout(live):
    plugin = "export const Slow = async () => { await new Promise((done) => setTimeout(done, 6000)); return {}; };"
    live.write(".opencode/plugin/slow.js", plugin)
    live.case([answers()], timeout=5000)
    live.record()
    assert live.rows("SELECT outcome FROM traces") == [("completed",)]
    assert live.rows("FROM events WHERE kind = 'file'") == []
