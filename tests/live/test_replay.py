"""Recording with `--cassette`, and `trace replay`."""

import json
import shutil
import threading

import pytest
from standin import Says, StandIn

from tests.live.harness import PATIENCE, Live
from tests.support.examples import CODE_STANDARD
from tests.support.scripts import answers, reads, runs

SECRET = "sk-ant-" + "Zx81" * 8
KEY = "a-key-that-fits-no-pattern"
MODELS = {"chat": "own/m", "responses": "openai/gpt-4.1", "messages": "anthropic/claude-sonnet-5-5"}
# As in OpenCode's own list of models, which leaves the URL to the provider's SDK.
SONNET = {"id": "claude-sonnet-5-5", "name": "Sonnet", "release_date": "2026-01-01", "cost": {"input": 3, "output": 15}}
SONNET |= {"reasoning": True, "tool_call": True, "limit": {"context": 200_000, "output": 64_000}}
ANTHROPIC = {
    "id": "anthropic",
    "name": "Anthropic",
    "npm": "@ai-sdk/anthropic",
    "env": [],
    "models": {SONNET["id"]: SONNET},
}
STORY = "SELECT kind, depth, tool, status, reply, if(kind = 'message', text, NULL), files FROM events"


def log_in(live, url):
    """Set up providers as a user would, in a configuration that a replay elsewhere lacks."""
    options = {"baseURL": f"{url}/v1", "apiKey": KEY}
    own = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {"cost": {"input": 1, "output": 2}}}}
    providers = {"own": own, "openai": {"options": options}, "anthropic": {"options": {"apiKey": KEY}}}
    live.write(
        live.home / "config/opencode/opencode.json", {"enabled_providers": list(providers), "provider": providers}
    )
    live.write(live.models, {"anthropic": ANTHROPIC})
    live.environment["ANTHROPIC_BASE_URL"] = f"{url}/v1"


def delegating(brief, **more):
    return "task", {"subagent_type": "ContextScout", "description": "Look", "prompt": brief, **more}


def reading(path):
    return "read", {"filePath": f"$ROOT/{path}"}


def shell(command):
    return "bash", {"command": command, "description": "Run it"}


@pytest.fixture
def elsewhere(live):
    """Another machine: its own home, temporary folder and clone, on another day, and with no provider set up."""
    (live.folder / "other").mkdir()
    other = Live(live.folder / "other")
    live.environment["TZ"], other.environment["TZ"] = "Etc/GMT+12", "Etc/GMT-14"
    yield other
    assert other.close() == []


@pytest.mark.parametrize(
    ("protocol", "own_list"),
    [("messages", False), *(pytest.param(name, True, marks=pytest.mark.thorough) for name in MODELS)],
)
def test_a_session_is_replayed_elsewhere_with_the_model_stopped(live, elsewhere, protocol, own_list):
    if own_list:
        live.use_own_list_of_models()
        elsewhere.use_own_list_of_models()
    live.write("evals/case.yaml", {"agent": "opencoder", "prompts": ["Look around", "Yes, go ahead"]})
    live.write("key.txt", f"{KEY}\n")
    first_turn = [
        Says("Slow down.", status=429, headers={"Retry-After-Ms": "50"}),
        Says("Two scouts.", [delegating("Alpha"), delegating("Beta")], thinking="Who knows the rules?"),
        Says(calls=[delegating("Gamma", task_id="$TASK"), reading(CODE_STANDARD)]),
        Says("May I write the note?"),
    ]
    second_turn = [
        Says(calls=[("write", {"filePath": "$ROOT/src/note.js", "content": "// In $ROOT\n"})]),
        Says(calls=[shell("cat $ROOT/src/note.js key.txt; pwd; date; ls -l src/basket.js; git log --oneline")]),
        Says(calls=[shell("for n in 1 2 3 4 5 6; do echo out $n; echo error $n >&2; done")]),
        Says(f"Done. Keep {SECRET} safe."),
    ]
    scouts = {
        "Alpha": [Says(calls=[("glob", {"pattern": "**/*.md"})]), Says("Many pages.")],
        "Beta": [Says(calls=[("grep", {"pattern": "the"}), reading("src/basket.js")]), Says("One basket.")],
        "Gamma": [Says("Nothing more.")],
    }
    with StandIn(*first_turn, *second_turn, **scouts) as model:
        log_in(live, model.url)
        recorded = live("record", "--cassette", "--model", MODELS[protocol], "--format", "json")
        assert not any(model.lanes.values()), recorded.out + recorded.err
        assert all(KEY in str(seen.headers) for seen in model.seen)
    [original] = json.loads(recorded.out)["traces"]
    [(exchanges, cost)] = live.rows("SELECT exchanges, cost FROM traces")
    assert (exchanges, cost > 0) == (len(model.seen), True)
    assert live.rows("SELECT tool, reply FROM events WHERE kind = 'permission'")
    stored = str(live.rows("FROM events"))
    assert KEY not in stored
    assert "Zx81" not in stored

    shutil.copytree(live.root, elsewhere.root, dirs_exist_ok=True)
    replayed = elsewhere("replay", "--strict", "--save", "--format", "json")
    [result] = json.loads(replayed.out)["traces"]
    assert (result["drift"], result["misses"], result["replay_of"]) == ([], [], original["trace_id"])
    assert (replayed.status, result["rules"]) == (recorded.status, original["rules"])
    story = f"{STORY} WHERE kind <> 'exchange' AND replay_of {{}} ORDER BY seq"
    assert elsewhere.rows(story.format("NOTNULL")) == elsewhere.rows(story.format("IS NULL"))
    [(note, root)] = elsewhere.rows("SELECT output, root FROM events WHERE kind = 'file' AND replay_of NOTNULL")
    assert (note, root.startswith(str(elsewhere.temporary))) == (f"// In {root}\n", True)
    assert elsewhere.rows("SELECT sum(cost), count(*) FROM traces") == [(cost, 2)]
    assert [case["traces"] for case in json.loads(elsewhere("evaluate", "--format", "json").out)["cases"]] == [1]


