"""Redaction: the removal of secrets from everything that is about to be stored.

A mark says only what kind of value it hides. Which of an event's values were likely live secrets is noted in its
`extra`, under `secrets`, since nobody can tell afterwards.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import islice, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from recorder.cassette.codec import edit_stored
from recorder.normalize.jsontext import without
from recorder.secrets.evidence import Sighting, is_likely_live
from recorder.secrets.finder import Finder
from recorder.secrets.known import finder_of, secrets_among
from recorder.secrets.scanner import FINDERS, Scanner, texts_of
from recorder.secrets.screen import Suspects, screened
from recorder.secrets.values import SHORTEST_KEY
from tracestore.config.project import SETTINGS_FILE
from tracestore.errors import InputError
from tracestore.model.events import MARK, Event, Json, Trace

_SHOWN_FIELDS = ("text", "args", "output", "reply")
_NOTE_KEYS = {"kind", "field", "file", "tag"}
_MOST_NOTED = 100  # secrets in one field
_EXPORTS = ("written", "atif", "vcr")


class Redactor:
    """The replacer of secrets with marks: by the finders, the settings' patterns and the environment's values.

    One RE2 scan finds the few values that may hold a secret, and only those are searched in Python. What has been
    redacted is not changed by a second redaction.
    """

    def __init__(self, patterns: Sequence[str], environment: Mapping[str, str]) -> None:
        self._custom = [_checked(pattern) for pattern in patterns]
        self._values: dict[str, str] = {}  # with their kinds
        self.learn_variables(environment)

    def learn_variables(self, environment: Mapping[str, str]) -> None:
        """Treat the secrets among these variables' values as secrets too."""
        self._know(dict.fromkeys(secrets_among(environment), "environment"))

    def learn(self, keys: Iterable[object]) -> None:
        """Treat `keys` as secrets too.

        A key from a login or a configuration is in no variable, and may fit no pattern.
        """
        self._know({key: "api-key" for key in keys if isinstance(key, str) and len(key) >= SHORTEST_KEY})

    def _know(self, secrets: dict[str, str]) -> None:
        self._values = {value: kind for value, kind in (secrets | self._values).items() if value.isprintable()}
        self._finders = [finder_of(self._values), *FINDERS] if self._values else list(FINDERS)

    def redact_traces(self, traces: list[Trace]) -> None:
        self.redact_suspects(traces, self.suspects([text for trace in traces for text in texts_to_scan(trace)]))

    def suspects(self, texts: list[str]) -> Suspects:
        """The positions of the texts that may hold a secret. Other threads can run meanwhile."""
        return screened(texts, self._finders, self._custom)

    def redact_suspects(self, traces: list[Trace], suspects: Suspects) -> None:
        """Redact the traces' exchanges, and the `suspects`, which are positions among their `texts_to_scan`."""
        owners: list[tuple[Trace, Event | None]] = []
        for trace in traces:
            owners += zip(repeat(trace), [*trace.events, None])
            for event in trace.events:
                if event.exchange:
                    event.exchange = self.redact_exchange(event.exchange)
                    event.redactions = str(event.exchange).count(MARK)
        for position, finders in suspects.items():
            trace, suspect = owners[position]
            if suspect:
                self._redact_event(trace, suspect, finders)
            else:
                labels = map(Scanner(finders, self._custom).clean, _labels(trace))
                trace.title, trace.outcome_reason, trace.root, trace.cwd = labels

    def redact(self, value: Any) -> Any:
        """A JSON value without its secrets."""
        suspects = screened([_text([value])], self._finders, self._custom)
        return Scanner(suspects[0], self._custom).clean(value) if suspects else value

    def redact_exchange(self, stored: Json) -> Json:
        """A stored exchange without its secrets.

        Streamed text is joined first, since it splits a secret over events.
        """
        return edit_stored(stored, self.redact)

    def _redact_event(self, trace: Trace, event: Event, finders: list[Finder]) -> None:
        earlier = _notes_of(event)
        contents = _contents(event, has_notes=earlier is not None)
        scanners = [Scanner(finders, self._custom) for _ in contents]
        *clean, paths = map(Scanner.clean, scanners, contents)
        is_changed = any(scanner.hidden for scanner in scanners)
        if event.redactions and not is_changed:  # it has been here before
            return
        event.text, event.args, event.output, event.reply, event.extra, event.patch = clean
        event.files = event.files and [f._replace(path=path) for f, path in zip(event.files, paths, strict=True)]
        if event.exchange:
            return
        # Marks are counted, not replacements, to include secrets that the journal had already redacted.
        event.redactions = sum(text.count(MARK) for text in texts_of(clean, []))
        # What lies behind the marks of a journal or an export is unknown. Those in an agent's log are someone else's.
        has_only_our_marks = not is_changed and (trace.recorded or trace.source in _EXPORTS)
        if earlier is not None or (event.redactions and not has_only_our_marks):
            notes = list(earlier or ())
            for field, scanner in zip(_SHOWN_FIELDS, scanners, strict=False):
                notes += _notes(trace, field, scanner.hidden)
            scanner = Scanner(self._finders, self._custom)
            notes = [note | {"file": scanner.clean(note["file"])} for note in notes]
            event.extra = (event.extra or {}) | {"secrets": notes}


def texts_to_scan(trace: Trace) -> list[str]:
    """The texts in which to look for secrets: one for each event, and then one for the trace itself."""
    return list(map(_text, (*map(_contents, trace.events), _labels(trace))))


def _text(values: list[Any]) -> str:
    return "\n".join(texts_of(filter(None, values), [""]))


def _contents(event: Event, *, has_notes: bool = False) -> list[Any]:
    paths = [effect.path for effect in event.files] if event.files else None
    extra = without(event.extra, "secrets") if has_notes and event.extra else event.extra
    return [event.text, event.args, event.output, event.reply, extra, event.patch, paths]


def _labels(trace: Trace) -> list[Any]:
    return [trace.title, trace.outcome_reason, trace.root, trace.cwd]


def _notes_of(event: Event) -> list[Json] | None:
    """The notes of an earlier redaction, if the event has had one that judged its values."""
    notes = (event.extra or {}).get("secrets")
    are_ours = isinstance(notes, list) and all(isinstance(note, dict) and note.keys() == _NOTE_KEYS for note in notes)
    return notes if are_ours else None


def _notes(trace: Trace, field: str, hidden: list[Sighting]) -> Iterator[Json]:
    """A note on each likely live secret that was hidden in one field of an event.

    Its `tag` tells it from the trace's other secrets, and at twelve bits is too short to confirm a guess.
    """
    for seen in islice(filter(is_likely_live, hidden), _MOST_NOTED):
        tag = sha256(f"{trace.trace_id} {seen.value}".encode(errors="replace")).hexdigest()[:3]
        yield {"kind": seen.kind, "field": field, "file": seen.file(), "tag": tag}


def _checked(pattern: str) -> str:
    try:
        matches_nothing = pc.match_substring_regex(pa.array([""]), pattern)[0].as_py()
    except pa.ArrowInvalid as error:
        cause = f"{SETTINGS_FILE}: the redact pattern '{pattern}' is wrong: {error}"
        raise InputError(cause, "Patterns are RE2, which has no look-around or back-references.") from error
    if matches_nothing:
        raise InputError(f"{SETTINGS_FILE}: the redact pattern '{pattern}' matches empty text.", "Use + in place of *.")
    return f"(?m:{pattern})"
