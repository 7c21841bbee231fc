"""What becomes of a stored trace when more of its log comes, or the same log after an upgrade."""

from dataclasses import replace

import pytest

from recorder.formats.base import ImportContext, Log, SessionInfo
from recorder.formats.claude_code import reader
from recorder.normalize import subagents
from tests.support.examples import API_KEY, bash, claude_line, claude_turn, json_lines, says, user, written
from tracestore.model.events import Event

PROMPTS = "SELECT text FROM messages WHERE author = 'human' ORDER BY seq"


def turns(trace, name, *numbers, **rest):
    return trace.write(name, json_lines(*(line for n in numbers for line in claude_turn(n, str(n), **rest))))


@pytest.mark.parametrize("parts", [[(0, 1), (2, 3, 4)], [(2, 3, 4), (0, 1)], [(0, 1, 2), (0, 1, 2, 3, 4), (1, 2)]])
def test_the_parts_of_a_trace_that_is_too_long_for_memory_add_up(trace, monkeypatch, parts):
    monkeypatch.setattr(subagents, "_PIECE_CHARACTERS", 3_000)
    for number, part in enumerate(parts):
        assert trace("import", turns(trace, f"{number}.jsonl", *part)).status == 0
    assert trace.rows(PROMPTS) == [(str(number),) for number in range(5)]


def store_misread(trace, *logs):
    """Store the logs as an earlier reader might have: with wrong counts, and an event too many."""
    [misread] = reader.read([Log(log, SessionInfo("s1")) for log in logs], ImportContext())
    for event in misread.events:
        event.input_tokens = event.input_tokens and 999
    misread.append(Event("model_call", "s1", ts=misread.events[-1].ts, input_tokens=999))
    trace.store_parsed([replace(misread, reader_version=None)])


@pytest.mark.parametrize("piece", [3_000, 1 << 20])
def test_a_log_that_is_imported_after_an_upgrade_mends_its_trace(trace, monkeypatch, piece):
    store_misread(trace, log := turns(trace, "s1.jsonl", 0, 1))
    monkeypatch.setattr(subagents, "_PIECE_CHARACTERS", piece)
    assert trace.json("import", log)["updated"] == 1
    assert trace.rows("SELECT input_tokens FROM traces") == [(40,)]


def test_mending_keeps_what_the_logs_no_longer_have(trace):
    lines = [
        claude_line(n, role, "Look.", isSidechain=True, agentId="a") for n, role in ((8, "user"), (9, "assistant"))
    ]
    store_misread(trace, turns(trace, "s1.jsonl", 0, 1), trace.write("gone/a.jsonl", json_lines(*lines)))
    assert trace.json("import", turns(trace, "start.jsonl", 0))["outranked"] == 1
    assert trace.json("import", "s1.jsonl")["updated"] == 1
    assert trace.rows("SELECT prompts, subagents, input_tokens FROM traces") == [(2, 1, 40 + 999)]


def test_mending_brings_back_no_secret(trace):
    store_misread(trace, turns(trace, "s1.jsonl", 0, output=API_KEY))
    trace("import", turns(trace, "s1.jsonl", 0, output="a secret that today's patterns miss"))
    assert trace.rows("SELECT contains(output, 'miss') FROM tool_calls") == [(False,)]


def test_a_written_trace_replaces_only_its_own_earlier_form(trace):
    trace.add(written("1", user("Fix it."), bash("ls"), agent="alpha"))
    other = trace.write("other.json", written("1", user("Hello."), says("Hello."), agent="beta"))
    for _ in range(2):
        done = trace("import", other)
        assert (done.status, "The id '1' is taken by a stored trace" in done.err) == (2, True)
    trace.add(written("1", user("Mend it."), agent="alpha"))
    trace.add(written("1", user("Mend it."), agent="gamma"))
    assert trace.rows("SELECT agent, tool_calls FROM traces") == [("gamma", 0)]
    assert trace.json("import", other, "--replace")["updated"] == 1
