"""What an edit or a write did to a file, as the lines of a diff."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

_OLD = ("old_string", "oldString", "old_str", "old_text", "oldText")
_NEW = ("new_string", "newString", "new_str", "new_text", "newText", "replacement_text", "content", "file_text")
_PATCH = re.compile(r"(?m)^(?:\*\*\* Begin Patch|@@ -\d)")
_HEADING = re.compile(r"\*\*\* |@@|diff --git |(?:---|\+\+\+) (?:[ab]/|/dev/null)")
_CONTEXT = 4  # unchanged lines around a change
_MOST_COMPARED = 1_000  # lines; difflib takes their square

Kind = Literal["added", "removed", "same", "heading"]


class Line(NamedTuple):
    kind: Kind
    text: str


def split_edit(args: Mapping[str, Any]) -> tuple[list[Line], dict[str, Any]]:
    """The diff, and the arguments that it does not show."""
    lines, rest = [], dict(args)
    edits = args.get("edits")
    if isinstance(edits, list) and all(isinstance(edit, dict) and split_edit(edit)[0] for edit in edits):
        for number, edit in enumerate(rest.pop("edits"), 1):
            changed, others = split_edit(edit)
            notes = "".join(f", {name}: {value}" for name, value in others.items())
            lines += [Line("heading", f"edit {number}{notes}"), *changed]
    old, new = (next((name for name in names if isinstance(args.get(name), str)), None) for names in (_OLD, _NEW))
    if old or new:
        lines += _compared(*(text.split("\n") if (text := rest.pop(name or "", "")) else [] for name in (old, new)))
    elif patch := next((name for name, value in rest.items() if isinstance(value, str) and _PATCH.search(value)), None):
        lines += _patch_lines(rest.pop(patch))
    return lines, rest


def _compared(old: list[str], new: list[str]) -> Iterator[Line]:
    if all(not side or not side[-1] for side in (old, new)):  # the last line's end starts no line
        old, new = old[:-1], new[:-1]
    if max(len(old), len(new)) > _MOST_COMPARED or old == new:
        yield from (*(Line("removed", text) for text in old), *(Line("added", text) for text in new))
        return
    for number, steps in enumerate(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)):
        yield from [Line("heading", "…")] if number else []
        for step, old_start, old_end, new_start, new_end in steps:
            yield from (Line("same" if step == "equal" else "removed", text) for text in old[old_start:old_end])
            if step != "equal":
                yield from (Line("added", text) for text in new[new_start:new_end])


def _patch_lines(patch: str) -> Iterator[Line]:
    kinds: dict[str, Kind] = {"+": "added", "-": "removed", " ": "same", "": "same"}
    for text in patch.removesuffix("\n").split("\n"):
        if text.strip() not in ("*** Begin Patch", "*** End Patch"):
            is_heading = _HEADING.match(text) or text[:1] not in kinds
            yield Line("heading", text.removeprefix("*** ")) if is_heading else Line(kinds[text[:1]], text[1:])
