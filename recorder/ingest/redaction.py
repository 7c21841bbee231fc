"""Redaction: the removal of secrets from everything that is about to be stored.

A mark says only what kind of value it hides. Which of an event's values were likely live secrets is noted in its
`extra`, under `secrets`, since nobody can tell afterwards.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from hashlib import sha256
from itertools import islice, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from recorder.cassette.codec import edit_stored
from recorder.normalize.secret_evidence import Sighting, is_likely_live
from recorder.normalize.secret_patterns import (
    ASSIGNMENT,
    MARK,
    MARKS,
    SHAPES,
    SHORTEST_KEY,
    assignments,
    core_of,
    is_placeholder,
    is_secret_assignment,
    is_secret_literal,
    is_secret_variable,
    mark,
)
from tracestore.config.project import SETTINGS_FILE
from tracestore.errors import InputError
from tracestore.model.events import Event, Json, Trace

_SHOWN_FIELDS = ("text", "args", "output", "reply")
_MOST_NOTED = 100  # secrets in one field
_EXPORTS = ("written", "atif", "vcr")


class Redactor:
    """The replacer of secrets with marks: by known shapes, the settings' patterns and the environment's values.

    One RE2 scan finds the few values that may hold a secret, and only those are searched in Python.
    """

    def __init__(self, patterns: Sequence[str], environment: Mapping[str, str]) -> None:
        self._custom = [_checked(pattern) for pattern in patterns]
        self._values: dict[str, str] = {}  # with their kinds, the longest first
        self._shapes = [
            (kind, re.compile(core_of(shape), re.ASCII), re.compile(shape, re.ASCII)) for kind, shape in SHAPES.items()
        ]
        self._know({value: "environment" for name, value in environment.items() if is_secret_variable(name, value)})

    def learn(self, keys: Iterable[object]) -> None:
        """Treat `keys` as secrets too.

        A key from a login or a configuration is in no variable, and may fit no pattern.
        """
        self._know({key: "api-key" for key in keys if isinstance(key, str) and len(key) >= SHORTEST_KEY})

    def _know(self, secrets: dict[str, str]) -> None:
        known = {value: kind for value, kind in (secrets | self._values).items() if value.isprintable()}
        self._values = dict(sorted(known.items(), key=lambda item: len(item[0]), reverse=True))
        literals = (r"\Q" + value.replace(r"\E", r"\E\\E\Q") + r"\E" for value in [MARK, *self._values])
        self._suspect = "|".join(f"(?:{part})" for part in [*SHAPES.values(), ASSIGNMENT, *self._custom, *literals])

    def redact_traces(self, traces: list[Trace]) -> None:
        self.redact_suspects(traces, self.suspects([text for trace in traces for text in texts_to_scan(trace)]))

    def suspects(self, texts: list[str]) -> list[int]:
        """The positions of the texts that may hold a secret. Other threads can run meanwhile."""
        column = pa.array(texts, pa.string_view()).cast(pa.large_string())  # spares a buffer that grows by doubling
        found = pc.match_substring_regex(column, self._suspect)
        numbers: list[int] = pc.indices_nonzero(found).to_pylist()
        return numbers

    def redact_suspects(self, traces: list[Trace], suspects: list[int]) -> None:
        """Redact the traces' exchanges, and the `suspects`, which are positions among their `texts_to_scan`."""
        owners: list[tuple[Trace, Event | None]] = []
        for trace in traces:
            owners += zip(repeat(trace), [*trace.events, None])
            for event in trace.events:
                if event.exchange:
                    event.exchange = self.redact_exchange(event.exchange)
                    event.redactions = str(event.exchange).count(MARK)
        for trace, suspect in map(owners.__getitem__, suspects):
            if suspect:
                self._redact_event(trace, suspect)
            else:
                trace.title, trace.outcome_reason, trace.root, trace.cwd = self._clean(_labels(trace), [])

    def redact(self, value: Any) -> Any:
        """A JSON value without its secrets."""
        return self._clean(value, []) if self.suspects(["\n".join(_texts([value], []))]) else value

    def redact_exchange(self, stored: Json) -> Json:
        """A stored exchange without its secrets.

        Streamed text is joined first, since it splits a secret over events.
        """
        return edit_stored(stored, self.redact)

    def _redact_event(self, trace: Trace, event: Event) -> None:
        contents = _contents(event)
        hidden: list[list[Sighting]] = [[] for _ in contents]
        *clean, paths = map(self._clean, contents, hidden)
        event.text, event.args, event.output, event.reply, event.extra, event.patch = clean
        event.files = event.files and [f._replace(path=path) for f, path in zip(event.files, paths, strict=True)]
        if event.exchange:
            return
        # Marks are counted, not replacements, to include secrets that the journal had already redacted.
        event.redactions = sum(text.count(MARK) for text in _texts(clean, []))
        # What lies behind the marks of a journal or an export is unknown. Those in an agent's log are someone else's.
        has_only_our_marks = not any(hidden) and (trace.recorded or trace.source in _EXPORTS)
        if event.redactions and not has_only_our_marks:
            notes = [note for pair in zip(_SHOWN_FIELDS, hidden, strict=False) for note in self._notes(trace, *pair)]
            event.extra = (event.extra or {}) | {"secrets": notes}

    def _notes(self, trace: Trace, field: str, hidden: list[Sighting]) -> Iterator[Json]:
        """A note on each likely live secret that was hidden in one field of an event.

        Its `tag` tells it from the trace's other secrets, and at twelve bits is too short to confirm a guess.
        """
        for seen in islice(filter(is_likely_live, hidden), _MOST_NOTED):
            tag = sha256(f"{trace.trace_id} {seen.value}".encode(errors="replace")).hexdigest()[:3]
            yield {"kind": seen.kind, "field": field, "file": self._clean(seen.file(), []), "tag": tag}

    def _clean(self, value: Any, hidden: list[Sighting], name: str = "") -> Any:
        """`value` without its secrets, each of which is added to `hidden`."""
        if isinstance(value, dict):
            return {self._clean(key, hidden): self._clean(item, hidden, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item, hidden) for item in value]
        if not isinstance(value, str):
            return value
        if is_secret_literal(name, value):
            hidden.append(Sighting("secret", value, 0, len(value), name))
            return mark("secret")
        for secret, kind in self._values.items():
            if (start := value.find(secret)) >= 0:
                hidden.append(Sighting(kind, value, start, start + len(secret)))
                value = value.replace(secret, mark(kind))
        for kind, core, shape in self._shapes:
            if core.search(value):
                value = shape.sub(partial(_mask_shape, hidden, kind), value)
        value = _mask_assignments(hidden, value)
        for pattern in self._custom:
            pieces = MARKS.split(value)  # a broad pattern must not eat the marks
            pieces[::2] = pc.replace_substring_regex(pa.array(pieces[::2]), pattern, mark("custom")).to_pylist()
            if (masked := "".join(pieces)) != value:
                start = masked.index(mark("custom"))  # RE2 does not say what it replaced
                hidden.append(Sighting("custom", masked, start, start))
            value = masked
        return value


