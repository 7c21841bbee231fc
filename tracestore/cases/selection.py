"""The selection of cases for a run, and of the agent that each of them runs on."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tracestore.cases.discovery import find_files
from tracestore.cases.expectations import Expectations
from tracestore.cases.loader import AgentFolder, CaseEntry, CaseLoader, file_of
from tracestore.config.agents import agent_key
from tracestore.errors import InputError, suggest
from tracestore.userfiles.globs import glob_regex

_USUAL_AGENT = "OpenAgent"
_PARENTS_BY_FOLDER = {"code": "OpenCoder"}


@dataclass(frozen=True)
class CaseSelection:
    """The options that select cases. A case must meet every kind of condition given, and any one of each kind."""

    paths: Sequence[Path] = ()
    patterns: Sequence[str] = ()
    suites: Sequence[str] = ()
    tags: Sequence[str] = ()
    agents: Sequence[str] = ()
    subagent: str | None = None
    delegate: bool = False


class SelectedCase(NamedTuple):
    """A case, and the agent that it is to run on."""

    entry: CaseEntry
    agent: str | None


@dataclass
class SelectedCases:
    """The result of a selection: the cases with their agents, and the problems met on the way."""

    cases: list[SelectedCase] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Candidate(NamedTuple):
    """A case file that may be selected.

    One that was `named`, by itself or in a suite, runs on the chosen agent whatever the file says.
    """

    path: Path
    named: bool
    suite_agent: str | None = None


def select_cases(selection: CaseSelection, loader: CaseLoader) -> SelectedCases:
    """The cases that `selection` picks, each with its agent.

    A broken file is an error of its own, and does not stop the others.
    """
    if selection.delegate and not selection.subagent:
        raise InputError("--delegate needs a subagent.", "Name one with --subagent.")
    if selection.subagent and selection.agents and not selection.delegate:
        raise InputError("There is both --subagent and --agent.", "Give one, or add --delegate to name the parent.")
    return _Selector(selection, loader).select()


class _Selector:
    def __init__(self, selection: CaseSelection, loader: CaseLoader) -> None:
        self._selection, self._loader, self._project = selection, loader, loader.project
        self._agents = loader.project.agents
        self._chosen = SelectedCases()
        self._tags_seen: set[str] = set()

    def select(self) -> SelectedCases:
        selection, chosen = self._selection, self._chosen
        files = self._files()
        pairings: dict[str, dict[str | None, SelectedCase]] = {}
        for agent in self._targets():
            found = [pairing for each in self._candidates(files, agent) for pairing in self._pair(each, agent)]
            if not found and len(selection.agents) > 1:
                chosen.errors.append(f"No case is chosen for {agent}.")
            for pairing in found:
                pairings.setdefault(pairing.entry.name, {})[pairing.agent] = pairing
        # Case by case, so that a run that is cut short can still be compared.
        chosen.cases = [pairing for each in pairings.values() for pairing in each.values()]
        if not chosen.cases and not chosen.errors:
            raise self._nothing_chosen(bool(files))
        return chosen

    def _files(self) -> list[Path]:
        paths = self._selection.paths
        for path in paths:
            if not os.path.exists(file_of(path)):
                raise InputError(f"There is no file {path}.", "Check the path; --pattern takes one below evals/agents.")
        if not paths and not self._project.evals.is_dir():
            raise InputError(f"There is no folder {self._project.evals}.", "Run `trace init`, or name a case.")
        return find_files(paths or [self._project.evals], self._project)

    def _targets(self) -> Sequence[str | None]:
        selection = self._selection
        if selection.agents:
            return list(dict.fromkeys(map(self._agents.name, selection.agents)))
        if selection.subagent:
            return [self._parent(selection.subagent) if selection.delegate else self._agents.name(selection.subagent)]
        return [None]

    def _parent(self, subagent: str) -> str | None:
        """The agent that delegates to `subagent`, by folder: `subagents/system-builder/` is `system-builder`'s."""
        folders = (Path(path).parent.name for path in self._agents.paths(subagent))
        names = (*(_PARENTS_BY_FOLDER.get(folder, folder) for folder in folders if folder), _USUAL_AGENT)
        return next(filter(None, map(self._agents.find, names)), None)

    def _candidates(self, files: list[Path], agent: str | None) -> Iterator[_Candidate]:
        selection, kind = self._selection, self._loader.kind
        candidates = [_Candidate(file, file in selection.paths) for file in files if kind(file) == "case"]
        if selection.suites:
            within = {self._project.relative(file_of(each.path)) for each in candidates}
            suites = (file for name in selection.suites for file in self._suite_files(name, agent))
            listed = (each for file in suites for each in self._read_suite(file))
            candidates = [e for e in listed if not selection.paths or self._project.relative(file_of(e.path)) in within]
        for file in files:
            if file in selection.paths and kind(file) == "suite":
                candidates += self._read_suite(file)
        return (each for each in candidates if not selection.patterns or self._fits_a_pattern(file_of(each.path)))

    def _suite_files(self, name: str, agent: str | None) -> list[Path]:
        """The files of the suite `name`: the agent's own, else another agent's of this run, else a shared one."""
        if name.endswith(".json") and os.path.isfile(name):
            return [Path(name)]
        homes = self._loader.homes
        if owners := [owner for owner in (self._selection.subagent, agent, *self._selection.agents) if owner]:
            own = [home for owner in owners for home in homes if self._loader.belongs_to(home, owner)]
            homes = own + [home for home in homes if self._loader.is_shared(home.folder / "tests")]
        if files := [file for home in homes if (file := home.suite_file(name))]:
            return files[:1] if owners else files
        known = {name for home in homes for name in home.suite_names()}
        remedy = suggest(name, known) if known else "A suite is config/suites/NAME.json in an agent's folder."
        raise InputError(f"There is no suite '{name}'{f' for {owners[0]}' if owners else ''}.", remedy)

    def _read_suite(self, file: Path) -> list[_Candidate]:
        try:
            suite = self._loader.suite(file)
        except InputError as error:
            self._chosen.errors.append(str(error))
            return []
        self._chosen.errors += suite.errors
        self._chosen.warnings += suite.warnings
        return [_Candidate(path, True, suite.agent) for path in suite.cases]

    def _fits_a_pattern(self, file: Path) -> bool:
        spellings = list(self._spellings(file, self._loader.home_of(file)))
        return any(re.search(glob_regex(p), spelling) for p in self._selection.patterns for spelling in spellings)

    def _spellings(self, file: Path, home: AgentFolder | None) -> Iterator[str]:
        """The paths of `file` that a pattern may match.

        They start from the root, `evals`, `evals/agents` and `tests`; or with the agent's short name, with or without
        `tests`.
        """
        name = self._project.relative(file)
        yield from (name, name.removeprefix("evals/"), name.removeprefix("evals/agents/"))
        if home:
            below_home = Path(os.path.abspath(file)).relative_to(home.folder).as_posix()
            below_tests = below_home.removeprefix("tests/")
            yield below_tests
            for agent in filter(None, (home.name, home.folder.name)):
                yield from (f"{agent}/{below_home}", f"{agent}/{below_tests}")

    def _pair(self, candidate: _Candidate, agent: str | None) -> Iterator[SelectedCase]:
        try:
            entries = self._loader.cases(candidate.path)
        except InputError as error:
            if candidate.named or self._may_belong(candidate.path, agent):
                self._chosen.errors.append(str(error))
            return
        wanted_tags = {tag.lower() for tag in self._selection.tags}
        for entry in entries:
            # A case whose agent is misspelt is chosen with the agent that was meant, and then refused by name.
            meant = agent and entry.agent and self._agents.meant(entry.agent) == agent
            if candidate.named or meant or self._belongs(entry, agent):
                self._tags_seen.update(entry.case.tags)
                if not wanted_tags or wanted_tags & {tag.lower() for tag in entry.case.tags}:
                    yield SelectedCase(
                        entry, agent if self._selection.subagent else agent or self._own_agent(entry, candidate)
                    )

    def _belongs(self, entry: CaseEntry, agent: str | None) -> bool:
        if subagent := self._selection.subagent:
            if entry.agent and self._agents.same(entry.agent, subagent):
                return True
            is_parents = not entry.agent or not agent or self._agents.same(entry.agent, agent)
            return self._selection.delegate and is_parents and self._is_about(entry, subagent)
        return not agent or entry.is_shared or not entry.agent or self._agents.same(entry.agent, agent)

    def _is_about(self, entry: CaseEntry, subagent: str) -> bool:
        """Whether a parent's case expects a delegation to `subagent`: by name, or else by its tags or path."""
        expectations = Expectations.of(entry, self._agents)
        if named := expectations.named_subagents:
            return any(self._agents.same(name, subagent) for name in named)
        keys = {agent_key(name) for name in (subagent, self._agents.name(subagent), *self._agents.paths(subagent))}
        labels = [agent_key(label) for label in (*entry.case.tags, entry.path.stem, entry.path.parent.name)]
        return expectations.expects_delegation and any(key in label for key in keys for label in labels)

    def _may_belong(self, path: Path, agent: str | None) -> bool:
        """Whether a file that cannot be read may hold a case for `agent`, to judge by its folder."""
        home, owners = self._loader.home_of(path), [name for name in (agent, self._selection.subagent) if name]
        if not home or not owners or self._loader.is_shared(path):
            return True
        return any(self._loader.belongs_to(home, owner) for owner in owners)

    def _own_agent(self, entry: CaseEntry, candidate: _Candidate) -> str | None:
        names = (candidate.suite_agent, entry.agent) if entry.is_shared else (entry.agent, candidate.suite_agent)
        name = next(filter(None, names), None)
        return self._agents.name(name) if name else self._agents.find(_USUAL_AGENT)

    def _nothing_chosen(self, any_file: bool) -> InputError:
        selection = self._selection
        where = ", ".join(map(str, selection.paths or [self._project.evals]))
        conditions = {"--pattern": selection.patterns, "--suite": selection.suites, "--tag": selection.tags}
        conditions |= {"--agent": selection.agents, "--subagent": [selection.subagent] if selection.subagent else []}
        given = " ".join(f"{flag} {value}" for flag, values in conditions.items() for value in values)
        if not (any_file and given):
            return InputError(f"There is no case in {where}.", "A case is a YAML file with a prompt; see `trace init`.")
        remedy = "Widen the choice; `trace validate` lists what there is."
        if selection.tags and self._tags_seen:
            remedy = suggest(selection.tags[0], self._tags_seen)
        elif unknown := [
            name for name in (*selection.agents, selection.subagent) if name and not self._agents.find(name)
        ]:
            remedy = suggest(unknown[0], self._agents.files) if self._agents.files else remedy
        return InputError(f"No case in {where} fits {given}.", remedy)
