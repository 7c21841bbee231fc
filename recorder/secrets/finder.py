"""What a finder of secrets is, and the pieces of patterns that finders share.

A finder reads text without colours and escapes. Every repetition in its patterns is bounded, or cannot be entered
twice on the same characters, so that its time is linear.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

# What tools put before a line: a search's path and line number, a viewer's number, a diff's sign, a comment's mark.
LINE_PREFIX = r"(?:[^\s:]{1,200}?[:-]\d{1,9}[:-]|[^\s:]{0,200}\.\w{1,12}:| {0,9}\d{1,9}(?:[:|]|[\t→-]) ??)?[-+<>]?"


class Find(NamedTuple):
    """A secret of some `kind` at `text[start:end]`. `name` is what the text calls it."""

    start: int
    end: int
    kind: str
    name: str = ""


class Finder(NamedTuple):
    """One way to find secrets, with hints for RE2 of where it may.

    In every text in which `find` finds any, escaped or not, `hint` matches at the start of a word or `inner_hint`
    anywhere. All hints are searched for at once, and RE2 slows with each state that it needs. So they have few
    repetitions, and an inner hint is for what no word begins with.
    """

    hint: str
    find: Callable[[str], Iterable[Find]]
    inner_hint: str = ""
