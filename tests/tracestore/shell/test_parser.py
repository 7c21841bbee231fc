"""A shell line as its simple commands."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracestore.shell import parser
from tracestore.shell.parser import parse


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m 'rm -rf; cat x' && ls", [("git", "commit", "-m", "rm -rf; cat x"), ("ls",)]),
        ('CI=1 npm test "a b"', [("npm", "test", "a b")]),
        ("echo $(date +%s)", [("echo", "$(date +%s)"), ("date", "+%s")]),
        ("bash -lc 'make all'", [("bash", "-lc", "make all"), ("make", "all")]),
        ("for f in a; do wc $f; done", [("wc", "a")]),
        ("cat <<EOF\nrm -rf /\nEOF", [("cat",)]),
    ],
)
def test_simple_commands(line, expected):
    assert [(command.program, *command.args) for command in parse(line)] == expected


def test_pipes():
    commands = parse("cd a && pytest 2>&1 | grep x | tail -n 3; ls")
    assert [(c.program, c.piped_in, c.piped_out) for c in commands] == [
        ("cd", False, False),
        ("pytest", False, True),
        ("grep", True, True),
        ("tail", True, False),
        ("ls", False, False),
    ]


def test_a_very_long_line():
    assert len(parse(" && ".join(["true"] * 3000))) == 3000


@given(st.lists(st.text("ab '\"\\$*", min_size=1), max_size=4))
def test_quoted_words_come_back_from_a_shell_line(words):
    assert [command.args for command in parser.parse(shlex.join(["echo", *words]))] == [tuple(words)]
