"""The backend for a prefix in an S3 bucket."""

import hashlib
import mmap
import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from pyarrow.fs import FileSelector

from tracestore.backends.files import StoreFile, final_name
from tracestore.backends.local import LocalBackend, explaining_os_errors, no_store
from tracestore.backends.s3.address import SCHEME
from tracestore.backends.s3.files import BucketFile
from tracestore.backends.s3.service import Service, in_parallel, require_extra
from tracestore.errors import StoreChangedError, StoreError

_TOKEN = ".trace-token"
_PROBE = ".trace-probe"


class S3Backend:
    """A store's files under a prefix in a bucket.

    A bucket has no locks. Instead a token file changes before each removal, which tells a reader to list again.
    """

    private_folder = None

    def __init__(self, url: str) -> None:
        require_extra()
        self.path = url
        self._prefix = url.removeprefix(SCHEME)
        self._service = Service.from_environment()
        self._unfinished: dict[str, BinaryIO] = {}

    @cached_property
    def home(self) -> LocalBackend:
        """The local folder for this store's journals and import cache.

        It lies in the user's state folder and not among caches, since a journal may be the only copy of a recording.
        """
        state = os.environ.get("XDG_STATE_HOME", "")
        base = Path(state if os.path.isabs(state) else os.path.expanduser("~/.local/state"))
        key = hashlib.sha256(f"{self._service.endpoint} {self.path}".encode()).hexdigest()[:12]
        return LocalBackend((base / "tracestore" / f"{self._prefix.partition('/')[0]}-{key}").resolve())

    def part(self, *, private: bool) -> "S3Backend":
        return self

    def exists(self) -> bool:
        return self._list() is not None

    def create(self) -> None:
        """Make the local `home` if possible, which only a recording cannot do without. A prefix needs no making."""
        with suppress(StoreError):
            self.home.create()

    def check_writable(self) -> None:
        if not os.access(self.home.path, os.W_OK):
            cause = f"A recording into {self.path} keeps its journal in {self.home.path}, which cannot be written."
            raise StoreError(cause, "Set XDG_STATE_HOME to a folder that can.")
        self._put(_PROBE, b"\n")

    def files(self, suffix: str | tuple[str, ...] = ".parquet") -> list[BucketFile]:
        """The files that end in `suffix`. Raises `StoreChangedError` if a removal began meanwhile.

        A listing comes in pages, so it could miss both a compaction's new file and the old ones.
        """
        token = self._token()
        if (files := self._list()) is None:
            raise no_store(self.path)
        if self._token() != token:
            raise StoreChangedError(f"Files were removed from {self.path} while it was listed.")
        return [file for file in files if file.name.endswith(suffix)]

    def shared(self) -> AbstractContextManager[None]:
        return nullcontext()

    def exclusive(self, patience: float) -> AbstractContextManager[None]:
        """A context that locks nothing.

        Two rewrites at once can double a trace but not lose it: each adds all that it is going to remove.
        """
        return nullcontext()

    def begin(self, file_id: str) -> BinaryIO:
        """Open a new local file for writing. It has no name, so a writer that is killed leaves nothing."""
        self._unfinished[file_id] = tempfile.TemporaryFile()  # noqa: SIM115
        return open(os.dup(self._unfinished[file_id].fileno()), "wb")

    def commit(self, file_id: str, suffix: str = ".parquet") -> BucketFile:
        stream = self._unfinished[file_id]
        stream.seek(0)
        name = final_name(file_id, stream, suffix)
        content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self._put(name, content)
        return BucketFile(f"{self._prefix}/{name}", len(content), self._service)

    def discard(self, file_id: str) -> None:
        if stream := self._unfinished.pop(file_id, None):
            stream.close()

    def remove(self, files: Sequence[StoreFile]) -> None:
        """Change the token, and delete `files`. Whatever replaces them must have been committed."""
        if files:
            self._put(_TOKEN, secrets.token_hex(16).encode())
            in_parallel(self._delete, map(str, files))

    def explaining(self, action: str) -> AbstractContextManager[None]:
        """A context that turns an `OSError` into a `StoreError` about this machine's disk.

        Requests explain their own failures, so any other error is local.
        """
        remedy = f"Check the permissions and free space of {tempfile.gettempdir()} and {self.home.path}."
        return explaining_os_errors(action, self.path, remedy)

    def _list(self) -> list[BucketFile] | None:
        with self._service.explaining("list", self.path):
            try:
                found = self._service.client.get_file_info(FileSelector(self._prefix, recursive=True))
            except FileNotFoundError:
                return None
        return sorted(BucketFile(each.path, each.size, self._service) for each in found if each.is_file)

    def _token(self) -> bytes | None:
        with self._service.explaining("read", self.path):
            try:
                with self._service.client.open_input_file(f"{self._prefix}/{_TOKEN}") as stream:
                    return bytes(stream.read())
            except FileNotFoundError:
                return None

    def _put(self, name: str, content: bytes | mmap.mmap) -> None:
        """Upload `content` as the file `name`.

        Closing a stream publishes whatever it has got. So it gets all in one write, in a thread safe from Ctrl-C.
        """

        def upload(path: str) -> None:
            with self._service.client.open_output_stream(path, compression=None) as stream:
                stream.write(content)

        with self._service.explaining("write to", self.path):
            in_parallel(upload, [f"{self._prefix}/{name}"])

    def _delete(self, url: str) -> None:
        with self._service.explaining("remove", url), suppress(FileNotFoundError):  # another rewrite was quicker
            self._service.client.delete_file(url.removeprefix(SCHEME))
