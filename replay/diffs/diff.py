"""The diff of two versions of the evaluators on the same traces."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from evaluators.rulebook.definitions import BEHAVIOR
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.labels import LabelFiles, unknown_rule_warnings
from evaluators.rulebook.profile_slips import check_profiles
from evaluators.rulebook.profiles import profile_named
from replay.diffs.flips import FailOn, read_dead_rules, read_flips, read_trace_flips
from replay.diffs.results import Diff, DiffSummary, RuleChange
from replay.diffs.unflipped import read_unmet_labels, read_violation_changes
from replay.diffs.versions import Versions, borrowing_warnings
from replay.evaluation.batches import joined
from replay.evaluation.options import StrPath, as_store
from replay.evaluation.paired import VersionChange, score_change
from replay.evaluation.scorer import attach_labels
from tracestore import Store
from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.query.reader import read_selected
from tracestore.query.selection import OneOrSeveral, Selection, several
from tracestore.query.snapshot import Snapshot, restarting


@restarting
def diff(
    old: StrPath = "HEAD",
    new: StrPath | None = None,
    *,
    store: Store | StrPath | None = None,
    ids: Sequence[str] = (),
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    driver: OneOrSeveral = None,
    agent: OneOrSeveral = None,
    model: OneOrSeveral = None,
    case: OneOrSeveral = None,
    run: OneOrSeveral = None,
    latest: bool = False,
    where: OneOrSeveral = None,
    rules: Sequence[str] = (),
    profile: str | None = None,
    rules_dirs: Sequence[StrPath] = (),
    allow_empty: bool = False,
    fail_on: FailOn = "flip",
    ray: str | None = None,
) -> Diff:
    """Do what `trace diff` does, in the project around the current folder. With no `new`, that is the working tree."""
    if fail_on not in get_args(FailOn):
        raise InputError(f"fail_on cannot be '{fail_on}'.", suggest(fail_on, get_args(FailOn)))
    project, only = Project.find(), several(rules)
    source = as_store(store)
    labels = LabelFiles(project, source.path).read()
    selection = Selection(several(ids), since, until, agent, model, case, run, latest, where, driver)
    with (
        read_selected(source.path, selection, project, allow_empty=allow_empty, cache=source.cache) as selected,
        tempfile.TemporaryDirectory(prefix="trace-diff-") as scratch,
        joined(ray),  # once for both versions
    ):
        snapshot, traces, undated = selected
        folders = [Path(folder) for folder in several(rules_dirs)]
        versions = Versions(project, folders, snapshot.case_paths(), Path(scratch).resolve())
        before, after = versions.load(old, new)
        names = set(before.rulebook.rules), set(after.rulebook.rules)
        for name in set(only) - names[0]:
            after.rulebook.require(name, BEHAVIOR)
        if profile is not None:
            profile_named(profile, after.profiles)
        with after.origin.naming_errors():
            check_profiles(after.project, after.rulebook, after.profiles, only, profile)

        change = VersionChange.between(*(replace(each, only=only, profile=profile) for each in (before, after)))
        score_change(snapshot, change, ray)
        attach_labels(snapshot, labels)
        dead = read_dead_rules(snapshot, change.rules)
        flips = read_flips(
            snapshot, {name for name in change.cases if _is_restated(name, before, after)}, dead, fail_on
        )
        trace_flips = read_trace_flips(snapshot, flips, dead, fail_on)
        changes, revisions = read_violation_changes(snapshot)
        unmet = read_unmet_labels(snapshot, change.rules)
        rule_changes = _rule_changes(snapshot, change.rules, before, after)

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
    warnings = [f"In {before.origin.name}: {error}" for error in before.cases.errors if error not in errors]
    warnings += unknown_rule_warnings(labels, names[0] | names[1])
    warnings += borrowing_warnings(old, new, project)
    ok = not errors and all(flip.ok for flip in flips) and all(flip.ok for flip in trace_flips)
    added, removed = sorted(names[1] - names[0]), sorted(names[0] - names[1])
    return Diff(
        before.origin.name,
        after.origin.name,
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
        dead,
        revisions,
        unmet,
    )


def _is_restated(case: str, old: Evaluators, new: Evaluators) -> bool:
    before, after = old.cases.rows[case], new.cases.rows[case]
    return any(before.get(key) != after.get(key) for key in ("expected_violations", "should_fail"))


def _rule_changes(snapshot: Snapshot, reached: set[str], old: Evaluators, new: Evaluators) -> list[RuleChange]:
    query = "SELECT is_new, rule, count(*) FROM scores.both_verdicts WHERE verdict = 'violate' GROUP BY ALL"
    violating = {(is_new, rule): count for is_new, rule, count in snapshot.rows(query)}
    changes = []
    for name in sorted(reached):
        before, after = old.rulebook.rules.get(name), new.rulebook.rules.get(name)
        change: Literal["added", "removed", "changed", "affected"] = "affected" if before == after else "changed"
        if bool(before) != bool(after):
            change = "added" if after else "removed"
        path = after.path.absolute() if after else None
        file = path.relative_to(new.project.root).as_posix() if path and path.is_relative_to(new.project.root) else None
        changes.append(RuleChange(name, change, file, violating.get((False, name), 0), violating.get((True, name), 0)))
    return changes
