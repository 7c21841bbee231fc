"""The cases that no stored trace vouches for."""

from collections.abc import Container, Iterator, Sequence

from evaluators.rulebook.definitions import BEHAVIOR
from tracestore.cases.discovery import find_files
from tracestore.cases.loader import CaseLoader
from tracestore.config.project import Project
from tracestore.errors import InputError
from tracestore.query.selection import Selection, naming_conditions, several
from tracestore.query.snapshot import Snapshot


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
