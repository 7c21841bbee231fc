"""The entry point: its help, and what it loads."""

import subprocess
import sys

import pytest

from tests.support.projects import add_greeting, use_own_rules_only


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--version"], {"duckdb", "pyarrow", "pydantic"}), (["evaluate"], {"httpx", "recorder"})],
)
def test_a_command_loads_only_what_it_needs(trace, arguments, unwanted):
    add_greeting(trace)
    use_own_rules_only(trace)
    command = [sys.executable, "-X", "importtime", "-m", "tracecli", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted


def test_help_cuts_no_summary_short_and_shows_no_python_types(trace):
    assert "vcrpy cassettes, or copy them into another store." in " ".join(trace("--help").out.split())
    assert "PATH  Log files" in trace("import", "--help").out
    assert "compare [OPTIONS] A B\n" in trace("compare", "--help").out
