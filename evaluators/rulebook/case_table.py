"""The cases of the selected traces, as they are now, in a form that SQL can join."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from evaluators.rulebook.case_names import check_names, policies_of
from evaluators.rulebook.definitions import BEHAVIOR, Rulebook
from evaluators.rulebook.policy_files import PlacedPolicy
from tracestore.cases.case import Prompt
from tracestore.cases.config import AgentConfig
from tracestore.cases.discovery import find_files
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import CaseLoader, NoSuchCaseError, file_of
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.userfiles.validation import spelled, unchecked_keys
from tracestore.userfiles.yamlfile import Document


class CaseTable(NamedTuple):
    """The cases by their paths, with what is wrong in their files.

    `rows` hold each case's `Expectations`, or its `problem`. A case that names no category has its folder's name.
    """

    rows: dict[str, dict[str, Any]]
    categories: dict[str, str]
    errors: list[str]
    warnings: list[str]
    prompts: dict[str, list[Prompt]]
    policies: dict[str, dict[str, PlacedPolicy]]


def unchecked_in_config(document: Document, rulebook: Rulebook) -> Iterator[str]:
    config = document.parse(AgentConfig)
    for location, why in unchecked_keys(config):
        yield f"{document.place(location)}: {spelled(location)} has no effect: {why}."
    for number, rule in enumerate(config.named_rules):
        if rule not in rulebook.rules:
            yield f"{document.place(('evaluators', number))}: {rule} is not checked: there is no such rule."


def with_rule(rulebook: Rulebook, name: str, project: Project) -> Rulebook:
    """A rulebook that has the rule `name`. If this one lacks it, it is looked for among the policies of all cases."""
    if name not in (*rulebook.rules, BEHAVIOR):
        loader = CaseLoader(project)
        policies: dict[str, dict[str, PlacedPolicy]] = {}
        for file in find_files([project.evals], project) if project.evals.is_dir() else ():
            with suppress(InputError):
                policies |= {e.name: policies_of(e) for e in loader.cases(file) if name in e.case.policies}
        rulebook = rulebook.with_cases(policies, project)
    rulebook.require(name, BEHAVIOR)
    return rulebook


def read_cases(names: Iterable[str], project: Project, rulebook: Rulebook) -> CaseTable:
    """Read the cases at these paths. Broken files do not stop the others."""
    loader, table = CaseLoader(project), CaseTable({}, {}, [], [], {}, {})
    configs: set[Path] = set()
    for name in names:
        row: dict[str, Any] = {"problem": "its case file is missing"}
        file = file_of(project.root / name)
        table.categories[name] = file.parent.name
        if os.path.exists(file):
            try:
                entry = loader.case(project.root / name)
                table.categories[name] = entry.case.category or file.parent.name
                check_names(entry, rulebook)
                expectations = Expectations.of(entry, project.agents)
                expectations.rules_on = [rule for rule in expectations.rules_on if rule in rulebook.rules]
                table.warnings.extend(expectations.unchecked)
                if entry.home and entry.home.config_file:
                    configs.add(entry.home.config_file)
                table.prompts[name], table.policies[name] = entry.case.turns, policies_of(entry)
                row = asdict(replace(expectations, unchecked=[]))
            except NoSuchCaseError:
                row = {"problem": "its case is no longer in the file"}
            except InputError as error:
                row = {"problem": "its case file is broken"}
                if str(error) not in table.errors:  # several cases share a file or a config
                    table.errors.append(str(error))
        table.rows[name] = row
    for file in sorted(configs):
        table.warnings.extend(unchecked_in_config(loader.document(file), rulebook))
    return table
