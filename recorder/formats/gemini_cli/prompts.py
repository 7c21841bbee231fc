"""The texts of a message in the user's role: what the person typed, and what Gemini CLI put around it."""

import re
from collections.abc import Iterator

from recorder.normalize.conversation import Conversation
from tracestore.model.events import Event, FileEffect

SUMMARY = "<state_snapshot>"

_INJECTED = re.compile(
    r"\s*+(?:<(?:session|loaded|hook)_context>|System: (?:Please continue|Potential loop detected)|\[System: "
    r"|Here is (?:a summary of changes in )?the user's editor context|- \*\*Workspace Directories:\*\*"
    r"|User has manually exited Plan Mode\.|Background execution update:\n"
    r"|You have [^.\n]*\. You have one final chance to complete the task)"
)
_HOOK = re.compile(r"<hook_context>.*?</hook_context>\s*", re.DOTALL)
_ATTACHMENTS = re.compile(r"\n--- Content from referenced (?:files|context) ---")
_ATTACHED = re.compile(r"^Content from @(?:file://)?(.+):$", re.MULTILINE)
_LOADED = re.compile(r"^--- Context from: (.+) ---$", re.MULTILINE)
_HINT = re.compile(r"User (?:steering update|hints):\n<user_input>\n(.*)\n</user_input>", re.DOTALL)
_SHELL_LINE = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n(This produced .*)", re.DOTALL)
_ESCAPED = re.compile(r"\\([\\`])")


def add_prompt(into: Conversation, texts: list[str], shown: str, event_id: str | None) -> list[Event]:
    """Add a message's `texts`, and return their events. `shown` is what was typed, if the program changed that."""
    added: list[Event] = []
    typed: list[str] = []
    notes: list[str] = []
    for text in _pieces(texts):
        if line := _SHELL_LINE.match(text):
            added.append(into.add("command", event_id and f"{event_id}/line", text="!" + _ESCAPED.sub(r"\1", line[1])))
            notes.append(line[2])
        elif _INJECTED.match(text) or _ATTACHMENTS.match(text):
            notes.append(text)
        elif text.strip():
            typed.append(hint[1] if (hint := _HINT.match(text)) else text)
    words, shown = "\n".join(typed), _HOOK.sub("", shown)
    if words and shown.startswith("/") and not words.startswith(shown.split()[0]):
        added.append(into.add("command", event_id, author="human", text=shown, output=words))
        into.expect_more()
    elif words:
        added.append(into.add_message("human", shown or words, event_id))
    if note := "\n".join(notes):
        attached = [FileEffect("read", path, "attachment") for path in _ATTACHED.findall(note)]
        note_id = event_id and (f"{event_id}/context" if words else event_id)
        added.append(into.add_message("system", note, note_id, files=attached + loaded_files(note) or None))
    return added


def loaded_files(text: str) -> list[FileEffect]:
    """The files of instructions, such as `GEMINI.md`, that the program put into `text`."""
    return [FileEffect("read", path, "auto") for path in _LOADED.findall(text)]


def _pieces(texts: list[str]) -> Iterator[str]:
    """`texts`, cut where their author changes. All that follows the start of the attachments is one piece."""
    for number, text in enumerate(texts):
        start = hook.end() if (hook := _HOOK.match(text)) else 0
        attachments = _ATTACHMENTS.search(text, start)
        yield text[:start]
        yield text[start : attachments.start() if attachments else None]
        if attachments:
            yield "".join([text[attachments.start() :], *texts[number + 1 :]])
            return
