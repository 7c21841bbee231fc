"""Where `trace sql` takes its query from."""

import io
import sys

from tests.support.examples import bash, write, written


def test_sql_from_an_argument_a_file_or_standard_input(trace, monkeypatch):
    trace.add(written("t", bash("ls"), bash("ls"), write("a")))
    query = "select tool, count(*) n from tool_calls group by 1 order by n; -- é;"
    expected = (0, "tool   n\nwrite  1\nbash   2\n", "")
    assert trace("sql", query) == expected
    assert trace("sql", trace.write("q.sql", query)) == trace("sql", "--file", "q.sql") == expected
    for arguments in ([], ["-"]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(query.encode("utf-8-sig"))))
        assert trace("sql", *arguments) == expected
