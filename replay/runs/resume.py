"""What is left of a run that was cut short."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from recorder.drivers.job import Job
from recorder.run.runner import Recorded, signature
from replay.evaluation.outdated import changed_files
from tracestore import Store
from tracestore.cases.script import is_scripted
from tracestore.config.agents import AgentFiles
from tracestore.config.project import Project
from tracestore.query.reader import read


class Remainder(NamedTuple):
    """The traces that a run finished, and the jobs that it did not. `run_id` is None if there is no such run."""

    run_id: str | None
    finished: list[Recorded]
    jobs: list[Job]


def remainder(jobs: Sequence[Job], store: Store, project: Project) -> Remainder:
    """Return what is left of the latest run of these very jobs.

    If there is none, or it is finished, the latest run of any of their cases counts.
    """
    runs: dict[str, list[dict[str, Any]]] = defaultdict(list)
    query = """
        FROM store.selected WHERE run_id NOTNULL AND replay_of IS NULL AND case_path IN (SELECT unnest(?))
        ORDER BY started_at DESC"""
    with read(store.path, missing_ok=True) as snapshot:
        traces = snapshot.records(query, [job.name for job in jobs])
        outdated = set().union(*changed_files(snapshot, project, [trace["trace_id"] for trace in traces]).values())
    for trace in traces:
        runs[trace["run_id"]].append(trace | {"outdated": trace["trace_id"] in outdated})
    mark = f"-{signature(jobs)}-"
    own = next((run_id for run_id in runs if mark in run_id), None)
    if own and (left := _left_of(own, runs[own], jobs, project)).jobs:
        return left
    latest = next(iter(runs), None)
    return _left_of(latest, runs[latest] if latest else [], jobs, project)


def _left_of(run_id: str | None, traces: list[dict[str, Any]], jobs: Sequence[Job], project: Project) -> Remainder:
    """Return what is left of one run, errors included. A retried attempt stays in the report, since it can fail."""
    left = Remainder(run_id, [], [])
    agents = {driver: project.agents_of(driver) for driver in {job.driver for job in jobs}}
    unclaimed = defaultdict(list)
    for trace in traces:
        if trace["retried"]:
            left.finished.append(Recorded(trace["trace_id"], trace["case_path"], trace["outcome"], retried=True))
        elif trace["outcome"] in ("completed", "timeout"):
            unclaimed[trace["case_path"]].append(trace)
    for job in jobs:
        if done := next((trace for trace in unclaimed[job.name] if _is_of(trace, job, agents[job.driver])), None):
            unclaimed[job.name].remove(done)
            left.finished.append(Recorded(done["trace_id"], job.name, done["outcome"]))
        else:
            left.jobs.append(job)
    return left


def _is_of(trace: dict[str, Any], job: Job, agents: AgentFiles) -> bool:
    return (
        trace["source"] == job.driver
        and trace["prompts_hash"] == job.case.prompts_hash
        and _is_model_of(trace["trace_model"] or "", job)
        and (not job.agent or agents.same(trace["asked_agent"] or "", job.agent))
        and agents.same(trace["asked_subagent"] or "", job.subagent or "")
        and trace["prompt_variant"] == (job.variant.file.stem if job.variant else None)
        and not trace["outdated"]
    )


def _is_model_of(model: str, job: Job) -> bool:
    if not job.model:
        return not is_scripted(model)
    # Claude Code takes a short name, such as `sonnet`, and logs the full one.
    full = rf"claude-{re.escape(job.model)}-.+|{re.escape(job.model)}-\d{{8}}"
    return model == job.model or (job.driver == "claude-code" and bool(re.fullmatch(full, model)))
