"""The texts of a message in the user's role, and who really wrote each: the person, or the agent program."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from recorder.normalize.jsontext import as_arguments, as_text
from tracestore.model.events import FileEffect

# An `order` is a slash command that is meant for the agent. A `command` is one that the program itself carries out.
Role = Literal["typed", "injected", "interruption", "order", "command", "plan"]

OUTSIDE_PROJECT = "That is outside the project's folder."  # with which a recording refuses such a call

_INJECTED = re.compile(
    r"\s*+(?:<(?:system[-_](?:reminder|instruction)|(?:task|agent|bash)-notification|local-command-\w+"
    r"|command-(?:name|message)|bash-(?:input|std\w+)|ide_\w+|[\w-]+-hook|environment_(?:context|details)"
    r"|user_instructions|subagent_notification|turn_aborted|user_shell_command|skill|session_context|returncode)[ >]"
    r"|# AGENTS\.md instructions|\[Request interrupted|\[\w+(?: for [^\n]*)?\] Result:|Caveat: The messages below were"
    r"|\[SYSTEM NOTIFICATION|This session is being continued from a previous"
    r"|Base directory for this skill:|Tool loaded\.\s*$"
    r"|[\w:]+ (?:hook feedback|operation blocked by hook):\s|\[Image: (?:source:|original) [^\n]*\]\s*$"
    # Another agent's message, behind whatever introduces it.
    r"|(?:Another Claude session|A peer session|The coordinator) sent a message"
    r"|(?:[^\n]{0,300}\n){0,4}(?:[^\n]{0,300}: )?<(?:teammate|agent|cross-session)-message[ >])"
)
_LEADING_NOTES = re.compile(r"(?:\s*<(system[-_](?:reminder|instruction)|ide_\w+)>.*?</\1>)+\s*", re.DOTALL)
_MID_TURN = re.compile(
    r"\s*(?:<system-reminder>\n)?The user sent (?:a new message while you were working|the following message):\n"
    r"(.*)\n\n(?:IMPORTANT: After completing|Please address this message|This is how Claude Code surfaces)",
    re.DOTALL,
)
_PLAN_OPENING = "Implement the following plan:\n\n"
_PLAN_CLOSING = "\n\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_SKILL_LOADING = re.compile(r'<command-message>The "[^"]*" skill is')
_TAG = r"(?s)<{0}>(.*?)</{0}>"
_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]{1,300})"|([\w./~-]{1,300}\.[A-Za-z]\w{0,9})\b)')
_ATTACHED = re.compile(r"\s*(?:<system-reminder>\n)?Called the Read tool with the following input: (\{[^\n]*\})")
_AGENTS_FILE = re.compile(r"\s*(?:# AGENTS\.md instructions(?: for ([^\n]+))?|<user_instructions>)")
_CLAUDE_FILE = re.compile(r"^Contents of (\S[^\n]*?\.md) \((?:project|user)", re.MULTILINE)


class Piece(NamedTuple):
    """A part of a text in the user's role. Of a command or a plan, `text` leaves out the program's wrapping."""

    role: Role
    text: str


def pieces(text: str, plan: str | None = None) -> Iterator[Piece]:
    """`text` split by who wrote what. `plan` is the plan that it carries out, if the source says so."""
    *notes, text = split_injected(text)
    yield from map(_piece, notes)
    if text.startswith(_PLAN_OPENING) and (plan or _PLAN_CLOSING in text):
        body, _, feedback = text.partition(_PLAN_FEEDBACK)
        yield Piece("plan", plan or body.removeprefix(_PLAN_OPENING).partition(_PLAN_CLOSING)[0])
        if feedback:
            yield Piece("typed", feedback.partition(_PLAN_CLOSING)[0])
    elif text.strip():
        yield _piece(text)


def split_injected(text: str) -> list[str]:
    """`text` split into the notes that an editor or a program put at its start, if any, and the rest."""
    notes = _LEADING_NOTES.match(text)
    return [notes[0], text[notes.end() :]] if notes else [text]


def is_injected(text: str) -> bool:
    """Whether a text in the user's role was written by the agent program."""
    return bool(_INJECTED.match(text)) or text == OUTSIDE_PROJECT


def typed_mid_turn(text: str) -> str | None:
    """The person's words, if `text` is the note in which a program hands them to an agent that is at work."""
    found = _MID_TURN.match(text)
    return found and found[1]


def typed_command(text: str) -> str | None:
    """The slash command or `!` line that `text` records, as the person typed it."""
    if not text.startswith(("<command-", "<bash-input>")) or _SKILL_LOADING.match(text):
        return None
    name, arguments, line = (
        re.search(_TAG.format(tag), text) for tag in ("command-name", "command-args", "bash-input")
    )
    return f"{name[1]} {arguments[1] if arguments else ''}".strip() if name else line and f"!{line[1]}"


def mentioned(text: str) -> list[FileEffect]:
    """The files that `text` names with an `@`, which Claude Code loads with it."""
    return [FileEffect("read", quoted or bare, "attachment") for quoted, bare in _MENTION.findall(text)]


def auto_loaded(injected: str) -> list[FileEffect] | None:
    """The files whose text an agent program put into a message: its instructions, or one that was mentioned."""
    if attached := _ATTACHED.match(injected):
        path = as_text(as_arguments(attached[1]).get("file_path"))
        return [FileEffect("read", path, "attachment")] if path else None
    paths = _CLAUDE_FILE.findall(injected) if injected.lstrip().startswith("<system-reminder>") else []
    if found := _AGENTS_FILE.match(injected):
        paths.append(f"{(found[1] or '.').strip()}/AGENTS.md")
    return [FileEffect("read", path, "auto") for path in paths] or None


def _piece(text: str) -> Piece:
    if text.startswith("[Request interrupted by user"):
        return Piece("interruption", text)
    if command := typed_command(text):
        return Piece("order" if text.startswith("<command-message>") else "command", command)
    if words := typed_mid_turn(text):
        text = words
    return Piece("injected" if is_injected(text) else "typed", text)
