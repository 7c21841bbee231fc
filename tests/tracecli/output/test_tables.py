"""Rows as JSON, CSV and Markdown."""

import csv
import io

from tests.support.projects import add_greeting


def test_json_keeps_types(trace):
    add_greeting(trace)
    query = "SELECT 1.50 a, 'nan'::DOUBLE b, DATE '2026-01-02' c, {x: [NULL, true]} d, sum(1) e, 'é\x1b\x9b' f"
    assert trace.rows(query) == [(1.5, None, "2026-01-02", {"x": [None, True]}, 1, "é\x1b\x9b")]
    assert trace.json("sql", "FROM events LIMIT 0") == []


def test_csv_holds_no_formula(trace):
    add_greeting(trace)
    done = trace("sql", "SELECT '=1+1' \"@a\", -2 b, 'x,\"y\"\nz' c, NULL d", "--format", "csv")
    assert list(csv.reader(io.StringIO(done.out))) == [["'@a", "b", "c", "d"], ["'=1+1", "-2", 'x,"y"\nz', ""]]


def test_markdown_holds_no_markup(trace):
    add_greeting(trace)
    done = trace("sql", "SELECT 'a|b\n<img> [x](y) _z_' AS tool_name", "--format", "markdown")
    assert done.out == "| tool_name |\n| --- |\n| a\\|b<br>\\<img\\> \\[x\\](y) \\_z\\_ |\n"
