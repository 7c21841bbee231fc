"""What is left of a run that was cut short."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from recorder.job import Job
from recorder.runner import Recorded, signature
from recorder.scripted_model import PROVIDER
from tracestore import Store
from tracestore.project import Project
from tracestore.store import read


class Remainder(NamedTuple):
    """`run_id` is None if there is no run to go on with."""

    run_id: str | None
    finished: list[Recorded]
    jobs: list[Job]


def remainder(jobs: Sequence[Job], store: Store, project: Project) -> Remainder:
    """Of the latest run of these very jobs, else of any of their cases. A case that ended in an error is unfinished."""
    if not store.path.exists():
        return Remainder(None, [], list(jobs))
    with read(store) as snapshot:
        traces = snapshot.records(
            """
            FROM internal.selected WHERE run_id IS NOT NULL AND case_path IN (SELECT unnest(?))
            QUALIFY run_id = arg_max(run_id, (contains(run_id, ?), started_at)) OVER ()
            ORDER BY started_at""",
            [job.name for job in jobs],
            f"-{signature(jobs)}-",
        )
    unclaimed = defaultdict(list)
    for trace in traces:
        if trace["outcome"] in ("completed", "timeout") and not trace["retried"]:
            unclaimed[trace["case_path"]].append(trace)
    left = Remainder(traces[0]["run_id"] if traces else None, [], [])
    for job in jobs:
        if done := next((trace for trace in unclaimed[job.name] if _is_of(trace, job, project)), None):
            unclaimed[job.name].remove(done)
            left.finished.append(Recorded(done["trace_id"], job.name, done["outcome"]))
        else:
            left.jobs.append(job)
    return left


def _is_of(trace: dict[str, Any], job: Job, project: Project) -> bool:
    model = trace["trace_model"] or ""
    return (
        trace["prompts_hash"] == job.case.prompts_hash
        and (model == job.model if job.model else not model.startswith(f"{PROVIDER}/"))
        and (not job.agent or project.agents.same(trace["asked_agent"] or "", job.agent))
        and project.agents.same(trace["asked_subagent"] or "", job.subagent or "")
        and trace["prompt_variant"] == (job.variant.file.stem if job.variant else None)
        and (not trace["agent_hash"] or trace["agent_hash"] == project.file_hash(trace["agent_file"]))
    )
