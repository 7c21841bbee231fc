"""From a snapshot to the tables of its verdicts, at any size."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluators.engine.case_table import CaseTable, install_cases
from evaluators.engine.engine import Engine, group_figures
from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.profiles import Profile, profile_named
from replay.evaluation.batches import in_batches
from tracestore.query.snapshot import Snapshot

_TABLES = ("internal.verdicts", "internal.violations", "internal.trace_verdicts")


@dataclass(frozen=True)
class Judging:
    """`only` replaces each profile's rules, and `profile` each agent's."""

    rulebook: Rulebook
    profiles: dict[str, Profile]
    cases: CaseTable
    only: Sequence[str] = ()
    profile: str | None = None
    figures: bool = False

    def run(self, snapshot: Snapshot, ray: str | None = None) -> None:
        """Make `cases`, the tables that `Engine.judge` does, and if asked `figures` and `grouped_figures`."""
        if self.profile is not None:
            profile_named(self.profile, self.profiles)
        tables = [*_TABLES, *["internal.figures"] * self.figures]
        together = self.rulebook.compares_traces(self.only)
        if in_batches(snapshot, self._judge, tables, together=together, ray=ray):
            install_cases(snapshot, self.cases)
        if self.figures:
            group_figures(snapshot, self.rulebook, self.profiles)

    def _judge(self, snapshot: Snapshot) -> None:
        install_cases(snapshot, self.cases)
        Engine(snapshot, self.rulebook, self.profiles).judge(self.only, self.profile, figures=self.figures)
