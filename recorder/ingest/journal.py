"""A live recording's records on disk, so that a recorder that dies loses nothing."""

import json
import logging
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from recorder.ingest.redaction import Redactor
from recorder.normalize.jsontext import without
from tracestore.backends.base import Backend
from tracestore.backends.local import LocalBackend, try_lock
from tracestore.errors import StoreError
from tracestore.model.events import Json
from tracestore.model.schema import FORMAT_KEY, FORMAT_VERSION

log = logging.getLogger(__name__)

_NAME = ".trace-{}.journal"


class Journal:
    """A file of JSON Lines in the store's home, locked for as long as its recorder lives."""

    def __init__(self, backend: Backend, redactor: Redactor) -> None:
        self._backend = backend
        self._redactor = redactor
        key = secrets.token_hex(6)
        self._path = backend.home.folder / _NAME.format(key)
        with backend.home.shared(), backend.explaining("write to"):
            self._stream = backend.home.begin(key)
            try_lock(self._stream.fileno())  # before it has its name, or it could be taken for abandoned
            self._stream.write(json.dumps({FORMAT_KEY: FORMAT_VERSION}).encode() + b"\n")
            self._stream.flush()
            os.rename(self._stream.name, self._path)

    def append(self, record: Json) -> None:
        """Redact a record and write it."""
        clean = self._redactor.redact(without(record, "exchange"))
        if "exchange" in record:
            clean["exchange"] = self._redactor.redact_exchange(record["exchange"])
        with self._backend.explaining("write to"):
            self._stream.write(json.dumps(clean).encode() + b"\n")
            self._stream.flush()

    def remove(self) -> None:
        """Remove the file, once its trace is in the store."""
        with self._backend.explaining("remove a journal from"):
            self._path.unlink(missing_ok=True)

    def close(self) -> None:
        """Release the lock. A journal that was not removed is then there to be recovered."""
        with self._backend.explaining("write to"):
            self._stream.close()
        if self._backend.home is not self._backend and self._path.exists():
            kept = "The recording is kept in %s. The next command on this machine that writes to %s uploads it."
            log.warning(kept, self._path, self._backend.path)


def abandoned(backend: LocalBackend) -> Iterator[tuple[Path, list[Json]]]:
    """Yield each journal whose recorder is dead, with its records. It stays locked until the next one is asked for."""
    for path in backend.matching(_NAME.format("*")):
        try:
            stream = path.open("rb")
        except FileNotFoundError:
            continue
        with stream:
            if try_lock(stream.fileno()) and path.exists():
                yield path, _records(path, stream.read())


def _records(path: Path, data: bytes) -> list[Json]:
    *lines, _unfinished = data.split(b"\n")
    try:
        header, *records = map(json.loads, lines or [b"{}"])
    except ValueError as error:
        raise StoreError(f"The journal {path} is damaged: {error}.", "Move it out of the store.") from error
    if header.get(FORMAT_KEY, 0) > FORMAT_VERSION:
        raise StoreError(f"The journal {path} has format version {header[FORMAT_KEY]}.", "Upgrade tracestore.")
    return records
