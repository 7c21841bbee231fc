"""Opens a snapshot of a store, and keeps it valid while it is used, or starts again if it cannot."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from tracestore.errors import StoreChangedError, StoreError
from tracestore.folder import StoreFile, StoreFolder
from tracestore.markers import MARKER_SUFFIX, read_markers
from tracestore.snapshot import Snapshot

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_PAUSES = (0, 0.2, 0.5, 1, 2, 4, 8, 15, 30)  # seconds; a compaction may be removing thousands of files


def restarting(work: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For `work` that opens its own snapshot and can be done twice. In a bucket, a file can vanish under it."""

    @wraps(work)
    def patient(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        for pause in _PAUSES:
            with suppress(StoreChangedError):
                return work(*arguments, **options)
            time.sleep(pause)
        try:
            return work(*arguments, **options)
        except StoreChangedError as error:
            raise StoreError(error.cause, error.remedy) from error  # so that no caller starts again in its turn

    return patient


def contents_of(folder: StoreFolder) -> tuple[list[StoreFile], dict[str, int]]:
    """The files of traces and what is deleted, from one listing. The caller holds a lock."""
    listing = folder.files((".parquet", MARKER_SUFFIX))
    return [file for file in listing if file.name.endswith(".parquet")], read_markers(folder, listing)


@restarting
def snapshot_of(folder: StoreFolder) -> Snapshot:
    """The caller holds a lock."""
    return Snapshot(*contents_of(folder))


@contextmanager
def open_snapshot(folder: StoreFolder, *, missing_ok: bool = False) -> Iterator[Snapshot]:
    missing = missing_ok and not folder.exists()
    with (
        nullcontext() if missing else folder.shared(),
        closing(Snapshot([]) if missing else snapshot_of(folder)) as snapshot,
    ):
        yield snapshot


class TraceReader:
    """For work that cannot start again. Once a file of `snapshot` has vanished, it reads from a newer one."""

    def __init__(self, folder: StoreFolder, snapshot: Snapshot) -> None:
        self._folder, self._snapshot = folder, snapshot
        self._first, self._reopened = snapshot, ExitStack()

    def close(self) -> None:
        self._reopened.close()

    @restarting
    def events_of(self, trace_id: str) -> list[dict[str, Any]]:
        """None are left of a trace that has been deleted since."""
        try:
            query = "SELECT 1 FROM internal.selected WHERE trace_id = ?"
            is_there = self._snapshot is self._first or self._snapshot.rows(query, trace_id)
            return self._snapshot.events_of(trace_id) if is_there else []
        except StoreChangedError:
            self._reopened.close()
            self._snapshot = self._reopened.enter_context(open_snapshot(self._folder))
            raise
