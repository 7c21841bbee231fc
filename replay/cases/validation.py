"""The checks of `trace validate`, which reads case files, policies, configs and suites without running them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from evaluators.rulebook.case_names import check_names
from evaluators.rulebook.case_table import unchecked_in_config
from evaluators.rulebook.definitions import Rulebook
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.policy_files import policy_file, read_policies
from replay.cases.lint import lint
from replay.cases.trials import trials_of
from replay.evaluation.scorer import rehearse
from replay.evaluation.unstored import score_unstored
from tracestore.cases.case import Case, SeveralCases
from tracestore.cases.discovery import find_files
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import CaseEntry, CaseLoader, Kind, file_of
from tracestore.cases.script import load_script, script_path
from tracestore.config.project import SETTINGS_FILE, Project
from tracestore.errors import InputError
from tracestore.userfiles.yamlfile import ModelError


@dataclass
class FileReport:
    """What is wrong with one file."""

    path: str
    kind: Kind | Literal["policies"]
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class Validation:
    """The result of `trace validate`. `warnings` are about the project, and no one file."""

    files: list[FileReport]
    warnings: list[str]


def validate(paths: Sequence[Path], project: Project) -> Validation:
    """Check the files at `paths`, by default everything in `evals/`."""
    paths = paths or [project.evals]
    for path in paths:
        if not os.path.lexists(file_of(path)):
            raise InputError(f"There is no {path}.", "Check the path, or start with `trace init`.")
    reports = _policy_reports(paths, project)
    if any(report.errors for report in reports):  # no case can be checked without the rules
        return Validation(reports, [])
    rulebook = Rulebook.load(project)
    _check_project(project, rulebook)
    files = find_files(paths, project)
    if not (files or reports):
        raise InputError(f"There is no case in {', '.join(map(str, paths))}.", "A case is a YAML file with a prompt.")

    loader = CaseLoader(project)
    sound: list[tuple[CaseEntry, FileReport]] = []
    for file in files:
        reports.append(report := FileReport(project.relative(file), loader.kind(file)))
        with _noting(report):
            if report.kind == "config":
                report.warnings += _config_warnings(file, loader, rulebook)
            elif report.kind == "suite":
                _, _, report.errors, report.warnings = loader.suite(file)
            else:
                sound += [(e, report) for e in loader.cases(file) if _check_case(e, report, rulebook, project)]

    trials = [(trial, report) for entry, report in sound for trial in trials_of(entry)]
    results = score_unstored([trial.trace for trial, _ in trials], project, rulebook) if trials else []
    for (trial, report), result in zip(trials, results, strict=True):
        if trial.shows_fault(result):
            report.warnings.append(trial.warning)
    return Validation(reports, list(project.agents.clashes()))


def case_schema() -> dict[str, Any]:
    """A JSON Schema of a case file, for editors."""
    schema = TypeAdapter(Case | SeveralCases).json_schema(by_alias=True)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "tracestore case file", **schema}


def _policy_reports(paths: Sequence[Path], project: Project) -> list[FileReport]:
    """A report on `evals/policies.yaml`, if it is among `paths` and is not all comments."""
    file = policy_file(project)
    if not (file and any(file.resolve().is_relative_to(path.resolve()) for path in paths)):
        return []
    with _noting(report := FileReport(project.relative(file), "policies")):
        policies = read_policies(file, project).values()
        if not policies and not any(map(file.samefile, paths)):
            return []
        if not project.settings.judge:
            unjudged = (each.place for each in policies if each.policy.judge)
            report.warnings += (f"{place}: no model is named as `judge` in {SETTINGS_FILE}." for place in unjudged)
    return [report]


def _check_project(project: Project, rulebook: Rulebook) -> None:
    """Refuse what is wrong with the profiles, or with a rule of the project's own that no case would run."""
    own = [name for name, rule in rulebook.rules.items() if not rulebook.is_ours(rule)]
    evaluators = Evaluators.load(project, rulebook)
    if own:
        rehearse(replace(evaluators, only=own))


@contextmanager
def _noting(report: FileReport) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        report.errors += error.cause.split("\n") if isinstance(error, ModelError) else [str(error).replace("\n", " ")]


def _check_case(entry: CaseEntry, report: FileReport, rulebook: Rulebook, project: Project) -> bool:
    """Add a case's faults to `report`, and return whether it can judge a trace."""
    if entry.driver == "command" and not project.settings.command:
        place = f"{entry.place('driver')}: " if entry.case.driver else ""
        remedy = 'Write it there as a list of words, such as `command: [python3, agent.py, "{prompt}"]`.'
        report.errors.append(f"{place}`driver: command` needs a `command` in {SETTINGS_FILE}. {remedy}")
    with _noting(report):
        entry.attachments(project)
    with _noting(report):
        if script_path(entry).exists():
            load_script(entry, project)
    with _noting(report):
        check_names(entry, rulebook)
        report.warnings += lint(entry, Expectations.of(entry, project.agents), rulebook, project)
        return True
    return False


def _config_warnings(file: Path, loader: CaseLoader, rulebook: Rulebook) -> Iterator[str]:
    document, home = loader.document(file), loader.home_of(file)
    yield from unchecked_in_config(document, rulebook)
    if not (home and any(map(file.samefile, home.config_files))):
        raise InputError(
            f"{document.place(())}: no case reads it.", "An agent's defaults are in its config/config.yaml."
        )
    config = home.config
    if missing := [name for name in config.suites if not home.suite_file(name)]:
        yield f"{document.place(('suites',))}: --suite finds no JSON file for {', '.join(missing)}."
    if not (home.tests.is_dir() and home.tests.is_relative_to(home.folder)) and config.test_directory:
        yield f"{document.place(('test_directory',))}: these defaults reach only the agent's own folders."
