"""The sides of a comparison: which traces a word on the command line stands for."""

from typing import NamedTuple

from tracestore.config.project import Project
from tracestore.errors import InputError, suggest
from tracestore.git.repository import commit_of
from tracestore.query.selection import Selection, naming_conditions
from tracestore.query.snapshot import Snapshot

# The column that each kind goes by.
KINDS = {
    "run": "run_id",
    "agent": "trace_agent",
    "driver": "source",
    "model": "trace_model",
    "commit": "git_commit",
    "variant": "prompt_variant",
    "trace": "trace_id",
}
_BY_THEIR_START = ("run", "commit", "trace")
_OWN_PROMPT = "default"


class Side(NamedTuple):
    """The traces of one run, driver, agent, model, commit or prompt variant, or one trace."""

    kind: str
    name: str
    trace_ids: set[str]


def find_sides(words: tuple[str, str], snapshot: Snapshot, project: Project) -> tuple[Side, Side]:
    """The sides that two words name. Where a word fits several kinds, the other's kind settles it."""
    first, second = (_readings(word, snapshot, project) for word in words)
    shared = {side.kind for side in first} & {side.kind for side in second}
    choice = [[side for side in readings if side.kind in shared] or readings for readings in (first, second)]
    # An agent that has no name of its own goes by its driver's. The driver is meant, unless that comes to the same.
    by_kind = [{side.kind: side.trace_ids for side in fitting} for fitting in choice]
    is_alike = all(ids["agent"] == ids["driver"] for ids in by_kind if {"agent", "driver"} <= ids.keys())
    sides = []
    for word, fitting, ids in zip(words, choice, by_kind, strict=True):
        if {"agent", "driver"} <= ids.keys():
            fitting.remove(next(side for side in fitting if side.kind == ("driver" if is_alike else "agent")))
        if len(fitting) > 1:
            choices = ", ".join(f"{side.kind}:{side.name}" for side in fitting[:5])
            raise InputError(
                f"'{word}' can mean several things.", f"Write one of: {choices}{', ...' * (len(fitting) > 5)}"
            )
        sides += fitting
    if both := sides[0].trace_ids & sides[1].trace_ids:
        raise InputError(f"{len(both):,} of the traces are on both sides.", "Name two that have none in common.")
    return sides[0], sides[1]


def _readings(word: str, snapshot: Snapshot, project: Project) -> list[Side]:
    """Each side that `word` can mean. A whole name goes before the start of an id."""
    prefix, _, rest = word.partition(":")
    kinds, name = ([prefix], rest) if prefix in KINDS and rest else (list(KINDS), word)
    whole, begun = [], []
    for kind in kinds:
        if found := snapshot.rows(*_query(kind, name, project)):
            whole.append(Side(kind, name, {trace_id for (trace_id,) in found}))
        elif kind in _BY_THEIR_START and name:
            query = f"""SELECT {KINDS[kind]}, list(trace_id) FROM store.selected
                WHERE starts_with({KINDS[kind]}, ?) AND {_counting(kind)}
                GROUP BY ALL ORDER BY 1 LIMIT 6"""
            begun += [Side(kind, value, set(ids)) for value, ids in snapshot.rows(query, name)]
    if whole or begun:
        return whole or begun
    if "commit" in kinds and (commit := commit_of(project.workdir, name)):
        cause = f"No selected trace was recorded at {name} ({commit[:7]})."
        raise InputError(
            cause, '`trace sql "select distinct git_commit from traces"` lists the commits that have some.'
        )
    columns = ", ".join(KINDS[kind] for kind in kinds if kind != "trace" or len(kinds) == 1)
    known = snapshot.rows(f"SELECT DISTINCT unnest([{columns}]) FROM store.selected")
    cause = f"'{name}' is no {' or '.join(kinds)} among the selected traces."
    raise InputError(cause, suggest(name, (value for (value,) in known if value)))


def _query(kind: str, name: str, project: Project) -> tuple[str, ...]:
    condition, parameters = f"{KINDS[kind]} = ?", [name]
    if kind in ("agent", "model"):
        [(condition, parameters)] = naming_conditions(
            Selection(agent=name) if kind == "agent" else Selection(model=name), project
        )
    elif kind == "commit":
        parameters = [commit_of(project.workdir, name) or name]
    elif kind == "variant":
        condition = f"coalesce(prompt_variant, if(recorded, '{_OWN_PROMPT}', NULL)) = ?"
    return f"SELECT trace_id FROM store.selected WHERE ({condition}) AND {_counting(kind)}", *parameters


def _counting(kind: str) -> str:
    """The condition on which a trace counts. A replay is no further sample of an agent or a model."""
    return "true" if kind in ("run", "trace") else "replay_of IS NULL"
