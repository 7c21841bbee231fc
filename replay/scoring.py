"""Scores stored traces, with no agent, model or network."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from evaluators.case_table import CaseTable, case_paths, install_cases, read_cases
from evaluators.definitions import BEHAVIOR, Rulebook, blaming
from evaluators.engine import Engine
from evaluators.profiles import load_profiles
from replay.arguments import StrPath, as_store, several
from replay.baseline import Gate
from replay.results import CaseResult, Evaluation, Figures, Group, Summary, TraceResult, Violation
from tracestore import Store
from tracestore.errors import InputError
from tracestore.opening import restarting
from tracestore.project import Project
from tracestore.selection import Selection, read_selected
from tracestore.snapshot import Snapshot

_FIGURES = ", ".join(field.name for field in fields(Figures))


@restarting
def evaluate(
    store: Store | StrPath | None = None,
    *,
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
    strict: bool = False,
    allow_empty: bool = False,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
    figures: bool = True,
) -> Evaluation:
    """What `trace evaluate` does, in the project around the current folder. The arguments are its options."""
    if update_baseline and baseline is None:
        raise InputError("There is no baseline to update.", "Name its file with --baseline.")
    project, rules = Project.find(), several(rules)
    rulebook = Rulebook.load(project, [Path(folder) for folder in several(rules_dirs)])
    selection = Selection(several(ids), since, until, agent, model, case, run, latest, where)
    gate = (
        None
        if baseline is None
        else Gate(Path(baseline), selection, rules, profile, update=update_baseline, strict=strict)
    )
    with read_selected(as_store(store), selection, project, allow_empty=allow_empty) as (snapshot, _, undated):
        result = score(snapshot, project, rulebook, rules, profile, strict=strict, undated=undated, figures=figures)
        return gate.apply(result, snapshot, project) if gate else result


def score(
    snapshot: Snapshot,
    project: Project,
    rulebook: Rulebook,
    rules: Sequence[str] = (),
    profile: str | None = None,
    *,
    strict: bool = False,
    undated: int = 0,
    figures: bool = True,
    cases: CaseTable | None = None,
) -> Evaluation:
    """The `cases` are read from their files, unless they are given."""
    for name in rules:
        rulebook.require(name, BEHAVIOR)
    cases = cases or read_cases(case_paths(snapshot), project, rulebook)
    install_cases(snapshot, cases)
    Engine(snapshot, rulebook, load_profiles(project, rulebook)).judge(rules, profile, figures=figures)
    warnings = _check_agent_files(snapshot, project, strict) + cases.warnings
    [(selected,)] = snapshot.rows("SELECT count(*) FROM internal.selected")
    by_trace, groups = _figures(snapshot, rulebook) if figures and selected else ({}, [])
    traces = _results(snapshot, by_trace, strict)
    counts = Counter(trace.verdict for trace in traces)
    ok = not cases.errors and all(trace.ok for trace in traces)
    unknown = sum(len(trace.unknown) for trace in traces)
    summary = Summary(len(traces), counts["pass"], counts["fail"], counts["inconclusive"], undated, unknown)
    return Evaluation(summary, traces, case_results(snapshot), groups, warnings, cases.errors, ok)


def _check_agent_files(snapshot: Snapshot, project: Project, strict: bool) -> list[str]:
    """A trace of an older prompt says little about today's agent."""
    changed: Counter[str] = Counter()
    query = "SELECT agent_file, agent_hash, count(*) FROM internal.selected WHERE agent_hash NOTNULL GROUP BY ALL"
    for file, recorded_hash, count in snapshot.rows(query):
        if project.file_hash(file) != recorded_hash:
            changed[file] += count
            if strict:
                snapshot.execute(
                    "UPDATE internal.trace_verdicts SET verdict = 'fail', reason = agent_file || ' has changed since' "
                    "WHERE agent_file = ? AND agent_hash = ? AND verdict <> 'fail'",
                    file,
                    recorded_hash,
                )
    return [
        f"{file} has changed since {count} of these traces were recorded." for file, count in sorted(changed.items())
    ]


def _figures(snapshot: Snapshot, rulebook: Rulebook) -> tuple[dict[str, Figures], list[Group]]:
    with blaming(rulebook.views["figures"].path):
        by_trace = snapshot.rows(f"SELECT trace_id, {_FIGURES} FROM figures")
    with blaming(rulebook.views["grouped_figures"].path):
        groups = snapshot.rows(f"""
            SELECT grouped_by, agent, model, traces, (
                SELECT coalesce(avg((verdict = 'pass')::INT), 0) FROM internal.trace_verdicts
                WHERE NOT set_aside AND replay_of IS NULL
                    AND (grouped_by = 'model' OR trace_agent IS NOT DISTINCT FROM agent)
                    AND (grouped_by = 'agent' OR trace_model IS NOT DISTINCT FROM model)
            ), {_FIGURES} FROM grouped_figures ORDER BY ALL""")
    return (
        {trace_id: Figures(*values) for trace_id, *values in by_trace},
        [Group(by, agent, model, traces, rate, Figures(*means)) for by, agent, model, traces, rate, *means in groups],
    )


def case_results(snapshot: Snapshot, table: str = "internal.trace_verdicts") -> list[CaseResult]:
    """Traces of different runs may differ for a reason, and an interrupted one or a replay is no sample."""
    rows = snapshot.rows(f"""
        SELECT case_path, trace_agent, trace_model, prompt_variant, sum(traces)::INT, sum(passed)::INT,
            sum(passed) / sum(traces), bool_or(passed > 0 AND failed > 0)
        FROM (
            SELECT case_path, trace_agent, trace_model, prompt_variant, run_id, count(*) AS traces,
                count(*) FILTER (verdict = 'pass') AS passed,
                count(*) FILTER (verdict = 'fail' AND outcome <> 'interrupted') AS failed
            FROM {table}
            WHERE case_path IS NOT NULL AND NOT set_aside AND replay_of IS NULL GROUP BY ALL)
        GROUP BY ALL ORDER BY ALL""")
    return [CaseResult(*row) for row in rows]


def _results(snapshot: Snapshot, figures: dict[str, Figures], strict: bool) -> list[TraceResult]:
    rules: dict[str, dict[str, Any]] = defaultdict(dict)
    unknown: dict[str, dict[str, str]] = defaultdict(dict)
    for trace_id, rule, verdict, why in snapshot.rows(
        "SELECT trace_id, rule, verdict, why FROM internal.verdicts ORDER BY rule"
    ):
        rules[trace_id][rule] = verdict
        if verdict == "unknown":
            unknown[trace_id][rule] = why
    violations: dict[str, list[Violation]] = defaultdict(list)
    for trace_id, *values in snapshot.rows("""
        SELECT trace_id, rule, type, severity, seq, message, expected FROM internal.violations
        ORDER BY seq NULLS LAST, rule, type, message, severity"""):
        violations[trace_id].append(Violation(*values))
    traces = snapshot.rows(
        """
        SELECT trace_id, case_path, trace_agent, trace_model, verdict, reason,
            verdict = 'pass' OR verdict = 'inconclusive' AND (set_aside OR case_path IS NULL AND NOT ?)
        FROM internal.trace_verdicts ORDER BY started_at NULLS FIRST, trace_id""",
        strict,
    )
    return [
        TraceResult(
            key, case, agent, model, verdict, why, rules[key], violations[key], unknown[key], figures.get(key), ok
        )
        for key, case, agent, model, verdict, why, ok in traces
    ]
