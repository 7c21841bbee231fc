"""What a tool call means, whatever the agent calls it: its neutral name, commands and file effects."""

import posixpath
import re
from collections.abc import Iterator

from recorder import shell
from recorder.jsontext import as_list, as_object
from recorder.shell_effects import effects_of
from tracestore.events import Event, FileEffect, FileOp, Json, Trace

_NEUTRAL_NAMES = {"apply_patch": "edit", "patch": "edit", "multiedit": "edit", "ls": "list", "shell": "bash"}
_FILE_TOOLS: dict[str | None, FileOp] = {"read": "read", "write": "write", "edit": "write"}
_PATCH_HEADER = re.compile(
    r"^\*\*\* (Add|Update|Delete) File: (.+?)\s*?(?:\n\*\*\* Move to: (.+?)\s*?)?$", re.MULTILINE
)
_FOLDER_LISTING = re.compile(r"(?:<path>.*</path>\s*)?<type>directory</type>")
_REFUSAL = re.compile(
    r"(?:Error: )?The user (?:rejected permission|has specified a rule|has specifically restricted|dismissed this)"
)


def neutral_name(native: str) -> str:
    return _NEUTRAL_NAMES.get(native.lower(), native.lower())


def is_refusal(error: str | None) -> bool:
    """Whether a call failed because a person or the configuration said no."""
    return bool(error and _REFUSAL.match(error))


def describe_calls(trace: Trace) -> None:
    """Fill in what follows from each call's arguments. Redaction comes first, so that no secret is copied."""
    for event in trace.events:
        effects = list(event.files or ())
        if event.kind == "tool_call" and event.args:
            if event.tool == "task":
                event.subagent = _text(event.args, "subagent_type")
            elif event.tool == "read" and _reads_a_folder(event.args, event.output or ""):
                event.tool = "list"
            elif event.tool == "question":
                event.text = _questions(event.args)
            elif event.tool == "bash" and (line := _text(event.args, "command")):
                event.commands = list(shell.parse(line, _text(event.args, "workdir") or "."))
            effects = [*_effects(event, event.args), *effects]
        located = (effect._replace(path=_project_path(effect.path, trace)) for effect in effects)
        event.files = list(dict.fromkeys(located)) or None


def _effects(call: Event, args: Json) -> Iterator[FileEffect]:
    for command in call.commands or ():
        yield from effects_of(command)
    if call.tool == "edit" and (patch := _text(args, "patchText", "patch", "input")):
        for action, path, moved_to in _PATCH_HEADER.findall(patch):
            yield FileEffect("delete" if action == "Delete" else "write", moved_to or path, "patch")
            if moved_to:
                yield FileEffect("delete", path, "move")
    elif call.tool in _FILE_TOOLS and (path := _path(args)):
        yield FileEffect(_FILE_TOOLS[call.tool], path, "tool")


def _reads_a_folder(args: Json, output: str) -> bool:
    path = _path(args)
    return bool((path and path.rpartition("/")[2] in ("", ".")) or _FOLDER_LISTING.match(output))


def _path(args: Json) -> str | None:
    return _text(args, "filePath", "file_path", "path")


def _questions(args: Json) -> str | None:
    asked = (_text(as_object(each), "question") for each in as_list(args.get("questions")) or [args])
    return "\n".join(filter(None, asked)) or None


def _project_path(path: str, trace: Trace) -> str:
    root, cwd = trace.root or "", trace.cwd or trace.root or ""
    if "\\" in cwd:  # logged on Windows
        path, root, cwd = (text.replace("\\", "/") for text in (path, root, cwd))
    if not re.match(r"~|[A-Za-z]:/", path):
        path = posixpath.join(cwd, path)
    path = posixpath.normpath(path)
    if not root:
        return path
    root = posixpath.normpath(root)
    return "." if path == root else path.removeprefix(root.rstrip("/") + "/")


def _text(args: Json, *names: str) -> str | None:
    return next((value for name in names if isinstance(value := args.get(name), str) and value), None)
