"""A store's file in a bucket."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import pyarrow as pa
from pyarrow.fs import FileType

from tracestore.backends.s3.address import SCHEME
from tracestore.backends.s3.service import Service, in_parallel
from tracestore.errors import StoreChangedError

_DOWNLOAD_BYTES = 16 << 20  # for each request


class Status(NamedTuple):
    """The part of `os.stat_result` that a file in a bucket has."""

    st_size: int


@dataclass(frozen=True, order=True)
class BucketFile:
    """A store's file in a bucket.

    `path` starts with the bucket's name. A file never changes, so its local `download`, if any, is read instead.
    """

    path: str
    size: int = field(compare=False)
    service: Service = field(compare=False)
    download: Path | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return SCHEME + self.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def stat(self) -> Status:
        return Status(self.size)

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        """Open a local copy of the file, which fetches all of it unless it is downloaded already."""
        if self.download:
            return self.download.open(mode)
        with ExitStack() as stack:
            copy = stack.enter_context(tempfile.TemporaryFile())
            copy.writelines(self._chunks())
            copy.seek(0)
            stack.pop_all()
        return copy

    def ranges(self) -> pa.NativeFile:
        """A handle on which each read is a request for just those bytes. Use it inside `reading`."""
        return self.service.client.open_input_file(self.path)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn a failed read into a `StoreError`, or a `StoreChangedError` if the file has been removed."""
        with self.service.explaining("read", str(self)):
            try:
                yield
            except OSError as error:
                # A read that finds no file does not always say so.
                if isinstance(error, FileNotFoundError) or ("NETWORK_CONNECTION" not in str(error) and self._is_gone()):
                    raise StoreChangedError(f"{self} was removed while it was read.") from None
                raise

    def fetched_to(self, path: Path) -> "BucketFile":
        if self.download:
            return self
        with path.open("xb") as copy:
            copy.writelines(self._chunks())
        return replace(self, download=path)

    def _chunks(self) -> Iterator[bytes]:
        with self.reading(), self.ranges() as source:
            for start in range(0, source.size(), _DOWNLOAD_BYTES):
                yield source.read_at(min(_DOWNLOAD_BYTES, source.size() - start), start)

    def _is_gone(self) -> bool:
        return bool(self.service.client.get_file_info(self.path).type == FileType.NotFound)


@contextmanager
def downloaded(files: Sequence[BucketFile]) -> Iterator[list[BucketFile]]:
    """Download `files` to a temporary folder, which lasts as long as the context."""
    with tempfile.TemporaryDirectory(prefix="trace-download-") as folder:
        yield in_parallel(lambda number: files[number].fetched_to(Path(folder, str(number))), range(len(files)))
