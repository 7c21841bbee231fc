"""The case loader: a project's cases and suites, with the defaults that their folders give them."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from tracestore.cases.case import Case, SeveralCases
from tracestore.cases.config import AgentConfig, Suite
from tracestore.cases.discovery import PROMPT_KEYS, find_files
from tracestore.config.drivers import DriverName
from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.userfiles.folders import contents
from tracestore.userfiles.spelling import is_like
from tracestore.userfiles.validation import Location
from tracestore.userfiles.yamlfile import YAML, Document, is_meant_as, top_keys

Kind = Literal["case", "suite", "config"]

SHARED = "shared"
_CONFIG_STEMS = ("config", "eval-config")
_SUITE_FILES = ("suites/{}.json", "{}.json", "{}-tests.json", "{}-suite.json")


@dataclass(frozen=True)
class AgentFolder:
    """An agent's folder, such as `evals/agents/core/openagent`. `name` is its path below `agents`, if it lies there."""

    folder: Path
    name: str | None
    config_files: list[Path]
    read: Callable[[Path], Document]

    @property
    def config_file(self) -> Path | None:
        return next(iter(self.config_files), None)

    @cached_property
    def config(self) -> AgentConfig:
        if len(self.config_files) > 1:
            first, second, *_ = (self.read(file).name for file in self.config_files)
            raise InputError(f"{first} and {second} are both the config of one folder.", "Merge them into one file.")
        return self.read(self.config_file).parse(AgentConfig) if self.config_file else AgentConfig()

    @property
    def agent(self) -> str | None:
        return self.config.agent or (None if self.folder.name == SHARED else self.name)

    @property
    def tests(self) -> Path:
        if self.config_file and self.config.test_directory:
            return Path(os.path.normpath(self.config_file.parent / self.config.test_directory))
        return self.folder / "tests"

    def suite_file(self, name: str) -> Path | None:
        files = (self.folder / "config" / form.format(name.removesuffix(".json")) for form in _SUITE_FILES)
        return next(filter(os.path.isfile, files), None)

    def suite_names(self) -> set[str]:
        stems = (re.sub(r"-(tests|suite)$", "", file.stem) for file in self.folder.glob("config/**/*.json"))
        return {stem for stem in stems if not stem.endswith("schema")}


@dataclass(frozen=True)
class CaseEntry:
    """A loaded case, with its file, its agent's folder and that folder's config.

    `name` is how traces refer to it: its file's path, and `#id` in a file of several.
    """

    name: str
    path: Path
    case: Case
    home: AgentFolder | None
    config: AgentConfig
    is_shared: bool
    project: Project
    document: Document
    location: Location = ()

    @property
    def agent(self) -> str | None:
        return self.case.agent or (self.home.agent if self.home else None)

    @property
    def driver(self) -> DriverName:
        """The driver that runs it, unless `--driver` names others."""
        return self.case.driver or self.config.driver or self.project.settings.driver

    @property
    def member(self) -> str | None:
        """The case's id in a file of several, else None."""
        return self.name.removeprefix(f"{self.document.name}#") if self.location else None

    def place(self, *keys: str | int) -> str:
        """The `file:line` of the case, or of the key that `keys` lead to."""
        return self.document.place((*self.location, *keys))

    def place_of_value(self, text: str) -> str:
        """The `file:line` at which the case first has `text` as a value, in any letter case."""
        places = (where for where, value in _values(self.document.data) if str(value).lower() == text.lower())
        own = (where for where in places if where[: len(self.location)] == self.location and "tags" not in where)
        return self.document.place(next(own, self.location))

    def attachments(self, project: Project) -> list[Path]:
        """The paths of the case's attachments. Each is looked for in the project's `workdir`, then beside the case."""
        found = []
        for number, name in enumerate(self.case.attachments):
            file = next(filter(os.path.exists, (project.workdir / name, self.path.parent / name)), None)
            if not file:
                cause = f"{self.place('attachments', number)}: there is no file {name}."
                raise InputError(cause, "Give its path from the project's folder, or from the case's.")
            found.append(Path(os.path.abspath(file)))
        return found


class SuiteFile(NamedTuple):
    """A loaded suite: its agent, the paths of its cases, and what is wrong with it."""

    agent: str | None
    cases: list[Path]
    errors: list[str]
    warnings: list[str]


