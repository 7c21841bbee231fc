"""Groups of values that are secret whatever each is called: cookies, and the data of a Kubernetes Secret."""

import re
from collections.abc import Iterator
from itertools import pairwise

from recorder.secrets.finder import LINE_PREFIX, Find, Finder
from recorder.secrets.literals import secret_at
from recorder.secrets.names import Role
from recorder.secrets.values import Form, is_secret

_COOKIES = re.compile(
    r"""(?i)(?:cookies?["']?\]?(?:[ \t]?[:=,]|[ \t])|curl(?: [^\n]{0,300}?)? -b )"""
    r"""[\s\[]{0,40}["']?([\w.%-]{1,100}=[^\n]*)"""
)
_COOKIE = re.compile(r"""(?:^|; ?)([\w.%-]{1,100})="?([^\s;"'`]*)""")
_JAR = re.compile(r"""cookies["']? ?[:=] ?\{([^{}]*)\}""")
_SESSION = re.compile(r"(?i)sess|sid$|auth|token|jwt|login|remember")

_SECRET = re.compile(r"""kind["']?: ?["']?Secret\b(?!\w)""")
_LINE = re.compile(rf"""(?m)^(?P<indent>{LINE_PREFIX}[ \t]{{0,80}}(?:- )?)(?P<key>[\w.-]{{1,200}}):[ \t]*""")
_JSON_DATA = re.compile(r'"(?:data|stringData)": ?\{([^{}]*)\}')
_JSON_KEY = re.compile(r"""["']([\w.-]{1,200})["']: ?(?=["'])""")
_NO_SECRET = re.compile(r"(?i)(?:user(?:name)?|host|port|name|namespace|region|type|database|\.crt|\.pub)$")


def _cookies(text: str) -> Iterator[Find]:
    for header in _COOKIES.finditer(text):
        yield from cookies_in(text, *header.span(1))
    for jar in _JAR.finditer(text):
        for key in _JSON_KEY.finditer(text, *jar.span(1)):
            yield from secret_at(text, key.end(), Role.KEY, key[1], Form.DATA, kind="cookie")


def cookies_in(text: str, start: int, end: int) -> Iterator[Find]:
    """The secrets in the value of a `Cookie` or `Set-Cookie` header, at `text[start:end]`."""
    for cookie in _COOKIE.finditer(text[start:end]):
        name, value = cookie.groups()
        if is_secret(Role.CREDENTIAL if _SESSION.search(name) else Role.KEY, value, Form.DATA):
            yield Find(start + cookie.start(2), start + cookie.end(2), "cookie", name)


def role_in_a_secret(key: str) -> Role | None:
    """The role of the value under `key` in the data of a Kubernetes Secret."""
    return None if _NO_SECRET.search(key) else Role.PASSWORD


def _kubernetes(text: str) -> Iterator[Find]:
    for start, end in _secret_documents(text):
        for key, position in _data_of(text, start, end):
            if role := role_in_a_secret(key):
                yield from secret_at(text, position, role, key, Form.DATA)


def _secret_documents(text: str) -> Iterator[tuple[int, int]]:
    """Where each Secret is. In a list, `apiVersion` comes first in each item."""
    starts = [0, *(found.start() for found in re.finditer(r"apiVersion|---", text)), len(text)]
    return ((start, end) for start, end in pairwise(starts) if _SECRET.search(text, start, end))


def _data_of(text: str, start: int, end: int) -> Iterator[tuple[str, int]]:
    """Each key of a document's data, and where its value begins."""
    for data in _JSON_DATA.finditer(text, start, end):
        yield from ((key[1], key.end()) for key in _JSON_KEY.finditer(text, *data.span(1)))
    depth = None  # of `data`, while in it
    for line in _LINE.finditer(text, start, end):
        indent = len(line["indent"]) - len(line["indent"].rstrip())
        if depth is not None and indent > depth + 1:
            yield line["key"], line.end()
        else:
            depth = indent if line["key"] in ("data", "stringData") else None


FINDERS = [
    Finder(r"""(?i:cookies?)(?:[\\"'\]:=,\s\[]|\\n)+(?:[\w.%-]+=|\{)|-b \\*["']?[\w.%-]+=""", _cookies, "Cookie"),
    Finder(r"""kind[\\"']*:\s?[\\"']*Secret""", _kubernetes),
]
