"""Rules and shared views as they are written: a SQL file with a YAML header."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import JsonValue, RootModel

from evaluators.rulebook.phrasebook import Phrasebook
from tracestore.config.project import SETTINGS_FILE, ProfileSettings, Project
from tracestore.errors import InputError, QueryError, suggest
from tracestore.model.events import BlindSpot
from tracestore.query.sqltext import bracketed, macros, subquery, trusted_macros
from tracestore.userfiles import yamlfile
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.validation import Model, OneOrMore
from tracestore.userfiles.yamlfile import YAML

BEHAVIOR = "behavior"  # what the expectations of a case are reported under
FIGURES = "/figures"  # stands for each trace's metrics among the names of rules, which have no slash
BUILT_IN = Path(__file__).parents[1]
_SQL = (".sql",)
_HEADER = re.compile(r"\s*/\*(.*?)^[ \t]*\*/[ \t]*$", re.DOTALL | re.MULTILINE)
_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'", re.DOTALL)
SCORED_VIEWS = {"verdicts", "violations", "trace_verdicts", "labels"}
_RESERVED_VIEWS = {"events", "tool_calls", "messages", "traces", "cases", *SCORED_VIEWS}

PHRASE_MACROS = {"says", "has_phrase", "phrase_pattern", "exception_pattern", "getvariable"}

Severity = Literal["error", "warning", "info"]
_Profiles = RootModel[dict[str, ProfileSettings]]


class Header(Model):
    """The YAML in the comment at the top of a rule or a view."""

    description: str = ""
    columns: dict[str, str] = {}  # what each column of a view means
    reason: str = ""
    severity: Severity = "error"
    params: dict[str, JsonValue] = {}
    choices: dict[str, list[JsonValue]] = {}
    applies: str | None = None
    needs: OneOrMore[BlindSpot] = []
    internal: bool = False
    compares_traces: bool | None = None  # unless it says, a user's query is taken to


@dataclass(frozen=True)
class Definition:
    """A rule, a view or an expectation. `query` and `applies` are in brackets, and known to be a single query each."""

    name: str
    path: Path = field(compare=False)
    header: Header
    query: str
    applies: str | None

    @classmethod
    def load(cls, path: Path) -> Self:
        text = read_text(path)
        header = Header()
        if found := _HEADER.match(text):
            # Blank lines stand in for what is cut out, so that errors name the file's own lines.
            header = yamlfile.parse(Header, "\n" * text.count("\n", 0, found.start(1)) + found[1], str(path))
            text = "\n" * found[0].count("\n") + text[found.end() :]
        elif text.lstrip().startswith("/*"):
            raise InputError(f"{path}: the header does not end.", "End it with a line that holds only */.")
        # Parsing all our own queries would be a tenth of a short command.
        checked = bracketed if path.is_relative_to(BUILT_IN) else subquery
        with blaming(path):
            return cls(path.stem, path, header, checked(text), checked(header.applies) if header.applies else None)

    @property
    def sql(self) -> str:
        return f"{self.query} {self.applies or ''}"

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.sql)


@dataclass(frozen=True)
class Rulebook:
    """All of a project's rules, views, phrases and profiles, built-in and its own.

    `home` holds what is built in. `macros` are their statements, by name.
    """

    rules: dict[str, Definition]
    views: dict[str, Definition]
    expectations: list[Definition]
    phrasebook: Phrasebook
    macros: dict[str, str]
    profiles: dict[str, ProfileSettings]
    home: Path
    folders: list[Path]
    built_in: frozenset[str]

    @classmethod
    def load(cls, project: Project, extra_folders: Sequence[Path] = (), home: Path = BUILT_IN) -> Self:
        """Read what is built in, then `evals/rules/`, then `extra_folders`. A later name replaces an earlier one."""
        for folder in extra_folders:
            if not holds_rules(folder):
                raise InputError(f"There is no rule in {folder}.", "Name a folder that holds NAME.sql files.")
        own = [project.evals / "rules", *extra_folders]
        folders = [home / "rules", *own]
        rules = _load(folders, reserved={BEHAVIOR})
        views = _load([folder / "views" for folder in (home, *own)], reserved=_RESERVED_VIEWS)
        phrase_files = [path for folder in (home, *own) for path in files_in(folder / "phrases", YAML)]
        phrasebook = Phrasebook.load(phrase_files, project.settings.phrases)
        expectations = list(_load([home / "expectations"], reserved=set()).values())
        with blaming(home / "macros.sql"):
            statements = (trusted_macros if home == BUILT_IN else macros)(read_text(home / "macros.sql"))
        file = (home if (home / "profiles.yaml").exists() else BUILT_IN) / "profiles.yaml"
        profiles = yamlfile.parse(_Profiles, read_text(file), str(file)).root
        built_in = frozenset(path.stem for path in files_in(folders[0], _SQL))
        return cls(rules, views, expectations, phrasebook, statements, profiles, home, folders, built_in)

    def require(self, name: str, *also_known: str) -> None:
        if name not in (known := [*self.rules, *also_known]):
            raise InputError(f"There is no rule '{name}'.", suggest(name, known))

    def about(self, rule: str) -> tuple[str, str]:
        """What a rule asks, and why, each on one line."""
        if rule == BEHAVIOR:
            return "The trace does what its case expects.", ""
        if not (definition := self.rules.get(rule)):
            return "", ""
        return " ".join(definition.header.description.split()), " ".join(definition.header.reason.split())

    def is_ours(self, definition: Definition) -> bool:
        return definition.path.is_relative_to(self.home)

    @cached_property
    def comparing(self) -> set[str]:
        """The rules that must see every selected trace at once, with `BEHAVIOR` and `FIGURES` if they must."""
        comparing_views = {name for name, view in self.views.items() if self._compares(view)}
        queries = {name: rule.sql for name, rule in self.rules.items()} | {FIGURES: "figures"}
        queries[BEHAVIOR] = " ".join(each.sql for each in self.expectations)
        return {name for name, rule in self.rules.items() if self._compares(rule)} | {
            name
            for name, sql in queries.items()
            if comparing_views and any(view.name in comparing_views for view in self.views_used_by(sql))
        }

    def _compares(self, definition: Definition) -> bool:
        stated = definition.header.compares_traces
        return not self.is_ours(definition) if stated is None else stated

    def phrase_variables(self, definition: Definition) -> dict[str, dict[str, str]]:
        """The phrase patterns that a query needs, as SQL variables.

        Every pattern is copied at each use of one, so a query of ours gets only the kinds that it names.
        """
        if not definition.names & PHRASE_MACROS:
            return {}
        return self.phrasebook.variables(re.findall(r"'(\w+)'", definition.sql) if self.is_ours(definition) else None)

    def views_used_by(self, query: str) -> list[Definition]:
        """The views that `query` needs, each after those that it uses.

        A name that is only mentioned counts too, which costs only time.
        """
        ordered: list[Definition] = []
        unvisited = dict(self.views)

        def visit(names: set[str]) -> None:
            for name in [name for name in unvisited if name.lower() in names]:
                if view := unvisited.pop(name, None):
                    visit(view.names)
                    ordered.append(view)

        visit(names_in(query))
        return ordered


def names_in(sql: str) -> set[str]:
    """The words of a query outside its comments and strings, in lower case."""
    return set(re.findall(r"\w+", _NOT_CODE.sub(" ", sql).lower()))


def holds_rules(folder: Path) -> bool:
    return bool(files_in(folder, _SQL) or files_in(folder / "views", _SQL) or files_in(folder / "phrases", YAML))


@contextmanager
def blaming(path: Path, settings: Collection[str] = ()) -> Iterator[None]:
    """Make a query's error name the file that holds the query, and those of its parameters that the user set."""
    try:
        yield
    except QueryError as error:
        remedy = f"Check {', '.join(sorted(settings))} in {SETTINGS_FILE}." if settings else None
        raise QueryError(f"{path}: {error.cause}", error.remedy or remedy) from error


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """The files in `folder` with one of `suffixes`. A glob would take an unreadable folder for an empty one."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in files if path.suffix.lower() in suffixes and not path.name.startswith(".")]


def _load(folders: list[Path], reserved: set[str]) -> dict[str, Definition]:
    paths = {path.stem: path for folder in folders for path in files_in(folder, _SQL)}
    for name in reserved & paths.keys():
        raise InputError(f"{paths[name]}: the name '{name}' is taken.", "Rename the file.")
    return {name: Definition.load(paths[name]) for name in sorted(paths)}
