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
        ("bash <<EOF\nrm a\nEOF", [("bash",), ("rm", "a")]),
        ("""D="a b"; echo "x $D/c" '$D' ${D}""", [("echo", "x a b/c", "$D", "a", "b")]),
        ('PUSH="git push"; F=-f; $PUSH $F', [("git", "push", "-f")]),
        ("A=a; B=$A/b; (B=c); echo $B", [("echo", "a/b")]),
        ("A=a; A=$(date); echo $A", [("date",), ("echo", "$A")]),
        ("A=a; read A; echo $A ${A%x}", [("read", "A"), ("echo", "$A", "${A%x}")]),
        ("A=a echo $A", [("echo", "$A")]),
    ],
)
def test_simple_commands(line, expected):
    assert [(step.command.program, *step.command.args) for step in parse(line)] == expected


def test_pipes():
    steps = parse("# why\ncd a && pytest 2>&1 | grep x | tail -n 3\nls $(pwd) || (sh -c make | wc)")
    assert [(s.follows, s.command.program, s.command.piped_in, s.command.piped_out) for s in steps if not s.opens] == [
        (None, "cd", False, False),
        ("&&", "pytest", False, True),
        ("|", "grep", True, True),
        ("|", "tail", True, False),
        (";", "ls", False, False),
        ("$(", "pwd", False, False),
        ("||", "make", False, True),
        ("|", "wc", True, False),
    ]


def test_a_very_long_line():
    assert len(parse(" && ".join(["true"] * 3000))) == 3000


@pytest.mark.parametrize(
    "line", ["a=xx;" + "a=$a$a;" * 100 + "echo $a", "a='eval $a; eval $a; eval $a; eval $a'; eval $a", "sudo " * 5000]
)
def test_a_line_that_would_grow_without_end_is_bounded(line):
    assert 0 < len(str(parse(line))) < 5_000_000


@given(st.lists(st.text("ab '\"\\$*", min_size=1), max_size=4))
def test_quoted_words_come_back_from_a_shell_line(words):
    assert [step.command.args for step in parser.parse(shlex.join(["echo", *words]))] == [tuple(words)]
