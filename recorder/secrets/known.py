"""Secrets whose values are known: those of the environment, and the keys of a recording's providers."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial

from recorder.secrets.finder import Find, Finder
from recorder.secrets.names import Role, role_of
from recorder.secrets.plain import PlainText
from recorder.secrets.values import Form, is_distinctive, is_secret

_LEAST = 8  # characters of a value that is cut short
_LOGIN = re.compile(r"\w+://[^\s/:]*:(\S+)@")


def secrets_among(environment: Mapping[str, str]) -> Iterator[str]:
    """The secrets in an environment that can be hidden wherever they stand, without ruining ordinary text."""
    for name, value in environment.items():
        role = role_of(name)
        if login := _LOGIN.match(value):
            role, value = Role.PASSWORD, login[1]
        if role is Role.CREDENTIAL:  # no lexer keeps its tokens here
            role = Role.PASSWORD
        if role and is_distinctive(value) and is_secret(role, value, Form.DATA):
            yield value


def finder_of(kinds: Mapping[str, str]) -> Finder:
    """The finder of the values that are the keys of `kinds`, also of the start of one at the very end of a text."""
    # Finders read a text without its escapes, and a value may have what looks like one.
    spellings = {
        spelling: kind
        for value, kind in kinds.items()
        for spelling in (value, PlainText(value).text, PlainText(json.dumps(value)[1:-1]).text)
    }
    starts = (re.split(r"""["'/&<>=\\]""", value[:_LEAST]) for value in kinds)  # without what may be escaped
    hints = (rf"\Q{max(pieces, key=len)}\E" for pieces in starts)
    return Finder("", partial(_find, spellings), inner_hint="|".join(hints))


def _find(kinds: Mapping[str, str], text: str) -> Iterator[Find]:
    for value, kind in kinds.items():
        start = text.find(value)
        while start >= 0:
            yield Find(start, start + len(value), kind)
            start = text.find(value, start + len(value))
        start = text.find(value[:_LEAST], max(0, len(text) - len(value) + 1))
        if start >= 0 and value.startswith(part := text[start:]) and is_distinctive(part):
            yield Find(start, len(text), kind)
