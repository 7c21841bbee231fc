"""A script's calls as Claude Code's."""

import re
import shlex
from pathlib import Path

from recorder.normalize.content import objects
from recorder.normalize.jsontext import without
from recorder.proxy.request import ModelRequest
from recorder.scripted.dialect import Dialect, NativeCall
from recorder.scripted.shell_lines import reading_line
from tracestore.cases.script import ScriptedCall
from tracestore.config.project import Project
from tracestore.model.events import Json

_NAMES = {
    **{name.lower(): name for name in ("Read", "Write", "Edit", "Bash", "Glob", "Grep", "Skill")},
    **{name.lower(): name for name in ("WebFetch", "WebSearch", "TodoWrite")},
    "task": "Agent",
    "question": "AskUserQuestion",
}
_ARGUMENTS = {"include": "glob", "name": "skill"}


class ClaudeDialect(Dialect):
    """The dialect of a Claude Code that works in `folder`, a copy of the `project`."""

    def __init__(self, folder: Path, project: Project) -> None:
        self._folder, self._project = folder, project

    def is_side_call(self, asked: ModelRequest) -> bool:
        return not asked.tools

    def calls(self, call: ScriptedCall, asked: ModelRequest) -> list[NativeCall]:
        name, line = _NAMES.get(call.tool), reading_line(call, self._folder)
        if line and (name not in asked.tools or line.startswith("ls ")):
            return [NativeCall("Bash", {"command": line})]
        return [NativeCall(name, self._arguments(call)) if name else NativeCall(call.tool, call.args)]

    def _arguments(self, call: ScriptedCall) -> Json:
        args: Json = {_ARGUMENTS.get(key) or re.sub("[A-Z]", r"_\g<0>", key).lower(): v for key, v in call.args.items()}
        if "file_path" in args:
            args["file_path"] = str(self._folder / str(args["file_path"]))
        match call.tool:
            case "bash" if folder := args.pop("workdir", None):
                args["command"] = f"(cd {shlex.quote(str(self._folder / str(folder)))} && {args.get('command')}\n)"
            case "task":  # in the foreground, as a script's order has it
                wanted = str(args.get("subagent_type", "general"))
                subagent = self._project.agent_on("claude-code", wanted) or "general-purpose"
                args = {"description": "Help", "run_in_background": False} | args | {"subagent_type": subagent}
            case "question":
                args["questions"] = [
                    {"header": "", "multiSelect": bool(each.get("multiple"))} | without(each, "multiple", "custom")
                    for each in objects(args.get("questions"))
                ]
            case "todowrite":
                todos = (without(each, "id", "priority") for each in objects(args.get("todos")))
                args["todos"] = [{"activeForm": each.get("content")} | each for each in todos]
            case "webfetch":
                args = {"prompt": "Give its text."} | without(args, "format", "timeout")
        return args
