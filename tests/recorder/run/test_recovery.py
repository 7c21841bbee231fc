"""The journals of dead recorders. Those that the first release wrote are tried in `test_kept_stores.py`."""

import json
from contextlib import closing

import pytest

from recorder.drivers import registry
from recorder.drivers.opencode.event_log import EventLog
from recorder.drivers.recording import Recording
from recorder.formats.opencode.sessions import parse_frame
from recorder.ingest.journal import Journal
from recorder.ingest.redaction import Redactor
from tests.support.examples import API_KEY, OPENCODE, written
from tests.support.scripts import CALLS, answers, reads, runs, write_case
from tracestore.backends.local import LocalBackend


def journal_of(trace, scenario, *more):
    """Write what a recorder leaves that dies at the end of OpenCode's `scenario`, and return its path."""
    session_id = json.loads((OPENCODE / scenario / "export.json").read_text())["info"]["id"]
    frames = filter(None, map(parse_frame, (OPENCODE / scenario / "events.sse").read_text().split("\n")))
    folder = LocalBackend(trace.store)
    folder.create()
    with closing(Journal(folder, Redactor([], {}))) as journal:
        recording = Recording(EventLog(), journal.append)
        recording.begin("opencode", session_id, {"run_id": "run"})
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


class Killed(BaseException):
    """The end of a recorder that has no time to store its trace."""


def killed_on_the_fake(trace, fake):
    """Record a case whose recorder dies in its second call, and return the journal."""

    def kill():
        raise Killed

    fake.commands[command := f"echo {API_KEY}"] = kill
    write_case(trace.root, [reads("README.md"), runs(command)])
    with pytest.raises(Killed):
        trace("record", "--scripted")
    [path] = trace.store.glob(".*.journal")
    return path


def test_the_next_run_recovers_a_journal_before_it_starts_an_agent(trace, fake):
    path = killed_on_the_fake(trace, fake)
    assert API_KEY not in path.read_text()
    write_case(trace.root, [answers()])
    left_at_the_start = []
    fake.on_start = lambda _: left_at_the_start.append(path.exists())
    assert "Recovered fake_" in trace("record", "--scripted", "--no-evaluators").err
    assert left_at_the_start == [False]
    assert trace.rows("SELECT source, outcome, case_path FROM traces ORDER BY started_at") == [
        ("opencode", "interrupted", "evals/case.yaml"),
        ("opencode", "completed", "evals/case.yaml"),
    ]
    assert trace.rows(CALLS) == [("read", "ok"), ("bash", "unfinished")]


def test_a_journal_is_read_by_its_own_driver_and_kept_if_that_is_unknown(trace, fake, monkeypatch):
    path = killed_on_the_fake(trace, fake)
    with monkeypatch.context() as without_it:
        without_it.delitem(registry.DRIVERS, "opencode")
        done = trace("compact")
    assert (done.status, f"{path} is of the unknown driver 'opencode'" in done.err) == (2, True)
    assert "Recovered fake_" in trace("compact").err
