"""The files of policies: where they lie, the slips in their names and contents, and their JSON Schema."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import RootModel

from evaluators.rulebook.rule_files import head_of
from tracestore.cases.discovery import POLICIES_FILE, holds_policies
from tracestore.cases.policy import CasePolicy, Policy, PolicyName, StepMatcher
from tracestore.cases.skills import is_plain, skills_in
from tracestore.config.project import SETTINGS_FILE, Project
from tracestore.config.tools import meant_tool
from tracestore.errors import InputError
from tracestore.userfiles.folders import contents, files_below
from tracestore.userfiles.spelling import is_like, meant
from tracestore.userfiles.validation import Location
from tracestore.userfiles.yamlfile import Document, ModelError

_FORM_KEY = re.compile(rb"(?m)(?:^\s+|[{,]\s*)(?:never|before|after|when|ask_before|judge):")
_MATCHER_KEYS = ("never", "before", "after", "when", "require", "since", "ask_before")

_PolicyFile = RootModel[dict[PolicyName, Policy]]


class PlacedPolicy(NamedTuple):
    """A policy with its file, and its `place` there as `file:line`."""

    policy: CasePolicy
    path: Path
    place: str


def policy_file(project: Project) -> Path | None:
    files = list(filter(holds_policies, contents(project.evals)))
    if len(files) > 1:
        raise InputError(f"There are policies in both {files[0]} and {files[1].name}.", "Merge them into one file.")
    return next(iter(files), None)


def read_policies(path: Path, project: Project) -> dict[str, PlacedPolicy]:
    document = Document.read(path, project.relative(path))
    if isinstance(document.data, dict):
        for key, value in document.data.items():
            is_a_policy = isinstance(value, dict) and value.keys() & Policy.model_fields.keys()
            if not is_a_policy and (key == "policies" or key in Policy.model_fields):
                remedy = "Each key at the left margin is a policy's name, with its own keys indented below it."
                raise InputError(f"{document.place((key,))}: '{key}' stands where a policy's name belongs.", remedy)
    policies = document.parse(_PolicyFile).root
    if slips := list(slips_in(policies, project, document.place)):
        raise ModelError("\n".join(slips))
    return {name: PlacedPolicy(policy, path, document.place((name,))) for name, policy in policies.items()}


def slips_in(policies: Mapping[str, CasePolicy], project: Project, place: Callable[[Location], str]) -> Iterator[str]:
    """The misspelt tools and skills, with which a policy could never match."""
    for name, policy in policies.items():
        for key in _MATCHER_KEYS:
            yield from (f"{place((name, key))}: {slip}" for slip in _slips(getattr(policy, key), project))


def _slips(matchers: Sequence[StepMatcher], project: Project) -> Iterator[str]:
    for matcher in matchers:
        for tool in matcher.tool:
            if name := meant_tool(tool, project.tools):
                remedy = f"If it is a tool of its own, add it to `tools` in {SETTINGS_FILE}."
                yield f"'{tool}' is no known tool. Did you mean '{name}'? {remedy}"
        for skill in filter(is_plain, matcher.skill):
            if name := meant(skill, skills_in(project.workdir)):
                yield f"the project has no skill '{skill}'. Did you mean '{name}'?"
        yield from _slips(matcher.exceptions, project)


def refuse_stray_policies(project: Project, read: Sequence[Path]) -> None:
    """Refuse a file that is named like the policies and has their keys, but is not among those that are `read`."""
    near = [path for path in contents(project.root) if is_like(path.name, "evals")]
    for entry in (entry for folder in (project.root, *near) for entry in contents(folder)):
        word = re.split(r"[._-]", entry.name.lstrip("."))[0].lower()
        is_named = is_like(word, "policies") or is_like(word, "policy")
        if is_named and not re.search(r"(?i)~$|[._-](bak|old|orig|example|sample|swp|schema)\b", entry.name):
            # A root's own `policies/` and `policy.yaml` are other programs'.
            is_ours = entry.parent != project.root or holds_policies(entry)
            for path in (files_below(entry) if entry.is_dir() else [entry]) if is_ours else ():
                if path.resolve() not in map(Path.resolve, read) and _is_like_policies(path):
                    cause = f"{path} holds policies, but none are read from there."
                    raise InputError(cause, f"Put them in {POLICIES_FILE}.")


def _is_like_policies(path: Path) -> bool:
    head = head_of(path)
    is_a_case = re.search(rb"(?m)^\W*(prompts?|test_cases):", head)
    has_matcher = re.search(rb"\b(command|change|read|tool|skill|says|judge):", head)
    return bool(_FORM_KEY.search(head) and has_matcher and not is_a_case and path.suffix.lower() != ".md")


def policy_schema() -> dict[str, Any]:
    """A JSON Schema of a file of policies, for editors."""
    schema = _PolicyFile.model_json_schema(by_alias=True) | {"type": ["object", "null"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "tracestore policies"}
