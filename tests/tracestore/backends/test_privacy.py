"""The private part of a store: what git takes, and what it does not."""

import shutil
import subprocess
import sys

import duckdb
import pytest
from standin import Says, StandIn

from recorder.ingest.journal import Journal
from recorder.ingest.redaction import Redactor
from tests.support.examples import LOGS, claude_turn, forbids, json_lines, written
from tests.support.projects import use_own_rules_only
from tests.support.traffic import ASKS_ONCE, recording, traffic_tape
from tracestore.backends.local import LocalBackend


@pytest.fixture(autouse=True)
def _tracked(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/careful.sql", forbids("ls"))
    trace.write(".gitignore", "/*.jsonl\n/*.json\n")
    trace("init")
    trace.commit()


def log(trace, session="diary", turns=1):
    lines = (line for number in range(turns) for line in claude_turn(number, f"Prompt {number}", session=session))
    return trace.write(f"{session}.jsonl", json_lines(*lines))


def in_git(trace):
    """What a teammate gets: each trace with its number of prompts, and the text of all other files."""
    trace.commit()
    names = trace.git("ls-files").split("\n")
    stored = [name for name in names if name.endswith(".parquet")]
    query = "SELECT trace_id, count(*) FILTER (author = 'human') FROM read_parquet(?) GROUP BY 1"
    traces = dict(duckdb.execute(query, [stored]).fetchall()) if stored else {}
    return traces, "".join((trace.root / name).read_text() for name in names if name not in stored)


def test_sessions_are_private_however_they_come_and_written_traces_are_not(trace):
    usual = trace.root.parent / "home/.claude/projects/p/found.jsonl"
    usual.parent.mkdir(parents=True)
    usual.write_text(json_lines(*claude_turn(0, session="found", cwd=str(trace.root))))
    done = trace("import")
    assert (done.status, "which git ignores" in done.err) == (0, True)
    listed = trace.write("list.json", [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}])
    assert trace("import", log(trace), listed, trace.write("sample.json", written("sample"))).status == 0
    assert trace("compact").status == trace("verify").status == 0
    assert (len(trace.json("list")), in_git(trace)[0]) == (4, {"sample": 1})
    assert (trace.store / "private").stat().st_mode & 0o777 == 0o700


def test_naming_the_store_or_a_case_shares_a_session_even_if_it_was_private(trace):
    logs = [log(trace, name) for name in ("named", "tied", "kept")]
    trace("import", *logs)
    assert "Moved 1 trace" in trace("import", logs[0], "--store", "traces").err
    trace("import", logs[1], "--case", trace.write("evals/a.yaml", {"prompt": "Prompt 0"}))
    assert (in_git(trace)[0], trace("verify").status) == ({"named": 1, "tied": 1}, 0)


def test_what_is_kept_about_a_private_trace_stays_with_it_until_it_is_shared(trace):
    trace("import", log(trace), log(trace, "regret"))
    assert "traces/private/labels.jsonl" in trace("label", "diary", "careful", "pass", "--note", "My diary.").out
    trace("delete", "regret", "--yes")
    gate = ("evaluate", "--baseline", "evals/baseline.json")
    assert [trace(*gate, *more).status for more in (["--update-baseline"], [])] == [0, 0]
    traces, text = in_git(trace)
    assert (traces, "diary" in text, "regret" in text) == ({}, False, False)
    assert trace.rows("SELECT trace_id, note FROM labels") == [("diary", "My diary.")]
    assert trace.json("import", "regret.jsonl")["deleted"] == 1

    assert trace("share").status == 2
    assert trace.json("share", "diary") == {"traces": ["diary"]}
    trace(*gate, "--update-baseline")
    traces, text = in_git(trace)
    assert (traces, "My diary." in text, '"diary", "verdict": "fail"' in text) == ({"diary": 1}, True, True)
    assert (len(trace.json("label")), len(trace.files())) == (1, 1)


def test_a_private_failure_still_fails_a_baseline(trace):
    trace.add(written("sample"))
    trace("evaluate", "--baseline", "evals/baseline.json", "--update-baseline")
    trace("import", log(trace))
    assert trace("evaluate", "--baseline", "evals/baseline.json").status == 1


def test_the_later_turns_of_a_shared_session_are_private_and_the_shared_ones_stay(trace):
    trace("import", log(trace), "--store", "traces")
    trace.add(written("sample"))
    trace("import", log(trace, turns=2))
    assert trace("compact").status == trace("verify").status == 0
    assert trace.rows("SELECT prompts FROM traces WHERE trace_id = 'diary'") == [(2,)]
    assert in_git(trace)[0] == {"diary": 1, "sample": 1}
    trace.write("evals/trace.yaml", {"redact": ["Prompt 0"]})
    trace("redact")
    assert duckdb.sql("FROM 'traces/**/*.parquet' WHERE text = 'Prompt 0'").fetchall() == []
    assert in_git(trace)[0] == {"diary": 1, "sample": 1}
    trace("delete", "diary", "--yes")
    assert (in_git(trace)[0], len(trace.files())) == ({"sample": 1}, 1)


def test_a_store_that_git_ignores_keeps_one_copy_and_can_be_opened_to_git(trace):
    shutil.rmtree(trace.store)
    trace.commit()
    trace("import", log(trace), "--store", "traces")
    assert "kept   traces/.gitignore" in trace("init").out
    trace("import", log(trace, turns=2))
    assert [file.parent.name for file in trace.files()] == ["private"]
    assert "wrote  traces/.gitignore" in trace("init").out
    trace.add(written("sample"))
    assert in_git(trace)[0] == {"sample": 1}


def test_a_copy_of_a_store_keeps_private_what_is_not_named(trace):
    trace("import", log(trace), log(trace, "named"), LOGS / "codex/fork")
    trace("export", "--to", "other")
    trace("export", "named", "--to", "other")
    query = "SELECT DISTINCT trace_id FROM 'other/*.parquet'"
    assert (duckdb.sql(query).fetchall(), len(trace.json("list", "--store", "other"))) == ([("named",)], 4)


def test_proxied_sessions_are_private_and_so_are_their_replays(trace, monkeypatch):
    program = ["--", sys.executable, "-c", ASKS_ONCE, "Hi"]
    with StandIn(Says("Hello")) as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
        assert trace("proxy", *program).status == 0
    assert trace("proxy", "--replay", "proxy_", "--save", *program).status == 0
    assert (len(trace.json("list")), in_git(trace)[0]) == (2, {})


def test_a_private_journal_is_recovered_into_the_private_part(trace):
    with recording(Says("Hello")) as agent:
        agent.text("Hi")
    journal = Journal(LocalBackend(trace.store, private=True), Redactor([], {}))
    tape = traffic_tape("cut", journal.append)
    tape.add_exchange(agent.trace.events[-1].exchange, {})
    journal.close()
    assert "Recovered cut" in trace("compact").err
    assert [file.parent.name for file in trace.files()] == ["private"]


def test_the_private_part_is_ignored_again_if_its_gitignore_has_gone(trace):
    trace("import", log(trace))
    (trace.store / "private/.gitignore").unlink()
    trace("import", log(trace, "second"))
    assert subprocess.run(["git", "check-ignore", "-q", trace.files()[0]]).returncode == 0
