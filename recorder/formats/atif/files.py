"""The files of one ATIF run: a trajectory, and the continuations and subagents that it names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from recorder.formats.base import SessionInfo
from recorder.formats.logfile import LogFile
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text
from tracestore.errors import InputError
from tracestore.model.events import Json

_NAMING_KEY = re.compile(rb'trajectory_(?:path|ref)": *"')


def survey(file: LogFile) -> list[SessionInfo] | None:
    """The file's key, linked to the files that it names, and to others that were exported from the same trace."""
    first = as_object(next(iter(file.opening), None))
    if not str(first.get("schema_version")).startswith("ATIF"):
        return None
    exported = filter(None, map(exported_id, objects(file.opening)))
    return [SessionInfo(file_key(file.path), [*(file_key(file.path, name) for name in _names(first)), *exported])]


def companions(path: Path) -> list[Path]:
    """The trajectories in the folder of `path` that are of the same run, since a part does not name its whole."""
    if not LogFile(path).is_named_as_json:  # a pipe's copy, for one
        return []
    try:
        paths, neighbours = _folder(path.parent.absolute(), path.parent.stat().st_mtime_ns)
    except OSError:
        return []
    run = [file_key(path)]
    for key in run:
        run += sorted(neighbours.get(key, set()).difference(run))
    return [path.with_name(paths[key]) for key in run[1:] if key in paths]


def file_key(path: Path, name: str | None = None) -> str:
    """The key of `path`, or of the file `name` beside it: its absolute path, less a suffix of compression."""
    return os.path.abspath(path.parent / name if name else path).removesuffix(".gz").removesuffix(".zst")


def exported_id(document: Json) -> str | None:
    """The id of the trace that we exported as `document`, if we did."""
    return as_text(as_object(document.get("extra")).get("trace_id"))


def references(step: Json) -> Iterator[tuple[Json, Json]]:
    """A step's references to subagents, each after the result that holds it."""
    for result in objects(as_object(step.get("observation")).get("results")):
        yield from ((result, reference) for reference in objects(result.get("subagent_trajectory_ref")))


def _names(document: Json) -> Iterator[str]:
    names = [ref.get("trajectory_path") for step in objects(document.get("steps")) for _, ref in references(step)]
    yield from (name for name in [document.get("continued_trajectory_ref"), *names] if isinstance(name, str))
    for child in objects(document.get("subagent_trajectories")):
        yield from _names(child)


@lru_cache(1)  # a shell's pattern can name every file of a folder
def _folder(folder: Path, _changed_at: int) -> tuple[dict[str, str], dict[str, set[str]]]:
    """The names of a folder's trajectories, and the keys that each names or is named by. Both are by key."""
    paths: dict[str, str] = {}
    neighbours: dict[str, set[str]] = defaultdict(set)
    for file in map(LogFile, sorted(folder.iterdir())):
        with suppress(OSError, InputError):  # nobody asked for this file
            if file.suffix == ".json" and file.path.is_file() and b'"ATIF' in file.head:
                paths[key := file_key(file.path)] = file.path.name
                is_naming = _NAMING_KEY.search(file.whole())  # far quicker than parsing
                for name in _names(as_object(next(iter(file.opening), None))) if is_naming else ():
                    neighbours[key].add(other := file_key(file.path, name))
                    neighbours[other].add(key)
    return paths, neighbours
