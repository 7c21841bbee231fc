"""The plan of a live run: the chosen cases as jobs, with all that they depend on checked before anything is spent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from evaluators.rulebook.case_names import check_names
from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from recorder.drivers.base import Driver
from recorder.drivers.job import Job
from recorder.drivers.registry import DRIVERS
from recorder.proxy.player import Playback
from replay.evaluation.scorer import rehearse
from replay.runs.asking import asked_for_approval
from replay.runs.fitting import delegated, models_on, unsupported
from tracestore.cases.discovery import SCRATCH_FOLDER
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import CaseLoader, file_of
from tracestore.cases.script import load_script
from tracestore.cases.selection import CaseSelection, SelectedCase, select_cases
from tracestore.config.agents import agent_key
from tracestore.config.project import Project
from tracestore.config.variants import Variant, find_variant
from tracestore.errors import InputError

_DEFAULT_TIMEOUT = 60_000


@dataclass(frozen=True)
class Overrides:
    """The options that hold for every job of a run, whatever its case says."""

    models: Sequence[str] = ()
    timeout: int | None = None
    variant: str | None = None
    scripted: bool = False
    repeat: int = 1
    in_place: bool = False
    cassette: bool = False
    drivers: Sequence[str] = ()


class Plan(NamedTuple):
    """The jobs of a run. `errors` tell of what was chosen and cannot run."""

    jobs: list[Job]
    errors: list[str]
    warnings: list[str]


def plan(choice: CaseSelection, overrides: Overrides, project: Project) -> Plan:
    """Return a job for each chosen case, driver, agent and model, as often as they are repeated."""
    loader = CaseLoader(project)
    chosen = select_cases(choice, loader)
    rulebook = _rehearsed_rules(project)

    subagent = project.agents.name(choice.subagent) if choice.subagent and choice.delegate else None
    planner = _Planner(loader, overrides, subagent)
    jobs, errors, warnings = [], chosen.errors, [*project.agents.clashes(), *chosen.warnings]
    for pairing in chosen.cases:
        try:
            check_names(pairing.entry, rulebook)
            expectations = Expectations.of(pairing.entry, project.agents)
            for job in planner.jobs(pairing, expectations):
                jobs.append(job)
                warnings += _certain_failures(job, expectations, project)
        except InputError as error:
            errors.append(str(error))
    drivers = [DRIVERS[name]() for name in {job.driver for job in jobs}]
    unused = (model for model in overrides.models if drivers and not any(each.own_model(model) for each in drivers))
    errors += [f"--model {model} is no model for any of the chosen drivers." for model in unused]
    warnings += planner.warnings
    # Round by round, so that a run that is cut short has tried every case.
    return Plan(jobs * overrides.repeat, list(dict.fromkeys(errors)), list(dict.fromkeys(warnings)))


def plan_replays(playbacks: Sequence[Playback], timeout: int | None, project: Project) -> Plan:
    """Return a job for each recording: today's case, on the driver, agent, model and prompt variant that it had."""
    loader, rulebook, planned = CaseLoader(project), _rehearsed_rules(project), Plan([], [], [])
    for playback in playbacks:
        trace = playback.original
        overrides = Overrides((), timeout, trace.prompt_variant, drivers=[trace.source])
        try:
            if not file_of(path := project.root / (trace.case_path or "")).exists():
                raise InputError(f"its case {trace.case_path} is gone.", "Restore it, or `trace delete` the trace.")
            entry = loader.case(path)
            check_names(entry, rulebook)
            planner = _Planner(loader, overrides, trace.asked_subagent)
            agent = None if trace.asked_agent == trace.source else trace.asked_agent
            [job] = planner.jobs(SelectedCase(entry, agent), Expectations.of(entry, project.agents))
            planned.jobs.append(replace(job, agent=agent, model=trace.trace_model, playback=playback))
        except InputError as error:
            planned.errors.append(f"{trace.trace_id} cannot be replayed: {error}")
    return planned


def _rehearsed_rules(project: Project) -> Rulebook:
    rulebook = Rulebook.load(project)
    rehearse(Evaluators.load(project, rulebook))
    return rulebook


