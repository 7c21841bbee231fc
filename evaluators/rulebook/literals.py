"""The values that a user's query compares the events' columns with. With a slip in one, a rule could never fire."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import get_args

from tracestore.config.project import SETTINGS_FILE, Project
from tracestore.config.tools import NEUTRAL_NAMES, known_name, meant_tool
from tracestore.errors import InputError
from tracestore.model.events import Author, Kind, Outcome, Status
from tracestore.userfiles.spelling import meant

_VALUES = {"kind": get_args(Kind), "status": get_args(Status), "author": get_args(Author), "outcome": get_args(Outcome)}
_OTHER_WORDS = {
    "status": {"completed": "ok", "success": "ok", "failed": "error", "rejected": "denied"},
    "author": {"user": "human", "assistant": "agent"},
}
_COMPARISON = re.compile(
    rf"(?is)--[^\n]*|/\*.*?\*/|'[^']*'|(?<![\w$])(tool|{'|'.join(_VALUES)})\s*"
    r"(?:(?:==?|<>|!=)\s*('[^']*')(?!\s*\|\|)|(?:not\s+)?in\s*[(\[]((?:\s*'[^']*'\s*,?)+)\s*[)\]])"
)


def check_literals(sql: str, path: Path, project: Project, views: Collection[str]) -> None:
    """Refuse a value that is nearly one of its column's, unless it or one of the `views` makes such a column of it."""
    for found in _COMPARISON.finditer(sql):
        if not found[1] or (made := re.compile(rf"(?i)\bas\s+{found[1]}\b")).search(sql):
            continue
        column, values = found[1].lower(), re.findall(r"'([^']*)'", found[2] or found[3])
        for value in values:
            if any(f"'{value}'" in view and made.search(view) for view in views):
                continue
            if column == "tool":
                right = _neutral(value, project)
                other = f" The agent's own name is in native_tool; declare a tool under `tools` in {SETTINGS_FILE}."
            else:
                right, other = _OTHER_WORDS.get(column, {}).get(value) or meant(value, _VALUES[column]), ""
            if right and right not in values:
                raise InputError(f"{path}: {column} is never '{value}'.", f"Did you mean '{right}'?{other}")


def _neutral(value: str, project: Project) -> str | None:
    """What the column `tool` has for the tool that `value` is, or is a slip for."""
    if value in (own.tool for own in project.settings.tools.values()):
        return value
    name = known_name(value) or meant_tool(value, project.tools) or value
    if own := project.settings.tools.get(name):
        return own.tool
    # An agent's own `todo_write` is stored as it is.
    is_own = "_" in value and value.islower() and known_name(value) and value not in NEUTRAL_NAMES
    return value if is_own else NEUTRAL_NAMES.get(name, name.lower())
