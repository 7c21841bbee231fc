"""An event as a page shows it: one line, and what unfolds below it."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from tracecli.output import captions
from tracecli.output.terminal import shorten
from tracecli.viewer.data.edits import DiffLine, LineCounts, line_counts, split_edit
from tracecli.viewer.data.transcript import Event
from tracecli.viewer.render.text import plain

_LONGEST_SUMMARY = 300
_USUAL_ROOM, _WHOLE_ROOM = (4_000, 120), (1_000_000, 10_000)  # characters and lines of each part
_AROUND_A_HIT = 200  # characters
_MOST_PARTS = 30
_SPOKEN = ("human", "agent", "parent")


class CardPart(NamedTuple):
    """A text of an event, with the name of its argument if it is one."""

    name: str
    text: str
    is_markdown: bool = False


@dataclass
class Card:
    """The display of one event.

    `text` is a message or an error, which is shown unfolded, and so is the `answer` to a question. `is_cut` if
    anything is shortened.
    """

    label: str
    summary: str
    outcome: str | None
    text: CardPart | None = None
    answer: str | None = None
    diff: list[DiffLine] = field(default_factory=list)
    counts: LineCounts | None = None
    parts: list[CardPart] = field(default_factory=list)
    is_cut: bool = False


def headline(event: Event) -> tuple[str, str]:
    label, text = captions.label_and_text(event)
    return label or event["kind"], shorten(" ".join(plain(text[: 4 * _LONGEST_SUMMARY]).split()), _LONGEST_SUMMARY)


def card(event: Event, *, whole: bool, wanted: str = "") -> Card:
    """An event's card. A text that is too long is cut so that what is `wanted` stays in it."""
    made = Card(*headline(event), captions.outcome(event))
    characters, lines = _WHOLE_ROOM if whole else _USUAL_ROOM

    def fitted(text: str) -> str:
        text = plain(text).strip("\n").rstrip()
        kept = "\n".join(text[:characters].split("\n")[:lines])
        if kept == text:
            return kept
        made.is_cut = True
        if (hit := text.lower().find(wanted.lower())) + len(wanted) > len(kept) and hit >= 0:
            return f"{kept} …\n… {text[max(0, hit - _AROUND_A_HIT) : hit + len(wanted) + _AROUND_A_HIT]} …"
        return f"{kept} …"

    if event["kind"] == "error" or (event["kind"] == "message" and event["author"] in _SPOKEN):
        made.text = CardPart("", fitted(captions.label_and_text(event)[1]), event["author"] in ("agent", "parent"))
        return made
    if event["kind"] == "tool_call" and event["reply"]:
        made.answer, made.outcome = fitted(event["reply"]), captions.outcome(event | {"reply": None})

    args = json.loads(event["args"] or "{}")
    if event["tool"] in ("edit", "write") and event["kind"] == "tool_call":
        diff, args = split_edit(args, event["patch"])
        made.counts = line_counts(event, diff)
        made.diff = [line._replace(text=fitted(line.text.removesuffix("\r"))) for line in diff[:lines]]
        made.is_cut |= len(diff) > lines
    parts = [("", event["text"]), *((name, _spelled(value)) for name, value in args.items())]
    # A command that is kept under two names is shown once.
    names = {text: name for name, text in reversed(parts) if text and text.strip() != made.summary}
    named = [(name, text) for name, text in parts if text in names and (names[text] == name or len(text) < 20)]
    made.is_cut |= len(named) > _MOST_PARTS and not whole
    named = named if whole else named[:_MOST_PARTS]
    raw = event["exchange"] or (event["extra"] if event["kind"] == "other" else None)
    ending = [("output", event["output"]), ("details", raw and _spelled(json.loads(raw)))]
    made.parts = [CardPart(name, fitted(text), _is_markdown(event, name)) for name, text in (*named, *ending) if text]
    return made


def _is_markdown(event: Event, part: str) -> bool:
    """Whether a model wrote that part as prose: its reasoning, a plan or question, or a subagent's report."""
    if event["tool"] == "task":
        return part in ("prompt", "output")
    return part in ("", "plan") and (event["kind"] == "reasoning" or event["tool"] == "question")


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
