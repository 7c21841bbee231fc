"""Scores the same traces under two versions of the evaluators."""

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from evaluators.engine.case_table import install_cases
from evaluators.engine.engine import Built, Engine
from evaluators.engine.labels import install_labels
from evaluators.rulebook.definitions import BEHAVIOR
from evaluators.rulebook.impact import impact
from evaluators.rulebook.labels import read_labels, unknown_rule_warnings
from evaluators.rulebook.profiles import profile_named
from replay.diffs.flips import FailOn, read_flips, read_trace_flips, read_violation_changes
from replay.diffs.results import Diff, DiffSummary, RuleChange
from replay.diffs.versions import Version, Versions, borrowing_warnings, naming
from replay.evaluation.batches import in_batches
from replay.evaluation.options import StrPath, as_store, several
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.query.reader import read_selected
from tracestore.query.selection import Selection
from tracestore.query.snapshot import Snapshot, restarting

_BOTH = ("internal.both_verdicts", "internal.both_violations", "internal.both_trace_verdicts")


@restarting
def diff(
    old: StrPath = "HEAD",
    new: StrPath | None = None,
    *,
    store: Store | StrPath | None = None,
    ids: Sequence[str] = (),
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    agent: str | None = None,
    model: str | None = None,
    case: str | None = None,
    run: str | None = None,
    latest: bool = False,
    where: str | None = None,
    rules: Sequence[str] = (),
    profile: str | None = None,
    rules_dirs: Sequence[StrPath] = (),
    allow_empty: bool = False,
    fail_on: FailOn = "flip",
    ray: str | None = None,
) -> Diff:
    """What `trace diff` does, in the project around the current folder. With no `new`, that is the working tree."""
    if fail_on not in get_args(FailOn):
        raise InputError(f"fail_on cannot be '{fail_on}'.", suggest(fail_on, get_args(FailOn)))
    project, only = Project.find(), several(rules)
    labels = read_labels(project)
    selection = Selection(several(ids), since, until, agent, model, case, run, latest, where)
    with (
        read_selected(as_store(store).path, selection, project, allow_empty=allow_empty) as (snapshot, traces, undated),
        tempfile.TemporaryDirectory(prefix="trace-diff-") as scratch,
    ):
        folders = [Path(folder) for folder in several(rules_dirs)]
        versions = Versions(project, folders, snapshot.case_paths(), Path(scratch).resolve())
        after = versions.load(new)
        before = versions.load(old)
        names = set(before.evaluators.rulebook.rules), set(after.evaluators.rulebook.rules)
        for name in set(only) - names[0]:
            after.evaluators.rulebook.require(name, BEHAVIOR)
        if profile is not None:
            profile_named(profile, after.evaluators.profiles)

        changed_cases = [name for name, row in after.cases.rows.items() if row != before.cases.rows[name]]
        reach = impact(before.evaluators, after.evaluators, cases_differ=bool(changed_cases))
        reached = reach.rules & set(only or reach.rules)
        scoring = _Scoring(before, after, only, profile, reach.same_views, reached, changed_cases)
        together = any(version.evaluators.rulebook.compares_traces(only) for version in (before, after))
        if in_batches(snapshot, scoring.run, _BOTH, together=together, ray=ray):
            scoring.prepare(snapshot)

        install_labels(snapshot, labels)
        flips = read_flips(snapshot, {name for name in changed_cases if _is_restated(name, before, after)}, fail_on)
        trace_flips = read_trace_flips(snapshot, flips, fail_on)
        changes = read_violation_changes(snapshot)
        rule_changes = _rule_changes(snapshot, reached, before, after)

    effects, directions = [flip.effect for flip in flips], [each.change for each in changes]
    summary = DiffSummary(
        traces,
        len(flips),
        effects.count("fixed"),
        effects.count("regressed"),
        len(trace_flips),
        directions.count("appeared"),
        directions.count("vanished"),
        undated,
    )
    # What was broken in the old version cannot be mended there.
    errors = after.cases.errors
    warnings = [f"In {before.name}: {error}" for error in before.cases.errors if error not in errors]
    warnings += unknown_rule_warnings(labels, names[0] | names[1])
    warnings += borrowing_warnings(old, new, project)
    ok = not errors and all(flip.ok for flip in flips) and all(flip.ok for flip in trace_flips)
    added, removed = sorted(names[1] - names[0]), sorted(names[0] - names[1])
    return Diff(
        before.name,
        after.name,
        summary,
        flips,
        trace_flips,
        changes,
        rule_changes,
        added,
        removed,
        warnings,
        errors,
        ok,
    )


