"""Traces whose agents were told other files than they would be now."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePosixPath

from tracestore.config.instructions import ALWAYS, KNOWN_DRIVERS, Hashes, Instructions, for_agent, for_folder, for_skill
from tracestore.config.project import Project
from tracestore.query.snapshot import Snapshot

# A skill is called as a tool, typed as a command, or put into the conversation by the program. The view `skill_uses`
# is stricter, but a run that resumes builds no views, and here a use too many costs only a new recording.
_USED = r"""
    SELECT trace_id,
        list_distinct(list(agent) || list(subagent) || [any_value(trace_agent), any_value(asked_agent)]),
        list_distinct(list(CASE
            WHEN tool = 'skill' THEN coalesce(args ->> 'skill', args ->> 'name', args ->> 'command')
            WHEN kind = 'command' THEN regexp_extract(text, '^/(\S+)', 1)
            WHEN author = 'system' AND starts_with(text, '<skill>') THEN regexp_extract(text, '<name>([^<]+)', 1)
            WHEN kind = 'message' THEN regexp_extract(text, 'Base directory for this skill: .*/([^/\r\n]+)', 1)
        END)),
        list_distinct(flatten(list([file.path FOR file IN files IF file.via <> 'filesystem'])))
    FROM events WHERE trace_id IN (SELECT unnest(?::VARCHAR[])) AND NOT copied GROUP BY trace_id"""
_ASKED = "($1::VARCHAR[] IS NULL OR trace_id IN (SELECT unnest($1::VARCHAR[]))) AND unsupported IS NULL"


def changed_files(snapshot: Snapshot, project: Project, trace_ids: Sequence[str] | None = None) -> dict[str, set[str]]:
    """Each file that was edited, added or removed since a recording, with the ids of the traces that it outdates.

    It looks at the traces that the views show, or those of them in `trace_ids`.
    """
    today = cache(lambda driver: Instructions(project, driver).hashes)
    changed: dict[str, set[str]] = defaultdict(set)
    suspects: dict[str, dict[str, set[str]]] = {}
    query = f"""
        SELECT source, instructions, agent_file, agent_hash, list(trace_id) FROM store.scope
        WHERE (instructions NOTNULL OR agent_hash NOTNULL) AND {_ASKED} GROUP BY ALL"""
    for driver, recorded, own_file, own_hash, ids in snapshot.rows(query, trace_ids):
        if own_hash and project.file_hash(own_file) != own_hash:
            changed[own_file].update(ids)
        if recorded and (differences := _differences(json.loads(recorded), today(driver))):
            suspects |= dict.fromkeys(ids, differences)
    for trace_id, occasions in _occasions(snapshot, suspects).items():
        for path in set().union(*(suspects[trace_id].get(occasion, ()) for occasion in occasions)):
            changed[_name(path, project)].add(trace_id)
    return dict(sorted(changed.items()))


def unhashed_files(snapshot: Snapshot, project: Project, trace_ids: Sequence[str]) -> set[str] | None:
    """The files that these traces would be told and have no hash of, as when they were imported.

    None if all of them have their hashes.
    """
    today = cache(lambda driver: Instructions(project, driver).hashes)
    query = f"SELECT trace_id, source, agent_file FROM store.scope WHERE instructions IS NULL AND {_ASKED}"
    traces = {trace_id: facts for trace_id, *facts in snapshot.rows(query, trace_ids)}
    names: set[str] = set()
    for trace_id, occasions in _occasions(snapshot, traces).items():
        source, own_file = traces[trace_id]
        for driver in [source] if source in KNOWN_DRIVERS else KNOWN_DRIVERS:
            names |= {_name(path, project) for each in occasions for path in today(driver).get(each, ())} - {own_file}
    return names if traces else None


def _differences(then: Hashes, now: Hashes) -> dict[str, set[str]]:
    """The paths that differ, for each occasion that has some."""
    return {
        occasion: {path for path, _ in differing}
        for occasion in then.keys() | now.keys()
        if (differing := then.get(occasion, {}).items() ^ now.get(occasion, {}).items())
    }


def _occasions(snapshot: Snapshot, trace_ids: Iterable[str]) -> dict[str, set[str]]:
    """The occasions for instructions that each trace had."""
    if not (ids := list(trace_ids)):
        return {}
    snapshot.parse_stale_lines()
    found = {}
    for trace_id, agents, skills, paths in snapshot.rows(_USED, ids):
        files = list(map(PurePosixPath, paths or ()))
        skills += (file.parent.name for file in files if file.name == "SKILL.md")
        found[trace_id] = {
            ALWAYS,
            *map(for_agent, agents),
            *(for_skill(name.rpartition(":")[2]) for name in skills),
            *(for_folder(str(folder)) for file in files for folder in file.parents),
        }
    return found


def _name(path: str, project: Project) -> str:
    return project.relative(project.workdir / path)
