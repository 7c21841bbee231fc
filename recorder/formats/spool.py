"""A spool for records that must be sorted into sessions before any is read, which keeps them out of memory."""

import marshal
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from recorder.formats.logfile import LogFile, Record
from recorder.normalize.jsontext import as_object
from recorder.normalize.problems import Problems
from tracestore.errors import InputError
from tracestore.model.events import Json


class Spool:
    """A temporary store of values by key.

    It is a nameless SQLite database, which moves to a private file as it grows.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript("CREATE TABLE spool (key, rank, value); CREATE INDEX sorted ON spool (key, rank)")

    def put(self, key: str, value: Any, rank: int = 0) -> None:
        try:
            self._database.execute("INSERT INTO spool VALUES (?, ?, ?)", (key, rank, marshal.dumps(value)))
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot write a temporary file: {error}.", "Point TMPDIR at more room.") from error

    def read(self, key: str) -> Iterator[tuple[Any, int]]:
        """The values under `key`, each with its size, by rank and then as they were put."""
        for (data,) in self._database.execute("SELECT value FROM spool WHERE key = ? ORDER BY rank, rowid", [key]):
            yield marshal.loads(data), len(data)

    def close(self) -> None:
        self._database.close()


class Section(LogFile):
    """One of the logs in a file that was made by joining several."""

    def __init__(self, whole: LogFile, spool: Spool, key: str) -> None:
        super().__init__(whole.path, whole.name)
        self._spool, self._key = spool, key

    def records(self, problems: Problems, *, quietly: bool = False) -> Iterator[Record]:
        return (Record(place, value, size) for (place, value), size in self._spool.read(self._key))


def sections(file: LogFile, owner_of: Callable[[Json], str], spool: Spool, problems: Problems) -> dict[str, Section]:
    """A joined file split into a section for each owner. `owner_of` is asked about each record in turn."""
    found: dict[str, Section] = {}
    for place, value, _ in file.records(problems):
        owner = owner_of(as_object(value))
        key = f"{file.path} {owner}"
        if owner not in found:
            found[owner] = Section(file, spool, key)
        spool.put(key, (place, value))
    return found
