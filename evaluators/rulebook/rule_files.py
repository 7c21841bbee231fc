"""The files of a folder of rules, at any depth, and those that people meant to be among them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from tracestore.cases.discovery import PROMPT_KEYS, holds_policies
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.userfiles.folders import contents, files_below
from tracestore.userfiles.spelling import is_like, meant
from tracestore.userfiles.yamlfile import YAML, top_keys

SQL = (".sql",)
_FOLDERS = ("views", "phrases")
_STEPS = re.compile(rb"\bsteps\W?:")
_QUERY = re.compile(rb"(?is)\bfrom\b.*\btrace_id\b|\btrace_id\b.*\bfrom\b")


@dataclass
class RuleFiles:
    """A folder's files by what they are. What is in a folder `views` or `phrases` is that; `others` are not read."""

    folder: Path
    rules: dict[str, Path] = field(default_factory=dict)
    views: dict[str, Path] = field(default_factory=dict)
    phrases: list[Path] = field(default_factory=list)
    examples: list[Path] = field(default_factory=list)
    policies: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, folder: Path) -> Self:
        found = cls(folder)
        for path in files_below(folder):
            suffix, parents = path.suffix.lower(), {name.lower() for name in path.relative_to(folder).parts[:-1]}
            if suffix in SQL and "phrases" not in parents:
                named, name = (found.views, path.stem.lower()) if "views" in parents else (found.rules, path.stem)
                if named.setdefault(name, path) != path:
                    raise InputError(f"{named[name]} and {path} have the one name '{name}'.", "Rename or remove one.")
            elif suffix in YAML and ("phrases" in parents or path.stem == "phrases"):
                found.phrases.append(path)
            elif holds_policies(path) and not path.with_suffix(".sql").exists():
                found.policies.append(path)
            else:
                (found.examples if suffix in YAML else found.others).append(path)
        return found

    def __bool__(self) -> bool:
        return bool(self.rules or self.views or self.phrases or self.policies)

    def refuse_slips(self) -> None:
        """Refuse a file that would be passed over, or taken for something else, for a slip in its path."""
        for path in (*self.rules.values(), *self.examples):
            for name in path.relative_to(self.folder).parts[:-1]:
                if folder := meant(name.lower(), _FOLDERS):
                    raise InputError(f"{path} is in a folder '{name}'.", f"Rename the folder to '{folder}'.")
        for name, path in self.views.items():
            if not re.fullmatch(r"\w+", name):
                raise InputError(f"{path}: no query can name this view.", "Use only letters, digits and _ in its name.")
        for path in self.others:
            if path.suffix.lower() in SQL:
                raise InputError(f"{path} is not read, since it lies among the phrases.", f"Move it to {self.folder}.")
            if suffix := _meant_suffix(path):
                raise InputError(f"{path} is not read under that name.", f"Rename it to end in {suffix}.")


def refuse_strays(project: Project, folders: Sequence[RuleFiles], names: Collection[str]) -> None:
    """Refuse the parts of the rules in `names` that lie near `evals/rules/`, the first of the `folders` read."""
    own = folders[0]
    for path, place in _near_rules(project, names):
        if not any(path.resolve().is_relative_to(files.folder.resolve()) for files in folders):
            remedy = f"Move it to {project.relative(own.folder / place)}/, or if it is none, to a folder of its own."
            raise InputError(f"{path} looks like part of a rule, but is not read there.", remedy)
    for path in own.examples:
        if path.stem not in names and not _holds(_STEPS, path):
            remedy = "A rule is NAME.sql and its examples NAME.yaml. Phrases go in phrases/, and cases outside."
            raise InputError(f"{path} is not read, since it holds no example of a rule.", remedy)


def holds_rules(folder: Path) -> bool:
    return bool(RuleFiles.of(folder))


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return [path for path in contents(folder) if path.suffix.lower() in suffixes and not path.name.startswith(".")]


def head_of(path: Path) -> bytes:
    """The start of a file, in which ASCII is the same whether it is in UTF-8 or UTF-16."""
    if not path.is_file():
        return b""
    with path.open("rb") as stream:
        return stream.read(1 << 14).replace(b"\0", b"")


def _near_rules(project: Project, rules: Collection[str]) -> Iterator[tuple[Path, str]]:
    """What seems part of a rule in `evals/` or in a folder like `evals/rules/`, with the subfolder for it."""
    for evals in (path for path in contents(project.root) if is_like(path.name, "evals")):
        for entry in contents(evals):
            like = next((name for name in ("rules", *_FOLDERS) if is_like(entry.stem, name)), None)
            if entry.is_dir():
                files = list(files_below(entry)) if like and entry != project.evals / "rules" else []
            else:
                files = [entry] if evals == project.evals and not entry.name.startswith(".") else []
            for path in files:
                place = next((name for name in _FOLDERS if name in (like, path.parent.name)), "")
                if _is_part_of_a_rule(path, place, rules):
                    yield path, place


def _is_part_of_a_rule(path: Path, place: str, rules: Collection[str]) -> bool:
    if path.suffix.lower() not in YAML:
        return path.suffix.lower() in SQL and _holds(_QUERY, path)
    is_named = place == "phrases" or (path.stem in rules and _holds(_STEPS, path))
    return is_named and not top_keys(path) & PROMPT_KEYS


def _meant_suffix(path: Path) -> str | None:
    """The suffix that a file's own is a slip for. A copy that is kept as `.sql.bak` or `.sql~` has none."""
    name = path.name.lower()
    for suffix in (*SQL, *YAML):
        if name.endswith(f"{suffix}.txt") or (is_like(path.suffix, suffix) and not name.endswith(("~", ".xml"))):
            return suffix
    is_bare = path.suffix.lower() in ("", ".txt") and not name.startswith(("readme", "notes"))
    return ".sql" if is_bare and _holds(_QUERY, path) else None


def _holds(pattern: re.Pattern[bytes], path: Path) -> bool:
    return bool(pattern.search(head_of(path)))
