"""Answers in a store: they follow their traces, and git merges them."""

import pyarrow.parquet as pq

from replay.evaluation import batches
from tests.support.examples import claude_turn, json_lines, says, user, written
from tests.support.judge import verdict
from tests.support.projects import use_own_rules_only

JUDGE = ("judge", "--yes", "--rule", "polite")


def greeting(name, text="Hello"):
    return written(name, user(name), says(text))


def on_disk(folder):
    """The trace of each answer in the files of a folder."""
    return sorted(name for file in folder.glob("*.answers") for name in pq.read_table(file)["trace_id"].to_pylist())


def test_answers_go_when_their_trace_is_deleted_or_redacted(trace, judge):
    trace.add(greeting("a"), greeting("b", "ACME-12345678"), greeting("c"), greeting("d", "ACME-87654321"))
    judge.decide = lambda _: verdict("pass", reason="See ACME-11112222.")
    trace(*JUDGE)
    trace.add(greeting("d"))
    assert trace("delete", "a", "--yes").status == 0
    assert on_disk(trace.store) == ["b", "c", "d"]
    use_own_rules_only(trace, judge="openai/small", redact=r"ACME-\d+")
    assert trace("redact").status == 0
    assert on_disk(trace.store) == ["c"]
    assert trace.rows("SELECT verdict, reason FROM answers") == [("pass", "See [REDACTED:custom].")]


def test_git_merges_the_answers_of_two_branches(trace, judge):
    trace.add(*map(greeting, "abcdef"))
    (trace.store / ".gitignore").unlink()
    trace(*JUDGE, *"abc")
    trace.commit()
    trace.git("checkout", "-qb", "other")
    judge.script = ["no judgement"]
    trace(*JUDGE, "d")
    trace(*JUDGE, "e", "f")
    trace("compact")
    trace.commit()
    trace.git("checkout", "-q", "main")
    judge.script = [verdict("violate")]
    trace(*JUDGE, "d")
    trace("compact")
    trace("delete", "f", "--yes")
    trace.commit()
    trace.git("merge", "other", "--no-edit")
    answers = [(name, "violate" if name == "d" else "pass") for name in "abcde"]
    assert trace.rows("SELECT trace_id, verdict FROM answers ORDER BY 1") == answers
    trace("compact")
    assert (on_disk(trace.store), len(list(trace.store.glob("*.answers")))) == (list("abcde"), 1)


def test_a_private_trace_s_answers_are_private_until_it_is_shared(trace, judge, tmp_path):
    for name in ("s1", "s2"):
        (log := tmp_path / f"home/.claude/projects/shop/{name}.jsonl").parent.mkdir(parents=True, exist_ok=True)
        log.write_text(json_lines(*claude_turn(0, name, session=name, cwd=str(trace.root))))
    assert trace("import").status == trace(*JUDGE).status == 0
    assert (on_disk(trace.store), on_disk(trace.store / "private")) == ([], ["s1", "s2"])
    trace("share", "s1")
    assert (on_disk(trace.store), on_disk(trace.store / "private")) == (["s1"], ["s2"])
    for _ in range(2):
        assert trace("export", "--to", tmp_path / "copy").status == 0
    assert (on_disk(tmp_path / "copy"), on_disk(tmp_path / "copy/private")) == (["s1"], ["s2"])


def test_a_damaged_file_of_answers_is_named(trace, judge):
    trace.add(greeting("a"))
    trace(*JUDGE)
    assert trace("verify").status == 0
    [file] = trace.store.glob("*.answers")
    file.write_bytes(file.read_bytes().replace(b"PAR1", b"PAR2", 1))
    assert f"{file} is damaged" in trace("evaluate").err
    assert trace("verify").status == 1


def test_batches_and_a_bucket_have_the_answers_too(trace, judge, s3, monkeypatch):
    monkeypatch.setenv("TRACE_STORE", s3.url)
    monkeypatch.setattr(batches, "BATCH_EVENTS", 3)
    trace.add(greeting("a", "dunce"), greeting("b"), greeting("c"))
    assert trace(*JUDGE).status == trace("delete", "c", "--yes").status == 0
    assert {name: result["verdict"] for name, result in trace.results().items()} == {"a": "fail", "b": "pass"}
