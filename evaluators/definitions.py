"""Rules and shared views as they are written: a SQL file with a YAML header."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import JsonValue

from evaluators.phrasebook import Phrasebook
from tracestore import yamlfile
from tracestore.errors import InputError, QueryError, suggest
from tracestore.events import BlindSpot
from tracestore.models import Model, OneOrMore
from tracestore.project import SETTINGS_FILE, Project
from tracestore.sqltext import subquery
from tracestore.textfile import read_text
from tracestore.yamlfile import YAML

BEHAVIOR = "behavior"  # what the expectations of a case are reported under
BUILT_IN = Path(__file__).parent
_SQL = (".sql",)
_HEADER = re.compile(r"\s*/\*(.*?)^[ \t]*\*/[ \t]*$", re.DOTALL | re.MULTILINE)
_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'", re.DOTALL)
_RESERVED_VIEWS = {"events", "tool_calls", "messages", "traces", "cases"}

Severity = Literal["error", "warning", "info"]


class Header(Model):
    description: str = ""
    reason: str = ""
    severity: Severity = "error"
    params: dict[str, JsonValue] = {}
    choices: dict[str, list[JsonValue]] = {}
    applies: str | None = None
    needs: OneOrMore[BlindSpot] = []
    internal: bool = False


@dataclass(frozen=True)
class Definition:
    """`query` and `applies` are in brackets, and known to be a single query each."""

    name: str
    path: Path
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
        with blaming(path):
            return cls(path.stem, path, header, subquery(text), subquery(header.applies) if header.applies else None)

    @property
    def sql(self) -> str:
        return f"{self.query} {self.applies or ''}"


@dataclass(frozen=True)
class Rulebook:
    rules: dict[str, Definition]
    views: dict[str, Definition]
    expectations: list[Definition]
    phrasebook: Phrasebook
    folders: list[Path]
    built_in: frozenset[str]

    @classmethod
    def load(cls, project: Project, extra_folders: Sequence[Path] = ()) -> Self:
        """Built-in, then `evals/rules/`, then `extra_folders`. A later name replaces an earlier one."""
        for folder in extra_folders:
            if not (files_in(folder, _SQL) or files_in(folder / "views", _SQL) or files_in(folder / "phrases", YAML)):
                raise InputError(f"There is no rule in {folder}.", "Name a folder that holds NAME.sql files.")
        own = [project.evals / "rules", *extra_folders]
        folders = [BUILT_IN / "rules", *own]
        rules = _load(folders, reserved={BEHAVIOR})
        views = _load([home / "views" for home in (BUILT_IN, *own)], reserved=_RESERVED_VIEWS)
        phrase_files = [path for home in (BUILT_IN, *own) for path in files_in(home / "phrases", YAML)]
        phrasebook = Phrasebook.load(phrase_files, project.settings.phrases)
        expectations = list(_load([BUILT_IN / "expectations"], reserved=set()).values())
        built_in = frozenset(path.stem for path in files_in(folders[0], _SQL))
        return cls(rules, views, expectations, phrasebook, folders, built_in)

    def require(self, name: str, *also_known: str) -> None:
        if name not in (known := [*self.rules, *also_known]):
            raise InputError(f"There is no rule '{name}'.", suggest(name, known))

    def views_used_by(self, query: str) -> list[Definition]:
        """Each after those that it uses. A name that is only mentioned counts too, which costs only time."""
        ordered: list[Definition] = []
        unvisited = dict(self.views)

        def visit(sql: str) -> None:
            words = set(re.findall(r"\w+", _NOT_CODE.sub(" ", sql).lower()))
            for name in [name for name in unvisited if name.lower() in words]:
                if view := unvisited.pop(name, None):
                    visit(view.query)
                    ordered.append(view)

        visit(query)
        return ordered


@contextmanager
def blaming(path: Path, settings: Collection[str] = ()) -> Iterator[None]:
    """A query's error names the file that holds the query, and those of its parameters that the user set."""
    try:
        yield
    except QueryError as error:
        remedy = f"Check {', '.join(sorted(settings))} in {SETTINGS_FILE}." if settings else None
        raise QueryError(f"{path}: {error.cause}", error.remedy or remedy) from error


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """Not by glob, which takes a folder that cannot be read for an empty one."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in files if path.suffix.lower() in suffixes and not path.name.startswith(".")]


def _load(folders: list[Path], reserved: set[str]) -> dict[str, Definition]:
    paths = {path.stem: path for folder in folders for path in files_in(folder, _SQL)}
    for name in reserved & paths.keys():
        raise InputError(f"{paths[name]}: the name '{name}' is taken.", "Rename the file.")
    return {name: Definition.load(paths[name]) for name in sorted(paths)}
