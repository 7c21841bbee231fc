"""Drift: how a live request differs from the recorded one with the same conversation, once both are masked."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple

from recorder.normalize.blobs import without_blobs
from recorder.normalize.jsontext import as_list, loads, without
from recorder.normalize.parts import MessagePart
from recorder.normalize.tool_names import neutral_name
from recorder.proxy.masks import Masks, Source
from recorder.proxy.request import ModelRequest
from recorder.secrets.marks import MARK, MARKS
from tracestore.model.arrow import compact_json
from tracestore.shell import parser

DriftKind = Literal["system", "message", "tool", "settings", "output", "unused"]

_SEARCHES = ("glob", "grep", "list", "search", "find")
_FILE_TOOLS = ("read", "grep", "skill")
_FINDERS = {"grep", "rg", "find"}
_READERS = {"cd", "cat", "head", "tail", "sed", "nl", "sort", "uniq", "wc", "jq", "md5sum", "sha1sum", "sha256sum"}
_LONGEST_SUBJECT = 100


@dataclass(frozen=True, slots=True)
class Drift:
    """One difference between a recording and its replay. `diff` leads from the recording to this run."""

    kind: DriftKind
    subject: str
    diff: list[str]


class Pair(NamedTuple):
    """One text as each run sent it."""

    kind: DriftKind
    subject: str
    recorded: str
    live: str
    source: Source = "text"
    is_unordered: bool = False

    def drift(self, masks: Masks) -> Drift | None:
        """The difference between the two texts once they are masked, if there is any."""
        old, new = (
            mask(self._laid_out(text), self.source).split("\n") if text else []
            for mask, text in ((masks.recorded, self.recorded), (masks.live, self.live))
        )
        new = _with_marks_of(old, new)
        if old == new or (self.is_unordered and sorted(old) == sorted(new)):
            return None
        if self.is_unordered and self.source != "shell":
            old, new = sorted(old), sorted(new)
        subject = masks.live(self.subject, "text")
        return Drift(self.kind, subject[:_LONGEST_SUBJECT] + "…" * (len(subject) > _LONGEST_SUBJECT), diff(old, new))

    def _laid_out(self, text: str) -> str:
        """`text` laid out for a diff.

        JSON on one line gets a line for each value, or each result of a search, whatever the order of its keys.
        """
        text = str(without_blobs(text)).rstrip("\n")
        if text.startswith(("[", "{")) and "\n" not in text:
            with suppress(ValueError):
                value, write = without_blobs(loads(text)), partial(json.dumps, ensure_ascii=False, sort_keys=True)
                return "\n".join(map(write, value)) if self.is_unordered and as_list(value) else write(value, indent=1)
        return text


def _with_marks_of(old: list[str], new: list[str]) -> list[str]:
    """The `new` lines, redacted wherever the `old` ones are.

    The recording may have known a secret that this run does not. It is then neither drift nor to be shown.
    """
    for marked in {line for line in old if MARK in line}.difference(new):
        pattern = re.compile(r"[^\s\"']+".join(map(re.escape, MARKS.split(marked)[::2])))
        new = [marked if pattern.fullmatch(line) and line not in old else line for line in new]
    return new


def diff(old: list[str], new: list[str]) -> list[str]:
    lines = list(unified_diff(old, new, n=2, lineterm=""))[3:]
    return ["…" if line.startswith("@@") else line for line in lines]


def pairs(recorded: ModelRequest, live: ModelRequest, masks: Masks, *, is_side_call: bool) -> Iterator[Pair]:
    """The texts of two requests that are not the very same, in pairs.

    A side call's prompt holds tool output, and so can drift.
    """
    sides = (recorded, live)

    def texts(kind: str, name: str | None) -> tuple[str, str]:
        return _joined(recorded, kind, name), _joined(live, kind, name)

    found = [
        Pair("system", "system prompt", *texts("system", None)),
        Pair("message", "text added to the prompts", *texts("system", "injected"), "shell", is_side_call),
    ]
    if is_side_call:
        found.append(Pair("message", "request for a title or summary", *texts("user", "injected"), "shell", True))
    for name in sorted({*recorded.tools, *live.tools}):
        if (tools := [asked.tools.get(name) for asked in sides])[0] != tools[1]:
            old, new = (_spelled_out(tool) if all(tools) else "offered" * bool(tool) for tool in tools)
            found.append(Pair("tool", f"tool {name}", old, new))
    found.append(Pair("settings", "settings", _spelled_out(recorded.settings), _spelled_out(live.settings)))
    found += _outputs(recorded, live, masks)
    return (each for each in found if each.recorded != each.live)


def _joined(asked: ModelRequest, kind: str, name: str | None) -> str:
    return "\n".join(part.text or "" for part in asked.told_apart if (part.kind, part.name) == (kind, name))


def _spelled_out(value: Any, name: str = "") -> str:
    """`value` with a line for each leaf, and text as it reads, so that a diff is short."""
    if isinstance(value, dict) and value:
        return "\n".join(_spelled_out(value[key], f"{name}.{key}".lstrip(".")) for key in sorted(value))
    return f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)}"


def _outputs(recorded: ModelRequest, live: ModelRequest, masks: Masks) -> Iterator[Pair]:
    for olds, news in zip_longest(_results(recorded), _results(live), fillvalue=list[tuple[MessagePart, str]]()):
        for number, (call, new) in enumerate(news[: len(olds)]):
            old = olds[number][1]
            if old != new:
                # Subagents with one and the same brief can each get the other's replies.
                twins = (text for (_, text), (other, _) in zip(olds, news, strict=False) if other.args == call.args)
                old = next((text for text in twins if masks.recorded(text, "text") == masks.live(new, "text")), old)
                subject = f"output of {call.name} {compact_json(without(call.args or {}, 'description'))}"
                yield Pair("output", subject, old, new, *_nature(call))


def _nature(call: MessagePart) -> tuple[Source, bool]:
    """The source of a call's output, and whether its lines come in any order."""
    tool, command = neutral_name(call.name or "", call.args), (call.args or {}).get("command")
    if tool != "bash":
        return "file" if tool in _FILE_TOOLS else "text", any(word in tool for word in _SEARCHES)
    programs = {step.arguments.program for step in parser.parse(command)} if isinstance(command, str) else set()
    if programs and programs <= _READERS | _FINDERS:
        return "file", bool(programs & _FINDERS)
    return "shell", True  # standard output and error come mixed in another way each time


def _results(asked: ModelRequest) -> Iterator[list[tuple[MessagePart, str]]]:
    """The results of each step, with their calls and in the calls' order. An agent may send them as they came."""
    calls: list[MessagePart] = []
    for is_result, group in groupby(asked.parts, lambda part: part.kind == "result"):
        if not is_result:
            calls = [part for part in group if part.kind == "call"]
            continue
        ids = {call.call_id: number for number, call in enumerate(calls)}
        placed = [(ids.get(part.call_id, n) if part.call_id else n, part) for n, part in enumerate(group)]
        yield [
            (calls[number] if number < len(calls) else MessagePart("call", name="a call"), part.text or "")
            for number, part in sorted(placed, key=lambda each: each[0])
        ]
