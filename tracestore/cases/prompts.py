"""Whether a session that somebody tied to a case was given that case's prompts."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from textwrap import shorten
from typing import NamedTuple

from tracestore.cases.case import Prompt
from tracestore.model.events import MARK

# In these the program words the prompt, perhaps from a template, and may ask the model other things as well.
_PROGRAMS = ("proxy", "vcr", "otel", "chat", "atif")
ATTACHMENT = re.compile(r"\[[\w/.+-]+, \d+ bytes, sha256:\w+\]")
_WORD = re.compile(rf"{re.escape(MARK)}[a-z-]+\]|\w+")


class Fit(NamedTuple):
    """The `mismatch` between a session's prompts and a case's, if any; or the numbers of those that it `skipped`."""

    mismatch: str | None
    skipped: tuple[int, ...] = ()


def fit(wanted: Sequence[Prompt], given: Sequence[str], source: str, *, completed: bool) -> Fit:
    """How the `given` prompts fit a case's. Only the words count, and one with `onlyIfAsked` may be missing."""
    loosely = source in _PROGRAMS
    ways: dict[int, tuple[int, ...]] = {0: ()}  # to fit so far: how many of `given` each uses, and what it skips
    for number, prompt in enumerate(wanted, 1):
        onward = {used: (*skipped, number) for used, skipped in ways.items() if prompt.only_if_asked}
        for used, skipped in ways.items():
            rest = enumerate(given[used : None if loosely else used + 1], used + 1)
            if place := next((place for place, text in rest if _says(text, prompt.text, loosely)), None):
                onward.setdefault(place, skipped)
        if not onward:
            used, missing = max(ways), _brief(prompt.text)
            if used < len(given):
                return Fit(f'it was asked "{_brief(given[used])}", and its case says "{missing}"')
            return Fit(
                f'it was never given prompt {number} of its case, "{missing}"' if completed else None, ways[used]
            )
        ways = onward
    if (used := max(ways)) < len(given) and not loosely:
        return Fit(f'it was also asked "{_brief(given[used])}", which its case does not say')
    return Fit(None, ways[used])


def _says(text: str, prompt: str, loosely: bool) -> bool:
    """Whether `text` has the words of `prompt`, where a mark may hide any. `loosely`, it may have more around them."""
    ours, theirs = (_WORD.findall(ATTACHMENT.sub("", each)) for each in (prompt, text))
    if MARK not in text:
        return f" {' '.join(ours)} " in f" {' '.join(theirs)} " if loosely else ours == theirs
    return all(
        change == "equal"
        or (loosely and change == "insert" and start in (0, len(ours)))
        or (change == "replace" and (any if loosely else all)(word.startswith(MARK) for word in theirs[first:last]))
        for change, start, _, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    )


def _brief(text: str) -> str:
    return shorten(text, 60, placeholder="…")
