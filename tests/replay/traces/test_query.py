"""`trace sql`: what a query can see, and that it can only read."""

import pytest

from tests.support.examples import bash, read, written
from tests.support.projects import add_greeting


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
