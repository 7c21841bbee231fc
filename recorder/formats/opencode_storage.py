"""OpenCode's own storage, a SQLite database or an older tree of JSON files, read one session at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recorder import jsontext
from recorder.formats.base import Problems
from recorder.opencode.sessions import Session
from tracestore.errors import InputError
from tracestore.events import Json

SQLITE_MAGIC = b"SQLite format 3\0"
_SESSION_TABLES = {"session", "message", "part"}
_READABLE_TABLES = {"sqlite_master", *_SESSION_TABLES}  # the same file holds logins


class Database:
    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self.problems = problems

    def is_opencodes(self) -> bool:
        with self._reading() as database:
            return {name for (name,) in database.execute("SELECT name FROM sqlite_master")} >= _SESSION_TABLES

    def sessions(self) -> list[Session]:
        """Without their messages."""
        with self._reading() as database:
            query = "SELECT id, parent_id, directory, title, version, time_created, time_updated FROM session"
            return [Session(row[0], _session_info(*row)) for row in database.execute(query)]

    def load(self, session: Session) -> None:
        with self._reading() as database:
            database.execute("BEGIN")  # messages and parts as of one moment, while OpenCode writes on
            for key, data in database.execute("SELECT id, data FROM message WHERE session_id = ?", [session.id]):
                with self.problems.noting(f"{self.path}: message {key}"):
                    session.message(key).put_info(jsontext.loads(data) | {"id": key})
            query = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
            for key, message_id, data in database.execute(query, [session.id]):
                with self.problems.noting(f"{self.path}: part {key}"):
                    session.message(message_id).put_part(jsontext.loads(data) | {"id": key})

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        path = self.path.resolve()
        # With no write-ahead log, nobody has the file open, and even a read-only connection would create one.
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=30)) as database:
                database.text_factory = lambda data: data.decode(errors="replace")
                database.set_authorizer(_authorise)
                yield database
        except sqlite3.Error as error:
            remedy = "If it is a copy, copy its -wal file with it."
            raise InputError(f"{self.path}: cannot read the database: {error}.", remedy) from error


class Tree:
    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self.problems = problems

    @staticmethod
    def is_at(path: Path) -> bool:
        return next(path.glob("session/*/ses_*.json"), None) is not None

    def sessions(self) -> list[Session]:
        return [Session(info["id"], info) for info in self._records(self.path / "session", "*/*.json")]

    def load(self, session: Session) -> None:
        for info in self._records(self.path / "message" / session.id):
            message = session.message(info["id"])
            message.put_info(info)
            for part in self._records(self.path / "part" / info["id"]):
                message.put_part(part)

    def _records(self, folder: Path, pattern: str = "*.json") -> Iterator[Json]:
        for file in sorted(folder.glob(pattern)):
            with self.problems.noting(file):
                yield jsontext.loads(file.read_text(encoding="utf-8-sig", errors="replace")) | {"id": file.stem}


def _session_info(key: str, parent: str | None, directory: str, title: str, version: str, *times: int) -> Json:
    time = {"created": times[0], "updated": times[1]}
    return {"id": key, "parentID": parent, "directory": directory, "title": title, "version": version, "time": time}


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE_TABLES else sqlite3.SQLITE_OK
