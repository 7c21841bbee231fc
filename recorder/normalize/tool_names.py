"""The neutral name of an agent's call."""

from tracestore.config.tools import NEUTRAL_NAMES
from tracestore.model.events import Json

# Codex's families of tools, whose names are `FAMILY__TOOL`.
_FAMILIES = {"skills": "skill", "image_gen": "image", "web": "websearch", "codex_app": "session"}
_FAMILIES |= dict.fromkeys(("memories", "notes", "history"), "memory")
# One tool for everything, whose `command` says what it does.
_EDITORS = {"str_replace_editor", "str_replace_based_edit_tool", "file_editor", "text_editor_code_execution"}
_EDITOR_COMMANDS = {"view": "read", "create": "write"}


def is_known(tool: str) -> bool:
    """Whether `tool` is a neutral name, and not one that is left as the agent has it."""
    return tool in NEUTRAL_NAMES.values()


def neutral_name(native: str, args: Json | None = None) -> str:
    name = native.lower()
    if name in _EDITORS:
        return _EDITOR_COMMANDS.get(str((args or {}).get("command")), "edit")
    family, is_in_family, _ = name.partition("__")
    return _FAMILIES.get(family, name) if is_in_family else NEUTRAL_NAMES.get(name, name)