@pytest.mark.thorough
def test_drift_is_shown_and_a_miss_fails(live):
    live.write("notes.txt", "one\ntwo\n")
    original = live.root / "touched.txt"
    replies = [reads(CODE_STANDARD), reads("notes.txt"), runs(f"touch {original}"), answers()]
    case = live.case(replies, agent="opencoder")
    live("record", "--scripted", "--cassette", "--in-place", "--no-evaluators")
    original.unlink()
    live.write("notes.txt", "one\nthree\n")
    [prompt] = live.root.glob(".opencode/agent/**/opencoder.md")
    prompt.write_text(prompt.read_text().replace("---\n", "---\nmodel: no/such\n", 1) + "\nBe brief.\n")

    done = live("replay", "--strict")
    assert done.status == 1
    for expected in (
        "drifted",
        "drift in system prompt",
        "+Be brief.",
        'of read {"filePath":"notes.txt"}',
        "+2: three",
    ):
        assert expected in done.out
    assert (done.out.count("drift in "), "+no/such" in done.out) == (3, True)
    assert not original.exists()
    assert live.rows("SELECT count(*) FROM traces") == [(1,)]

    case.write_text(case.read_text().replace("Prompt 1", "Another prompt"))
    done = live("replay")
    assert done.status == 1
    for expected in ("no recorded reply", "nearest is recorded request 1", "-user: Prompt 1", "+user: Another prompt"):
        assert expected in done.out


@pytest.mark.thorough
def test_a_call_that_would_change_the_original_is_refused(live):
    command = f"cd {live.folder} && echo replayed > project/notes.txt"
    live.case([runs(command), answers()], agent="opencoder")
    live("record", "--scripted", "--cassette", "--no-evaluators")
    notes = live.write("notes.txt", "later work")
    done = live("replay")
    assert (done.status, notes.read_text()) == (1, "later work")
    assert f"refused: {command}\n      It would change {notes}, outside" in done.out


@pytest.mark.thorough
def test_a_recorded_timeout_is_not_waited_for(live):
    live.write("evals/case.yaml", {"agent": "opencoder", "prompt": "Think hard", "timeout": 3_600_000})
    ended = threading.Event()
    with StandIn(Says("Slow", after_first=lambda: ended.wait(PATIENCE))) as model:
        log_in(live, model.url)
        live.record("--cassette", "--model", "own/m", "--timeout", 4000, status=1)
        done = live("replay")
        ended.set()
    assert (done.status, "took over 4 s" in done.out, "0 with drift" in done.out, len(model.seen)) == (1, True, True, 1)
