"""Removes secrets from everything that is about to be stored."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from recorder.secret_patterns import (
    ASSIGNMENT,
    MARK,
    MARKS,
    SHAPES,
    SHORTEST_KEY,
    is_placeholder,
    is_secret_assignment,
    is_secret_literal,
    is_secret_variable,
    mark,
)
from recorder.traffic.cassette import edit_stored
from tracestore.errors import InputError
from tracestore.events import Json, Trace
from tracestore.project import SETTINGS_FILE


class Redactor:
    """One RE2 scan finds the few values that may hold a secret, and only those are searched in Python."""

    def __init__(self, patterns: Sequence[str], environment: Mapping[str, str]) -> None:
        self._custom = [_checked(pattern) for pattern in patterns]
        self._values: dict[str, str] = {}  # with their kinds, the longest first
        self._replacers: list[Callable[[str], str]] = [
            *(partial(re.compile(shape, re.ASCII).sub, partial(_mask_shape, kind)) for kind, shape in SHAPES.items()),
            partial(re.compile(ASSIGNMENT).sub, _mask_assignment),
        ]
        self._know({value: "environment" for name, value in environment.items() if is_secret_variable(name, value)})

    def learn(self, keys: Iterable[object]) -> None:
        """A provider's key from a login or a configuration is in no variable, and may fit no pattern."""
        self._know({key: "api-key" for key in keys if isinstance(key, str) and len(key) >= SHORTEST_KEY})

    def _know(self, secrets: dict[str, str]) -> None:
        known = {value: kind for value, kind in (secrets | self._values).items() if value.isprintable()}
        self._values = dict(sorted(known.items(), key=lambda item: len(item[0]), reverse=True))
        literals = (r"\Q" + value.replace(r"\E", r"\E\\E\Q") + r"\E" for value in [MARK, *self._values])
        self._suspect = "|".join(f"(?:{part})" for part in [*SHAPES.values(), ASSIGNMENT, *self._custom, *literals])

    def redact_traces(self, traces: list[Trace]) -> None:
        events = [event for trace in traces for event in trace.events]
        contents = [[e.text, e.args, e.output, e.reply, e.extra, [f.path for f in e.files or ()]] for e in events]
        for number in self._suspects(contents):
            event, (*clean, paths) = events[number], self._clean(contents[number])
            event.text, event.args, event.output, event.reply, event.extra = clean
            event.files = event.files and [f._replace(path=path) for f, path in zip(event.files, paths, strict=True)]
            # Marks are counted, not replacements, so that what a journal had already lost is included.
            event.redactions = sum(text.count(MARK) for text in _texts(clean))
        for event in events:
            if event.exchange:
                event.exchange = self.redact_exchange(event.exchange)
                event.redactions = str(event.exchange).count(MARK)
        labels = [[trace.title, trace.outcome_reason, trace.root, trace.cwd] for trace in traces]
        for number in self._suspects(labels):
            trace = traces[number]
            trace.title, trace.outcome_reason, trace.root, trace.cwd = self._clean(labels[number])

    def redact(self, value: Any) -> Any:
        """A JSON value without its secrets."""
        return self._clean(value) if self._suspects([value]) else value

    def redact_exchange(self, stored: Json) -> Json:
        """In its reassembled text, since a stream splits a secret over several events."""
        return edit_stored(stored, self.redact)

    def _suspects(self, values: list[Any]) -> list[int]:
        texts = pa.array(["\n".join(_texts(value)) for value in values], pa.large_string())
        numbers: list[int] = pc.indices_nonzero(pc.match_substring_regex(texts, self._suspect)).to_pylist()
        return numbers

    def _clean(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self._clean(key): self._clean(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item) for item in value]
        if not isinstance(value, str):
            return value
        if is_secret_literal(name, value):
            return mark("secret")
        for secret, kind in self._values.items():
            value = value.replace(secret, mark(kind))
        for replace in self._replacers:
            value = replace(value)
        for pattern in self._custom:
            pieces = MARKS.split(value)  # a broad pattern must not eat the marks
            pieces[::2] = pc.replace_substring_regex(pa.array(pieces[::2]), pattern, mark("custom")).to_pylist()
            value = "".join(pieces)
        return value


def _texts(value: Any) -> Iterator[str]:
    """Every string in a JSON value, with a key written so that it reads as an assignment."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            if item is not None:
                yield from _texts(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{key}=''" if isinstance(item, str) else key
            yield from _texts(item)


def _mask(match: re.Match[str], group: int, kind: str) -> str:
    return match.string[match.start() : match.start(group)] + mark(kind) + match.string[match.end(group) : match.end()]


def _mask_shape(kind: str, match: re.Match[str]) -> str:
    if match.lastindex and is_placeholder(match[match.lastindex]):
        return match[0]
    return _mask(match, match.lastindex or 0, kind)


def _mask_assignment(match: re.Match[str]) -> str:
    if is_secret_assignment(match):
        return _mask(match, match.lastindex or 0, "secret")
    # In JSON text a bare value runs on over escaped line breaks, and its later lines can make it look harmless.
    lines = match[0].split("\\n") if match["bare"] else []
    return "\\n".join(match.re.sub(_mask_assignment, line) for line in lines) if len(lines) > 1 else match[0]


def _checked(pattern: str) -> str:
    try:
        matches_nothing = pc.match_substring_regex(pa.array([""]), pattern)[0].as_py()
    except pa.ArrowInvalid as error:
        cause = f"{SETTINGS_FILE}: the redact pattern '{pattern}' is wrong: {error}"
        raise InputError(cause, "Patterns are RE2, which has no look-around or back-references.") from error
    if matches_nothing:
        raise InputError(f"{SETTINGS_FILE}: the redact pattern '{pattern}' matches empty text.", "Use + in place of *.")
    return f"(?m:{pattern})"
