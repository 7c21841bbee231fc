"""The backend for a local folder: listing, locking, and the atomic appearance and removal of files."""

import fcntl
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from tracestore.backends.files import final_name
from tracestore.errors import StoreBusyError, StoreError

PRIVATE = "private"
_PARTIAL = ".trace-{}.partial"


class LocalBackend:
    """A store's files in a local folder, guarded by a lock on that folder. New files go into `folder`."""

    def __init__(self, path: Path, *, private: bool = False) -> None:
        self.path, self.private_folder = path, path / PRIVATE
        self.folder = self.private_folder if private else path

    @property
    def home(self) -> "LocalBackend":
        return self

    def part(self, *, private: bool) -> "LocalBackend":
        return LocalBackend(self.path, private=private)

    def exists(self) -> bool:
        return self.path.exists()

    def create(self) -> None:
        """Make the folder if it is missing. Sessions are private, so it is closed to other users and to git."""
        with self.explaining("create"):
            _make_ignored_folder(self.path, 0o700)

    def open_folder(self) -> Path:
        """`folder`, made if need be. In a store that several users write to, they share the private part too."""
        if self.folder != self.path:
            store = self.path.stat()
            is_a_team_s = store.st_mode & stat.S_IWOTH or (store.st_mode & stat.S_IWGRP and store.st_gid != os.getgid())
            _make_ignored_folder(self.folder, stat.S_IMODE(store.st_mode) if is_a_team_s else 0o700)
            if not (self.folder / ".gitignore").exists():
                (self.folder / ".gitignore").write_text("*\n")
        return self.folder

    def check_writable(self) -> None:
        """Do nothing: a recording opens its journal here before the first prompt, which is check enough."""

    def files(self, suffix: str | tuple[str, ...] = ".parquet") -> list[Path]:
        """The files that end in `suffix`. A listing is not atomic, so it is complete only under a lock."""

        def check(error: OSError) -> None:
            if not (isinstance(error, PermissionError) and error.filename == str(self.private_folder)):  # another's
                raise error

        with self.explaining("list"):
            walk = os.walk(self.path, onerror=check)
            return sorted(Path(parent, name) for parent, _, names in walk for name in names if name.endswith(suffix))

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Hold the shared lock, under which files may appear but none vanishes.

        The lock is on the folder itself, so it needs no write access.
        """
        with self._opened() as descriptor:
            with self.explaining("lock"):
                fcntl.flock(descriptor, fcntl.LOCK_SH)
            yield

    @contextmanager
    def exclusive(self, patience: float) -> Iterator[None]:
        """Hold the exclusive lock, under which files may be removed. Waits up to `patience` seconds for it."""
        deadline = time.monotonic() + patience
        with self._opened() as descriptor:
            with self.explaining("lock"):
                while not try_lock(descriptor):
                    if time.monotonic() > deadline:
                        remedy = "Try again when it has finished."
                        raise StoreBusyError(f"Another process is using {self.path}.", remedy)
                    time.sleep(0.02)
            yield

    def begin(self, file_id: str) -> BinaryIO:
        """Open a new file for writing, under a name that no reader looks at. It is as private as the folder."""
        mode = self.open_folder().stat().st_mode & 0o666
        return open(self.folder / _PARTIAL.format(file_id), "xb", opener=lambda path, flags: os.open(path, flags, mode))

    def commit(self, file_id: str, suffix: str = ".parquet") -> Path:
        """Give a written file its final name. This is the only commit point: it appears whole, or not at all."""
        partial = self.folder / _PARTIAL.format(file_id)
        _sync(partial)
        with partial.open("rb") as stream:
            final = self.folder / final_name(file_id, stream, suffix)
        os.rename(partial, final)
        _sync(self.folder)
        return final

    def discard(self, file_id: str) -> None:
        (self.folder / _PARTIAL.format(file_id)).unlink(missing_ok=True)

    def remove(self, files: Sequence[Path]) -> None:
        """Delete `files`, and any partial file.

        The caller holds the exclusive lock, so a partial file can only be a dead writer's.
        """
        doomed = [*files, *filter(Path.is_file, self.matching(_PARTIAL.format("*")))]
        for file in doomed:
            os.unlink(file)
        for folder in sorted({file.parent for file in doomed}):
            _sync(folder)

    def matching(self, pattern: str) -> list[Path]:
        """The files of both parts whose names match a glob."""
        return sorted(file for folder in (self.path, self.private_folder) for file in folder.glob(pattern))

    def explaining(self, action: str) -> AbstractContextManager[None]:
        """A context that turns an `OSError` into a `StoreError`, which says that `action` failed."""
        remedy = "Check its permissions and free space, or choose another with --store."
        return explaining_os_errors(action, self.path, remedy)

    @contextmanager
    def _opened(self) -> Iterator[int]:
        if not self.path.exists():
            raise no_store(self.path)
        with self.explaining("open"):
            descriptor = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


@contextmanager
def explaining_os_errors(action: str, path: Path | str, remedy: str) -> Iterator[None]:
    """Turn an `OSError` into a `StoreError`, which says that `action` failed on the store at `path`."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot {action} the store {path}: {error.strerror or error}.", remedy) from error


def no_store(path: Path | str) -> StoreError:
    remedy = "Make one with `trace record` or `trace import`, or name one with --store."
    return StoreError(f"There is no store at {path}.", remedy)


def try_lock(descriptor: int) -> bool:
    """Take an exclusive lock if nobody holds one. It ends with the descriptor, so also with its process."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_ignored_folder(path: Path, mode: int) -> None:
    """Make a missing folder. It appears with its `.gitignore`, since one without is taken to be meant for git."""
    if os.path.lexists(path):
        return
    draft = path.with_name(_PARTIAL.format(secrets.token_hex(6)))
    try:
        draft.mkdir(mode=mode, parents=True)
        (draft / ".gitignore").write_text("*\n")
        os.rename(draft, path)
    except OSError:
        shutil.rmtree(draft, ignore_errors=True)
        if not path.is_dir():  # else another writer was first
            raise
