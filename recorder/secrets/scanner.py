"""The replacing of secrets in JSON values, by all finders together."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from recorder.secrets import commands, groups, named, places, private_keys, tokens
from recorder.secrets.evidence import Sighting
from recorder.secrets.finder import Find, Finder
from recorder.secrets.literals import secret_at
from recorder.secrets.marks import MARKS, mark
from recorder.secrets.names import Role, role_of
from recorder.secrets.plain import PlainText
from recorder.secrets.values import Form, is_secret
from tracestore.model.events import MARK

# Of two that find the same value, the earlier says what kind it is.
FINDERS = (
    private_keys.FINDER,
    private_keys.WEB_KEYS,
    tokens.FINDER,
    places.ADDRESSES,
    places.FILES,
    commands.OPTIONS,
    commands.OPERANDS,
    *groups.FINDERS,
    named.FINDER,
)

_BETWEEN_ITEMS = '",\n"'
_NAME_KEYS, _VALUE_KEYS = ("name", "Name", "key", "Key", "ParameterKey"), {"value", "Value", "ParameterValue"}
_MOST_PASSES = 8


@dataclass
class Scanner:
    """The replacer of what some `finders` and RE2 `patterns` find. It keeps what it has `hidden`."""

    finders: Sequence[Finder]
    patterns: Sequence[str] = ()
    hidden: list[Sighting] = field(default_factory=list)

    def clean(self, value: Any, name: str = "", role: Role | None = None) -> Any:
        """A JSON value without its secrets. `name` is its key, and `role` what that says of it."""
        if isinstance(value, dict):
            return self._clean_object(value, name)
        if isinstance(value, list):
            items = self._clean_together(value) if _is_words(value) else value
            return [self.clean(item, name, role) for item in items]
        return self._clean_text(value, name, role) if isinstance(value, str) else value

    def _clean_object(self, value: dict[str, Any], name: str) -> dict[str, Any]:
        clean = {}
        for key, item in value.items():
            if value.get("kind") == "Secret" and key in ("data", "stringData") and isinstance(item, dict):
                roles = {each: groups.role_in_a_secret(each) for each in item}
                clean[key] = {self.clean(each): self.clean(item[each], each, role) for each, role in roles.items()}
            else:
                called = (_name_of_entry(value) or name) if key in _VALUE_KEYS else key
                clean[self.clean(key)] = self.clean(item, called, role_of(called))
        return clean

    def _clean_together(self, items: list[str]) -> list[str]:
        """Strings without the secrets that show only beside the others, as in a command's words or a key's lines."""
        text = f'"{_BETWEEN_ITEMS.join(items)}"'
        starts = list(accumulate((len(item) + len(_BETWEEN_ITEMS) for item in items), initial=1))
        spans: list[list[Find]] = [[] for _ in items]
        for find in self._finds(text, self.finders):
            first, last = bisect_right(starts, find.start) - 1, bisect_left(starts, find.end, hi=len(items))
            for number in range(max(0, first), last):
                start, end = max(0, find.start - starts[number]), min(len(items[number]), find.end - starts[number])
                if start < end:
                    spans[number].append(Find(start, end, find.kind))
        return list(map(_marked, items, spans))

    def _clean_text(self, text: str, name: str, role: Role | None) -> str:
        finders = self.finders
        for _ in range(_MOST_PASSES):
            before = text
            text = self._without_matches(_marked(text, self._finds(text, finders, name, role)))
            if text == before:
                break
            finders = FINDERS  # a mark changes what stands beside it, and a second redaction must find nothing
        return text

    def _finds(self, raw: str, finders: Sequence[Finder], name: str = "", role: Role | None = None) -> list[Find]:
        """The secrets in a text, in order and apart from each other and from marks."""
        if len(raw) < 4:
            return []
        plain = PlainText(raw)
        text = plain.text
        found = [find for finder in finders for find in finder.find(text)]
        found += _by_its_key(text, name, role)
        finds = _apart(found, text)
        for start, end, kind, called in finds:
            self.hidden.append(Sighting(kind, text, start, end, called or ("" if start else name)))
        return [Find(*plain.raw_span(find.start, find.end), find.kind) for find in finds]

    def _without_matches(self, text: str) -> str:
        for pattern in self.patterns:
            pieces = MARKS.split(text)  # a broad pattern must not eat the marks
            pieces[::2] = pc.replace_substring_regex(pa.array(pieces[::2]), pattern, mark("custom")).to_pylist()
            if (masked := "".join(pieces)) != text:
                start = masked.index(mark("custom"))  # RE2 does not say what it replaced
                self.hidden.append(Sighting("custom", masked, start, start))
            text = masked
        return text


def texts_of(values: Iterable[Any], found: list[str]) -> list[str]:
    """Add the strings in some JSON values to `found`, written so that the finders' hints match their lines."""
    for value in values:
        if value is None:
            continue
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, list):
            if _is_words(value):
                found.append(f'"{_BETWEEN_ITEMS.join(value)}"')
            else:
                texts_of(value, found)
        elif isinstance(value, dict):
            for key, item in value.items():
                if key in _VALUE_KEYS:
                    key = _name_of_entry(value) or key
                if isinstance(item, str):
                    found += f"{key}:", item
                else:
                    texts_of([f"{key}:", item], found)
    return found


def _is_words(items: list[Any]) -> bool:
    return len(items) > 1 and all(isinstance(item, str) for item in items)


def _name_of_entry(entry: dict[str, Any]) -> str:
    """The name in an object such as `{"name": "DB_PASSWORD", "value": "..."}`."""
    return next((entry[key] for key in _NAME_KEYS if isinstance(entry.get(key), str)), "")


def _by_its_key(text: str, name: str, role: Role | None) -> Iterator[Find]:
    if name.lower().endswith("cookie"):
        yield from groups.cookies_in(text, 0, len(text))
    elif role and name.lower().endswith("authorization"):
        yield from secret_at(text, 0, role, name, Form.DATA, kind="authorization")
    elif role and "\n" not in text.strip() and is_secret(role, text.strip(), Form.DATA):
        yield Find(0, len(text), "secret", name)


def _apart(finds: list[Find], text: str) -> list[Find]:
    """The finds in order, those that overlap as one, and without those that begin or end in a mark."""
    if not finds:
        return finds
    edges = [edge for found in MARKS.finditer(text) for edge in found.span()] if MARK in text else []
    merged: list[Find] = []
    for find in sorted(finds, key=lambda find: find.start):
        if bisect_right(edges, find.start) % 2 or bisect_right(edges, find.end - 1) % 2:
            continue
        if merged and find.start < (last := merged[-1]).end:
            merged[-1] = last._replace(end=max(last.end, find.end), name=last.name or find.name)
        else:
            merged.append(find)
    return merged


def _marked(text: str, finds: list[Find]) -> str:
    pieces, done = list[str](), 0
    for find in finds:
        pieces += text[done : find.start], mark(find.kind)
        done = find.end
    return "".join([*pieces, text[done:]])
