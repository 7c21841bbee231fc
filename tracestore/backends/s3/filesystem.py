"""The file system through which DuckDB reads a bucket: only the given files, a range at a time."""

import glob
import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
from fsspec import AbstractFileSystem

from tracestore.backends.s3.files import BucketFile
from tracestore.errors import StoreChangedError, StoreError

_RAISED = re.compile(r"Store(?P<changed>Changed)?Error: (?P<cause>.+)\n(?P<remedy>.+)")
# DuckDB fetches a file whole if it fits in a block, and fetches unwanted columns if they lie in a gap between others.
_FETCHING = f"""
    SET GLOBAL external_file_cache_remote_max_block_size = {256 << 10};
    SET GLOBAL parquet_prefetch_column_gap = {64 << 10}"""


def attach(connection: duckdb.DuckDBPyConnection, files: Sequence[BucketFile]) -> None:
    connection.register_filesystem(_GivenFiles(files))
    connection.execute(_FETCHING)


class _GivenFiles(AbstractFileSystem):  # type: ignore[misc]
    """A read-only file system of files that are already listed.

    DuckDB finds, measures and opens each file for each query. Here none of that needs a request.
    """

    protocol = "s3"
    cachable = False

    def __init__(self, files: Sequence[BucketFile]) -> None:
        super().__init__()
        self._files = {str(file): file for file in files}
        self._patterns = {glob.escape(url): url for url in self._files}
        self._opened: dict[BucketFile, pa.NativeFile] = {}

    def glob(self, pattern: str) -> list[str]:
        return [self._patterns[pattern]] if pattern in self._patterns else []

    def isfile(self, url: str) -> bool:
        return url in self._files

    def isdir(self, url: str) -> bool:
        return False

    def size(self, url: str) -> int:
        return self._files[url].size

    def modified(self, url: str) -> datetime:
        """A fixed time long ago, since DuckDB does not trust its cache of a young file. These never change."""
        return datetime(2000, 1, 1, tzinfo=UTC)

    def open(self, url: str, mode: str) -> "_Cursor":
        if mode != "rb":
            raise PermissionError(f"{url} can only be read.")
        return _Cursor(self, self._files[url])

    def read_range(self, file: BucketFile, start: int, length: int) -> bytes:
        with file.reading():
            if file not in self._opened:
                self._opened[file] = file.ranges()
            data: bytes = self._opened[file].read_at(length, start)
            return data


class _Cursor(io.RawIOBase):
    def __init__(self, files: _GivenFiles, file: BucketFile) -> None:
        self._files, self._file, self._position = files, file, 0

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        self._position = position + (0, self._position, self._file.size)[whence]
        return self._position

    def read(self, length: int = -1) -> bytes:
        start, left = self._position, max(0, self._file.size - self._position)
        length = left if length < 0 else min(length, left)
        self._position += length
        return self._files.read_range(self._file, start, length) if length else b""


def suspects(files: Sequence[BucketFile], error: Exception) -> Sequence[BucketFile]:
    """The files that are worth downloading to explain a query's `error`.

    DuckDB keeps only the text of what `_GivenFiles` raises, so that is raised again.
    """
    message = str(error)
    named = [file for file in files if str(file) in message]
    if named and (raised := _RAISED.search(message)):
        raise (StoreChangedError if raised["changed"] else StoreError)(raised["cause"], raised["remedy"]) from None
    is_unexplained = type(error) in (duckdb.Error, duckdb.IOException, UnicodeDecodeError)
    if is_unexplained and "KeyboardInterrupt" in message:
        raise KeyboardInterrupt from None
    return named or (files if is_unexplained else [])
