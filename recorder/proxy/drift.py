"""Drift: how a live request differs from the recorded one with the same conversation, apart from noise."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple

from recorder.normalize.blobs import without_blobs
from recorder.normalize.jsontext import as_list, loads, without
from recorder.normalize.parts import MessagePart
from recorder.proxy.calls import PlayedCall
from recorder.proxy.codex_outputs import unwrapped
from recorder.proxy.masks import Masks
from recorder.proxy.noise import Noise, Source, blurred
from recorder.proxy.outputs import Order, in_order, nature
from recorder.proxy.request import ModelRequest
from recorder.secrets.marks import MARKS
from tracestore.config.project import ToolSettings
from tracestore.model.arrow import compact_json
from tracestore.model.events import MARK

DriftKind = Literal["system", "message", "tool", "settings", "output", "unused"]

_LONGEST_SUBJECT = 100


@dataclass(frozen=True, slots=True)
class Drift:
    """One difference between a recording and its replay. `diff` leads from the recording to this run."""

    kind: DriftKind
    subject: str
    diff: list[str]


class Pair(NamedTuple):
    """One text as each run sent it. `sorts_keys` is for JSON that a tool wrote, whose keys have no order."""

    kind: DriftKind
    subject: str
    recorded: str
    live: str
    source: Source = "agent"
    order: Order = "fixed"
    sorts_keys: bool = False

    def compared(self, masks: Masks, noise: Noise) -> tuple[Drift | None, dict[str, str]]:
        """The difference between the two texts, if it is more than noise, and the live id for each recorded one."""
        texts = self._laid_out(self.recorded), self._laid_out(self.live)
        old, new = (mask(text).split("\n") if text else [] for mask, text in zip(masks.sides, texts, strict=True))
        new = _with_marks_of(old, new)
        old, aliases = noise.without(old, new, self.source)
        old, new = in_order(old, self.order), in_order(new, self.order)
        aliases = {_unmasked(one, texts[0]): _unmasked(other, texts[1]) for one, other in aliases.items()}
        if old == new:
            return None, aliases
        subject = masks.live(self.subject)
        subject = subject[:_LONGEST_SUBJECT] + "…" * (len(subject) > _LONGEST_SUBJECT)
        return Drift(self.kind, subject, diff(old, new)), aliases

    def _laid_out(self, text: str) -> str:
        """`text` laid out for a diff. JSON on one line gets a line for each value, or each result of a search."""
        text = unwrapped(str(without_blobs(text))).rstrip("\n")
        if text.startswith(("[", "{")) and "\n" not in text:
            with suppress(ValueError):
                value = without_blobs(loads(text))
                write = partial(json.dumps, ensure_ascii=False, sort_keys=self.sorts_keys)
                is_listing = self.order != "fixed" and as_list(value)
                return "\n".join(sorted(map(write, value))) if is_listing else write(value, indent=1)
        return text


def _unmasked(word: str, text: str) -> str:
    """`word` as it stands in `text`, if it is a path that begins with a masked folder."""
    found = re.search(rf"""/[^\s"'`<>]*{re.escape(word.partition(">")[2])}""", text) if word[0] == "<" else None
    return found[0] if found else word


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


def pairs(
    recorded: ModelRequest, live: ModelRequest, tools: Mapping[str, ToolSettings], *, is_side_call: bool
) -> Iterator[Pair]:
    """The texts of two requests that are not the very same, in pairs.

    Matching passes over ids and times in a prompt, and over all of a side call's, which holds tool output.
    """
    sides = (recorded, live)
    if not recorded.exchange.protocol:
        old, new = (_spelled_out(asked.exchange.request) for asked in sides)
        return iter([Pair("message", f"request to {live.exchange.route}", old, new)] * (old != new))

    def texts(kind: str, name: str | None) -> tuple[str, str]:
        return _joined(recorded, kind, name), _joined(live, kind, name)

    order: Order = "lines" if is_side_call else "fixed"
    subject = "request for a title or summary" if is_side_call else "the prompts"
    found = [
        Pair("system", "system prompt", *texts("system", None)),
        Pair("message", "text added to the prompts", *texts("system", "injected"), order=order),
        Pair("message", subject, *texts("user", "injected"), "prompt", order),
    ]
    for name in sorted({*recorded.tools, *live.tools}):
        if (offered := [asked.tools.get(name) for asked in sides])[0] != offered[1]:
            old, new = (_spelled_out(tool) if all(offered) else "offered" * bool(tool) for tool in offered)
            found.append(Pair("tool", f"tool {name}", old, new))
    found.append(Pair("settings", "settings", _spelled_out(recorded.settings), _spelled_out(live.settings)))
    found += _outputs(recorded, live, tools)
    return (each for each in found if each.recorded != each.live)


def _joined(asked: ModelRequest, kind: str, name: str | None) -> str:
    return "\n".join(part.text or "" for part in asked.told_apart if (part.kind, part.name) == (kind, name))


def _spelled_out(value: Any, name: str = "") -> str:
    """`value` with a line for each leaf, and text as it reads, so that a diff is short."""
    if isinstance(value, dict) and value:
        return "\n".join(_spelled_out(value[key], f"{name}.{key}".lstrip(".")) for key in sorted(value))
    return f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)}"


def _outputs(recorded: ModelRequest, live: ModelRequest, tools: Mapping[str, ToolSettings]) -> Iterator[Pair]:
    for olds, news in zip_longest(_results(recorded), _results(live), fillvalue=list[tuple[MessagePart, str]]()):
        for number, (call, new) in enumerate(news[: len(olds)]):
            old = olds[number][1]
            if old != new:
                made = PlayedCall.of(call, tools)
                # Subagents with one and the same brief can each get the other's replies.
                twins = [text for (_, text), (other, _) in zip(olds, news, strict=False) if other.args == call.args]
                if len(twins) > 1 and made.tool == "task":
                    old = next((text for text in twins if blurred(text) == blurred(new)), old)
                subject = f"output of {call.name} {compact_json(without(call.args or {}, 'description'))}"
                source, order = nature(made)
                yield Pair("output", subject, old, new, source, order, source != "file" and not made.line)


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
