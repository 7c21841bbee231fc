"""The parts of `trace record` that need no OpenCode. The rest is in `live/`."""

import json
import socket
from contextlib import closing

import pytest

from recorder.drivers.approval import Approver
from recorder.drivers.opencode.agents import resolve_agent
from recorder.drivers.opencode.recording import Recording
from recorder.formats.opencode.sessions import parse_frame
from recorder.ingest.journal import Journal
from recorder.ingest.redaction import Redactor
from tests.support.examples import API_KEY, OPENCODE, written
from tracestore.backends.local import LocalBackend
from tracestore.cases.case import ApprovalStrategy
from tracestore.config.project import Project


@pytest.fixture
def no_opencode(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))


def test_a_missing_opencode_is_named(trace, no_opencode):
    done = trace("record", trace.write("case.yaml", {"prompt": "Go"}))
    assert done.status == 2
    assert "npm install -g opencode-ai" in done.err
    assert not trace.store.exists()


def test_a_server_that_is_not_there_is_named(trace, no_opencode):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = trace("record", trace.write("case.yaml", {"prompt": "Go"}), "--url", f"http://me:hunter2@{url}")
    assert done.status == 2
    assert f"http://{url} does not answer" in done.err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("evals/b.yaml", "prompt: Go", "b.yaml has no script"),
        ("evals/b.yaml", "promt: Go", "Did you mean 'prompt'?"),
        ("evals/a.script.yaml", "turns: []", "has 0 turn(s), but its case has 1 prompt(s)"),
        ("evals/a.script.yaml", "turns: [{replies: [{args: {a: 1}}]}]", "need a 'tool'"),
        ("evals/a.script.yaml", "turns: [{replies: [{delayMs: 5}]}]", "a reply needs 'text'"),
        ("evals/rules/mine.sql", "SELECT trace_id FROM nowhere", "mine.sql"),
    ],
)
def test_what_is_broken_is_found_before_anything_starts(trace, no_opencode, name, content, message):
    trace.write("evals/a.yaml", {"prompt": "Go"})
    trace.write("evals/a.script.yaml", {"turns": [{"replies": [{"text": "Gone."}]}]})
    trace.write(name, content)
    done = trace("record", "--scripted")
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        (None, "build"),
        ("openagent", "OpenAgent"),
        ("core/openagent", "OpenAgent"),
        ("helpers/tidy", "Clean Up"),
        ("clean-up", "Clean Up"),
        ("nested", "core/nested"),
    ],
)
def test_an_agent_is_found_by_name_or_by_file(trace, wanted, name):
    files = {
        "OpenAgent": trace.write(".opencode/agent/core/openagent.md", "---\r\nname: OpenAgent\r\n---\r\n"),
        "Clean Up": trace.write(".opencode/agents/helpers/tidy.md", '---\nmode: all\nname: "Clean Up"\n---\n'),
        "core/nested": trace.write(".opencode/agent/core/nested.md", "---\nmode: all\n---\nname: Not this\n"),
    }
    offered = [{"name": "title", "hidden": True}, *({"name": each} for each in ("build", *files))]
    assert resolve_agent(wanted, offered, Project.find())[:2] == (name, files.get(name))


@pytest.mark.parametrize(
    ("options", "agreeing", "declining"),
    [
        (["No, wait", "Yes, go on"], "Yes, go on", "No, wait"),
        (["Cancel", "Node", "Deno"], "Node", "Cancel"),
        ([], "Yes", "No"),
    ],
)
def test_a_question_is_answered_as_the_strategy_says(options, agreeing, declining):
    assert Approver(ApprovalStrategy(type="auto-approve")).answer_question("May I?", options) == agreeing
    assert Approver(ApprovalStrategy(type="auto-deny")).answer_question("May I?", options) == declining


@pytest.mark.parametrize(
    ("options", "permission", "tool", "subjects", "reply"),
    [
        ({}, "bash", "bash", ["ls"], "once"),
        ({"maxApprovals": 0, "allowedTools": "bash"}, "bash", "bash", ["ls"], "reject"),
        ({"deniedTools": "Bash", "allowedTools": "bash"}, "bash", "bash", ["ls"], "reject"),
        ({"deniedTools": "write"}, "edit", "apply_patch", ["a"], "reject"),
        ({"deniedTools": "write"}, "edit", "edit", ["a"], "once"),
        ({"deniedTools": "edit"}, "edit", "write", ["a"], "reject"),
        ({"deniedTools": "edit", "allowedTools": "write"}, "edit", "write", ["a"], "once"),
        ({"allowedTools": "bash", "denyPatterns": "rm"}, "bash", "bash", ["rm a"], "once"),
        ({"denyPatterns": "^rm", "approvePatterns": "."}, "bash", "bash", ["ls", "rm a"], "reject"),
        ({"approvePatterns": "^ls", "defaultDecision": False}, "bash", "bash", ["ls", "rm a"], "reject"),
        ({"allowedTools": ["read", "external_directory"]}, "external_directory", "read", ["/a/b.txt"], "reject"),
    ],
)
def test_the_smart_strategy_takes_its_options_in_order(options, permission, tool, subjects, reply):
    approver = Approver(ApprovalStrategy.model_validate({"type": "smart", "config": options}))
    assert approver.answer_permission(permission, tool, subjects).reply == reply


def test_of_two_files_with_one_name_the_one_that_opencode_took_is_the_agents(trace):
    files = [trace.write(f".opencode/agent/{name}.md", f"---\nname: One\n---\nI am {name}.\n") for name in "ab"]
    assert resolve_agent("a", [{"name": "One", "prompt": "I am b."}], Project.find()).file == files[1]


def journal_of(trace, scenario, *more):
    """What a recorder leaves that dies at the end of `scenario`."""
    session_id = json.loads((OPENCODE / scenario / "export.json").read_text())["info"]["id"]
    frames = filter(None, map(parse_frame, (OPENCODE / scenario / "events.sse").read_text().split("\n")))
    folder = LocalBackend(trace.store)
    folder.create()
    with closing(Journal(folder, Redactor([], {}))) as journal:
        recording = Recording(journal.append)
        recording.begin(session_id, {"run_id": "run"})
        for frame in (*frames, *(make(session_id) for make in more)):
            recording.add(frame)
    [path] = trace.store.glob(".*.journal")
    return path


def test_only_a_writing_command_recovers_a_journal(trace):
    path = journal_of(trace, "multi-turn-approval")
    path.write_bytes(path.read_bytes() + b'{"type": "message.upd')
    assert trace.rows("FROM traces") == []
    assert "Recovered" in trace.add(written("other")).err
    assert trace.rows("SELECT outcome, prompts, run_id FROM traces WHERE recorded") == [("interrupted", 3, "run")]
    assert not path.exists()


def test_half_a_secret_does_not_reach_the_journal(trace):
    def still_arriving(session_id):
        part = {"id": "prt_1", "messageID": "msg_1", "sessionID": session_id, "type": "text", "time": {"start": 1}}
        return {"type": "message.part.updated", "properties": {"part": part | {"text": API_KEY[:20]}}}

    assert API_KEY[:20] not in journal_of(trace, "401", still_arriving).read_text()


def test_a_damaged_journal_is_named_and_kept(trace):
    path = journal_of(trace, "question")
    path.write_bytes(b"\0" + path.read_bytes())
    done = trace("compact")
    assert (done.status, path.exists()) == (2, True)
    assert f"{path} is damaged" in done.err
