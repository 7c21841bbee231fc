"""An event as a page shows it: one line, and what unfolds below it."""

import json
from dataclasses import dataclass, field

from tracecli.output import captions
from tracecli.output.terminal import shorten
from tracecli.viewer.data.edits import DiffLine, split_edit
from tracecli.viewer.data.transcript import Event
from tracecli.viewer.render.environment import plain

_LONGEST_SUMMARY = 300
_USUAL_ROOM, _WHOLE_ROOM = (4_000, 120), (1_000_000, 10_000)  # characters and lines of each part
_MOST_PARTS = 30
_SPOKEN = ("human", "agent", "parent")


@dataclass
class Card:
    """The display of one event.

    `text` is a message or an error, which is shown unfolded. `parts` are named texts. `is_cut` if any is shortened.
    """

    label: str
    summary: str
    outcome: str | None
    text: str | None = None
    diff: list[DiffLine] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    parts: list[tuple[str, str]] = field(default_factory=list)
    is_cut: bool = False


def headline(event: Event) -> tuple[str, str]:
    label, text = captions.label_and_text(event)
    return label or event["kind"], shorten(" ".join(plain(text[: 4 * _LONGEST_SUMMARY]).split()), _LONGEST_SUMMARY)


def card(event: Event, *, whole: bool) -> Card:
    made = Card(*headline(event), captions.outcome(event))
    characters, lines = _WHOLE_ROOM if whole else _USUAL_ROOM

    def fitted(text: str) -> str:
        text = plain(text).strip("\n").rstrip()
        kept = "\n".join(text[:characters].split("\n")[:lines])
        made.is_cut |= kept != text
        return kept if kept == text else f"{kept} …"

    if event["kind"] == "error" or (event["kind"] == "message" and event["author"] in _SPOKEN):
        made.text = fitted(captions.label_and_text(event)[1])
        return made

    args = json.loads(event["args"] or "{}")
    if event["tool"] in ("edit", "write") and event["kind"] == "tool_call":
        diff, args = split_edit(args, event["patch"])
        made.added, made.removed = (sum(line.kind == kind for line in diff) for kind in ("added", "removed"))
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
    made.parts = [(name, fitted(text)) for name, text in (*named, *ending) if text]
    return made


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
