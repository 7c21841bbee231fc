"""What a stored trace hides stays hidden when its log is imported again."""

from dataclasses import replace

from recorder.normalize import subagents
from recorder.normalize.jsontext import without
from tests.support.examples import API_KEY, bash, claude_line, claude_turn, json_lines, user, written
from tests.support.stores import on_disk
from tracestore.backends.local import LocalBackend
from tracestore.model.arrow import from_rows
from tracestore.query.reader import read
from tracestore.write.writer import Writer

VALUE = "q8Zr2mVx" + "7Lp4Tn6W"


def import_with_the_variable(trace, monkeypatch, log):
    with monkeypatch.context() as patch:
        patch.setenv("SHOP_API_KEY", VALUE)
        assert trace("import", log).status == 0
    assert VALUE not in on_disk(trace.store)


def call_with(value):
    use = {
        "type": "tool_use",
        "id": "t",
        "name": "Bash",
        "input": {"command": f"login {value} > {value}.txt", value: 1},
    }
    return claude_line(4, "assistant", [use])


def test_a_grown_log_hides_the_value_in_old_and_new_turns(trace, monkeypatch):
    lines = [*claude_turn(0, f"Use {VALUE} or {VALUE}", output=VALUE), call_with(VALUE)]
    import_with_the_variable(trace, monkeypatch, log := trace.write("s1.jsonl", json_lines(*lines)))
    notes = "SELECT seq, extra ->> 'secrets' FROM events WHERE redactions > 0 ORDER BY seq"
    before = trace.rows(notes)
    trace.write("evals/trace.yaml", {"redact": ["nothing at all"]})  # which has the log read again
    assert trace.json("import", log)["unchanged"] == 1

    result = claude_line(5, "user", [{"type": "tool_result", "tool_use_id": "t", "content": f"Welcome, {VALUE}!"}])
    log.write_text(json_lines(*lines, result, *claude_turn(2, f"Again: {VALUE}.")))
    assert trace.json("import", log)["updated"] == 1
    assert VALUE not in on_disk(trace.store)
    assert trace.rows("SELECT text FROM messages WHERE author = 'human'")[1] == ("Again: [REDACTED:environment].",)
    assert trace.rows(notes)[: len(before)] == before

    trace("import", log, "--replace")
    assert trace.rows("SELECT redactions FROM traces") == [(0,)]


def test_a_pattern_that_was_used_once_and_removed(trace):
    log = trace.write("s1.jsonl", json_lines(*claude_turn(0, "Ask Ann.")))
    trace("import", log)
    settings = trace.write("evals/trace.yaml", {"redact": ["Ann"]})
    trace("redact")
    settings.unlink()
    log.write_text(json_lines(*claude_turn(0, "Ask Ann."), *claude_turn(1, "Thanks")))
    trace("import", log)
    assert trace.rows("SELECT text FROM messages WHERE author = 'human'") == [("Ask [REDACTED:custom].",), ("Thanks",)]


def test_an_edited_written_trace_keeps_its_edit_and_not_the_value(trace, monkeypatch):
    steps = [user(f"Use {VALUE}"), bash(f"login {VALUE}"), user("Thanks")]
    import_with_the_variable(trace, monkeypatch, trace.write("written.json", [written("t", *steps)]))
    trace.add(written("t", steps[0], bash(f"logout {VALUE}"), user("Bye")))
    assert VALUE not in on_disk(trace.store)
    assert trace.rows("SELECT args ->> 'command' FROM tool_calls") == [("logout [REDACTED:environment]",)]


def test_a_log_that_is_too_long_for_memory(trace, monkeypatch):
    monkeypatch.setattr(subagents, "_PIECE_CHARACTERS", 3_000)
    turns = [claude_turn(number, output=f"{number}: {VALUE}") for number in range(12)]
    log = trace.write("s1.jsonl", json_lines(*(line for turn in turns[:10] for line in turn)))
    import_with_the_variable(trace, monkeypatch, log)
    log.write_text(json_lines(*(line for turn in turns for line in turn)))
    trace("import", log)
    assert (VALUE in on_disk(trace.store), trace.rows("SELECT prompts, redactions FROM traces")) == (False, [(12, 12)])


def test_a_new_reader_may_give_the_event_another_id_and_place(trace, monkeypatch):
    output = f"The account is ready, with {VALUE} as its login."
    log = trace.write("s1.jsonl", json_lines(*claude_turn(1, output=output)))
    import_with_the_variable(trace, monkeypatch, log)
    log.write_text(json_lines(*claude_turn(0), *claude_turn(1, output=f"Done. {output}")).replace("s1-t1", "other"))
    assert trace.json("import", log)["updated"] == 1
    assert VALUE not in on_disk(trace.store)


def test_a_secret_that_an_earlier_version_hid_without_judging_it_is_judged(trace):
    log = trace.write("s1.jsonl", json_lines(*claude_turn(0, output=f"key: {API_KEY}")))
    trace("import", log, "--store", "fresh")
    with read(trace.root / "fresh") as snapshot:
        old = replace(from_rows(snapshot.events_of("s1")), reader_version=None)
    for event in old.events:
        event.extra = without(event.extra or {}, "secrets") or None
    Writer(LocalBackend(trace.store)).write([[old]])
    trace("import", log)
    notes = "SELECT extra ->> '$.secrets[0].kind' FROM events WHERE redactions > 0"
    assert trace.rows(notes) == [("api-key",)]
