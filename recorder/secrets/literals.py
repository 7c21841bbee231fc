"""Where a value that begins at some place in a text ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recorder.secrets.finder import Find
from recorder.secrets.names import Role
from recorder.secrets.values import Form, is_secret

LONGEST_JUDGED = 300  # characters of a value; one that is a secret is then read to its end
_OPENING = re.compile(r"""(?:[bruf$@LN]|u8)?("{3}|'{3}|["'`])""")
_NEXT_NAME = r"(?:[a-z_.]{1,40}\d?|[A-Z_]{1,40}\d?|[A-Za-z][a-z; -]{1,20}(?:[A-Z][a-z -]{1,20}){0,4})="
_BARE_END = re.compile(rf"""\s|["'`](?![A-Za-z0-9])|&&|[;&,](?={_NEXT_NAME})|</|\Z""")
_ENDS = {quote: re.compile(rf"{quote[0]}(?![A-Za-z0-9])|\n|\Z") for quote in ('"', "'", "`", '"""', "'''")}
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot|api-?key|digest|negotiate|ssws|splunk) (?=\S)")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Literal(NamedTuple):
    """A value as it is written at `text[start:end]`, without its quotes."""

    start: int
    end: int
    quote: str


def literal_at(text: str, position: int, longest: int = LONGEST_JUDGED) -> Literal:
    """The value that begins at `position`. It is empty if a quote there closes a string, and opens none."""
    opening = _OPENING.match(text, position)
    start, quote = (opening.end(), opening[1]) if opening else (position, "")
    if scheme := _SCHEME.match(text, start):
        start = scheme.end()
    found = (_ENDS[quote] if quote else _BARE_END).search(text, start, start + longest)
    end = found.start() if found else start
    if quote:
        is_open = text[end : end + 1] == "\n"
        return Literal(start, start if is_open or text[start : start + 1] in " ,;)" else end, quote)
    value = re.sub(r"\):$", ")", text[start:end].rstrip(";,\\"))
    for _ in range(4):
        if value[-1:] in _CLOSERS and value.count(_CLOSERS[value[-1]]) < value.count(value[-1]):
            value = value[:-1].rstrip(";,")
    return Literal(start, start + len(value), quote)


def secret_at(text: str, position: int, role: Role, form: Form, name: str, kind: str = "secret") -> Iterator[Find]:
    """The value that begins at `position`, if it is a secret. `form` is the one that it has if it is bare."""
    start, end, quote = literal_at(text, position)
    if quote and form is not Form.PROSE:
        form = Form.CODE if quote == "`" else Form.DATA
    if form in (Form.PROSE, Form.CODE) and not quote:
        end = start + len(text[start:end].rstrip(".:"))
    if is_secret(role, text[start:end], form):
        if end - start > LONGEST_JUDGED - 8:
            end = max(end, literal_at(text, position, len(text)).end)
        yield Find(start, end, kind, name)
