"""`trace sql` and `replay.query`: what a query can see, that it can only read, and its result as a data frame."""

from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import replay
from tests.support.examples import bash, read, written
from tests.support.projects import add_greeting
from tracestore import TraceError


def test_sql_sees_verdicts_violations_and_labels(labelled):
    labelled("label", "alarm", "careful", "pass")
    query = """
        SELECT trace_id, v.verdict, t.verdict AS whole, label, seq, message
        FROM verdicts v JOIN trace_verdicts t USING (trace_id) LEFT JOIN violations USING (trace_id, rule)
        LEFT JOIN labels USING (trace_id, rule) WHERE trace_id IN ('alarm', 'clear') ORDER BY 1"""
    assert labelled.rows(query) == [
        ("alarm", "violate", "fail", "pass", 0, "format"),
        ("clear", "pass", "pass", None, None, None),
    ]


def test_shared_views_beside_verdicts_hold_every_trace(trace):
    profiles = {
        "openagent": {"rules": ["context-loading"]},
        "general": {"rules": [], "params": {"context_folders": "x"}},
    }
    trace.write("evals/trace.yaml", {"profiles": profiles})
    trace.store_written(written("a", read("x/a"), bash("echo > b")), written("b", read("x/a"), agent="other"))
    query = "SELECT trace_id, is_context FROM reads JOIN trace_verdicts USING (trace_id) ORDER BY 1"
    assert trace.rows(query) == [("a", False), ("b", False)]


@pytest.mark.parametrize(
    "query", ["SHOW TABLES", "DESCRIBE changes", "PIVOT events ON kind USING count(*) GROUP BY depth"]
)
def test_queries_that_are_not_spelled_select(trace, query):
    add_greeting(trace)
    assert trace.rows(query)


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO 'FILE'",
        "WITH x AS (COPY (SELECT 1) TO 'FILE') SELECT 1",
        "FROM read_text('written.json')",
        "SET enable_external_access = true",
        "SELECT 1; SELECT 2",
        "SELECT nope FROM events",
        "SELECT text::INT FROM events",
    ],
)
def test_sql_only_reads_the_store(trace, query):
    add_greeting(trace)
    done = trace("sql", query.replace("FILE", str(trace.files()[0])))
    assert (done.status, done.out, done.err[:7]) == (2, "", "error: ")
    assert trace("verify").status == 0


def test_a_query_gives_an_arrow_table_in_the_types_of_data_frames(labelled):
    sql = "SELECT rule, sum(seq + 1) AS total, INTERVAL 90 SECOND AS took FROM violations WHERE trace_id = ? GROUP BY 1"
    table = replay.query(sql, parameters=["alarm"])
    assert table.to_pylist() == [{"rule": "careful", "total": 1, "took": timedelta(seconds=90)}]
    assert table.schema.types == [pa.string(), pa.int64(), pa.duration("us")]
    assert labelled("sql", sql.replace("?", "'alarm'"), "-o", "out/found.parquet").status == 0
    assert pq.read_table("out/found.parquet") == table


def test_a_failed_export_replaces_nothing(trace):
    add_greeting(trace)
    [stored] = trace.files()
    trace("sql", "SELECT 1 AS n WHERE false", "-o", "kept.parquet")
    late = "SELECT if(range < 300000, '1', 'x')::INT FROM range(300001)"
    for sql, file, said in (
        (late, "kept.parquet", "Could not convert"),
        ("SELECT union_value(a := 1)", "kept.parquet", "Cast it to VARCHAR"),
        ("FROM traces", "traces/private/new.parquet", "lies in a store"),
        ("FROM traces", stored, "lies in a store"),
    ):
        done = trace("sql", sql, "-o", file)
        assert (done.status, said in done.err) == (2, True), done.err
    assert (pq.read_table("kept.parquet").to_pydict(), trace.files()) == ({"n": []}, [stored])


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("verdict", "Did you mean 'verdicts'"), ("Frictions", "Did you mean 'friction'"), ("sessions", " traces, ")],
)
def test_a_mistyped_view_suggests_one_of_ours(trace, name, remedy):
    add_greeting(trace)
    with pytest.raises(TraceError, match=f"no view '{name}'") as raised:
        replay.query(f"FROM {name}")
    assert remedy in raised.value.remedy


def test_a_broken_rule_stops_only_the_queries_that_need_verdicts(trace):
    trace.add(written("t", bash("ls")))
    trace.write("evals/rules/broken.sql", "SELEC")
    trace.write("evals/rules/views/mine.sql", "/* params: {most: 1} */ SELECT $most AS most FROM tool_calls")
    trace.write("evals/trace.yaml", {"profiles": {"openagent": {"rules": ["broken"], "params": {"most": 7}}}})
    plain, scored = trace("sql", "FROM mine", "--format", "csv"), trace("sql", "FROM verdicts")
    assert (plain.status, plain.out, "broken.sql" in plain.err) == (0, "most\n7\n", True)
    assert (scored.status, "broken.sql" in scored.err) == (2, True)
