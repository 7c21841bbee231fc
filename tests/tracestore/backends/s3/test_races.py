"""A bucket has no locks. Each test has another command get in at the worst moment."""

import functools
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recorder.ingest.pipeline import ingest
from recorder.ingest.redaction import Redactor
from tests.support.bucket import refusal
from tests.support.cli import parsed
from tests.support.examples import bash, claude_turn, forbids, json_lines, user, written
from tests.support.stores import put
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.backends.local import LocalBackend
from tracestore.backends.s3 import filesystem
from tracestore.backends.s3.backend import S3Backend
from tracestore.query import snapshot
from tracestore.query.snapshot import Snapshot
from tracestore.write import compaction, delete

pytestmark = pytest.mark.xdist_group("s3")

IDS = "SELECT DISTINCT trace_id FROM events ORDER BY 1"


@functools.cache
def two_files():
    with tempfile.TemporaryDirectory() as folder:
        for each in (written("a", bash("rm x")), written("b", bash("ls"))):
            ingest(LocalBackend(Path(folder)), parsed(each), Redactor([], {}))
        return {file.name: file.read_bytes() for file in Path(folder).glob("*.parquet")}


@pytest.fixture
def trace(trace, s3, monkeypatch):
    """A store of the traces `a` and `b`, in a file each."""
    # Else these small files would be fetched whole at the start, and never missed.
    monkeypatch.setattr(filesystem, "_FETCHING", "SET GLOBAL enable_external_file_cache = false")
    for name, content in two_files().items():
        put(f"{s3.url.removeprefix('s3://')}/{name}", content)
    return trace


@pytest.fixture
def before(monkeypatch):
    """`before(owner, name, rival)` runs `rival` once, just before the next call of that method."""
    waiting = []

    def arrange(owner, name, rival):
        real = getattr(owner, name)

        def overtaken(*arguments, **options):
            monkeypatch.setattr(owner, name, real)
            rival()
            waiting.remove(rival)
            return real(*arguments, **options)

        waiting.append(rival)
        monkeypatch.setattr(owner, name, overtaken)

    yield arrange
    assert not waiting, "the rival never ran"


@pytest.fixture
def once_open(monkeypatch):
    """`once_open(rival)` runs `rival` once, just after the next snapshot has been made."""
    real = snapshot.snapshot_of

    def arrange(rival):
        def overtaken(folder):
            monkeypatch.setattr(snapshot, "snapshot_of", real)
            opened = real(folder)
            rival()
            return opened

        monkeypatch.setattr(snapshot, "snapshot_of", overtaken)

    yield arrange
    assert snapshot.snapshot_of is real, "the rival never ran"


def compact():
    assert compaction.compact(backend_at(Store().path)).files_after == 1


def delete_a():
    delete.delete_traces(backend_at(Store().path), ["a"])


def test_a_listing_that_misses_both_the_old_files_and_the_new_is_made_again(trace, monkeypatch):
    real = S3Backend._list

    def torn(folder):
        monkeypatch.setattr(S3Backend, "_list", real)
        earlier = real(folder)
        compact()
        return [file for file in real(folder) if file in earlier]

    monkeypatch.setattr(S3Backend, "_list", torn)
    assert trace.rows(IDS) == [("a",), ("b",)]


@pytest.mark.parametrize(
    "command",
    [
        ["evaluate", "--rule", "careful"],
        ["sql", IDS],
        ["export"],
        pytest.param(["list"], marks=pytest.mark.thorough),
        pytest.param(["show", "a"], marks=pytest.mark.thorough),
        pytest.param(["diff", "old"], marks=pytest.mark.thorough),
    ],
    ids=lambda command: command[0],
)
def test_a_reader_whose_files_vanish_gives_the_same_answer(trace, once_open, command):
    trace.write("old/careful.sql", forbids("ls"))
    once_open(compact)
    overtaken = trace(*command)
    assert (overtaken, overtaken.err) == (trace(*command), "")


def test_a_reader_overtaken_by_a_delete_does_not_see_the_trace(trace, once_open):
    once_open(delete_a)
    assert Store().sql(IDS) == [{"trace_id": "b"}]


def test_a_scoring_in_batches_starts_again_too(trace, before, monkeypatch):
    whole = trace("evaluate", "--rule", "careful", "--no-cache")
    monkeypatch.setattr("replay.evaluation.batches.BATCH_EVENTS", 1)
    before(Snapshot, "shard", compact)
    assert trace("evaluate", "--rule", "careful") == whole


def test_a_reader_gives_up_on_a_store_that_never_settles(trace, monkeypatch):
    monkeypatch.setattr(snapshot, "_PAUSES", (0, 0))
    tokens = iter(range(6))
    monkeypatch.setattr(S3Backend, "_token", lambda _: next(tokens))
    done = trace("list")
    assert (done.status, "Try again when `trace compact`" in done.err) == (2, True)


