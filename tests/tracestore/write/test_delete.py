"""`trace delete`, and the tombstones that it leaves."""

import io
import shutil
import sys

import duckdb
import pytest

from tests.support.examples import claude_turn, json_lines, user, written
from tests.support.projects import prepared_once
from tracestore.write import compaction

IDS = "SELECT trace_id FROM traces ORDER BY 1"


@pytest.fixture(autouse=True)
@prepared_once
def _stored(trace):
    trace.add(
        written("old", user("Private words"), started_at="2020-01-01"),
        written("new", started_at="2999-01-01"),
        written("undated"),
    )


def on_disk(trace):
    return duckdb.sql(f"SELECT DISTINCT trace_id FROM '{trace.store}/*.parquet' ORDER BY 1").fetchall()


def test_by_age_with_the_bytes(trace):
    done = trace("delete", "--until", "30d", "--yes")
    assert ("old" in done.out, "new" in done.out, "1 undated" in done.err) == (True, False, True)
    assert on_disk(trace) == trace.rows(IDS) == [("new",), ("undated",)]


def test_an_old_session_that_went_on_is_not_old(trace):
    lines = [*claude_turn(0, timestamp="2020-01-01T00:00Z"), *claude_turn(1, timestamp="2020-06-01T00:00Z")]
    trace("import", trace.write("s1.jsonl", json_lines(*lines)))
    for gone in (["old"], []):
        assert trace.json("delete", "--until", "2020-02-01", "--yes")["traces"] == gone
    assert trace.json("delete", "--until", "2020-07-01", "--yes")["traces"] == ["s1"]


def test_nothing_goes_without_a_selection_and_a_yes(trace, monkeypatch):
    statuses = [
        trace("delete", *arguments).status for arguments in (["--yes"], ["", "--yes"], ["old"], ["old", "--dry-run"])
    ]
    assert (statuses, len(on_disk(trace))) == ([2, 2, 2, 0], 3)
    for answer, left in (("\n", 3), ("y\n", 2)):
        terminal = io.StringIO(answer)
        terminal.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", terminal)
        assert "Delete 1 trace" in trace("delete", "old").err
        assert len(on_disk(trace)) == left


def test_neither_an_import_nor_a_merge_brings_it_back(trace):
    [theirs] = trace.files()
    shutil.copytree(trace.store, "branch")
    trace("delete", "old", "--yes")
    assert trace.json("import", "written.json")["deleted"] == 1
    assert trace.json("export", "--store", "branch", "--to", "traces")["deleted"] == 1
    shutil.copy(trace.root / "branch" / theirs.name, theirs)
    assert (trace.rows(IDS), trace("verify").status) == ([("new",), ("undated",)], 1)
    trace("compact")
    assert on_disk(trace) == [("new",), ("undated",)]
    assert trace.json("import", "written.json", "--replace")["added"] == 1
    assert len(trace.rows(IDS)) == 3


def test_a_failure_after_the_marker_is_told_and_mended_by_compacting(trace, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(compaction, "repack", full_disk)
        done = trace("delete", "old", "new", "undated", "--yes")
    assert (done.status, "bytes remain" in done.err, trace.rows(IDS)) == (2, True, [])
    trace("compact")
    assert trace.files() == []


def test_a_damaged_marker_stops_a_reader(trace):
    trace("delete", "old", "--yes")
    next(trace.store.glob("*.deleted")).write_text("{")
    done = trace("list")
    assert (done.status, "is damaged" in done.err) == (2, True)
