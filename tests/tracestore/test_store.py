"""Where a store lies, and what holds for every command that reads it."""

import pytest

from tests.support.examples import written
from tests.support.projects import use_own_rules_only
from tracestore import Store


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


def test_reading_writes_nothing(trace):
    use_own_rules_only(trace)
    trace.add(written("a"))
    (trace.store / ".trace-dead.journal").write_text("{}\n")
    before = {path: path.stat().st_mtime_ns for path in trace.root.rglob("*")}
    for command in (["evaluate", "--allow-empty"], ["list"], ["show", "a"], ["sql", "FROM events"], ["verify"]):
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
