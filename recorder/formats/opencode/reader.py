"""The reader of OpenCode's database, its JSON tree, `opencode export` files and saved event streams."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from recorder.formats.base import Format, ImportContext, Log, SessionInfo
from recorder.formats.logfile import LogFile
from recorder.formats.opencode import version2
from recorder.formats.opencode.database import SQLITE_MAGIC, Database
from recorder.formats.opencode.parts import KNOWN_TYPES
from recorder.formats.opencode.sessions import Sessions, parse_frame
from recorder.formats.opencode.storage import StorageTree
from recorder.formats.opencode.trace_builder import normalise
from recorder.normalize.gaps import MISSING_SUBAGENT
from recorder.normalize.jsontext import as_object, as_text
from recorder.normalize.problems import Problems
from tracestore.errors import InputError
from tracestore.model.events import Trace

_FRAME = re.compile(
    rb"""^(?:data: ?)?\{[^\n]{0,600}"type": ?"(?:server|session|message|permission)\.[a-z.]+", ?"properties":"""
    rb"""|^data: ?\{[^\n]*"(?:sessionID|server\.connected)\"""",
    re.MULTILINE,
)
_SESSION_ID = re.compile(rb'"(?:id|sessionID|sessionId|parentID)"\s*:\s*"(ses[\w-]*)"')


def survey(file: LogFile) -> list[SessionInfo] | None:
    if file.head.startswith(SQLITE_MAGIC):
        database = Database(file.path, Problems())
        return _stored_sessions(database) if database.is_opencodes() else None
    if _FRAME.search(file.head):
        return [SessionInfo()]
    entries = [entry for value in file.opening[:1] for entry in (value if isinstance(value, list) else [value])]
    first = as_object(next(iter(entries), None))
    is_export = "info" in first and ("messages" in first or "parts" in first) and _SESSION_ID.search(file.head)
    return [SessionInfo()] if is_export else None


def survey_tree(path: Path, problems: Problems) -> list[SessionInfo]:
    return _stored_sessions(StorageTree(path, problems))


def session_ids(file: LogFile) -> set[str]:
    """The ids of all the sessions that an export or a stream names."""
    return {found[1].decode() for found in file.matches(_SESSION_ID, b'"ses')}


def read(logs: list[Log], context: ImportContext) -> Iterator[Trace]:
    sessions, problems = Sessions(), context.problems
    for path, found in logs:
        with problems.noting(path):
            if found.session:
                storage = StorageTree(path, problems) if path.is_dir() else Database(path, problems)
                storage.load(sessions[found.session])
                continue
            file = context.open(path)
            read_file = _read_stream if _FRAME.search(file.head) else _read_export
            for session in read_file(file, problems).values():
                sessions[session.id].absorb(session)
    for session in sessions.values():
        version2.convert(session, problems, logs[0].path)
        types = (part.get("type") for message in session.messages.values() for part in message.parts.values())
        context.unknown.update(f"opencode: {each}" for each in types if each not in KNOWN_TYPES)
    for trace_id, family in _families(sessions):
        trace = None
        with problems.noting(f"{logs[0].path}: session {trace_id}"):
            trace = normalise(trace_id, family)
        if trace:
            if "subagents" in trace.blind_spots:
                MISSING_SUBAGENT.note(trace.trace_id)
            yield trace


def _stored_sessions(storage: Database | StorageTree) -> list[SessionInfo]:
    return [
        SessionInfo(
            info["id"], [str(info["parentID"])] if info.get("parentID") else [], as_text(info.get("directory")), stamp
        )
        for info, stamp in storage.sessions()
    ]


def _read_stream(file: LogFile, problems: Problems) -> Sessions:
    found = Sessions()
    for place, frame, _ in file.json_lines(lambda line: parse_frame(line.decode(errors="replace")), problems):
        if frame and "data" in frame and "properties" not in frame and str(frame.get("type")).startswith("session."):
            remedy = "Import its database, or `opencode session export ID`."
            raise InputError(f"{file.name}: this is an event stream of OpenCode 2, which is not read.", remedy)
        with problems.noting(place):
            found.apply(frame or {})
    return found


def _read_export(file: LogFile, problems: Problems) -> Sessions:
    found = Sessions()
    for _, document, _ in file.records(problems):
        entries = document if isinstance(document, list) else [document]
        found.add_messages([each for each in entries if "info" in each and "parts" in each])  # the messages API's
        for entry in entries:
            if "info" in entry and "messages" in entry:
                session = found[entry["info"]["id"]]
                session.put_info(version2.session_info(entry["info"]))
                found.add_messages(entry["messages"], session)
    return found


def _families(sessions: Sessions) -> Iterator[tuple[str, Sessions]]:
    """Each top-level id with its sessions, oldest first, which keeps a file's time range narrow."""
    parents = {child: session.id for session in sessions.values() for child in session.started_children()}
    parents |= {key: str(session.info["parentID"]) for key, session in sessions.items() if session.info.get("parentID")}
    members: dict[str, list[str]] = defaultdict(list)
    for key in sorted(sessions, key=lambda key: sessions[key].start):
        top, seen = key, set()
        while top in parents and top not in seen:
            seen.add(top)
            top = parents[top]
        members[top].append(key)
    for top, keys in members.items():
        yield top, Sessions({key: sessions.pop(key) for key in keys})


FORMAT = Format("opencode", survey, read, session_ids)
