"""Versions of the evaluators: the working tree's, that with a folder of rules, another checkout's or a commit's."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evaluators.rulebook.case_table import CaseTable, read_cases
from evaluators.rulebook.definitions import BUILT_IN, Rulebook, files_in, holds_rules
from evaluators.rulebook.evaluators import WORKING_TREE, Evaluators, Origin
from evaluators.rulebook.profiles import load_profiles
from replay.evaluation.options import StrPath
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.git.repository import commit_of, git, top_of
from tracestore.git.tree import export
from tracestore.userfiles.yamlfile import YAML

_MARK = "expectations/required-tools.sql"  # every version of the built-in rules has this file
_SUFFIXES = (".sql", *YAML)


class Versions:
    """A loader of versions, with the cases in `case_paths`. Commits are copied into `scratch`."""

    def __init__(self, project: Project, rules_dirs: Sequence[Path], case_paths: list[str], scratch: Path) -> None:
        self._project, self._rules_dirs, self._case_paths, self._scratch = project, rules_dirs, case_paths, scratch
        self._top = top_of(project.root)
        self._own_built_in = _own_built_in(project.root, self._top)
        self._cases: dict[tuple[Path, frozenset[str]], CaseTable] = {}

    def load(self, given: StrPath | None) -> Evaluators:
        if given is None:
            return self._load(WORKING_TREE, self._project.root, self._rules_dirs)
        name, folder = os.fspath(given), Path(given)
        if name and folder.is_dir():
            if (folder / "evals").is_dir() or folder.resolve() == self._project.root:
                root = folder.resolve()
                return self._load(Origin(name), root, self._moved(self._project.root, root))
            if holds_rules(folder):
                return self._load(Origin(name), self._project.root, [*self._rules_dirs, folder])
            if not any(folder.iterdir()):
                return self._load(Origin(name), self._project.root, self._rules_dirs)
        if self._top and (commit := commit_of(self._top, name)):
            return self._load_commit(name, commit, self._top)
        if os.path.lexists(name):
            raise InputError(f"There is no rule in {name}.", "Name a folder that holds NAME.sql files.")
        if not self._top:
            cause = f"'{name}' is no folder, and {self._project.root} is in no git repository that git can read."
            raise InputError(cause, "Name a folder of rules, or two: trace diff OLD NEW")
        remedy = "Check its spelling, or fetch it. Two versions are two arguments, and a trace follows --trace."
        remedy = "Commit the rules first." if name == "HEAD" else remedy
        raise InputError(f"'{name}' is neither a folder nor a commit.", remedy)

    def _load_commit(self, name: str, commit: str, top: Path) -> Evaluators:
        copy, root = self._scratch / commit, self._project.root
        if not copy.exists():
            cases = {root / file for case in self._case_paths for file in (case, case.rpartition("#")[0]) if file}
            folders = root / "evals", self._own_built_in, *map(Path.resolve, self._rules_dirs)
            # A case's config lies in the `evals` that it does, if any.
            homes = (parent for case in cases for parent in case.parents if parent.name == "evals")
            named = _below(top, cases)
            paths = named | _below(top, [*folders, *homes])
            export(top, commit, paths, lambda path: path.lower().endswith(_SUFFIXES) or path in named, copy)
        return self._load(Origin(name, copy), copy / root.relative_to(top), self._moved(top, copy))

    def _moved(self, source: Path, target: Path) -> list[Path]:
        """Each `--rules-dir` as `target` has it, if at all. One outside `source` has no other version."""
        folders = (folder.resolve() for folder in self._rules_dirs)
        moved = (target / folder.relative_to(source) if folder.is_relative_to(source) else folder for folder in folders)
        return [folder for folder in moved if holds_rules(folder)]

    def _load(self, origin: Origin, root: Path, rules_dirs: Sequence[Path]) -> Evaluators:
        with origin.naming_errors():
            # Agents are what is judged, not what judges, so every version knows them by today's names.
            settings = Project.at(root).settings.model_copy(update={"project": str(self._project.workdir)})
            project = Project(root, settings)
            home = Path(os.path.normpath(root / os.path.relpath(self._own_built_in, self._project.root)))
            rulebook = Rulebook.load(project, rules_dirs, home if os.path.isfile(home / _MARK) else BUILT_IN)
            key = root, frozenset(rulebook.rules)
            if key not in self._cases:
                self._cases[key] = read_cases(self._case_paths, project, rulebook)
            return Evaluators(project, rulebook, load_profiles(project, rulebook), self._cases[key], origin=origin)


def borrowing_warnings(old: StrPath, new: StrPath | None, project: Project) -> Iterator[str]:
    """A warning for each rule in `evals/rules` that the folder set against it lacks.

    People take such a folder for a whole copy, but it only lies on top.
    """
    own = project.evals / "rules"
    for folder, other in ((old, new), (new, old)):
        if folder and other and Path(other).resolve() == own.resolve() and holds_rules(Path(folder)):
            for file in files_in(own, (".sql",)):
                if not Path(folder, file.name).exists():
                    yield f"{folder} has no {file.name}, so both versions use the one in evals/rules."


def _own_built_in(root: Path, top: Path | None) -> Path:
    """Where the repository would hold tracestore's own rules, as its source or a vendored copy does."""
    tracked = git(top, "ls-files", "-z", "--", f"*{BUILT_IN.name}/{_MARK}") if top else None
    homes = [(top / file).parents[_MARK.count("/")] for file in (tracked or "").split("\0") if top and file]
    if top and BUILT_IN.is_relative_to(top) and not homes:  # in a submodule, or installed in the project's folder
        return BUILT_IN
    return min(homes, key=lambda home: (home != BUILT_IN, len(home.parts)), default=root / BUILT_IN.name)


def _below(top: Path, paths: Iterable[Path]) -> set[str]:
    return {path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top)}
