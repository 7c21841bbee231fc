"""A store's file in any backend, and the checksum in its name."""

import re
import zlib
from datetime import UTC, datetime
from typing import Any, BinaryIO, Literal, Protocol

_CHECKSUM_IN_NAME = re.compile(r"\d{8}T\d{6}-[0-9a-f]{12}-([0-9a-f]{8})\.(?:parquet|answers)")


class _Status(Protocol):
    @property
    def st_size(self) -> int: ...


class StoreFile(Protocol):
    """One file of a store: a `Path`, or a file in a bucket.

    It can be hashed and pickled, and `str` gives the name that DuckDB knows it by.
    """

    @property
    def name(self) -> str: ...
    def stat(self) -> _Status: ...
    def open(self, mode: Literal["rb"]) -> BinaryIO: ...
    def __hash__(self) -> int: ...
    def __lt__(self, other: Any, /) -> bool: ...


def final_name(file_id: str, content: BinaryIO, suffix: str) -> str:
    """The name under which a file is committed: the time, its id and the checksum of its content."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{file_id}-{_checksum(content)}{suffix}"


def checksum_in_name(file: StoreFile) -> str | None:
    named = _CHECKSUM_IN_NAME.fullmatch(file.name)
    return named[1] if named else None


def matches_checksum(file: StoreFile) -> bool:
    """Whether a file's bytes match the checksum in its name. A file that someone renamed passes."""
    if not (named := checksum_in_name(file)):
        return True
    with file.open("rb") as stream:
        return named == _checksum(stream)


def _checksum(stream: BinaryIO) -> str:
    value = 0
    while chunk := stream.read(1 << 20):
        value = zlib.crc32(chunk, value)
    return f"{value:08x}"
