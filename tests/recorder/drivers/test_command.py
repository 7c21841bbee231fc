"""`trace proxy` and vcrpy's cassettes, with the real openai and anthropic SDKs."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import vcr
import yaml
from standin import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Says, StandIn

from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from tests.live.harness import wait_until
from tests.support import sdk_agent
from tests.support.cli import save
from tests.support.examples import user, written
from tests.support.traffic import ASKS_ONCE, TOOLS, ran, recording, said
from tracestore.backends.local import LocalBackend

WAYS = [f"{protocol}{stream}" for protocol in ("chat", "responses", "messages") for stream in ("", ":stream")]
AGENT = [sys.executable, sdk_agent.__file__]
STORY = "SELECT kind, author, tool, coalesce(text, output) FROM events WHERE kind IN ('message', 'tool_call')"


@contextmanager
def serving(root, monkeypatch):
    """Yield a provider that has, for each of the ways, a conversation that reads one file."""
    note = save(root / "note.txt", "Milk")
    replies = [[Says("Reading.", [("read_file", {"path": str(note)})]), Says(f"Answer {way}")] for way in WAYS]
    with StandIn(*(reply for pair in replies for reply in pair)) as stand_in:
        point_at(stand_in, monkeypatch)
        yield stand_in


def point_at(stand_in, monkeypatch):
    for name, url in (("OPENAI", f"{stand_in.url}/v1"), ("ANTHROPIC", stand_in.url)):
        monkeypatch.setenv(f"{name}_BASE_URL", url)
        monkeypatch.setenv(f"{name}_API_KEY", "a-key-that-fits-no-pattern")


@pytest.fixture
def provider(trace, monkeypatch):
    with serving(trace.root, monkeypatch) as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def recorded_once(tmp_path_factory):
    """A project in which the SDKs' agent has gone all the ways behind the proxy, with the provider that it used."""
    root = tmp_path_factory.mktemp("recorded").resolve() / "project"
    (root / ".git").mkdir(parents=True)
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "TRACE_"))]:
                patch.delenv(name)
            stand_in = stack.enter_context(serving(root, patch))
            patch.setenv("HOME", str(root.with_name("home")))
            command = [sys.executable, "-m", "tracecli", "proxy", "--format", "json", "--", *AGENT, *WAYS]
            done = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=True)
        yield SimpleNamespace(root=root, provider=stand_in, trace_id=json.loads(done.stdout)["trace_id"])


@pytest.fixture
def recorded(recorded_once, trace, monkeypatch):
    """That recording, copied into the test's own project."""
    shutil.copytree(recorded_once.root, trace.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("answers.json"))
    point_at(recorded_once.provider, monkeypatch)
    return recorded_once


def story(way):
    return [
        ("message", "human", None, f"Read it by {way}"),
        ("message", "agent", None, "Reading."),
        ("tool_call", None, "read", "Milk"),
        ("message", "agent", None, f"Answer {way}"),
    ]


def assert_whole_story(trace, source):
    assert trace.rows(f"{STORY} AND author IS DISTINCT FROM 'system' ORDER BY seq") == [
        r for way in WAYS for r in story(way)
    ]
    totals = "source, outcome, exchanges, subagents, input_tokens, output_tokens"
    assert trace.rows(f"SELECT {totals} FROM traces") == [
        (source, "completed", 12, 0, 12 * INPUT_TOKENS, 12 * OUTPUT_TOKENS)
    ]
    assert trace.rows("SELECT sum(cache_read_tokens)::INT FROM events") == [(12 * CACHED_TOKENS,)]
    assert "fits-no-pattern" not in str(trace.rows("FROM events"))


@pytest.mark.xdist_group("sdk-recording")
def test_a_program_is_recorded_and_played_back_in_another_folder(trace, recorded, monkeypatch):
    trace_id, provider, other = recorded.trace_id, recorded.provider, trace.root
    assert_whole_story(trace, "proxy")
    assert trace.rows("SELECT DISTINCT files[1].path FROM tool_calls") == [("note.txt",)]
    answers = (recorded.root / "answers.json").read_text()

    for name in ("OPENAI", "ANTHROPIC"):
        monkeypatch.delenv(f"{name}_API_KEY")
    done = trace("proxy", "--replay", trace_id, "--strict", "--save", "--", *AGENT, *WAYS)
    assert (done.status, (other / "answers.json").read_text(), len(provider.seen)) == (0, answers, 12)
    assert trace.rows("SELECT replay_of, tool_calls, exchanges FROM traces WHERE replay_of NOTNULL") == [
        (trace_id, 6, 0)
    ]

    (other / "note.txt").write_text("Eggs")
    done = trace("proxy", "--replay", trace_id, "--strict", "--", *AGENT, "chat")
    assert done.status == 1
    assert "-Milk\n  +Eggs" in done.err


