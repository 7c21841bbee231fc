"""Messages' content, as the model APIs shape it."""

import re
from collections.abc import Iterator

from recorder.normalize.blobs import describe, without_blobs
from recorder.normalize.jsontext import as_list, as_object, as_text, without
from tracestore.model.events import FileEffect, Json

# What agent programs say in the user's role.
_INJECTED = re.compile(
    r"\s*(?:<(?:system-reminder|task-notification|local-command-\w+|command-(?:name|message)|bash-(?:input|std\w+)"
    r"|ide_\w+|teammate-message|user-prompt-submit-hook|environment_(?:context|details)|user_instructions"
    r"|subagent_notification|turn_aborted|user_shell_command|skill|session_context|returncode)[ >]"
    r"|# AGENTS\.md instructions|\[Request interrupted|\[\w+(?: for [^\n]*)?\] Result:|Caveat: The messages below were"
    r"|This session is being continued from a previous)"
)
_LEADING_NOTES = re.compile(r"(?:\s*<(system-reminder|ide_\w+)>.*?</\1>)+\s*", re.DOTALL)
_AGENTS_FILE = re.compile(r"\s*(?:# AGENTS\.md instructions(?: for ([^\n]+))?|<user_instructions>)")
_CLAUDE_FILE = re.compile(r"^Contents of (\S[^\n]*?\.md) \((?:project|user)", re.MULTILINE)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code:? (-?\d+)")


def blocks(content: object) -> Iterator[Json]:
    for block in content if isinstance(content, list) else [] if content is None else [content]:
        yield block if isinstance(block, dict) else {"type": "text", "text": as_text(block)}


def block_text(block: Json) -> str:
    """The text of one content block. A picture is its size and hash, and a block of an unknown type is its JSON."""
    if isinstance(text := block.get("text"), str):
        return text
    source = as_object(block.get("source")) or block
    if isinstance(source.get("data"), str) and (source.get("type") == "base64" or "mimeType" in source):
        return describe(source["data"], as_text(source.get("media_type") or source.get("mimeType")))
    url = block.get("image_url")
    shown = as_object(url).get("url") or url or block.get("refusal") or without(block, "cache_control")
    return as_text(without_blobs(shown)) or ""


def text_of(content: object) -> str:
    return "\n".join(map(block_text, blocks(content)))


def is_injected(text: str) -> bool:
    """Whether a text in the user's role was written by the agent program."""
    return bool(_INJECTED.match(text))


def split_injected(text: str) -> list[str]:
    """`text` split into the notes that an editor or a program put at its start, if any, and what a person typed."""
    notes = _LEADING_NOTES.match(text)
    return [notes[0], text[notes.end() :]] if notes else [text]


def auto_loaded(injected: str) -> list[FileEffect] | None:
    """The instruction files whose text an agent program put into a message."""
    paths = _CLAUDE_FILE.findall(injected) if injected.lstrip().startswith("<system-reminder>") else []
    if found := _AGENTS_FILE.match(injected):
        paths.append(f"{(found[1] or '.').strip()}/AGENTS.md")
    return [FileEffect("read", path, "auto") for path in paths] or None


def stated_exit_code(error: str) -> int | None:
    found = _EXIT_CODE.match(error)
    return int(found[1][:15]) if found else None


def leftover(record: object, *held_elsewhere: str) -> Json | None:
    """The part of a record that is worth keeping in the `extra` column."""
    kept = without(as_object(record), *held_elsewhere)
    return {key: value for key, value in kept.items() if value is not None and value not in ("", [], {})} or None


def objects(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]
