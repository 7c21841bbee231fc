"""Whether a session that somebody tied to a case was given that case's prompts."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from textwrap import shorten

from tracestore.model.events import MARK

# In these the program words the prompt, perhaps from a template, and may ask the model other things as well.
_PROGRAMS = ("proxy", "vcr", "otel", "chat", "atif")
_ATTACHMENT = re.compile(r"\[[\w/.+-]+, \d+ bytes, sha256:\w+\]")
_WORD = re.compile(rf"{re.escape(MARK)}[a-z-]+\]|\w+")


def mismatch(wanted: Sequence[str], given: Sequence[str], source: str, *, completed: bool) -> str | None:
    """How the `given` prompts differ from a case's, if they do. Only the words count."""
    loosely, left = source in _PROGRAMS, list(given)
    for number, prompt in enumerate(wanted, 1):
        fitting = (place for place, text in enumerate(left if loosely else left[:1]) if _says(text, prompt, loosely))
        if (place := next(fitting, None)) is not None:
            del left[: place + 1]
        elif left:
            return f'it was asked "{_brief(left[0])}", and its case says "{_brief(prompt)}"'
        else:
            return f'it was never given prompt {number} of its case, "{_brief(prompt)}"' if completed else None
    return f'it was also asked "{_brief(left[0])}", which its case does not say' if left and not loosely else None


def _says(text: str, prompt: str, loosely: bool) -> bool:
    """Whether `text` has the words of `prompt`, where a mark may hide any. `loosely`, it may have more around them."""
    ours, theirs = (_WORD.findall(_ATTACHMENT.sub("", each)) for each in (prompt, text))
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
