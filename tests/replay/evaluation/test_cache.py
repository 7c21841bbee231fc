"""What the cache spares a scoring, what it leaves alone, and that no fault of its own shows."""

import os
import re
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import replay
from evaluators.engine import cohorts, ledger
from evaluators.engine.cohorts import Cohorts
from evaluators.engine.view_cache import NOT_WORTH_KEEPING
from evaluators.rulebook.definitions import Rulebook
from replay.evaluation import batches
from tests.support.examples import bash, forbids, says, user, written
from tests.support.projects import prepared_once, use_own_rules_only
from tracestore import Store
from tracestore.backends import cache
from tracestore.config.project import Project
from tracestore.query.connection import Connection

ALONE = "compares_traces: false"
LINES = f"/*\n{ALONE}\n*/\nSELECT trace_id, seq, args ->> 'command' AS line FROM tool_calls WHERE 'own view' <> ''"
OWN = ("evaluate", "--rule", "own")


def rule(word, header=ALONE, message="line"):
    return f"/*\n{header}\n*/\nSELECT trace_id, seq, {message} AS message FROM lines WHERE line ^@ '{word}' -- own rule"


@pytest.fixture
@prepared_once
def five(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/views/lines.sql", LINES)
    trace.write("evals/rules/own.sql", rule("rm"))
    trace.store_written(*(written(f"t{n}", bash(f"rm ACME-{n}" if n % 2 else "ls")) for n in range(5)))


@pytest.fixture
def ran(monkeypatch):
    """A function that tells what has run since it was last asked: the view, and the rule, with how many traces."""
    seen, execute = [], Connection.execute

    def noting(connection, sql, *parameters):
        if found := re.search(r"own (view|rule)\b", sql):
            seen.append((found[1], connection.rows("SELECT count(*) FROM store.scope")[0][0]))
        execute(connection, sql, *parameters)

    def since():
        told = sorted(seen)
        seen.clear()
        return told

    monkeypatch.setattr(Connection, "execute", noting)
    return since


def root():
    return Path(os.environ["XDG_CACHE_HOME"], "tracestore")


def files():
    return sorted(root().glob("*/*"))


def cached_text():
    contents = filter(None, (file.read_bytes()[4:] for file in files()))
    return "".join(str(pq.read_table(pa.BufferReader(content)).to_pylist()) for content in contents)


@pytest.mark.usefixtures("five")
def test_only_what_changed_is_worked_out(trace, ran):
    first = trace(*OWN)
    assert ran() == [("rule", 5), ("view", 5)]
    assert (trace(*OWN), ran()) == (first, [])
    trace.write("evals/rules/own.sql", rule("ls"))
    assert (trace.json(*OWN)["summary"]["failed"], ran()) == (3, [("rule", 5)])
    trace.store_written(written("new", bash("ls")))
    assert (trace.json(*OWN)["summary"]["failed"], ran()) == (4, [("rule", 1), ("view", 1)])
    trace("compact")
    assert (trace.json(*OWN, "t0", "t1")["summary"]["failed"], ran()) == (1, [])
    assert (trace.json(*OWN, "--no-cache")["summary"]["failed"], ran()) == (4, [("rule", 6), ("view", 6)])


@pytest.mark.usefixtures("five")
@pytest.mark.parametrize("line", ["severity: info", "description: Careful.", "applies: FROM lines WHERE line = 'ls'"])
def test_a_change_to_the_header_alone_counts(trace, line):
    trace.write("evals/rules/own.sql", rule("rm", message="NULL"))
    before = trace.json(*OWN)
    trace.write("evals/rules/own.sql", rule("rm", f"{ALONE}\n{line}", "NULL"))
    assert before != trace.json(*OWN) == trace.json(*OWN, "--no-cache")


@pytest.mark.usefixtures("five")
def test_new_traces_beside_a_changed_rule_do_not_make_the_others_run_on_all(trace, ran):
    trace.write("evals/rules/other.sql", forbids("x", ALONE))
    trace(*OWN, "--rule", "other")
    trace.store_written(written("new", bash("rm y")))
    trace.write("evals/rules/other.sql", forbids("y", ALONE))
    ran()
    results = trace.results("--rule", "own", "--rule", "other")
    assert (results["new"]["rules"], ran()) == ({"other": "violate", "own": "violate"}, [("rule", 1), ("view", 1)])


@pytest.mark.usefixtures("five")
def test_a_rule_that_may_compare_traces_runs_each_time_on_cached_views(trace, ran):
    trace.write("evals/rules/own.sql", rule("rm", "", "count(*) OVER ()"))
    trace(*OWN)
    trace.store_written(written("new", bash("rm y")))
    ran()
    assert {v["message"] for each in trace.results("--rule", "own").values() for v in each["violations"]} == {"3"}
    assert ran() == [("rule", 6), ("view", 1)]


@pytest.mark.usefixtures("five")
def test_diff_sql_and_show_share_it(trace, ran):
    trace.write("looser/own.sql", rule("rm ACME-1"))
    trace(*OWN)
    ran()
    assert (trace.json("diff", "looser")["summary"]["flips"], ran()) == (1, [("rule", 5)])
    assert trace.rows("SELECT count(*) FROM violations JOIN lines USING (trace_id)") == [(2,)]
    assert (trace.json("show", "t1")["result"]["rules"], ran()) == ({"own": "violate"}, [])


@pytest.mark.usefixtures("five")
def test_batches_are_cached_one_by_one(trace, ran, monkeypatch):
    trace.write("evals/trace.yaml", {"profiles": {"openagent": {"rules": []}, "general": {"skip": "own", "rules": []}}})
    trace.store_written(written("other", bash("rm y"), agent="other"))
    whole = trace.json(*OWN, "--no-cache")
    monkeypatch.setattr(batches, "BATCH_EVENTS", 2)
    assert trace.json(*OWN) == whole
    ran()
    assert (trace.json(*OWN), ran()) == (whole, [])
    assert (trace.rows("SELECT count(*) FROM verdicts"), ran()) == ([(5,)], [])


@pytest.mark.usefixtures("five")
def test_many_small_imports_are_merged(trace, monkeypatch):
    monkeypatch.setattr(cohorts, "MOST_SMALL_COHORTS", 2)
    for number in range(5):
        trace(*OWN, f"t{number}")
    fresh = trace(*OWN, "--no-cache")
    before = len(files())
    assert [trace(*OWN), trace(*OWN)] == [fresh, fresh]
    assert len(files()) == before - 2 * 5 + 3  # one file of verdicts, one of outlines, and their list


@pytest.mark.usefixtures("five")
@pytest.mark.parametrize("value", ["now()", "random()", "current_timestamp", "(SELECT min(file_id) FROM events)"])
def test_what_depends_on_the_clock_chance_or_the_files_is_not_cached(trace, ran, value):
    trace.write("evals/rules/own.sql", rule("rm", message=value))
    trace(*OWN)
    ran()
    assert (trace(*OWN).status, ran()) == (1, [("rule", 5)])


@pytest.mark.usefixtures("five")
def test_a_view_keeps_types_that_parquet_would_change(trace):
    trace.write("evals/rules/views/sums.sql", f"/*\n{ALONE}\n*/ SELECT trace_id, sum(seq) AS n FROM events GROUP BY 1")
    assert [trace.rows("SELECT DISTINCT typeof(n) FROM sums") for _ in range(2)] == [[("HUGEINT",)]] * 2


def test_every_built_in_view_that_is_to_be_cached_can_be(trace, monkeypatch):
    kept, keep = {}, Cohorts.keep

    def noting(self, connection, fingerprint, rows, cohort):
        return kept.setdefault(rows.removeprefix("FROM ").strip('"'), keep(self, connection, fingerprint, rows, cohort))

    monkeypatch.setattr(Cohorts, "keep", noting)
    trace.store_written(written("t"))
    names = sorted(Rulebook.load(Project.find()).views.keys() - NOT_WORTH_KEEPING)
    assert trace("sql", " UNION ALL ".join(f"SELECT count(*) FROM {name}" for name in names)).status == 0
    assert [name for name in names if not kept.get(name)] == []


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def empty(file):
    file.write_bytes(b"")


def take_another_s_content(file):
    file.write_bytes(files()[-1].read_bytes())


def make_a_folder(file):
    file.unlink()
    file.mkdir()


@pytest.mark.usefixtures("five")
@pytest.mark.parametrize("damage", [flip_a_bit, make_a_folder, empty, take_another_s_content])
def test_damage_costs_only_time(trace, damage):
    fresh, fresh_part = trace(*OWN), trace(*OWN, "t1")
    for file in files():
        damage(file)
    assert [trace(*OWN, "t1"), trace(*OWN), trace(*OWN)] == [fresh_part, fresh, fresh]


@pytest.mark.usefixtures("five")
def test_so_does_a_cache_that_cannot_be_made_or_written(trace, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    fresh = trace(*OWN, "--no-cache")
    assert not root().exists()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        assert (trace(*OWN), files()) == (fresh, [])
    monkeypatch.setenv("XDG_CACHE_HOME", str(trace.write("a-file", "")))
    assert trace(*OWN) == fresh
    assert trace("delete", "t0", "--yes").status == 0


@pytest.mark.usefixtures("five")
def test_it_may_be_removed_in_the_middle_of_a_command(trace, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_EVENTS", 3)
    monkeypatch.setattr(ledger, "MANY_TRACES", 1)
    fresh, execute = trace(*OWN), Connection.execute

    def removing(connection, sql, *parameters):
        if "scores.outlines FROM read_parquet" in sql:
            shutil.rmtree(root())
        execute(connection, sql, *parameters)

    monkeypatch.setattr(Connection, "execute", removing)
    assert (trace(*OWN), root().exists()) == (fresh, False)


@pytest.mark.usefixtures("five")
def test_parallel_commands_share_it(trace, ran):
    fresh = trace(*OWN, "--no-cache")
    command = [sys.executable, "-m", "tracecli", *OWN]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [each.communicate()[0] for each in started] == [fresh.out] * 3
    ran()
    assert (trace(*OWN), ran()) == (fresh, [])


@pytest.mark.usefixtures("five")
def test_it_is_the_owner_s_alone(trace, monkeypatch):
    root().mkdir(0o755, parents=True)
    trace(*OWN)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (root(), files()[0].parent)} == {0o700}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files()} == {0o600}
    shutil.rmtree(files()[0].parent)
    monkeypatch.setattr(os, "getuid", lambda: root().stat().st_uid + 1)
    assert (trace(*OWN).status, files()) == (1, [])


@pytest.mark.usefixtures("five")
def test_what_is_old_or_was_used_longest_ago_goes(trace, monkeypatch, ran):
    trace(*OWN)
    monkeypatch.setattr(cache, "MOST_MINOR_FILES", 5)
    for word in "abcd":
        trace.write("evals/rules/own.sql", rule(word))
        trace(*OWN)
    ran()
    assert (trace(*OWN).status, ran(), len(files())) == (0, [], 5)
    monkeypatch.setattr(cache, "MOST_BYTES", room := sum(file.stat().st_size for file in files()) - 1)
    assert (trace(*OWN).status, ran()) == (0, [])
    assert 0 < sum(file.stat().st_size for file in files()) <= room
    for file in files():
        os.utime(file, (time.time(), time.time() - 31 * 86_400))
    assert (trace(*OWN).status, files()) == (0, [])


@pytest.mark.usefixtures("five")
@pytest.mark.parametrize("command", [("delete", "t1", "--yes"), ("redact",)])
def test_delete_and_redact_leave_no_text_in_it(trace, command):
    shutil.copytree(trace.store, "copy")
    for store in ("traces", "copy"):
        trace(*OWN, "--store", store)
    use_own_rules_only(trace, redact="ACME-1")
    assert (trace(*command, "--dry-run").status, "ACME-1" in cached_text()) == (0, True)
    assert (trace(*command).status, files()) == (0, [])
    trace(*OWN)
    assert ("ACME-1" in cached_text(), "ACME-3" in cached_text()) == (False, True)


@pytest.mark.usefixtures("five")
def test_nor_does_a_deletion_that_someone_else_made(trace, monkeypatch, tmp_path, ran):
    trace(*OWN, "t0", "t1")
    trace(*OWN)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_CACHE_HOME", str(tmp_path / "theirs"))
        trace("delete", "t1", "--yes")
    assert "ACME-1" in cached_text()
    ran()
    trace(*OWN)
    assert ("ACME-1" in cached_text(), ran()) == (False, [("rule", 1), ("view", 1)])


def test_python_uses_it_unless_the_store_says_not_to(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/own.sql", forbids("rm", ALONE))
    trace.store_written(written("t", user("Hello"), says("Hello.")))
    assert (replay.evaluate(Store(cache=False)).ok, files()) == (True, [])
    assert replay.evaluate().ok
    assert files()
