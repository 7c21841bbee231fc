"""How two requests with the same conversation differ, beyond what varies by itself."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple

from recorder.formats.parts import Part
from recorder.jsontext import loads
from recorder.tool_names import neutral_name
from recorder.traffic.asking import Asked
from recorder.traffic.streams import compact
from recorder.traffic.volatile import Volatile

DriftKind = Literal["system", "message", "tool", "settings", "output", "unused"]

_SEARCHES = ("glob", "grep", "list", "search", "find")
_LONGEST_SUBJECT = 100


@dataclass(frozen=True, slots=True)
class Drift:
    """`diff` leads from the recording to this run."""

    kind: DriftKind
    subject: str
    diff: list[str]


class Pair(NamedTuple):
    """One text as each run sent it."""

    kind: DriftKind
    subject: str
    recorded: str
    live: str
    loosely: bool = False
    is_unordered: bool = False

    def drift(self, volatile: Volatile) -> Drift | None:
        old = _lines(volatile.recorded(self.recorded, self.loosely), self.is_unordered)
        new = _lines(volatile.live(self.live, self.loosely), self.is_unordered)
        if old == new or (self.is_unordered and sorted(old) == sorted(new)):
            return None
        if self.is_unordered and not self.loosely:
            old, new = sorted(old), sorted(new)
        return Drift(self.kind, volatile.live(self.subject, False)[:_LONGEST_SUBJECT], diff(old, new))


def diff(old: list[str], new: list[str]) -> list[str]:
    lines = list(unified_diff(old, new, n=2, lineterm=""))[3:]
    return ["…" if line.startswith("@@") else line for line in lines]


def pairs(recorded: Asked, live: Asked, volatile: Volatile, *, is_side_call: bool) -> Iterator[Pair]:
    """Those that are not the very same. A side call's prompt holds tool output, and so can drift."""
    sides = (recorded, live)

    def pair(kind: DriftKind, subject: str, text: Callable[[Asked], str], loosely: bool = False) -> Pair:
        return Pair(kind, subject, text(recorded), text(live), loosely, is_unordered=is_side_call and loosely)

    found = [pair("system", "system prompt", lambda asked: _joined(asked, "system", None))]
    found.append(pair("message", "text added to the prompts", lambda asked: _joined(asked, "system", "injected"), True))
    if is_side_call:
        found.append(
            pair("message", "request for a title or summary", lambda asked: _joined(asked, "user", "injected"), True)
        )
    for name in sorted({*recorded.tools, *live.tools}):
        if (tools := [asked.tools.get(name) for asked in sides])[0] != tools[1]:
            old, new = (_spelled_out(tool) if all(tools) else "offered" * bool(tool) for tool in tools)
            found.append(Pair("tool", f"tool {name}", old, new))
    found.append(pair("settings", "settings", lambda asked: _spelled_out(asked.settings)))
    found += _outputs(recorded, live, volatile)
    return (each for each in found if each.recorded != each.live)


def describe_call(call: Part) -> str:
    return f"{call.name} {compact(call.args or {})}"


def _joined(asked: Asked, kind: str, name: str | None) -> str:
    return "\n".join(part.text or "" for part in asked.told_apart if (part.kind, part.name) == (kind, name))


def _spelled_out(value: Any, name: str = "") -> str:
    """A line for each value, and text as it reads, so that a diff is short."""
    if isinstance(value, dict) and value:
        return "\n".join(_spelled_out(value[key], f"{name}.{key}".lstrip(".")) for key in sorted(value))
    return f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)}"


def _outputs(recorded: Asked, live: Asked, volatile: Volatile) -> Iterator[Pair]:
    for olds, news in zip_longest(_results(recorded), _results(live), fillvalue=list[tuple[Part, str]]()):
        for number, (call, new) in enumerate(news[: len(olds)]):
            tool, old = neutral_name(call.name or "", call.args), olds[number][1]
            if old != new:
                # Subagents with one and the same brief can each get the other's replies.
                twins = (text for (_, text), (other, _) in zip(olds, news, strict=False) if other.args == call.args)
                old = next((text for text in twins if volatile.recorded(text, False) == volatile.live(new, False)), old)
                is_unordered = tool == "bash" or any(word in tool for word in _SEARCHES)
                yield Pair("output", f"output of {describe_call(call)}", old, new, tool == "bash", is_unordered)


def _results(asked: Asked) -> Iterator[list[tuple[Part, str]]]:
    """For each step, its results with their calls. Results can be sent in the order in which they came."""
    calls: list[Part] = []
    for is_result, group in groupby(asked.parts, lambda part: part.kind == "result"):
        if not is_result:
            calls = [part for part in group if part.kind == "call"]
            continue
        ids = {call.call_id: number for number, call in enumerate(calls)}
        placed = [(ids.get(part.call_id, n) if part.call_id else n, part) for n, part in enumerate(group)]
        yield [
            (calls[number] if number < len(calls) else Part("call", name="a call"), part.text or "")
            for number, part in sorted(placed, key=lambda each: each[0])
        ]


def _lines(text: str, is_unordered: bool) -> list[str]:
    """JSON on one line gets a line for each value, or for each result of a search, whatever the order of its keys."""
    text = text.rstrip("\n")
    if text.startswith(("[", "{")) and "\n" not in text:
        with suppress(ValueError):
            value = loads(text)
            listed = value if is_unordered and isinstance(value, list) else None
            write = partial(json.dumps, ensure_ascii=False, sort_keys=True)
            text = "\n".join(map(write, listed)) if listed else write(value, indent=1)
    return text.split("\n") if text else []
