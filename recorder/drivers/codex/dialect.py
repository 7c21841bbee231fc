"""A script's calls as Codex's, which reads through the shell and writes through patches."""

import json
import shlex
from collections.abc import Iterator
from difflib import unified_diff
from itertools import count, islice
from pathlib import Path

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_text
from recorder.proxy.request import ModelRequest
from recorder.scripted.dialect import Dialect, NativeCall
from recorder.scripted.shell_lines import reading_line
from tracestore.cases.script import ScriptedCall, ScriptedReply
from tracestore.config.instructions import SKILL_FOLDERS
from tracestore.config.project import Project
from tracestore.model.events import Json

OWN_SUBAGENTS = ("default", "explorer", "worker")
_TEAM = "collaboration"
_LONGEST_WAIT_MS = 3_600_000
_LONGEST_RUN_MS = 30_000  # after which Codex lets a command run on in the background


class CodexDialect(Dialect):
    """The dialect of a Codex that works in `folder`, a copy of the `project`."""

    def __init__(self, folder: Path, project: Project) -> None:
        self._folder, self._project, self._numbers = folder, project, count(1)

    def is_side_call(self, asked: ModelRequest) -> bool:
        return not asked.tools

    def steps(self, reply: ScriptedReply) -> list[ScriptedReply]:
        """Give each call a step if several need one: a wait ends with any subagent, and a patch needs its file."""
        calls = reply.all_calls
        if sum(call.tool == "task" for call in calls) < 2 and sum(call.tool in ("write", "edit") for call in calls) < 2:
            return [reply]
        first = reply.model_copy(update={"tool": None, "calls": calls[:1]})
        return [first, *(ScriptedReply(calls=[call]) for call in calls[1:])]

    def calls(self, call: ScriptedCall, asked: ModelRequest) -> list[NativeCall]:
        if call.tool == "task":
            return self._delegation(call.args)
        name, arguments, _ = native = self._nearest(call)
        if name in asked.tools:
            return [native]
        if "exec" in asked.tools:  # the newer models write JavaScript
            return [NativeCall("exec", f"text(await tools.{name}({json.dumps(arguments)}));")]
        if name == "apply_patch":
            return [_run(f"apply_patch <<'END_OF_PATCH'\n{arguments}\nEND_OF_PATCH")]
        return [native]

    def _nearest(self, call: ScriptedCall) -> NativeCall:
        args = call.args
        if line := reading_line(call, self._folder):
            return _run(line)
        match call.tool:
            case "bash":
                return _run(str(args.get("command")), as_text(args.get("workdir")))
            case "write" | "edit":
                lines = self._edit(args) if call.tool == "edit" else _added(args)
                return NativeCall("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))
            case "apply_patch" | "patch":
                return NativeCall("apply_patch", str(args.get("patchText")))
            case "skill":
                files = [f"{folder}/{args.get('name')}/SKILL.md" for folder in SKILL_FOLDERS["codex"]]
                return _run(shlex.join(["cat", next((f for f in files if (self._folder / f).exists()), files[0])]))
            case "todowrite":
                plan = [
                    {"step": each.get("content"), "status": each.get("status")} for each in objects(args.get("todos"))
                ]
                return NativeCall("update_plan", {"plan": plan})
            case "question":
                asked = enumerate(objects(args.get("questions")), 1)
                return NativeCall(
                    "request_user_input", {"questions": [{"id": f"q{n}", "header": ""} | q for n, q in asked]}
                )
        return NativeCall(call.tool, args)

    def _delegation(self, args: Json) -> list[NativeCall]:
        """Return the call that starts a subagent, and the one that waits for it, unless there is no such agent."""
        wanted = str(args.get("subagent_type", "general"))
        role = self._project.agent_on("codex", wanted) or ("explorer" if wanted.lower() == "explore" else None)
        task = {"task_name": f"task_{next(self._numbers)}", "message": args.get("prompt"), "fork_turns": "none"}
        spawn = NativeCall("spawn_agent", task | ({"agent_type": role} if role else {}), _TEAM)
        is_known = role in (None, *OWN_SUBAGENTS, *self._project.agents_of("codex").files)
        return [spawn, NativeCall("wait_agent", {"timeout_ms": _LONGEST_WAIT_MS}, _TEAM)] if is_known else [spawn]

    def _edit(self, args: Json) -> Iterator[str]:
        """Yield a patch's lines, which are whole ones. Where the edit would fail, so does the patch."""
        file, old, new = (
            self._folder / str(args.get("filePath")),
            str(args.get("oldString")),
            str(args.get("newString")),
        )
        before = file.read_text("utf-8", errors="replace") if file.is_file() else ""
        after = before.replace(old, new, -1 if args.get("replaceAll") else 1)
        sides = [text.removesuffix("\n").split("\n") for text in ((before, after) if old in before else (old, new))]
        yield f"*** Update File: {args.get('filePath')}"
        changes = unified_diff(sides[0], sides[1], lineterm="")
        yield from ("@@" if line.startswith("@@") else line for line in islice(changes, 2, None))


def _added(args: Json) -> Iterator[str]:
    yield f"*** Add File: {args.get('filePath')}"
    if content := as_text(args.get("content")):
        yield from (f"+{line}" for line in content.removesuffix("\n").split("\n"))


def _run(line: str, folder: str | None = None) -> NativeCall:
    return NativeCall(
        "exec_command", {"cmd": line, "yield_time_ms": _LONGEST_RUN_MS} | ({"workdir": folder} if folder else {})
    )
