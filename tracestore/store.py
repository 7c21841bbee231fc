"""The public handle on a store."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracestore.folder import Folder

if TYPE_CHECKING:
    from tracestore.snapshot import Snapshot


class Store:
    """A folder of traces: `path`, else `TRACE_STORE`, else the settings' `store`, else `traces/` in the root."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("TRACE_STORE")
        if not chosen:
            from tracestore.project import Project

            chosen = Project.find().store
        self.path: Path = Path(os.path.expanduser(chosen)).resolve()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def sql(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        """The rows of one `SELECT` over the views. `parameters` fill its `?` marks."""
        from tracestore.sqltext import subquery

        with read(self) as snapshot:
            return snapshot.records(f"FROM {subquery(query)}", *parameters)


def folder_of(store: Store) -> Folder:
    return Folder(store.path)


@contextmanager
def read(store: Store, *, missing_ok: bool = False) -> Iterator["Snapshot"]:
    # Imported here, so that `import tracestore` does not load DuckDB.
    from tracestore.health import hint_at_compaction
    from tracestore.opening import open_snapshot

    with open_snapshot(folder_of(store), missing_ok=missing_ok) as snapshot:
        hint_at_compaction(snapshot)
        yield snapshot