@dataclass
class _Scoring:
    """Fills the tables of `flips.sql`, and leaves the new version's `cases`."""

    old: Version
    new: Version
    only: Sequence[str]
    profile: str | None
    same_views: Collection[str]
    reached: set[str]
    changed_cases: list[str]

    def prepare(self, snapshot: Snapshot) -> None:
        one_sided = self.old.evaluators.rulebook.rules.keys() ^ self.new.evaluators.rulebook.rules.keys()
        snapshot.execute("CREATE TABLE internal.one_sided_rules AS SELECT unnest(?::VARCHAR[])", list(one_sided))
        install_cases(snapshot, self.new.cases)
        snapshot.execute(Path(__file__).with_name("flips.sql").read_text(encoding="utf-8"))

    def run(self, snapshot: Snapshot) -> None:
        """First only the rules that the change reaches, on all traces. Then every rule, on the few that need it.

        The first answers stand, since a rule that mixes up traces may be right on a few and wrong on all.
        """
        self.prepare(snapshot)
        first = self.reached - {BEHAVIOR}
        snapshot.execute(
            """CREATE TABLE internal.rescored AS SELECT trace_id FROM store.selected
            WHERE case_path IN (SELECT unnest(?)) OR if(case_path IS NULL, ?, ?)""",
            self.changed_cases,
            _idle_profiles(self.old) != _idle_profiles(self.new),
            BEHAVIOR in self.reached,
        )
        most = "SELECT 1 FROM internal.rescored HAVING 2 * count(*) > (SELECT count(*) FROM store.selected)"
        if snapshot.rows(most):
            self._score(snapshot, set(), whole=True)
            return
        if first:
            self._score(snapshot, first, whole=False)
            snapshot.execute("INSERT INTO internal.rescored FROM internal.unsettled")
        if snapshot.rows("FROM internal.rescored LIMIT 1"):
            with snapshot.narrowed("trace_id IN (FROM internal.rescored)"):
                self._score(snapshot, first, whole=True)

    def _score(self, snapshot: Snapshot, first: set[str], *, whole: bool) -> None:
        built: Built = {}
        for is_new, version in enumerate((self.old, self.new)):
            if self.old.cases.rows != self.new.cases.rows:
                install_cases(snapshot, version.cases)
            with naming(version.name, version.copy):
                engine = Engine(snapshot, *version.evaluators, built)
                if whole:
                    engine.judge(self.only, self.profile)
                else:
                    engine.judge_rules(first & version.evaluators.rulebook.rules.keys(), self.only, self.profile)
            built = engine.retire(() if is_new else self.same_views)
            for table, columns in (("verdicts", "trace_id, rule, verdict, why"), ("violations", "*")):
                snapshot.execute(
                    f"INSERT INTO internal.both_{table} SELECT {is_new}, {columns} FROM internal.{table} "
                    "WHERE NOT list_contains(?::VARCHAR[], rule)",
                    list(first) if whole else [],
                )
            if whole:
                snapshot.execute(f"""
                    INSERT INTO internal.both_trace_verdicts
                    SELECT {is_new}, trace_id, verdict, reason FROM internal.trace_verdicts""")


def _idle_profiles(version: Version) -> set[str]:
    """Their traces are inconclusive, which no rule's verdict shows."""
    return {name for name, profile in version.evaluators.profiles.items() if not profile.rules}


def _is_restated(case: str, old: Version, new: Version) -> bool:
    before, after = old.cases.rows[case], new.cases.rows[case]
    return any(before.get(key) != after.get(key) for key in ("expected_violations", "should_fail"))


def _rule_changes(snapshot: Snapshot, reached: set[str], old: Version, new: Version) -> list[RuleChange]:
    query = "SELECT is_new, rule, count(*) FROM internal.both_verdicts WHERE verdict = 'violate' GROUP BY ALL"
    violating = {(is_new, rule): count for is_new, rule, count in snapshot.rows(query)}
    changes = []
    for name in sorted(reached):
        before, after = old.evaluators.rulebook.rules.get(name), new.evaluators.rulebook.rules.get(name)
        change: Literal["added", "removed", "changed", "affected"] = "affected" if before == after else "changed"
        if bool(before) != bool(after):
            change = "added" if after else "removed"
        path = after.path.absolute() if after else None
        file = path.relative_to(new.root).as_posix() if path and path.is_relative_to(new.root) else None
        changes.append(RuleChange(name, change, file, violating.get((False, name), 0), violating.get((True, name), 0)))
    return changes
