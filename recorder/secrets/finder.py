"""What a finder of secrets is, and the pieces of patterns that finders share.

A finder reads text without colours and escapes. Every repetition in its patterns is bounded, or cannot be entered
twice on the same characters, so that its time is linear.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

# What tools put before a line: a search's path and line number, a viewer's number, a diff's sign, a comment's mark.
LINE_PREFIX = r"(?:[^\s:]{1,200}?[:-]\d{1,9}[:-]|[^\s:]{0,200}\.\w{1,12}:| {0,9}\d{1,9}(?:[:|]|[\t→-]) ??)?[-+<>]?"
# For hints: the start of a word, also straight after an escape. The text that they search begins with a line break.
WORD_START = r"(?:[^A-Za-z0-9]|\\[nrt]|%[0-9A-F][0-9A-F]|\\u[02][0-9a-fA-F]{3})"


class Find(NamedTuple):
    """A secret of some `kind` at `text[start:end]`. `name` is what the text calls it."""

    start: int
    end: int
    kind: str
    name: str = ""


class Finder(NamedTuple):
    """One way to find secrets.

    `hint` is an RE2 pattern that matches every text in which `find` finds any, also where that text is escaped.
    All hints are searched for at once, and RE2 slows with each state that it needs. So a hint has few repetitions,
    counts nothing far, and lists words only after `WORD_START`.
    """

    hint: str
    find: Callable[[str], Iterable[Find]]