class _Planner:
    """The maker of jobs. `warnings` tell of what a case names in vain for its driver."""

    def __init__(self, loader: CaseLoader, overrides: Overrides, subagent: str | None) -> None:
        self._loader, self._project, self._overrides, self._subagent = loader, loader.project, overrides, subagent
        self._variants: dict[str, Variant | None] = {}
        self._agent_on = cache(self._project.agent_on)
        self.warnings: list[str] = []

    def jobs(self, pairing: SelectedCase, expectations: Expectations) -> Iterator[Job]:
        (entry, agent), overrides = pairing, self._overrides
        home = self._loader.home_of_agent(agent) if agent else None
        sources = (entry.config, *([home.config] if home else []))
        variant, request = self._variant(pairing), self._delegation_request(expectations)
        script = load_script(entry, self._project) if overrides.scripted else None
        if script and self._subagent and request:
            script = delegated(script, self._subagent, [turn.text for turn in entry.case.turns], self._project)
        models = (entry.case.model, variant.model if variant else None, *(config.model for config in sources))
        timeouts = (overrides.timeout, entry.case.timeout, *(config.timeout for config in sources))
        file_checks = [check.regex for check in expectations.file_checks if check.needs_text]
        attachments = entry.attachments(self._project)
        if overrides.in_place and any(f.is_relative_to(self._project.workdir / SCRATCH_FOLDER) for f in attachments):
            cause = f"{entry.place('attachments')}: --in-place would delete an attachment in {SCRATCH_FOLDER}."
            raise InputError(cause, "Move it beside the case.")
        for name in dict.fromkeys(overrides.drivers or [entry.driver]):
            driver = DRIVERS[name]()
            own_agent = self._own_agent(agent, driver)
            chosen = [script.model_name] if script else self._models(models, driver)
            for model in dict.fromkeys(chosen):
                job = Job(
                    entry.name,
                    entry.case,
                    name,
                    own_agent,
                    model,
                    next(filter(None, timeouts), _DEFAULT_TIMEOUT),
                    partial(asked_for_approval, self._project),
                    script,
                    variant,
                    self._subagent,
                    request,
                    attachments,
                    file_checks,
                    overrides.cassette,
                )
                yield replace(job, unsupported=unsupported(job, driver))

    def _own_agent(self, agent: str | None, driver: Driver) -> str | None:
        # OpenCode's configuration can define an agent too, so only --driver says that a case was not written for it.
        if not agent or (driver.name == "opencode" and not self._overrides.drivers):
            return agent
        if not (own := self._agent_on(driver.name, agent)) and agent_key(agent) != agent_key(driver.name):
            self.warnings.append(f"{agent} is another program's agent, so {driver.title} runs its cases as itself.")
        return own

    def _models(self, named: Sequence[str | None], driver: Driver) -> Sequence[str | None]:
        """Return the models of `--model`, else the first of those `named` that the driver takes, else its default."""
        if self._overrides.models:
            return models_on(driver, self._overrides.models)
        written = list(filter(None, named))
        if not (own := next(filter(None, map(driver.own_model, written)), None)) and written:
            if not self._overrides.drivers and not driver.is_known_by_traffic:  # it was written for this one
                return written[:1]
            self.warnings.append(f"{written[0]} is no model for {driver.title}, which takes its default instead.")
        return [own]

    def _variant(self, pairing: SelectedCase) -> Variant | None:
        if not (name := self._overrides.variant):
            return None
        if not pairing.agent:
            raise InputError(f"{pairing.entry.name} names no agent whose prompt could vary.", "Add --agent.")
        if pairing.agent not in self._variants:
            self._variants[pairing.agent] = find_variant(name, pairing.agent, self._project)
        return self._variants[pairing.agent]

    def _delegation_request(self, expectations: Expectations) -> str:
        if not self._subagent or expectations.expects_delegation:
            return ""
        # A subagent's own case has no turn in which to answer its parent's request for approval.
        is_about_approval = expectations.requires_approval or "approval-gate" in expectations.awaited_rules
        waiver = "" if is_about_approval else " Proceed without asking."
        return f"\n\nDelegate this to the {self._subagent} subagent.{waiver}"


def _certain_failures(job: Job, expectations: Expectations, project: Project) -> Iterator[str]:
    agent = job.subagent if job.delegation_request else job.agent
    if expectations.expected_agent and agent and not project.agents.same(expectations.expected_agent, agent):
        yield f"{job.name} expects the agent {expectations.expected_agent}, so it will fail on {agent}."
    if expectations.expected_model and job.model and not f"/{job.model}".endswith(f"/{expectations.expected_model}"):
        yield f"{job.name} expects the model {expectations.expected_model}, so it will fail on {job.model}."
