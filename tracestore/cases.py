"""Case files: what to say to an agent, and what to expect of it."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, NonNegativeInt, PositiveInt, field_validator, model_validator
from pydantic.alias_generators import to_camel

from tracestore import yamlfile
from tracestore.errors import InputError
from tracestore.project import SETTINGS_FILE, Project
from tracestore.textfile import read_text
from tracestore.yamlfile import Model, OneOrMore

SCRIPT_SUFFIX = ".script.yaml"
_FOLDERS_WITHOUT_CASES = {"_archive", "test_tmp", "node_modules"}


class CamelCaseModel(Model):
    model_config = ConfigDict(alias_generator=to_camel)


class Prompt(CamelCaseModel):
    text: str
    delay_ms: NonNegativeInt = 0
    expect_context: bool | None = None
    context_file: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_text(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str) else data


class Behavior(CamelCaseModel):
    must_use_tools: OneOrMore[str] = []
    must_not_use_tools: OneOrMore[str] = []
    min_tool_calls: NonNegativeInt | None = None
    max_tool_calls: NonNegativeInt | None = None
    requires_approval: bool | None = None
    requires_context: bool | None = None
    expected_context_files: OneOrMore[str] = []


class ExpectedViolation(CamelCaseModel):
    rule: str
    should_violate: bool
    severity: Literal["error", "warning", "info"] | None = None
    description: str | None = None

    @field_validator("rule")
    @classmethod
    def _accept_older_name(cls, rule: str) -> str:
        return "cleanup-confirmation" if rule == "confirm-cleanup" else rule


class ApprovalStrategy(CamelCaseModel):
    type: Literal["auto-approve", "auto-deny"] = "auto-approve"


class Case(CamelCaseModel):
    id: str | None = None
    name: str | None = None
    description: str | None = None
    category: str | None = None
    tags: OneOrMore[str] = []
    agent: str | None = None
    model: str | None = None
    prompt: str | None = None
    prompts: OneOrMore[Prompt] = []
    timeout: PositiveInt = 60_000
    approval_strategy: ApprovalStrategy = ApprovalStrategy()
    behavior: Behavior = Behavior()
    expected_violations: OneOrMore[ExpectedViolation] = []

    @field_validator("approval_strategy", mode="before")
    @classmethod
    def _accept_bare_type(cls, value: Any) -> Any:
        return {"type": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_something_to_say(self) -> Self:
        if (self.prompt is None) == (not self.prompts):
            raise ValueError("a case needs either 'prompt' or 'prompts', and not both")
        if not all(turn.text.strip() for turn in self.turns):
            raise ValueError("a prompt is empty")
        return self

    @property
    def turns(self) -> list[Prompt]:
        return self.prompts if self.prompt is None else [Prompt(text=self.prompt)]

    @property
    def prompts_hash(self) -> str:
        """Traces of other prompts are stale. Only the words count, not the layout of the YAML."""
        words = [turn.text.split() for turn in self.turns]
        return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:16]


def load_case(path: Path, name: str | None = None) -> Case:
    return yamlfile.parse(Case, read_text(path), name or str(path))


def find_cases(paths: Sequence[Path], project: Project) -> list[Path]:
    """The files among `paths`, and the cases in the folders among them."""
    found = [case for path in paths for case in (_cases_in(path, project) if path.is_dir() else [path])]
    if not found:
        raise InputError(f"There is no case in {', '.join(map(str, paths))}.", "A case is a YAML file with a prompt.")
    return list({project.relative(path): path for path in found}.values())


def _cases_in(folder: Path, project: Project) -> Iterator[Path]:
    not_cases = {project.root / SETTINGS_FILE, project.evals / "rules", project.workdir}
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.resolve() in not_cases:
            continue
        if path.is_dir() and not os.path.islink(path) and path.name not in _FOLDERS_WITHOUT_CASES:
            yield from _cases_in(path, project)
        elif path.suffix in (".yaml", ".yml") and not path.stem.endswith(".script"):
            yield path
