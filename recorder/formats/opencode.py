"""Imports OpenCode's database, its JSON tree, `opencode export` files and saved event streams."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from recorder.formats.base import LogFile, Problems
from recorder.formats.opencode_storage import SQLITE_MAGIC, Database, Tree
from recorder.opencode.normalise import normalise
from recorder.opencode.sessions import Session, Sessions, parse_frame
from tracestore.events import Trace

log = logging.getLogger(__name__)

_FRAME = re.compile(
    r"""^(?:data: ?)?\{[^\n]{0,600}"type": ?"(?:server|session|message|permission)\.[a-z.]+", ?"properties":"""
    r"""|^data: ?\{[^\n]*"(?:sessionID|server\.connected)\"""",
    re.MULTILINE,
)
_EXPORT = re.compile(r'"info"\s*:\s*\{')
_SESSION_ID = re.compile(r'"(?:id|sessionID)"\s*:\s*"ses')


class OpenCodeImporter:
    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.sessions = Sessions()
        self.origins: dict[str, Path] = {}
        # These can be huge, so a session's messages stay there until its trace is due.
        self.storages: dict[str, list[Database | Tree]] = defaultdict(list)

    def take_folder(self, path: Path) -> bool:
        if not Tree.is_at(path):
            return False
        self._take_storage(Tree(path, self.problems))
        return True

    def take_file(self, file: LogFile) -> bool:
        if file.start.startswith(SQLITE_MAGIC):
            if not (database := Database(file.path, self.problems)).is_opencodes():
                return False
            self._take_storage(database)
            return True
        if _FRAME.search(file.head):
            found = self._read_stream(file)
        elif _EXPORT.search(file.head) and _SESSION_ID.search(file.head):
            found = self._read_export(file)
        else:
            return False
        for session in found.values():
            self._add(session, file.path)
        return bool(found)

    def traces(self) -> Iterator[Trace]:
        for trace_id, family in self._families():
            trace = None
            with self.problems.noting(f"{self.origins[next(iter(family))]}: session {trace_id}"):
                for session in family.values():
                    for storage in self.storages[session.id]:
                        storage.load(session)
                trace = normalise(trace_id, family)
            if trace:
                if "subagents" in trace.blind_spots:
                    log.warning("%s started a subagent whose session is not in the input.", trace_id)
                yield trace

    def _take_storage(self, storage: Database | Tree) -> None:
        for session in storage.sessions():
            self._add(session, storage.path)
            self.storages[session.id].append(storage)

    def _add(self, session: Session, origin: Path) -> None:
        self.sessions[session.id].absorb(session)
        self.origins.setdefault(session.id, origin)

    def _read_stream(self, file: LogFile) -> Sessions:
        found = Sessions()
        for place, frame in file.json_lines(parse_frame, self.problems):
            with self.problems.noting(place):
                found.apply(frame or {})
        return found

    def _read_export(self, file: LogFile) -> Sessions:
        found = Sessions()
        for document in file.documents():
            for entry in document if isinstance(document, list) else [document]:
                if "info" in entry and "messages" in entry:
                    found[entry["info"]["id"]].put_info(entry["info"])
                    found.add_messages(entry["messages"])
                elif "info" in entry and "parts" in entry:  # a saved answer of the messages API
                    found.add_messages([entry])
        return found

    def _families(self) -> Iterator[tuple[str, Sessions]]:
        """Each top-level id with its sessions, oldest first, which keeps a file's time range narrow."""
        sessions = self.sessions
        parents = {child: session.id for session in sessions.values() for child in session.started_children()}
        parents |= {
            key: str(session.info["parentID"]) for key, session in sessions.items() if session.info.get("parentID")
        }
        members: dict[str, list[str]] = defaultdict(list)
        for key in sorted(sessions, key=lambda key: sessions[key].start):
            top, seen = key, set()
            while top in parents and top not in seen:
                seen.add(top)
                top = parents[top]
            members[top].append(key)
        for top, keys in members.items():
            yield top, Sessions({key: sessions.pop(key) for key in keys})
