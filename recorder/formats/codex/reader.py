"""The reader of Codex's rollouts: which files make a session, and what a fork inherits."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.codex.lines import SOURCE, Thread
from recorder.formats.logfile import LogFile, Record
from recorder.formats.spool import Spool, sections
from recorder.normalize import jsontext
from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_integer, as_object, as_text, as_time
from recorder.normalize.problems import Problems
from recorder.normalize.subagents import join_subagents
from tracestore.model.events import Json, Trace

_META = re.compile(rb'"type": ?"session_meta"')
_FOLDER = re.compile(rb'(?:<cwd>|Current working directory: )((?:[^"<\\\x00-\x1f]|\\\\)+)')


def survey(file: LogFile) -> list[SessionInfo] | None:
    if not (meta := _meta(file)):
        return None
    links = [str(link) for link in (meta["id"], _parent(meta), meta.get("forked_from_id")) if link]
    return [SessionInfo(str(meta.get("session_id") or meta["id"]), links, as_text(meta.get("cwd")))]


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    with closing(Spool()) as spool:
        yield from _traces(
            [each for log in logs for each in _rollouts(context.open(log.path), spool, context)], context
        )


def _rollouts(file: LogFile, spool: Spool, context: ImportContext) -> Iterable[LogFile]:
    """The rollouts in a file. There is one, unless someone joined several."""
    owner_of = _Owner()
    owners = {owner_of(as_object(_parsed(found.string))) for found in file.matches(_META, b'"session_meta"')}
    return sections(file, _Owner(), spool, context.problems).values() if len(owners) > 1 else [file]


class _Owner:
    """A callable that tells, line by line, which rollout a line is in.

    An ancestor's first line, written again later, begins a copy and not another rollout.
    """

    def __init__(self) -> None:
        self.id = self.began = ""
        self.ancestors: set[str | None] = set()

    def __call__(self, line: Json) -> str:
        meta = as_object(line.get("payload")) if line.get("type") == "session_meta" else {}
        if "id" in meta and (key := str(meta["id"])) != self.id:
            if key not in self.ancestors or str(line.get("timestamp")) < self.began:
                self.id, self.began, self.ancestors = key, str(meta.get("timestamp", "")), set()
            self.ancestors |= {_parent(meta), as_text(meta.get("forked_from_id"))}
        return self.id


def _parsed(line: bytes) -> object:
    with suppress(ValueError):  # a bad line is reported when it is read
        return jsontext.loads(line)
    return None


def _traces(rollouts: list[LogFile], context: ImportContext) -> Iterator[Trace]:
    files: dict[str, LogFile] = {}
    threads: dict[str, Thread] = {}
    for file in rollouts:
        meta = _meta(file)
        rival = files.get(key := str(meta["id"]))  # such as a compressed copy
        files[key] = max(rival, file, key=_length) if rival else file
        threads[key] = Thread(meta, context, threads)

    families: dict[str, list[Thread]] = {}
    for key, thread in threads.items():
        families.setdefault(_top_of(key, threads), []).append(thread)
    for key, family in families.items():
        for thread in family:
            inherited = thread.feed(_inherited(thread.meta, files, threads), inherited=True)
            thread.conversation.feed = chain(
                inherited, thread.feed(files[thread.conversation.id].records(context.problems))
            )
        if trace := _build_trace(threads.get(key) or Thread(family[0].meta | {"id": key}, context, {}), family):
            yield trace


def _length(file: LogFile) -> int:
    return sum(record.size for record in file.records(Problems(), quietly=True))


def _build_trace(top: Thread, family: list[Thread]) -> Trace | None:
    meta, cwd = top.meta, as_text(top.meta.get("cwd"))
    trace = Trace(top.conversation.id, SOURCE, source_version=as_text(meta.get("cli_version")), root=cwd, cwd=cwd)
    trace.started_at, trace.git_commit = (
        as_time(meta.get("timestamp")),
        as_text(as_object(meta.get("git")).get("commit_hash")),
    )
    top.conversation.agent = SOURCE

    def finish() -> None:
        trace.title = top.title
        if any(thread.may_prompt for thread in family):  # a grant leaves no record
            trace.blind_spots.append("permissions")

    subagents = {thread.conversation.id: thread.conversation for thread in family if thread is not top}
    return join_subagents(trace, top.conversation, subagents, finish=finish)


def _meta(file: LogFile) -> Json:
    first = as_object(next(iter(file.opening), None))
    if first.get("type") == "session_meta" and "id" in as_object(first.get("payload")):
        return as_object(first["payload"])
    if not {"id", "timestamp"} <= first.keys() <= {"id", "timestamp", "instructions", "git"}:
        return {}
    # The earliest versions wrap nothing, and name the folder only to the model.
    folder = _FOLDER.search(file.head)
    is_rollout = any("record_type" in line or "role" in line for line in objects(file.opening[1:3]))
    return first | {"cwd": folder and jsontext.loads(b'"%s"' % folder[1])} if is_rollout else {}


def _parent(meta: Json) -> str | None:
    source = as_object(meta.get("source"))
    spawned = as_object(as_object(source.get("subagent")).get("thread_spawn"))
    return as_text(spawned.get("parent_thread_id") or (meta.get("parent_thread_id") if source else None))


def _top_of(key: str, threads: dict[str, Thread]) -> str:
    seen = set()
    while key in threads and key not in seen and (parent := _parent(threads[key].meta)):
        seen.add(key)
        key = parent if parent in threads else as_text(threads[key].meta.get("session_id")) or parent
    return key


def _inherited(meta: Json, files: dict[str, LogFile], threads: dict[str, Thread]) -> Iterator[Record]:
    """The records that a fork inherits. A recent fork copies nothing, but names how much of its original it uses."""
    parts: dict[str, int] = {}
    while end := as_integer(as_object(meta.get("history_base")).get("end_ordinal_exclusive")):
        key = str(meta["history_base"].get("thread_id") or meta.get("forked_from_id"))
        if key not in files or key in parts:
            break
        parts[key], meta = end, threads[key].meta
    for key, end in reversed(parts.items()):
        for record in files[key].records(Problems(), quietly=True):  # its own trace reports its faults
            if (as_integer(as_object(record.value).get("ordinal")) or 0) >= end:
                break
            yield record


FORMAT = Format(SOURCE, survey, read)
