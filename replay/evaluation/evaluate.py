"""The evaluation of stored traces: their verdicts, summed up by trace, case, agent and model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.baseline import BaselineGate
from replay.evaluation.groups import case_results, groups
from replay.evaluation.options import EvaluateOptions, StrPath, as_store
from replay.evaluation.outdated import changed_files
from replay.evaluation.result_reader import ResultReader
from replay.evaluation.results import Evaluation, Summary, Untested
from replay.evaluation.scorer import score
from replay.evaluation.untested import unrecorded_cases
from tracestore import Store
from tracestore.backends.base import backend_at
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.reader import read_selected
from tracestore.query.selection import OneOrSeveral, Selection, several
from tracestore.query.snapshot import Snapshot, restarting

_NOTHING_JUDGED = (
    "None of the selected traces could be judged.\n"
    "`trace show ID` says why. Choose other traces or rules, or pass --allow-empty."
)


@restarting
def evaluate(
    store: Store | StrPath | None = None,
    *,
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
    strict: bool = False,
    allow_empty: bool = False,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
    figures: bool = True,
    ray: str | None = None,
) -> Evaluation:
    """Do what `trace evaluate` does, in the project around the current folder. The arguments are its options."""
    selection = Selection(several(ids), since, until, agent, model, case, run, latest, where, driver)
    options = EvaluateOptions(
        several(rules),
        profile,
        [Path(folder) for folder in several(rules_dirs)],
        strict,
        allow_empty,
        None if baseline is None else Path(baseline),
        update_baseline,
        figures,
        ray,
    )
    with evaluating(as_store(store), selection, options) as evaluation:
        return replace(evaluation, traces=list(evaluation.traces))


@contextmanager
def evaluating(store: Store, selection: Selection, options: EvaluateOptions) -> Iterator[Evaluation]:
    """An evaluation whose `traces` are read as they are needed, and only within the block."""
    rules, profile, strict = options.rules, options.profile, options.strict
    if options.update_baseline and options.baseline is None:
        raise InputError("There is no baseline to update.", "Name its file with --baseline.")
    project = Project.find()
    rulebook = Rulebook.load(project, options.rules_dirs)
    gate = options.baseline and BaselineGate(options.baseline, project, backend_at(store.path), selection, options)
    with read_selected(store.path, selection, project, allow_empty=options.allow_empty, cache=store.cache) as selected:
        snapshot, _, undated = selected
        evaluators = Evaluators.load(project, rulebook, snapshot.case_paths(), rules, profile)
        result = evaluate_snapshot(
            snapshot, evaluators, strict=strict, undated=undated, figures=options.figures, ray=options.ray
        )
        is_about_cases = gate or strict or snapshot.case_paths()
        unrecorded = unrecorded_cases(snapshot, project, selection, rules) if is_about_cases else []
        if gate:  # it tells of changed instructions itself, unless it has accepted them
            result = replace(result, traces=list(result.traces), warnings=evaluators.cases.warnings)
            result = gate.apply(result, snapshot, unrecorded)
        elif unrecorded:
            untested = [Untested(name, "unrecorded", not strict) for name in unrecorded]
            result = replace(result, untested=untested, ok=result.ok and not strict)
        summary = result.summary
        if result.ok and summary.traces and not (summary.passed or summary.failed or options.allow_empty):
            result = replace(result, errors=[_NOTHING_JUDGED], ok=False)
        yield result


def evaluate_snapshot(
    snapshot: Snapshot,
    evaluators: Evaluators,
    *,
    strict: bool = False,
    undated: int = 0,
    figures: bool = True,
    ray: str | None = None,
) -> Evaluation:
    """Score the selected traces and sum them up. The result's `traces` are valid while `snapshot` is open."""
    project, cases = evaluators.project, evaluators.cases
    figures = figures and bool(snapshot.count())
    score(snapshot, evaluators, figures=figures, ray=ray)
    warnings = _check_instructions(snapshot, project, strict) + cases.warnings
    means = groups(snapshot, evaluators) if figures else []
    traces = ResultReader(snapshot, strict=strict, figures=figures)
    [(passed, failed, inconclusive, not_ok, unknown)] = snapshot.rows("""
        SELECT count(*) FILTER (verdict = 'pass'), count(*) FILTER (verdict = 'fail'),
            count(*) FILTER (verdict = 'inconclusive'), count(*) FILTER (NOT ok), coalesce(sum(unknown), 0)
        FROM scores.results""")
    summary = Summary(len(traces), passed, failed, inconclusive, undated, unknown)
    ok = not cases.errors and not not_ok
    return Evaluation(summary, traces, case_results(snapshot), means, warnings, cases.errors, ok)


def _check_instructions(snapshot: Snapshot, project: Project, strict: bool) -> list[str]:
    """Warn of the instruction files that have changed since a recording, or if `strict` fail its traces.

    A trace of older instructions says little about today's agent.
    """
    changed = changed_files(snapshot, project)
    if strict and changed:
        rows = ({"id": trace_id, "file": file} for file, trace_ids in changed.items() for trace_id in trace_ids)
        snapshot.make_table("scores.outdated", {"id": "VARCHAR", "file": "VARCHAR"}, rows)
        failed = snapshot.rows("""
            UPDATE scores.trace_verdicts SET verdict = 'fail', reason = why
            FROM (
                SELECT id, string_agg(file, ', ' ORDER BY file) || if(count(*) > 1, ' have', ' has')
                    || ' changed since' AS why
                FROM scores.outdated GROUP BY id)
            WHERE trace_id = id AND verdict <> 'fail' RETURNING trace_id""")
        changed = {file: trace_ids.difference(*failed) for file, trace_ids in changed.items()}  # their reason says it
    return [
        f"{file} has changed since {len(ids)} of these traces were recorded." for file, ids in changed.items() if ids
    ]
