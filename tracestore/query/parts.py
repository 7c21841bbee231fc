"""Which traces lie in the private part of a store, and which are shared.

A trace is in both if its session went on after it was shared. The private copy then counts, and the shared one stays.
"""

from tracestore.backends.base import Backend, is_private
from tracestore.backends.files import StoreFile
from tracestore.backends.privacy import is_tracked
from tracestore.model.revisions import Revision
from tracestore.query.snapshot import Snapshot

IS_PRIVATE = "filename IN (SELECT unnest(?::VARCHAR[]))"  # its parameter is the `private_files`


def private_files(backend: Backend, snapshot: Snapshot) -> list[str]:
    return [str(file) for file in snapshot.files if is_private(backend, file)]


def shared_ids(backend: Backend, snapshot: Snapshot) -> set[str]:
    """The traces of which some copy is shared. What is kept about any other belongs in the private part."""
    query = f"SELECT trace_id FROM store.copies WHERE NOT {IS_PRIVATE}"
    return {trace_id for (trace_id,) in snapshot.rows(query, private_files(backend, snapshot))}


def shadowed(backend: Backend, snapshot: Snapshot) -> dict[str, StoreFile]:
    """The file of each shared copy that must stay though a private one outranks it, since others have only that."""
    if not (private := private_files(backend, snapshot)):
        return {}
    rows = snapshot.rows(
        f"""
        SELECT trace_id, max(revision), arg_max(filename, (revision, filename))
        FROM store.copies SEMI JOIN (FROM store.selected WHERE {IS_PRIVATE}) USING (trace_id)
        WHERE NOT {IS_PRIVATE} GROUP BY 1""",
        private,
        private,
    )
    if not rows or not is_tracked(backend.path):
        return {}
    return {
        trace_id: snapshot.named[name]
        for trace_id, revision, name in rows
        if Revision.parse(revision).edition > snapshot.deleted.get(trace_id, -1)
    }


def kept_by_file(backend: Backend, snapshot: Snapshot) -> dict[StoreFile, list[str]]:
    """The ids of the copies that a store must keep, under their files."""
    kept = snapshot.selected_by_file()
    for trace_id, file in shadowed(backend, snapshot).items():
        kept.setdefault(file, []).append(trace_id)
    return kept