class CaseLoader:
    """The reader of a project's cases, suites and agents' folders. It parses each file once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._documents: dict[str, Document] = {}
        self._entries: dict[str, list[CaseEntry]] = {}
        self._homes: dict[Path, AgentFolder | None] = {}

    def document(self, path: Path) -> Document:
        name = self.project.relative(path)
        if name not in self._documents:
            self._documents[name] = Document.read(path, name)
        return self._documents[name]

    def kind(self, path: Path) -> Kind:
        """Whether a file is a case, a suite or a config. A file that has prompts is a case wherever it lies."""
        path = file_of(path)
        if _is_config(path):
            return "config"
        return "suite" if path.suffix.lower() == ".json" and not top_keys(path) & PROMPT_KEYS else "case"

    def cases(self, path: Path) -> list[CaseEntry]:
        """The cases in a file, or the one that `FILE#id` names."""
        file = file_of(path)
        document = self.document(file)
        if document.name not in self._entries:
            self._entries[document.name] = self._load(file, document)
        entries = self._entries[document.name]
        if file == path:
            return entries
        member = str(path).removeprefix(f"{file}#")
        if chosen := [entry for entry in entries if entry.member == member]:
            return chosen
        known = (entry.member for entry in entries if entry.member)
        raise NoSuchCaseError(f"{document.name} has no case '{member}'.", suggest(member, known))

    def case(self, path: Path) -> CaseEntry:
        first, *others = self.cases(path)
        if others:
            raise NoSuchCaseError(f"{first.document.name} holds several cases.", f"Name one, as in {first.name}.")
        return first

    def suite(self, path: Path) -> SuiteFile:
        document = self.document(path)
        suite, home = document.parse(Suite), self.home_of(path)
        if not home and suite.agent:
            home = self.home_of_agent(suite.agent)
        found = SuiteFile(suite.agent or (home.agent if home else None), [], [], [])
        folders = [home.tests] if home else [path.parent.parent / "tests", path.parent, self.project.root]
        for number, entry in enumerate(suite.tests):
            if case := next((f / entry.path for f in folders if os.path.isfile(file_of(f / entry.path))), None):
                found.cases.append(case)
            else:
                missing = f"there is no case {self.project.relative(folders[0] / entry.path)}."
                problems = found.errors if entry.required else found.warnings
                problems.append(f"{document.place(('tests', number, 'path'))}: {missing}")
        if suite.total_tests not in (None, len(suite.tests)):
            place = document.place(("totalTests",))
            found.warnings.append(f"{place}: totalTests is {suite.total_tests}, but {len(suite.tests)} are listed.")
        return found

    def home_of(self, path: Path) -> AgentFolder | None:
        """The nearest folder above `path` that has a config, or that lies under `agents` and holds `tests`."""
        below = self._below_evals(path)
        folder = Path(os.path.abspath(path)).parent
        for depth in range(len(below) - 1, -1, -1):
            parts = below[:depth]
            name = "/".join(parts[1:]) if parts[:1] == ("agents",) and "tests" not in parts else None
            if folder not in self._homes:
                configs = _configs_of(folder)
                is_home = not is_like(folder.name, "config") and (configs or (name and os.path.isdir(folder / "tests")))
                self._homes[folder] = AgentFolder(folder, name or None, configs, self.document) if is_home else None
            if home := self._homes[folder]:
                return home
            folder = folder.parent
        return None

    @cached_property
    def homes(self) -> list[AgentFolder]:
        """All the agents' folders under `evals/`."""
        files = find_files([self.project.evals], self.project) if self.project.evals.is_dir() else []
        return list({home.folder: home for file in files if (home := self.home_of(file))}.values())

    def home_of_agent(self, agent: str) -> AgentFolder | None:
        return next((home for home in self.homes if self.belongs_to(home, agent)), None)

    def belongs_to(self, home: AgentFolder, agent: str) -> bool:
        try:
            owner = home.agent
        except InputError:  # reported when its cases are loaded
            owner = home.name
        return bool(owner and self.project.agents.same(owner, agent))

    def is_shared(self, path: Path) -> bool:
        return SHARED in self._below_evals(path)[:-1]

    def _below_evals(self, path: Path) -> tuple[str, ...]:
        """The parts of `path` below `evals/`.

        There are none for a file elsewhere, where a `config.yaml` is likely to be another program's.
        """
        parts = Path(self.project.relative(path)).parts
        starts = [number + 1 for number, part in enumerate(parts[:-1]) if part == "evals"]
        in_agents = [start for start in starts if parts[start] == "agents"]
        return parts[(in_agents or starts)[-1] :] if starts else ()

    def _load(self, path: Path, document: Document) -> list[CaseEntry]:
        members: dict[str, tuple[Case, Location]]
        if isinstance(document.data, dict) and "test_cases" in document.data:
            several = document.parse(SeveralCases)
            pairs = enumerate(zip(several.cases_ids, several.cases, strict=True))
            members = {f"{document.name}#{key}": (case, ("test_cases", number)) for number, (key, case) in pairs}
        else:
            members = {document.name: (document.parse(Case), ())}
        home = self.home_of(path)
        config = home.config if home else AgentConfig()
        return [
            CaseEntry(name, path, case, home, config, self.is_shared(path), self.project, document, location)
            for name, (case, location) in members.items()
        ]


def _configs_of(folder: Path) -> list[Path]:
    inner = [path for path in contents(folder) if is_like(path.name, "config")]
    return [path for parent in (*inner, folder) for path in contents(parent) if _is_config(path)]


def _is_config(path: Path) -> bool:
    """Whether a file is an agent's config: by its name, or by its keys if the name has a slip."""
    if path.stem in _CONFIG_STEMS and path.suffix in YAML:
        return not top_keys(path) & PROMPT_KEYS
    is_named = any(is_like(path.stem, stem) for stem in _CONFIG_STEMS) and path.suffix.lower() in (*YAML, ".json")
    return is_named and is_meant_as(AgentConfig, path) and not top_keys(path) & PROMPT_KEYS


def _values(data: object, location: Location = ()) -> Iterator[tuple[Location, object]]:
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _values(value, (*location, key))
    else:
        yield location, data


class NoSuchCaseError(InputError):
    """The error for a name that does not pick out one case of a valid file."""


def file_of(case: Path) -> Path:
    """The file of a case: its path without the `#id`."""
    text = str(case)
    if os.path.lexists(text):
        return case
    cuts = (text[:place] for place, character in enumerate(text) if character == "#")
    return Path(next(filter(os.path.isfile, cuts), text))
