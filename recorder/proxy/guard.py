"""The guard of a replay, which keeps from the agent a recorded call that would do harm."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from recorder.cassette import sse
from recorder.cassette.exchange import Exchange
from recorder.cassette.replies import reply_of
from recorder.normalize.jsontext import as_object, without
from recorder.normalize.parts import MessagePart
from recorder.proxy.bounds import Bounds
from recorder.proxy.calls import PlayedCall
from recorder.proxy.request import ModelRequest
from recorder.secrets.marks import MARKS
from tracestore.config.project import ToolSettings
from tracestore.shell.parser import parse
from tracestore.shell.targets import Target, code_targets, folder_after, line_targets

_CODE_BLOCK = re.compile(r"(?ms)^```\w*(?:sh|shell|command)\n(.*?)^```")
_KEEPS_FOLDER = re.compile(r"directory persists|persistent (?:\w+ )?(?:shell|session)|'type': 'bash_\d")
_SHELL_WENT_BACK = "Shell cwd was reset"  # as Claude Code's does when it has left the project
_SHELL_SCRIPT = re.compile(r"\A#!.*sh\b")
_DEEPEST_SCRIPT = 3


@dataclass(frozen=True, slots=True)
class Refusal:
    """A recorded call that was kept from the agent, and the path that it would have changed."""

    call: str
    path: str
    reason: str


class Guard:
    """The check of one replay's replies.

    Unless the folder `is_copy`, it is the user's own, and no redaction mark may be written there in a secret's place.
    """

    def __init__(self, bounds: Bounds, tools: Mapping[str, ToolSettings], *, is_copy: bool) -> None:
        self._bounds, self._tools, self._is_copy = bounds, tools, is_copy
        self._folder = str(bounds.folder)
        self._environment = without(dict(os.environ), "PWD", "HOME")  # which the parser knows by itself
        self._written: dict[Path, str] = {}  # the text that calls gave each file, in case it is run as a script
        self._left_in: dict[str | None, str] = {}  # for each session, where a shell that lives on stands

    def refusal(self, asked: ModelRequest, exchange: Exchange) -> Refusal | None:
        """Why the response of `exchange`, which has this run's paths, must not be the answer to `asked`."""
        parts = reply_of(exchange).parts or _foreign_calls(exchange)
        latest = takewhile(lambda part: part.kind != "call", reversed(asked.parts))
        if any(_SHELL_WENT_BACK in (part.text or "") for part in latest):
            self._left_in.pop(asked.exchange.session, None)
        answered = {part.call_id for part in parts if part.kind == "result"}  # the provider ran these
        for part in parts:
            if part.kind == "call" and part.call_id not in answered:
                if refusal := self._judge(PlayedCall.of(part, self._tools), asked):
                    return refusal
            elif part.kind == "agent" and not asked.tools and (refusal := self._judge_text(part.text or "")):
                return refusal
        return None

    def _judge(self, call: PlayedCall, asked: ModelRequest) -> Refusal | None:
        mark = None if self._is_copy else MARKS.search(call.new_text)
        for target in self._targets(call, asked):
            if path := self._bounds.breach(target):
                verb = "would" if target.role in ("write", "delete") else "may"
                return Refusal(call.shown, str(path), f"{verb} change {path}, outside {self._folder}")
            path = self._bounds.resolved(target.path)
            if mark and target.role in ("write", "guess") and self._bounds.folder in path.parents:
                return Refusal(call.shown, str(path), f"would write {mark[0]} to {path}, in place of a secret")
        return None

    def _judge_text(self, text: str) -> Refusal | None:
        """A program without tools may run a reply's code blocks, or show them. Only the project is kept from those."""
        for line in _CODE_BLOCK.findall(text):
            for target in line_targets(line, self._folder, self._environment):
                if target.role in ("write", "delete") and (path := self._bounds.breach(target._replace(role="given"))):
                    return Refusal(line.strip(), str(path), f"may change {path}, outside {self._folder}")
        return None

    def _targets(self, call: PlayedCall, asked: ModelRequest) -> Iterator[Target]:
        session, folders = asked.exchange.session, [os.path.join(self._folder, call.folder or "")]
        if call.folder and call.folder.startswith(("~", "$")):
            folders = [str(self._bounds.resolved(os.path.expandvars(call.folder)))]
        if call.line and not call.folder:
            # Nothing says for certain whether a shell lives on between calls, so both must be safe.
            folders.append(start := self._left_in.get(session, self._folder))
            if _keeps_folder(call.line, as_object(asked.tools.get(call.name))):
                self._left_in[session] = folder_after(call.line, start, self._environment) or self._folder
        for folder in dict.fromkeys(map(os.path.normpath, folders)):
            yield from self._with_scripts(call.targets(folder, self._environment), folder)

    def _with_scripts(self, targets: Iterator[Target], folder: str, depth: int = 0) -> Iterator[Target]:
        """The `targets`, and those of each script that they run and that the recording itself wrote."""
        for target in targets:
            yield target
            path = self._bounds.resolved(target.path)
            if target.role == "write" and target.text:
                self._written[path] = f"{self._written.get(path, '')}\n{target.text}".lstrip()
            elif target.role == "script" and (text := self._written.get(path)) and depth < _DEEPEST_SCRIPT:
                is_shell = _SHELL_SCRIPT.match(text) or (path.suffix in (".sh", ".bash", "") and text[:2] != "#!")
                read = line_targets if is_shell else code_targets
                yield from self._with_scripts(read(text, folder, self._environment), folder, depth + 1)


def _keeps_folder(line: str, tool: object) -> bool:
    """Whether the next line may begin where this one ends: its tool says so, or it ends in a `cd`."""
    told = str(tool)
    if "workdir" in told:
        return False
    return bool(_KEEPS_FOLDER.search(told)) or any(step.arguments.program == "cd" for step in parse(line)[-1:])


def _foreign_calls(exchange: Exchange) -> list[MessagePart]:
    """The calls in a reply of Google's, whose protocol is otherwise not understood."""
    calls, pending = [], [line.value for line in sse.lines(exchange.body)] if "functionCall" in exchange.body else []
    for value in pending:
        if call := as_object(as_object(value).get("functionCall")):
            calls.append(MessagePart("call", name=str(call.get("name")), args=as_object(call.get("args"))))
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return calls
