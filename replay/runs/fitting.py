"""A case fitted to a driver: which of its agents and models that driver has, and what it needs in vain."""

from collections.abc import Sequence

from recorder.drivers.base import Driver
from recorder.drivers.job import Feature, Job
from tracestore.cases.script import Script, ScriptedReply, ScriptedTurn
from tracestore.config.project import Project
from tracestore.errors import InputError

_STAND_IN = "A stand-in for the parent hands this on."  # by which `verdicts.sql` knows not to judge it
_NEEDS: dict[Feature, str] = {
    "permissions": "refuse a permission prompt, as the case's approvalStrategy may",
    "attachments": "send the case's attachments",
    "subagents": "have the case delegated to a subagent",
    "variants": "use a prompt variant",
}


def models_on(driver: Driver, models: Sequence[str]) -> list[str]:
    """Return those of `--model` that this driver takes, as it writes them."""
    if not (own := list(filter(None, map(driver.own_model, models)))):
        raise InputError(f"--model {models[0]} is no model for {driver.title}.", driver.model_names)
    return own


def unsupported(job: Job, driver: Driver) -> str | None:
    """Return why the driver cannot run the job, if it cannot."""
    needed: dict[Feature, object] = {
        "permissions": job.case.approval_strategy.type != "auto-approve",
        "attachments": job.attachments,
        "subagents": job.subagent,
        "variants": job.variant,
    }
    lacking = (_NEEDS[feature] for feature, value in needed.items() if value and feature not in driver.supports)
    return next((f"the driver {driver.name} cannot {what}" for what in lacking), None)


def delegated(script: Script, subagent: str, prompts: Sequence[str], project: Project) -> Script:
    """Return a subagent's script as its parent's, who hands it each prompt. One that is the parent's already stays."""
    calls = (call for turn in script.turns for reply in turn.replies for call in reply.all_calls)
    if any(
        call.tool == "task" and project.agents.same(str(call.args.get("subagent_type")), subagent) for call in calls
    ):
        return script
    turns = []
    for prompt, turn in zip(prompts, script.turns, strict=True):
        args = {"subagent_type": subagent, "description": "Run the case", "prompt": prompt}
        task = ScriptedReply.model_validate({"text": _STAND_IN, "tool": "task", "args": args, "child": turn.replies})
        turns.append(ScriptedTurn(replies=[task, ScriptedReply(text=turn.replies[-1].text or "Done.")]))
    return script.model_copy(update={"turns": turns})
