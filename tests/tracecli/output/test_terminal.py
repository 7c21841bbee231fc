"""What commands print is safe for a terminal."""

import pytest

from tests.support.examples import bash, says, user, write, written
from tests.support.projects import prepared_once, use_own_rules_only

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b31m\r[bold red]x[/] \u202e"


@prepared_once
def add_hostile(trace):
    use_own_rules_only(trace)
    trace.write("evals/rules/quoting.sql", "SELECT trace_id, seq, text AS message FROM messages")
    steps = [user(HOSTILE), says(HOSTILE), bash(HOSTILE, output=HOSTILE, exit=1), write(HOSTILE)]
    trace.add(written("t" + HOSTILE, *steps, note=HOSTILE, model=HOSTILE))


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
    add_hostile(trace)
    done = trace(*command)
    printed = done.out + done.err
    assert "bold red" in printed
    assert not set(printed) & set("\x1b\x07\x9b\r\u202e")