def test_an_import_merges_with_a_copy_that_has_moved(trace, before):
    trace("import", trace.write("first.jsonl", json_lines(*claude_turn(0))))
    before(Snapshot, "events_of", compact)
    assert trace.json("import", trace.write("second.jsonl", json_lines(*claude_turn(1))))["updated"] == 1
    assert trace.rows("SELECT prompts FROM traces WHERE trace_id = 's1'") == [(2,)]


def test_an_import_finds_the_original_of_a_fork_that_has_moved(trace, once_open):
    start = claude_turn(0)
    trace("import", trace.write("s1.jsonl", json_lines(*start)))
    fork = json_lines(*({**line, "sessionId": "fork"} for line in start), *claude_turn(1, session="fork"))
    once_open(compact)
    assert trace("import", trace.write("fork.jsonl", fork)).status == 0
    assert trace.rows("SELECT prompts FROM traces WHERE trace_id = 'fork'") == [(1,)]


def test_two_writers_of_one_trace_leave_the_higher_revision(trace, before):
    logs = [trace.write(f"{turns}.jsonl", json_lines(*claude_turn(0), *claude_turn(1) * turns)) for turns in (0, 1)]
    before(S3Backend, "commit", lambda: trace("import", logs[1]))
    assert trace("import", logs[0]).status == 0
    assert trace.rows("SELECT prompts FROM traces WHERE trace_id = 's1'") == [(2,)]


def test_what_is_written_during_a_compaction_stays(trace, before):
    before(S3Backend, "remove", lambda: trace.add(written("a", user("new")), written("c")))
    compact()
    assert trace.rows(IDS) == [("a",), ("b",), ("c",)]
    assert trace.rows("SELECT text FROM events WHERE trace_id = 'a'") == [("new",)]


@pytest.mark.parametrize("moment", [(compaction, "repack"), (S3Backend, "remove")], ids=["reading", "removing"])
def test_two_compactions_at_once_lose_nothing(trace, before, moment):
    before(*moment, compact)
    compact()
    assert trace.json("verify") == {"files": 1, "traces": 2, "damaged": [], "doubled": []}


def test_a_compaction_that_began_earlier_does_not_bring_a_deleted_trace_back(trace, before):
    before(S3Backend, "commit", delete_a)
    compact()
    assert trace.rows(IDS) == [("b",)]
    assert trace.json("compact")["copies_dropped"] == 1


def test_an_import_that_began_earlier_does_not_bring_a_deleted_trace_back(trace, before):
    trace("import", trace.write("log.jsonl", json_lines(*claude_turn(0))))
    before(Snapshot, "events_of", lambda: delete.delete_traces(backend_at(Store().path), ["s1"]))
    assert trace("import", trace.write("log.jsonl", json_lines(*claude_turn(0), *claude_turn(1)))).status == 0
    assert trace.rows(IDS) == [("a",), ("b",)]


@pytest.mark.parametrize(
    "step",
    [("PUT", ".parquet"), pytest.param(("PUT", "token"), marks=pytest.mark.thorough), ("DELETE", ".parquet")],
    ids=" ".join,
)
def test_a_compaction_that_is_cut_off_loses_nothing(trace, s3, step):
    method, ending = step
    s3.intercept = lambda asked: asked.method == method and asked.path.endswith(ending) and refusal(403, "AccessDenied")
    assert "refused access" in trace("compact").err
    s3.intercept = None
    compact()
    assert trace.json("verify") == {"files": 1, "traces": 2, "damaged": [], "doubled": []}


@pytest.mark.thorough
def test_writers_a_compaction_and_a_reader_all_at_once(trace):
    logs = [trace.write(f"{number}.json", [written("shared"), written(f"own{number}")]) for number in range(2)]
    commands = [
        [sys.executable, "-m", "tracecli", *words] for words in [*(["import", log] for log in logs), ["compact"]]
    ]
    with ThreadPoolExecutor(3) as pool:
        runs = [pool.submit(subprocess.run, command, capture_output=True, text=True) for command in commands]
        for _ in range(3):
            assert {"a", "b"} <= {row["trace_id"] for row in Store().sql(IDS)}
    assert [(run.result().returncode, run.result().stderr) for run in runs] == [(0, "")] * 3
    counts = trace.rows("SELECT trace_id, count(*) FROM events GROUP BY 1 ORDER BY 1")
    assert counts == [("a", 1), ("b", 1), ("own0", 2), ("own1", 2), ("shared", 2)]


def test_an_import_that_has_committed_does_not_fail_for_a_compaction(trace, monkeypatch):
    real, tokens = S3Backend.commit, iter(range(99))

    def commit_as_files_begin_to_go(*arguments):
        committed = real(*arguments)
        monkeypatch.setattr(S3Backend, "_token", lambda _: next(tokens))
        return committed

    monkeypatch.setattr(S3Backend, "commit", commit_as_files_begin_to_go)
    assert "1 new" in trace.add(written("c")).out
