"""The public handle on a store."""

import os
from pathlib import Path
from typing import Any

from tracestore.backends.base import locate


class Store:
    """A store of traces: at `path`, else `TRACE_STORE`, else the settings' `store`, else `traces/` in the root.

    `.path` is the folder as an absolute `Path`, or for a bucket the `s3://` URL as a `str`. Without `cache`, scoring
    neither uses nor keeps what was worked out.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, cache: bool = True) -> None:
        chosen = path or os.environ.get("TRACE_STORE")
        if not chosen:
            from tracestore.config.project import Project

            chosen = Project.find().store
        self.path: Path | str = locate(os.fspath(chosen), Path())
        self.cache = cache

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def sql(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        """The rows of one `SELECT` over the views. `parameters` fill its `?` marks."""
        # Imported here, so that `import tracestore` does not load DuckDB.
        from tracestore.config.project import Project
        from tracestore.query.reader import read
        from tracestore.query.snapshot import restarting
        from tracestore.query.sqltext import subquery

        @restarting
        def records() -> list[dict[str, Any]]:
            with read(self.path) as snapshot:
                snapshot.complete(Project.find().settings)
                return snapshot.records(f"FROM {subquery(query)}", *parameters)

        return records()
