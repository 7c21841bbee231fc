"""A project's agent files, and the names that people know its agents by."""

import os
import re
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

from tracestore.userfiles.spelling import meant

BUILT_IN = {"opencode": ("build", "plan", "general", "explore"), "claude-code": ("general-purpose", "Plan", "Explore")}
_PROGRAMS = ("claude-code", "codex", "gemini-cli", "opencode")
# For each driver, the folders of its agents' files, and their suffix.
_FOLDERS = {
    "opencode": ((".opencode/agent", ".opencode/agents"), ".md"),
    "claude-code": ((".claude/agents",), ".md"),
    "codex": ((".codex/agents",), ".toml"),
}
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"""^name(?::| *=)[ \t]*["']?(.+?)["']?[ \t]*(?:#.*)?$""", re.MULTILINE)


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

    An agent's name is the one that its file gives, else the file's path below the agents' folder.
    They are those of one `driver`, or of all.
    """

    def __init__(self, project: Path, driver: str | None = None) -> None:
        self._project = project
        self.files: dict[str, list[Path]] = {}
        self._names_by_path: dict[str, str] = {}
        for owner, (folders, suffix) in _FOLDERS.items():
            for folder in (project / folder for folder in folders if driver in (None, owner)):
                for file in sorted(_files_in(folder, suffix)):
                    path = file.relative_to(folder).with_suffix("").as_posix()
                    front_matter, rest = read_prompt_file(file)
                    named = _NAME.search(rest if suffix == ".toml" else front_matter)
                    name = named[1] if named else path
                    self._names_by_path[path] = self._names_by_path.get(path, name)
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

        Agents also come from the program and its configuration, so an unknown name is no error.
        """
        return self.find(written) or written

    def knows(self, written: str) -> bool:
        return bool(self.find(written)) or agent_key(written) in map(agent_key, chain(_PROGRAMS, *BUILT_IN.values()))

    def meant(self, written: str) -> str | None:
        """The agent with a file that `written` is a slip for."""
        names = {agent_key(each): name for path, name in self._names_by_path.items() for each in (path, name)}
        key = None if self.knows(written) else meant(agent_key(written), names)
        return key and names[key]

    def same(self, one: str, other: str) -> bool:
        names = self.find(one), self.find(other)
        return names[0] == names[1] if all(names) else agent_key(one) == agent_key(other)

    def clashes(self) -> Iterator[str]:
        """A warning for each name that several files of one program have."""
        for name, files in self.files.items():
            paths = (file.relative_to(self._project) for file in files)
            for _, group in groupby(paths, lambda path: path.parts[0]):
                if len(alike := [path.as_posix() for path in group]) > 1:
                    yield f"{' and '.join(alike)} have the one name '{name}', so either may run. Rename all but one."

    def paths(self, written: str) -> list[str]:
        """The paths of an agent's files, below the agents' folder and without a suffix."""
        name = self.find(written)
        return [path for path, its_name in self._names_by_path.items() if its_name == name]


def _files_in(folder: Path, suffix: str) -> Iterator[Path]:
    """The readable files with `suffix` below `folder`. It follows links to folders, as the agents do."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        files = (Path(parent, name) for name in names if name.endswith(suffix))
        yield from (file for file in files if file.is_file() and os.access(file, os.R_OK))
