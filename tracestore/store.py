"""The public handle on a store."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracestore.folder import Folder, StoreFolder

if TYPE_CHECKING:
    from tracestore.snapshot import Snapshot

# One slash is what a `Path` leaves of two.
_URL = re.compile(r"[a-z][a-z\d+.-]+:/|s3:", re.IGNORECASE)


class Store:
    """A folder of traces: `path`, else `TRACE_STORE`, else the settings' `store`, else `traces/` in the root.

    `.path` is the folder as an absolute `Path`, or for a bucket the `s3://` URL as a `str`.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("TRACE_STORE")
        if not chosen:
            from tracestore.project import Project

            chosen = Project.find().store
        self.path: Path | str = locate(os.fspath(chosen), Path())

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def sql(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        """The rows of one `SELECT` over the views. `parameters` fill its `?` marks."""
        from tracestore.opening import restarting
        from tracestore.sqltext import subquery

        @restarting
        def records() -> list[dict[str, Any]]:
            with read(self) as snapshot:
                return snapshot.records(f"FROM {subquery(query)}", *parameters)

        return records()


def locate(name: str, base: Path) -> Path | str:
    """The folder that `name` means from `base`, or a bucket's URL."""
    if not _URL.match(name):
        return (base / os.path.expanduser(name)).resolve()
    from tracestore.s3.address import checked

    return checked(name)


def folder_of(store: Store) -> StoreFolder:
    if isinstance(store.path, Path):
        return Folder(store.path)
    from tracestore.s3.folder import BucketFolder

    return BucketFolder(store.path)


@contextmanager
def read(store: Store, *, missing_ok: bool = False) -> Iterator["Snapshot"]:
    # Imported here, so that `import tracestore` does not load DuckDB.
    from tracestore.health import hint_at_compaction
    from tracestore.opening import open_snapshot

    with open_snapshot(folder_of(store), missing_ok=missing_ok) as snapshot:
        hint_at_compaction(snapshot)
        yield snapshot
