"""Everything in the working tree that a verdict depends on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from evaluators.case_table import CaseTable, read_cases
from evaluators.definitions import BEHAVIOR, Rulebook
from evaluators.profiles import load_profiles, profile_named
from tracestore.project import Project


@dataclass(frozen=True)
class Judges:
    project: Project
    rulebook: Rulebook
    cases: CaseTable
    profile: str | None

    @classmethod
    def load(cls, case_paths: Iterable[str], profile: str | None, rules_dirs: Sequence[Path]) -> Self:
        project = Project.find()
        rulebook = Rulebook.load(project, rules_dirs)
        profiles = load_profiles(project, rulebook)
        if profile is not None:
            profile_named(profile, profiles)
        return cls(project, rulebook, read_cases(case_paths, project, rulebook), profile)

    def agree_with(self, other: Self) -> bool:
        """Whether both give the same verdicts on the traces that both know the cases of."""
        ours, theirs = self.cases.rows, other.cases.rows
        same_cases = all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())
        return same_cases and (self.project, self.rulebook) == (other.project, other.rulebook)

    def about(self, rule: str) -> tuple[str, str]:
        """What the rule asks, and why."""
        if rule == BEHAVIOR:
            return "The trace does what its case expects.", ""
        if not (definition := self.rulebook.rules.get(rule)):
            return "", ""
        return " ".join(definition.header.description.split()), " ".join(definition.header.reason.split())
