"""What a script's output tells of the result of each of its calls."""

import re
from collections import defaultdict
from contextlib import suppress

from recorder.normalize import jsontext
from recorder.normalize.code_mode.outline import Print
from recorder.normalize.code_mode.values import SPREAD, Dump, Result, Unknown, Value, parts_of
from recorder.normalize.jsontext import as_object
from tracestore.model.events import Json

_SHORTENED = re.compile(r"Warning: truncated output .*\nTotal output lines: \d+\n\n")
_GAP = re.compile(r"…\d+ \w+ truncated…")
_COMMAND_RESULT = '{"chunk_id"'
_NUMBERS = ("exit_code", "session_id")
_NUMBER = re.compile(r"-?\d{1,15}")


class Printed:
    """A script's output, matched with what the script prints.

    `results` has the fields that were printed of each call's result, by the call's number. `rest` has the pieces that
    hold something else. A script that `is_whole` ran to its end.
    """

    def __init__(self, prints: list[Print], pieces: list[str], *, is_whole: bool) -> None:
        self.results: dict[int, Json] = defaultdict(dict)
        if len(pieces) == 1 and (notice := _SHORTENED.match(pieces[0])):
            pairs = _split(prints, pieces[0][notice.end() :])
            matched = sum(self._match(*pair) for pair in pairs)
            self.rest = [] if matched == len(prints) == 1 else pieces
        else:
            values = _aligned(prints, len(pieces), is_whole=is_whole)
            self.rest = [text for n, text in enumerate(pieces) if not (n in values and self._match(values[n], text))]

    def _match(self, value: Value, text: str) -> bool:
        """Take from `text` the parts that `value` leaves open. True if that accounts for all of it."""
        parts, found, at = parts_of(value), [], 0
        for place, part in enumerate(parts):
            following = parts[place + 1] if place + 1 < len(parts) else None
            if isinstance(part, str):
                end = at + len(part) if text.startswith(part, at) else -1
            elif following is None:
                end = len(text)
            elif isinstance(following, str):
                end = (text.rfind if _is_output(part) and place + 3 >= len(parts) else text.find)(following, at)
            else:
                return False
            if end < 0:
                return False
            if isinstance(part, Unknown):
                found.append((part, text[at:end]))
            at = end
        return at == len(text) and sum(self._take_text(*each) for each in found) == len(found)

    def _take_text(self, part: Unknown, text: str) -> bool:
        if isinstance(part, Result) and part.field:
            return self._take(part, int(text) if part.field in _NUMBERS and _NUMBER.fullmatch(text) else text)
        value = part.value if isinstance(part, Dump) else part
        with suppress(ValueError):
            if text.startswith(("{", "[")) and (not isinstance(value, Result) or text.startswith(_COMMAND_RESULT)):
                return self._take(value, jsontext.loads(text))
        return isinstance(value, Result) and self._take(value, result_fields(text))

    def _take(self, value: Value, shown: object) -> bool:
        if isinstance(value, Result):
            fields = {value.field: shown} if value.field else as_object(shown)
            is_command = bool(value.field) or "output" in fields
            self.results[value.call] |= fields if is_command else {"output": shown}
            return value.field in (None, "output", *_NUMBERS)
        if isinstance(value, dict) and isinstance(shown, dict):
            pairs = [(each, shown if key == SPREAD else shown.get(key)) for key, each in value.items()]
        elif isinstance(value, list) and isinstance(shown, list) and len(value) == len(shown):
            pairs = list(zip(value, shown, strict=True))
        else:
            return bool(value == shown)
        return not sum(not self._take(each, part) for each, part in pairs if part is not None)


def _is_output(part: Unknown) -> bool:
    return isinstance(part, Result) and part.field == "output"


def result_fields(text: str) -> Json:
    """The fields of a result whose JSON may be cut short or have a gap."""
    head, found, output = text.partition('"output":')
    if not (found and re.match(r'\{\s*"chunk_id"', head)):
        return {"output": text}
    output = re.sub(r'\\(["\\nt])', lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), output)
    numbers = {name: int(number) for name, number in re.findall(r'"(exit_code|session_id)": ?(-?\d{1,15})', head)}
    return numbers | {"output": re.sub(r'\A\s*"|"\s*\}\Z', "", output)}


def _aligned(prints: list[Print], count: int, *, is_whole: bool) -> dict[int, Value]:
    """The value that each of `count` pieces of output shows, by its place, where that is beyond doubt."""
    values, certain = [each.value for each in prints], [each.value for each in prints if each.is_certain]
    doubtful = [place for place, each in enumerate(prints) if not each.is_certain]
    if not is_whole:
        return dict(enumerate(values[: min(doubtful, default=None)]))
    if count == len(certain) or (count == len(values) and len(doubtful) == 1):
        return dict(enumerate(certain if count == len(certain) else values))
    if count < len(certain) or not doubtful:
        return {}
    last = values[doubtful[-1] + 1 :]
    return dict(enumerate(values[: doubtful[0]])) | dict(enumerate(last, count - len(last)))


def _split(prints: list[Print], text: str) -> list[tuple[Value, str]]:
    """Each value with its piece of a long output, whose pieces Codex joined and whose middle it left out."""
    values = [each.value for each in prints if each.is_certain]
    if len(values) == 1:
        return [(values[0], text)]
    openings = [f"\n{opening}" for value in values if (opening := _opening(value)).strip()]
    if len(openings) < len(prints):
        return []
    head, *tail = _GAP.split(f"\n{text}", maxsplit=1)
    pairs: list[tuple[Value, str]] = []
    for place, value in enumerate(values):
        if not head.startswith(openings[place]):
            break
        end = head.find(openings[place + 1], 1) if place + 1 < len(values) else -1
        pairs.append((value, head[1:end] if end > 0 else head[1:]))
        head = head[end:] if end > 0 else ""
    rest = "".join(tail)
    for place in reversed(range(len(pairs), len(values))):
        if (start := rest.rfind(openings[place])) < 0:
            break
        pairs.append((values[place], rest[start + 1 :]))
        rest = rest[:start]
    return pairs


def _opening(value: Value) -> str:
    """The text that `value` is known to begin with."""
    first = next(iter(parts_of(value)), "")
    first = first.value if isinstance(first, Dump) else first
    if isinstance(first, Result) and first.field is None:
        return _COMMAND_RESULT
    return first if isinstance(first, str) else f'{{"{next(iter(first))}"' if isinstance(first, dict) else ""
