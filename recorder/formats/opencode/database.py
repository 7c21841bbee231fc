"""OpenCode's SQLite database, read one session at a time. An upgraded one has the tables of both versions."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recorder.formats.opencode.sessions import Session
from recorder.normalize import jsontext
from recorder.normalize.ids import content_id
from recorder.normalize.problems import Problems
from tracestore.errors import InputError
from tracestore.model.events import Json

SQLITE_MAGIC = b"SQLite format 3\0"
_OLD_TABLES = {"session", "message", "part"}
_SESSION_TABLES = ("session", "session_v2")
_CONTENT_TABLES = ("message", "part", "session_message", "session_part")
_READABLE_TABLES = {"sqlite_master", *_SESSION_TABLES, *_CONTENT_TABLES}  # the same file holds logins
_NUMBERED_TABLE = re.compile(r"(?:session|(?:session_)?(?:message|part))_v\d+")


class Database:
    """OpenCode's SQLite database, opened read-only and only for the tables of sessions."""

    def __init__(self, path: Path, problems: Problems) -> None:
        self.path = path
        self.problems = problems

    def is_opencodes(self) -> bool:
        with self._reading() as database:
            tables = _tables(database)
        is_named_so = self.path.match("opencode*.db") and any("session" in table for table in tables)
        return is_named_so or tables >= _OLD_TABLES or not tables.isdisjoint({"session_v2", "session_message"})

    def sessions(self) -> list[tuple[Json, str]]:
        """Each session's own record, oldest first, with a stamp that changes with any of its messages."""
        with self._reading() as database:
            tables = _tables(database)
            infos = {info["id"]: info for info in _session_infos(database, tables)}
            states: dict[str, list[object]] = defaultdict(list)
            for table in filter(tables.__contains__, _CONTENT_TABLES):
                columns = [column[0] for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
                change = "time_updated % 1000000007" if "time_updated" in columns else "length(data)"
                query = f"SELECT session_id, count(*), total({change}) FROM {table} GROUP BY 1"
                for key, *state in database.execute(query):
                    states[key].append(state)
        if (unknown := self._unknown_shape(tables)) and not infos:
            raise unknown
        # Messages whose session is not listed are read all the same.
        listed = [*infos.values(), *({"id": key} for key in states if key not in infos and isinstance(key, str))]
        listed.sort(key=lambda info: jsontext.as_integer(info.get("time", {}).get("created")) or 0)
        return [(info, content_id([info, states[info["id"]], str(unknown)])) for info in listed]

    def load(self, session: Session) -> None:
        with self._reading() as database:
            database.execute("BEGIN")  # messages and parts as of one moment, while OpenCode writes on
            tables = _tables(database)
            if (unknown := self._unknown_shape(tables)) and str(unknown) not in self.problems:
                self.problems.append(str(unknown))
            for info in _session_infos(database, tables, session.id):
                session.put_info(info)
            if {"message", "part"} <= tables:
                self._load_messages(database, session)
            # Before an upgrade, this table can repeat a session's old messages under other ids.
            if "session_message" in tables and ("session_v2" in tables or not session.messages):
                self._load_records(database, session, tables)

    def _load_messages(self, database: sqlite3.Connection, session: Session) -> None:
        for key, data in database.execute("SELECT id, data FROM message WHERE session_id = ?", [session.id]):
            with self.problems.noting(f"{self.path}: message {key}"):
                session.message(key).put_info(jsontext.loads(data) | {"id": key})
        query = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
        for key, message_id, data in database.execute(query, [session.id]):
            with self.problems.noting(f"{self.path}: part {key}"):
                session.message(message_id).put_part(jsontext.loads(data) | {"id": key})

    def _load_records(self, database: sqlite3.Connection, session: Session, tables: set[str]) -> None:
        contents: dict[str, list[Json]] = defaultdict(list)
        query = "SELECT message_id, type, data FROM session_part WHERE session_id = ? ORDER BY ordinal"
        for key, kind, data in database.execute(query, [session.id]) if "session_part" in tables else ():
            with self.problems.noting(f"{self.path}: a part of message {key}"):
                contents[key].append(jsontext.loads(data) | {"type": kind})
        rows = _rows(database, "SELECT * FROM session_message WHERE session_id = ?", session.id)
        for row in sorted(rows, key=lambda row: jsontext.as_integer(row.get("seq")) or 0):
            with self.problems.noting(f"{self.path}: message {row['id']}"):
                record = {"time": {"created": row.get("time_created")}} | jsontext.loads(row["data"])
                content = {"content": contents[row["id"]]} if row["id"] in contents else {}
                session.put_record(record | content | {"id": row["id"], "type": row["type"]})

    def _unknown_shape(self, tables: set[str]) -> InputError | None:
        """The problem with a database that may hold sessions where they are not looked for."""
        unknown = set(filter(_NUMBERED_TABLE.fullmatch, tables - _READABLE_TABLES))
        has_messages = "session_message" in tables or (tables >= _OLD_TABLES and "session_v2" not in tables)
        if not has_messages or tables.isdisjoint(_SESSION_TABLES):
            unknown |= {table for table in tables if "session" in table}
        if not unknown:
            return None
        fact = f"OpenCode's tables are not of a known shape ({', '.join(sorted(unknown))}), so sessions may be left out"
        return InputError(f"{self.path}: {fact}.", "Upgrade tracestore, or import an export of each session.")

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


def _tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _rows(database: sqlite3.Connection, query: str, *parameters: str) -> Iterator[Json]:
    """A query's rows by column name, since not every version has every column."""
    rows = database.execute(query, parameters)
    names = [column[0] for column in rows.description]
    return (dict(zip(names, row, strict=True)) for row in rows)


def _session_infos(database: sqlite3.Connection, tables: set[str], *only: str) -> Iterator[Json]:
    """The sessions' own records, or those of `only` one. Of a session in both tables, OpenCode 2's comes last."""
    for table in filter(tables.__contains__, _SESSION_TABLES):
        for row in _rows(database, f"SELECT * FROM {table}{' WHERE id = ?' if only else ''}", *only):
            info = {"id": row["id"], "parentID": row["parent_id"], "directory": row["directory"]}
            info |= {"title": row["title"], "version": row["version"]}
            info["time"] = {"created": row["time_created"], "updated": row["time_updated"]}
            if revert := jsontext.object_in(str(row.get("revert"))):
                info["revert"] = revert
            yield info | (_newer_facts(row) if table == "session_v2" else {})


def _newer_facts(row: Json) -> Json:
    tokens = {name.removeprefix("tokens_"): count for name, count in row.items() if name.startswith("tokens_")}
    facts = {"subpath": row.get("path"), "totals": {"tokens": tokens, "cost": row.get("cost")}}
    return facts | ({"fork": {"sessionID": row["fork_session_id"]}} if row.get("fork_session_id") else {})


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE_TABLES else sqlite3.SQLITE_OK
