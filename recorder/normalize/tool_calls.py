"""The commands and file effects of a tool call, whatever the agent calls the tool."""

import re
import shlex
from collections.abc import Mapping, Sequence

from recorder.normalize.jsontext import as_list, as_object
from tracestore.config.project import ToolSettings
from tracestore.config.tools import tool_key
from tracestore.model.events import Event, FileEffect, FileOp, Json, Trace
from tracestore.shell.effects import patch_effects
from tracestore.shell.facts import LineFacts, facts_of, file_effect, in_project

_PATH_ARGUMENTS = (
    *("filePath", "file_path", "path", "notebook_path", "filename", "file_name", "target_file", "file"),
    "absolute_path",
)
_COMMAND_ARGUMENTS = ("command", "cmd", "keystrokes", "script", "input")
_FILE_TOOLS: dict[str | None, FileOp] = {"read": "read", "write": "write", "edit": "write"}
_DESCRIBED_TOOLS = {*_FILE_TOOLS, "task", "question", "bash"}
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
    root, cwd = trace.root or "", trace.cwd or trace.root or ""
    for event in trace.events:
        if own := settings_of(event.native_tool, tools):
            event.tool = own.tool
        effects = in_project(event.files, root, cwd) if event.files else ()
        if event.kind == "tool_call" and event.args and event.tool in _DESCRIBED_TOOLS:
            effects = (*_describe(event, event.args, own, root, cwd), *effects)
        event.files = list(dict.fromkeys(effects)) if effects else None


def settings_of(native_tool: str | None, tools: Mapping[str, ToolSettings]) -> ToolSettings | None:
    """What the settings' `tools` say of an agent's tool, in any spelling of its name."""
    if not (tools and native_tool):
        return None
    return next((tools[name] for name in reversed([*tools]) if tool_key(name) == tool_key(native_tool)), None)


def asked_subagent(args: Json) -> str | None:
    return _text(args, "subagent_type", "agent_type", "agent_name")


def command_line(command: object) -> str | None:
    """A shell call's command as one line. Some agents give a list of words, most often around `bash -lc`."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else None
    words = list(map(str, command))
    if len(words) == 3 and re.fullmatch(r"-l?c", words[1]) and words[0].endswith("sh"):
        return words[2]
    return shlex.join(words)


def shell_line(args: Json, own: ToolSettings | None) -> str | None:
    """The line among a shell call's arguments. `own` are the settings of its tool."""
    names = (own.command,) if own and own.command else _COMMAND_ARGUMENTS
    return next(filter(None, (command_line(args.get(name)) for name in names)), None)


def _describe(call: Event, args: Json, own: ToolSettings | None, root: str, cwd: str) -> Sequence[FileEffect]:
    """Fill in the call, and return its file effects."""
    path = _text(args, own.path) if own and own.path else _text(args, *_PATH_ARGUMENTS)
    folder = _text(args, "workdir", "dir_path", "directory") or (call.extra and _text(call.extra, "cwd")) or "."
    folder = "." if folder == cwd else folder
    if call.tool == "task":
        call.subagent = asked_subagent(args) or call.subagent
    elif call.tool == "read" and _is_folder(path, call.output or ""):
        call.tool = "list"
    elif call.tool == "question":
        call.text = _questions(args) or call.text
    elif call.tool == "bash":
        if line := shell_line(args, own):
            _describe_shell(call, args, line, facts := facts_of(line, folder, root, cwd))
            return facts.files
    elif call.tool == "edit" and (patch := _text(args, "patchText", "patch", "input")):
        return in_project(patch_effects(patch, folder), root, cwd)
    elif call.tool in _FILE_TOOLS and path:
        return file_effect(_FILE_TOOLS[call.tool], path, folder, root, cwd)
    return ()


def _describe_shell(call: Event, args: Json, line: str, facts: LineFacts) -> None:
    if args.get("command") != line:
        call.args = args | {"command": line} | ({"argv": args["command"]} if "command" in args else {})
    if {command.program for command in facts.commands} - {"cd"} == {"apply_patch"}:
        call.tool = "edit"
    else:
        call.commands, call.invocations = list(facts.commands), list(facts.invocations)
        call.touches = list(facts.touches) or None


def _is_folder(path: str | None, output: str) -> bool:
    return bool((path and path.rpartition("/")[2] in ("", ".")) or _FOLDER_LISTING.match(output))


def _questions(args: Json) -> str | None:
    asked = (_text(as_object(each), "question", "title", "plan") for each in as_list(args.get("questions")) or [args])
    return "\n".join(filter(None, asked)) or None


def _text(args: Json, *names: str) -> str | None:
    for name in names:
        if name in args and isinstance(value := args[name], str) and value:
            return value
    return None
