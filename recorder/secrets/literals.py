"""Where a value that begins at some place in a text ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recorder.secrets.finder import Find
from recorder.secrets.names import Role
from recorder.secrets.values import Form, is_secret

_NEAR, _FAR = 300, 16_000  # only a value that seems to be a secret is read far
_OPENING = re.compile(r"""(?:[bruf$@LN]|u8)?("{3}|'{3}|``|["'`])""")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot|api-?key|digest|negotiate|ssws|splunk) (?=\S)")
_NEXT_NAME = r"(?:[a-z_.]{1,40}\d?|[A-Z_]{1,40}\d?|[A-Za-z][a-z; -]{1,20}(?:[A-Z][a-z -]{1,20}){0,4})="
_ENDS = {quote: re.compile(rf"{quote}(?![A-Za-z0-9])|\n") for quote in "\"'`"}
_ENDS[""] = re.compile(rf"""\s|["'`](?![A-Za-z0-9])|&&|[;&,](?={_NEXT_NAME})|</""")
_BETWEEN_STRINGS = re.compile(r"[ ,;)]|([+.])[$\w.]+\1\Z")
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Literal(NamedTuple):
    """A value as it is written at `text[start:end]`, without its `quote`."""

    start: int
    end: int
    quote: str


def literal_at(text: str, position: int, reach: int = _NEAR) -> Literal:
    """The value that begins at `position`. It is empty if a quote there closes a string, and opens none."""
    opening = _OPENING.match(text, position)
    start, quote = (opening.end(), opening[1][0]) if opening else (position, "")
    if scheme := _SCHEME.match(text, start):
        start = scheme.end()
    value = _ENDS[quote].split(text[start : start + reach], 1)[0]
    if not quote:
        value = _without_punctuation(value)
    elif text.startswith("\n", start + len(value)) or _BETWEEN_STRINGS.match(value):
        value = ""
    return Literal(start, start + len(value), quote)


def _without_punctuation(value: str) -> str:
    """A bare value without what closes the code around it."""
    value = value.rstrip(";,\\")
    for _ in range(4):
        closed = value.removesuffix(":")
        if closed[-1:] in _OPENERS and closed.count(_OPENERS[closed[-1]]) < closed.count(closed[-1]):
            value = closed[:-1].rstrip(";,")
    return value


def secret_at(
    text: str, position: int, role: Role, name: str, bare: Form, quoted: Form = Form.DATA, kind: str = "secret"
) -> Iterator[Find]:
    """The value that begins at `position`, if it is a secret. Its form depends on whether it is `bare` or `quoted`."""
    start, end, quote = literal_at(text, position)
    form = bare if not quote else Form.CODE if quote == "`" and quoted is Form.DATA else quoted
    if form in (Form.PROSE, Form.CODE) and not quote:
        end = start + len(text[start:end].rstrip(".:"))
    if is_secret(role, text[start:end], form):
        if end - start > _NEAR - 8:
            end = max(end, literal_at(text, position, _FAR).end)
        yield Find(start, end, kind, name)
