"""Everything in the working tree that a verdict depends on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from evaluators.engine.case_table import CaseTable, read_cases
from evaluators.rulebook.definitions import BEHAVIOR, BUILT_IN, Rulebook
from evaluators.rulebook.profiles import Profile, load_profiles, profile_named
from tracestore.config.project import Project, Settings
from tracestore.errors import InputError, QueryError


@dataclass(frozen=True)
class Judges:
    project: Project
    rulebook: Rulebook
    cases: CaseTable
    profiles: dict[str, Profile]
    profile: str | None

    @classmethod
    def load(cls, case_paths: Iterable[str], profile: str | None, rules_dirs: Sequence[Path]) -> Self:
        project = Project.find()
        rulebook = Rulebook.load(project, rules_dirs)
        profiles = load_profiles(project, rulebook)
        if profile is not None:
            profile_named(profile, profiles)
        return cls(project, rulebook, read_cases(case_paths, project, rulebook), profiles, profile)

    @classmethod
    def at_start(cls, profile: str | None, rules_dirs: Sequence[Path]) -> Self:
        """Wrong options are refused. If the project's own rules cannot be read, the built-in ones stand in."""
        try:
            plain = cls.load((), None, ())
        except (InputError, QueryError):
            return cls(
                Project.find(), Rulebook.load(Project(BUILT_IN, Settings())), CaseTable({}, {}, [], []), {}, None
            )
        return cls.load((), profile, rules_dirs) if profile is not None or rules_dirs else plain

    def agree_with(self, other: Self) -> bool:
        """Whether both give the same verdicts on the traces that both know the cases of."""
        ours, theirs = self.cases.rows, other.cases.rows
        same_cases = all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())
        return same_cases and replace(self, cases=other.cases) == other

    def about(self, rule: str) -> tuple[str, str]:
        """What the rule asks, and why."""
        if rule == BEHAVIOR:
            return "The trace does what its case expects.", ""
        if not (definition := self.rulebook.rules.get(rule)):
            return "", ""
        return " ".join(definition.header.description.split()), " ".join(definition.header.reason.split())
