"""A response body as JSON values, and the texts that a stream spreads over them."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic_core import from_json

from recorder.normalize.jsontext import object_in
from tracestore.model.arrow import compact_json
from tracestore.model.events import Json

_END = r"(?:\r\n|[\r\n]|\Z)"
_LINE = re.compile(rf"(data: ?|)([^\r\n]*)({_END})")
_DATA_LINES = re.compile(rf"((?:^data:[^\r\n]*{_END}){{2,}})", re.MULTILINE)
_STREAMED = {
    *("content", "text", "delta", "refusal", "transcript", "arguments", "partial_json"),
    *("thinking", "reasoning", "reasoning_content", "reasoning_text", "summary"),
}
_POSITIONS = ("index", "output_index", "content_index", "summary_index")


@dataclass(slots=True)
class StreamLine:
    """One line of a response body. An event's several data lines count as one.

    `value` is the JSON object that `text` holds, or begins if it `is_cut`, else the text itself.
    """

    start: str
    text: str
    end: str
    value: Json | str
    is_cut: bool = False

    def written(self, value: Json | str) -> str:
        text = value if isinstance(value, str) else compact_json(value)
        return self.start + (text.rstrip("]}").removesuffix('"') if self.is_cut else text) + self.end


class StreamedText(NamedTuple):
    """One text that a stream spreads over its events, such as a call's arguments.

    Each of `holders` has a fragment of it under `name`.
    """

    name: str
    holders: list[Json]

    @property
    def meaning(self) -> str:
        """The key that the whole text would have. The Responses API calls every fragment `delta`, even of arguments."""
        return "arguments" if "arguments" in str(self.holders[0].get("type")) else self.name


def lines(body: str) -> list[StreamLine]:
    """The lines of a stream. Any other body is a single line."""
    if whole := object_in(body):
        return [StreamLine("", body, "", whole)]
    found = [line for number, piece in enumerate(_DATA_LINES.split(body)) for line in _lines_of(piece, number % 2 == 1)]
    return found if any(isinstance(line.value, dict) for line in found) else [StreamLine("", body, "", body)]


def all_lines(body: str) -> list[StreamLine]:
    """As `lines`, but an event that was cut in the middle is read as far as it goes, which no client does."""
    *whole, last = lines(body)
    if last.start and not last.end and last.value == last.text:
        with suppress(ValueError):
            if isinstance(begun := from_json(last.text, allow_partial="trailing-strings"), dict):
                last = replace(last, value=begun, is_cut=True)
    return [*whole, last]


def _lines_of(piece: str, is_one_event: bool) -> list[StreamLine]:
    split = _LINE.findall(piece)[:-1]  # the last match is empty
    if is_one_event and (joined := object_in("\n".join(text for _, text, _ in split))):
        start, end = split[0][0], split[-1][2]
        return [StreamLine(start, piece.removeprefix(start).removesuffix(end), end, joined)]
    return [StreamLine(start, text, end, object_in(text) or text) for start, text, end in split]


def streamed_texts(values: list[Json | str]) -> list[StreamedText]:
    """The streamed texts in `values`. Fragments are grouped by their place in an event, which suits every protocol."""
    found: dict[tuple[str, str], list[Json]] = defaultdict(list)
    call_ids: dict[str, object] = {}

    def walk(value: Any, place: str) -> None:
        if isinstance(value, list):
            for number, item in enumerate(value):
                walk(item, place if isinstance(item, dict) and "index" in item else f"{place}/{number}")
        elif isinstance(value, dict):
            place += "".join(f" {name}={value[name]}" for name in _POSITIONS if name in value)
            if "function" in value:  # some providers give every call the same index
                call_ids[place] = value.get("id") or call_ids.get(place)
                place += f" {call_ids[place]}"
            for name, item in value.items():
                if isinstance(item, dict | list):
                    walk(item, f"{place}/{name}")
                elif item and name in _STREAMED and isinstance(item, str):
                    found[place, name].append(value)

    for value in values:
        if isinstance(value, dict):
            walk(value, str(value.get("type")))
    return [StreamedText(name, holders) for (_, name), holders in found.items()]
