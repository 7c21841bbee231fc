"""The import cache: what earlier imports learned of each log file, so that an unchanged one is not even opened."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from recorder.formats.base import SessionInfo
from tracestore.errors import InputError
from tracestore.model.schema import READER_VERSION
from tracestore.userfiles.textfile import write_text


class Surveyed(BaseModel):
    """The cached survey of one file.

    `format` is None for a file that is no log. `linked` says that the format's `links` are among those `found`.
    """

    signature: str = ""
    size: int = 0
    format: str | None = None
    found: list[SessionInfo] = []
    linked: bool = False


class Imported(BaseModel):
    """The cached result of importing one bundle of logs.

    `traces` gives the revision that the store then had of each trace, or None if it was deleted.
    """

    stamp: str | None  # None if something was left unread
    settings: str
    traces: Mapping[str, str | None]


class _Contents(BaseModel):
    version: str = ""
    files: dict[str, Surveyed] = {}
    imports: dict[str, dict[str, Imported]] = {}  # by the first file, and then by the first session


class ImportCache:
    """The import cache of one store, in `.cache/imports.json`. It is only a cache, and may be lost."""

    def __init__(self, store: Path) -> None:
        self._file = store / ".cache" / "imports.json"
        self.version = f"{version('tracestore')} {READER_VERSION}"
        try:
            self._saved = self._file.read_text(encoding="utf-8")
            contents = _Contents.model_validate(json.loads(self._saved))
        except (OSError, ValueError):
            contents = _Contents(version=self.version)
            self._saved = json.dumps(contents.model_dump())
        self.files = contents.files if contents.version == self.version else {}
        self.imports = contents.imports

    def save(self) -> None:
        if self._text() == self._saved:
            return
        for entries in (self.files, self.imports):
            for path in [path for path in entries if not os.path.exists(path)]:
                del entries[path]
        self._saved = self._text()
        with suppress(OSError, InputError):
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            for file, text in ((self._file.with_name(".gitignore"), "*\n"), (self._file, self._saved)):
                write_text(file, text)
                file.chmod(0o600)

    def _text(self) -> str:
        # Not pydantic's JSON, which refuses a file name that is not UTF-8.
        return json.dumps({"version": self.version, "files": self.files, "imports": self.imports}, default=vars)


def signature(path: Path) -> str:
    """A text that changes when a file does: its size and time, and those of SQLite's write-ahead log beside it."""
    files = [path, *filter(os.path.exists, [Path(f"{path}-wal")])]
    return " ".join(f"{status.st_size}@{status.st_mtime_ns}" for status in map(os.stat, files))
