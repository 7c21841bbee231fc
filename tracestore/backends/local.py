"""The backend for a local folder: listing, locking, and the atomic appearance and removal of files."""

import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO, NoReturn

from tracestore.backends.files import final_name
from tracestore.errors import StoreBusyError, StoreError

_PARTIAL = ".trace-{}.partial"


class LocalBackend:
    """A store's files in a local folder, guarded by a lock on that folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def home(self) -> "LocalBackend":
        return self

    def exists(self) -> bool:
        return self.path.exists()

    def create(self) -> None:
        """Make the folder if it is missing. Sessions are private, so it is closed to other users and to git."""
        if os.path.lexists(self.path):
            return
        # It appears with its `.gitignore`, since a folder that lacks one is taken to be meant for git.
        draft = self.path.with_name(_PARTIAL.format(secrets.token_hex(6)))
        with self.explaining("create"):
            try:
                draft.mkdir(mode=0o700, parents=True)
                (draft / ".gitignore").write_text("*\n")
                os.rename(draft, self.path)
            except OSError:
                shutil.rmtree(draft, ignore_errors=True)
                if not self.path.is_dir():  # else another writer was first
                    raise

    def check_writable(self) -> None:
        """Do nothing: a recording opens its journal here before the first prompt, which is check enough."""

    def files(self, suffix: str | tuple[str, ...] = ".parquet") -> list[Path]:
        """The files that end in `suffix`. A listing is not atomic, so it is complete only under a lock."""
        with self.explaining("list"):
            walk = os.walk(self.path, onerror=_reraise)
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
        mode = self.path.stat().st_mode & 0o666
        return open(self.path / _PARTIAL.format(file_id), "xb", opener=lambda path, flags: os.open(path, flags, mode))

    def commit(self, file_id: str, suffix: str = ".parquet") -> Path:
        """Give a written file its final name. This is the only commit point: it appears whole, or not at all."""
        partial = self.path / _PARTIAL.format(file_id)
        _sync(partial)
        with partial.open("rb") as stream:
            final = self.path / final_name(file_id, stream, suffix)
        os.rename(partial, final)
        _sync(self.path)
        return final

    def discard(self, file_id: str) -> None:
        (self.path / _PARTIAL.format(file_id)).unlink(missing_ok=True)

    def remove(self, files: Sequence[Path]) -> None:
        """Delete `files`, and any partial file.

        The caller holds the exclusive lock, so a partial file can only be a dead writer's.
        """
        for file in [*files, *self.path.glob(_PARTIAL.format("*"))]:
            os.unlink(file)
        _sync(self.path)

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


def _reraise(error: OSError) -> NoReturn:
    raise error