@pytest.mark.xdist_group("sdk-recording")
def test_an_exported_cassette_plays_in_stock_vcrpy_and_pytest_recording(trace, recorded):
    assert trace("export", "--as", "vcr", "-o", "cassettes/test_it/test_it.yaml").status == 0
    assert trace("export", "--as", "vcr", "-o", "it.json").status == 0
    with vcr.use_cassette("it.json", serializer="json", record_mode="none") as cassette:
        assert list(map(sdk_agent.converse, WAYS)) == [f"Answer {way}" for way in WAYS]
        assert cassette.all_played
    shutil.copy(sdk_agent.__file__, trace.root)
    test = "import pytest, sdk_agent\n@pytest.mark.vcr\ndef test_it():\n    assert sdk_agent.converse('chat')"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--block-network", trace.write("test_it.py", test)], capture_output=True
    )
    assert (done.returncode, len(recorded.provider.seen)) == (0, 12), done.stdout

    assert trace.json("import", "it.json")["outranked"] == 1
    chunks = "SELECT exchange->'chunk_bytes', exchange->'chunk_ms' FROM events WHERE exchange NOTNULL ORDER BY ts"
    assert trace("import", "cassettes", "--store", "back").status == 0
    assert trace.rows(chunks, "--store", "back") == trace.rows(chunks)


@pytest.mark.parametrize("serializer", ["yaml", pytest.param("json", marks=pytest.mark.thorough)])
def test_a_cassette_that_vcrpy_recorded_is_imported(trace, provider, serializer):
    provider.lanes[""][0].compressed = serializer == "yaml"
    with vcr.use_cassette(f"cassettes/agent.{serializer}", serializer=serializer):
        list(map(sdk_agent.converse, WAYS))
    weather = {"request": {"method": "GET", "uri": "http://localhost/weather"}, "response": {}}
    trace.write("cassettes/weather.yaml", {"interactions": [weather], "version": 1})
    assert trace.json("import", "cassettes")["added"] == 1
    assert_whole_story(trace, "vcr")
    assert trace.json("import", "cassettes", "--replace")["unchanged"] == 1


def test_old_and_damaged_cassettes(trace):
    request = {"method": "POST", "uri": "http://localhost/v1/chat/completions", "headers": {}}
    request["body"] = {"messages": [said("Hi")]}  # as aiohttp's are kept
    reply = json.dumps({"choices": [{"message": said("Hello", "assistant")}]}).encode()
    old = {"content": gzip.compress(reply), "status_code": 200, "headers": {"Content-Encoding": ["gzip"]}}
    text = yaml.safe_dump({"interactions": [{"request": request, "response": old}, {"request": request}]})
    done = trace("import", trace.write("old.yaml", text))
    assert (done.status, "old.yaml: interaction 2" in done.err) == (2, True)
    assert trace.rows("SELECT text FROM messages") == [("Hi",), ("Hello",)]
    done = trace("import", trace.write("bad.yaml", text + "x: !!python/object/apply:os.mkdir [made]\n"))
    assert (done.status, "not a valid cassette" in done.err, os.path.exists("made")) == (2, True, False)
    bomb = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]\n" for n in range(12))
    assert "aliases" in trace("import", trace.write("bomb.yaml", f"{text}k0: &k0 x\n{bomb}")).err


def test_a_base_url_that_only_the_program_would_load_is_refused(trace):
    trace.write(".env", "# ANTHROPIC_BASE_URL=http://old\nexport OPENAI_BASE_URL='http://localhost:1'\n")
    done = trace("proxy", "--", "true")
    assert (done.status, "Export OPENAI_BASE_URL first" in done.err) == (2, True)


