"""The commands and file effects of a tool call, whatever the agent calls the tool."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

from recorder.normalize.jsontext import as_list, as_object
from tracestore.config.project import ToolSettings
from tracestore.model.events import Command, Event, FileEffect, FileOp, Json, Trace
from tracestore.shell import parser
from tracestore.shell.effects import effects_of

_PATH_ARGUMENTS = ("filePath", "file_path", "path", "notebook_path", "filename", "file_name", "target_file", "file")
_COMMAND_ARGUMENTS = ("command", "cmd", "keystrokes", "script", "input")
_FILE_TOOLS: dict[str | None, FileOp] = {"read": "read", "write": "write", "edit": "write"}
_DESCRIBED_TOOLS = {*_FILE_TOOLS, "task", "question", "bash"}
# Agents name the same files and run the same lines over and over. A long line seldom recurs, and would fill memory.
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 1 << 14, 200
_PATCH_HEADER = re.compile(
    r"^\*\*\* (Add|Update|Delete) File: (.+?)\s*?(?:\n\*\*\* Move to: (.+?)\s*?)?$", re.MULTILINE
)
_FOLDER_LISTING = re.compile(r"(?:<path>.*</path>\s*)?<type>directory</type>")
_REFUSAL = re.compile(
    r"(?:Error: )?The user (?:rejected permission|has specified a rule|has specifically restricted|dismissed this)"
)


def is_refusal(error: str | None) -> bool:
    """Whether a call failed because a person or the configuration said no."""
    return bool(error and _REFUSAL.match(error))


def describe_calls(trace: Trace, tools: Mapping[str, ToolSettings]) -> None:
    """Fill in each call's commands, file effects and so on from its arguments.

    Redaction comes first, so that no secret is copied.
    """
    locate = partial(_located, trace.root or "", trace.cwd or trace.root or "")
    for event in trace.events:
        if own := tools.get(event.native_tool or ""):
            event.tool = own.tool
        effects = event.files or []
        if event.kind == "tool_call" and event.args and event.tool in _DESCRIBED_TOOLS:
            effects = [*_describe(event, event.args, own, trace.cwd), *effects]
        event.files = list(dict.fromkeys(map(locate, effects))) if effects else None


def asked_subagent(args: Json) -> str | None:
    return _text(args, "subagent_type", "agent_type")


def command_line(command: object) -> str | None:
    """A shell call's command as one line. Some agents give a list of words, most often around `bash -lc`."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else None
    words = list(map(str, command))
    if len(words) == 3 and re.fullmatch(r"-l?c", words[1]) and words[0].endswith("sh"):
        return words[2]
    return shlex.join(words)


def _describe(call: Event, args: Json, own: ToolSettings | None, cwd: str | None) -> Iterator[FileEffect]:
    path = _text(args, own.path) if own and own.path else _text(args, *_PATH_ARGUMENTS)
    folder = _text(args, "workdir") or (call.extra and _text(call.extra, "cwd")) or "."
    folder = "." if folder == cwd else folder
    if call.tool == "task":
        call.subagent = asked_subagent(args) or call.subagent
    elif call.tool == "read" and _is_folder(path, call.output or ""):
        call.tool = "list"
    elif call.tool == "question":
        call.text = _questions(args) or call.text
    elif call.tool == "bash":
        names = (own.command,) if own and own.command else _COMMAND_ARGUMENTS
        if line := next(filter(None, (command_line(args.get(name)) for name in names)), None):
            yield from _describe_shell(call, args, line, folder)
    elif call.tool == "edit" and (patch := _text(args, "patchText", "patch", "input")):
        yield from _patched(patch, folder)
    elif call.tool in _FILE_TOOLS and path:
        yield FileEffect(_FILE_TOOLS[call.tool], _inside(folder, path), "tool")


def _describe_shell(call: Event, args: Json, line: str, folder: str) -> Iterator[FileEffect]:
    if args.get("command") != line:
        call.args = args | {"command": line} | ({"argv": args["command"]} if "command" in args else {})
    commands, effects = (_remembered_run if len(line) <= _LONGEST_REMEMBERED else _run)(line, folder)
    call.commands = list(commands)
    yield from effects
    if patcher := next((command for command in call.commands if command.program == "apply_patch"), None):
        yield from _patched(next(iter(patcher.args), line), patcher.cwd or ".")
        if all(command.program in ("cd", "apply_patch") for command in call.commands):
            call.tool, call.commands = "edit", None


def _run(line: str, folder: str) -> tuple[tuple[Command, ...], tuple[FileEffect, ...]]:
    commands = parser.parse(line, folder)
    return commands, tuple(effect for command in commands for effect in effects_of(command))


_remembered_run = lru_cache(_MOST_REMEMBERED)(_run)


def _patched(patch: str, folder: str) -> Iterator[FileEffect]:
    for action, path, moved_to in _PATCH_HEADER.findall(patch):
        yield FileEffect("delete" if action == "Delete" else "write", _inside(folder, moved_to or path), "patch")
        if moved_to:
            yield FileEffect("delete", _inside(folder, path), "move")


def _inside(folder: str, path: str) -> str:
    return path if folder == "." or _is_anchored(path, folder) else posixpath.join(folder, path)


def _is_anchored(path: str, folder: str) -> bool:
    """Whether `path` is absolute in a way that `posixpath` misses: from `~`, a drive, or a leading `-`.

    A log that was made anonymous can have lost the first slash of all its paths.
    """
    return bool(re.match(r"~|[A-Za-z]:[/\\]", path)) or (folder.startswith("-") and path.startswith("-"))


def _is_folder(path: str | None, output: str) -> bool:
    return bool((path and path.rpartition("/")[2] in ("", ".")) or _FOLDER_LISTING.match(output))


def _questions(args: Json) -> str | None:
    asked = (_text(as_object(each), "question", "title", "plan") for each in as_list(args.get("questions")) or [args])
    return "\n".join(filter(None, asked)) or None


@lru_cache(_MOST_REMEMBERED)
def _located(root: str, cwd: str, effect: FileEffect) -> FileEffect:
    return FileEffect(effect.op, _project_path(effect.path, root, cwd), effect.via)


def _project_path(path: str, root: str, cwd: str) -> str:
    if "\\" in cwd:  # logged on Windows
        path, root, cwd = (text.replace("\\", "/") for text in (path, root, cwd))
    if not _is_anchored(path, cwd):
        path = posixpath.join(cwd, path)
    path = posixpath.normpath(path)
    if not root:
        return path
    root = posixpath.normpath(root)
    return "." if path == root else path.removeprefix(root.rstrip("/") + "/")


def _text(args: Json, *names: str) -> str | None:
    for name in names:
        if name in args and isinstance(value := args[name], str) and value:
            return value
    return None
