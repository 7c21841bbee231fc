"""The wrapping in which Codex gives its model a command's output. Most of it differs in every run."""

import json
import re
from collections.abc import Callable
from typing import Any

_MEASURES = re.compile(
    r"(?m)^(?:Chunk ID: \w+|Wall time:? [\d.]+ seconds|Original token count: \d+)$\n?"
    r'|"(?:chunk_id|wall_time_seconds|original_token_count)": ?(?:"\w+"|[\d.e-]+),?\s*'
    r"|(?<=aborted by user) after [\d.]+s"
)
# The random name that it gives a subagent, in the call's result and in the list of them.
_NICKNAME = re.compile(r'(?m)(?<=",)"nickname":"[\w ]+"(?=}$)|^ *- [\w-]+: [\w ]+\n(?=(?: *- .*\n)* *</subagents>)')
_QUOTED_OUTPUT = re.compile(r'"output": ?("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")')
_PROCESS = "session_id"


def unwrapped(text: str) -> str:
    """`text` without Codex's measures, and with each output that a script printed as JSON on lines of its own."""
    if '"agent_id"' in text or "</subagents>" in text:
        text = _NICKNAME.sub("", text)
    if "Wall time" not in text and "aborted by user" not in text:
        return text
    return _QUOTED_OUTPUT.sub(lambda found: f"\n{json.loads(found[1])}\n", _MEASURES.sub("", text))


def with_processes(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with `change` applied to the numbers by which its calls name running commands."""
    if isinstance(value, list):
        return [with_processes(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    changed = {name: with_processes(item, change) for name, item in value.items()}
    return changed | {_PROCESS: int(change(str(number)))} if type(number := value.get(_PROCESS)) is int else changed
