"""What no stored trace vouches for: a case that was never run, and a prompt that has changed since its traces."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evaluators.rulebook.definitions import BEHAVIOR
from tracestore.cases.discovery import find_files
from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.selection import Selection, naming_conditions, several
from tracestore.query.snapshot import Snapshot

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")
_CONFIGS = ("opencode.json", "opencode.jsonc")
_INCLUDED = re.compile(rb"\{file:([^}]+)\}")


def recorded_cases(snapshot: Snapshot) -> set[str]:
    """The cases of all the store's traces, selected or not."""
    return {name for (name,) in snapshot.rows("SELECT DISTINCT case_path FROM store.copies WHERE case_path NOTNULL")}


def unrecorded_cases(snapshot: Snapshot, project: Project, selection: Selection, rules: Sequence[str]) -> list[str]:
    """The cases that the selection asks for, and that the store has no trace of."""
    if any((selection.ids, selection.run, selection.where, selection.model)) or (rules and BEHAVIOR not in rules):
        return []
    recorded = recorded_cases(snapshot)
    drivers = several(selection.driver)
    cases = {
        name: agent
        for name, driver, agent in _cases(project, recorded)
        if name not in recorded and (not drivers or driver in drivers)
    }
    if agents := several(selection.agent):
        cases = {name: own for name, own in cases.items() if own and any(project.agents.same(own, a) for a in agents)}
    snapshot.make_table("scores.wanted", {"case_path": "VARCHAR"}, ({"case_path": name} for name in cases))
    for condition, parameters in naming_conditions(Selection(case=selection.case), project):
        snapshot.execute(f"DELETE FROM scores.wanted WHERE ({condition}) IS NOT TRUE", *parameters)
    return [name for (name,) in snapshot.rows("FROM scores.wanted ORDER BY 1")]


def _cases(project: Project, recorded: Container[str]) -> Iterator[tuple[str, str | None, str | None]]:
    """Each case's name, driver and agent. A broken file stands for its cases, and a `recorded` one is not read."""
    loader = CaseLoader(project)
    for file in find_files([project.evals], project) if project.evals.is_dir() else ():
        try:
            if project.relative(file) not in recorded and loader.kind(file) == "case":
                yield from [(entry.name, entry.driver, entry.agent) for entry in loader.cases(file)]
        except InputError:
            yield project.relative(file), None, None


class PromptFile(NamedTuple):
    """A file that agents are told, with its hash `now`, and those that its traces `recorded`, or None for no record."""

    now: str | None
    recorded: set[str | None]

    @property
    def is_vouched_for(self) -> bool:
        return self.now is not None and self.recorded == {self.now}


def prompt_files(snapshot: Snapshot, project: Project, trace_ids: Sequence[str]) -> dict[str, PromptFile]:
    """The prompt files behind these traces, by name: their agents' and subagents', and the project's instructions."""
    recorded: dict[str, set[str | None]] = defaultdict(set)
    query = "SELECT DISTINCT agent, agent_file, agent_hash FROM events WHERE trace_id IN ? AND NOT copied"
    for agent, own_file, own_hash in snapshot.rows(query, list(trace_ids)) if trace_ids else ():
        files = project.agents.files.get(project.agents.name(agent), []) if agent else []
        for name in {own_file, *map(project.relative, files)} - {None}:
            recorded[name].add(own_hash if name == own_file else None)
    for file in _told_to_all(project.workdir) if trace_ids else ():
        recorded[project.relative(file)].add(None)
    return {name: PromptFile(project.file_hash(name), hashes) for name, hashes in recorded.items()}


def _told_to_all(folder: Path) -> Iterator[Path]:
    """The instruction files, and a configuration that has prompts of its own with the files that it includes."""
    yield from filter(Path.is_file, (folder / name for name in _INSTRUCTIONS))
    for config in filter(Path.is_file, (folder / name for name in _CONFIGS)):
        if b'"prompt"' in (text := config.read_bytes()):
            included = ((folder / name.decode(errors="replace")).resolve() for name in _INCLUDED.findall(text))
            yield from (config, *(file for file in included if file.suffix in (".md", ".txt") and file.is_file()))
