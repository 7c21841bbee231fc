"""The `Backend` interface, and the choice of a backend for a store's location."""

import os
import re
import secrets
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from tracestore.backends.files import StoreFile
from tracestore.backends.local import PRIVATE, LocalBackend


class Backend(Protocol):
    """The place where a store's files are kept: a local folder, or a prefix in a bucket.

    `home` is the folder in which this machine keeps the store's journals and import cache. `private_folder` is the
    part that git ignores, which a bucket lacks. `part` gives the same store, writing into that part or not.
    """

    @property
    def path(self) -> Path | str: ...
    @property
    def home(self) -> LocalBackend: ...
    @property
    def private_folder(self) -> Path | None: ...
    def part(self, *, private: bool) -> "Backend": ...
    def exists(self) -> bool: ...
    def create(self) -> None: ...
    def check_writable(self) -> None: ...
    def files(self, suffix: str | tuple[str, ...] = ...) -> Sequence[StoreFile]: ...
    def shared(self) -> AbstractContextManager[None]: ...
    def exclusive(self, patience: float) -> AbstractContextManager[None]: ...
    def begin(self, file_id: str) -> BinaryIO: ...
    def commit(self, file_id: str, suffix: str = ...) -> StoreFile: ...
    def discard(self, file_id: str) -> None: ...
    def remove(self, files: Sequence[Any]) -> None: ...
    def explaining(self, action: str) -> AbstractContextManager[None]: ...


def commit_file(backend: Backend, suffix: str, write: Callable[[BinaryIO, str], object]) -> StoreFile:
    """Add a file to the store, whole or not at all. `write` is given the open file and its new id."""
    file_id = secrets.token_hex(6)
    try:
        with backend.begin(file_id) as sink:
            write(sink, file_id)
        return backend.commit(file_id, suffix)
    finally:
        backend.discard(file_id)


def is_private(backend: Backend, file: StoreFile) -> bool:
    """Whether a file lies in the private part, or in that of a store which was copied into this one."""
    return isinstance(file, Path) and PRIVATE in file.relative_to(backend.home.path).parts


# One slash is enough, since a `Path` turns `s3://` into `s3:/`.
_URL = re.compile(r"[a-z][a-z\d+.-]+:/|s3:", re.IGNORECASE)


def locate(name: str, base: Path) -> Path | str:
    """The location that `name` stands for: a folder, resolved against `base`, or a bucket's URL."""
    if not _URL.match(name):
        return (base / os.path.expanduser(name)).resolve()
    from tracestore.backends.s3.address import checked

    return checked(name)


def backend_at(location: Path | str) -> Backend:
    if isinstance(location, Path):
        return LocalBackend(location)
    from tracestore.backends.s3.backend import S3Backend

    return S3Backend(location)
