"""Which copy of a trace the store keeps, and in which files."""

import shutil

import duckdb
import pytest

from tests.support.examples import OPENCODE, says, user, written
from tracestore.write import parquet


def plain_count(trace):
    """What any Parquet reader sees."""
    with duckdb.connect() as connection:
        query = f"SELECT count(*), count(DISTINCT (trace_id, seq)) FROM read_parquet('{trace.store}/**/*.parquet')"
        return connection.execute(query).fetchone()


@pytest.fixture
def stream(trace):
    """A growing log: the first `share` of a three-turn event stream."""
    lines = (OPENCODE / "multi-turn-approval/events.sse").read_text().split("\n")
    return lambda share: trace.write("log.sse", "\n".join(lines[: int(len(lines) * share)]) + "\n")


def test_unchanged_input_writes_nothing(trace):
    trace("import", OPENCODE)
    before = trace.files()
    assert len(before) == 1
    assert trace.json("import", OPENCODE)["unchanged"] == 14
    assert trace.json("import", OPENCODE, "--replace")["unchanged"] == 14
    assert trace.files() == before


def test_a_grown_log_replaces_and_a_shorter_one_does_not(trace, stream):
    trace.add(written("neighbour"))
    trace("import", stream(0.6))
    trace("compact")
    assert trace.json("import", stream(1))["updated"] == 1
    assert trace.json("import", stream(0.6))["outranked"] == 1
    assert trace.rows("SELECT prompts, outcome FROM traces ORDER BY 1") == [(1, "completed"), (3, "completed")]
    assert plain_count(trace) == (17, 17)


def test_replace_lets_a_shorter_log_win_until_it_grows(trace, stream):
    trace("import", stream(1))
    trace("import", stream(0.6), "--replace")
    assert trace.rows("SELECT prompts < 3 FROM traces") == [(True,)]
    trace("import", stream(1))
    assert trace.rows("SELECT prompts FROM traces") == [(3,)]


def test_a_tie_to_a_case_survives_later_imports(trace, stream):
    trace("import", stream(0.6))
    trace("import", stream(0.6), "--case", trace.write("evals/a.yaml", {"prompt": "Hi"}))
    trace("import", stream(1))
    assert trace.rows("SELECT case_path, prompts FROM traces") == [("evals/a.yaml", 3)]


def test_an_edited_written_trace_wins_even_if_shorter(trace):
    trace.add(written("a", user("One"), says("Two"), user("Three")))
    trace.add(written("a", user("Only")))
    assert trace.rows("SELECT text FROM events") == [("Only",)]
    assert plain_count(trace) == (1, 1)


def test_merged_stores_show_each_trace_once_and_compact_tidies_up(trace, stream):
    trace("import", stream(1), trace.write("same.json", written("same")), "--store", "traces")
    trace("import", stream(0.6), "same.json", trace.write("theirs.json", written("theirs")), "--store", "branch")
    shutil.copytree("branch", trace.store / "merged")
    shutil.copy(trace.files()[0], trace.store / "copy.parquet")
    expected = [(15,), (2,), (2,)]
    assert trace.rows("SELECT count(*) FROM events GROUP BY trace_id ORDER BY 1 DESC") == expected

    verified = trace("verify")
    assert verified.status == 1
    assert all(file.name in verified.out for file in trace.files())

    assert trace.json("compact") == {"files_before": 3, "files_after": 1, "copies_dropped": 4}
    assert trace.rows("SELECT count(*) FROM events GROUP BY trace_id ORDER BY 1 DESC") == expected
    assert plain_count(trace) == (19, 19)
    assert trace("verify").status == 0


def test_two_branches_that_each_tidy_up_lose_nothing_when_merged(trace):
    trace.add(written("a"))
    shutil.copy(trace.files()[0], trace.store / "copy.parquet")
    doubled = set(trace.files())
    trace.add(written("b"))
    assert not doubled & set(trace.files())
    assert trace.rows("SELECT trace_id FROM traces ORDER BY 1") == [("a",), ("b",)]


def test_a_large_import_is_split_between_traces(trace, monkeypatch):
    monkeypatch.setattr("recorder.ingest.pipeline._BATCH_EVENTS", 3)
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 1)
    monkeypatch.setattr(parquet, "FILE_BYTES", 1)
    trace.add(*(written(f"t{number}") for number in range(6)))
    assert len(trace.files()) == 3
    assert trace.rows("SELECT DISTINCT count(DISTINCT file_id) FROM events GROUP BY trace_id") == [(1,)]
