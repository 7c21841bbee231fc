"""The hiding again of what a stored trace hides, when its log is read again.

The reason may be gone by then, such as a variable of another shell. Only the stored marks still say where it was.
"""

import json
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any

from recorder.cassette.codec import edit_stored
from recorder.secrets.marks import MARKS, mark
from tracestore.model.events import CONTENTS, ERASED, MARK, Event, Json, Trace

# These were known by their value, and so are hidden wherever it comes again. Others were known by their place.
_HIDDEN_EVERYWHERE = tuple(map(mark, ("environment", "api-key", "custom")))
_SHORTEST_VALUE = 8


class Recall:
    """What one stored trace hides. `rows` are its events, as `Writer.redacted_copy` gives them."""

    def __init__(self, rows: Sequence[Json]) -> None:
        self._title: str | None = rows[0]["title"]
        self._values: dict[str, str] = {}  # with their marks
        self._rows: dict[Hashable, Json] = {}
        self._seen: Counter[Hashable] = Counter()
        # Without its original, a reader takes a fork's history for its own.
        self._has_lost_its_original = any(row["text"] == ERASED for row in rows)
        for row in rows:
            keys = self._keys(row["session_id"], row["kind"], row["event_id"], row["ts"])
            self._rows |= dict.fromkeys(keys, row if row["redactions"] or row["copied"] else {})
        self._seen.clear()

    def hide(self, trace: Trace) -> None:
        """Hide it in a trace that is not redacted yet. A long trace may come piece by piece, in order."""
        for event in trace.events:
            own, place = self._keys(event.session_id, event.kind, event.event_id, event.ts)
            if row := self._rows.get(own, self._rows.get(place)):
                self._hide_as_before(event, row, is_sure=own != place and own in self._rows)
        trace.title = self._like(self._title, trace.title, is_sure=self._title == ERASED)
        if self._values:
            for event in trace.events:
                for name in CONTENTS:
                    setattr(event, name, self._without_values(getattr(event, name)))
                event.files = event.files and [f._replace(path=self._without_values(f.path)) for f in event.files]
                event.exchange = event.exchange and edit_stored(event.exchange, self._without_values)
            trace.title, trace.outcome_reason = self._without_values([trace.title, trace.outcome_reason])

    def _keys(self, session: str, kind: str, event_id: str | None, time: datetime | None) -> tuple[Hashable, Hashable]:
        """The keys of the next event: by its id or time, and by its place, for a log that gives it neither."""
        own, place = (session, kind, event_id or time), (session, kind, None)
        self._seen.update({own, place})
        return (*own, self._seen[own]), (*place, self._seen[place])

    def _hide_as_before(self, event: Event, row: Json, *, is_sure: bool) -> None:
        event.copied |= is_sure and self._has_lost_its_original and row["copied"]
        if row["text"] == ERASED:
            if is_sure or event.copied:
                event.erase()
            return
        stored = {
            name: json.loads(row[name] or "null") if name in ("args", "extra") else row[name] for name in CONTENTS
        }
        notes = (stored["extra"] or {}).pop("secrets", None)
        before = [getattr(event, name) for name in CONTENTS]
        after = [self._like(stored[name], value, is_sure=is_sure) for name, value in zip(CONTENTS, before, strict=True)]
        for name, value in zip(CONTENTS, after, strict=True):
            setattr(event, name, value)
        if after != before and notes is not None:
            event.extra = (event.extra or {}) | {"secrets": notes}

    def _like(self, stored: Any, new: Any, *, is_sure: bool) -> Any:
        """`new` with the marks that `stored` has. If the two cannot be lined up but are surely one, `stored` stays."""
        if isinstance(stored, dict) and isinstance(new, dict):
            # A key can hold a secret too.
            masked = [key for key in stored if MARK in key and key not in new]
            keys = (key if key in stored else next(filter(None, self._each(masked, key)), key) for key in new)
            pairs = zip(keys, new.values(), strict=True)
            return {key: self._like(stored.get(key), value, is_sure=is_sure) for key, value in pairs}
        if isinstance(stored, list) and isinstance(new, list):
            return [self._like(*pair, is_sure=is_sure) for pair in zip(stored, new, strict=False)] + new[len(stored) :]
        if isinstance(stored, str) and isinstance(new, str) and MARK in stored:
            return self._lined_up(stored, new) or (stored if is_sure else new)
        return new

    def _each(self, stored: Iterable[str], new: str) -> Iterable[str | None]:
        return (self._lined_up(each, new) for each in stored)

    def _lined_up(self, stored: str, new: str) -> str | None:
        """`stored` and whatever has been added since, if `new` is its text in clear. The values are remembered."""
        first, *rest = MARKS.split(stored)
        if not rest or not new.startswith(first):
            return None
        found, start = {}, len(first)
        for number, (its_mark, text) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
            ends_it = 2 * number == len(rest) and new.endswith(text)
            if (end := len(new) - len(text) if ends_it else new.find(text, start + 1)) <= start:
                return None
            if its_mark in _HIDDEN_EVERYWHERE and end - start >= _SHORTEST_VALUE and MARK not in new[start:end]:
                found[new[start:end]] = its_mark
            start = end + len(text)
        self._values |= found
        return stored + new[start:]

    def _without_values(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._without_values(key): self._without_values(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._without_values, value))
        if isinstance(value, str):
            for secret, its_mark in self._values.items():
                value = value.replace(secret, its_mark)
        return value