def test_subagents_side_calls_and_earlier_history_are_told_apart(trace):
    brief = {"description": "Look", "prompt": "Find the rules"}
    replies = [Says("A title"), Says(calls=[("Agent", brief)]), Says("In docs/"), Says("Found them.")]
    start = [said("Earlier"), said("Yes", "assistant"), said("Where are the rules?")]
    with recording(*replies) as agent:
        agent.ask("Make a title", session="s")
        agent.ask(*start, session="s", tools=TOOLS)
        agent.ask("Find the rules", session="s", tools=TOOLS)
        agent.ask(*start, *ran("Agent", "In docs/", "call_2_0", **brief), session="s", tools=TOOLS)
    ingest(LocalBackend(trace.store), [agent.trace], Redactor([], {}))
    assert trace.rows("SELECT depth, author, text FROM messages ORDER BY seq") == [
        (0, "human", "Where are the rules?"),
        (1, "parent", "Find the rules"),
        (1, "agent", "In docs/"),
        (0, "agent", "Found them."),
    ]
    assert trace.rows("SELECT tool_calls, subagents, input_tokens FROM traces") == [(1, 1, 4 * INPUT_TOKENS)]


def test_the_exit_status_is_the_program_s_unless_a_request_is_missed(trace, provider):
    assert (
        trace("proxy", sys.executable, "-c", f"{ASKS_ONCE}sys.exit(130)", "Hi", "--password", "hunter2").status == 130
    )
    assert "hunter2" not in trace("list").out
    [(trace_id, *ending)] = trace.rows("SELECT trace_id, outcome, outcome_reason FROM traces")
    assert ending == ["interrupted", "stopped by a signal"]
    forgiving = f"import contextlib\nwith contextlib.suppress(OSError): exec({ASKS_ONCE!r})"
    done = trace("proxy", "--replay", trace_id, "--", sys.executable, "-c", forgiving, "Bye\x1b[2J")
    assert (done.status, len(provider.seen)) == (1, 1)
    assert "-user: Hi\n  +user: Bye\\x1b[2J" in done.err


def test_a_replay_keeps_a_harmful_call_and_the_user_s_keys_from_the_program(trace, monkeypatch):
    with StandIn(Says(calls=[("bash", {"command": "rm ../notes.txt"})])) as model:
        point_at(model, monkeypatch)
        trace("proxy", "--", sys.executable, "-c", ASKS_ONCE, "Hi")
    monkeypatch.setenv("GEMINI_API_KEY", "another-key-that-fits-no-pattern")
    keys = "open('keys', 'w').write(os.environ['OPENAI_API_KEY'] + ' ' + os.environ['GEMINI_API_KEY'])"
    forgiving = f"import contextlib\nwith contextlib.suppress(OSError): exec({ASKS_ONCE!r})\n{keys}"
    done = trace("proxy", "--replay", "proxy_", "--format", "json", "--", sys.executable, "-c", forgiving, "Hi")
    [refusal] = json.loads(done.out)["refusals"]
    assert (done.status, refusal["path"]) == (1, str(trace.root.parent / "notes.txt"))
    assert ("refused: rm ../notes.txt" in done.err, (trace.root / "keys").read_text()) == (True, "replay replay")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_proxy_loses_no_exchange(trace, provider, stop):
    program = f"{ASKS_ONCE}print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-m", "tracecli", "proxy", "--", sys.executable, "-c", program, "Hi"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        wait_until(lambda: b"recording.exchange" in next(trace.store.rglob(".*.journal")).read_bytes(), "the journal")
        process.send_signal(stop)
        process.wait()
    trace("compact")
    assert trace.rows("SELECT outcome, prompts, exchanges FROM traces") == [("interrupted", 1, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["proxy", "--", "no-such-program"], "Cannot run no-such-program"),
        (["proxy", "--", "true"], "sent no request"),
        (["proxy", "--strict", "--", "true"], "Add --replay"),
        (["proxy", "--replay", "plain", "--", "true"], "plain has no cassette"),
        (["replay"], "record --cassette"),
        (["replay", "plain"], "plain has no cassette"),
        (["export", "--as", "vcr"], "plain has no cassette"),
        (["record", "--cassette", "--url", "http://127.0.0.1:1"], "Leave out --url"),
    ],
)
def test_what_cannot_be_done_says_why(trace, provider, arguments, message):
    trace.add(written("plain", user("Hi")))
    done = trace(*arguments)
    assert (done.status, message in done.err) == (2, True), done.err
    assert (trace.rows("SELECT trace_id FROM traces"), list(trace.store.rglob(".*.journal"))) == ([("plain",)], [])
