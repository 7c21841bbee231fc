"""The `Backend` interface, and which backend serves a store's location."""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from tracestore.backends.files import StoreFile
from tracestore.backends.local import LocalBackend


class Backend(Protocol):
    """A `LocalBackend`, or a prefix in a bucket. `home` is where this machine keeps its journals and its cache."""

    @property
    def path(self) -> Path | str: ...
    @property
    def home(self) -> LocalBackend: ...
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


# One slash is what a `Path` leaves of two.
_URL = re.compile(r"[a-z][a-z\d+.-]+:/|s3:", re.IGNORECASE)


def locate(name: str, base: Path) -> Path | str:
    """The folder that `name` means from `base`, or a bucket's URL."""
    if not _URL.match(name):
        return (base / os.path.expanduser(name)).resolve()
    from tracestore.backends.s3.address import checked

    return checked(name)


def backend_at(location: Path | str) -> Backend:
    if isinstance(location, Path):
        return LocalBackend(location)
    from tracestore.backends.s3.backend import S3Backend

    return S3Backend(location)
