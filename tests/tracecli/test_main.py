"""The entry point: its help, and what it loads."""

import subprocess
import sys

import pytest
import typer.main

from tests.support.projects import add_greeting, use_own_rules_only
from tracecli.app import app


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--version"], {"duckdb", "pyarrow", "pydantic"}), (["evaluate", "--allow-empty"], {"httpx", "recorder"})],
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
    assert "cassettes or cases, or copy them into another store." in " ".join(trace("--help").out.split())
    assert "PATH  Log files" in trace("import", "--help").out
    assert "compare [OPTIONS] A B\n" in trace("compare", "--help").out


def commands(command=None, words=()):
    command = command or typer.main.get_command(app)
    yield words, command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, (*words, name))


def test_no_option_of_any_command_is_dropped(trace):
    valued = [
        (words, option)
        for words, command in commands()
        for option in command.params
        if option.param_type_name == "option" and not option.is_flag
    ]
    single = [(words, option.opts[0]) for words, option in valued if not option.multiple]
    assert {(("delete",), "--until"), (("rules",), "--format"), (("rules", "score"), "--store")} < set(single)
    for words, name in single:
        done = trace(*words, name, "1", f"{name}=2")
        assert (done.status, f"{name} is given 2 times" in done.err) == (2, True), (words, done.err)


def test_an_unset_variable_does_not_stand_for_the_default(trace):
    add_greeting(trace)
    for option in ("--store", "--run"):
        done = trace("delete", "--where", "true", option, "", "--yes")
        assert (done.status, f"{option} has an empty value" in done.err, len(trace.files())) == (2, True, 1)


@pytest.mark.parametrize("wrap", ["raise KeyboardInterrupt", "raise ImportError from KeyboardInterrupt()"])
def test_ctrl_c_while_a_library_loads(trace, wrap):
    trace.write("typer.py", wrap)
    done = subprocess.run([sys.executable, "-m", "tracecli", "--help"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "error: Interrupted.\n")
