"""Versions of the evaluators: the working tree's, that with a folder of rules, another checkout's or a commit's."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.case_table import CaseTable, read_cases
from evaluators.rulebook.definitions import BUILT_IN, Rulebook, no_rule_in
from evaluators.rulebook.evaluators import WORKING_TREE, Evaluators, Origin
from evaluators.rulebook.profiles import load_profiles
from evaluators.rulebook.rule_files import RuleFiles, holds_rules
from replay.evaluation.options import StrPath
from tracestore.config.project import Project, Settings
from tracestore.config.settings_file import refuse_misplaced
from tracestore.errors import InputError
from tracestore.git.repository import commit_of, git, top_of
from tracestore.git.tree import export
from tracestore.userfiles.yamlfile import YAML

_MARK = "expectations/required-tools.sql"  # every version of the built-in rules has this file
_SUFFIXES = (".sql", *YAML)


class _Whereabouts(NamedTuple):
    """Where a version lies. Its `rules_dirs` begin with each `--rules-dir`, whether or not it has that folder."""

    origin: Origin
    root: Path
    rules_dirs: Sequence[Path]


class Versions:
    """A loader of versions, with the cases in `case_paths`. Commits are copied into `scratch`."""

    def __init__(self, project: Project, rules_dirs: Sequence[Path], case_paths: list[str], scratch: Path) -> None:
        self._project, self._rules_dirs, self._case_paths, self._scratch = project, rules_dirs, case_paths, scratch
        self._top = top_of(project.root)
        self._own_built_in = _own_built_in(project.root, self._top)
        self._cases: dict[tuple[Path, frozenset[str]], CaseTable] = {}

    def load(self, old: StrPath, new: StrPath | None) -> tuple[Evaluators, Evaluators]:
        """Both versions. A `--rules-dir` must be in at least one of them."""
        places = self._locate(new), self._locate(old)
        for number, folder in enumerate(self._rules_dirs):
            if not any(holds_rules(place.rules_dirs[number]) for place in places):
                raise no_rule_in(f"{folder}, in either version")
        after = self._load(places[0], is_past=False)
        return self._load(places[1], is_past=True), after

    def _locate(self, given: StrPath | None) -> _Whereabouts:
        if given is None:
            return _Whereabouts(WORKING_TREE, self._project.root, self._rules_dirs)
        name, folder = os.fspath(given), Path(given)
        if name and folder.is_dir():
            if (folder / "evals").is_dir() or folder.resolve() == self._project.root:
                root = folder.resolve()
                return _Whereabouts(Origin(name), root, self._moved(self._project.root, root))
            if holds_rules(folder):
                return _Whereabouts(Origin(name), self._project.root, [*self._rules_dirs, folder])
            if not any(folder.iterdir()):
                return _Whereabouts(Origin(name), self._project.root, self._rules_dirs)
        if self._top and (commit := commit_of(self._top, name)):
            return self._export(name, commit, self._top)
        if os.path.lexists(name):
            raise no_rule_in(name)
        if not self._top:
            cause = f"'{name}' is no folder, and {self._project.root} is in no git repository that git can read."
            raise InputError(cause, "Name a folder of rules, or two: trace diff OLD NEW")
        remedy = "Check its spelling, or fetch it. Two versions are two arguments, and a trace follows --trace."
        remedy = "Commit the rules first." if name == "HEAD" else remedy
        raise InputError(f"'{name}' is neither a folder nor a commit.", remedy)

    def _export(self, name: str, commit: str, top: Path) -> _Whereabouts:
        copy, root = self._scratch / commit, self._project.root
        if not copy.exists():
            cases = {root / file for case in self._case_paths for file in (case, case.rpartition("#")[0]) if file}
            folders = root / "evals", self._own_built_in, *map(Path.resolve, self._rules_dirs)
            # A case's config lies in the `evals` that it does, if any.
            homes = (parent for case in cases for parent in case.parents if parent.name == "evals")
            named = _below(top, cases)
            paths = named | _below(top, [*folders, *homes])
            # Among the rules any suffix may be a slip.
            rules = tuple(f"{path}/" for path in _below(top, [root / "evals/rules", *folders[2:]]))
            export(
                top,
                commit,
                paths,
                lambda path: path.lower().endswith(_SUFFIXES) or path in named or path.startswith(rules),
                copy,
            )
        return _Whereabouts(Origin(name, copy), copy / root.relative_to(top), self._moved(top, copy))

    def _moved(self, source: Path, target: Path) -> list[Path]:
        """Each `--rules-dir` as `target` would have it. One outside `source` has no other version."""
        folders = (folder.resolve() for folder in self._rules_dirs)
        return [target / folder.relative_to(source) if folder.is_relative_to(source) else folder for folder in folders]

    def _load(self, place: _Whereabouts, *, is_past: bool) -> Evaluators:
        origin, root, rules_dirs = place
        with origin.naming_errors():
            # Agents are what is judged, not what judges, so every version knows them by today's names.
            settings = Project.at(root).settings.model_copy(update={"project": str(self._project.workdir)})
            project = Project(root, settings)
            if not is_past:
                refuse_misplaced(root, root, Settings)
            home = Path(os.path.normpath(root / os.path.relpath(self._own_built_in, self._project.root)))
            home = home if os.path.isfile(home / _MARK) else BUILT_IN
            rulebook = Rulebook.load(project, list(filter(holds_rules, rules_dirs)), home, is_past=is_past)
            key = root, frozenset(rulebook.rules)
            if key not in self._cases:
                self._cases[key] = read_cases(self._case_paths, project, rulebook)
            cases, profiles = self._cases[key], load_profiles(project, rulebook)
            return Evaluators(project, rulebook, profiles, cases, origin=origin).with_cases(cases)


def borrowing_warnings(old: StrPath, new: StrPath | None, project: Project) -> Iterator[str]:
    """A warning for each rule in `evals/rules` that the folder set against it lacks.

    People take such a folder for a whole copy, but it only lies on top.
    """
    own = project.evals / "rules"
    for folder, other in ((old, new), (new, old)):
        if folder and other and Path(other).resolve() == own.resolve() and holds_rules(Path(folder)):
            for name in sorted(RuleFiles.of(own).rules.keys() - RuleFiles.of(Path(folder)).rules.keys()):
                yield f"{folder} has no {name}.sql, so both versions use the one in evals/rules."


def _own_built_in(root: Path, top: Path | None) -> Path:
    """Where the repository would hold tracestore's own rules, as its source or a vendored copy does."""
    tracked = git(top, "ls-files", "-z", "--", f"*{BUILT_IN.name}/{_MARK}") if top else None
    homes = [(top / file).parents[_MARK.count("/")] for file in (tracked or "").split("\0") if top and file]
    if top and BUILT_IN.is_relative_to(top) and not homes:  # in a submodule, or installed in the project's folder
        return BUILT_IN
    return min(homes, key=lambda home: (home != BUILT_IN, len(home.parts)), default=root / BUILT_IN.name)


def _below(top: Path, paths: Iterable[Path]) -> set[str]:
    return {path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top)}