def texts_to_scan(trace: Trace) -> list[str]:
    """The texts in which to look for secrets: one for each event, and then one for the trace itself."""
    return ["\n".join(_texts(values, [])) for values in (*map(_contents, trace.events), _labels(trace))]


def _contents(event: Event) -> list[Any]:
    paths = [effect.path for effect in event.files] if event.files else None
    return [event.text, event.args, event.output, event.reply, event.extra, event.patch, paths]


def _labels(trace: Trace) -> list[Any]:
    return [trace.title, trace.outcome_reason, trace.root, trace.cwd]


def _texts(values: list[Any], found: list[str]) -> list[str]:
    """Add every string in some JSON values to `found`, with a key written so that it reads as an assignment."""
    for value in values:
        if value is None:
            continue
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, list):
            _texts(value, found)
        elif isinstance(value, dict):
            for key, item in value.items():
                if isinstance(item, str):
                    found += f"{key}=''", item
                else:
                    _texts([key, item], found)
    return found


def _mask(hidden: list[Sighting], kind: str, match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    hidden.append(Sighting(kind, match.string, start, end))
    return match.string[match.start() : start] + mark(kind) + match.string[end : match.end()]


def _mask_shape(hidden: list[Sighting], kind: str, match: re.Match[str]) -> str:
    if match.lastindex and is_placeholder(match[match.lastindex]):
        return match[0]
    return _mask(hidden, kind, match)


def _mask_assignments(hidden: list[Sighting], text: str) -> str:
    pieces, done = [], 0
    for match in assignments(text):
        pieces += [text[done : match.start()], _mask_assignment(hidden, match)]
        done = match.end()
    return "".join([*pieces, text[done:]])


def _mask_assignment(hidden: list[Sighting], match: re.Match[str]) -> str:
    # In JSON text a bare value runs on over escaped line breaks. Its later lines can make it look harmless, or hold
    # secrets of their own, so each is judged by itself as well.
    by_line = match[0]
    if runs_on := "\\n" in (match["bare"] or ""):
        by_line = "\\n".join(match.re.sub(partial(_mask_assignment, hidden), line) for line in by_line.split("\\n"))
    return _mask([] if runs_on else hidden, "secret", match) if is_secret_assignment(match) else by_line


def _checked(pattern: str) -> str:
    try:
        matches_nothing = pc.match_substring_regex(pa.array([""]), pattern)[0].as_py()
    except pa.ArrowInvalid as error:
        cause = f"{SETTINGS_FILE}: the redact pattern '{pattern}' is wrong: {error}"
        raise InputError(cause, "Patterns are RE2, which has no look-around or back-references.") from error
    if matches_nothing:
        raise InputError(f"{SETTINGS_FILE}: the redact pattern '{pattern}' matches empty text.", "Use + in place of *.")
    return f"(?m:{pattern})"
