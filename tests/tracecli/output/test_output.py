"""What `sql`, `list`, `show` and the report print."""

import csv
import io
import subprocess
import sys

import pytest

from tests.support.examples import OPENCODE, bash, read, says, user, write, written

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b31m\r[bold red]x[/] \u202e"


def test_sql_from_an_argument_a_file_or_standard_input(trace, monkeypatch):
    trace.add(written("t", bash("ls"), bash("ls"), write("a")))
    query = "select tool, count(*) n from tool_calls group by 1 order by n; -- é;"
    expected = (0, "tool   n\nwrite  1\nbash   2\n", "")
    assert trace("sql", query) == expected
    assert trace("sql", trace.write("q.sql", query)) == trace("sql", "--file", "q.sql") == expected
    for arguments in ([], ["-"]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(query.encode("utf-8-sig"))))
        assert trace("sql", *arguments) == expected


def test_json_keeps_types(trace):
    trace.add(written("t"))
    query = "SELECT 1.50 a, 'nan'::DOUBLE b, DATE '2026-01-02' c, {x: [NULL, true]} d, sum(1) e, 'é\x1b\x9b' f"
    assert trace.rows(query) == [(1.5, None, "2026-01-02", {"x": [None, True]}, 1, "é\x1b\x9b")]
    assert trace.json("sql", "FROM events LIMIT 0") == []


def test_csv_holds_no_formula(trace):
    trace.add(written("t"))
    done = trace("sql", "SELECT '=1+1' \"@a\", -2 b, 'x,\"y\"\nz' c, NULL d", "--format", "csv")
    assert list(csv.reader(io.StringIO(done.out))) == [["'@a", "b", "c", "d"], ["'=1+1", "-2", 'x,"y"\nz', ""]]


def test_markdown_holds_no_markup(trace):
    trace.add(written("t"))
    done = trace("sql", "SELECT 'a|b\n<img> [x](y) _z_' AS tool_name", "--format", "markdown")
    assert done.out == "| tool_name |\n| --- |\n| a\\|b<br>\\<img\\> \\[x\\](y) \\_z\\_ |\n"


@pytest.mark.parametrize(
    "query", ["SHOW TABLES", "DESCRIBE changes", "PIVOT events ON kind USING count(*) GROUP BY depth"]
)
def test_queries_that_are_not_spelled_select(trace, query):
    trace.add(written("t"))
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
    trace.add(written("t"))
    done = trace("sql", query.replace("FILE", str(trace.files()[0])))
    assert (done.status, done.out, done.err[:7]) == (2, "", "error: ")
    assert trace("verify").status == 0


@pytest.mark.parametrize(
    "command",
    [
        ["list"],
        ["show", "t"],
        ["show", "t", "--full"],
        ["show", "t", "--format", "json"],
        ["evaluate"],
        ["sql", "SELECT text::INT FROM messages"],
        *(["sql", "FROM events", "--format", style] for style in ("table", "json", "csv", "markdown")),
    ],
)
def test_stored_text_cannot_drive_the_terminal(trace, command):
    steps = [user(HOSTILE), says(HOSTILE), bash(HOSTILE, output=HOSTILE, exit=1), write(HOSTILE)]
    trace.add(written("t" + HOSTILE, *steps, note=HOSTILE, model=HOSTILE))
    done = trace(*command)
    printed = done.out + done.err
    assert "bold red" in printed
    assert not set(printed) & set("\x1b\x07\x9b\r\u202e")


def test_show_nests_subagents_and_puts_violations_in_place(trace):
    trace("import", OPENCODE / "delegation")
    lines = trace("show", "ses").out.split("\n")
    task = lines.index("  #15  task       task-manager: Ask task-manager")
    assert lines[4:6] == ["Turn 1", "   #0  human      Plan the fix for calc.py."]
    assert lines[task + 1].startswith("       ^ error approval-gate/missing-approval: delegated to task-manager")
    assert lines[task + 2].startswith("       ^ error context-loading/no-context-loaded: delegated to task-manager")
    assert lines[task + 3].startswith("  #16  │ parent     Load .tmp/context/")
    assert lines[-2] == "FAIL"


def test_list_is_newest_first_and_says_what_it_leaves_out(trace):
    trace.add(*(written(f"t{day}", started_at=f"2026-01-0{day}") for day in (1, 3, 2)))
    done = trace("list", "--limit", "2")
    assert [line.split()[0] for line in done.out.splitlines()] == ["trace", "t3", "t2"]
    assert "newest 2 of 3" in done.err
    assert len(trace.json("list")) == 3


def test_the_report_names_trace_event_and_reason(trace):
    trace.add(written("bad", user("No need to ask."), read("a.ts"), write("a.ts")))
    assert trace("evaluate") == (
        1,
        "FAIL  bad  openagent\n"
        "      #2 error context-loading/no-context-loaded: wrote a.ts at #2 without reading standards/code-quality.md\n"
        "\n"
        "1 trace: 0 passed, 1 failed\n",
        "",
    )


def test_the_report_stays_short_for_ten_thousand_traces(trace):
    trace.add(*(written(f"t{number}", write("a.ts") if number % 2 else says("Hi")) for number in range(10_000)))
    lines = trace("evaluate").out.splitlines()
    assert len(lines) < 130
    assert "… and 4,975 more that need a look; --all lists every trace." in lines
    assert lines[-1] == "10,000 traces: 5,000 passed, 5,000 failed"
    assert trace("evaluate", "--all").out.count("no-context-loaded") == 5_000


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--version"], {"duckdb", "pyarrow", "pydantic"}), (["evaluate"], {"httpx", "recorder"})],
)
def test_a_command_loads_only_what_it_needs(trace, arguments, unwanted):
    trace.add(written("t"))
    command = [sys.executable, "-X", "importtime", "-m", "tracecli", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted


def test_help_cuts_no_summary_short_and_shows_no_python_types(trace):
    assert "vcrpy cassettes, or copy them into another store." in " ".join(trace("--help").out.split())
    assert "PATH  Log files" in trace("import", "--help").out
    assert "compare [OPTIONS] A B\n" in trace("compare", "--help").out
