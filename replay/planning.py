"""Checks all that a live run depends on, before it spends anything."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from evaluators.case_table import check_rules_exist, load_cases
from evaluators.definitions import Rulebook
from evaluators.engine import Engine
from evaluators.profiles import load_profiles
from recorder.runner import Job
from recorder.script import load_script
from tracestore.cases import find_cases, load_case
from tracestore.errors import InputError
from tracestore.project import Project
from tracestore.snapshot import Snapshot


def plan(
    paths: Sequence[Path], project: Project, *, scripted: bool, model: str | None, timeout: int | None
) -> list[Job]:
    """The cases in `paths`, by default all in `evals/`. The error names every broken one."""
    if not paths and not project.evals.is_dir():
        raise InputError(f"There is no folder {project.evals}.", "Name a case: trace record CASE.yaml")
    rulebook = Rulebook.load(project)
    with closing(Snapshot([])) as nothing:
        load_cases(nothing, project, rulebook)
        Engine(nothing, rulebook, load_profiles(project.settings, rulebook)).rehearse()

    overrides = {name: value for name, value in (("model", model), ("timeout", timeout)) if value}
    jobs, errors = [], []
    for path in find_cases(paths or [project.evals], project):
        try:
            case = load_case(path).model_copy(update=overrides)
            check_rules_exist(case, str(path), rulebook)
            jobs.append(Job(project.relative(path), case, load_script(path, case) if scripted else None))
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(errors))
    return jobs
