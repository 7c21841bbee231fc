"""One version of everything that a verdict depends on, besides the trace."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from evaluators.rulebook.case_table import CaseTable, read_cases
from evaluators.rulebook.definitions import BEHAVIOR, FIGURES, Rulebook
from evaluators.rulebook.fingerprints import Fingerprints
from evaluators.rulebook.profile_slips import check_agents, check_profiles
from evaluators.rulebook.profiles import Profile, load_profiles, profile_named
from tracestore.config.project import ProfileSettings, Project
from tracestore.errors import TraceError

if TYPE_CHECKING:
    import pyarrow as pa


class Origin(NamedTuple):
    """Where a version was read from. `copy` is the folder that stands for the repository, if it is a commit."""

    name: str
    copy: Path | None = None

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Make an error say which version it is about, and name a commit's file as git does."""
        try:
            yield
        except TraceError as error:
            cause = error.cause.replace(f"{self.copy}/", f"{self.name}:") if self.copy else error.cause
            if self != WORKING_TREE and self.name not in cause:
                cause = f"In {self.name}: {cause}"
            raise type(error)(cause, error.remedy) from error


WORKING_TREE = Origin("working tree")


class SelectionSurvey(NamedTuple):
    """What the `rules` that compare traces found on a whole selection, as rows for the engine's `tables`."""

    rules: set[str]
    tables: dict[str, "pa.Table"]


@dataclass(frozen=True)
class Evaluators:
    """The rules, profiles and cases to score by. `only` replaces each profile's rules, and `profile` each agent's.

    With the `survey` of a selection, any part of it gets the verdicts that it would get with the rest.
    """

    project: Project
    rulebook: Rulebook
    profiles: dict[str, Profile]
    cases: CaseTable
    only: Sequence[str] = ()
    profile: str | None = None
    origin: Origin = WORKING_TREE
    survey: SelectionSurvey | None = None

    @classmethod
    def load(
        cls,
        project: Project,
        rulebook: Rulebook,
        case_paths: Iterable[str] = (),
        only: Sequence[str] = (),
        profile: str | None = None,
    ) -> Self:
        """Read the profiles and the cases at `case_paths`. An unknown rule or profile is refused."""
        cases = read_cases(case_paths, project, rulebook)
        rulebook = rulebook.with_cases(cases.policies, project)
        for name in only:
            rulebook.require(name, BEHAVIOR)
        profiles = load_profiles(project, rulebook)
        if profile is not None:
            profile_named(profile, profiles)
        check_profiles(project, rulebook, profiles, only, profile)
        return cls(project, rulebook, profiles, cases, only, profile)

    @classmethod
    def of_views(cls, project: Project, rules_dirs: Sequence[Path], profile: str | None) -> Self:
        """The shared views with their parameters, and no rule, so that a broken rule is not in their way."""
        rulebook = Rulebook.load(project, rules_dirs, with_rules=False)
        known = {name for view in rulebook.views.values() for name in view.header.params}
        chosen = {
            name: ProfileSettings(params={key: value for key, value in own.params.items() if key in known})
            for name, own in project.settings.profiles.items()
        }
        bare = replace(project, settings=project.settings.model_copy(update={"profiles": chosen}))
        return cls(project, rulebook, load_profiles(bare, rulebook), read_cases((), project, rulebook), profile=profile)

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.rulebook, self.project.settings)

    def with_cases(self, cases: CaseTable) -> Self:
        return replace(self, cases=cases, rulebook=self.rulebook.with_cases(cases.policies, self.project))

    @property
    def comparing(self) -> set[str]:
        """The chosen rules that must see every selected trace at once."""
        return (self.rulebook.comparing - {FIGURES}).intersection(self.only or self.rulebook.comparing)

    def check_agents(self, stored: Collection[str]) -> None:
        """Refuse a profile that misspells one of the `stored` agents."""
        if self.profile is None:
            with self.origin.naming_errors():
                check_agents(self.project, self.profiles, stored)
