"""A baseline's file, and the one beside the private traces that holds their entries."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pydantic import Field

from replay.evaluation.results import TraceVerdict
from tracestore.cases.discovery import BASELINE_KEY, is_baseline
from tracestore.config.agents import agent_key
from tracestore.errors import InputError
from tracestore.userfiles.textfile import read_text, write_text
from tracestore.userfiles.validation import Model, parse_json

REWRITE = "Write it afresh with --update-baseline, and no option that selects traces."
_VERSION = 1

Key = tuple[str, ...]


class Subject(NamedTuple):
    """What an entry is about: a case on a driver, an agent, a model and a prompt, or else one trace.

    `driver` is None for the default one, and for a source that is no driver.
    """

    case_path: str | None
    agent: str | None
    model: str | None
    prompt_variant: str | None
    trace_id: str | None
    driver: str | None

    @property
    def key(self) -> Key:
        if self.case_path is None:
            return "trace", self.trace_id or ""
        names = self.driver, agent_key(self.agent or ""), self.model, self.prompt_variant
        return "case", self.case_path, *(name or "" for name in names)


class BaselineEntry(Model):
    """The accepted result of one subject."""

    case: str | None = None
    driver: str | None = None
    agent: str | None = None
    model: str | None = None
    prompt_variant: str | None = None
    trace_id: str | None = None
    verdict: TraceVerdict
    violations: list[str] = []
    unknown: list[str] = []

    @property
    def findings(self) -> set[str]:
        return {*self.violations, *(f"unknown {rule}" for rule in self.unknown)}

    @property
    def subject(self) -> Subject:
        return Subject(self.case, self.agent, self.model, self.prompt_variant, self.trace_id, self.driver)


class Contents(Model):
    """What a baseline accepts: its `entries`, the cases that are `unrecorded`, and the hashes of `prompts`."""

    version: int = Field(default=_VERSION, validation_alias=BASELINE_KEY)
    rules: list[str] = []
    profile: str | None = None
    unrecorded: list[str] = []
    prompts: dict[str, str | None] = {}
    entries: list[BaselineEntry]


class _Version(Model, extra="ignore"):
    version: int = Field(validation_alias=BASELINE_KEY)


class BrokenBaselineError(InputError):
    """The error for a baseline whose text is wrong, as after a merge."""


def private_twin(name: str, private_folder: Path) -> Path:
    """The file for the entries of private traces, of the baseline that has this `name` in the project."""
    return private_folder / "baselines" / quote(name, safe="")


def read_baseline(path: Path) -> Contents | None:
    """A baseline's contents, or None if the file is missing or empty."""
    if not os.path.lexists(path) or (path.is_file() and not path.stat().st_size):
        return None
    if not is_baseline(path):
        raise InputError(f"{path} is not a baseline.", "Name another file with --baseline.")
    text = read_text(path)
    try:
        if (version := parse_json(_Version, text, str(path), REWRITE).version) <= _VERSION:
            return parse_json(Contents, text, str(path), REWRITE)
    except InputError as error:
        raise BrokenBaselineError(error.cause, error.remedy) from error
    raise InputError(f"{path} has version {version}, and this tracestore reads {_VERSION}.", "Upgrade it.")


def write_baseline(path: Path, contents: Contents) -> None:
    """Write a baseline with an item to a line, so that a change is one line of a diff."""
    heading = {BASELINE_KEY: _VERSION, "rules": contents.rules, "profile": contents.profile}
    entries = sorted(contents.entries, key=lambda entry: entry.subject.key)
    parts = [f'"{key}": {_json(value)}' for key, value in heading.items() if value]
    if contents.unrecorded:
        parts.append(_block("unrecorded", "[]", map(_json, sorted(contents.unrecorded))))
    if hashes := sorted(contents.prompts.items()):
        parts.append(_block("prompts", "{}", (f"{_json(name)}: {_json(value)}" for name, value in hashes)))
    parts.append(_block("entries", "[]", (_json(entry.model_dump(exclude_defaults=True)) for entry in entries)))
    write_text(path, "{" + ",".join(f"\n  {part}" for part in parts) + "\n}\n")


def _block(key: str, brackets: Sequence[str], items: Iterable[str]) -> str:
    lines = ",".join(f"\n    {item}" for item in items)
    return f'"{key}": {brackets[0]}{lines}\n  {brackets[1]}'


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
