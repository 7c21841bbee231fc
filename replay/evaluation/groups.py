"""A scoring summed up: the means of each agent and model, and the pass rate of each case."""

from dataclasses import replace

from evaluators.rulebook.definitions import blaming
from evaluators.rulebook.evaluators import Evaluators
from replay.evaluation.chance import interval
from replay.evaluation.result_reader import FIGURES
from replay.evaluation.results import CaseResult, Figures, Group
from replay.evaluation.scorer import group_by
from tracestore.query.snapshot import Snapshot

_IS_SAMPLE = "replay_of IS NULL AND unsupported IS NULL"


def groups(snapshot: Snapshot, evaluators: Evaluators) -> list[Group]:
    """The groups of a scoring with figures. An agent has one on each driver, and a model one across them."""
    with blaming(evaluators.rulebook.views["figures"].path):
        snapshot.execute(f"SELECT trace_id, {FIGURES} FROM scores.figures LIMIT 0")  # a user's own may lack a column
    drivers = [name for (name,) in snapshot.rows(f"SELECT DISTINCT source FROM store.selected WHERE {_IS_SAMPLE}")]
    everyone = _groups(snapshot, evaluators, None)
    found = [group for group in everyone if group.grouped_by == "model"]
    for driver in drivers:
        own = _groups(snapshot, evaluators, driver) if len(drivers) > 1 else everyone
        found += [replace(group, driver=driver) for group in own if group.grouped_by != "model"]
    return sorted(found, key=lambda g: [(name is None, name) for name in (g.grouped_by, g.agent, g.model, g.driver)])


def _groups(snapshot: Snapshot, evaluators: Evaluators, driver: str | None) -> list[Group]:
    """The groups of one driver's traces, or with None of all."""
    condition = f"""{_IS_SAMPLE} AND source = coalesce($1::VARCHAR, source)
        AND trace_id NOT IN (SELECT trace_id FROM scores.trace_verdicts WHERE is_unused)"""
    group_by(snapshot, evaluators, condition, driver)
    with blaming(evaluators.rulebook.views["grouped_figures"].path):
        rows = snapshot.rows(
            f"""
            SELECT grouped_by, agent, model, traces, pass_rate, {FIGURES} FROM grouped_figures AS kind, LATERAL (
                SELECT coalesce(avg((verdict = 'pass')::INT) FILTER (NOT set_aside), 0) AS pass_rate,
                    coalesce(bool_or(cost_estimated), false) AS cost_estimated,
                    coalesce(list_sort(list_distinct(flatten(list(unpriced_models)))), []) AS unpriced_models
                FROM scores.trace_verdicts LEFT JOIN scores.figures USING (trace_id)
                WHERE {condition}
                    AND (grouped_by = 'model' OR trace_agent IS NOT DISTINCT FROM kind.agent)
                    AND (grouped_by = 'agent' OR trace_model IS NOT DISTINCT FROM kind.model)
            )""",
            driver,
        )
    return [Group(by, agent, model, traces, rate, Figures(*means)) for by, agent, model, traces, rate, *means in rows]


def case_results(snapshot: Snapshot, table: str = "scores.trace_verdicts") -> list[CaseResult]:
    """Each case's pass rate, and whether it is flaky within a run.

    Traces of different runs may differ for a reason, and one that was interrupted, replayed or never started is no
    sample.
    """
    rows = snapshot.rows(f"""
        SELECT case_path, trace_agent, trace_model, prompt_variant, sum(traces)::INT, sum(passed)::INT,
            sum(passed) / sum(traces), bool_or(passed > 0 AND failed > 0), source
        FROM (
            SELECT case_path, source, trace_agent, trace_model, prompt_variant, run_id, count(*) AS traces,
                count(*) FILTER (verdict = 'pass') AS passed,
                count(*) FILTER (verdict = 'fail' AND outcome <> 'interrupted') AS failed
            FROM {table}
            WHERE case_path IS NOT NULL AND NOT set_aside AND {_IS_SAMPLE} GROUP BY ALL)
        GROUP BY ALL ORDER BY case_path, trace_agent, trace_model, prompt_variant, source""")
    results = (CaseResult(*row, driver=driver) for *row, driver in rows)
    return [replace(each, interval=interval(each.passed, each.traces)) for each in results]
