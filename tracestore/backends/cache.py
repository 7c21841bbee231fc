"""The cache: the folder in which scoring keeps what it has worked out. Whatever is wrong with it is only a miss."""

import hashlib
import os
import secrets
import shutil
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from tracestore.errors import StoreError

MOST_BYTES = 5_000_000_000
MOST_MINOR_FILES = 1_500
_MOST_SECONDS = 30 * 86_400  # so that no text outlives its trace for long, however that went
_LARGEST_FILE = 1 << 28  # each is read whole
_NAME_LENGTH = 24
_MARKERS = {".gitignore": "*\n", "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n"}  # for git and backups


class Cache(NamedTuple):
    """One store's folder in the cache. A file appears whole, and starts with a checksum of its name and content.

    It must hold nothing of the traces that the store has `deleted`.
    """

    folder: Path
    deleted: list[str]

    @classmethod
    def of(cls, location: Path | str, deleted: Iterable[str]) -> Self | None:
        """The cache of a store, or None if it cannot be made the owner's alone."""
        root = _root()
        folder = root / hashlib.sha256(os.fsencode(location)).hexdigest()[:_NAME_LENGTH]
        try:
            root.mkdir(0o700, parents=True, exist_ok=True)
            if (status := root.stat()).st_uid != os.getuid():
                return None
            if status.st_mode & 0o077:
                root.chmod(status.st_mode & 0o700)
            if not folder.is_dir():
                folder.mkdir(0o700, exist_ok=True)
                for name, text in _MARKERS.items():
                    (root / name).write_text(text)
        except OSError:
            return None
        return cls(folder, sorted(deleted))

    def names(self) -> list[str]:
        with suppress(OSError):
            return os.listdir(self.folder)
        return []

    def get(self, name: str, target: Path) -> bool:
        """Copy a file to `target`, where nobody else can take it away. False if it is missing or damaged."""
        try:
            stored = memoryview((self.folder / name).read_bytes())
            if stored[:4] != _checksum(name, stored[4:]):
                self.discard(name)
                return False
            target.write_bytes(stored[4:])
        except OSError:
            return False
        with suppress(OSError):
            os.utime(self.folder / name, (time.time(), (self.folder / name).stat().st_mtime))
        return True

    def put(self, name: str, source: Path | None) -> bool:
        """Keep a copy of `source`, or an empty file. The folder is not made again, so what is cleared stays so."""
        draft = self.folder / f"draft-{secrets.token_hex(8)}"
        try:
            if source and source.stat().st_size > _LARGEST_FILE:
                return False
            content = source.read_bytes() if source else b""
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.writelines((_checksum(name, content), content))
            draft.replace(self.folder / name)
        except OSError:
            self.discard(draft.name)
            return False
        return True

    def discard(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / name).unlink()

    def trim(self, is_minor: Callable[[str], bool]) -> None:
        """Remove the old files of every store, and then those that were used longest ago, until the rest fit.

        Of the files whose names say that they are minor, only so many stay, since each slows every command a little.
        """
        files, room, minor, oldest = [], MOST_BYTES, Counter[Path](), time.time() - _MOST_SECONDS
        for folder in _folders():
            with suppress(OSError):
                files += [(entry.stat(), folder, entry.name) for entry in os.scandir(folder)]
                if folder.stat().st_mtime < oldest and folder != self.folder:
                    folder.rmdir()
        for status, folder, name in sorted(files, key=lambda file: -file[0].st_atime):
            minor[folder] += is_minor(name)
            is_surplus = is_minor(name) and minor[folder] > MOST_MINOR_FILES
            if is_surplus or status.st_mtime < oldest or (room := room - status.st_size) < 0:
                with suppress(OSError):
                    (folder / name).unlink()


@contextmanager
def clearing_cache() -> Iterator[None]:
    """Empty the cache before and after a block that takes text out of a store.

    Before, since the block may be cut off. That of every store, since a trace may have been scored in a copy.
    """
    with suppress(StoreError):
        _clear()
    yield
    _clear()


def _clear() -> None:
    for folder in _folders():
        with suppress(OSError):
            folder.chmod(0o700)
        for _ in range(3):  # another command may be adding a file
            shutil.rmtree(folder, ignore_errors=True)
        if any(folder.glob("*")):
            raise StoreError(f"The cache {folder} cannot be emptied, and may hold the text.", "Remove that folder.")


def _root() -> Path:
    named = os.environ.get("XDG_CACHE_HOME", "")
    return Path(named if os.path.isabs(named) else os.path.expanduser("~/.cache"), "tracestore")


def _folders() -> list[Path]:
    with suppress(OSError):
        return list(_root().glob("[0-9a-f]" * _NAME_LENGTH))
    return []


def _checksum(name: str, content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(4)
