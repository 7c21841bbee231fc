import fcntl
import os
import shutil
import stat
import subprocess
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.examples import OPENCODE, says, user, written
from tracestore import Store, TraceError
from tracestore.backends import integrity
from tracestore.backends.local import LocalBackend
from tracestore.model.schema import FORMAT_KEY
from tracestore.write import compaction, parquet


def plain_count(trace):
    """What any Parquet reader sees."""
    with duckdb.connect() as connection:
        query = f"SELECT count(*), count(DISTINCT (trace_id, seq)) FROM read_parquet('{trace.store}/**/*.parquet')"
        return connection.execute(query).fetchone()


def rewrite(file, change, version="1"):
    table = change(pq.read_table(file)).replace_schema_metadata({FORMAT_KEY: version})
    file.unlink()
    pq.write_table(table, file.with_name("rewritten.parquet"))


@pytest.fixture
def stream(trace):
    """A growing log: the first `share` of a three-turn event stream."""
    lines = (OPENCODE / "multi-turn-approval/events.sse").read_text().split("\n")
    return lambda share: trace.write("log.sse", "\n".join(lines[: int(len(lines) * share)]) + "\n")


def test_a_new_store_is_private(trace):
    trace.add(written("a"))
    assert stat.S_IMODE(trace.store.stat().st_mode) == 0o700
    assert stat.S_IMODE(trace.files()[0].stat().st_mode) == 0o600
    assert (trace.store / ".gitignore").read_text() == "*\n"


def test_an_existing_folder_is_left_for_git(trace):
    trace.store.mkdir()
    trace.add(written("a"))
    assert [path.suffix for path in trace.store.iterdir() if path.is_file()] == [".parquet"]


def test_the_store_is_the_flag_then_the_variable_then_the_settings(trace, monkeypatch):
    trace.write("evals/trace.yaml", {"store": "settings"})
    (trace.root / "sub").mkdir()
    monkeypatch.chdir(trace.root / "sub")
    assert Store().path == trace.root / "settings"
    monkeypatch.setenv("TRACE_STORE", str(trace.root / "variable"))
    assert Store().path == trace.root / "variable"
    assert Store("flag").path == trace.root / "sub/flag"


def test_any_path_can_hold_a_store(trace):
    store = trace.root / "it's [a] st*re/agent=x"
    trace.add(written("a"), options=["--store", store])
    trace.add(written("b"), options=["--store", store])
    assert trace("compact", "--store", store).status == 0
    assert Store(store).sql("SELECT agent FROM traces WHERE trace_id = ?", "a") == [{"agent": "openagent"}]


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
    trace("import", stream(1), trace.write("same.json", written("same")))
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


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[40] ^= 0xFF
    file.write_bytes(data)


DAMAGE = {
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "emptied": lambda file: file.write_bytes(b""),
    "flipped": flip_a_byte,
    "foreign": lambda file: pq.write_table(pa.table({"x": [1]}), file),
}


@pytest.mark.parametrize("harm", DAMAGE)
def test_every_command_names_a_damaged_file(trace, harm):
    trace.add(written("a"))
    [damaged] = trace.files()
    trace.add(written("b"))
    DAMAGE[harm](damaged)
    before = trace.files()
    for command in (
        ["evaluate"],
        ["list"],
        ["show", "b"],
        ["sql", "FROM traces"],
        ["compact"],
        ["import", "written.json"],
    ):
        done = trace(*command)
        assert (done.status, damaged.name in done.err) == (2, True), command
    assert trace.files() == before
    assert trace("verify").status == 1
    assert [entry["file"] for entry in trace.json("verify")["damaged"]] == [str(damaged)]


def test_damage_beyond_the_quick_check_is_named_when_a_query_meets_it(trace, monkeypatch):
    monkeypatch.setattr(integrity, "_QUICK_CHECK_BYTES", 0)
    trace.add(written("a"))
    [file] = trace.files()
    data = file.read_bytes()
    file.write_bytes(data[:4] + b"\xff" * 500 + data[504:])
    assert file.name in trace("sql", "FROM events").err


def test_verify_finds_a_trace_that_is_not_whole(trace):
    trace.add(written("a"))
    rewrite(trace.files()[0], lambda table: table.slice(1))
    assert "trace a has 1 rows for 2 events" in trace("verify").out


def test_a_newer_format_is_refused_by_name(trace):
    trace.add(written("a"))
    rewrite(trace.files()[0], lambda table: table, version="99")
    done = trace("list")
    assert done.status == 2
    assert "rewritten.parquet has format version 99" in done.err
    assert "Upgrade" in done.err


def test_files_with_fewer_or_more_columns_open_and_compact_without_loss(trace):
    trace.add(written("old"))
    rewrite(trace.files()[0], lambda table: table.drop_columns("reply").append_column("later", pa.array([1, 2])))
    trace.add(written("new"))
    assert trace.rows("SELECT count(*), count(reply) FROM events") == [(4, 0)]
    trace("compact")
    assert pq.read_table(trace.files()[0])["later"].drop_null().to_pylist() == [1, 2]


def test_no_file_is_removed_under_a_reader(trace, monkeypatch):
    real = LocalBackend.exclusive
    monkeypatch.setattr(LocalBackend, "exclusive", lambda folder, _: real(folder, 0))
    trace.add(written("a", user("old")))
    [old] = trace.files()
    with LocalBackend(trace.store).shared():
        assert "trace compact" in trace.add(written("a", user("new"))).err
        with pytest.raises(TraceError, match="Another process"):
            compaction.compact(LocalBackend(trace.store))
        assert old.exists()
        assert trace.rows("SELECT text FROM events") == [("new",)]


def test_a_reader_holds_the_lock_until_its_last_row(trace):
    trace.add(written("a"))
    command = [sys.executable, "-m", "tracecli", "sql", "FROM range(1000000)", "--format", "csv"]
    descriptor = os.open(trace.store, os.O_RDONLY)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as reader:
        reader.stdout.readline()
        with pytest.raises(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        reader.stdout.close()
        assert (reader.stderr.read(), reader.wait()) == (b"", 0)
    os.close(descriptor)


def test_reading_writes_nothing(trace):
    trace.add(written("a"))
    (trace.store / ".trace-dead.journal").write_text("{}\n")
    before = {path: path.stat().st_mtime_ns for path in trace.root.rglob("*")}
    for command in (["evaluate"], ["list"], ["show", "a"], ["sql", "FROM events"], ["verify"]):
        assert trace(*command).status == 0
    assert {path: path.stat().st_mtime_ns for path in trace.root.rglob("*")} == before


def test_many_small_files_get_a_hint(trace, monkeypatch):
    monkeypatch.setattr("tracestore.query.health._SMALL_FILES_WORTH_PACKING", 2)
    trace.add(written("a"))
    assert trace("list").err == ""
    trace.add(written("b"))
    assert "trace compact" in trace("list").err


@pytest.mark.parametrize("command", [["evaluate"], ["list"], ["sql", "SELECT 1"], ["verify"], ["compact"]])
def test_a_missing_store_is_an_error_and_is_not_made(trace, command):
    done = trace(*command)
    assert (done.status, "There is no store" in done.err, trace.store.exists()) == (2, True, False)


def test_ctrl_c_while_the_database_opens_is_no_traceback(trace, monkeypatch):
    def interrupted(**_):
        raise RuntimeError("Query interrupted") from KeyboardInterrupt()

    trace.store_written(written("a"))
    monkeypatch.setattr("duckdb.connect", interrupted)
    assert trace("list") == (2, "", "error: Interrupted.\n")
