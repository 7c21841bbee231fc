"""The hiding again of what a stored trace hides, when its log is read again.

The reason may be gone by then, such as a variable of another shell. Only the stored marks still say where it was.
"""

import json
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce
from typing import Any

from recorder.cassette.codec import edit_stored
from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import map_text
from recorder.secrets.marks import MARKS, mark
from recorder.secrets.scanner import texts_of
from tracestore.model.events import CONTENTS, ERASED, MARK, Event, Json, Trace

# These were known by their value, and so are hidden wherever it comes again. Others were known by their place.
_HIDDEN_EVERYWHERE = tuple(map(mark, ("environment", "api-key", "custom")))
_SHORTEST_VALUE = 8
_CONTEXT = 24  # characters on each side of a mark, by which its place is known in another event


class Recall:
    """What one stored trace hides. `rows` are its events, as `Writer.redacted_copy` gives them.

    An event is lined up with its stored twin. One that has none, as when a new reader gives it another id, is searched
    for the text that stood around each mark.
    """

    def __init__(self, rows: Sequence[Json], redactor: Redactor) -> None:
        self._redactor = redactor
        self._title: str | None = rows[0]["title"]
        self._values: dict[str, str] = {}  # with their marks
        self._contexts: dict[tuple[str, str], str] = {}  # with their marks
        self._rows: dict[Hashable, Json] = {}
        self._seen: Counter[Hashable] = Counter()
        # Without its original, a reader takes a fork's history for its own.
        self._has_lost_its_original = any(row["text"] == ERASED for row in rows)
        for row in rows:
            keys = self._keys(row["session_id"], row["kind"], row["event_id"], row["ts"])
            row = row | {name: json.loads(row[name] or "null") for name in ("args", "extra")}
            self._rows |= dict.fromkeys(keys, row if row["redactions"] or row["copied"] else {})
            for text in texts_of((row[name] for name in CONTENTS), []):
                pieces = MARKS.split(text)
                for before, its_mark, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
                    if len(before) >= _CONTEXT // 2:
                        self._contexts[before[-_CONTEXT:], after[:_CONTEXT]] = its_mark
        self._seen.clear()

    def hide(self, trace: Trace) -> None:
        """Hide it in a trace that is not redacted yet. A long trace may come piece by piece, in order."""
        clear = list(map(_contents, trace.events))
        notes = [self._hide_in(event) for event in trace.events]
        trace.title = self._like(self._title, trace.title, is_sure=self._title == ERASED)
        if self._values:
            for event in trace.events:
                _set_contents(event, self._without_values(_contents(event)))
                event.files = event.files and [f._replace(path=self._without_values(f.path)) for f in event.files]
                event.exchange = event.exchange and edit_stored(event.exchange, self._without_values)
            trace.title, trace.outcome_reason = self._without_values([trace.title, trace.outcome_reason])
        for event, contents, stored in zip(trace.events, clear, notes, strict=True):
            if event.text != ERASED and _contents(event) != contents:
                judged = self._judged(trace, event, contents) if stored is None else stored
                event.extra = (event.extra or {}) | {"secrets": judged}

    def _judged(self, trace: Trace, event: Event, clear: list[Any]) -> Any:
        """Today's notes on which of an event's secrets look live. Once they are hidden, nobody can tell."""
        _set_contents(copy := replace(event, exchange=None), clear)
        self._redactor.redact_traces([replace(trace, events=[copy])])
        return (copy.extra or {}).get("secrets", [])

    def _keys(self, session: str, kind: str, event_id: str | None, time: datetime | None) -> tuple[Hashable, Hashable]:
        """The keys of the next event: by its id or time, and by its place, for a log that gives it neither."""
        own, place = (session, kind, event_id or time), (session, kind, None)
        self._seen.update({own, place})
        return (*own, self._seen[own]), (*place, self._seen[place])

    def _hide_in(self, event: Event) -> Any:
        """Hide in one event what was hidden in its place, and return the stored notes on that, if there are any."""
        own, place = self._keys(event.session_id, event.kind, event.event_id, event.ts)
        is_sure, notes = own != place and own in self._rows, None
        if row := self._rows.get(own, self._rows.get(place)):
            event.copied |= is_sure and self._has_lost_its_original and row["copied"]
            if row["text"] == ERASED and (is_sure or event.copied):
                event.erase()
            elif row["text"] != ERASED:
                before = _contents(event)
                _set_contents(event, self._like([row[name] for name in CONTENTS], before, is_sure=is_sure))
                notes = (row["extra"] or {}).get("secrets") if _contents(event) != before else None
        if self._contexts and not is_sure:
            _set_contents(event, map_text(_contents(event), self._by_context))
        return notes

    def _like(self, stored: Any, new: Any, *, is_sure: bool) -> Any:
        """`new` with the marks that `stored` has. If the two cannot be lined up but are surely one, `stored` stays."""
        if isinstance(stored, dict) and isinstance(new, dict):
            masked = [key for key in stored if MARK in key and key not in new]  # a key can hold a secret too
            result = {}
            for key, value in new.items():
                twins = (self._lined_up(each, key) for each in masked if key not in stored)
                own = next(filter(None, twins), key)
                result[own] = self._like(stored.get(own), value, is_sure=is_sure)
            return result
        if isinstance(stored, list) and isinstance(new, list):
            return [self._like(*pair, is_sure=is_sure) for pair in zip(stored, new, strict=False)] + new[len(stored) :]
        if isinstance(stored, str) and isinstance(new, str) and MARK in stored:
            return self._lined_up(stored, new) or (stored if is_sure else new)
        return new

    def _lined_up(self, stored: str, new: str) -> str | None:
        """`stored` and whatever has been added since, if `new` is its text in clear."""
        first, *rest = MARKS.split(stored)
        if not rest or not new.startswith(first):
            return None
        found, start = [], len(first)
        for number, (its_mark, text) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
            ends_it = 2 * number == len(rest) and new.endswith(text)
            if (end := len(new) - len(text) if ends_it else new.find(text, start + 1)) <= start:
                return None
            found.append((new[start:end], its_mark))
            start = end + len(text)
        for value, its_mark in found:
            self._remember(value, its_mark)
        return stored + new[start:]

    def _by_context(self, text: str) -> str:
        for (before, after), its_mark in self._contexts.items():
            if before in text:
                value = r"(.{1,500}?)" if after else r"(\S{1,500})\Z"
                parts = re.split(f"(?<={re.escape(before)}){value}(?={re.escape(after)})", text)
                for each in parts[1::2]:
                    self._remember(each, its_mark)
                parts[1::2] = (each if MARK in each else its_mark for each in parts[1::2])
                text = "".join(parts)
        return text

    def _remember(self, value: str, its_mark: str) -> None:
        if its_mark in _HIDDEN_EVERYWHERE and len(value) >= _SHORTEST_VALUE and MARK not in value:
            self._values[value] = its_mark

    def _without_values(self, value: Any) -> Any:
        return map_text(value, lambda text: reduce(lambda left, pair: left.replace(*pair), self._values.items(), text))


def _contents(event: Event) -> list[Any]:
    return [getattr(event, name) for name in CONTENTS]


def _set_contents(event: Event, values: Sequence[Any]) -> None:
    for name, value in zip(CONTENTS, values, strict=True):
        setattr(event, name, value)
