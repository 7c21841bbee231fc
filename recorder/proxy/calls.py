"""A tool call as a replay reads it, whatever the agent calls the tool: its shell line, and what it may change."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from recorder.normalize.code_mode.javascript import read_script
from recorder.normalize.code_mode.outline import arguments_of
from recorder.normalize.jsontext import as_text
from recorder.normalize.parts import MessagePart
from recorder.normalize.tool_calls import settings_of, shell_line
from recorder.normalize.tool_names import is_known, neutral_name
from tracestore.config.project import ToolSettings
from tracestore.model.arrow import compact_json
from tracestore.model.events import Json
from tracestore.shell.targets import Role, Target, code_targets, line_targets, patch_targets

_FOLDER_ARGUMENTS = ("workdir", "cwd", "working_directory", "working_dir", "dir_path", "directory")
_PATH_ARGUMENT = re.compile(
    r"(?i)(?:path|file|file_?name|dir|directory|folder)s?$|^(?:dest\w*|dst|source|src|target|to)$"
)
_SOURCE_ARGUMENT = re.compile(r"(?i)source|src|from|input|template")
_CHANGING = "write edit create save append insert replace patch update copy mkdir touch put"
_REMOVING = "delete remove move rename rm mv"
_LONGEST_SHOWN = 300


class PlayedCall(NamedTuple):
    """A tool call. `tool` is its neutral name, and `path_argument` the one that the settings say holds its path.

    `within` are the calls that it makes, if it is one of Codex's scripts.
    """

    name: str
    tool: str
    args: Json
    path_argument: str | None
    line: str | None
    within: "tuple[PlayedCall, ...]" = ()

    @classmethod
    def of(cls, part: MessagePart, tools: Mapping[str, ToolSettings]) -> Self:
        name, args = part.name or "", part.args or {}
        own = settings_of(name, tools)
        tool = own.tool if own else neutral_name(name, args)
        line = shell_line(args, own) or as_text(args.get("chars"))
        # Nobody has said what an unknown tool is, but its argument does.
        is_shell = tool == "bash" or (not is_known(tool) and bool(args.keys() & {"command", "cmd"}))
        scripted = read_script(as_text(args.get("input")) or "").calls if name == "exec" else []
        parts = (MessagePart("call", name=each.name, args=arguments_of(each)) for each in scripted)
        within = tuple(cls.of(each, tools) for each in parts if each.name != name)
        return cls(name, tool, args, own.path if own else None, line if is_shell else None, within)

    @property
    def folder(self) -> str | None:
        return next((value for name in _FOLDER_ARGUMENTS if isinstance(value := self.args.get(name), str)), None)

    @property
    def shown(self) -> str:
        """The call in a report: its shell line, or its name and the start of its arguments."""
        if self.line:
            return self.line + (f" (in {self.folder})" if self.folder else "")
        shortest_first = dict(sorted(self.args.items(), key=lambda item: len(str(item[1]))))
        text = f"{self.name} {compact_json(shortest_first)}"
        return text[:_LONGEST_SHOWN] + "…" * (len(text) > _LONGEST_SHOWN)

    @property
    def new_text(self) -> str:
        """The texts among its arguments, less those that an edit replaces."""
        return "\n".join(text for name, text in _named_strings(self.args) if not name.startswith("old"))

    @property
    def verbs(self) -> set[str]:
        """The words of the tool's name, which is all that tells what an unknown tool does."""
        name = self.tool if is_known(self.tool) else self.name.rpartition("__")[2]
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)}

    def targets(self, folder: str, environment: Mapping[str, str]) -> Iterator[Target]:
        """What the call may change, if it is made in `folder`."""
        if self.within:
            for call in self.within:
                yield from call.targets(posixpath.normpath(posixpath.join(folder, call.folder or "")), environment)
            return
        if self.line:
            yield from line_targets(self.line, folder, environment)
        if self.tool == "code" or not is_known(self.tool):
            for name in ("code", "script", "input"):
                yield from code_targets(as_text(self.args.get(name)) or "", folder, environment)
        removes = not self.verbs.isdisjoint(_REMOVING.split())
        if not removes and self.verbs.isdisjoint(_CHANGING.split()):
            return
        named = list(_named_strings(self.args))
        paths = [(name, text) for name, text in named if name == self.path_argument or _PATH_ARGUMENT.search(name)]
        content = "\n".join(text for name, text in named if (name, text) not in paths)
        # The `path` of an unknown tool can be a URL's.
        role: Role = "write" if is_known(self.tool) else "guess"
        for name, path in paths:
            if removes or name == self.path_argument or not _SOURCE_ARGUMENT.search(name):
                yield Target(role, path if path.startswith("~") else posixpath.join(folder, path), content)
        for name, text in named:
            if not paths or "patch" in name.lower():
                yield from patch_targets(text, folder)


def _named_strings(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string in a JSON value, with the key that it stands under."""
    if isinstance(value, str) and value:
        yield name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _named_strings(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _named_strings(item, name)
