"""Records that must be sorted into sessions before any is read, kept out of memory meanwhile."""

import marshal
import sqlite3
from collections.abc import Iterator
from typing import Any

from tracestore.errors import InputError


class Shelf:
    """SQLite's nameless database moves to a private temporary file as it grows."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript("CREATE TABLE shelf (key, rank, value); CREATE INDEX sorted ON shelf (key, rank)")

    def put(self, key: str, value: Any, rank: int = 0) -> None:
        try:
            self._database.execute("INSERT INTO shelf VALUES (?, ?, ?)", (key, rank, marshal.dumps(value)))
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot write a temporary file: {error}.", "Point TMPDIR at more room.") from error

    def take(self, *keys: str) -> Iterator[tuple[Any, int]]:
        """Each value with its size, by rank and then as they were put."""
        places = [
            place
            for key in keys
            for place in self._database.execute("SELECT rank, rowid FROM shelf WHERE key = ?", [key])
        ]
        for _, row in sorted(places):
            [(data,)] = self._database.execute("SELECT value FROM shelf WHERE rowid = ?", [row])
            yield marshal.loads(data), len(data)

    def close(self) -> None:
        self._database.close()
