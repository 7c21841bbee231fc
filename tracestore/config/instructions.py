"""The project's files that each driver's agent is told, and when."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from glob import glob
from pathlib import Path

from tracestore.config.agents import agent_key
from tracestore.config.project import Project
from tracestore.git.repository import git_bytes
from tracestore.model.events import Json
from tracestore.userfiles.folders import files_below

# For each occasion, the hashes of the files that are told then, by their paths from the agent's folder.
Hashes = dict[str, dict[str, str]]
_Told = Iterator[tuple[str, Iterable[Path]]]

ALWAYS = "always"
SKILL_FOLDERS = {
    "claude-code": (".claude/skills",),
    "codex": (".agents/skills", ".codex/skills"),
    "opencode": (".opencode/skill", ".opencode/skills", ".claude/skills", ".agents/skills"),
}
KNOWN_DRIVERS = tuple(SKILL_FOLDERS)
_CLAUDE_NAMES = (("CLAUDE.md", ".claude/CLAUDE.md"), ("AGENTS.md", ".claude/AGENTS.md"))
_CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_OPENCODE_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_OPENCODE_CONFIGS = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
_CODE = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_INCLUDED = re.compile(r"\{file:([^}]+\.(?:md|txt))\}")
_SKILL_NAME = re.compile(r"""^name:[ \t]*["']?([\w-]+)""", re.MULTILINE)
_STRING_OR_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[]}])', re.DOTALL)


def for_agent(name: str) -> str:
    return f"agent {agent_key(name)}"


def for_skill(name: str) -> str:
    return f"skill {agent_key(name)}"


def for_folder(path: str) -> str:
    return f"folder {path}"


class Instructions:
    """What one driver's agent would be told in the project as it is now.

    A file's occasion is `ALWAYS`, or the use of an agent, a skill or a folder. Files that a teammate would not have are
    left out, as if they did not exist: those that git ignores, and those outside the agent's folder.
    """

    def __init__(self, project: Project, driver: str) -> None:
        from pathspec import GitIgnoreSpec  # slow to load, and only recordings need it

        self._project, self._driver, self._top = project, driver, project.workdir
        self._excluded = GitIgnoreSpec.from_lines(project.settings.exclude)

    @property
    def main(self) -> Path | None:
        """The first of the instruction files at the project's top."""
        return next(iter(self._in_folder(self._top)), None)

    @cached_property
    def hashes(self) -> Hashes:
        found: Hashes = {}
        for occasion, files in self._told() if self._driver in KNOWN_DRIVERS else ():
            for file in self._shared(files):
                if digest := self._project.file_hash(str(file)):
                    found.setdefault(occasion, {})[file.relative_to(self._top).as_posix()] = digest
        return found

    def _told(self) -> _Told:
        yield ALWAYS, self._with_imports([*self._in_folder(self._top), *self._configured()])
        for folder in self._nested_folders() if self._driver != "codex" else ():  # it reads none below where it starts
            yield for_folder(folder.relative_to(self._top).as_posix()), self._with_imports(self._in_folder(folder))
        for name, files in self._project.agents_of(self._driver).files.items():
            yield for_agent(name), files
        for file in self._matching(*(f"{folder}/**/SKILL.md" for folder in SKILL_FOLDERS[self._driver])):
            yield from ((for_skill(name), [file]) for name in (file.parent.name, *_SKILL_NAME.findall(_text(file))[:1]))
        if self._driver == "claude-code":
            yield from ((for_skill(file.stem), [file]) for file in self._matching(".claude/commands/**/*.md"))

    def _in_folder(self, folder: Path) -> list[Path]:
        """A folder's instruction files: the first of the driver's alternatives that it has."""
        alternatives: Iterable[Sequence[str]] = ()
        if self._driver == "claude-code":
            alternatives = _CLAUDE_NAMES
        elif self._driver == "codex":
            alternatives = zip([*_CODEX_NAMES, *_texts(self._codex_config.get("project_doc_fallback_filenames"))])
        elif self._driver == "opencode":
            alternatives = zip(_OPENCODE_NAMES)
        return next(filter(None, (self._shared(folder / name for name in names) for names in alternatives)), [])

    def _configured(self) -> Iterator[Path]:
        """The rules, and the settings files that hold prompts, with the files that they name."""
        if self._driver == "claude-code":
            yield from self._matching(".claude/rules/**/*.md")
        elif self._driver == "codex":
            folder, config = self._top / ".codex", self._codex_config
            yield from [folder / "config.toml"] if "developer_instructions" in config else ()
            yield from (folder / name for name in _texts([config.get("model_instructions_file")]))
        else:
            for file in self._shared(self._top / name for name in _OPENCODE_CONFIGS):
                yield from self._matching(*_texts(_lenient_json(text := _text(file)).get("instructions")))
                if '"prompt"' in text:
                    yield from (file, *(file.parent / name for name in _INCLUDED.findall(text)))

    def _with_imports(self, files: Iterable[Path]) -> list[Path]:
        """`files`, and for Claude Code all that they bring in with `@path`."""
        found = self._shared(files)
        for file in found if self._driver == "claude-code" else ():  # it grows meanwhile
            names = (name.replace("\\ ", " ") for name in _IMPORT.findall(_CODE.sub("", _text(file))))
            found += [each for each in self._shared(file.parent / name for name in names) if each not in found]
        return found

    def _nested_folders(self) -> set[Path]:
        """The folders below the top that may have instruction files."""
        listed = self._listed("--cached", "--others", "--", *(f"*/{name}" for name in _OPENCODE_NAMES))
        files: Iterable[Path] = listed or ()
        if listed is None:
            with suppress(OSError):
                files = [file for file in files_below(self._top) if file.name in _OPENCODE_NAMES]
        return {file.parent.parent if file.parent.name == ".claude" else file.parent for file in files} - {self._top}

    def _matching(self, *patterns: str) -> list[Path]:
        names = (name for pattern in patterns for name in glob(pattern, root_dir=self._top, recursive=True))
        return self._shared(self._top / name for name in sorted(names))

    def _shared(self, paths: Iterable[Path]) -> list[Path]:
        """Those of `paths` that are files in every clone of the project, and in the agent's copy."""
        return [
            file
            for file in dict.fromkeys(Path(os.path.normpath(path)) for path in paths)
            if file.is_relative_to(self._top)
            and os.path.isfile(file)
            and file.name != "CLAUDE.local.md"
            and self._ignored.isdisjoint((file, *file.parents))
            and not self._excluded.match_file(file.relative_to(self._top))
        ]

    @cached_property
    def _ignored(self) -> set[Path]:
        """What git ignores. If that is the whole project, its repository is not the project's."""
        return set(self._listed("--others", "--ignored", "--directory") or ()) - {self._top}

    @cached_property
    def _codex_config(self) -> Json:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads("".join(map(_text, self._shared([self._top / ".codex/config.toml"]))))
        return {}

    def _listed(self, *options: str) -> list[Path] | None:
        """The paths that git lists, or None outside a repository."""
        output = git_bytes(self._top, "ls-files", "-z", "--exclude-standard", *options)
        return None if output is None else [self._top / os.fsdecode(name) for name in output.split(b"\0") if name]


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _texts(values: object) -> list[str]:
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


def _lenient_json(text: str) -> Json:
    """An object in JSON with comments and trailing commas, or nothing if it is broken, which its agent will say."""
    for _ in ("comments", "commas that stood before them"):
        text = _STRING_OR_NOT_JSON.sub(lambda found: found[1] or "", text)
    with suppress(ValueError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}
