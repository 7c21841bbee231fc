"""Jobs: the things that are worked out for each trace, and cached, apart from each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evaluators.rulebook.definitions import BEHAVIOR, FIGURES, Definition, Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.fingerprints import Fingerprint
from evaluators.rulebook.profiles import Profile

OUTLINES = "/outlines"
RULE_ROWS = "internal.gathered"
SUMMARIES = {name: Definition.load(Path(__file__).with_name(f"{name[1:]}.sql")) for name in (FIGURES, OUTLINES)}


@dataclass(frozen=True)
class ScoringJob:
    """A rule, `BEHAVIOR` or one of the `SUMMARIES`, with the parameters that `profile` is one to give it."""

    name: str
    fingerprint: Fingerprint
    profile: Profile = field(compare=False)

    @property
    def table(self) -> str:
        """The table that gathers its rows."""
        return f"scores.{self.name[1:]}" if self.name in SUMMARIES else RULE_ROWS


def job_for(name: str, profile: Profile, evaluators: Evaluators) -> ScoringJob:
    return ScoringJob(name, evaluators.fingerprints.of(queries_of(name, evaluators.rulebook), profile), profile)


def queries_of(name: str, rulebook: Rulebook) -> Sequence[Definition]:
    return rulebook.expectations if name == BEHAVIOR else [SUMMARIES.get(name) or rulebook.rules[name]]
