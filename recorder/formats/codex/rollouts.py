"""Codex's rollout files: which thread each belongs to, and whose history it goes on from.

A thread has one rollout, and another for each time that it was reverted. Each line of a recent one has an `ordinal`,
and a rollout that goes on from another numbers its lines on from the last that it keeps.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recorder.formats.logfile import LogFile, Record
from recorder.formats.spool import Spool, sections
from recorder.normalize import jsontext
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_integer, as_object, as_text
from recorder.normalize.problems import Problems
from tracestore.model.events import Json

_META = re.compile(rb'"type": ?"session_meta"')
_FOLDER = re.compile(rb'(?:<cwd>|Current working directory: )((?:[^"<\\\x00-\x1f]|\\\\)+)')
_AFTER_REVERT = re.compile(r"rollout-[\dT-]{19}-([\da-f-]{36})_[\da-f-]{36}\.jsonl")


class Rollout(NamedTuple):
    """One rollout, and its first line."""

    file: LogFile
    meta: Json

    @property
    def follows_revert(self) -> bool:
        """Whether the rollout itself tells that it is not its thread's first."""
        goes_on = self.meta.get("history_base") and not self.meta.get("forked_from_id")
        return bool(goes_on or _AFTER_REVERT.match(self.file.path.name))


def meta_of(file: LogFile) -> Json:
    """What a rollout's first line says of it. It is empty for a file that is no rollout."""
    first = as_object(next(iter(file.opening), None))
    if first.get("type") == "session_meta" and "id" in as_object(first.get("payload")):
        return as_object(first["payload"])
    if not {"id", "timestamp"} <= first.keys() <= {"id", "timestamp", "instructions", "git"}:
        return {}
    # The earliest versions wrap nothing, and name the folder only to the model.
    folder = _FOLDER.search(file.head)
    is_rollout = any("record_type" in line or "role" in line for line in objects(file.opening[1:3]))
    return first | {"cwd": folder and jsontext.loads(b'"%s"' % folder[1])} if is_rollout else {}


def subagent_of(meta: Json) -> Json:
    """How a subagent came about. It is empty for other threads, and for a review."""
    return as_object(as_object(meta.get("source")).get("subagent"))


def parent_of(meta: Json) -> str | None:
    spawned = as_object(subagent_of(meta).get("thread_spawn"))
    named = meta.get("parent_thread_id") if as_object(meta.get("source")) else None
    return as_text(spawned.get("parent_thread_id") or named)


def start_of(meta: Json) -> int:
    """The ordinal at which a rollout begins. The history before it is in other rollouts."""
    return as_integer(as_object(meta.get("history_base")).get("end_ordinal_exclusive")) or 0


def other_rollouts(path: Path) -> Iterator[Path]:
    """The rollouts of a reverted thread that lie beside a later one, or in Codex's folder for another day."""
    if named := _AFTER_REVERT.match(path.name):
        pattern, above = f"rollout-*-{named[1]}*.jsonl*", path.absolute().parents
        is_by_day = len(above) > 3 and above[3].name == "sessions"
        yield from sorted(above[3].glob(f"*/*/*/{pattern}") if is_by_day else path.parent.glob(pattern))


def by_thread(files: Iterable[LogFile], spool: Spool, problems: Problems) -> dict[str, list[Rollout]]:
    """The rollouts of each thread, the earliest first. Of two copies, such as a compressed one, the longer counts."""
    found: dict[str, dict[tuple[str, int], Rollout]] = {}
    for file in (each for whole in files for each in _split(whole, spool, problems)):
        rollout = Rollout(file, meta := meta_of(file))
        known = found.setdefault(str(meta["id"]), {})
        rival = known.get(place := _place(meta))
        known[place] = max(rival, rollout, key=_length) if rival else rollout
    return {key: [known[place] for place in sorted(known)] for key, known in found.items()}


def inherited(meta: Json, threads: Mapping[str, list[Rollout]]) -> Iterator[Record]:
    """The records that a fork inherits. A recent fork copies nothing, but names how much of its original it uses."""
    parts: list[tuple[LogFile, int]] = []
    seen = {str(meta["id"])}
    end = start_of(meta)
    while end := min(end, as_integer(meta.get("forked_from_ordinal_exclusive")) or start_of(meta)):
        origins = (str(meta.get("forked_from_id")), str(meta["history_base"].get("thread_id")))
        if not (key := next((key for key in origins if key in threads and key not in seen), None)):
            break
        seen.add(key)
        first, *later = threads[key]
        for rollout in reversed([each for each in later if _place(each.meta) < _place(meta)]):
            parts.append((rollout.file, end))
            end = min(end, start_of(rollout.meta))
        parts.append((first.file, end))
        meta, end = first.meta, min(end, start_of(first.meta))
    for file, end in reversed(parts):
        for record in file.records(Problems(), quietly=True):  # its own trace reports its faults
            if (as_integer(as_object(record.value).get("ordinal")) or 0) >= end:
                break
            yield record


def _place(meta: Json) -> tuple[str, int]:
    """What tells the rollouts of a thread apart, and orders them. A file's name may have been changed."""
    return str(meta.get("timestamp", "")), start_of(meta)


def _length(rollout: Rollout) -> int:
    return sum(record.size for record in rollout.file.records(Problems(), quietly=True))


def _split(file: LogFile, spool: Spool, problems: Problems) -> Iterable[LogFile]:
    """The rollouts in a file. There is one, unless someone joined several."""
    owner_of = _Owner()
    owners = {owner_of(as_object(_parsed(found.string))) for found in file.matches(_META, b'"session_meta"')}
    return sections(file, _Owner(), spool, problems).values() if len(owners) > 1 else [file]


class _Owner:
    """A callable that tells, line by line, which rollout a line is in.

    An ancestor's first line, written again later, begins a copy and not another rollout.
    """

    def __init__(self) -> None:
        self.id, self.place = "", ("", 0)
        self.ancestors: set[str | None] = set()

    def __call__(self, line: Json) -> str:
        meta = as_object(line.get("payload")) if line.get("type") == "session_meta" else {}
        if "id" in meta and ((key := str(meta["id"])) != self.id or as_integer(line.get("ordinal")) == start_of(meta)):
            if key not in self.ancestors or str(line.get("timestamp")) < self.place[0]:
                self.id, self.place, self.ancestors = key, _place(meta), set()
            self.ancestors |= {parent_of(meta), as_text(meta.get("forked_from_id"))}
        return f"{self.id} {self.place}"


def _parsed(line: bytes) -> object:
    with suppress(ValueError):  # a bad line is reported when it is read
        return jsontext.loads(line)
    return None
