"""OpenCode's own storage, a SQLite database or an older tree of JSON files, read one session at a time."""

import glob
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recorder.formats.opencode.sessions import Session
from recorder.normalize import jsontext
from recorder.normalize.problems import Problems
from tracestore.errors import InputError
from tracestore.model.events import Json

SQLITE_MAGIC = b"SQLite format 3\0"
_SESSION_TABLES = {"session", "message", "part"}
_SESSION_QUERY = "SELECT id, parent_id, directory, title, version, time_created, time_updated FROM session"
_READABLE_TABLES = {"sqlite_master", *_SESSION_TABLES}  # the same file holds logins


class Database:
    """OpenCode's SQLite database, opened read-only and only for the tables of sessions."""

    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self.problems = problems

    def is_opencodes(self) -> bool:
        with self._reading() as database:
            return {name for (name,) in database.execute("SELECT name FROM sqlite_master")} >= _SESSION_TABLES

    def sessions(self) -> list[tuple[Json, str]]:
        """Each session's own record, oldest first, with a stamp that changes with any of its messages."""
        with self._reading() as database:
            stamps: dict[str, str] = defaultdict(str)
            for table in ("message", "part"):
                columns = [column[0] for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
                change = "time_updated % 1000000007" if "time_updated" in columns else "length(data)"
                query = f"SELECT session_id, count(*), total({change}) FROM {table} GROUP BY 1"
                for key, *state in database.execute(query):
                    stamps[key] += str(state)
            rows = database.execute(f"{_SESSION_QUERY} ORDER BY time_created")
            return [(_session_info(*row), f"{row[-1]}{stamps[row[0]]}") for row in rows]

    def load(self, session: Session) -> None:
        with self._reading() as database:
            database.execute("BEGIN")  # messages and parts as of one moment, while OpenCode writes on
            for row in database.execute(f"{_SESSION_QUERY} WHERE id = ?", [session.id]):
                session.put_info(_session_info(*row) | _revert(database, session.id))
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


class StorageTree:
    """The tree of JSON files in which older versions of OpenCode keep their sessions."""

    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self.problems = problems

    @staticmethod
    def is_at(path: Path) -> bool:
        return next(path.glob("session/*/ses_*.json"), None) is not None

    def sessions(self) -> list[tuple[Json, str]]:
        return [(info, self._stamp(info)) for info in self._records(self.path / "session", "*/*.json")]

    def load(self, session: Session) -> None:
        for info in self._records(self.path / "session", f"*/{glob.escape(session.id)}.json"):
            session.put_info(info)
        for info in self._records(self.path / "message" / session.id):
            message = session.message(info["id"])
            message.put_info(info)
            for part in self._records(self.path / "part" / info["id"]):
                message.put_part(part)

    def _stamp(self, info: Json) -> str:
        messages = list((self.path / "message" / info["id"]).glob("*.json"))
        parts = [part for message in messages for part in (self.path / "part" / message.stem).glob("*.json")]
        return f"{info.get('time')} {len(parts)} {sum(file.stat().st_mtime_ns for file in [*messages, *parts])}"

    def _records(self, folder: Path, pattern: str = "*.json") -> Iterator[Json]:
        for file in sorted(folder.glob(pattern)):
            with self.problems.noting(file):
                yield jsontext.loads(file.read_text(encoding="utf-8-sig", errors="replace")) | {"id": file.stem}


def _session_info(key: str, parent: str | None, directory: str, title: str, version: str, *times: int) -> Json:
    time = {"created": times[0], "updated": times[1]}
    return {"id": key, "parentID": parent, "directory": directory, "title": title, "version": version, "time": time}


def _revert(database: sqlite3.Connection, session_id: str) -> Json:
    """The part of a session's record that says where the person went back to. Not every version has the column."""
    rows = database.execute("SELECT * FROM session WHERE id = ?", [session_id])
    row = dict(zip((column[0] for column in rows.description), rows.fetchone(), strict=True))
    revert = jsontext.object_in(str(row.get("revert")))
    return {"revert": revert} if revert else {}


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE_TABLES else sqlite3.SQLITE_OK
