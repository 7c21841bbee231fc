"""What a recording's trace says of its run: the case, the commit, and the prompts that the agent had."""

import json

from recorder.drivers.base import AgentInfo
from recorder.drivers.job import Job
from tracestore.config.instructions import Instructions
from tracestore.config.project import Project
from tracestore.git.repository import git
from tracestore.model.events import Json


def run_facts(job: Job, info: AgentInfo, project: Project, run_id: str) -> Json:
    """Return the fields of the trace that are known before the first prompt."""
    instructions = Instructions(project, job.driver)
    file = job.variant.file if job.variant else info.prompt_file
    if not file and job.driver in ("claude-code", "codex"):
        file = instructions.main
    agent_file = project.relative(file) if file else None
    return {
        "case_path": job.name,
        "prompts_hash": job.case.prompts_hash,
        "run_id": run_id,
        "git_commit": git(project.workdir, "rev-parse", "--verify", "HEAD"),
        "agent_file": agent_file,
        "agent_hash": project.file_hash(agent_file) if agent_file else None,
        "instructions": json.dumps(instructions.hashes, sort_keys=True),
        "asked_agent": info.agent,
        "asked_subagent": info.subagent,
        "prompt_variant": job.variant.file.stem if job.variant else None,
        "replay_of": job.playback.original.trace_id if job.playback else None,
    }
