"""A project's agent files, and the names that people know its agents by."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tracestore.userfiles.spelling import meant

_BUILT_IN = ("build", "plan", "general", "explore", "claude-code", "codex", "gemini-cli", "opencode")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"""^name:[ \t]*["']?(.+?)["']?[ \t]*(?:#.*)?$""", re.MULTILINE)


def agent_key(name: str) -> str:
    """An agent's name without its folder, letter case and separators. It must agree with `agent_key` in SQL."""
    return re.sub(r"^.*/|[ _-]", "", name.lower())


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML at the top of a prompt file, and the prompt."""
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :].strip()) if found else ("", text.strip())


def read_prompt_file(file: Path) -> tuple[str, str]:
    return split_front_matter(file.read_text(encoding="utf-8-sig", errors="replace"))


class AgentFiles:
    """A project's agent files, by the agents' names.

    An agent's name is that in its file's front matter, else the file's path below the agents' folder.
    """

    def __init__(self, project: Path) -> None:
        self._project = project
        self.files: dict[str, list[Path]] = {}
        self._names_by_path: dict[str, str] = {}
        for folder in (project / ".opencode/agent", project / ".opencode/agents"):
            for file in sorted(_markdown_in(folder)):
                path = file.relative_to(folder).with_suffix("").as_posix()
                named = _NAME.search(read_prompt_file(file)[0])
                name = self._names_by_path[path] = named[1] if named else path
                self.files.setdefault(name, []).append(file)

    def find(self, written: str) -> str | None:
        """The name of the agent that `written` means: by name, by its file's path, or by either in another spelling."""
        if written in self.files:
            return written
        paths, key, ending = self._names_by_path.items(), agent_key(written), f"/{written.removesuffix('.md')}"
        candidates = chain(
            (name for path, name in paths if f"/{path}".endswith(ending)),
            (name for name in self.files if agent_key(name) == key),
            (name for path, name in paths if agent_key(path) == key),
        )
        return next(candidates, None)

    def name(self, written: str) -> str:
        """The name of the agent that `written` means, or else `written` itself.

        Agents also come from OpenCode and its configuration, so an unknown name is no error.
        """
        return self.find(written) or written

    def knows(self, written: str) -> bool:
        return bool(self.find(written)) or agent_key(written) in map(agent_key, _BUILT_IN)

    def meant(self, written: str) -> str | None:
        """The agent with a file that `written` is a slip for."""
        names = {agent_key(each): name for path, name in self._names_by_path.items() for each in (path, name)}
        key = None if self.knows(written) else meant(agent_key(written), names)
        return key and names[key]

    def same(self, one: str, other: str) -> bool:
        names = self.find(one), self.find(other)
        return names[0] == names[1] if all(names) else agent_key(one) == agent_key(other)

    def clashes(self) -> Iterator[str]:
        """A warning for each name that several files have."""
        for name, files in self.files.items():
            if len(files) > 1:
                listed = " and ".join(file.relative_to(self._project).as_posix() for file in files)
                yield f"{listed} have the one name '{name}', so OpenCode uses either. Rename all but one."

    def paths(self, written: str) -> list[str]:
        """The paths of an agent's files, below the agents' folder and without a suffix."""
        name = self.find(written)
        return [path for path, its_name in self._names_by_path.items() if its_name == name]


def _markdown_in(folder: Path) -> Iterator[Path]:
    """The readable Markdown files below `folder`. It follows links to folders, as OpenCode does."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        files = (Path(parent, name) for name in names if name.endswith(".md"))
        yield from (file for file in files if file.is_file() and os.access(file, os.R_OK))
