"""What an edit or a write did to a file, as the lines of a diff."""

import difflib
import json
import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, Literal, NamedTuple

_OLD = ("old_string", "oldString", "old_str", "old_text", "oldText")
_NEW = ("new_string", "newString", "new_str", "new_text", "newText", "replacement_text", "content", "file_text")
_PATCH = re.compile(r"(?m)^(?:\*\*\* Begin Patch|@@ -\d)")
_HEADING = re.compile(r"\*\*\* |@@|diff --git |(?:---|\+\+\+) (?:[ab]/|/dev/null)")
_EVERYWHERE = re.compile(r'(?<!\\)"replace(?:_all|All)": ?true')
_CONTEXT = 4  # unchanged lines around a change
_MOST_COMPARED = 1_000  # lines; difflib takes their square

Kind = Literal["added", "removed", "same", "heading"]


class DiffLine(NamedTuple):
    """One line of a diff."""

    kind: Kind
    text: str


class LineCounts(NamedTuple):
    """How many lines a call added and removed. `removed` is None if it wrote a file whose old text is not known."""

    added: int
    removed: int | None


def line_counts(call: Mapping[str, Any], diff: Sequence[DiffLine]) -> LineCounts | None:
    """The counts of a call's `diff`; None if the call was not carried out, or it is not known in how many places."""
    if call["status"] not in ("ok", "unknown") or not diff or (not call["patch"] and _EVERYWHERE.search(call["args"])):
        return None
    added, removed = (sum(line.kind == kind for line in diff) for kind in ("added", "removed"))
    return LineCounts(added, None if replaces_unknown_text(call) else removed)


def replaces_unknown_text(call: Mapping[str, Any]) -> bool:
    """Whether it writes a whole file with no patch, and neither Claude Code nor OpenCode says that it was new."""
    if call["patch"] or call["tool"] != "write":
        return False
    extra = json.loads(call["extra"] or "{}")
    metadata = extra["metadata"] if isinstance(extra.get("metadata"), dict) else {}
    return not ((call["output"] or "").startswith("File created") or metadata.get("exists") is False)


def texts_of(args: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """The text that a call replaces, and the text that it puts there."""
    old, new = (args[name] if name else None for name in _names(args))
    return old, new


def as_patch(old: str, new: str) -> str:
    signs = {"added": "+", "removed": "-", "same": " ", "heading": ""}
    lines = _compared(*(text.rstrip("\n").split("\n") if text.strip() else [] for text in (old, new)))
    return "\n".join(signs[kind] + text for kind, text in lines)


def split_edit(args: Mapping[str, Any], patch: str | None = None) -> tuple[list[DiffLine], dict[str, Any]]:
    """The diff, and the arguments that it does not show. The real `patch` goes before what they asked for."""
    lines, rest = _split_one(args)
    edits = rest.get("edits")
    several = (
        [_split_one(edit) if isinstance(edit, dict) else ([], {}) for edit in edits] if isinstance(edits, list) else []
    )
    if several and all(changed for changed, _ in several):
        del rest["edits"]
        for number, (changed, others) in enumerate(several, 1):
            notes = "".join(f", {name}: {value}" for name, value in others.items())
            lines += [DiffLine("heading", f"edit {number}{notes}"), *changed]
    return list(_patch_lines(patch)) if patch else lines, rest


def _split_one(args: Mapping[str, Any]) -> tuple[list[DiffLine], dict[str, Any]]:
    rest = dict(args)
    if any(names := _names(args)):
        texts = [rest.pop(name) if name else "" for name in names]
        ends_alike = all(text.endswith("\n") for text in texts if text)  # then the last line's end starts no line
        old, new = (text.split("\n")[: -1 if ends_alike else None] if text else [] for text in texts)
        return list(_compared(old, new)), rest
    patch = next((name for name, value in args.items() if isinstance(value, str) and _PATCH.search(value)), None)
    return [] if patch is None else list(_patch_lines(rest.pop(patch))), rest


def _names(args: Mapping[str, Any]) -> list[str | None]:
    return [next((name for name in side if isinstance(args.get(name), str)), None) for side in (_OLD, _NEW)]


def _compared(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    yield from (DiffLine("same", text) for text in old[max(0, start - _CONTEXT) : start])
    after, old, new = old[len(old) - end :][:_CONTEXT], old[start : len(old) - end], new[start : len(new) - end]
    groups: Iterable[list[Any]] = [[("replace", 0, len(old), 0, len(new))]]
    if max(len(old), len(new)) <= _MOST_COMPARED:
        groups = difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_CONTEXT)
    for number, steps in enumerate(groups):
        yield from [DiffLine("heading", "…")] if number else []
        for step, old_start, old_end, new_start, new_end in steps:
            yield from (DiffLine("same" if step == "equal" else "removed", text) for text in old[old_start:old_end])
            if step != "equal":
                yield from (DiffLine("added", text) for text in new[new_start:new_end])
    yield from (DiffLine("same", text) for text in after)


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, old, new)))


def _patch_lines(patch: str) -> Iterator[DiffLine]:
    kinds: dict[str, Kind] = {"+": "added", "-": "removed", " ": "same", "": "same"}
    for text in patch.removesuffix("\n").split("\n"):
        if text.strip() not in ("*** Begin Patch", "*** End Patch"):
            is_heading = _HEADING.match(text) or text[:1] not in kinds
            yield DiffLine("heading", text.removeprefix("*** ")) if is_heading else DiffLine(kinds[text[:1]], text[1:])
